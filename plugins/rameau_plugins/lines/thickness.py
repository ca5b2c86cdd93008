"""How many notes sound at once."""

from collections import Counter
from collections.abc import Sequence

from rameau import Note

_RARELY = 0.06  # The share of onsets at which there may be more notes than parts.
_SOLO, _STEADY = 0.6, 0.75  # Shares of the onsets.


def thicknesses(notes: Sequence[Note]) -> list[int]:
    """Return the number of notes that sound at each onset."""
    struck, ended = Counter(note.start for note in notes), Counter(note.end for note in notes)
    sounding, counts = 0, []
    for tick in sorted(struck.keys() | ended.keys()):
        sounding += struck[tick] - ended[tick]
        if tick in struck:
            counts.append(sounding)
    return counts


def number_of_parts(notes: Sequence[Note]) -> int:
    """Return the most notes that sound at once, but for a few places where a part divides."""
    counts = sorted(thicknesses(notes), reverse=True)
    return counts[int(_RARELY * len(counts))]


def is_solo(notes: Sequence[Note]) -> bool:
    """Return whether mostly one note sounds at a time."""
    counts = thicknesses(notes)
    return counts.count(1) > _SOLO * len(counts)


def is_steady(notes: Sequence[Note]) -> bool:
    """Return whether nearly always the same number of notes sounds, and more than one."""
    counts = thicknesses(notes)
    return max(counts) > 1 and counts.count(max(counts)) >= _STEADY * len(counts)

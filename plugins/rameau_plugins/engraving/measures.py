"""The measures in which a piece is engraved: its bars, with each very long one cut into several.

Verovio breaks a line only between measures, and its time grows with the square of their length.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from rameau import Bar, Piece

_LONGEST = 100
"""The most onsets, or whole notes, of a bar that stays whole. More never fit on a line."""
_FEWEST, _MOST = 8, 16
"""The same for each part of a longer bar."""


def measures_of(piece: Piece) -> tuple[Bar, ...]:
    """Return a piece's bars. The parts of a long one have its number, and no line between them."""
    onsets = sorted({head.start for head in piece.notation.written})
    whole_note = 4 * piece.bars.resolution
    measures: list[Bar] = []
    for bar in piece.bars:
        inside = onsets[bisect_left(onsets, bar.start) : bisect_left(onsets, bar.end)]
        edges = [bar.start, *_cuts(bar, inside, whole_note), bar.end]
        measures += (_part(bar, *span) for span in pairwise(edges)) if edges[2:] else [bar]
    return tuple(measures)


def _cuts(bar: Bar, onsets: Sequence[int], whole_note: int) -> Iterator[int]:
    """Yield the ticks at which to cut a bar: where a note starts, on as strong a beat as can be."""
    struck = set(onsets)
    ticks = sorted(struck.union(range(bar.start, bar.end, whole_note)))
    if len(ticks) <= _LONGEST:
        return

    def weakness(index: int) -> tuple[bool, int]:
        position = Fraction(ticks[index] - bar.start + bar.lead, whole_note)
        return ticks[index] not in struck, position.denominator

    cut = 0
    while cut + _MOST < len(ticks):
        cut = min(range(cut + _FEWEST, cut + _MOST + 1), key=weakness)
        yield ticks[cut]


def _part(bar: Bar, start: int, end: int) -> Bar:
    part = bar._replace(start=start, end=end)
    if start > bar.start:
        part = part._replace(lead=bar.lead + start - bar.start, repeat_start=False)
    return part._replace(barline="none", repeat_end=False) if end < bar.end else part

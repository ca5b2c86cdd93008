"""Inner lines: the notes that are in neither the top line nor the bass, joined by nearness."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple

from rameau import BarMap, Note

NEAR = 5
"""The most semitones by which an inner line moves on, unless a whole chord leaps."""

_LINKED = 6  # Semitones in favour of a link that the network makes.


class Stream(NamedTuple):
    """Notes that stay in one line, and the time for which they need it."""

    start: int
    end: int
    notes: list[Note]


def inner_lines(
    streams: Iterable[Stream], preceding: Mapping[int, Note], bars: BarMap
) -> list[list[Note]]:
    """Return lines, roughly from the top down. `preceding` has likely links, by note number."""
    lines: list[list[Note]] = []
    busy: list[int] = []
    ordered = sorted(streams, key=lambda stream: (stream.start, -stream.notes[0].pitch.midi))
    for start, group in groupby(ordered, lambda stream: stream.start):
        waiting, bar = dict(enumerate(group)), bars.bar_at(start)
        length = bar.end - bar.start + bar.lead
        recent = [
            (index, lines[index][-1], 2 * (start - end) / length)
            for index, end in enumerate(busy)
            if start - length < end <= start
        ]
        choices = []
        for place, stream in waiting.items():
            height, before = stream.notes[0].pitch.midi, preceding.get(stream.notes[0].number)
            for index, last, silence in recent:
                leap = abs(height - last.pitch.midi)
                if leap <= NEAR or last is before:
                    choices.append((leap + silence - _LINKED * (last is before), place, index))
        for _, place, index in sorted(choices):
            if place in waiting and busy[index] <= start:
                stream = waiting.pop(place)
                lines[index] += stream.notes
                busy[index] = stream.end
        for stream in waiting.values():
            index = _line_to_enter(stream, lines, busy)
            if index == len(lines):
                lines.append([])
                busy.append(0)
            lines[index] += stream.notes
            busy[index] = stream.end
    return lines


def _line_to_enter(stream: Stream, lines: list[list[Note]], busy: list[int]) -> int:
    """Return the first resting line under all the higher ones that sound, or else the nearest."""
    height = stream.notes[0].pitch.midi
    resting = [index for index, end in enumerate(busy) if end < stream.start]
    higher = (
        i for i, end in enumerate(busy) if end > stream.start and lines[i][-1].pitch.midi > height
    )
    under = max(higher, default=-1)
    return next(
        (index for index in resting if index > under), resting[-1] if resting else len(lines)
    )

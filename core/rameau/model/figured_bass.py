"""What the figures of a figured bass ask for."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rameau.model.notation import Annotation
from rameau.model.note import Note
from rameau.model.piece import Piece
from rameau.model.pitch import PitchClass, d5
from rameau.model.segment import Segment

_FIGURE = re.compile(r"(1[0-4]|\d)([#bn+\\/]?)|([#bn+])")
_COMPLETED = {
    (): (3, 5),
    (2,): (2, 4, 6),
    (4,): (4, 5),
    (6,): (3, 6),
    (7,): (3, 5, 7),
    (9,): (3, 5, 9),
    (2, 4): (2, 4, 6),
    (3, 4): (3, 4, 6),
    (5, 6): (3, 5, 6),
    (3, 7): (3, 5, 7),
    (5, 7): (3, 5, 7),
    (3,): (3, 5),
    (5,): (3, 5),
    (3, 9): (3, 5, 9),
}
"""The intervals for which the usual abbreviations stand."""


class PlacedFigure(NamedTuple):
    """A figure, which lasts until the next one or until the bass moves or rests."""

    start: int
    end: int
    annotation: Annotation
    bass: Note | None
    """The lowest note of the part that has the figures, or `None` in a rest."""


class FiguredInterval(NamedTuple):
    """One note that a figure asks for."""

    number: int
    sign: str
    """The accidental or the stroke that alters it, if any."""
    pitch: PitchClass
    written: bool
    """False if an abbreviation leaves it out, as 6 does the third."""


def placed_figures(piece: Piece) -> Iterator[PlacedFigure]:
    """Yield the figures of a piece in order, each with its bass."""
    written = [each for each in piece.notation.annotations if each.kind == "figure"]
    starts: dict[int, list[int]] = defaultdict(list)
    for annotation in written:
        starts[annotation.staff].append(annotation.start)
    last_tick = piece.bars.bars[-1].end
    for annotation in written:
        start, staff = annotation.start, annotation.staff
        following = bisect_right(starts[staff], start)
        limit = starts[staff][following] if following < len(starts[staff]) else last_tick
        limit = max(start, limit)
        segments = piece.segments_between(start, limit)
        sounding = segments and segments[0].start <= start
        bass = lowest_of_part(piece, staff, segments[0]) if sounding else None
        end = next((s.start for s in segments if lowest_of_part(piece, staff, s) != bass), limit)
        yield PlacedFigure(start, min(end, bass.end) if bass else end, annotation, bass)


def lowest_of_part(piece: Piece, staff: int, segment: Segment) -> Note | None:
    """Return the lowest note of a segment in the part that a staff belongs to."""
    staves = piece.notation.staves
    own = (n for n in segment.notes if staves[n.written[0].staff].part == staves[staff].part)
    return next(own, None)


def figured_intervals(text: str, bass: PitchClass, sharps: int) -> list[FiguredInterval]:
    """Return the notes that a figure such as `6 #` asks for over a bass, under a key signature.

    No figure at all stands for a third and a fifth. A continuation line asks for nothing new.
    """
    signs = {int(number or 3): sign or alone for number, sign, alone in _FIGURE.findall(text)}
    numbers = tuple(sorted({n - 7 if n > 9 else n for n in signs} - {8}))
    only_lines = "_" in text and not text.strip(" _")
    omitted = [] if only_lines else [n for n in _COMPLETED.get(numbers, ()) if n not in numbers]
    return [
        FiguredInterval(number, sign, _pitch(bass.fifths, number, sign, sharps), number in signs)
        for number, sign in (signs | dict.fromkeys(omitted, "")).items()
    ]


def _pitch(bass: int, number: int, sign: str, sharps: int) -> PitchClass:
    """Return the note that is an interval above the bass. A sharp on a flat note is a natural."""
    letter = bass + 2 * (number - 1)
    natural, in_key = (letter + 1) % 7 - 1, (letter + 1 - sharps) % 7 - 1 + sharps
    if (number, sign) == (5, "/"):
        return PitchClass(bass + d5.fifths)
    if sign == "n":
        return PitchClass(natural)
    if sign == "b":
        return PitchClass(max(in_key - 7, min(in_key, natural - 7)))
    return PitchClass(min(in_key + 7, max(in_key, natural + 7)) if sign else in_key)

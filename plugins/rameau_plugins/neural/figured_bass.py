"""The network's input from a composer's figured bass: the pitches that it asks for."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rameau import Piece
from rameau_plugins.arrays import Array
from rameau_plugins.neural.steps import Steps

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


class FiguredChord(NamedTuple):
    """The pitches that one figure asks for, in fifths above C, from one tick up to another."""

    start: int
    end: int
    written: frozenset[int]
    implied: frozenset[int]
    """The bass, and the intervals that the abbreviation leaves out."""


def figure_features(piece: Piece, steps: Steps) -> tuple[list[Array], list[Array]]:
    """Return planes of the written and the implied pitches, and scalars for where figures are."""
    written, implied = np.zeros((2, len(steps), 12), bool)
    begins = np.zeros(len(steps), bool)
    for chord in figured_chords(piece):
        first = max(0, int(steps.ticks.searchsorted(chord.start, side="right")) - 1)
        held = slice(first, max(first + 1, int(steps.ticks.searchsorted(chord.end))))
        for plane, pitches in (written, chord.written), (implied, chord.implied):
            plane[held] = False
            plane[held, [steps.pitch_class(fifths) for fifths in pitches]] = True
        begins[first] = True
    density = np.full(len(steps), min(1.0, 8 * begins.mean()))
    return [written, implied], [begins, implied.max(axis=1), density]


def figured_chords(piece: Piece) -> Iterator[FiguredChord]:
    """Yield the chord of each figure, which lasts until its bass note ends or another begins."""
    notation = piece.notation
    figures = [each for each in notation.annotations if each.kind == "figure"]
    if not figures:
        return
    staff = figures[0].staff
    heads = (h for h in notation.written if h.staff == staff and h.pitch and not h.grace)
    lowest = {h.start: h for h in sorted(heads, key=lambda h: (-h.start, h.pitch), reverse=True)}
    starts = list(lowest)
    signatures = sorted((s.start, s.sharps) for s in notation.key_signatures if s.staff == staff)
    previous: frozenset[int] = frozenset()
    for start, _, _, text, _ in (each for each in figures if each.staff == staff and starts):
        index = bisect_right(starts, start) - 1
        if index < 0 or lowest[starts[index]].end <= start:  # Over a rest it is of the next note.
            index = min(index + 1, len(starts) - 1)
        bass = lowest[starts[index]]
        assert bass.pitch
        sharps = max((s for s in signatures if s[0] <= start), default=(0, 0))[1]
        written, implied = _pitches(text, bass.pitch.fifths, sharps)
        previous = written | previous if "_" in text else written
        yield FiguredChord(start, bass.end, previous, implied - previous)


def _pitches(text: str, bass: int, sharps: int) -> tuple[frozenset[int], frozenset[int]]:
    """Return the pitches that a figure names, and those that go without saying."""
    signs = {int(number or 3): sign or alone for number, sign, alone in _FIGURE.findall(text)}
    numbers = tuple(sorted({n - 7 if n > 9 else n for n in signs} - {8}))
    omitted = set(_COMPLETED.get(numbers, ())) - set(numbers)
    if text.strip(" _") == "":
        omitted = set()
    written = frozenset(_pitch(bass, number, sign, sharps) for number, sign in signs.items())
    return written, frozenset([bass, *(_pitch(bass, number, "", sharps) for number in omitted)])


def _pitch(bass: int, number: int, sign: str, sharps: int) -> int:
    """Return the note that is an interval above the bass. A sharp on a flat note is a natural."""
    letter = bass + 2 * (number - 1)
    natural, in_key = (letter + 1) % 7 - 1, (letter + 1 - sharps) % 7 - 1 + sharps
    if (number, sign) == (5, "/"):
        return bass - 6
    if sign == "n":
        return natural
    if sign == "b":
        return max(in_key - 7, min(in_key, natural - 7))
    return min(in_key + 7, max(in_key, natural + 7)) if sign else in_key

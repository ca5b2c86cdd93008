"""The network's input from a composer's figured bass: the pitches that it asks for."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rameau import Piece
from rameau.theory import figured_intervals
from rameau_plugins.arrays import Array
from rameau_plugins.neural.steps import Steps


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
        asked = figured_intervals(text, bass.pitch.pitch_class, sharps)
        written = frozenset(each.pitch.fifths for each in asked if each.written)
        implied = {bass.pitch.fifths, *(each.pitch.fifths for each in asked if not each.written)}
        previous = written | previous if "_" in text else written
        yield FiguredChord(start, bass.end, previous, frozenset(implied - previous))

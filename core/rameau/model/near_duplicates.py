"""Recognising the same music in another edition, format or key."""

from __future__ import annotations

import zlib
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rameau.model.piece import Piece


_PASSAGE = 4  # Sonorities in a row.
_SAMPLES = 16


def passages(piece: Piece) -> frozenset[int]:
    """Return a hash of every few sonorities in a row, each as intervals above a moving bass.

    Scales and arpeggios are common to all melodies, so in a lone melody the rhythm counts too.
    """
    chords = [{note.pitch.midi for note in segment.notes} for segment in piece.segments]
    moves: list[tuple[int, ...]] = []
    if all(len(chord) == 1 for chord in chords):
        for a, b, c in zip(piece.notes, piece.notes[1:], piece.notes[2:], strict=False):
            rhythm = Fraction(c.start - b.start, b.start - a.start or 1)
            moves.append((b.pitch.midi - a.pitch.midi, *rhythm.as_integer_ratio()))
    else:
        for before, chord in pairwise([set(), *chords]):
            if chord != before:
                bass = min(chord)
                intervals = sorted({(midi - bass) % 12 for midi in chord})
                moves.append(((bass - min(before, default=bass)) % 12, *intervals))
    starts = range(max(1, len(moves) - _PASSAGE + 1))
    return frozenset(zlib.crc32(repr(moves[i : i + _PASSAGE]).encode()) for i in starts)


class Sketch(NamedTuple):
    """A sample of hashes that identifies a piece, but from which no music can be recovered."""

    name: str
    size: int
    """How many different passages it has."""
    samples: tuple[int, ...]
    """The lowest of their hashes."""

    @staticmethod
    def of(piece: Piece) -> Sketch:
        hashes = sorted(passages(piece))
        return Sketch(piece.name, len(hashes), tuple(hashes[:_SAMPLES]))

    def resembles(self, other: frozenset[int]) -> bool:
        """Return whether half of the samples are among the `passages` of a piece of like size."""
        if not self.size / 3 <= len(other) <= self.size * 3:
            return False
        return 2 * len(other.intersection(self.samples)) >= len(self.samples)

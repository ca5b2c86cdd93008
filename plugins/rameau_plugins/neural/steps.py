"""A piece as arrays: its notes, and the steps at which the harmony may change.

Only pitch, time, metre and fermatas are taken. Voices, staves, ties and signatures differ between
editions and formats of the same music. Pitches are counted from the first bass note, so every
transposition gives the very same numbers.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rameau import Piece, PitchClass
from rameau.theory import with_resumed
from rameau_plugins.arrays import Array

DEPTHS = 6
"""The number of metrical levels: bar, half bar, beat, two subdivisions, and anything less."""

_CHORD_SIZE = 3  # So many notes struck together open a step wherever they fall.
_EPSILON = 1e-6


class Notes(NamedTuple):
    """The notes, by onset and then from the lowest up. Of a unison only the longest is kept."""

    start: Array
    """In quarter notes, like every time here."""
    end: Array
    midi: Array
    fifths: Array
    fermata: Array
    """Whether it ends with a note that has one: editions differ in which voices they mark."""
    moment: Array
    """An index into `Moments`."""


@dataclass(frozen=True)
class Moments:
    """The times at which notes are struck."""

    tick: Array
    time: Array
    first_note: Array
    struck: Array
    """The number of notes that begin here."""
    bar: Array
    """The time of the bar's downbeat. For a pickup, where the downbeat would be."""
    beat: Array
    """Beats since the downbeat."""
    beat_length: Array
    beats: Array
    """The number of beats in a full bar."""
    compound: Array

    def depth(self, beat: Array) -> Array:
        """Return the highest metrical level on which `beat` lies, in the bar of each moment."""
        division = beat * np.where(self.compound, 3, 2)
        downbeat, half_bar = np.abs(beat) < _EPSILON, (self.beats == 4) & _is_integer(beat / 2)
        levels = [downbeat, half_bar, *map(_is_integer, (beat, division, 2 * division))]
        return np.asarray(np.array([*levels, np.ones_like(downbeat)]).argmax(axis=0))

    @cached_property
    def own_depth(self) -> Array:
        return self.depth(self.beat)

    @cached_property
    def whole_beat(self) -> Array:
        return np.floor(self.beat + _EPSILON)

    @cached_property
    def opens_bar(self) -> Array:
        return np.diff(self.bar, prepend=-np.inf).astype(bool)

    @cached_property
    def opens_beat(self) -> Array:
        return np.asarray(self.opens_bar | (np.diff(self.whole_beat, prepend=-1) != 0))


@dataclass(frozen=True)
class Steps:
    """A step opens with the first note of each beat, with a note on a whole eighth (a sixteenth
    where the beat is an eighth), and with any full chord. It lasts until the next one.
    """

    origin: PitchClass
    """The first bass note."""
    notes: Notes
    moments: Moments
    opening: Array
    """The moment at which each step opens."""

    @staticmethod
    def of(piece: Piece) -> "Steps":
        """Return the steps of a piece, which must have a note."""
        sounding = with_resumed(piece.notes)
        rows = [(n.start, n.pitch.midi, -n.end, n.pitch.fifths, n.fermata) for n in sounding]
        table = np.array(sorted(rows), dtype=np.int64)
        distinct = np.flatnonzero(np.diff(table[:, :2], axis=0, prepend=-1).any(axis=1))
        start, midi, end, fifths, _ = table[distinct].T
        fermata = np.isin(end, table[table[:, 4] > 0, 2]).astype(np.int64)
        ticks, first, moment = np.unique(start, return_index=True, return_inverse=True)
        quarter = piece.bars.resolution
        times = start / quarter, -end / quarter
        notes = Notes(*times, midi - midi[0], fifths - fifths[0], fermata, moment)
        moments = _moments(piece, ticks, first, np.bincount(moment))
        grid = np.minimum(0.5, moments.beat_length / 2)
        on_grid = _is_integer(moments.beat * moments.beat_length / grid)
        opens = moments.opens_beat | on_grid | (moments.struck >= _CHORD_SIZE)
        return Steps(PitchClass(int(fifths[0])), notes, moments, np.flatnonzero(opens))

    def __len__(self) -> int:
        return len(self.opening)

    def pitch_class(self, fifths: int) -> int:
        """Return the semitones from the origin up to a note that is given in fifths above C."""
        return 7 * (fifths - self.origin.fifths) % 12

    @cached_property
    def ticks(self) -> Array:
        """The tick at which each step opens."""
        return np.asarray(self.moments.tick[self.opening])

    @cached_property
    def edges(self) -> Array:
        """The time at which each step opens, and then the end of the piece."""
        return np.append(self.moments.time[self.opening], self.notes.end.max())


def _moments(piece: Piece, ticks: Array, first_note: Array, struck: Array) -> Moments:
    bars = np.array([(b.start, b.lead, *b.meter[:2], b.meter.beats) for b in piece.bars])
    index = np.searchsorted(bars[:, 0], ticks, side="right") - 1
    start, lead, numerator, denominator, beats = bars[index].T
    quarter = piece.bars.resolution
    length = 4 * numerator / (denominator * beats)
    beat = (ticks - start + lead) / quarter / length
    bar, compound = (start - lead) / quarter, numerator != beats
    return Moments(ticks, ticks / quarter, first_note, struck, bar, beat, length, beats, compound)


def _is_integer(values: Array) -> Array:
    return np.asarray(np.abs(values - np.rint(values)) < _EPSILON)

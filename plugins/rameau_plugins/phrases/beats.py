"""A piece as arrays: its beats, which are the network's rows, and the notes in each of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rameau import BarMap, Piece
from rameau.theory import with_resumed
from rameau_plugins.arrays import Array
from rameau_plugins.phrases.columns import NONE

_LONGEST = 16  # Beats of one note or silence that are kept, so that time is linear in the notes.
_EPSILON = 1e-6


class Notes(NamedTuple):
    """The notes by onset. Times are in rows: 2.5 is the middle of the third beat."""

    start: Array
    end: Array
    midi: Array
    staff: Array


class Overlaps(NamedTuple):
    """One entry for each note in each beat in which it sounds."""

    note: Array
    row: Array
    share: Array
    """The share of the beat for which it sounds."""
    at_start: Array
    at_end: Array


@dataclass(frozen=True)
class Beats:
    """The beats from the first note to the last, silent ones too."""

    piece: Piece
    bars: BarMap
    """The piece's own, or another barring of it."""
    edges: Array
    """The tick at which each begins, and then that at which the last one ends."""
    bar: Array
    """An index into `bars`."""
    number: Array
    """Beats since the downbeat."""
    notes: Notes
    overlaps: Overlaps

    @staticmethod
    def of(piece: Piece, bars: BarMap) -> "Beats":
        """Return the beats of a piece, which must have a note."""
        rows = [
            (n.start, n.end, n.pitch.midi, n.written[0].staff) for n in with_resumed(piece.notes)
        ]
        start, end, midi, staff = np.array(rows).T
        edges, bar, number = _grid(bars, np.unique(start), end.max())
        times = np.asarray(np.interp([start, end], edges, np.arange(len(edges))))
        notes = Notes(times[0], times[1], np.maximum(midi, 0), staff)
        return Beats(piece, bars, edges, bar, number, notes, _overlaps(notes, len(bar)))

    def __len__(self) -> int:
        return len(self.bar)

    def row_at(self, ticks: Array | list[int]) -> Array:
        """Return the beat in which each tick lies, or the nearest beat."""
        return np.clip(np.searchsorted(self.edges, ticks, side="right") - 1, 0, len(self) - 1)

    def count(self, ticks: list[int]) -> Array:
        """Return for each beat how many of the ticks lie in it."""
        return np.bincount(self.row_at(ticks), minlength=len(self))

    def highest(self, chosen: Array) -> Array:
        """Return for each beat the highest pitch among some of the `overlaps`, or `NONE`."""
        pitches = np.full(len(self), NONE)
        note, row = self.overlaps.note[chosen], self.overlaps.row[chosen]
        np.maximum.at(pitches, row, self.notes.midi[note])
        return pitches

    def lowest(self, chosen: Array) -> Array:
        """Return for each beat the lowest pitch among some of the `overlaps`, or `NONE`."""
        pitches = np.full(len(self), 1000)
        note, row = self.overlaps.note[chosen], self.overlaps.row[chosen]
        np.minimum.at(pitches, row, self.notes.midi[note])
        return np.where(pitches == 1000, NONE, pitches)

    def chroma(self) -> Array:
        """Return the share of each beat for which each pitch class sounds."""
        note, row, share = self.overlaps[:3]
        sums = np.bincount(12 * row + self.notes.midi[note] % 12, share, 12 * len(self))
        return np.minimum(sums, 1).reshape(-1, 12).astype(np.float32)


def _grid(bars: BarMap, onsets: Array, finish: int) -> tuple[Array, Array, Array]:
    """Return the edges, bars and numbers of the beats that are not long after an onset."""
    quarter = bars.resolution
    rows = [(b.start, b.end, b.lead, *b.meter[:2], b.meter.beats) for b in bars]
    start, end, lead, numerator, denominator, beats = np.array(rows).T
    length, downbeat = 4 * quarter * numerator / (denominator * beats), start - lead

    def beats_into(bar: Array, ticks: Array) -> Array:
        return np.asarray((ticks - downbeat[bar]) / length[bar])

    every = np.arange(len(start))
    first = np.floor(beats_into(every, start) + _EPSILON).astype(int)
    counts = np.maximum(np.ceil(beats_into(every, end) - _EPSILON).astype(int) - first, 1)
    offset = np.cumsum(counts) - counts
    bar = np.searchsorted(start, onsets, side="right") - 1
    struck = offset[bar] + np.floor(beats_into(bar, onsets) + _EPSILON).astype(int) - first[bar]
    gaps = np.minimum(np.diff(struck, append=max(counts.sum(), struck[-1] + 1)), _LONGEST)
    kept = np.repeat(struck, gaps) + _counting(gaps)
    bar = np.searchsorted(offset, kept, side="right") - 1
    number = kept - offset[bar] + first[bar]
    ticks = np.maximum(downbeat[bar] + number * length[bar], start[bar])
    sounding = ticks < finish
    last_edge = max(finish, ticks[sounding][-1] + length[bar[sounding][-1]])
    return np.append(ticks[sounding], last_edge), bar[sounding], number[sounding]


def _overlaps(notes: Notes, rows: int) -> Overlaps:
    first = np.minimum(np.floor(notes.start + _EPSILON).astype(int), rows - 1)
    counts = np.clip(np.ceil(notes.end - _EPSILON).astype(int) - first, 1, 2 * _LONGEST)
    note = np.repeat(np.arange(len(first)), counts)
    row = first[note] + _counting(counts)
    start, end = notes.start[note] - row, notes.end[note] - row
    share = np.minimum(end, 1) - np.maximum(start, 0)
    return Overlaps(note, row, share, start < _EPSILON, end > 1 - _EPSILON)


def _counting(counts: Array) -> Array:
    """Return 0, 1, 0, 1, 2 for the counts 2, 3."""
    return np.asarray(np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts))

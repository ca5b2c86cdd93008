"""What the network is shown of each step: its notes one by one, its surroundings and its metre."""

from typing import NamedTuple

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.neural.steps import DEPTHS, Steps

NOTE_FEATURES = 50
PLANES = 16
SCALARS = 34

# Where some features stand, so that training can hide or blur them.
NOTE_FERMATA, NOTE_LENGTH, NOTE_REGISTER = 0, 1, 6
FERMATA_PLANES, PIECE_PLANES = slice(0, 3), slice(3, 6)
FERMATA_SCALARS, PIECE_SCALARS = slice(0, 5), slice(5, 10)
FURTHER_ANALYST = -1
"""A scalar that is only set in training, so that other analysts teach without their habits."""

_LONGEST_HOLD = 64  # Steps. A pedal is then let go, which keeps the work linear.
_SPELLING_REACH = 16
_PHRASE = 32
_NEAR = np.arange(-2, 3)
_CLASSES = np.arange(12)


class Features(NamedTuple):
    notes: Array
    """A row for each note in each step in which it sounds, in the order of `cells`."""
    cells: Array
    """For each of those, 12 times the step plus the pitch class."""
    planes: Array
    """By step, pitch class and plane."""
    scalars: Array
    """By step."""

    def crop(self, start: int, stop: int) -> "Features":
        rows = slice(*np.searchsorted(self.cells, [12 * start, 12 * stop]))
        cells = self.cells[rows] - 12 * start
        return Features(self.notes[rows], cells, self.planes[start:stop], self.scalars[start:stop])


class _Sounding(NamedTuple):
    """Each note in each step, by step and pitch class."""

    note: Array
    step: Array
    pitch_class: Array
    midi: Array
    overlap: Array
    firsts: Array
    """Where each step's rows begin."""

    def totals(self, weights: Array) -> Array:
        cells = 12 * self.step + self.pitch_class
        return np.bincount(cells, weights, 12 * len(self.firsts)).reshape(-1, 12)


def features(steps: Steps) -> Features:
    sounding = _sounding(steps)
    time = sounding.totals(sounding.overlap)
    lowest = np.minimum.reduceat(sounding.midi, sounding.firsts)
    beats, bars = (o[steps.opening] for o in (steps.moments.opens_beat, steps.moments.opens_bar))
    basses = [lowest, *(_over(np.minimum, lowest, opens) for opens in (beats, bars))]
    count = _around(sounding.totals(np.ones(len(sounding.note))), -_SPELLING_REACH, _SPELLING_REACH)
    fifths = _around(
        sounding.totals(steps.notes.fifths[sounding.note]), -_SPELLING_REACH, _SPELLING_REACH
    )
    centre = fifths.sum(axis=1) / count.sum(axis=1)
    sharpness = np.clip((fifths - count * centre[:, None]) / np.maximum(count, 1) / 5, -2, 2)
    totals = [
        time.sum(axis=0, keepdims=True),
        _over(np.add, time, beats),
        _over(np.add, time, bars),
        *(_around(time, *reach) for reach in ((-6, 0), (1, 7), (-32, 0), (1, 33))),
    ]
    fermata = np.maximum.reduceat(steps.notes.fermata[sounding.note], sounding.firsts)
    behind, ahead = _pauses(fermata)
    in_bass = [bass[:, None] % 12 == _CLASSES for bass in basses]
    planes = [
        (time[ahead] > 0) * (ahead >= 0)[:, None],
        in_bass[0][ahead] * (ahead >= 0)[:, None],
        (time[behind] > 0) * (behind >= 0)[:, None],
        in_bass[2][:1],
        in_bass[2][-1:],
        *(np.sqrt(t / (t.max(axis=1, keepdims=True) + 1e-9)) for t in totals),
        *in_bass,
        sharpness,
    ]
    index = np.arange(len(steps))
    near_pauses = ((pause >= 0) * np.exp(-np.abs(pause - index) / 6) for pause in (behind, ahead))
    pausing = [fermata, np.append(0, fermata[:-1]), np.append(fermata[1:], 0), *near_pauses]
    return Features(
        _note_features(steps, sounding, basses, centre),
        12 * sounding.step + sounding.pitch_class,
        np.stack(np.broadcast_arrays(*planes), axis=2, dtype=np.float32),
        np.array([*pausing, *_scalars(steps, time)], np.float32).T,
    )


def _pauses(fermata: Array) -> tuple[Array, Array]:
    """For each step, where the last fermata and the next one end; -1 if that is not near."""
    index = np.arange(len(fermata))
    ends = np.flatnonzero(np.diff(fermata, append=0) < 0)
    padded = np.concatenate([[-_PHRASE], ends, [len(index) + _PHRASE]])
    behind, ahead = (padded[np.searchsorted(ends, index) + side] for side in (0, 1))
    return np.where(index - behind < _PHRASE, behind, -1), np.where(
        ahead - index < _PHRASE, ahead, -1
    )


def _around(values: Array, first: int, stop: int) -> Array:
    """For each row, the sum of the rows from `first` up to `stop` places after it."""
    sums = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
    rows = np.arange(len(values))
    total: Array = sums.take(rows + stop, 0, mode="clip") - sums.take(rows + first, 0, mode="clip")
    return np.maximum(total, 0) if values.min() >= 0 else total


def _over(reduction: np.ufunc, values: Array, opens: Array) -> Array:
    """For each step, a reduction over its beat or bar."""
    reduced: Array = reduction.reduceat(values, np.flatnonzero(opens))[opens.cumsum() - 1]
    return reduced


def _held(first: Array, stop: Array) -> tuple[Array, Array]:
    """Each note, paired with each index from its `first` up to its `stop`."""
    counts = np.minimum(stop - first, _LONGEST_HOLD)
    note = np.repeat(np.arange(len(first)), counts)
    return note, np.arange(len(note)) + (first + counts - counts.cumsum())[note]


def _sounding(steps: Steps) -> _Sounding:
    notes, edges = steps.notes, steps.edges
    first = np.searchsorted(edges, notes.start, side="right") - 1
    note, step = _held(first, np.searchsorted(edges, notes.end))
    order = np.argsort(12 * step + notes.midi[note] % 12, kind="stable")
    note, step = note[order], step[order]
    midi = notes.midi[note]
    overlap = np.minimum(notes.end[note], edges[step + 1]) - np.maximum(
        notes.start[note], edges[step]
    )
    firsts = np.searchsorted(step, np.arange(len(steps)))
    return _Sounding(note, step, midi % 12, midi, overlap, firsts)


def _note_features(steps: Steps, sounding: _Sounding, basses: list[Array], centre: Array) -> Array:
    notes, edges = steps.notes, steps.edges
    note, step, _, midi, overlap, firsts = sounding
    opens, closes = edges[step], edges[step + 1]
    start, end, length = notes.start[note], notes.end[note], closes - opens
    sharpness = np.clip((notes.fifths[note] - centre[step]) / 5, -2, 2)
    in_step = [
        start == opens,
        start > opens,
        start < opens,
        end > closes,
        end < closes,
        overlap / length,
        np.maximum(start - opens, 0) / length,
        midi == np.maximum.reduceat(midi, firsts)[step],
        *(midi == bass[step] for bass in basses),
        *(np.minimum(midi - bass[step], 36) / 18 for bass in basses[1:]),
        sharpness,
        np.abs(sharpness),
    ]
    return np.hstack([_in_context(steps)[note], np.array(in_step, np.float32).T])


def _in_context(steps: Steps) -> Array:
    """How each note is approached, accompanied and left. Lines are told by pitch, not by voice."""
    notes, moments = steps.notes, steps.moments
    at, following = notes.moment, np.searchsorted(moments.time, notes.end)
    column = np.minimum(notes.midi - notes.midi.min(), 127) + 2
    struck = np.zeros((len(moments.time) + 2, 132), bool)
    ended = np.zeros_like(struck)
    struck[at, column] = ended[following, column] = True
    near = column[:, None] + _NEAR
    later, earlier = struck[following[:, None] + 1, near], ended[at[:, None] - 1, near]

    held, moment = _held(at, following)
    heard = np.zeros((len(moments.time), 12), bool)
    heard[moment, notes.midi[held] % 12] = True
    lowest, highest = notes.midi[moments.first_note], notes.midi[moments.first_note]
    np.minimum.at(lowest, moment, notes.midi[held])
    np.maximum.at(highest, moment, notes.midi[held])

    depth = moments.depth(moments.beat)[at]
    columns = [
        notes.fermata,
        _octaves((notes.end - notes.start) / moments.beat_length[at]),
        depth / 3,
        depth <= 2,
        notes.midi == lowest[at],
        notes.midi == highest[at],
        np.clip((notes.midi - notes.midi.mean()) / 12, -3, 3),
        np.minimum(moments.struck[at], 6) / 3,
        moments.time.take(following, mode="clip") > notes.end,
        *(line[:, side].any(axis=1) for line in (earlier, later) for side in ([0, 1], [3, 4])),
        later[:, 2],
    ]
    blocks = [
        np.array(columns).T,
        ended[at[:, None], near],
        struck[following[:, None], near],
        heard[at[:, None], (notes.midi[:, None] + _CLASSES[1:]) % 12],
    ]
    return np.hstack(blocks, dtype=np.float32)


def _scalars(steps: Steps, time: Array) -> list[Array]:
    moments, opening, count = steps.moments, steps.opening, len(steps)
    length, beat_length = np.diff(steps.edges), moments.beat_length[opening]
    beats, index = moments.beats[opening], np.arange(count)
    thickness = np.minimum(time.sum(axis=1) / length, 8) / 4
    onsets = np.diff(opening, append=len(moments.time))
    reach = _around(np.stack([np.ones(count), thickness, onsets, length], axis=1), -64, 64).T
    return [
        np.full(count, min(np.log(count), 7) / 4),
        reach[1] / reach[0],
        _octaves(reach[2] / reach[3]),
        _octaves(reach[3] / reach[0]),
        _octaves(beat_length),
        *(moments.depth(moments.beat)[opening] == np.arange(DEPTHS)[:, None]),
        moments.depth(moments.whole_beat)[opening] / 2,
        moments.opens_beat[opening],
        moments.opens_bar[opening],
        np.minimum(moments.beat[opening] / beats, 1),
        *(beats == np.arange(2, 5)[:, None]),
        moments.compound[opening],
        _octaves(length / beat_length),
        _octaves(onsets),
        np.minimum(moments.struck[opening], 6) / 3,
        thickness,
        *(np.exp(-away / scale) for away in (index, index[::-1]) for scale in (2, 12)),
        np.full(count, count < 32),
        np.zeros(count),
    ]


def _octaves(ratio: Array) -> Array:
    """A ratio on a logarithmic scale, from -2 for a sixteenth to 2 for sixteen times."""
    scaled: Array = np.clip(np.log2(ratio) / 2, -2, 2)
    return scaled

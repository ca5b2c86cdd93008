"""The network's input for each step: its notes, its harmonic context and its metre."""

from typing import NamedTuple

import numpy as np

from rameau import Piece
from rameau_plugins.arrays import Array
from rameau_plugins.neural.figured_bass import figure_features
from rameau_plugins.neural.steps import DEPTHS, Steps

NOTE_FEATURES = 50
PLANES = 23
SCALARS = 40

# The positions of the features that training masks or adds noise to.
NOTE_FERMATA, NOTE_LENGTH, NOTE_REGISTER = 0, 1, 6
FERMATA_PLANES, PIECE_PLANES = slice(0, 3), slice(3, 6)
FERMATA_SCALARS, PIECE_SCALARS = slice(0, 5), slice(5, 10)
FIGURE_PLANES, FIGURE_SCALARS = slice(16, 18), slice(35, 38)
DISTANT_PLANES = slice(18, 23)
DCML_CONVENTION = 34
"""Set where the labels are to follow the DCML's habits."""
SECOND_ANALYST = 33
"""Set only in training, on a second analyst's labels, to keep their habits out of predictions."""

_MAX_HOLD = 64  # Steps. A pedal note is cut off there, which keeps the cost linear.
_SPELLING_REACH = 16
_FERMATA_RANGE = 32
_OPENING = 24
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


def extract_features(piece: Piece, steps: Steps) -> Features:
    sounding = _sounding(steps)
    time = sounding.totals(sounding.overlap)
    lowest = np.minimum.reduceat(sounding.midi, sounding.firsts)
    beats, bars = (o[steps.opening] for o in (steps.moments.opens_beat, steps.moments.opens_bar))
    basses = [lowest, *(_reduce_groups(np.minimum, lowest, opens) for opens in (beats, bars))]
    nearby = -_SPELLING_REACH, _SPELLING_REACH
    count = _window_sums(sounding.totals(np.ones(len(sounding.note))), *nearby)
    fifths = _window_sums(sounding.totals(steps.notes.fifths[sounding.note]), *nearby)
    centre = fifths.sum(axis=1) / count.sum(axis=1)
    sharpness = np.clip((fifths - count * centre[:, None]) / np.maximum(count, 1) / 5, -2, 2)
    totals = [
        time.sum(axis=0, keepdims=True),
        _reduce_groups(np.add, time, beats),
        _reduce_groups(np.add, time, bars),
        *(_window_sums(time, *reach) for reach in ((-6, 0), (1, 7), (-32, 0), (1, 33))),
    ]
    fermata = np.maximum.reduceat(steps.notes.fermata[sounding.note], sounding.firsts)
    behind, ahead = _nearest_fermatas(fermata)
    in_bass = [bass[:, None] % 12 == _CLASSES for bass in basses]
    figure_planes, figure_scalars = figure_features(piece, steps)
    planes = [
        (time[ahead] > 0) * (ahead >= 0)[:, None],
        in_bass[0][ahead] * (ahead >= 0)[:, None],
        (time[behind] > 0) * (behind >= 0)[:, None],
        in_bass[2][:1],
        in_bass[2][-1:],
        *map(_profile, totals),
        *in_bass,
        sharpness,
        *figure_planes,
        *_distant_planes(time, in_bass[0] * np.diff(steps.edges)[:, None]),
    ]
    stacked = np.empty((len(steps), 12, PLANES), np.float32)
    for number, plane in enumerate(planes):
        stacked[..., number] = plane
    index = np.arange(len(steps))
    nearness = ((end >= 0) * np.exp(-np.abs(end - index) / 6) for end in (behind, ahead))
    fermatas = [fermata, np.append(0, fermata[:-1]), np.append(fermata[1:], 0), *nearness]
    position = index / len(steps)
    later = [np.zeros(len(steps)), *figure_scalars, position, abs(position - 0.5)]
    return Features(
        _note_features(steps, sounding, basses, centre),
        12 * sounding.step + sounding.pitch_class,
        stacked,
        np.array([*fermatas, *_scalars(steps, time), *later], np.float32).T,
    )


def _profile(totals: Array) -> Array:
    """Return each step's totals by pitch class, scaled from 0 to 1."""
    return np.asarray(np.sqrt(totals / (totals.max(axis=1, keepdims=True) + 1e-9)))


def _distant_planes(time: Array, bass_time: Array) -> list[Array]:
    """Return planes of the notes and basses beyond the network's reach, and of the opening."""
    return [
        _profile(time[:_OPENING].sum(axis=0, keepdims=True)),
        *(_profile(_window_sums(time, *reach)) for reach in ((-128, 0), (1, 129))),
        *(_profile(_window_sums(bass_time, *reach)) ** 2 for reach in ((-24, 0), (1, 25))),
    ]


def _nearest_fermatas(fermata: Array) -> tuple[Array, Array]:
    """Return the steps where the previous and the next fermata end, or -1 if that is far away."""
    index = np.arange(len(fermata))
    ends = np.flatnonzero(np.diff(fermata, append=0) < 0)
    padded = np.concatenate([[-_FERMATA_RANGE], ends, [len(index) + _FERMATA_RANGE]])
    behind, ahead = (padded[np.searchsorted(ends, index) + side] for side in (0, 1))
    behind = np.where(index - behind < _FERMATA_RANGE, behind, -1)
    return behind, np.where(ahead - index < _FERMATA_RANGE, ahead, -1)


def _window_sums(values: Array, first: int, stop: int) -> Array:
    """Return for each row the sum of the rows from `first` up to `stop` places after it."""
    sums = np.zeros((len(values) + 1, values.shape[1]))
    values.cumsum(axis=0, out=sums[1:])
    ends, starts = (np.arange(shift, len(values) + shift) for shift in (stop, first))
    total: Array = sums.take(ends, 0, mode="clip") - sums.take(starts, 0, mode="clip")
    return total


def _reduce_groups(reduction: np.ufunc, values: Array, opens: Array) -> Array:
    """Return for each step a reduction over its beat or bar, whose starts `opens` marks."""
    return np.asarray(reduction.reduceat(values, np.flatnonzero(opens))[opens.cumsum() - 1])


def _expand_ranges(first: Array, stop: Array) -> tuple[Array, Array]:
    """Return two arrays, which pair each note with each index from `first` up to `stop`."""
    counts = np.minimum(stop - first, _MAX_HOLD)
    note = np.repeat(np.arange(len(first)), counts)
    return note, np.arange(len(note)) + (first + counts - counts.cumsum())[note]


def _sounding(steps: Steps) -> _Sounding:
    notes, edges = steps.notes, steps.edges
    first = np.searchsorted(edges, notes.start, side="right") - 1
    note, step = _expand_ranges(first, np.searchsorted(edges, notes.end))
    order = np.argsort(12 * step + notes.midi[note] % 12, kind="stable")
    note, step = note[order], step[order]
    midi = notes.midi[note]
    start = np.maximum(notes.start[note], edges[step])
    overlap = np.minimum(notes.end[note], edges[step + 1]) - start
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
    return np.hstack([_melodic_context(steps)[note], np.array(in_step, np.float32).T])


def _melodic_context(steps: Steps) -> Array:
    """Return how each note is approached, accompanied and left, judged by pitch and not voice."""
    notes, moments = steps.notes, steps.moments
    at, following = notes.moment, np.searchsorted(moments.time, notes.end)
    column = np.minimum(notes.midi - notes.midi.min(), 127) + 2
    struck = np.zeros((len(moments.time) + 2, 132), bool)
    ended = np.zeros_like(struck)
    struck[at, column] = ended[following, column] = True
    near = column[:, None] + _NEAR
    later, earlier = struck[following[:, None] + 1, near], ended[at[:, None] - 1, near]

    held, moment = _expand_ranges(at, following)
    present = np.zeros((len(moments.time), 12), bool)
    present[moment, notes.midi[held] % 12] = True
    lowest, highest = notes.midi[moments.first_note], notes.midi[moments.first_note]
    np.minimum.at(lowest, moment, notes.midi[held])
    np.maximum.at(highest, moment, notes.midi[held])

    depth = moments.own_depth[at]
    columns = [
        notes.fermata,
        _log_scale((notes.end - notes.start) / moments.beat_length[at]),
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
        present[at[:, None], (notes.midi[:, None] + _CLASSES[1:]) % 12],
    ]
    return np.hstack(blocks, dtype=np.float32)


def _scalars(steps: Steps, time: Array) -> list[Array]:
    moments, opening, count = steps.moments, steps.opening, len(steps)
    length, beat_length = np.diff(steps.edges), moments.beat_length[opening]
    beats, index = moments.beats[opening], np.arange(count)
    thickness = np.minimum(time.sum(axis=1) / length, 8) / 4
    onsets = np.diff(opening, append=len(moments.time))
    reach = _window_sums(np.stack([np.ones(count), thickness, onsets, length], axis=1), -64, 64).T
    return [
        np.full(count, min(np.log(count), 7) / 4),
        reach[1] / reach[0],
        _log_scale(reach[2] / reach[3]),
        _log_scale(reach[3] / reach[0]),
        _log_scale(beat_length),
        *(moments.own_depth[opening] == np.arange(DEPTHS)[:, None]),
        moments.depth(moments.whole_beat)[opening] / 2,
        moments.opens_beat[opening],
        moments.opens_bar[opening],
        np.minimum(moments.beat[opening] / beats, 1),
        *(beats == np.arange(2, 5)[:, None]),
        moments.compound[opening],
        _log_scale(length / beat_length),
        _log_scale(onsets),
        np.minimum(moments.struck[opening], 6) / 3,
        thickness,
        *(np.exp(-away / scale) for away in (index, index[::-1]) for scale in (2, 12)),
        np.full(count, count < 32),
        np.zeros(count),
    ]


def _log_scale(ratio: Array) -> Array:
    """Return a ratio on a logarithmic scale, from -2 for a sixteenth to 2 for sixteen times."""
    return np.asarray((np.log2(ratio) / 2).clip(-2, 2))

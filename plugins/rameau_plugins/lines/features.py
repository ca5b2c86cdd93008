"""What the network is told of each note, and of each note that might precede it in its line."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rameau import BarMap, Note
from rameau_plugins.arrays import Array

CANDIDATES = 8
WIDEST = 20
"""Larger intervals than this many semitones are not told apart."""
NOTE_FEATURES, LINK_FEATURES = 46, 17

_RECENT = 24  # The candidates are chosen from so many notes that ended last.


class Graph(NamedTuple):
    """Notes and their candidate predecessors. Every array has a row for each note."""

    notes: Array
    candidates: Array
    """The indices of the notes that might precede it."""
    absent: Array
    """Where a row of `candidates` is only padding."""
    links: Array
    intervals: Array
    """Semitones from each candidate, plus `WIDEST`."""
    above: Array
    """The note that sounds next above it when it is struck; itself if there is none."""
    below: Array


class _Notes(NamedTuple):
    start: Array
    end: Array
    pitch: Array
    staff: Array
    voice: Array
    first: Array
    """The index of its onset among the distinct onsets."""
    stop: Array
    """That of the first onset at which it has ended."""


class _Chords(NamedTuple):
    """Each note's place among those that sound with it, when it begins and when it ends."""

    above: Array
    below: Array
    opening: Array
    """Counts of the notes above it and below it: of all, on its staff, and in its voice."""
    closing: Array


def graph_of(notes: Sequence[Note], bars: BarMap, parts: int, with_voices: bool) -> Graph:
    """Return the graph of some notes, in order of onset, of music in about so many parts.

    Without `with_voices`, each staff counts as one written voice.
    """
    start, end, pitch, staff, voice = np.array(
        [(n.start, n.end, n.pitch.midi, n.written[0].staff, n.written[0].voice) for n in notes]
    ).T
    staff = np.unique(staff, return_inverse=True)[1]
    onsets, first = np.unique(start, return_inverse=True)
    stop = np.asarray(onsets.searchsorted(end))
    arrays = _Notes(start, end, pitch, staff, voice if with_voices else staff, first, stop)
    chords, unit = _chords(arrays), float(np.median(end - start))
    depth = np.log2([bars.strength(tick).denominator for tick in onsets.tolist()])[first]
    candidates, absent = _candidates(arrays, unit)
    return Graph(
        _note_features(arrays, chords, unit, depth, parts),
        candidates,
        absent,
        _link_features(arrays, chords, unit, candidates),
        np.clip(pitch[:, None] - pitch[candidates], -WIDEST, WIDEST) + WIDEST,
        chords.above,
        chords.below,
    )


def _chords(notes: _Notes) -> _Chords:
    lengths = notes.stop - notes.first
    opens = np.cumsum(lengths) - lengths
    note = np.repeat(np.arange(len(lengths)), lengths)  # Once for each onset at which it sounds.
    onset = np.arange(len(note)) - opens[note] + notes.first[note]
    order = np.lexsort((notes.staff[note], -notes.pitch[note], onset))
    counts = [
        count
        for group in (0 * notes.staff, notes.staff, notes.voice)
        for count in _ranks(onset * (group.max() + 1) + group[note], order)
    ]
    table = np.stack(counts, 1)
    opening, closing = table[opens], table[opens + lengths - 1]
    place = np.argsort(order)[opens]
    above = note[order[place - (opening[:, 0] > 0)]]
    below = note[order[place + (opening[:, 1] > 0)]]
    return _Chords(above, below, opening, closing)


def _ranks(groups: Array, order: Array) -> tuple[Array, Array]:
    """Return for each item how many of its group come before it in an order, and how many after."""
    order = order[np.argsort(groups[order], kind="stable")]
    ordered, place = groups[order], np.argsort(order)
    before = place - np.searchsorted(ordered, groups)
    return before, np.searchsorted(ordered, groups, "right") - place - 1


def _candidates(notes: _Notes, unit: float) -> tuple[Array, Array]:
    """Return the likeliest of the notes that have ended, by nearness in pitch and in time."""
    by_end = np.argsort(notes.end, kind="stable")
    ended = np.searchsorted(notes.end[by_end], notes.start, "right")
    places = ended[:, None] - 1 - np.arange(_RECENT)
    recent = by_end[np.maximum(places, 0)]
    gap = np.maximum(notes.start[:, None] - notes.end[recent], 0).astype(np.float32) / unit
    cost = np.abs(notes.pitch[:, None] - notes.pitch[recent]) + 12 * (gap > 0) + 4 * np.log1p(gap)
    cost += 4 * (notes.staff[:, None] != notes.staff[recent]) + 1000 * (places < 0)
    cost += 6 * (notes.voice[:, None] != notes.voice[recent])
    best = np.argsort(cost, axis=1, kind="stable")[:, :CANDIDATES]
    return np.take_along_axis(recent, best, 1), np.take_along_axis(places, best, 1) < 0


def _note_features(notes: _Notes, chords: _Chords, unit: float, depth: Array, parts: int) -> Array:
    pitch, staff, opening = notes.pitch, notes.staff, chords.opening
    staves = [staff == index for index in range(staff.max() + 1)]
    thickness = opening[:, 0::2] + opening[:, 1::2] + 1
    middle = np.array([pitch[on].mean() for on in staves])[staff]
    usual = np.array([thickness[on, 1].mean() for on in staves])[staff]
    over, under = pitch[chords.above] - pitch, pitch - pitch[chords.below]
    columns = [
        (pitch - pitch.mean()) / 12,
        (pitch - middle) / 8,
        np.log((notes.end - notes.start) / unit),
        np.log(notes.stop - notes.first),
        depth / 2,
        depth == 0,
        staff == 0,
        staff == len(staves) - 1,
        *np.minimum(opening, 4).T / 2,
        *(opening == 0).T,
        *np.minimum(chords.closing, 4).T[:4] / 2,
        np.minimum(over, 19) / 8,
        np.minimum(under, 19) / 8,
        over == 12,
        under == 12,
        (over == 0) & (opening[:, 0] > 0),
        (under == 0) & (opening[:, 1] > 0),
        *(
            same[other] == same
            for other in (chords.above, chords.below)
            for same in (notes.start, notes.end, staff)
        ),
        np.minimum(np.bincount(notes.first)[notes.first], 6) / 3,
        thickness[:, 1] > thickness[:, 2],
        usual / 2,
        np.clip(thickness[:, 1] - usual, -3, 3),
        np.clip(parts - thickness[:, 0], -2, 4) / 2,
        thickness[:, 0] == parts,
        *(np.full(len(pitch), parts > fewer) for fewer in (2, 3, 4, 5)),
    ]
    return np.array(columns, np.float32).T.copy()


def _link_features(notes: _Notes, chords: _Chords, unit: float, before: Array) -> Array:
    gap = np.maximum(notes.start[:, None] - notes.end[before], 0).astype(np.float32)
    length = (notes.end - notes.start).astype(np.float32)
    rise = notes.pitch[:, None] - notes.pitch[before]
    shifts = (chords.opening[:, None, :4] - chords.closing[before, :4]).transpose(2, 0, 1)
    same_voice = notes.voice[:, None] == notes.voice[before]
    columns = [
        gap == 0,
        np.log1p(gap / unit),
        np.log1p(np.maximum(notes.first[:, None] - notes.stop[before], 0).astype(np.float32)),
        np.minimum(np.abs(rise), 36) / 8,
        length[:, None] == length[before],
        gap == length[before],
        notes.staff[:, None] == notes.staff[before],
        same_voice,
        same_voice & (gap == 0),
        *(shifts == 0),
        *np.sign(shifts),
    ]
    return np.array(columns, np.float32).transpose(1, 2, 0).copy()

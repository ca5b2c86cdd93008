"""Features of each beat that need no analysis: rhythm, texture, outer voices, slurs and words."""

from typing import NamedTuple

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.phrases.beats import Beats
from rameau_plugins.phrases.columns import (
    NONE,
    above,
    earliest,
    latest,
    log_length,
    one_hot,
    shifted,
    step_size,
    sums_around,
    table,
)
from rameau_plugins.phrases.metre import metre_features
from rameau_plugins.phrases.repetition import repetition_features

_PUNCTUATION = tuple(",.;:!?")
_SLOTS = 4  # The parts of a beat in which onsets are told apart.


class Voices(NamedTuple):
    """The outer pitches of each beat, or `NONE` in silence."""

    top: Array
    """The highest at the beat's start, or else in the whole beat."""
    top_at_end: Array
    melody: Array
    """As `top`, on the top staff. In a song it is the singer's."""
    bass: Array
    lowest: Array
    """In the whole beat."""


class Texture(NamedTuple):
    beats: Beats
    voices: Voices
    chroma: Array
    features: Array

    @staticmethod
    def of(beats: Beats) -> "Texture":
        staff = beats.notes.staff
        upper, lower = staff == staff.min(), staff == staff.max()
        voices, chroma = _voices(beats, upper), beats.chroma()
        rhythms = [_rhythm(beats, chosen) for chosen in (upper, lower, staff >= 0)]
        contour = step_size(shifted(voices.top_at_end, -1), voices.top)
        inner = step_size(voices.top, voices.top_at_end)
        bass_move = step_size(shifted(voices.lowest, -1), voices.lowest)
        onsets = [rhythm[:, :_SLOTS] for rhythm in rhythms[:2]]
        gesture = table([*onsets, contour, inner, bass_move])
        pitches = table([chroma, one_hot(above(voices.top, np.array(0)), 12)])
        density = _density(beats)
        columns = [
            metre_features(beats.bars, beats.bar, beats.number),
            *rhythms,
            density,
            contour,
            inner,
            bass_move,
            *_registers(voices),
            *_changes(table([*onsets, density])),
            _signs(beats),
            repetition_features([gesture, pitches], beats.number),
        ]
        return Texture(beats, voices, chroma, table(columns))


def _voices(beats: Beats, upper: Array) -> Voices:
    note, _, _, at_start, at_end = beats.overlaps
    highest, lowest = beats.highest(note >= 0), beats.lowest(note >= 0)
    pairs = [
        (beats.highest(at_start), highest),
        (beats.highest(at_end), highest),
        (beats.highest(at_start & upper[note]), beats.highest(upper[note])),
        (beats.lowest(at_start), lowest),
    ]
    top, top_at_end, melody, bass = (np.where(x == NONE, instead, x) for x, instead in pairs)
    return Voices(top, top_at_end, melody, bass, lowest)


def _rhythm(beats: Beats, chosen: Array) -> Array:
    """Return where in each beat some notes are struck, how long they last and what rests follow."""
    count = len(beats)
    onsets, first = np.unique(beats.notes.start[chosen], return_index=True)
    ends = np.maximum.reduceat(beats.notes.end[chosen], first)
    following = np.append(onsets[1:], count + 2)
    rests = np.maximum(following - np.maximum.accumulate(ends), 0)
    gaps = following - onsets
    slot = np.minimum((onsets * _SLOTS + 1e-6).astype(int), count * _SLOTS - 1)
    row, struck = slot // _SLOTS, np.zeros(count * _SLOTS)
    struck[slot] = 1
    longer = np.log2(gaps / shifted(gaps, -1, gaps[0]).clip(1e-3)).clip(-3, 3) / 2
    values = np.column_stack(
        [*map(log_length, (ends - onsets, gaps, 2 * rests)), rests > 0, longer]
    )
    opening = np.flatnonzero(np.diff(row, prepend=-1))
    at_first, most = np.zeros((2, count, values.shape[1]))
    at_first[row[opening]] = values[opening]
    most[row[opening]] = np.maximum.reduceat(values, opening)
    note, rows, _, at_start, at_end = beats.overlaps
    sounding = [
        np.bincount(rows[chosen[note] & x], minlength=count) > 0 for x in (at_start, at_end)
    ]
    attacks = np.bincount(row, minlength=count)
    usual = np.log1p(attacks.mean())
    return table([struck.reshape(count, -1), at_first, most, *sounding, np.log1p(attacks) - usual])


def _density(beats: Beats) -> Array:
    """Return how many notes sound, are struck and are held at each beat, against the usual."""
    note, row, share, at_start, at_end = beats.overlaps
    held = beats.notes.start[note] < row - 1e-6
    weights = share, at_start & ~held, held, at_end, ~at_start
    sums = np.column_stack([np.bincount(row, weight, len(beats)) for weight in weights])
    usual = sums[:, 0].mean()
    whole = [np.log(usual + 0.1) - 1, np.log(len(beats.notes.start) / len(beats)) - 1]
    return table([np.log1p(sums / (usual + 0.1)), np.tile(whole, (len(beats), 1))])


def _registers(voices: Voices) -> list[Array]:
    """Return the outer voices' heights against those before and after, and the bass's moves."""
    columns = []
    for pitch in voices.top, voices.lowest:
        height = pitch[latest(pitch != NONE)] / 12
        sums, counts = sums_around(height - height.mean(), 6), sums_around(np.ones(len(pitch)), 6)
        means = [total / count.clip(1) for total, count in zip(sums, counts, strict=True)]
        columns += [height - height.mean() - mean for mean in (0, *means)]
    bass, top = (pitch[latest(pitch != NONE)] for pitch in (voices.lowest, voices.top_at_end))
    next_top = shifted(voices.top[earliest(voices.top != NONE)], 1)
    return [
        *columns,
        one_hot(above(voices.bass, shifted(bass, -1)), 12),
        (voices.bass - voices.lowest == 12) | (shifted(bass, -1) - voices.bass == 12),
        above(voices.top, voices.bass) == 0,
        step_size(top, next_top),
    ]


def _changes(texture: Array) -> list[Array]:
    """Return how much the texture before each beat differs from that after it."""
    pairs = (sums_around(texture, rows) for rows in (2, 4, 12))
    return [
        np.abs(before - after).sum(axis=1) / (before + after).clip(0).sum(axis=1).clip(1) * 2
        for before, after in pairs
    ]


def _signs(beats: Beats) -> Array:
    """Return the fermatas, grace notes, slurs, syllables and punctuation in each beat."""
    heads = [
        head
        for head in beats.piece.notation.written
        if head.slur_starts or head.slur_stops or head.lyrics or head.fermata or head.grace
    ]
    top = beats.notes.staff.min()
    ticks = [
        [head.start for head in heads if head.fermata],
        [head.start for head in heads if head.grace],
        [head.start for head in heads if head.slur_starts and head.staff == top],
        [head.start for head in heads if head.slur_stops and head.staff == top],
        [head.start for head in heads if head.slur_starts and head.staff != top],
        [head.start for head in heads if head.slur_stops and head.staff != top],
        [head.start for head in heads if head.lyrics],
        [head.start for head in heads if head.lyrics and head.lyrics[0].endswith(_PUNCTUATION)],
        [head.start for head in heads if head.lyrics and head.lyrics[0].endswith(_PUNCTUATION[1:])],
    ]
    return np.asarray(np.log2(1 + table(map(beats.count, ticks)).clip(max=3)))

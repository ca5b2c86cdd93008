"""Features of each beat that come from an analysis, a person's or an analyzer's.

Pitches are counted both from the tonic and from the chord's root. Analysts differ about what is
a change of key, and the second view does not depend on that.
"""

from typing import NamedTuple

import numpy as np

from rameau import Analysis, Label, Triad
from rameau_plugins.arrays import Array
from rameau_plugins.phrases.columns import (
    NONE,
    above,
    earliest,
    latest,
    log_length,
    one_hot,
    shifted,
    sums_around,
    table,
)
from rameau_plugins.phrases.texture import Texture

_MAJOR, _MINOR, _DOMINANT_SEVENTH, _OTHER_SEVENTH, _DIMINISHED, _SIXTH, _OTHER = range(7)
_QUALITIES = 7
_MEMBERS = np.array([0, 4, 4, 1, 1, 5, 6, 2, 6, 6, 3, 7, NONE])
"""For semitones above a root: root, third, fifth, seventh, second, fourth, other, leading note."""


class Chords(NamedTuple):
    """Labels as columns. Pitch classes count semitones above C, and `NONE` is missing."""

    tonic: Array
    minor: Array
    root: Array
    quality: Array
    inversion: Array
    applied: Array

    @staticmethod
    def of(labels: list[Label]) -> "Chords":
        return Chords(*np.array([_numbers(label) for label in labels]).reshape(-1, 6).T)

    def at(self, indices: Array) -> "Chords":
        return Chords(*(column[indices] for column in self))


class Spans(NamedTuple):
    """An analysis as arrays. Times are in ticks, and a last span with no label fills the gaps."""

    start: Array
    end: Array
    chords: Chords
    confidence: Array
    others: Chords
    """The runners-up of all spans."""
    other_span: Array
    other_confidence: Array

    @staticmethod
    def of(analysis: Analysis) -> "Spans":
        labels = [*(span.label for span in analysis.spans), Label()]
        start, end = np.array([*(span[:2] for span in analysis.spans), (np.inf, np.inf)]).T
        confidence = np.array([1 if x.confidence is None else x.confidence for x in labels])
        others = [other for label in labels for other in label.runners_up]
        owner = np.repeat(np.arange(len(labels)), [len(label.runners_up) for label in labels])
        weights = np.array([other.confidence or 0 for other in others])
        return Spans(start, end, Chords.of(labels), confidence, Chords.of(others), owner, weights)

    def in_rows(self, edges: Array) -> "Spans":
        """Return the spans with their times in the rows that begin at some ticks."""
        start, end = np.interp([self.start, self.end], edges, np.arange(len(edges)))
        return self._replace(start=start, end=end)

    def with_keys_of(self, other: "Spans") -> "Spans":
        """Return the same chords, read in the keys of another analysis."""
        tonic, minor, *_, applied = other.chords.at(other.index_at((self.start + self.end) / 2))
        chords = self.chords._replace(tonic=tonic, minor=minor, applied=applied)
        return self._replace(
            chords=chords, others=self.others._replace(tonic=tonic[self.other_span])
        )

    def index_at(self, times: Array) -> Array:
        """Return the span at each time, or the last, blank one."""
        index = np.searchsorted(self.start, times, side="right") - 1
        return np.where(times < self.end[index], index, -1)


def _numbers(label: Label) -> tuple[int, ...]:
    key, chord = label.key, label.chord
    in_key = (key.tonic.tempered, key.mode == "minor") if key else (NONE, False)
    if not (chord and chord.root):
        return *in_key, NONE, NONE, NONE, False
    triad, seventh, numeral = chord.triad, chord.seventh, label.numeral
    if triad is Triad.MAJOR:
        quality = _OTHER_SEVENTH if seventh else _MAJOR
        quality = _DOMINANT_SEVENTH if seventh and seventh.fifths == -2 else quality
    elif triad is Triad.MINOR:
        quality = _OTHER_SEVENTH if seventh else _MINOR
    elif triad in (Triad.DIMINISHED, Triad.HALF_DIMINISHED):
        quality = _DIMINISHED
    else:
        quality = _SIXTH if triad.is_augmented_sixth else _OTHER
    inversion = numeral.inversion if numeral else chord.inversion or 0
    applied = bool(numeral and numeral.applied_to)
    return *in_key, chord.root.tempered, quality, inversion, applied


def harmony_features(texture: Texture, spans: Spans) -> Array:
    """Return the features of each beat: of its first chord, its last, and the harmonies around."""
    rows, spans = np.arange(len(texture.beats)), spans.in_rows(texture.beats.edges)
    first, last = spans.index_at(rows + 0.01), spans.index_at(rows + 0.99)
    tonic, minor, root, *_ = spans.chords.at(first)
    soft = _probabilities(spans)
    arrives = first != shifted(last, -1)
    harmonies, harmony = _harmonies(spans)
    new_harmony = harmony[first] != shifted(harmony[last], -1)
    voices, chroma = texture.voices, texture.chroma
    before, after = sums_around(chroma, 8)
    columns = [
        soft[first],
        soft[last] * (last != first)[:, None],
        harmonies[harmony[first]] * new_harmony[:, None],
        arrives,
        last != first,
        new_harmony,
        harmony[last] != harmony[first],
        log_length(rows - latest(new_harmony)),
        minor,
        *(one_hot(above(pitch, tonic), 12) for pitch in voices[:4]),
        *(one_hot(_MEMBERS[above(pitch, root)], 8) for pitch in voices),
        one_hot(_MEMBERS[above(_chord_tone_on_top(texture, root), root)], 3),
        _rotated(chroma, tonic),
        *(_rotated(x, root) for x in (chroma, before / 6, after / 6)),
        *_keys(tonic, root),
        sums_around(above(voices.lowest, root[latest(new_harmony)]) == 0, 8)[1] / 8,
    ]
    return table(columns)


def _probabilities(spans: Spans) -> Array:
    """Return for each span the probabilities of its degree, quality and inversion, and more."""

    def described(chords: Chords) -> Array:
        degree = one_hot(above(chords.root, chords.tonic), 12)
        return np.hstack(
            [degree, one_hot(chords.quality, _QUALITIES), one_hot(chords.inversion, 4)]
        )

    chords, others, owner = spans.chords, spans.others, spans.other_span
    sums = described(chords) * spans.confidence[:, None]
    np.add.at(sums, owner, described(others) * spans.other_confidence[:, None])
    count = len(sums)
    total = spans.confidence + np.bincount(owner, spans.other_confidence, count)
    other_root = spans.other_confidence * (others.root != chords.root[owner])
    doubt = np.bincount(owner, other_root, count)
    return table([sums / total.clip(0.01)[:, None], 1 - spans.confidence, doubt, chords.applied])


def _harmonies(spans: Spans) -> tuple[Array, Array]:
    """Return the features of each harmony, and the harmony of each span.

    A harmony is a run of chords on one root. A six-four belongs to the dominant that it leads to.
    """
    _, _, root, quality, inversion, _ = spans.chords
    six_four = (inversion == 2) & (quality <= _MINOR) & (above(shifted(root, 1), root) == 7)
    root = np.where(six_four, shifted(root, 1), root)
    opens = root != shifted(root, -1, -2)
    first = np.flatnonzero(opens)
    last = np.append(first[1:], len(root)) - 1
    length = spans.end[last] - spans.start[first]

    def has(flags: Array) -> Array:
        return np.asarray(np.logical_or.reduceat(flags, first))

    own = table(
        [
            log_length(length),
            has(six_four),
            has((inversion == 0) | six_four),
            inversion[last] == 0,
            inversion[first] == 1,
            one_hot(quality[last], _QUALITIES),
        ]
    )
    root = root[first]
    dominant = np.isin(quality[last], (_MAJOR, _DOMINANT_SEVENTH)) & (inversion[last] == 0)
    authentic = (above(shifted(root, -1), root) == 7) & shifted(dominant, -1, False)
    authentic &= inversion[first] == 0
    columns = [own[:, :5], shifted(own, -1, 0), shifted(own, -2, 0), shifted(own[:, :5], 1, 0)]
    columns += [one_hot(above(shifted(root, away), root), 12) for away in (-2, -1, 1)]
    columns += [authentic, *(shifted(root, away) == root for away in (-4, -3, 2, 3, 4))]
    time = spans.start[first]
    for other in shifted(latest(authentic), -1, 0), shifted(earliest(authentic), 1):
        near = np.exp(-np.abs(time[other] - time) / 12) * authentic[other]
        columns += [near, near * (root[other] == root)]
    return table(columns), np.cumsum(opens) - 1


def _chord_tone_on_top(texture: Texture, root: Array) -> Array:
    """Return the first top note, from each beat up to the next, that is in the beat's triad."""
    top, at_end = texture.voices[:2]
    found = shifted(top, 1)
    for pitch in at_end, top:
        member = _MEMBERS[above(pitch, root)]
        found = np.where((member >= 0) & (member < 3), pitch, found)
    return found


def _keys(tonic: Array, root: Array) -> list[Array]:
    """Return how each beat's root and key relate to the keys around it and to the main key."""
    main = np.full_like(tonic, np.bincount(tonic[tonic >= 0], minlength=12).argmax())
    changes = tonic != shifted(tonic, -1)
    columns = [changes, log_length(np.arange(len(tonic)) - latest(changes)), tonic == main]
    for other in main, shifted(tonic, -6), shifted(tonic, 6):
        columns += [above(root, other) == 0, above(root, other) == 7]
    return columns


def _rotated(chroma: Array, origin: Array) -> Array:
    """Return each row's pitch classes, counted from its own origin."""
    rotated = np.take_along_axis(chroma, (origin[:, None] + np.arange(12)) % 12, axis=1)
    return np.asarray(rotated * (origin != NONE)[:, None])

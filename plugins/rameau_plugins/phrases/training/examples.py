"""Lessons as arrays of features and targets, and batches of excerpts from them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rameau import PhraseLesson
from rameau.theory import CADENCE_TYPES, CLOSE, OPEN, is_lone_melody, main_type, top_line
from rameau_plugins.arrays import Array
from rameau_plugins.phrases import network
from rameau_plugins.phrases.beats import Beats
from rameau_plugins.phrases.chorales import is_chorale
from rameau_plugins.phrases.columns import above, one_hot, shifted
from rameau_plugins.phrases.harmony import Spans
from rameau_plugins.phrases.network import GAP, TYPES, Rows
from rameau_plugins.phrases.rebarring import doubled, halved
from rameau_plugins.phrases.rows import beat_rows, note_rows
from rameau_plugins.phrases.texture import Texture

BATCH = 2304
"""Rows in a batch."""
DEGREE = slice(TYPES.stop, TYPES.stop + 12)
INVERSION = slice(DEGREE.stop, DEGREE.stop + 4)
CHANGE = INVERSION.stop
"""The person's chord at each beat: outputs that are only there to guide the training."""

_EXCERPT = 96
_EDGE = 4  # Rows at a cut, which lack their context and so teach nothing.
_CADENCE_WEIGHT = 1.5  # For a piece with cadence labels.
_CHORALE_WEIGHT = 0.4  # Chorales are many and alike.
_REBARRED_WEIGHT = 0.5


class Example(NamedTuple):
    """A piece in one barring."""

    views: list[Array]
    """Its features by each analysis, a person's first."""
    time: Array
    targets: Array
    """The probability of each output at each row, or NaN where it is unknown."""
    weight: float = 1
    """How often it is drawn, for its length."""
    rebarred: bool = False

    @property
    def has_cadences(self) -> bool:
        return not np.isnan(self.targets[0, network.CADENCE])


def beat_examples(lesson: PhraseLesson) -> Iterator[Example]:
    """Yield a piece as it is barred, and then barred otherwise, if it has chords."""
    analyses = [Spans.of(a) for a in lesson.analyses if any(s.label.numeral for s in a.spans)]
    if not analyses:
        return
    own, chorale = lesson.piece.bars, is_chorale(lesson.piece)
    barrings = [own, halved(own), doubled(own)]
    if chorale:  # It then moves as an exercise in half notes does.
        barrings.append(halved(halved(own)))
    for bars in dict.fromkeys(barrings):
        beats = Beats.of(lesson.piece, bars)
        texture, views = Texture.of(beats), list(analyses)
        targets = _targets(lesson, beats.edges)
        _add_chords(targets, views[0].in_rows(beats.edges))
        weight = 1 if np.isnan(targets[0, network.CADENCE]) else _CADENCE_WEIGHT
        if chorale:
            weight *= _CHORALE_WEIGHT
        if bars is not own:
            views, weight = views[-1:], weight * _REBARRED_WEIGHT
        elif len(views) > 1:  # Stands for an analyzer that follows this person's convention.
            views.append(views[-1].with_keys_of(views[0]))
        rows = [beat_rows(texture, spans) for spans in views]
        features = [each.features.astype(np.float16) for each in rows]
        yield Example(features, rows[0].time, targets, weight, bars is not own)


def melody_examples(lesson: PhraseLesson) -> Iterator[Example]:
    """Yield a lone melody, or the tune of a chorale."""
    if is_lone_melody(lesson.piece) or is_chorale(lesson.piece):
        melody = top_line(lesson.piece)
        features, time = note_rows(melody, lesson.analyses[-1])
        targets = _targets(lesson, np.array([*(note.start for note in melody), melody[-1].end]))
        targets[:, network.CADENCE] = targets[:, TYPES] = np.nan
        yield Example([features.astype(np.float16)], time, targets)


def _targets(lesson: PhraseLesson, edges: Array) -> Array:
    """Return the targets of rows that begin at some ticks."""
    targets = np.full((len(edges) - 1, CHANGE + 1), np.nan, np.float32)
    for tick, text in lesson.marks:
        row = np.clip(np.searchsorted(edges, tick, side="right") - 1, 0, len(targets) - 1)
        output = {OPEN: network.OPEN, CLOSE: network.CLOSE}.get(text, network.CADENCE)
        if np.isnan(targets[0, output]):
            targets[:, output] = 0
        targets[row, output] = 1
        if text == OPEN:
            targets[row, network.OFF_BEAT] = tick > edges[row]
        elif main_type(text) in CADENCE_TYPES:
            targets[row, TYPES] = np.array(CADENCE_TYPES) == main_type(text)
    return targets


def _add_chords(targets: Array, spans: Spans) -> None:
    chords = spans.chords.at(spans.index_at(np.arange(len(targets)) + 0.01))
    targets[:, DEGREE] = one_hot(above(chords.root, chords.tonic), 12)
    targets[:, INVERSION] = one_hot(chords.inversion, 4)
    targets[:, CHANGE] = chords.root != shifted(chords.root, -1)


def batches(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[tuple[Rows, Array]]:
    """Yield random excerpts, end to end, with their targets."""
    weights = np.array([(len(x.time) + _EXCERPT / 2) * x.weight for x in examples])
    while True:
        features, times, targets = [], [], []
        size, now = 0, 0.0
        for index in rng.choice(len(examples), BATCH // 8, p=weights / weights.sum()):
            example = examples[index]
            count = len(example.time)
            length = min(_EXCERPT, count)
            drawn = int(rng.integers(-length // 2, count - length // 2 + 1))
            start = min(max(0, drawn), count - length)
            kept = slice(start, start + length)
            features.append(example.views[rng.integers(len(example.views))][kept])
            times.append(example.time[kept] - example.time[start] + now)
            targets.append(example.targets[kept].copy())
            if start:
                targets[-1][:_EDGE] = np.nan
            if kept.stop < count:
                targets[-1][-_EDGE:] = np.nan
            size, now = size + length, times[-1][-1] + GAP
            if size + _EXCERPT > BATCH:
                break
        yield Rows(np.concatenate(features), np.concatenate(times)), np.concatenate(targets)

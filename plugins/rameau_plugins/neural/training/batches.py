"""Random excerpts of the training pieces, laid end to end in rows of equal length."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.neural.features import NOTE_FERMATA, STEP_FERMATAS, Features
from rameau_plugins.neural.vocabulary import Targets

ROWS = 8
LENGTH = 128

_NO_FERMATAS = 0.3  # The share of excerpts shown without them.
_LOST_NOTES = 0.03


class Lesson(NamedTuple):
    features: Features
    targets: Targets
    repertoire: Hashable


def batches(
    lessons: Sequence[Lesson], rng: np.random.Generator
) -> Iterator[tuple[Features, Targets]]:
    """Arrays run by step and then by row."""
    excerpts = _excerpts(lessons, rng)
    while True:
        parts: list[tuple[Features, Targets]] = []
        places = []
        for row in range(ROWS):
            filled = 0
            while filled < LENGTH:
                lesson, start, stop = next(excerpts)
                stop = min(stop, start + LENGTH - filled)
                shown = _varied(lesson.features.crop(start, stop), rng)
                step, pitch_class = np.divmod(shown.cells, 12)
                shown = shown._replace(cells=12 * (ROWS * (filled + step) + row) + pitch_class)
                parts.append((shown, Targets(*(t[start:stop] for t in lesson.targets))))
                places.append(filled)
                filled += stop - start
        notes, cells, *by_step = map(np.concatenate, zip(*(f + t for f, t in parts), strict=True))
        planes, scalars, *targets = map(_step_first, by_step)
        yield Features(notes, cells, planes, scalars), Targets(*targets)


def _step_first(array: Array) -> Array:
    return np.ascontiguousarray(array.reshape(ROWS, LENGTH, *array.shape[1:]).swapaxes(0, 1))


def _excerpts(
    lessons: Sequence[Lesson], rng: np.random.Generator
) -> Iterator[tuple[Lesson, int, int]]:
    """A repertoire is drawn in proportion to the root of its size, so small ones are heard too."""
    lengths = np.array([len(lesson.targets.key) for lesson in lessons])
    sizes: Counter[Hashable] = Counter()
    for lesson, length in zip(lessons, lengths, strict=True):
        sizes[lesson.repertoire] += length
    weights = np.maximum(lengths, LENGTH) / np.sqrt([sizes[x.repertoire] for x in lessons])
    while True:
        for index in rng.choice(len(lessons), 1000, p=weights / weights.sum()):
            spare = max(0, lengths[index] - LENGTH)
            start = int(np.clip(rng.integers(-LENGTH // 4, spare + LENGTH // 4 + 1), 0, spare))
            yield lessons[index], start, min(start + LENGTH, lengths[index])


def _varied(features: Features, rng: np.random.Generator) -> Features:
    kept = rng.random(len(features.cells)) >= _LOST_NOTES
    notes, scalars = features.notes[kept], features.scalars.copy()
    if rng.random() < _NO_FERMATAS:
        notes[:, NOTE_FERMATA] = scalars[:, STEP_FERMATAS] = 0
    return Features(notes, features.cells[kept], features.planes, scalars)

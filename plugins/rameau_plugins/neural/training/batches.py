"""Random excerpts of the training pieces, laid end to end in rows of equal length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.neural import features as f
from rameau_plugins.neural.features import Features
from rameau_plugins.neural.vocabulary import Targets

ROWS = 8
LENGTH = 128

_HIDDEN = 0.3  # How often fermatas are left out, and likewise each plane about the whole piece.
_MOST_NOTES_LOST = 0.12


class Lesson(NamedTuple):
    features: Features
    targets: Targets
    weight: float
    further_analyst: bool


def batches(
    lessons: Sequence[Lesson], rng: np.random.Generator
) -> Iterator[tuple[Features, Targets]]:
    """Arrays run by step and then by row."""
    excerpts = _excerpts(lessons, rng)
    while True:
        parts: list[tuple[Features, Targets]] = []
        for row in range(ROWS):
            filled = 0
            while filled < LENGTH:
                lesson, start, stop = next(excerpts)
                stop = min(stop, start + LENGTH - filled)
                shown = _varied(lesson.features.crop(start, stop), lesson.further_analyst, rng)
                step, pitch_class = np.divmod(shown.cells, 12)
                shown = shown._replace(cells=12 * (ROWS * (filled + step) + row) + pitch_class)
                parts.append((shown, Targets(*(t[start:stop] for t in lesson.targets))))
                filled += stop - start
        notes, cells, *by_step = map(np.concatenate, zip(*(a + b for a, b in parts), strict=True))
        planes, scalars, *targets = map(_step_first, by_step)
        yield Features(notes, cells, planes, scalars), Targets(*targets)


def _step_first(array: Array) -> Array:
    return np.ascontiguousarray(array.reshape(ROWS, LENGTH, *array.shape[1:]).swapaxes(0, 1))


def _excerpts(
    lessons: Sequence[Lesson], rng: np.random.Generator
) -> Iterator[tuple[Lesson, int, int]]:
    """A piece's share of the steps goes by the root of its length, so short ones are heard too."""
    lengths = np.array([len(lesson.targets.key) for lesson in lessons])
    shares = np.sqrt(lengths) * [lesson.weight for lesson in lessons]
    draws = shares / np.minimum(lengths, LENGTH)
    while True:
        for index in rng.choice(len(lessons), 1000, p=draws / draws.sum()):
            spare = max(0, lengths[index] - LENGTH)
            start = int(np.clip(rng.integers(-LENGTH // 4, spare + LENGTH // 4 + 1), 0, spare))
            yield lessons[index], start, min(start + LENGTH, lengths[index])


def _varied(features: Features, further_analyst: bool, rng: np.random.Generator) -> Features:
    """Some notes are lost, and what would let the network know the piece again is blurred."""
    kept = rng.random(len(features.cells)) >= rng.uniform(0, _MOST_NOTES_LOST)
    notes, planes, scalars = features.notes[kept], features.planes.copy(), features.scalars.copy()
    if rng.random() < _HIDDEN:
        notes[:, f.NOTE_FERMATA] = planes[..., f.FERMATA_PLANES] = scalars[:, f.FERMATA_SCALARS] = 0
    notes[:, [f.NOTE_LENGTH, f.NOTE_REGISTER]] += rng.normal(0, [0.15, 0.3])
    planes[..., f.PIECE_PLANES] *= rng.random(planes[0, 0, f.PIECE_PLANES].shape) >= _HIDDEN
    scalars[:, f.PIECE_SCALARS] += rng.normal(0, 0.25, scalars[0, f.PIECE_SCALARS].shape)
    scalars[:, f.FURTHER_ANALYST] = further_analyst
    return Features(notes, features.cells[kept], planes, scalars)

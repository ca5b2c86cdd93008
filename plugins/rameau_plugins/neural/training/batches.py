"""Random excerpts of the training pieces, laid end to end in rows of equal length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.neural import features as f
from rameau_plugins.neural.features import Features
from rameau_plugins.neural.vocabulary import Targets

ROWS = 6
LENGTH = 192

_MASK_RATE = 0.3  # How often fermatas, and each plane about the whole piece, are masked.
_MAX_NOTE_DROPOUT = 0.12


class Example(NamedTuple):
    features: Features
    targets: Targets
    weight: float
    second_analyst: bool
    dcml: bool


def batches(
    examples: Sequence[Example], rng: np.random.Generator
) -> Iterator[tuple[Features, Targets]]:
    """Yield batches for ever. Their arrays are by step and then by row."""
    excerpts = _excerpts(examples, rng)
    while True:
        parts: list[tuple[Features, Targets]] = []
        for row in range(ROWS):
            filled = 0
            while filled < LENGTH:
                example, start, stop = next(excerpts)
                stop = min(stop, start + LENGTH - filled)
                inputs = _augment(example.features.crop(start, stop), rng)
                inputs.scalars[:, f.SECOND_ANALYST] = example.second_analyst
                inputs.scalars[:, f.DCML_CONVENTION] = example.dcml
                step, pitch_class = np.divmod(inputs.cells, 12)
                inputs = inputs._replace(cells=12 * (ROWS * (filled + step) + row) + pitch_class)
                parts.append((inputs, Targets(*(t[start:stop] for t in example.targets))))
                filled += stop - start
        notes, cells, *by_step = map(np.concatenate, zip(*(a + b for a, b in parts), strict=True))
        planes, scalars, *targets = map(_step_first, by_step)
        yield Features(notes, cells, planes, scalars), Targets(*targets)


def _step_first(array: Array) -> Array:
    return np.ascontiguousarray(array.reshape(ROWS, LENGTH, *array.shape[1:]).swapaxes(0, 1))


def _excerpts(
    examples: Sequence[Example], rng: np.random.Generator
) -> Iterator[tuple[Example, int, int]]:
    """Yield random excerpts. A piece weighs as the root of its length, and conventions alike."""
    lengths = np.array([len(example.targets.key) for example in examples])
    shares = np.sqrt(lengths) * [example.weight for example in examples]
    dcml = np.array([example.dcml for example in examples])
    shares /= np.where(dcml, shares[dcml].sum(), shares[~dcml].sum())
    draws = shares / np.minimum(lengths, LENGTH)
    while True:
        for index in rng.choice(len(examples), 1000, p=draws / draws.sum()):
            spare = max(0, lengths[index] - LENGTH)
            start = int(np.clip(rng.integers(-LENGTH // 4, spare + LENGTH // 4 + 1), 0, spare))
            yield examples[index], start, min(start + LENGTH, lengths[index])


def _augment(features: Features, rng: np.random.Generator) -> Features:
    """Return the features with some notes dropped, and noise on those that identify the piece."""
    kept = rng.random(len(features.cells)) >= rng.uniform(0, _MAX_NOTE_DROPOUT)
    arrays = features.notes[kept], features.planes, features.scalars
    notes, planes, scalars = (array.astype(np.float32) for array in arrays)
    if rng.random() < _MASK_RATE:
        notes[:, f.NOTE_FERMATA] = planes[..., f.FERMATA_PLANES] = scalars[:, f.FERMATA_SCALARS] = 0
    notes[:, [f.NOTE_LENGTH, f.NOTE_REGISTER]] += rng.normal(0, [0.15, 0.3])
    for wide in f.PIECE_PLANES, f.DISTANT_PLANES:
        planes[..., wide] *= rng.random(planes[0, 0, wide].shape) >= _MASK_RATE
    if rng.random() < _MASK_RATE / 2:
        planes[..., f.FIGURE_PLANES] = scalars[:, f.FIGURE_SCALARS] = 0
    scalars[:, f.PIECE_SCALARS] += rng.normal(0, 0.25, scalars[0, f.PIECE_SCALARS].shape)
    return Features(notes, features.cells[kept], planes, scalars)

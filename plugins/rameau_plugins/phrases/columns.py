"""Small operations on the columns of a table of features."""

from collections.abc import Iterable

import numpy as np

from rameau_plugins.arrays import Array

NONE = -1
"""Stands for a missing pitch or class. Its one-hot row is all zeros."""

_STEP_SIZES = -7.5, -4.5, -2.5, -0.5, 0.5, 2.5, 4.5, 7.5


def table(columns: Iterable[Array]) -> Array:
    """Return columns, and blocks of columns, side by side."""
    blocks = [column.reshape(len(column), -1) for column in columns]
    return np.concatenate(blocks, axis=1, dtype=np.float32, casting="unsafe")


def one_hot(classes: Array, count: int) -> Array:
    return np.asarray(classes[..., None] == np.arange(count))


def above(pitch: Array, origin: Array) -> Array:
    """Return the semitones from one pitch class up to another, or `NONE` if either is missing."""
    return np.where((pitch < 0) | (origin < 0), NONE, (pitch - origin) % 12)


def step_size(before: Array, after: Array) -> Array:
    """Return the direction and rough size of a melodic interval, one-hot."""
    size = np.searchsorted(_STEP_SIZES, after - before)
    return one_hot(np.where((before < 0) | (after < 0), NONE, size), len(_STEP_SIZES) + 1)


def shifted(values: Array, rows: int, fill: float = NONE) -> Array:
    """Return for each row the value so many rows later or, if `rows` is negative, earlier."""
    result = np.full_like(values, fill)
    if rows > 0:
        result[:-rows] = values[rows:]
    else:
        result[-rows:] = values[:rows]
    return result


def sums_around(values: Array, rows: int) -> tuple[Array, Array]:
    """Return for each row the sum of so many rows before it, and of so many from it onwards."""
    count = len(values)
    totals = np.zeros((count + 2 * rows, *values.shape[1:]), np.float32)
    np.cumsum(values, axis=0, out=totals[rows + 1 : rows + 1 + count])
    totals[rows + 1 + count :] = totals[rows + count]
    here = totals[rows : rows + count]
    return here - totals[:count], totals[2 * rows :] - here


def latest(flags: Array) -> Array:
    """Return for each row the last row up to it that is flagged, or else the first row."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), 0))


def earliest(flags: Array) -> Array:
    """Return for each row the first row from it onwards that is flagged, or else the last row."""
    return np.asarray(len(flags) - 1 - latest(flags[::-1])[::-1])


def log_length(length: Array) -> Array:
    """Return a length in beats, bars or notes on a scale that stays near 1."""
    return np.asarray(np.log1p(np.clip(length, 0, 64)) / 2)

"""Features that say where the music begins or ceases to repeat an earlier or a later passage."""

from collections.abc import Sequence

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.phrases.columns import table

_WINDOW = 6  # Rows that are compared before and after each row.
_NEAR = 32  # A repetition within so many rows is an immediate one.
_BLOCK, _MARGIN = 192, 96  # Rows are compared within a block and its margins: time stays linear.


def repetition_features(descriptions: Sequence[Array], beat: Array) -> Array:
    """Return the features for each way of describing the rows. Only like beats are compared."""
    return table(_features(rows, beat) for rows in descriptions)


def _features(rows: Array, beat: Array) -> Array:
    count = len(rows)
    rows = rows - rows.mean(axis=0)
    rows /= np.sqrt(np.square(rows).sum(axis=1, keepdims=True) * _WINDOW + 1e-6)
    padded = np.zeros((count + 2 * _WINDOW, rows.shape[1]), np.float32)
    padded[_WINDOW:-_WINDOW] = rows
    passages = np.hstack([padded[i : i + count + _WINDOW] for i in range(_WINDOW)])
    features = np.zeros((count, 13), np.float32)
    for first in range(0, count, _BLOCK):
        stop = min(first + _BLOCK, count)
        low, high = max(0, first - _MARGIN), min(count, stop + _MARGIN)
        alike = passages[first : stop + _WINDOW] @ passages[low : high + _WINDOW].T
        lag = np.arange(first, stop)[:, None] - np.arange(low, high)
        same_beat = beat[first:stop, None] == beat[low:high]
        before = alike[:-_WINDOW, :-_WINDOW] * same_beat
        after = alike[_WINDOW:, _WINDOW:] * same_beat
        here, columns = np.arange(stop - first), []
        for chosen in (lag > 1) & (lag <= _NEAR), lag > _NEAR, lag < -1:
            for one, other in (before, after), (after, before):
                masked = one * chosen
                best = masked.argmax(axis=1)
                columns += [masked[here, best], (other[here, best] * chosen[here, best])]
        features[first:stop, :12] = np.column_stack(columns)
    features[:, 12] = passages[_WINDOW:] @ passages[_WINDOW]
    return features

"""The networks' forward pass in NumPy.

A row is a beat, or a note of a lone melody. Each layer adds to a row what it makes of that row
and of two others: first its neighbours, and then the rows one, two and four bars away.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

import numpy as np

from rameau import Model
from rameau.theory import CADENCE_TYPES
from rameau_plugins.arrays import Array, layer_norm

Kind = Literal["beats", "marked", "melody"]
"""What an ensemble reads: beats; beats with people's phrase ends; the notes of a lone melody."""

CADENCE, CLOSE, OPEN, OFF_BEAT = range(4)
"""Outputs: a cadence arrives, a phrase's last chord does, one opens, and it opens off the beat."""
TYPES = slice(4, 4 + len(CADENCE_TYPES))
REACH = (1, "rows"), (2, "rows"), (1, "bars"), (2, "bars"), (4, "bars"), (1, "rows")
GAP = 100
"""Bars that part two excerpts which are run as one sequence."""


class Rows(NamedTuple):
    features: Array
    time: Array
    """In bars, in order."""


class Outputs(NamedTuple):
    probs: Array
    """For each row, the probabilities from `CADENCE` up to the last of `TYPES`."""
    hidden: Array
    """A description of each row by itself, which is alike for like music in any key."""


def links(time: Array) -> list[Array]:
    """Return for each layer the three rows that each row reads. One past the last is a blank."""
    count, found = len(time), []
    rows = np.arange(count)
    for distance, unit in REACH:
        away = np.array([-distance, 0, distance])
        if unit == "rows":
            others = rows[:, None] + away
            near = np.abs(time[others % count] - time[:, None]) < GAP / 2
            valid = (others >= 0) & (others < count) & near
        else:
            wanted = time[:, None] + away + 1e-6
            others = np.searchsorted(time, wanted) - 1
            valid = (others >= 0) & (wanted - time[others] < 1)
            others[:, 1] = rows
        found.append(np.where(valid, others, count).ravel())
    return found


class Ensemble:
    """Networks of one shape, which are run together and averaged."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._weights = {
            name: np.ascontiguousarray(np.atleast_3d(array).swapaxes(1, 2), np.float32)
            for name, array in arrays.items()
        }

    def _linear(self, name: str, x: Array) -> Array:
        y: Array = x @ self._weights[f"{name}.weight"]
        y += self._weights[f"{name}.bias"]
        return y

    def run(self, rows: Rows) -> Outputs:
        x = np.maximum(self._linear("input", rows.features), 0)
        networks, count, width = x.shape
        hidden, padded = x[0].copy(), np.zeros((networks, count + 1, width), np.float32)
        for layer, read in enumerate(links(rows.time)):
            padded[:, :-1] = layer_norm(x)
            gathered = padded.take(read, axis=1).reshape(networks, count, -1)
            x += np.maximum(self._linear(f"layers.{layer}", gathered), 0)
        scores = self._linear("output", layer_norm(x))[..., : TYPES.stop]
        odds = np.exp(scores.clip(-30, 30))
        probs = odds / (1 + odds)
        probs[..., TYPES] = odds[..., TYPES] / odds[..., TYPES].sum(axis=2, keepdims=True)
        return Outputs(probs.mean(axis=0), hidden)


def arrays_of(model: Model, kind: Kind) -> dict[str, Array]:
    """Return the stacked weights of one of a model's ensembles, or none if it lacks that one."""
    parts = ((name.partition("."), array) for name, array in model.arrays.items())
    return {name: array for (prefix, _, name), array in parts if prefix == kind}


@lru_cache(maxsize=4)
def ensembles(model: Model) -> dict[Kind, Ensemble]:
    """Return the ensembles that a model has."""
    return {kind: Ensemble(found) for kind in get_args(Kind) if (found := arrays_of(model, kind))}

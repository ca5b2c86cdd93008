"""From the network's chances at each step to runs of one reading."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from rameau_plugins.neural.ensemble import Ensemble
from rameau_plugins.neural.features import Features

_WINDOW = 384  # Steps run at once, which bounds the memory.
_MARGIN = 64  # Steps on each side that are only there as context.
_WORTH_KEEPING = 0.01
_KEY_CHANGE = 0.7  # Its cost, in log-probability.
_DOUBT = 0.5  # The weight of the network's doubt that a new chord begins.

Reading = tuple[int, int]
"""A key and a numeral, by their numbers."""


class Run(NamedTuple):
    first: int
    stop: int
    reading: Reading
    chances: dict[Reading, float]
    """Of each likely reading, on average over the run's time."""


def runs(ensemble: Ensemble, features: Features, lengths: list[float]) -> list[Run]:
    chances, changes = zip(*_steps(ensemble, features), strict=True)
    found, first = [], 0
    for reading, same in groupby(_best_path(chances, changes)):
        stop = first + len(list(same))
        mean: dict[Reading, float] = {}
        total = sum(lengths[first:stop])
        for step in range(first, stop):
            for other, chance in chances[step].items():
                mean[other] = mean.get(other, 0) + chance * lengths[step] / total
        found.append(Run(first, stop, reading, mean))
        first = stop
    return found


def _steps(ensemble: Ensemble, features: Features) -> Iterator[tuple[dict[Reading, float], float]]:
    """For each step, the chances of its likely readings, and the log-odds of a change."""
    count = len(features.planes)
    for first in range(0, count, _WINDOW):
        start = max(0, first - _MARGIN)
        outputs = ensemble.run(features.crop(start, first + _WINDOW + _MARGIN))
        (steps, keys, chances, change), best = outputs, outputs.best()
        rows, numerals = np.nonzero(chances >= np.minimum(best[steps, None], _WORTH_KEEPING))
        likely: list[dict[Reading, float]] = [{} for _ in change]
        columns = steps[rows], keys[rows], numerals, chances[rows, numerals]
        for step, key, numeral, chance in zip(*(c.tolist() for c in columns), strict=True):
            likely[step][key, numeral] = chance
        yield from list(zip(likely, change.tolist(), strict=True))[first - start :][:_WINDOW]


def _best_path(chances: Sequence[dict[Reading, float]], changes: Sequence[float]) -> list[Reading]:
    """Viterbi. The costs are small: they only keep near ties from making the labels flicker."""
    columns: list[dict[Reading, tuple[float, Reading]]] = []
    scores = dict.fromkeys(chances[0], 0.0)
    for likely, change in zip(chances, changes, strict=True):
        ranked = sorted(scores.items(), key=itemgetter(1))
        leader, lead = ranked[-1]
        in_key = {reading[0]: (score, reading) for reading, score in ranked}
        cost = _DOUBT * min(change, 0)
        column = {}
        for reading, chance in likely.items():
            elsewhere = lead - _KEY_CHANGE, leader
            score, source = max(elsewhere, in_key.get(reading[0], elsewhere))
            stay = scores.get(reading, -np.inf)
            score, source = (stay, reading) if stay >= score + cost else (score + cost, source)
            column[reading] = score + log(chance), source
        columns.append(column)
        scores = {reading: score for reading, (score, _) in column.items()}
    path = [max(scores, key=scores.__getitem__)]
    for column in columns[:0:-1]:
        path.append(column[path[-1]][1])
    return path[::-1]

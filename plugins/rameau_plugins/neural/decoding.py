"""Viterbi decoding: from the network's probabilities at each step to runs of one reading."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from rameau_plugins.neural.features import Features
from rameau_plugins.neural.network import Ensemble

_WINDOW = 768  # Steps run at once, which bounds the memory.
_MARGIN = 64  # Steps on each side that are only there as context.
_MIN_PROBABILITY = 0.01
_KEY_CHANGE_COST = 0.7  # In log-probability.
_CHANGE_WEIGHT = 0.5  # Scales the penalty for a change of chord that the network finds unlikely.

Reading = tuple[int, int]
"""The index of a key and the index of a numeral."""


class Run(NamedTuple):
    first: int
    stop: int
    reading: Reading
    probs: dict[Reading, float]
    """The probability of each likely reading, averaged over the run's duration."""


def decode(ensemble: Ensemble, features: Features, lengths: list[float]) -> list[Run]:
    probs, changes = zip(*_predict(ensemble, features), strict=True)
    result, first = [], 0
    for reading, group in groupby(_best_path(probs, changes)):
        stop = first + len(list(group))
        mean: dict[Reading, float] = {}
        total = sum(lengths[first:stop])
        for step in range(first, stop):
            for other, prob in probs[step].items():
                mean[other] = mean.get(other, 0) + prob * lengths[step] / total
        result.append(Run(first, stop, reading, mean))
        first = stop
    return result


def _predict(
    ensemble: Ensemble, features: Features
) -> Iterator[tuple[dict[Reading, float], float]]:
    """Yield each step's likely readings with their probabilities, and its log-odds of a change."""
    count = len(features.planes)
    for first in range(0, count, _WINDOW):
        start = max(0, first - _MARGIN)
        outputs = ensemble.run(features.crop(start, first + _WINDOW + _MARGIN))
        (steps, keys, probs, change), best = outputs, outputs.best()
        kept = np.flatnonzero(probs >= np.minimum(best[steps, None], _MIN_PROBABILITY))
        rows, numerals = np.divmod(kept, probs.shape[1])
        likely: list[dict[Reading, float]] = [{} for _ in change]
        columns = steps[rows], keys[rows], numerals, probs[rows, numerals]
        for step, key, numeral, prob in zip(*(c.tolist() for c in columns), strict=True):
            likely[step][key, numeral] = prob
        yield from list(zip(likely, change.tolist(), strict=True))[first - start :][:_WINDOW]


def _best_path(probs: Sequence[dict[Reading, float]], changes: Sequence[float]) -> list[Reading]:
    """Return the Viterbi path. Its costs are small, and only keep near ties from flickering."""
    columns: list[dict[Reading, tuple[float, Reading]]] = []
    scores = dict.fromkeys(probs[0], 0.0)
    for likely, change in zip(probs, changes, strict=True):
        ranked = sorted(scores.items(), key=itemgetter(1))
        best_reading, best_score = ranked[-1]
        in_key = {reading[0]: (score, reading) for reading, score in ranked}
        cost = _CHANGE_WEIGHT * min(change, 0)
        column = {}
        for reading, prob in likely.items():
            elsewhere = best_score - _KEY_CHANGE_COST, best_reading
            score, source = max(elsewhere, in_key.get(reading[0], elsewhere))
            stay = scores.get(reading, -np.inf)
            score, source = (stay, reading) if stay >= score + cost else (score + cost, source)
            column[reading] = score + log(prob), source
        columns.append(column)
        scores = {reading: score for reading, (score, _) in column.items()}
    path = [max(scores, key=scores.__getitem__)]
    for column in columns[:0:-1]:
        path.append(column[path[-1]][1])
    return path[::-1]

"""Several networks, trained alike, whose chances are averaged."""

from collections.abc import Mapping

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.neural.features import Features
from rameau_plugins.neural.network import Network, Outputs
from rameau_plugins.neural.vocabulary import Vocabulary

_SURE = 0.83  # Where the first network is this sure on average, the others would change little.


def members(arrays: Mapping[str, Array]) -> list[dict[str, Array]]:
    """The weights of each of a model's networks, which it stacks along the first axis."""
    weights = {name: array for name, array in arrays.items() if name != "vocabulary"}
    return [dict(zip(weights, own, strict=True)) for own in zip(*weights.values(), strict=True)]


class Ensemble:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.vocabulary = Vocabulary.from_array(arrays["vocabulary"])
        self.networks = [Network(self.vocabulary, weights) for weights in members(arrays)]

    def run(self, features: Features) -> Outputs:
        first = self.networks[0].run(features)
        if first.best().mean() >= _SURE:
            return first
        opinions = [first, *(network.run(features) for network in self.networks[1:])]
        cells = np.unique(np.concatenate([24 * own.steps + own.keys for own in opinions]))
        chances = np.zeros((len(cells), first.chances.shape[1]), np.float32)
        for own in opinions:
            chances[np.searchsorted(cells, 24 * own.steps + own.keys)] += own.chances
        change = np.mean([own.change for own in opinions], axis=0)
        return Outputs(cells // 24, cells % 24, chances / len(opinions), change)

"""The default model at work: a conditional random field over headed trees."""

from functools import lru_cache

import numpy as np

from rameau import Join, Melody, Model
from rameau_plugins.arrays import Array
from rameau_plugins.trees import chart
from rameau_plugins.trees.features import features
from rameau_plugins.trees.network import weights
from rameau_plugins.trees.phrases import between_fermatas, in_phrases, respecting


@lru_cache(maxsize=4)
def _parameters(model: Model) -> dict[str, Array]:
    return {name: array.astype(np.float32) for name, array in model.arrays.items()}


def analyze(melody: Melody, model: Model) -> list[Join]:
    """The training melodies have almost no fermatas, so a rule makes each end a phrase. A model
    that has seen no grouping is likewise bound by one, instead of weighing it.
    """
    parameters = _parameters(model)

    def parse(phrase: Melody) -> list[Join]:
        found = weights(parameters, features(phrase))
        unknown = () if parameters["grouping"].any() else phrase.groups
        bounds = unknown if phrase.groups else between_fermatas(phrase)
        heads = respecting(found.heads, len(phrase.notes), bounds)
        return chart.Sums(found._replace(heads=heads)).likeliest()

    return in_phrases(melody, parse)

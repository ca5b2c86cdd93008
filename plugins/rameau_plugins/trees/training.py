"""Training the default model. The chart gives the gradient of a tree's log-likelihood by its
weights, as expected less observed uses, and PyTorch takes it back through the network.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rameau import Lesson, Model, Tree, progress
from rameau_plugins.arrays import Array
from rameau_plugins.optimiser import Optimiser, prepare, schedule
from rameau_plugins.trees import chart
from rameau_plugins.trees.features import Features, features
from rameau_plugins.trees.lessons import usable
from rameau_plugins.trees.network import shapes, weights

_BATCH = 4
_AFRESH = 0.008, 0.6  # The learning rate and the weight decay.
_ONWARDS = 0.001, 0.0
_FEWEST_UPDATES = 20
_DROPOUT = {"input": 0.15, "note": 0.25, "span": 0.1}
_GROUPED = 0.25  # How often the analyst's grouping is shown.


def train(
    start: Model | None, lessons: Sequence[Lesson], options: Mapping[str, Any]
) -> dict[str, Array]:
    shown = [(features(melody), trees) for melody, trees in usable(lessons)]
    prepare(options["seed"])
    stream = _stream(shown, np.random.default_rng(options["seed"]))
    updates = max(_FEWEST_UPDATES, options["passes"] * len(shown) // _BATCH)
    rate, decay = _ONWARDS if start else _AFRESH
    count = len(start.arrays["note"]) if start else options["networks"]
    learnt = []
    for member in range(count):
        own = (
            {name: a[member] for name, a in start.arrays.items()} if start else _fresh(shown[0][0])
        )
        network = nn.ParameterDict({name: torch.tensor(a).float() for name, a in own.items()})
        optimiser = Optimiser(network, (), decay)
        for step in progress(schedule(rate, updates), f"Training network {member + 1} of {count}"):
            network.zero_grad()
            for _ in range(_BATCH):
                _add_gradient(network, *next(stream))
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step(step)
        learnt.append({name: weight.detach().numpy() for name, weight in network.items()})
    return {name: np.array([own[name] for own in learnt], np.float16) for name in learnt[0]}


def _fresh(shown: Features) -> dict[str, Array]:
    """The weights of the grouping stay 0 unless it is shown one."""
    return {
        name: (2 * torch.rand(shape) - 1).numpy() / shape[0] ** 0.5
        if len(shape) == 2 and name != "grouping"
        else np.zeros(shape)
        for name, shape in shapes(shown).items()
    }


def _stream(
    shown: Sequence[tuple[Features, Sequence[Tree]]], rng: np.random.Generator
) -> Iterator[tuple[Features, Tree]]:
    """Every melody in turn, each time with one of its analysts' trees."""
    while True:
        for index in rng.permutation(len(shown)):
            own, trees = shown[index]
            grouping = own.grouping * (rng.random() < _GROUPED)
            yield own._replace(grouping=grouping), trees[rng.integers(len(trees))]


def _dropped(values: Tensor, kind: str) -> Tensor:
    """All the spans of a melody lose the same units, which is far cheaper."""
    shape = values.shape[-1:] if kind == "span" else values.shape
    return values * ((torch.rand(shape) > _DROPOUT[kind]) / (1 - _DROPOUT[kind]))


def _add_gradient(network: nn.ParameterDict, shown: Features, tree: Tree) -> None:
    tensors: list[Any] = [torch.from_numpy(part) for part in shown]
    parameters = {name: weight[None] for name, weight in network.items()}
    found: Any = weights(parameters, Features(*tensors), _dropped)
    plain = chart.Weights(found.states, *(part.detach().contiguous().numpy() for part in found[1:]))
    expected = chart.Sums(plain).expected()
    observed = chart.uses(plain.states, len(plain.states), tree.joins)
    slopes = [
        torch.from_numpy(a - b).float() for a, b in zip(expected[1:], observed[1:], strict=True)
    ]
    torch.autograd.backward(found[1:], slopes)

"""Fit the network to scores whose voices are known."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from rameau_plugins.arrays import Array
from rameau_plugins.lines.network import Backend, forward, shapes
from rameau_plugins.lines.training.examples import Example, Source, example, joined
from rameau_plugins.optimiser import fit, learning_rates, set_up_torch

_EXCERPTS = 6
_RATE, _DECAY, _MAX_NORM = 0.008, 0.03, 2.0
_EARLY_ROUNDS, _PARTS, _KIND = 0.25, 0.5, 0.3  # Weights in the loss, beside the last round's links.

_TORCH = Backend(
    torch.from_numpy,
    lambda values: values.detach().numpy(),
    lambda values, rows: values.index_select(0, torch.from_numpy(rows)),
    lambda tensors: torch.cat(tensors, -1),
    torch.relu,
)


def train(kinds: Sequence[tuple[float, Sequence[Source]]], updates: int) -> dict[str, Array]:
    """Return the weights. Each kind of music comes with its share of the excerpts."""
    set_up_torch(0)
    random = Random(0)
    weights = nn.ParameterDict({name: _initial(name, shape) for name, shape in shapes().items()})
    sources = [source for _, pieces in kinds for source in pieces]
    chances = []
    for share, pieces in kinds:
        sizes = np.sqrt([len(source.piece.notes) for source in pieces])
        chances += list(share * sizes / sizes.sum())

    def add_gradients() -> None:
        chosen = random.choices(sources, chances, k=_EXCERPTS)
        batch = joined([example(source, random) for source in chosen])
        torch.autograd.backward(_loss(dict(weights.items()), batch))

    rates = learning_rates(_RATE, updates)
    fit(weights, add_gradients, rates, _DECAY, _MAX_NORM, ("output", "intervals"))
    return {name: weight.detach().numpy().astype(np.float16) for name, weight in weights.items()}


def _initial(name: str, shape: tuple[int, ...]) -> nn.Parameter:
    scale = 0.0 if "bias" in name else 0.5 if name.startswith("update") else 1.0
    return nn.Parameter(torch.randn(shape) * scale / shape[0] ** 0.5)


def _loss(weights: Mapping[str, Tensor], batch: Example) -> Tensor:
    rounds = list(forward(weights, batch.graph, _TORCH))
    *early, last = (_link_loss(logits, ends, batch) for logits, ends, _ in rounds)
    logits, in_parts = rounds[-1][2], torch.from_numpy(batch.complete).float()
    parts = -(torch.log_softmax(logits[:, :-1], 1) * torch.from_numpy(batch.parts)).sum()
    kind = nn.functional.binary_cross_entropy_with_logits(logits[:, -1], in_parts, reduction="sum")
    total: Tensor = last + _EARLY_ROUNDS * sum(early) + _PARTS * parts + _KIND * kind
    return total / len(batch.parts)


def _link_loss(logits: Tensor, ends: Tensor, batch: Example) -> Tensor:
    """Return the cross-entropy of each note's predecessor, plus that of its successor."""
    logits, ends = logits.clamp(-60, 60), ends.clamp(-60, 60)
    before = torch.from_numpy(batch.graph.candidates).ravel()
    linked, complete = torch.from_numpy(batch.linked).float(), torch.from_numpy(batch.complete)
    links, alone = logits.exp(), ends.exp()
    rows = (links.sum(1) + alone[:, 0]).log()
    columns = alone[:, 1].index_add(0, before, links.ravel()).log()
    arriving, leaving = linked.sum(1), torch.zeros(len(rows)).index_add(0, before, linked.ravel())
    opens, closes = complete & (arriving == 0), complete & (leaving == 0)
    totals = (rows * (arriving + opens) + columns * (leaving + closes)).sum()
    return totals - 2 * (logits * linked).sum() - (ends[:, 0] * opens + ends[:, 1] * closes).sum()

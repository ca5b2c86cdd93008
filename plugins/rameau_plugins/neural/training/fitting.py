"""The loss, and the loop that lowers it."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor
from torch.nn import functional

from rameau_plugins.neural.features import Features
from rameau_plugins.neural.training.network import Network
from rameau_plugins.neural.vocabulary import Targets
from rameau_plugins.optimiser import Optimiser

_OUTPUTS = "key", "chord", "tone", "change", "numeral"


def fit(
    network: Network,
    batches: Iterator[tuple[Features, Targets]],
    rates: Iterable[float],
    decay: float,
) -> None:
    """One batch for each learning rate."""
    optimiser = Optimiser(network, _OUTPUTS, decay)
    for rate, batch in zip(rates, batches, strict=False):
        network.zero_grad()
        torch.autograd.backward(loss(network, *batch))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step(rate)


def loss(network: Network, features: Features, targets: Targets) -> Tensor:
    """Either reading of a pivot chord is right. Naming the chord alone, its notes and the moments
    of change are further tasks, which teach what the numerals have in common.
    """
    key, numeral, chord, tones, change = (torch.from_numpy(t).flatten(0, 1) for t in targets)
    x = network(*map(torch.from_numpy, features)).flatten(0, 1)
    known = key >= 0
    key = key.clamp(min=0)
    chords = network.chord(x).flatten(1)
    of_key = network.key(x).transpose(1, 2).flatten(1).log_softmax(1).gather(1, key)
    of_numeral = network.numerals(x, chords, key).gather(2, numeral.clamp(min=0)[..., None])[..., 0]
    readings = (of_key + of_numeral * (numeral >= 0)).masked_fill(~known, -1e4)
    distinct = torch.stack([known[:, 0], (key[:, 1] != key[:, 0]) & (numeral[:, 1] >= 0)], 1)
    members = (tones[:, :1] >> torch.arange(12) & 1).float()
    binary = functional.binary_cross_entropy_with_logits
    each = (
        -readings.masked_fill(~distinct, -1e4).logsumexp(1)
        + 0.3 * functional.cross_entropy(chords, chord[:, 0], ignore_index=-1, reduction="none")
        + 0.2 * binary(network.tone(x)[..., 0], members, reduction="none").sum(1)
        + binary(network.change(x).sum((1, 2)) / 4, change.float(), reduction="none")
    )
    total: Tensor = (each * known[:, 0]).mean()
    return total

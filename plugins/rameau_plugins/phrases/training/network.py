"""The network in PyTorch, for training. `rameau_plugins.phrases.network` describes and runs it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rameau_plugins.phrases.network import OFF_BEAT, REACH, Rows, links
from rameau_plugins.phrases.training.examples import BATCH, CHANGE

_WIDTH = 64  # A wider network is no better.
_DROPOUT, _INPUT_DROPOUT = 0.2, 0.1
_NOISE = 0.2  # How much of other music's features is added to each row's.


class Dropout:
    """Dropout by slices of one random mask, which is much cheaper than a new one each time."""

    def __init__(self, width: int, rate: float) -> None:
        self._mask = (torch.rand(3 * BATCH, width) > rate) / (1 - rate)

    def __call__(self, x: Tensor) -> Tensor:
        first = int(torch.randint(len(self._mask) - len(x), ()))
        return x * self._mask[first : first + len(x)]


class Network(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.input = nn.Linear(features, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in REACH)
        self.output = nn.Linear(_WIDTH, CHANGE + 1)
        self._drop, self._drop_input = Dropout(_WIDTH, _DROPOUT), Dropout(features, _INPUT_DROPOUT)
        with torch.no_grad():
            self.output.weight.mul_(0.3)
            self.output.bias[:OFF_BEAT] = -3.5  # Few rows have an event.

    def forward(self, rows: Rows) -> Tensor:
        x = torch.from_numpy(rows.features).float()
        other = x.roll(int(torch.randint(len(x), ())), 0) - x.mean(0)
        x = self.input(self._drop_input(x.add_(other, alpha=_NOISE))).relu()
        for layer, read in zip(self.layers, links(rows.time), strict=True):
            padded = functional.pad(functional.layer_norm(x, (_WIDTH,)), (0, 0, 0, 1))
            gathered = padded.index_select(0, torch.from_numpy(read)).view(len(x), -1)
            x = x + self._drop(layer(gathered).relu())
        scores: Tensor = self.output(self._drop(functional.layer_norm(x, (_WIDTH,))))
        return scores

"""The network in PyTorch, for training. `rameau_plugins.neural.network` describes and runs it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rameau_plugins.arrays import Array
from rameau_plugins.neural.features import NOTE_FEATURES, PLANES, SCALARS
from rameau_plugins.neural.vocabulary import Vocabulary

_WIDTH, _DEPTH = 64, 2  # A wider or deeper network only overfits.
_NOTE_HIDDEN = 64
_NOTE_PLANES = 16
_MESSAGE = 8  # Channels that each pitch class passes to the others.
_HEAD = 192


class Circular(nn.Module):
    """A linear layer over all twelve pitch classes, rotated to start from each in turn."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, 12 * inputs) / (24 * inputs) ** 0.5)

    def forward(self, x: Tensor) -> Tensor:
        by_class = self.weight.view(len(self.weight), 12, -1)
        rotated = torch.cat([by_class.roll(shift, 1) for shift in range(12)]).flatten(1)
        return functional.linear(x.flatten(-2), rotated).view(*x.shape[:-1], -1)


class Block(nn.Module):
    """A bidirectional LSTM along time, and then a layer that mixes the pitch classes."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True)
        self.own = nn.Linear(width, width * 3 // 2)
        self.message = nn.Linear(width, _MESSAGE)
        self.others = Circular(_MESSAGE, width * 3 // 2)
        self.out = nn.Linear(width * 3 // 2, width)

    def forward(self, x: Tensor) -> Tensor:
        x = x + _dropout(self.lstm(_layer_norm(x).flatten(1, 2))[0].view_as(x), self.dropout)
        normed = _layer_norm(x)
        mixed = (self.own(normed) + self.others(self.message(normed))).relu_()
        return x + _dropout(self.out(mixed), self.dropout)


class Network(nn.Module):
    """The network, whose tensors are by step, piece, pitch class and channel."""

    def __init__(self, vocabulary: Vocabulary, dropout: float) -> None:
        super().__init__()
        self.dropout, width = dropout, _WIDTH
        self.note_in = nn.Linear(NOTE_FEATURES, _NOTE_HIDDEN)
        self.note_out = nn.Linear(_NOTE_HIDDEN, _NOTE_PLANES)
        self.planes = Circular(_NOTE_PLANES + PLANES, width)
        self.scalars = nn.Linear(SCALARS, width)
        self.blocks = nn.ModuleList(Block(width, dropout) for _ in range(_DEPTH))
        self.key = nn.Linear(width, 2)
        self.chord = nn.Linear(width, len(vocabulary.shapes))
        self.tone = nn.Linear(width, 1)
        self.change = nn.Linear(width, 1)
        self.message = nn.Linear(width, 2 * _MESSAGE)
        self.head = nn.Linear(width + 24 * _MESSAGE, _HEAD)
        self.numeral = nn.Linear(_HEAD, vocabulary.trait_matrix.shape[1])
        self.trait_matrix = torch.from_numpy(vocabulary.trait_matrix)
        self.chord_of = torch.from_numpy(vocabulary.chords)
        self.minor = torch.from_numpy(vocabulary.minor)
        with torch.no_grad():
            self.numeral.weight.mul_(0.2)

    def forward(self, notes: Tensor, cells: Tensor, planes: Tensor, scalars: Tensor) -> Tensor:
        embedded = self.note_out(self.note_in(notes).relu()).relu()
        summed = torch.zeros(planes[..., 0].numel(), _NOTE_PLANES).index_add(0, cells, embedded)
        planes = torch.cat([summed.log1p().view(*planes.shape[:3], -1), planes], -1)
        x = self.planes(_dropout(planes, self.dropout / 2))
        x = (x + self.scalars(scalars)[:, :, None]).relu_()
        for block in self.blocks:
            x = block(x)
        return _dropout(_layer_norm(x), self.dropout)

    def numerals(self, x: Tensor, chords: Tensor, keys: Tensor) -> Tensor:
        """Return the log-probabilities of the numerals, for each step and each of its `keys`."""
        tonics, steps = keys % 12, torch.arange(len(x))[:, None]
        others = self.message(x)[steps[..., None], (tonics[..., None] + torch.arange(12)) % 12]
        hidden = self.head(torch.cat([x[steps, tonics], others.flatten(2)], -1)).relu_()
        scores = functional.linear(hidden, *self._numeral_layer())
        scores = scores + chords.gather(1, self.chord_of[tonics].flatten(1)).view_as(scores)
        other_mode = self.minor != (keys >= 12)[..., None]
        return scores.masked_fill(other_mode, -1e4).log_softmax(-1)

    def _numeral_layer(self) -> tuple[Tensor, Tensor]:
        return self.trait_matrix @ self.numeral.weight, self.trait_matrix @ self.numeral.bias

    def fix_scalar(self, index: int) -> None:
        """Make the network behave as if one of its scalar inputs were always 1."""
        with torch.no_grad():
            self.scalars.bias.add_(self.scalars.weight[:, index])
            self.scalars.weight[:, index] = 0

    def as_arrays(self) -> dict[str, Array]:
        """Return the weights for inference, with those of each numeral's traits summed."""
        weights = self.state_dict()
        weights["numeral.weight"], weights["numeral.bias"] = self._numeral_layer()
        return {name: tensor.detach().numpy().copy() for name, tensor in weights.items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        weights = {name: arrays[name].astype(np.float32) for name in self.state_dict()}
        inverse = np.linalg.pinv(self.trait_matrix.numpy())
        weights |= {name: inverse @ weights[name] for name in ("numeral.weight", "numeral.bias")}
        self.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})


def _layer_norm(x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:])


def _dropout(x: Tensor, rate: float) -> Tensor:
    """Apply one dropout mask to all pitch classes, which is far cheaper and favours no key."""
    return x * functional.dropout(torch.ones_like(x[:, :, :1]), rate) if rate else x

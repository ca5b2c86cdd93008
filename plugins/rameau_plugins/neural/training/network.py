"""The network, in PyTorch. `export` turns it into the ONNX graph that analyses pieces.

It runs once for each of the twelve transpositions, with shared weights. Each copy predicts whether
its pitch class is the tonic, and whether it is the root. The hidden part is a series of blocks,
each a bidirectional LSTM and a layer that mixes the twelve transpositions.
"""

from collections.abc import Mapping
from typing import NamedTuple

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
_ROTATIONS = (torch.arange(12) - torch.arange(12)[:, None]) % 12


class NumeralLayer(NamedTuple):
    """What the scores of the numerals need, in sizes that depend on the vocabulary."""

    weight: Tensor
    bias: Tensor
    chords: Tensor
    masks: Tensor


class Circular(nn.Module):
    """A linear layer over all twelve pitch classes, rotated to start from each in turn."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.inputs, self.outputs = inputs, outputs
        self.weight = nn.Parameter(torch.randn(outputs, 12 * inputs) / (24 * inputs) ** 0.5)

    def forward(self, x: Tensor) -> Tensor:
        by_class = self.weight.view(self.outputs, 12, self.inputs)
        rotated = by_class[:, _ROTATIONS].transpose(0, 1).reshape(-1, 12 * self.inputs)
        mixed = functional.linear(x.reshape(-1, 12 * self.inputs), rotated)
        return mixed.view(-1, x.shape[1], 12, self.outputs)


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
        self.masks = torch.from_numpy(vocabulary.masks)
        with torch.no_grad():
            self.numeral.weight.mul_(0.2)

    def forward(self, notes: Tensor, cells: Tensor, planes: Tensor, scalars: Tensor) -> Tensor:
        embedded = self.note_out(self.note_in(notes).relu()).relu()
        summed = torch.zeros(planes.shape[0] * planes.shape[1] * 12, _NOTE_PLANES)
        summed = summed.scatter_add(0, cells[:, None].expand_as(embedded), embedded)
        planes = torch.cat([summed.log1p().view(*planes.shape[:3], -1), planes], -1)
        x = self.planes(_dropout(planes, self.dropout / 2))
        x = (x + self.scalars(scalars)[:, :, None]).relu_()
        for block in self.blocks:
            x = block(x)
        return _dropout(_layer_norm(x), self.dropout)

    def keys(self, x: Tensor) -> Tensor:
        """Return for each step the scores of the twelve major keys, and then of the minor."""
        scores: Tensor = self.key(x).transpose(1, 2).flatten(1)
        return scores

    def changes(self, x: Tensor) -> Tensor:
        """Return for each step the log-odds that its label is a new one."""
        scores: Tensor = self.change(x).flatten(1).sum(1) / 4
        return scores

    def numerals(
        self, x: Tensor, chords: Tensor, steps: Tensor, keys: Tensor, layer: NumeralLayer
    ) -> Tensor:
        """Return the scores of the numerals, for each pair of a step and a key."""
        tonics = keys % 12
        rows = 12 * steps[:, None] + (tonics[:, None] + torch.arange(12)) % 12
        others = self.message(x).flatten(0, 1)[rows].flatten(1)
        hidden = self.head(torch.cat([x.flatten(0, 1)[rows[:, 0]], others], -1)).relu_()
        scores = functional.linear(hidden, layer.weight, layer.bias)
        scores = scores + chords[steps].gather(1, layer.chords[tonics])
        return scores + layer.masks[keys // 12]

    def numeral_layer(self) -> NumeralLayer:
        """Return the last layer, with the weights of each numeral's traits summed."""
        weight, bias = (self.trait_matrix @ p for p in (self.numeral.weight, self.numeral.bias))
        return NumeralLayer(weight, bias, self.chord_of, self.masks)

    def fix_scalar(self, index: int) -> None:
        """Make the network behave as if one of its scalar inputs were always 1."""
        with torch.no_grad():
            self.scalars.bias.add_(self.scalars.weight[:, index])
            self.scalars.weight[:, index] = 0

    def as_arrays(self) -> dict[str, Array]:
        """Return the weights for inference, with those of each numeral's traits summed."""
        weights = self.state_dict()
        weights["numeral.weight"], weights["numeral.bias"] = self.numeral_layer()[:2]
        return {name: tensor.detach().numpy().copy() for name, tensor in weights.items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        weights = {name: arrays[name].astype(np.float32) for name in self.state_dict()}
        inverse = np.linalg.pinv(self.trait_matrix.numpy())
        weights |= {name: inverse @ weights[name] for name in ("numeral.weight", "numeral.bias")}
        self.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})


def _layer_norm(x: Tensor) -> Tensor:
    return functional.layer_norm(x, (_WIDTH,))


def _dropout(x: Tensor, rate: float) -> Tensor:
    """Apply one dropout mask to all pitch classes, which is far cheaper and favours no key."""
    return x * functional.dropout(torch.ones_like(x[:, :, :1]), rate) if rate else x

"""The network in PyTorch, for training. `rameau_plugins.neural.network` describes and runs it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rameau_plugins.arrays import Array
from rameau_plugins.neural.features import NOTE_FEATURES, PLANES, SCALARS
from rameau_plugins.neural.vocabulary import Vocabulary

_WIDTH, _DEPTH = 64, 2  # Wider or deeper, it only learns its pieces by heart.
_NOTE_HIDDEN = 64
_NOTE_PLANES = 16
_MESSAGE = 8  # What each pitch class tells the others.
_HEAD = 192


class Circular(nn.Module):
    """A linear layer that sees all twelve pitch classes, counted from its own."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, 12 * inputs) / (24 * inputs) ** 0.5)

    def forward(self, x: Tensor) -> Tensor:
        by_class = self.weight.view(len(self.weight), 12, -1)
        turned = torch.cat([by_class.roll(own, 1) for own in range(12)]).flatten(1)
        return functional.linear(x.flatten(-2), turned).view(*x.shape[:-1], -1)


class Block(nn.Module):
    """Along time in both directions, and then across the pitch classes."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True)
        self.own = nn.Linear(width, width * 3 // 2)
        self.message = nn.Linear(width, _MESSAGE)
        self.others = Circular(_MESSAGE, width * 3 // 2)
        self.out = nn.Linear(width * 3 // 2, width)

    def forward(self, x: Tensor) -> Tensor:
        x = x + _dropped(self.lstm(_normal(x).flatten(1, 2))[0].view_as(x), self.dropout)
        normal = _normal(x)
        mixed = (self.own(normal) + self.others(self.message(normal))).relu_()
        return x + _dropped(self.out(mixed), self.dropout)


class Network(nn.Module):
    """Tensors run by step, piece, pitch class and channel."""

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
        self.numeral = nn.Linear(_HEAD, vocabulary.kinship.shape[1])
        self.kinship = torch.from_numpy(vocabulary.kinship)
        self.meant = torch.from_numpy(vocabulary.chords)
        self.minor = torch.from_numpy(vocabulary.minor)
        with torch.no_grad():
            self.numeral.weight.mul_(0.2)

    def forward(self, notes: Tensor, cells: Tensor, planes: Tensor, scalars: Tensor) -> Tensor:
        heard = self.note_out(self.note_in(notes).relu()).relu()
        summed = torch.zeros(planes[..., 0].numel(), _NOTE_PLANES).index_add(0, cells, heard)
        planes = torch.cat([summed.log1p().view(*planes.shape[:3], -1), planes], -1)
        x = (
            self.planes(_dropped(planes, self.dropout / 2)) + self.scalars(scalars)[:, :, None]
        ).relu_()
        for block in self.blocks:
            x = block(x)
        return _dropped(_normal(x), self.dropout)

    def numerals(self, x: Tensor, chords: Tensor, keys: Tensor) -> Tensor:
        """For each step of `x` and each of its `keys`, the log-probabilities of the numerals."""
        tonics, steps = keys % 12, torch.arange(len(x))[:, None]
        others = self.message(x)[steps[..., None], (tonics[..., None] + torch.arange(12)) % 12]
        hidden = self.head(torch.cat([x[steps, tonics], others.flatten(2)], -1)).relu_()
        scores = functional.linear(hidden, *self._numeral_layer())
        scores = scores + chords.gather(1, self.meant[tonics].flatten(1)).view_as(scores)
        other_mode = self.minor != (keys >= 12)[..., None]
        return scores.masked_fill(other_mode, -1e4).log_softmax(-1)

    def _numeral_layer(self) -> tuple[Tensor, Tensor]:
        return self.kinship @ self.numeral.weight, self.kinship @ self.numeral.bias

    def as_arrays(self) -> dict[str, Array]:
        """With the traits of each numeral summed, as inference wants them."""
        weights = self.state_dict()
        weights["numeral.weight"], weights["numeral.bias"] = self._numeral_layer()
        return {name: tensor.detach().numpy().copy() for name, tensor in weights.items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        weights = {name: arrays[name].astype(np.float32) for name in self.state_dict()}
        unsum = np.linalg.pinv(self.kinship.numpy())
        weights |= {name: unsum @ weights[name] for name in ("numeral.weight", "numeral.bias")}
        self.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})


def _normal(x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:])


def _dropped(x: Tensor, share: float) -> Tensor:
    """Dropout that treats the pitch classes alike: it is far cheaper, and favours no key."""
    return x * functional.dropout(torch.ones_like(x[:, :, :1]), share) if share else x

"""The network, in NumPy.

It runs once for each of the twelve pitch classes, with the same weights, and sees the music from
there. Each copy says whether its pitch class is the tonic, and whether it is the root. Blocks of a
two-way LSTM and a layer in which the copies hear each other come between.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rameau_plugins.arrays import Array
from rameau_plugins.neural.features import Features
from rameau_plugins.neural.vocabulary import Vocabulary

_PLAUSIBLE = 0.01  # Numerals are only worked out in keys that are this likely.
_TEMPERATURE = 1.15  # A network is surer of new music than it has reason to be.
_CLASSES = np.arange(12)


class Outputs(NamedTuple):
    """`steps`, `keys` and `chances` have a row for each plausible key of each step."""

    steps: Array
    keys: Array
    """The tonic's pitch class, plus 12 in minor."""
    chances: Array
    """The probability of that key with each numeral."""
    change: Array
    """For each step, the log-odds that its label is a new one."""

    def best(self) -> Array:
        """For each step, the chance of its likeliest reading."""
        best = np.zeros(len(self.change), self.chances.dtype)
        np.maximum.at(best, self.steps, self.chances.max(axis=1))
        return best


class Network:
    def __init__(self, vocabulary: Vocabulary, arrays: Mapping[str, Array]) -> None:
        self.vocabulary = vocabulary
        self._weights = {name: np.ascontiguousarray(a.T, np.float32) for name, a in arrays.items()}
        depth = sum(name.endswith("lstm.weight_ih_l0") for name in arrays)
        self._blocks = [(f"blocks.{i}", self._gates(f"blocks.{i}.lstm")) for i in range(depth)]
        self._circular = {
            name: self._turned(name)
            for name in ("planes", *(f"{b}.others" for b, _ in self._blocks))
        }

    def _turned(self, name: str) -> Array:
        """One matrix that does a circular layer for all twelve pitch classes."""
        weight = self._weights[f"{name}.weight"]
        return np.hstack([np.roll(weight, own * len(weight) // 12, axis=0) for own in range(12)])

    def _gates(self, name: str) -> list[Array]:
        """By direction and gate: the weights of the input and of the state, and the bias.

        The three sigmoid gates come first, halved, so that one tanh serves all four.
        """
        parts = []
        for kinds in ["weight_ih"], ["weight_hh"], ["bias_ih", "bias_hh"]:
            both = np.array(
                [
                    sum(self._weights[f"{name}.{k}_l0{way}"] for k in kinds)
                    for way in ("", "_reverse")
                ]
            )
            enter, forget, new, leave = np.split(both.reshape(2, -1, both.shape[-1]), 4, axis=2)
            parts.append(np.stack([enter / 2, forget / 2, leave / 2, new]))
        return parts

    def _linear(self, name: str, x: Array) -> Array:
        y: Array = x @ self._weights[f"{name}.weight"]
        y += self._weights[f"{name}.bias"]
        return y

    def _around(self, name: str, x: Array) -> Array:
        matrix = self._circular[name]
        y: Array = (x.reshape(-1, len(matrix)) @ matrix).reshape(-1, matrix.shape[1] // 12)
        return y

    def run(self, features: Features) -> Outputs:
        """Rows of `x` are by step and then by pitch class."""
        notes, cells, planes, scalars = features
        heard = _relu(self._linear("note_out", _relu(self._linear("note_in", notes))))
        summed = np.zeros((12 * len(planes), heard.shape[1]), np.float32)
        firsts = np.flatnonzero(np.diff(cells, prepend=-1))
        summed[cells[firsts]] = np.log1p(np.add.reduceat(heard, firsts))
        x = self._around("planes", np.hstack([summed, planes.reshape(len(summed), -1)]))
        x = _relu(x + self._linear("scalars", scalars).repeat(12, axis=0))
        for block, gates in self._blocks:
            x += _lstm(_normal(x), *gates)
            normal = _normal(x)
            mixed = self._linear(f"{block}.own", normal)
            mixed += self._around(f"{block}.others", self._linear(f"{block}.message", normal))
            x += self._linear(f"{block}.out", _relu(mixed))
        return self._heads(_normal(x))

    def _heads(self, x: Array) -> Outputs:
        count = len(x) // 12
        tonics = self._linear("key", x).reshape(count, 12, 2)
        tonics[..., ~np.isin([False, True], self.vocabulary.minor)] = -np.inf
        of_keys = _softmax(tonics.swapaxes(1, 2).reshape(count, 24))
        steps, keys = np.nonzero(of_keys >= _PLAUSIBLE)
        rows = 12 * steps[:, None] + (keys[:, None] + _CLASSES) % 12
        others = self._linear("message", x)[rows].reshape(len(rows), -1)
        hidden = _relu(self._linear("head", np.hstack([x[rows[:, 0]], others])))
        scores = self._linear("numeral", hidden)
        chords = self._linear("chord", x).reshape(count, -1)
        scores += chords[steps[:, None], self.vocabulary.chords[keys % 12]]
        scores[self.vocabulary.minor != (keys >= 12)[:, None]] = -np.inf
        change = self._linear("change", x).reshape(count, 12).sum(axis=1) / 4
        return Outputs(steps, keys, _softmax(scores) * of_keys[steps, keys, None], change)


def _lstm(x: Array, of_input: Array, of_state: Array, bias: Array) -> Array:
    """Both directions advance together."""
    count, size = len(x) // 12, of_state.shape[-1]
    gates = x @ of_input
    gates += bias
    gates = gates.reshape(4, 2, count, 12, size)
    gates[:, 1] = gates[:, 1, ::-1]
    states = np.zeros((count + 1, 2, 12, size), np.float32)
    cell = np.zeros_like(states[0])
    now = np.empty((4, *cell.shape), np.float32)
    sigmoids, (enter, forget, leave, new) = now[:3], now
    half = np.float32(0.5)
    for given, before, after in zip(np.moveaxis(gates, 2, 0), states, states[1:], strict=False):
        np.matmul(before, of_state, out=now)
        now += given
        np.tanh(now, out=now)
        sigmoids *= half
        sigmoids += half
        cell *= forget
        new *= enter
        cell += new
        np.multiply(np.tanh(cell, out=new), leave, out=after)
    return np.concatenate([states[1:, 0], states[:0:-1, 1]], axis=2).reshape(x.shape)


def _relu(x: Array) -> Array:
    np.maximum(x, 0, out=x)
    return x


def _normal(x: Array) -> Array:
    mean = np.full((x.shape[1], 1), 1 / x.shape[1], np.float32)
    centred: Array = x - x @ mean
    centred *= 1 / np.sqrt(np.square(centred) @ mean + 1e-5)
    return centred


def _softmax(scores: Array) -> Array:
    chances: Array = np.exp((scores - scores.max(axis=1, keepdims=True)) / _TEMPERATURE)
    chances /= chances.sum(axis=1, keepdims=True)
    return chances

"""The network's forward pass in NumPy, and the ensemble that averages several networks.

It runs once for each of the twelve transpositions, with shared weights. Each copy predicts whether
its pitch class is the tonic, and whether it is the root. The hidden part is a series of blocks,
each a bidirectional LSTM and a layer that mixes the twelve transpositions.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rameau_plugins.arrays import Array, layer_norm, unstack_networks
from rameau_plugins.neural.features import Features
from rameau_plugins.neural.vocabulary import Vocabulary

_MIN_KEY_PROBABILITY = 0.01  # Numerals are only worked out in keys that are this likely.
_TEMPERATURE = 1.15  # Corrects the network's overconfidence on unseen music.
_CLASSES = np.arange(12)


class Outputs(NamedTuple):
    """`steps`, `keys` and `probs` have a row for each plausible key of each step."""

    steps: Array
    keys: Array
    """The tonic's pitch class, plus 12 in minor."""
    probs: Array
    """The probability of that key with each numeral."""
    change: Array
    """For each step, the log-odds that its label is a new one."""

    def best(self) -> Array:
        """Return for each step the probability of its likeliest reading."""
        best = np.zeros(len(self.change), self.probs.dtype)
        np.maximum.at(best, self.steps, self.probs.max(axis=1))
        return best


class Network:
    def __init__(self, vocabulary: Vocabulary, arrays: Mapping[str, Array]) -> None:
        self.vocabulary = vocabulary
        self._weights = {name: np.ascontiguousarray(a.T, np.float32) for name, a in arrays.items()}
        depth = sum(name.endswith("lstm.weight_ih_l0") for name in arrays)
        self._blocks = [(f"blocks.{i}", self._gates(f"blocks.{i}.lstm")) for i in range(depth)]
        circular = ["planes", *(f"{block}.others" for block, _ in self._blocks)]
        self._circulants = {name: self._circulant(name) for name in circular}

    def _circulant(self, name: str) -> Array:
        """Return one matrix that applies a circular layer to all twelve pitch classes."""
        weight = self._weights[f"{name}.weight"]
        return np.hstack([np.roll(weight, i * len(weight) // 12, axis=0) for i in range(12)])

    def _gates(self, name: str) -> list[Array]:
        """Return an LSTM's input weights, state weights and bias, each by gate and direction.

        The three sigmoid gates come first, halved, so that one tanh serves all four.
        """
        parts = []
        for kinds in ["weight_ih"], ["weight_hh"], ["bias_ih", "bias_hh"]:
            names = [[f"{name}.{kind}_l0{way}" for kind in kinds] for way in ("", "_reverse")]
            both = np.array([sum(self._weights[n] for n in direction) for direction in names])
            both = both.reshape(2, -1, both.shape[-1])
            in_gate, forget, new, out_gate = np.split(both, 4, axis=2)
            parts.append(np.stack([in_gate / 2, forget / 2, out_gate / 2, new]))
        return parts

    def _linear(self, name: str, x: Array) -> Array:
        y: Array = x @ self._weights[f"{name}.weight"]
        y += self._weights[f"{name}.bias"]
        return y

    def _circular(self, name: str, x: Array) -> Array:
        matrix = self._circulants[name]
        return np.asarray((x.reshape(-1, len(matrix)) @ matrix).reshape(-1, matrix.shape[1] // 12))

    def run(self, features: Features) -> Outputs:
        """Return the predictions. Rows of the hidden state `x` are by step, then pitch class."""
        notes, cells, planes, scalars = features
        embedded = _relu(self._linear("note_out", _relu(self._linear("note_in", notes))))
        summed = np.zeros((12 * len(planes), embedded.shape[1]), np.float32)
        firsts = np.flatnonzero(np.diff(cells, prepend=-1))
        summed[cells[firsts]] = np.log1p(np.add.reduceat(embedded, firsts))
        x = self._circular("planes", np.hstack([summed, planes.reshape(len(summed), -1)]))
        x = _relu(x + self._linear("scalars", scalars).repeat(12, axis=0))
        for block, gates in self._blocks:
            x += _lstm(layer_norm(x), *gates)
            normed = layer_norm(x)
            mixed = self._linear(f"{block}.own", normed)
            mixed += self._circular(f"{block}.others", self._linear(f"{block}.message", normed))
            x += self._linear(f"{block}.out", _relu(mixed))
        return self._heads(layer_norm(x))

    def _heads(self, x: Array) -> Outputs:
        count = len(x) // 12
        tonics = self._linear("key", x).reshape(count, 12, 2)
        tonics[..., ~np.isin([False, True], self.vocabulary.minor)] = -np.inf
        key_probs = _softmax(tonics.swapaxes(1, 2).reshape(count, 24))
        steps, keys = np.nonzero(key_probs >= _MIN_KEY_PROBABILITY)
        rows = 12 * steps[:, None] + (keys[:, None] + _CLASSES) % 12
        others = self._linear("message", x)[rows].reshape(len(rows), -1)
        hidden = _relu(self._linear("head", np.hstack([x[rows[:, 0]], others])))
        scores = self._linear("numeral", hidden)
        chords = self._linear("chord", x).reshape(count, -1)
        scores += chords[steps[:, None], self.vocabulary.chords[keys % 12]]
        scores[self.vocabulary.minor != (keys >= 12)[:, None]] = -np.inf
        change = self._linear("change", x).reshape(count, 12).sum(axis=1) / 4
        return Outputs(steps, keys, _softmax(scores) * key_probs[steps, keys, None], change)


def _lstm(x: Array, w_input: Array, w_state: Array, bias: Array) -> Array:
    """Return the output of a bidirectional LSTM. Both directions advance in one loop."""
    count, size = len(x) // 12, w_state.shape[-1]
    gates = x @ w_input
    gates += bias
    gates = gates.reshape(4, 2, count, 12, size)
    gates[:, 1] = gates[:, 1, ::-1]
    states = np.zeros((count + 1, 2, 12, size), np.float32)
    cell = np.zeros_like(states[0])
    active = np.empty((4, *cell.shape), np.float32)
    sigmoids, (in_gate, forget, out_gate, new) = active[:3], active
    half = np.float32(0.5)
    for inputs, before, after in zip(np.moveaxis(gates, 2, 0), states, states[1:], strict=False):
        np.matmul(before, w_state, out=active)
        active += inputs
        np.tanh(active, out=active)
        sigmoids *= half
        sigmoids += half
        cell *= forget
        new *= in_gate
        cell += new
        np.multiply(np.tanh(cell, out=new), out_gate, out=after)
    return np.concatenate([states[1:, 0], states[:0:-1, 1]], axis=2).reshape(x.shape)


def _relu(x: Array) -> Array:
    np.maximum(x, 0, out=x)
    return x


def _softmax(scores: Array) -> Array:
    probs: Array = np.exp((scores - scores.max(axis=1, keepdims=True)) / _TEMPERATURE)
    probs /= probs.sum(axis=1, keepdims=True)
    return probs


class Ensemble:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.vocabulary = Vocabulary.from_array(arrays["vocabulary"])
        self._confident = float(arrays["confident"][0])
        """Above this mean confidence of the first network, the others are not run."""
        self.networks = [Network(self.vocabulary, w) for w in unstack_networks(arrays)]

    def run(self, features: Features) -> Outputs:
        first = self.networks[0].run(features)
        if first.best().mean() >= self._confident:
            return first
        outputs = [first, *(network.run(features) for network in self.networks[1:])]
        cells = np.unique(np.concatenate([24 * out.steps + out.keys for out in outputs]))
        probs = np.zeros((len(cells), first.probs.shape[1]), np.float32)
        for out in outputs:
            probs[np.searchsorted(cells, 24 * out.steps + out.keys)] += out.probs
        change = np.mean([out.change for out in outputs], axis=0)
        return Outputs(cells // 24, cells % 24, probs / len(outputs), change)

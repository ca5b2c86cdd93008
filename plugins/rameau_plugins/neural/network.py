"""Running a model's networks in ONNX Runtime, and averaging them.

`training.network` defines the network, and `training.export` writes its graph.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rameau_plugins.arrays import Array, unstack_networks
from rameau_plugins.neural.features import Features
from rameau_plugins.neural.vocabulary import Vocabulary

GRAPH = Path(__file__).with_name("network.onnx")
VOCABULARY_INPUTS = (
    "chord.weight",
    "chord.bias",
    "numeral.weight",
    "numeral.bias",
    "chords",
    "masks",
)
"""Their sizes differ between models, so they are inputs of the graph and not its constants."""

_UNUSED = "confident", "tone.weight", "tone.bias"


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


def _runtime() -> Any:
    """Return the module of ONNX Runtime, with its telemetry off: by default it is sent."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Network:
    def __init__(self, vocabulary: Vocabulary, weights: Mapping[str, Array]) -> None:
        arrays = {n: a.astype(np.float32) for n, a in weights.items() if n not in _UNUSED}
        arrays |= {"chords": vocabulary.chords.astype(np.int64), "masks": vocabulary.masks}
        self._inputs = {name: arrays.pop(name) for name in VOCABULARY_INPUTS}
        self._constants = arrays

    @cached_property
    def _session(self) -> Any:
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # The workers use the other cores.
        options.log_severity_level = 3  # Errors.
        # Each session would keep the most memory that it has ever needed, for no gain in speed.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        values = list(map(runtime.OrtValue.ortvalue_from_numpy, self._constants.values()))
        options.add_external_initializers([f"network.{name}" for name in self._constants], values)
        return runtime.InferenceSession(GRAPH.read_bytes(), options, ["CPUExecutionProvider"])

    def run(self, features: Features) -> Outputs:
        return Outputs(*self._session.run(None, features._asdict() | self._inputs))


class Ensemble:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.vocabulary = Vocabulary.from_array(arrays["vocabulary"])
        self._confident = arrays["confident"].tolist()
        """For each network, the mean confidence so far at which the later ones are not run."""
        self.networks = [Network(self.vocabulary, w) for w in unstack_networks(arrays)]

    def run(self, features: Features) -> Outputs:
        outputs, confidences = [], []
        for network, confident in zip(self.networks[:-1], self._confident, strict=False):
            outputs.append(network.run(features))
            confidences.append(outputs[-1].best().mean())
            # That of the mean is at most the mean of theirs, which is quicker to find.
            if np.mean(confidences) >= confident:
                mean = _mean(outputs)
                if len(outputs) == 1 or mean.best().mean() >= confident:
                    return mean
        return _mean([*outputs, self.networks[-1].run(features)])


def _mean(outputs: Sequence[Outputs]) -> Outputs:
    if len(outputs) == 1:
        return outputs[0]
    cells = np.flatnonzero(np.bincount(np.concatenate([24 * x.steps + x.keys for x in outputs])))
    probs = np.zeros((len(cells), outputs[0].probs.shape[1]), np.float32)
    for out in outputs:
        probs[np.searchsorted(cells, 24 * out.steps + out.keys)] += out.probs
    probs /= len(outputs)
    change = np.mean([out.change for out in outputs], axis=0)
    return Outputs(cells // 24, cells % 24, probs, change)

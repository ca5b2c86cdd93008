"""A network with one hidden layer of sigmoid units, after Tsui (2002), trained by batch RPROP.

Its outputs are one-hot groups, for the anchor and for each field of the kind.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rameau import Analysis, Label, Model, Piece, Segment, progress
from rameau_plugins.arrays import Array
from rameau_plugins.thesis.coding import CODINGS, State, pitch_classes
from rameau_plugins.thesis.vectors import above_the_bass, lessons

_GOOD_ENOUGH = 0.1  # Squared error for each example.
_FLAT_SPOT = (
    0.01  # Added to the slope of an output, so that one that is sure and wrong still learns.
)
_LAYERS = "hidden", "hidden_bias", "output", "output_bias"


def train(task: str, sheets: Sequence[Analysis], options: Mapping[str, Any]) -> dict[str, Any]:
    """Only values that occur in training get an output."""
    coding = CODINGS[task]
    inputs, columns, anchors, kinds = lessons(sheets, coding, options, _every_note)
    groups = [anchors, *np.unravel_index(kinds, coding.fields)]
    meanings = np.array(
        [(g, value) for g, values in enumerate(groups) for value in np.unique(values)]
    )
    targets = (meanings[:, 1] == np.array(groups)[meanings[:, 0]].T).astype(np.float32, order="C")
    rng, hidden = np.random.default_rng(options["seed"]), options["hidden"]
    shapes = (len(columns), hidden), (hidden,), (hidden, len(meanings)), (len(meanings),)
    weights = [rng.uniform(-0.1, 0.1, shape).astype(np.float32) for shape in shapes]
    strides = [np.full_like(w, 0.1) for w in weights]
    signs = [np.zeros_like(w) for w in weights]
    for _ in progress(range(options["epochs"]), "Training"):
        error, gradients = _gradients(weights, inputs, targets)
        if error <= _GOOD_ENOUGH:
            break
        for weight, stride, last, gradient in zip(weights, strides, signs, gradients, strict=True):
            _rprop(weight, stride, last, np.sign(gradient))
    return {"columns": columns, "meanings": meanings, **dict(zip(_LAYERS, weights, strict=True))}


def _every_note(segment: Segment) -> list[int]:
    return [note.pitch.fifths for note in segment.notes]


def _rprop(weight: Array, stride: Array, last: Array, sign: Array) -> None:
    """A stride grows while its gradient keeps its sign. When that turns, it halves and waits."""
    turned = sign * last < 0
    stride[sign * last > 0] *= 1.2
    stride[turned] *= 0.5
    np.clip(stride, 1e-6, 50, out=stride)
    last[:] = np.where(turned, 0, sign)
    weight -= last * stride


def _sigmoid(sums: Array) -> Array:
    activity: Array = 0.5 + 0.5 * np.tanh(0.5 * sums)
    return activity


def _layers(weights: Sequence[Array], inputs: Array) -> tuple[Array, Array]:
    """The activity of the hidden units, and the sums that reach the outputs."""
    hidden = _sigmoid(inputs @ weights[0] + weights[1])
    return hidden, hidden @ weights[2] + weights[3]


def _gradients(
    weights: Sequence[Array], inputs: Array, targets: Array
) -> tuple[float, list[Array]]:
    """And the mean squared error. Rows are taken in blocks that fit the processor's cache."""
    error, totals = 0.0, [np.zeros_like(weight) for weight in weights]
    for block in (slice(first, first + 1024) for first in range(0, len(inputs), 1024)):
        hidden, sums = _layers(weights, inputs[block])
        outputs = _sigmoid(sums)
        wrong = outputs - targets[block]
        late = wrong * (outputs * (1 - outputs) + _FLAT_SPOT)
        early = late @ weights[2].T * hidden * (1 - hidden)
        parts = inputs[block].T @ early, early.sum(axis=0), hidden.T @ late, late.sum(axis=0)
        totals = [total + part for total, part in zip(totals, parts, strict=True)]
        error += float(np.vdot(wrong, wrong))
    return error / len(inputs), totals


def analyze(task: str, piece: Piece, model: Model) -> list[Label | None]:
    """Each group is read by its largest output."""
    weights, (group, value) = [model.arrays[name] for name in _LAYERS], model.arrays["meanings"].T
    vectors = above_the_bass(piece, model.arrays["columns"], model.options)
    sums = np.concatenate([_layers(weights, some)[1] for some in vectors])
    anchors, *fields = (
        value[group == g][sums[:, group == g].argmax(axis=1)] for g in np.unique(group)
    )
    coding, classes = CODINGS[task], pitch_classes(model.options)
    kinds = np.ravel_multi_index(fields, coding.fields)
    return [
        coding.label(State(segment.bass.fifths + above, kind), segment, classes)
        for above, kind, segment in zip(
            anchors.tolist(), kinds.tolist(), piece.segments, strict=True
        )
    ]

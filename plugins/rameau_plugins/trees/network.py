"""From a melody's features to the weights of its chart.

The same lines run on NumPy's arrays and, in training, on PyTorch's tensors. Every parameter has a
first axis for the networks of an ensemble, whose weights are averaged.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rameau_plugins.trees.chart import Weights, layout
from rameau_plugins.trees.features import Features

Tensor = Any
Dropout = Callable[[Tensor, str], Tensor]

_NOTE, _SPAN, _RANK = 48, 64, 6
_SCALARS = 10


def shapes(shown: Features) -> dict[str, tuple[int, ...]]:
    """Of one network's parameters. A name that ends in `_bias` goes with the matrix before it."""
    return {
        "note": (shown.notes.shape[1], _NOTE),
        "note_bias": (_NOTE,),
        "neighbours": (3 * _NOTE, _NOTE),
        "neighbours_bias": (_NOTE,),
        "ends": (_NOTE, 4 * _SPAN),
        "span": (shown.spans.shape[1], _SPAN),
        "span_bias": (_SPAN,),
        "grouping": (shown.grouping.shape[1], _SPAN),
        "hidden": (_SPAN, _SPAN),
        "hidden_bias": (_SPAN,),
        "output": (_SPAN, _SCALARS + 6 * _RANK),
        "output_bias": (_SCALARS + 6 * _RANK,),
    }


def _kept(values: Tensor, _: str) -> Tensor:
    return values


def _of_spans(parameters: Mapping[str, Tensor], shown: Features, drop: Dropout) -> Tensor:
    """By network and span. A span sees its end notes and those just outside it."""

    def layer(values: Tensor, name: str) -> Tensor:
        return values @ parameters[name] + parameters[f"{name}_bias"][:, None]

    count = len(shown.notes)
    around = (np.arange(count)[:, None] + np.arange(-1, 2)).clip(0, count - 1)
    notes = layer(drop(shown.notes, "input"), "note").clip(min=0)
    windows = drop(notes, "note")[:, around].reshape(len(notes), count, -1)
    notes = drop(notes + layer(windows, "neighbours").clip(min=0), "note")
    ends = (notes @ parameters["ends"]).reshape(len(notes), count, 4, -1)
    opening, closing = (
        ends[:, :, 0] + ends[:, around[:, 0], 1],
        ends[:, :, 2] + ends[:, around[:, 2], 3],
    )
    spans = layer(drop(shown.spans, "span"), "span")
    spans += opening[:, layout(count).first]
    spans += closing[:, layout(count).last]
    if shown.grouping[0, 0]:
        spans += shown.grouping @ parameters["grouping"]
    spans = spans.clip(min=0)
    spans = spans + layer(drop(spans, "span"), "hidden").clip(min=0)
    return layer(drop(spans, "span"), "output")


def weights(parameters: Mapping[str, Tensor], shown: Features, drop: Dropout = _kept) -> Weights:
    """A split is scored by its two children, a head by the spans before and after it, and an arc
    by the span between its two notes.
    """
    count, outputs = len(shown.notes), _of_spans(parameters, shown, drop)
    places, members = layout(count), len(outputs)
    scalars = outputs[..., :_SCALARS].mean(0)
    vectors = outputs[..., _SCALARS:].reshape(members, -1, 2, 3, _RANK).swapaxes(0, 2)
    ending, starting = vectors.swapaxes(2, 3).reshape(2, -1, 3, members * _RANK)

    def meeting(kinds: slice) -> Tensor:
        """By kind, the last note of one span, its first note, and the last note of the other."""
        step = int(kinds.start == 0)  # A right child begins after the left one ends.
        before = ending[:, kinds][places.span.T].swapaxes(1, 2).swapaxes(0, 1)
        after = starting[:, kinds][np.roll(places.span, -step, 0)].swapaxes(1, 2).swapaxes(0, 1)
        return before @ after.swapaxes(2, 3)

    middle, first, last = (
        places.last[places.left],
        places.first[places.whole],
        places.last[places.whole],
    )
    splits = meeting(slice(0, 2)).reshape(2, -1)[:, (middle * count + first) * count + last].T
    splits = splits / members + scalars[:, 0:2][places.left] + scalars[:, 2:4][places.right]
    heads = (
        meeting(slice(2, 3)).reshape(count, -1)[:, places.first * count + places.last].T / members
    )
    heads = heads + scalars[:, 4][places.span][places.first]
    heads = heads + scalars[:, 5][places.span.T][places.last]
    pairs = np.stack([places.span.T, places.span]), np.arange(2)[:, None, None]
    arcs = scalars[:, 6:8][pairs]
    return Weights(np.arange(count), splits, arcs, arcs + scalars[:, 8:10][pairs], heads)

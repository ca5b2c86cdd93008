"""A graph network that says which note follows which, and which part each note belongs to.

Each round scores every candidate link. Each note then hears from its likeliest predecessor and
successor, from the notes further along those links, and from the notes above and below it.
`forward` runs on NumPy arrays, and in training on PyTorch's tensors.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rameau_plugins.arrays import Array, one_thread
from rameau_plugins.lines.features import CANDIDATES, LINK_FEATURES, NOTE_FEATURES, WIDEST, Graph

WEIGHTS = Path(__file__).with_name("default.npz")
MOST_PARTS = 8

_ROUNDS = 4
_NOTE, _LINK = 48, 24
_FAR = 12  # So many of a note's values are averaged along its line,
_DOUBLINGS = 3  # over two to this power notes each way.


class Backend(NamedTuple):
    """The operations that differ between NumPy and PyTorch."""

    wrap: Callable[[Array], Any]
    unwrap: Callable[[Any], Array]
    take: Callable[[Any, Array], Any]
    join: Callable[[list[Any]], Any]
    relu: Callable[[Any], Any]


_NUMPY = Backend(
    np.asarray,
    np.asarray,
    lambda values, rows: values.take(rows, axis=0),
    lambda arrays: np.concatenate(arrays, -1),
    lambda values: np.maximum(values, 0, out=values),
)


class Scores(NamedTuple):
    """Log probabilities, in a row for each note."""

    candidates: Array
    backward: Array
    """That each candidate is the note's predecessor."""
    forward: Array
    """That the note is each candidate's successor."""
    opens: Array
    """That it has no predecessor among its candidates."""
    closes: Array
    """That it has no successor."""
    parts: Array
    """That it is in each part, counted from the top."""
    in_parts: float
    """The mean chance that a note is of an ensemble's part, and not of a keyboard's texture."""


def shapes() -> dict[str, tuple[int, ...]]:
    """Return the shape of each of the weights."""
    sizes: dict[str, tuple[int, ...]] = {
        "notes": (NOTE_FEATURES, _NOTE),
        "notes bias": (_NOTE,),
        "links": (LINK_FEATURES, _LINK),
        "intervals": (2 * WIDEST + 1, _LINK),
        "output parts": (_NOTE, MOST_PARTS + 1),
    }
    for turn in range(_ROUNDS):
        heard = 3 * _NOTE + (2 * (_NOTE + _LINK + _FAR + 1) if turn else 0)
        sizes |= {
            f"heard {turn}": (heard, _NOTE),
            f"heard bias {turn}": (_NOTE,),
            f"update {turn}": (_NOTE, _NOTE),
            f"later {turn}": (_NOTE, _LINK),
            f"earlier {turn}": (_NOTE, _LINK),
            f"link {turn}": (_LINK, _LINK),
            f"output link {turn}": (_LINK,),
            f"output ends {turn}": (_NOTE, 2),
        }
        if turn:
            sizes[f"output chances {turn}"] = (2, _LINK)
    return sizes


def forward(w: Mapping[str, Any], graph: Graph, ops: Backend) -> Iterator[tuple[Any, Any, Any]]:
    """Yield for each round the logits of the links, of opening and closing a line, and of parts.

    The last of those for the parts says whether the music is in parts at all.
    """
    count, before = len(graph.notes), graph.candidates.ravel()
    notes = ops.relu(ops.wrap(graph.notes) @ w["notes"] + w["notes bias"])
    given = ops.wrap(graph.links.reshape(-1, LINK_FEATURES)) @ w["links"]
    given = given + ops.take(w["intervals"], graph.intervals.ravel())
    padding = ops.wrap(graph.absent * np.float32(-50))
    links, along = given, list[Any]()
    for turn in range(_ROUNDS):
        heard = ops.join(
            [notes, ops.take(notes, graph.above), ops.take(notes, graph.below), *along]
        )
        hidden = ops.relu(heard @ w[f"heard {turn}"] + w[f"heard bias {turn}"])
        notes = notes + hidden @ w[f"update {turn}"]
        inputs = (given + ops.take(notes @ w[f"earlier {turn}"], before)).reshape(count, -1, _LINK)
        inputs = ops.relu(inputs + (notes @ w[f"later {turn}"])[:, None]).reshape(-1, _LINK)
        links = ops.relu(inputs @ w[f"link {turn}"])
        logits = (links @ w[f"output link {turn}"]).reshape(count, -1) + padding
        ends = notes @ w[f"output ends {turn}"]
        yield logits, ends, notes @ w["output parts"]
        if turn + 1 < _ROUNDS:
            scores = _normalised(graph, ops.unwrap(logits), ops.unwrap(ends))
            chances = np.exp(np.stack(scores[:2], -1).reshape(-1, 2))
            along = _along_links(notes, links, chances, before, ops)
            given = given + ops.wrap(chances) @ w[f"output chances {turn + 1}"]


def _along_links(notes: Any, links: Any, chances: Array, before: Array, ops: Backend) -> list[Any]:
    """Return what each note hears from its likeliest predecessor and successor."""
    own = np.arange(len(before) // CANDIDATES)
    incoming = own * CANDIDATES + chances[:, 0].reshape(-1, CANDIDATES).argmax(1)
    likely = np.flatnonzero(chances[:, 1] > 0.1)
    likely = likely[np.argsort(chances[likely, 1], kind="stable")]
    outgoing = np.full(len(own), -1)
    outgoing[before[likely]] = likely  # The likeliest is written last.
    heard = []
    for link, other, chance in (
        (incoming, before[incoming], chances[incoming, 0]),
        (outgoing % len(before), outgoing // CANDIDATES, chances[outgoing, 1] * (outgoing >= 0)),
    ):
        weight, far = ops.wrap(chance[:, None]), notes[:, :_FAR]
        step = other = np.where(chance > 0.1, other, own)
        for _ in range(_DOUBLINGS):
            far, step = (far + ops.take(far, step)) / 2, step[step]
        heard += [ops.take(notes, other) * weight, ops.take(links, link) * weight, far, weight]
    return heard


def _normalised(graph: Graph, logits: Array, ends: Array) -> tuple[Array, Array, Array, Array]:
    """Return `backward`, `forward`, `opens` and `closes` of `Scores`."""
    logits, ends = np.clip(logits, -60, 60), np.clip(ends, -60, 60)
    links, alone = np.exp(logits), np.exp(ends)
    rows = np.log(links.sum(1) + alone[:, 0])
    leaving = np.bincount(graph.candidates.ravel(), links.ravel(), len(links))
    columns = np.log(leaving + alone[:, 1]).astype(np.float32)
    backward, ahead = logits - rows[:, None], logits - columns[graph.candidates]
    return backward, ahead, ends[:, 0] - rows, ends[:, 1] - columns


@cache
def _weights() -> dict[str, Array]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}


@one_thread()
def scores_of(graph: Graph) -> Scores:
    """Return the last round's scores, with the bundled weights."""
    *_, (logits, ends, parts) = forward(_weights(), graph, _NUMPY)
    in_parts = float(np.mean(1 + np.tanh(parts[:, -1] / 2)) / 2)
    parts = parts[:, :-1] - parts[:, :-1].max(1, keepdims=True)
    parts -= np.log(np.exp(parts).sum(1, keepdims=True))
    candidates = np.where(graph.absent, -1, graph.candidates)
    return Scores(candidates, *_normalised(graph, logits, ends), parts, in_parts)

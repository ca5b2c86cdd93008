"""The probabilities of each beat, and the rows at which something happens."""

from collections.abc import Mapping

import numpy as np

from rameau import Analysis, BarMap, Phrases
from rameau_plugins.arrays import Array
from rameau_plugins.phrases.beats import Beats
from rameau_plugins.phrases.harmony import Spans
from rameau_plugins.phrases.network import CADENCE, CLOSE, TYPES, Ensemble, Kind, Outputs
from rameau_plugins.phrases.rebarring import halved
from rameau_plugins.phrases.rows import beat_rows, with_closes
from rameau_plugins.phrases.texture import Texture

_BEFORE, _AFTER = 5, 3  # Rows around a candidate by which it is compared with others.
_ALIKE = 0.45  # The similarity above which two passages share their probabilities.
_NEAREST = 12  # Rows within which a like passage is no repetition but the same passage.
_BLOCK = 2048  # Rows within which passages are compared, so that time stays linear.
_CANDIDATE = 0.03


def beat_probabilities(
    networks: Mapping[Kind, Ensemble], analysis: Analysis, marked: Phrases
) -> tuple[Beats, Array]:
    """Return a piece's beats with their probabilities, given any phrases that people have marked.

    Where the bars can be halved, the piece is also read so, with half the weight.
    """
    piece, spans = analysis.piece, Spans.of(analysis)

    def run(bars: BarMap) -> tuple[Beats, Outputs]:
        beats = Beats.of(piece, bars)
        rows = beat_rows(Texture.of(beats), spans)
        if not (marked and "marked" in networks):
            return beats, networks["beats"].run(rows)
        closes = beats.count([phrase.arrival or 0 for phrase in marked])
        return beats, networks["marked"].run(with_closes(rows, closes))

    beats, outputs = run(piece.bars)
    if (bars := halved(piece.bars)) != piece.bars:
        finer, second = run(bars)
        pooled = _pooled(second.probs, beats.row_at(finer.edges[:-1] + 1e-3), len(beats))
        for columns in slice(CLOSE + 1), TYPES:
            outputs.probs[:, columns] += (pooled[:, columns] - outputs.probs[:, columns]) / 3
    return beats, _shared_by_repetitions(outputs, beats.number)


def _pooled(probs: Array, row: Array, count: int) -> Array:
    """Return the probabilities of so many longer rows, given the `row` in which each lies."""
    joint, sums = probs.copy(), np.zeros((count, probs.shape[1]), np.float32)
    joint[:, TYPES] *= probs[:, CADENCE, None]
    np.add.at(sums, row, joint)
    sums[:, TYPES] /= sums[:, CADENCE, None] + 1e-12
    return np.minimum(sums, 1)


def _shared_by_repetitions(outputs: Outputs, beat: Array) -> Array:
    """Return the probabilities, with each likely row's averaged with those of its repetitions."""
    probs = outputs.probs.copy()
    for rows in np.array_split(np.arange(len(probs)), 1 + len(probs) // _BLOCK):
        likely = np.flatnonzero(probs[rows, : CLOSE + 1].max(axis=1) > _CANDIDATE)
        hidden = outputs.hidden[rows] - outputs.hidden[rows].mean(axis=0)
        padded = np.zeros((_BEFORE + len(rows) + _AFTER, hidden.shape[1]), np.float32)
        padded[_BEFORE:-_AFTER] = hidden
        passages = np.hstack([padded[i : i + len(rows)] for i in range(_BEFORE + _AFTER)])
        passages /= np.sqrt(np.einsum("ij,ij->i", passages, passages) + 1e-9)[:, None]
        weights = np.maximum(passages[likely] @ passages.T - _ALIKE, 0) / (1 - _ALIKE)
        weights *= np.abs(rows[likely, None] - rows) > _NEAREST
        weights *= beat[rows[likely], None] == beat[rows]
        weights[np.arange(len(likely)), likely] = 1
        probs[rows[likely]] = weights @ outputs.probs[rows] / weights.sum(axis=1, keepdims=True)
    return probs


def with_neighbours(probs: Array) -> Array:
    """Return for each row the probability of an event in it or in the row on either side."""
    return np.minimum(np.convolve(probs, np.ones(3))[1:-1], 1)


def peaks(probs: Array, threshold: float) -> list[int]:
    """Return the rows that reach a threshold with their neighbours, and are likelier than those."""
    padded = np.concatenate([[0], probs, [0]])
    highest = (probs >= padded[:-2]) & (probs > padded[2:])
    return list(np.flatnonzero(highest & (with_neighbours(probs) > threshold)).tolist())

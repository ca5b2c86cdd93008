"""Nearest neighbours. The model is the examples themselves."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rameau import Analysis, Label, Model, Piece
from rameau_plugins.arrays import Array
from rameau_plugins.thesis.coding import CODINGS, State, pitch_classes
from rameau_plugins.thesis.vectors import above_the_bass, lessons


def train(task: str, sheets: Sequence[Analysis], options: Mapping[str, Any]) -> dict[str, Any]:
    """Identical vectors merge, and keep the counts of their labels."""
    vectors, columns, anchors, kinds = lessons(
        sheets, CODINGS[task], options, lambda s: [s.bass.fifths]
    )
    numbers: dict[bytes, int] = {}
    merged = [numbers.setdefault(vector.tobytes(), len(numbers)) for vector in vectors.round(6)]
    votes = Counter(zip(merged, anchors.tolist(), kinds.tolist(), strict=True))
    return {
        "vectors": vectors[np.unique(merged, return_index=True)[1]],
        "columns": columns,
        "votes": np.array([(*vote, count) for vote, count in votes.items()], np.int32),
    }


@lru_cache(maxsize=4)
def _prepared(model: Model) -> tuple[Array, Array, list[Counter[State]]]:
    vectors = model.arrays["vectors"].astype(float)
    votes: list[Counter[State]] = [Counter() for _ in vectors]
    for vector, anchor, kind, count in model.arrays["votes"].tolist():
        votes[vector][State(anchor, kind)] = count
    return vectors, np.square(vectors).sum(axis=1), votes


def analyze(task: str, piece: Piece, model: Model) -> list[Label | None]:
    """The k nearest by Euclidean distance pool their counts, and a tie goes to the nearer."""
    vectors, lengths, votes = _prepared(model)
    winners = []
    for own in above_the_bass(piece, model.arrays["columns"], model.options):
        distances = (lengths - 2 * own @ vectors.T).round(5)  # Less what is the same for all.
        pools: list[Counter[State]] = [Counter() for _ in own]
        for _ in range(min(int(model.options["k"]), len(vectors))):
            nearest = distances.argmin(axis=1)
            distances[np.arange(len(own)), nearest] = np.inf
            for pool, vector in zip(pools, nearest, strict=True):
                pool.update(votes[vector])
        winners += [pool.most_common(1)[0][0] for pool in pools]
    coding, classes = CODINGS[task], pitch_classes(model.options)
    return [
        coding.label(State(segment.bass.fifths + above, kind), segment, classes)
        for (above, kind), segment in zip(winners, piece.segments, strict=True)
    ]

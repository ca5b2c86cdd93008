"""An ID3 decision tree over the notes of a segment, each counted from its bass."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import log
from typing import Any, NamedTuple

import numpy as np

from rameau import Analysis, Label, Model, Piece
from rameau_plugins.thesis.coding import CODINGS, State, nothing_to_learn, pitch_classes

_NOTES = 4
_ABSENT = -1


class _Case(NamedTuple):
    attributes: tuple[int, ...]
    answer: State


def _attributes(piece: Piece, options: Mapping[str, Any]) -> Iterator[tuple[int, ...]]:
    """Four notes from the lowest up, of the segment and of its neighbours.

    Where there are more, doublings and then the highest are left out.
    """
    classes, width = pitch_classes(options), options["before"] + 1 + options["after"]
    notes = [[note.pitch.fifths for note in segment.notes] for segment in piece.segments]
    notes = [own if len(own) <= _NOTES else list(dict.fromkeys(own)) for own in notes]
    padded: list[list[int]] = [[]] * options["before"] + notes + [[]] * options["after"]
    for index, (bass, *_) in enumerate(notes):
        yield tuple(
            (near[i] - bass) % classes if i < len(near) else _ABSENT
            for near in padded[index : index + width]
            for i in range(_NOTES)
        )


def train(task: str, sheets: Sequence[Analysis], options: Mapping[str, Any]) -> dict[str, Any]:
    """Each node has its commonest answer, which serves where a value is new to it."""
    coding, classes = CODINGS[task], pitch_classes(options)
    cases = [
        _Case(attributes, State((state.anchor - segment.bass.fifths) % classes, state.kind))
        for sheet in sheets
        for segment, state, attributes in zip(
            sheet.piece.segments,
            coding.states(sheet),
            _attributes(sheet.piece, options),
            strict=True,
        )
        if state
    ]
    if not cases:
        raise nothing_to_learn()
    nodes, branches, reached = [], [], [cases]
    for node, own in enumerate(reached):
        answers = Counter(case.answer for case in own)
        splits = {a: _split(own, a) for a in range(len(own[0].attributes)) if len(answers) > 1}
        useful = [attribute for attribute, parts in splits.items() if len(parts) > 1]
        asked = min(useful, key=lambda a: _entropy(splits[a].values()), default=_ABSENT)
        nodes.append((asked, *answers.most_common(1)[0][0]))
        for value, part in splits.get(asked, {}).items():
            branches.append((node, value, len(reached)))
            reached.append(part)
    return {"nodes": np.array(nodes, np.int32), "branches": np.array(branches, np.int32)}


def _split(cases: Iterable[_Case], attribute: int) -> dict[int, list[_Case]]:
    parts = defaultdict(list)
    for case in cases:
        parts[case.attributes[attribute]].append(case)
    return parts


def _entropy(parts: Iterable[Sequence[_Case]]) -> float:
    """What is left to know of the answers after a split. The least is the greatest gain."""
    return -sum(n * log(n / len(p)) for p in parts for n in Counter(c.answer for c in p).values())


@lru_cache(maxsize=4)
def _prepared(model: Model) -> tuple[list[list[int]], dict[tuple[int, int], int]]:
    children = {(node, value): child for node, value, child in model.arrays["branches"].tolist()}
    return model.arrays["nodes"].tolist(), children


def analyze(task: str, piece: Piece, model: Model) -> list[Label | None]:
    nodes, children = _prepared(model)
    coding, classes = CODINGS[task], pitch_classes(model.options)
    labels: list[Label | None] = []
    for segment, attributes in zip(piece.segments, _attributes(piece, model.options), strict=True):
        node = 0
        while (child := children.get((node, attributes[nodes[node][0]]), 0)) > node:
            node = child
        _, above, kind = nodes[node]
        labels.append(coding.label(State(segment.bass.fifths + above, kind), segment, classes))
    return labels

"""Scores as Python gives them: names, pieces and other libraries' objects, alone or in lists."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol, Union

from rameau.base.lazy import lazy
from rameau.inputs.input import Input, ScoreName
from rameau.inputs.selection import DEFAULT_SCORES
from rameau.plugin.extensions import Converter
from rameau.plugin.registry import Installed, registry

if TYPE_CHECKING:
    from rameau.model.piece import Piece

_inputs_of = lazy("rameau.inputs.from_values:inputs_of")


class Stream(Protocol):
    """A stream of music21, which the core does not import."""

    def recurse(self) -> object: ...


Score = Union[ScoreName, "Piece", Stream]
"""A file, a folder, a collection, a piece, or an object that a `Converter` takes."""
Scores = Score | Iterable[Score]


def listed_scores(scores: Sequence[Scores | Input]) -> list[ScoreName | Input]:
    """Return the names, and an input for each piece, in one list.

    No argument means the chorales, but an empty list nothing. An object that is given twice is
    listed once.
    """
    listed: list[ScoreName | Input] = []
    seen: dict[int, object] = {}  # It keeps the objects alive, so that no id is used again.
    keys: dict[str, str] = {}
    for score in flattened(scores or DEFAULT_SCORES):
        if isinstance(score, str | os.PathLike | Input):
            listed.append(score)
        elif id(score) not in seen:
            seen[id(score)] = score
            listed += _inputs_of(score, keys)
    return listed


def flattened(given: Iterable[object], kept: tuple[type, ...] = ()) -> Iterator[object]:
    """Yield the items of nested lists. Names, tables, streams and `kept` types are items."""
    for item in given:
        whole = isinstance(item, (str, bytes, *kept)) or not isinstance(item, Iterable)
        if whole or hasattr(item, "columns") or converter_of(item):
            yield item
        else:
            yield from flattened(item, kept)  # type: ignore[arg-type]


def converter_of(value: object) -> Installed[Converter] | None:
    classes = {f"{kind.__module__}.{kind.__qualname__}" for kind in type(value).__mro__}
    return next((each for each in registry().all(Converter) if each.item.takes in classes), None)

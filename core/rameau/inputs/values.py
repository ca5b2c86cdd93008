"""Scores as Python gives them: names, pieces and other libraries' objects, alone or in lists."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from rameau.base.problems import RameauError, UsageError, warn
from rameau.cache.digests import digest
from rameau.inputs.held import UNTITLED, Held, foreign_value
from rameau.inputs.input import Input, ScoreName
from rameau.inputs.loading import ANSWERS, origin_of, with_text_sorted
from rameau.inputs.naming import file_name
from rameau.inputs.selection import DEFAULT_SCORES
from rameau.model.piece import Piece
from rameau.plugin.extensions import Converter
from rameau.plugin.registry import Installed, plugin_errors, registry


class Stream(Protocol):
    """A stream of music21, which the core does not import."""

    def recurse(self) -> object: ...


Score = ScoreName | Piece | Stream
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
        if whole or hasattr(item, "columns") or _converter(item):
            yield item
        else:
            yield from flattened(item, kept)  # type: ignore[arg-type]


def _converter(value: object) -> Installed[Converter] | None:
    classes = {f"{kind.__module__}.{kind.__qualname__}" for kind in type(value).__mro__}
    return next((each for each in registry().all(Converter) if each.item.takes in classes), None)


def _inputs_of(value: object, keys: dict[str, str]) -> list[Input]:
    """Return an input for each piece of a value. Report those that cannot be converted."""
    if isinstance(value, Piece):
        return [_input(value, keys)]
    if not (converter := _converter(value)):
        hint = 'give paths, names such as "chorales:1", Pieces or music21 streams'
        if hasattr(value, "columns"):
            hint = 'give its column "piece"; to show the rows of a DataFrame, table[frame.index]'
            raise UsageError(f"a {type(value).__name__} is not a score", hint=hint)
        raise UsageError(f"{reprlib.repr(value)} is not a score", hint=hint)
    try:
        with plugin_errors(converter):
            entries = list(converter.item.convert(value))
    except RameauError as error:
        entries = [error]
    inputs = []
    for entry in entries:
        if isinstance(entry, RameauError):
            warn(entry.problem)
        else:
            inputs.append(_input(replace(entry, notation=with_text_sorted(entry.notation)), keys))
    return inputs


def _input(piece: Piece, keys: dict[str, str]) -> Input:
    """Return the input of a piece: that of its file, if the file still holds just that piece.

    `keys` gathers the key that each file has now, by the one that it had when it was read.
    """
    name, origin = piece.name or UNTITLED, origin_of(piece)
    as_it_was = False
    if origin and origin.file:
        if origin.cache.key not in keys:
            keys[origin.cache.key] = origin.file.key()
        as_it_was = keys[origin.cache.key] == origin.cache.key
        if origin.alone and as_it_was:
            return replace(origin.file, name=name, named=True)
    if not (origin and piece in ANSWERS):
        return Input(name, str(piece.path or Path(file_name(name))), None, held=_held(piece))
    source, labels = ANSWERS[piece]
    item = replace(source, name=name, named=True)
    if item.held:
        return item
    annotations = sorted([*piece.notation.annotations, *labels], key=lambda each: each.start)
    labelled = replace(piece, notation=replace(piece.notation, annotations=tuple(annotations)))
    held = _held(labelled)._replace(
        file_name=source.name, number=origin.number, one_of_many=as_it_was
    )
    return replace(item, held=held, includes=(), is_one_piece=item.is_one_piece or held.number > 1)


def _held(piece: Piece) -> Held:
    from rameau.cache import codecs

    metadata = {str(name): str(value) for name, value in piece.metadata.items()}
    text = codecs.encode("pieces", (), [replace(piece, metadata=metadata)], piece)
    if not text:
        raise foreign_value(piece.name or UNTITLED)
    return Held(text, digest(text), len(piece.notation.written))

"""The inputs of pieces that are given as values, and of objects that convert to pieces."""

import reprlib
from dataclasses import replace
from pathlib import Path

from rameau.base.problems import RameauError, UsageError, warn
from rameau.cache.digests import digest
from rameau.inputs.held import UNTITLED, Held, foreign_value
from rameau.inputs.input import Input
from rameau.inputs.loading import ANSWERS, origin_of, with_text_sorted
from rameau.inputs.naming import file_name
from rameau.inputs.values import converter_of
from rameau.model.piece import Piece
from rameau.plugin.registry import plugin_errors


def inputs_of(value: object, keys: dict[str, str]) -> list[Input]:
    """Return an input for each piece of a value. Report those that cannot be converted."""
    if isinstance(value, Piece):
        return [_input(value, keys)]
    if not (converter := converter_of(value)):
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

"""Python queries: the columns that a filter's row type gives, and its rows for the store."""

import inspect
import json
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from rameau.extensions import Filter
from rameau.model.analysis import Analysis
from rameau.model.note import Note
from rameau.model.piece import Piece
from rameau.store.rows import Row, place
from rameau.store.schema import HIT_NOTES, PIECE, PLACE, PLACE_DETAILS, Column

_TYPES: dict[object, str] = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", Fraction: "DOUBLE"}


@dataclass(frozen=True)
class FilterShape:
    """What a filter's signature says of it."""

    function: Filter
    needs_analysis: bool
    placed: bool
    """Whether its rows have `notes`, and so a place."""
    fields: tuple[Column, ...]

    @staticmethod
    def of(function: Filter) -> "FilterShape":
        row = next(iter(get_args(get_type_hints(function).get("return"))), None)
        if not hasattr(row, "_fields"):
            raise TypeError("annotate it as returning Iterator[Row], where Row is a NamedTuple")
        hints = get_type_hints(row, include_extras=True)
        fields = tuple(_column(name, hint) for name, hint in hints.items() if name != "notes")
        placed = "notes" in hints
        given = {c.name for c in (PIECE, *(PLACE + PLACE_DETAILS if placed else ()))}
        if taken := given & set(hints):
            raise TypeError(f"Rameau adds {', '.join(sorted(taken))} to each row; rename the field")
        parameters = inspect.signature(function).parameters.values()
        required = sum(parameter.default is parameter.empty for parameter in parameters)
        wants_analysis = required > 1 or [p.name for p in parameters][1:2] == ["analysis"]
        return FilterShape(function, wants_analysis, placed, fields)

    @property
    def columns(self) -> tuple[Column, ...]:
        if not self.placed:
            return PIECE, *self.fields
        return PIECE, *PLACE, *self.fields, HIT_NOTES, *PLACE_DETAILS

    def rows(self, piece: Piece, analysis: Analysis | None) -> Iterator[Row]:
        hits: Any = self.function(piece, analysis) if analysis else self.function(piece)
        for hit in hits:
            notes = tuple(hit.notes) if self.placed else ()
            if not all(isinstance(note, Note) for note in notes):
                raise TypeError("the field `notes` must be a tuple of the piece's notes")
            where, details = (None,) * len(PLACE), (None,) * len(PLACE_DETAILS)
            values = [_value(getattr(hit, field.name), field) for field in self.fields]
            yield (
                *(
                    sum(place(piece, notes[0].start, notes[0].end), ())
                    if notes
                    else where + details
                ),
                [note.number for note in notes],
                json.dumps(values),
            )


def _column(name: str, hint: Any) -> Column:
    """`Annotated[int, "Its comment"]` describes a column. What is no number is stored as text."""
    comment = name.replace("_", " ").capitalize()
    if hasattr(hint, "__metadata__"):
        hint, comment = hint.__origin__, str(hint.__metadata__[0])
    if get_origin(hint) in (Union, UnionType):
        kinds = set(get_args(hint)) - {NoneType}
        hint = kinds.pop() if len(kinds) == 1 else str
    return Column(name, _TYPES.get(hint, "VARCHAR"), comment)


def _value(value: Any, column: Column) -> object:
    if value is None:
        return None
    if column.type == "BIGINT" and int(value) != value:
        raise TypeError(f"the field `{column.name}` is declared int but holds {value!r}")
    if column.type == "VARCHAR":
        return _text(value)
    return {"BOOLEAN": bool, "BIGINT": int, "DOUBLE": float}[column.type](value)


def _text(value: object) -> str:
    if isinstance(value, Note):
        return value.pitch.name
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return " ".join(map(_text, value))
    return str(value)

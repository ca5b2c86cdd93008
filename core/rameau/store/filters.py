"""Python queries: the columns that a filter's row type gives, and its rows for the store."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from math import isfinite
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from rameau.analyzers.layers import Layers
from rameau.base.options import Option, Options, Setting
from rameau.model.analysis import Analysis
from rameau.model.layers import own_note
from rameau.model.note import Note
from rameau.model.piece import Piece
from rameau.model.terms import LAYER_TYPES, SHEET, Layer
from rameau.plugin.extensions import Filter, layer_of
from rameau.store.rows import placing
from rameau.store.schema import HIT_NOTES, PIECE, PLACE, PLACE_DETAILS, SQL_TYPES, Column, Row

_SEQUENCES = list, tuple
_PLACING = "notes", "ticks"
_ALL_LAYERS: tuple[Layer, ...] = "lines", "harmony", "roles", "phrases"
_TYPES: dict[str, type] = {"VARCHAR": str, "BOOLEAN": bool, "BIGINT": int, "DOUBLE": float}


@dataclass(frozen=True)
class FilterShape:
    """The layers, options and columns that a filter's signature declares."""

    function: Filter
    layers: tuple[Layer | None, ...]
    """What each positional parameter takes: a layer, or with `None` the piece."""
    takes_all: bool
    """Whether its one positional parameter is `Layers`, from which it takes what it needs."""
    placed: bool
    """Whether its rows have `notes`, and so a place."""
    fields: tuple[Column, ...]
    options: Options = field(hash=False)
    flags: Mapping[str, Layer] = field(hash=False)
    """The options that, when they are set, are given a layer."""
    other_sources: tuple[str, ...]
    """The options that name another source, and are given its analysis."""

    @staticmethod
    def of(function: Filter) -> "FilterShape":
        types = get_type_hints(inspect.unwrap(function), include_extras=True)
        row = next(iter(get_args(types.get("return"))), None)
        if not hasattr(row, "_fields"):
            raise TypeError("annotate it as returning Iterator[Row], where Row is a NamedTuple")
        hints = get_type_hints(row, include_extras=True)
        fields = tuple(_column(name, hint) for name, hint in hints.items() if name not in _PLACING)
        placed = "notes" in hints
        given = {c.name for c in (PIECE, *(PLACE + PLACE_DETAILS if placed else ()))}
        if taken := given & set(hints):
            raise TypeError(f"Rameau adds {', '.join(sorted(taken))} to each row; rename the field")
        parameters = inspect.signature(function).parameters.values()
        keywords = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
        kinds = {p.name: _without_metadata(types.get(p.name)) for p in parameters}
        positional = [p for p in parameters if p.name not in keywords]
        takes_all = [kinds[p.name] for p in positional] == [Layers]
        layers = _ALL_LAYERS if takes_all else _positional_layers(positional, kinds)
        flags = {name: layer for name in keywords if (layer := _optional_layer(kinds[name]))}
        others = tuple(name for name in keywords if kinds[name] is Analysis)
        keywords |= dict.fromkeys(flags, False) | dict.fromkeys(others, SHEET)
        options = {name: _option(name, value, types.get(name)) for name, value in keywords.items()}
        return FilterShape(function, layers, takes_all, placed, fields, options, flags, others)

    @property
    def columns(self) -> tuple[Column, ...]:
        if not self.placed:
            return PIECE, *self.fields
        return PIECE, *PLACE, *self.fields, HIT_NOTES, *PLACE_DETAILS

    def rows(self, layers: Layers, options: Mapping[str, object]) -> Iterator[Row]:
        """Yield the stored form of each row that the filter gives for a piece."""
        piece = layers.piece
        arguments = [layers] if self.takes_all else [layers[x] if x else piece for x in self.layers]
        flags = {name: layers[x] if options.get(name) else None for name, x in self.flags.items()}
        hits: Any = self.function(*arguments, **{**options, **flags})
        nowhere = (None,) * len(PLACE), (None,) * len(PLACE_DETAILS)
        fields_of: Callable[[Any], list[tuple[int, type, Column]]] = cache(self._fields_of)
        place = placing(piece)

        def number_of(note: Note) -> int | None:
            """Return a note's number in the piece, even if it is from another voicing."""
            if not isinstance(note, Note):
                raise TypeError("the field `notes` must be a tuple of the piece's notes")
            own = own_note(piece, note)
            return own.number if own else None

        for hit in hits:
            fields = fields_of(type(hit))
            notes = tuple(hit.notes) if self.placed else ()
            numbers = list(map(number_of, notes))
            ticks = getattr(hit, "ticks", None) or (notes and (notes[0].start, notes[0].end))
            values = [
                hit[i] if type(hit[i]) is kind is not float else _value(hit[i], c)
                for i, kind, c in fields
            ]
            where, details = place(*ticks) if ticks else nowhere
            yield *where, *details, numbers, values

    def _fields_of(self, row: Any) -> list[tuple[int, type, Column]]:
        """Return for each column its index in a type of row, and the type that is stored."""
        if not hasattr(row, "_fields"):
            raise TypeError(f"it must yield its NamedTuple, not a {row.__name__}")
        if missing := [c.name for c in self.fields if c.name not in row._fields]:
            raise TypeError(f"it yields a {row.__name__}, which has no field `{missing[0]}`")
        return [(row._fields.index(c.name), _TYPES[c.type], c) for c in self.fields]


def _positional_layers(
    parameters: list[inspect.Parameter], kinds: Mapping[str, Any]
) -> tuple[Layer | None, ...]:
    """Return each parameter's layer. Unannotated, the first is the piece, the second harmony."""
    layers: list[Layer | None] = []
    for index, parameter in enumerate(parameters):
        layer, required = layer_of(kinds[parameter.name]), parameter.default is parameter.empty
        if layer or index == 0 or kinds[parameter.name] is Piece:
            layers.append(layer)
        elif index == 1 and (required or parameter.name == "analysis"):
            layers.append("harmony")
        elif required:
            known = ", ".join(LAYER_TYPES.values())
            raise TypeError(f"annotate `{parameter.name}` as one of {known}, or put it after *")
        else:
            break
    return tuple(layers)


def _optional_layer(hint: Any) -> Layer | None:
    """Return the layer of a type such as `Analysis | None`."""
    kinds = set(get_args(hint)) if get_origin(hint) in (Union, UnionType) else set()
    return layer_of((kinds - {NoneType}).pop()) if len(kinds) == 2 and NoneType in kinds else None


def _without_metadata(hint: Any) -> Any:
    return hint.__origin__ if hasattr(hint, "__metadata__") else hint


def _option(name: str, default: object, hint: object) -> Option:
    """Return the option for a parameter like `length: Annotated[int, "Help", range(1, 9)] = 2`."""
    if not isinstance(default, Setting):
        raise TypeError(f"the option `{name}` needs a number, a text or a bool as its default")
    extras = getattr(hint, "__metadata__", ())
    help = next((extra for extra in extras if isinstance(extra, str)), "")
    if get_origin(_without_metadata(hint)) is Literal:
        return Option(default, help, get_args(_without_metadata(hint)))
    allowed = next((extra for extra in extras if isinstance(extra, range)), None)
    read = next((extra for extra in extras if callable(extra)), None)
    return Option(default, help, allowed, read=read)


def _column(name: str, hint: Any) -> Column:
    """Return the column of a field like `Annotated[int, "Comment"]`. Other types become text."""
    comment = name.replace("_", " ").capitalize()
    if hasattr(hint, "__metadata__"):
        hint, comment = hint.__origin__, str(hint.__metadata__[0])
    if get_origin(hint) in (Union, UnionType):
        kinds = set(get_args(hint)) - {NoneType}
        hint = kinds.pop() if len(kinds) == 1 else str
    return Column(name, SQL_TYPES.get(hint, "VARCHAR"), comment)


def _value(value: Any, column: Column) -> object:
    if value is None:
        return None
    if column.type == "VARCHAR":
        return _text(value)
    kind = _TYPES[column.type]
    if isinstance(value, str | Note) or (kind is int and int(value) != value):
        raise TypeError(f"the field `{column.name}` is {kind.__name__}, but holds {value!r}")
    return str(value) if kind is float and not isfinite(value) else kind(value)  # JSON has no NaN.


def _text(value: object) -> str:
    if type(value) is tuple or (isinstance(value, _SEQUENCES) and not hasattr(value, "_fields")):
        return " ".join(map(_text, value))
    return value.pitch.name if isinstance(value, Note) else str(value)

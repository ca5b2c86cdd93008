"""Pieces, sheets and layers as JSON, and back without loss."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from itertools import repeat
from operator import is_
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import msgspec

from rameau.base.problems import Place, Problem, RameauError
from rameau.model.analysis import Analysis, Span
from rameau.model.label import Label
from rameau.model.layers import Lines, Phrase, Phrases, Roles
from rameau.model.notation import VoiceKind, Written, make_head
from rameau.model.note import Note
from rameau.model.piece import Piece
from rameau.model.sheet import Sheet
from rameau.model.tree import Join


class _Codec(NamedTuple):
    shape: Any
    """The type of what `pack` returns and `unpack` takes."""
    pack: Callable[[Any, Piece], Any]
    unpack: Callable[[Any, Piece], Any]


def encode(kind: str, problems: Sequence[Problem], value: object, piece: Piece) -> str | None:
    """Return a value and its problems as JSON; `None` if a plugin made it of unusual types."""
    try:
        packed = problems, _CODECS[kind].pack(value, piece)
        return msgspec.json.encode(packed, enc_hook=_as_text).decode()
    except (TypeError, ValueError, OverflowError):
        return None


def decode(kind: str, text: str, piece: Piece) -> tuple[list[Problem], Any] | None:
    """Return the problems and the value that `encode` was given; `None` if it cannot."""
    try:
        problems, packed = _decoder(kind).decode(text)
        return problems, _CODECS[kind].unpack(packed, piece)
    except msgspec.MsgspecError:
        return None


@cache
def _decoder(kind: str) -> "msgspec.json.Decoder[Any]":
    shape = _CODECS[kind].shape
    return msgspec.json.Decoder(tuple[list[Problem], shape], dec_hook=_from_text)  # type: ignore[valid-type]


def _as_text(value: object) -> str:
    if not (type(value) is Fraction or isinstance(value, Path)):
        raise TypeError(type(value))
    return str(value)


@lru_cache(maxsize=1024)
def _from_text(kind: type, text: str) -> Any:
    return kind(text)


# Note heads are stored by column, with the fields of their place in columns of their own. A column
# is its distinct values and an index for every head; or a value for every head; or one for all.
_FIELDS = get_type_hints(Written) | get_type_hints(Place) | {"path": Path | None}
_PLACE = Written._fields.index("place")
_SHARED = "pitch", "value", "transposition", "sounds_at", "path"
_NOWHERE = (None,) * len(Place._fields)
del _FIELDS["place"]
_Column = tuple[Sequence[Any], Sequence[int]]
_Heads = tuple.__class_getitem__(tuple(tuple[list[kind], list[int]] for kind in _FIELDS.values()))  # type: ignore[valid-type]


def _pack_piece(piece: Piece | RameauError) -> tuple[object, ...]:
    if isinstance(piece, RameauError):
        return piece.problem, None, None
    if not piece.notation.written:
        return None, piece, None
    columns = list(zip(*piece.notation.written, strict=True))
    columns += zip(*[place or _NOWHERE for place in columns.pop(_PLACE)], strict=True)
    packed = [_pack_column(c, name in _SHARED) for name, c in zip(_FIELDS, columns, strict=True)]
    packed[0] = columns[0], ()  # This one tells how many there are.
    return None, replace(piece, notation=replace(piece.notation, written=())), packed


def _pack_column(column: Sequence[object], shared: bool) -> _Column:
    if column[0] == column[-1] and all(map(is_, column, repeat(column[0]))):
        return column[:1], ()
    if not shared:
        return column, ()
    # Heads share their pitches and values, which are slow to hash: each is looked up once.
    identities, distinct = list(map(id, column)), dict[object, int]()
    objects = dict(zip(identities, column, strict=True))
    by_id = {key: distinct.setdefault(value, len(distinct)) for key, value in objects.items()}
    return list(distinct), list(map(by_id.__getitem__, identities))


def _unpack_piece(problem: Problem | None, piece: Piece, packed: Any) -> Piece | RameauError:
    if problem:
        return RameauError.of(problem)
    if not packed:
        return piece
    count = len(packed[0][0])
    columns = [_unpack_column(values, indices, count) for values, indices in packed]
    columns, places = columns[: -len(_NOWHERE)], zip(*columns[-len(_NOWHERE) :], strict=True)
    columns.insert(_PLACE, [tuple.__new__(Place, place) if place[0] else None for place in places])
    heads = tuple(map(make_head, zip(*columns, strict=True)))
    return replace(piece, notation=replace(piece.notation, written=heads))


def _unpack_column(values: list[Any], indices: list[int], count: int) -> Iterable[Any]:
    if indices:
        return map(values.__getitem__, indices)
    return values if len(values) == count else repeat(values[0], count)


class _Rated(NamedTuple):
    """A label, as an index into the distinct labels of its analysis."""

    label: int
    confidence: float | None
    runners_up: list["_Rated"]


_Analysis = tuple[str, str, list[str], list[tuple[int, int, _Rated]]]


def _pack_analysis(analysis: Analysis, _: Piece) -> _Analysis:
    distinct: dict[Label, int] = {}

    def rated(label: Label) -> _Rated:
        index = distinct.setdefault(label, len(distinct))
        confidence = None if label.confidence is None else float(label.confidence)
        return _Rated(index, confidence, list(map(rated, label.runners_up)))

    spans = [(start, end, rated(label)) for start, end, label in analysis.spans]
    return analysis.source, analysis.convention, list(map(_label_text, distinct)), spans


def _unpack_analysis(packed: _Analysis, piece: Piece) -> Analysis:
    source, convention, texts, spans = packed
    labels = list(map(_label, texts))

    def rated(stored: _Rated) -> Label:
        index, confidence, others = stored
        if confidence is None and not others:
            return labels[index]
        return labels[index].rated(confidence, tuple(map(rated, others)))

    unpacked = tuple(Span(start, end, rated(x)) for start, end, x in spans)
    return Analysis(piece, source, unpacked, convention=convention)


@lru_cache(maxsize=8192)
def _label_text(label: Label) -> str:
    return msgspec.json.encode(label.rated(None)).decode()


@lru_cache(maxsize=8192)
def _label(text: str) -> Label:
    return msgspec.json.decode(text, type=Label)


_Sheet = tuple[Sheet, _Analysis | None, _Analysis | None]


def _pack_sheet(sheet: Sheet, piece: Piece) -> _Sheet:
    analysis, written = (
        _pack_analysis(each, piece) if each else None for each in (sheet.analysis, sheet.written)
    )
    return replace(sheet, analysis=None, written=None), analysis, written


def _unpack_sheet(packed: _Sheet, piece: Piece) -> Sheet:
    analysis, written = (_unpack_analysis(each, piece) if each else None for each in packed[1:])
    return replace(packed[0], analysis=analysis, written=written)


_Lines = tuple[dict[str, list[int]], list[int], list[int], dict[str, VoiceKind]]


def _pack_lines(lines: Lines, _: Piece) -> _Lines:
    def numbers(notes: Iterable[Note]) -> list[int]:
        return [note.number for note in notes]

    parts = {name: numbers(notes) for name, notes in lines.parts.items()}
    return parts, numbers(lines.melody), numbers(lines.held), dict(lines.kinds)


def _unpack_lines(packed: _Lines, piece: Piece) -> Lines:
    def notes(numbers: list[int]) -> list[Note]:
        return [piece.notes[number - 1] for number in numbers]

    parts, melody, held, kinds = packed
    named = {name: notes(numbers) for name, numbers in parts.items()}
    return Lines(piece, named, notes(melody), notes(held), kinds)


_CODECS = {
    "pieces": _Codec(
        list[tuple[Problem | None, Piece | None, _Heads | None]],  # type: ignore[valid-type]
        lambda pieces, _: list(map(_pack_piece, pieces)),
        lambda packed, _: [_unpack_piece(*piece) for piece in packed],
    ),
    "sheet": _Codec(_Sheet, _pack_sheet, _unpack_sheet),
    "harmony": _Codec(_Analysis, _pack_analysis, _unpack_analysis),
    "lines": _Codec(_Lines, _pack_lines, _unpack_lines),
    "roles": _Codec(
        tuple[bool, list[str | None]],
        lambda roles, piece: (roles.piece is piece, roles.names),
        lambda packed, piece: Roles(piece if packed[0] else piece.in_parts, packed[1]),
    ),
    "phrases": _Codec(list[Phrase], lambda found, _: list(found), lambda found, _: Phrases(found)),
    "tree": _Codec(tuple[Join, ...], lambda joins, _: joins, lambda joins, _: joins),
}

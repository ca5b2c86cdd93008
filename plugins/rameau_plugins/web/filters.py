"""Filters made of a result's own columns and values, and those that are typed loosely."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rameau import Table, cell_text
from rameau.commands import natural_order, text_literal

Values = Mapping[str, list[object]]
"""The values that each column has."""

_MOST_VALUES = 400
_NOT_OFFERED = {"onset", "duration", "release", "notes", "note", "measure_name", "finding"}
_AND = re.compile(r"(?i)\s+and\s+(?=(?:[^']*'[^']*')*[^']*$)")
_LITERAL = r"'(?:[^']|'')*'|-?\d+(?:\.\d+)?|true|false"
_CHOSEN = re.compile(
    rf'("?)(\w+)\1 (?:= ({_LITERAL})|IN \(((?:{_LITERAL})(?:, (?:{_LITERAL}))*)\))'
)
_LOOSE = re.compile(
    r"""(?:([\w ]+?)\s*(?:==?|:|\sis\s)\s*)?['"\u2018“]?([^'"\u2018’“”=<>]+)['"’”]?"""
)
_KEYWORDS = {"group", "order", "end", "from", "to", "on", "in", "with", "by", "at", "left", "right"}
_CASE_MATTERS = re.compile(r"(?i)[a-g][#b]*\d?|[#b]*[iv]+([^a-z].*|o.*|maj.*)?|[a-z]\d+")
"""Keys, numerals and intervals, in which a capital means something else than a small letter."""


class Term(NamedTuple):
    """One of a filter's conditions, with the filter that is left without it."""

    text: str
    rest: str


def values_of(tables: Iterable[Table]) -> dict[str, list[object]]:
    """Return the commonest values of each column that can be chosen from, in order."""
    found: dict[str, list[object]] = {}
    for table in tables:
        for name in table.columns:
            if name in found or name in _NOT_OFFERED or not re.fullmatch(r"\w+", name):
                continue
            counts = Counter(v for v in table.column(name) if isinstance(v, str | int | float))
            is_measured = len(counts) > 24 and any(isinstance(v, float) for v in counts)
            if counts and not is_measured:
                common = (value for value, _ in counts.most_common(_MOST_VALUES))
                found[name] = sorted(common, key=_order)
    return found


def _order(value: object) -> tuple[float, list[str]]:
    return (value, []) if isinstance(value, int | float) else (0, natural_order(str(value).lower()))


def _literal(value: object) -> str:
    return text_literal(value) if isinstance(value, str) else cell_text(value)


def _column(name: str) -> str:
    return f'"{name}"' if name.lower() in _KEYWORDS else name


def _parts(where: str) -> list[str]:
    """Return the conditions that a filter joins with AND, or else the whole of it."""
    parts = _AND.split(where) if where else []
    return parts if all(map(_CHOSEN.fullmatch, parts)) else [where]


def terms(where: str) -> list[Term]:
    parts = _parts(where)
    return [Term(part, " AND ".join(p for p in parts if p != part)) for part in parts]


def narrowed(where: str, column: str, value: object) -> str:
    """Return a filter with a further condition. A column's second value is an alternative."""
    others, literals = [], []
    for part in _parts(where):
        chosen = _CHOSEN.fullmatch(part)
        if chosen and chosen[2] == column:
            literals += re.findall(_LITERAL, chosen[3] or chosen[4])
        else:
            others.append(part if chosen else f"({part})")
    literals = list(dict.fromkeys([*literals, _literal(value)]))
    test = f"IN ({', '.join(literals)})" if literals[1:] else f"= {literals[0]}"
    return " AND ".join([*others, f"{_column(column)} {test}"])


def mended(where: str, values: Values) -> str:
    """Return a filter with `mode = 'minor'` for `minor`, `mode = minor` or `mode = 'Minor'`."""
    return " AND ".join(_mended(part, values) or part for part in _AND.split(where))


def _mended(part: str, values: Values) -> str | None:
    if not (loose := _LOOSE.fullmatch(part.strip())):
        return None
    named, text = (loose[1] or "").strip().lower().replace(" ", "_"), loose[2].strip()
    columns = sorted((c for c in values if named in ("", c.lower())), key=lambda c: c != "mode")
    for fold in (str, str.casefold) if not _CASE_MATTERS.fullmatch(text) else (str,):
        for column in columns:
            found = [v for v in values[column] if isinstance(v, str) and fold(v) == fold(text)]
            if len(found) == 1:
                return f"{_column(column)} = {_literal(found[0])}"
    return None

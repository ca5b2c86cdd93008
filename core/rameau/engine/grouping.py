"""The groups of pieces that `--by` names, and the SQL that counts the places in each piece."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from itertools import count
from math import floor, isfinite, log10
from typing import NamedTuple

from rameau.base.problems import UsageError, did_you_mean
from rameau.engine.counting import Counting
from rameau.inputs.naming import natural_order
from rameau.inputs.numbers import are_codes
from rameau.model.table import cell_text
from rameau.store.schema import quoted, text_literal

PIECE_FACTS = "_piece_facts"
"""A view of `pieces` that needs no analysis of its own. `labelled_by` names the labels' source."""

_MOST_BANDS = 8
_LONGEST_KEY = 3  # Letters, as in Bbb.
_NAMES_OF_FILES = "piece", "path", "folder"
_NUMBER = r"-?\d{1,9}(?:\.\d{1,9})?"
_BANDS = re.compile(rf"(?s)(.+?)\s*(?:/\s*({_NUMBER})|:\s*({_NUMBER}(?:[\s,]+{_NUMBER})*))")
_METADATA_ITEM = re.compile(r"""(?is)metadata\[['"]?(.+?)['"]?\]""")
_SYNTAX = "write year/50 for bands of 50 years, or year:1750,1800 to divide there"


class Group(NamedTuple):
    """Groups sort by number, or by name with 2 before 10."""

    position: float | None
    """For a number, itself; for a band, its middle."""
    order: tuple[str, ...]
    name: object


class Grouping(NamedTuple):
    name: str
    """A column of `pieces`, or the name of an item in its `metadata`."""
    in_metadata: bool = False
    width: float | None = None
    edges: tuple[float, ...] = ()
    condition: str | None = None
    """SQL that says which pieces take part."""

    @staticmethod
    def parse(text: str, columns: Collection[str]) -> "Grouping":
        """Return the grouping of `composer`, `year/50` or `year:1750,1800`."""
        name, width, edges = text.strip(), None, None
        if bands := _BANDS.fullmatch(name):
            name, width, edges = bands.groups()
        if width and float(width) <= 0:
            raise UsageError(f"bands cannot be {width} wide", hint=_SYNTAX)
        cuts = tuple(sorted(set(map(float, re.findall(_NUMBER, edges or "")))))
        item, column = _METADATA_ITEM.fullmatch(name), "_".join(re.findall(r"\w+", name.lower()))
        in_metadata = bool(item) or column not in columns or column == "metadata"
        name = item[1] if item else name if in_metadata else column
        return Grouping(name, in_metadata, float(width) if width else None, cuts)

    def looks_mistyped(self, columns: Collection[str]) -> bool:
        """Return whether it names no column, but something like one."""
        odd = re.search("[/:,]", self.name) or get_close_matches(self.name.lower(), columns, 1, 0.8)
        return self.in_metadata and bool(odd or not self.name)

    def checked_name(self, items: Collection[str], columns: Collection[str] = ()) -> str:
        """Return its name as the pieces spell it, given the `items` of their metadata."""
        spelled = [item for item in items if item.lower() == self.name.lower()]
        if spelled:
            return self.name if self.name in spelled else spelled[0]
        hint = "name one such as composer, folder or year, or add your own with --metadata"
        if re.search("[/:]", self.name):
            hint = _SYNTAX
        elif "," in self.name:
            hint = "groups are made by one column; add your own with --metadata"
        message = f'the table pieces has no column or item of metadata "{self.name}"'
        raise UsageError(message, hint=did_you_mean(self.name, [*columns, *items], hint))

    def sql(self, places: str, counting: Counting | None) -> str:
        """Return a SELECT whose first row lists the pieces, and whose others count the places.

        Each of those is a category, with the pieces that have it and how often. With no `counting`
        there is one, and for each piece also the number of its bars that have a place.
        """
        value, items = quoted(self.name), "[]::VARCHAR[]"
        if self.in_metadata:
            is_named = f"lambda entry: lower(entry.key) = lower({text_literal(self.name)})"
            value = f"list_filter(map_entries(metadata), {is_named})[1].value"
            items = "map_keys(metadata)"
        columns = [*map(quoted, (*counting.within, *counting.by))] if counting else []
        named = "".join(f"{column} AS category{n}, " for n, column in enumerate(columns))
        # Of two columns with one name the first counts, so these stand in for any that are missing.
        return f"""
            WITH _places AS (
                FROM (SELECT *, NULL::INTEGER AS measure, NULL::VARCHAR AS source,
                    row_number() OVER () AS _row {places})
            ), _counts AS (
                SELECT piece AS _piece, {named} count(*) AS _count, min(_row) AS _first,
                    {"0" if counting else "count(DISTINCT measure)"} AS _bars,
                    min(source::VARCHAR) AS _source
                FROM _places GROUP BY ALL
            ), _pieces AS (
                SELECT piece AS _piece, row_number() OVER (ORDER BY piece) - 1 AS _number,
                    {value} AS _value, {items} AS _items, bar_count, labelled_by
                FROM {PIECE_FACTS} WHERE {self.condition or "true"}
            )
            SELECT 0 AS first_place, list([_piece, labelled_by, _source] ORDER BY _number) AS names,
                list(_value ORDER BY _number) AS "values",
                list(bar_count ORDER BY _number) AS bars,
                list_sort(list_distinct(flatten(list(_items)))) AS items
            FROM _pieces LEFT JOIN (
                SELECT _piece, min(_source) AS _source FROM _counts GROUP BY ALL
            ) USING (_piece)
            UNION ALL BY NAME
            SELECT min(_first) AS first_place, list(_number) AS pieces, list(_count) AS counts,
                {"NULL" if counting else "list(_bars)"} AS bars
                {"".join(f", category{n}" for n in range(len(columns)))}
            FROM _counts JOIN _pieces USING (_piece) GROUP BY ALL HAVING count(*) > 0
            ORDER BY first_place
        """

    def groups(self, values: Sequence[object]) -> list[Group | None]:
        """Return the group of each value. Many different numbers are put in round bands."""
        numbers = list(map(_number, values))
        known = {number for number in numbers if number is not None}
        numeric = all(
            number is not None or not cell_text(v).strip()
            for number, v in zip(numbers, values, strict=True)
        )
        if self.width or self.edges:
            if not known and not numeric:
                message = f"{self.name} holds no numbers, so it has no bands"
                raise UsageError(message, hint=f"write --by {self.name} alone")
        elif not numeric or are_codes(cell_text(value).strip() for value in values):
            return self._named_groups([" ".join(cell_text(value).split()) for value in values])
        whole = all(number.is_integer() for number in known)
        width = self.width or (_round_width(known) if len(known) > _MOST_BANDS else None)
        found = {number: self._group(number, width, whole) for number in known}
        return [None if number is None else found[number] for number in numbers]

    def _named_groups(self, texts: Sequence[str]) -> list[Group | None]:
        """Return the group of each text. Spellings of one name are joined under the commonest."""
        groups: dict[str, Group] = {}
        for text, _ in Counter(sorted(filter(None, texts))).most_common():
            groups.setdefault(
                self._alike(text), Group(None, (*natural_order(text.lower()), text), text)
            )
        return [groups.get(self._alike(text)) for text in texts]

    def _alike(self, text: str) -> str:
        """Return what is equal for all spellings of a name. A key keeps its letter case."""
        if self.name == "composer":
            return " ".join(sorted(re.findall(r"\w+", text.casefold()))) or text
        return (
            text if len(text) <= _LONGEST_KEY or self.name in _NAMES_OF_FILES else text.casefold()
        )

    def _group(self, number: float, width: float | None, whole: bool) -> Group:
        if self.edges:
            index = bisect_right(self.edges, number)
            if 0 < index < len(self.edges):
                band = _band(self.edges[index - 1], self.edges[index], whole)
                return Group(None, (f"{index:9}",), band)
            edge = cell_text(self.edges[0 if index == 0 else -1])
            return Group(None, (f"{index:9}",), f"{'from' if index else 'before'} {edge}")
        if not width:
            return Group(number, (), int(number) if whole else number)
        low = round(floor(round(number / width, 9)) * width, 9)
        return Group(low + width / 2, (), _band(low, round(low + width, 9), whole))


def group_column(name: str, others: Sequence[str]) -> str:
    """Return the name of the groups' column: `piece_mode` if the table has another `mode`."""
    return f"piece_{name}" if name.lower() in map(str.lower, others) else name


def _number(value: object) -> float | None:
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9]\d{0,8})(\.\d+)?", value.strip()):
        return float(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and isfinite(value)
    return float(value) if is_number else None  # type: ignore[arg-type]


def _band(low: float, high: float, whole: bool) -> str:
    """Return `1750 to 1799` for whole numbers, and else `0.5 to under 1`."""
    if whole and float(low).is_integer() and float(high).is_integer():
        return f"{low:.0f} to {high - 1:.0f}" if high > low + 1 else f"{low:.0f}"
    return f"{cell_text(float(low))} to under {cell_text(float(high))}"


def _round_width(numbers: Collection[float]) -> float:
    """Return the least of 1, 2, 5, 10, 20, 50 and so on, or a tenth, that makes few bands."""
    lowest, highest = min(numbers), max(numbers)
    powers = count(floor(log10((highest - lowest) / _MOST_BANDS)))
    widths = (digit * 10.0**power for power in powers for digit in (1, 2, 5))
    return next(w for w in widths if floor(highest / w) - floor(lowest / w) < _MOST_BANDS)

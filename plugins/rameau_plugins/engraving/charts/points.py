"""The values that a chart takes from its table, and the choice of those that fit in a figure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import isfinite
from typing import Any, NamedTuple, TypeVar

from rameau import Chart, Table, UsageError, cell_text
from rameau_plugins.engraving.charts.choosing import is_number

Key = tuple[Hashable, ...]
"""A row's values in some columns."""
K = TypeVar("K", bound=Hashable)


class Point(NamedTuple):
    """One bar, cell or point on a line."""

    whole: Key
    category: Key
    group: Hashable
    value: float | None
    amount: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    pieces: float | None = None
    row: int | None = None
    """The index of its row in the table; of places that are counted, the first."""

    @property
    def id(self) -> str | None:
        """The id of its bar or its number in SVG, by which a page leads to its examples."""
        return None if self.row is None else f"row:{self.row}"

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)


def points_of(table: Table, chart: Chart) -> list[Point]:
    """Return a point for each row; for each cell of a matrix; or for each category of places."""
    wholes, categories = keys(table, chart.within), keys(table, chart.by)
    if chart.across:
        cells = {name: _numbers(table, name) for name in chart.across}
        return [
            Point(whole, (*category, name), None, values[row], values[row])
            for row, (whole, category) in enumerate(zip(wholes, categories, strict=True))
            for name, values in cells.items()
            if values[row] is not None
        ]
    if chart.value is None:
        pairs = list(zip(wholes, categories, strict=True))
        first = {pair: row for row, pair in reversed(list(enumerate(pairs)))}
        return [Point(*x, None, n, n, row=first[x]) for x, n in Counter(pairs).most_common()]
    groups = [key[0] for key in keys(table, [chart.group])] if chart.group else [None] * len(table)
    if len(set(zip(wholes, categories, groups, strict=True))) < len(table):
        message = f"several rows have the same {' and '.join(chart.labels)}, so there is no figure"
        raise UsageError(message, hint='in the line "Drawn as", name columns that tell them apart')
    names = chart.value, chart.amount, *(chart.interval or (None, None)), chart.p, chart.pieces
    numbers = (_numbers(table, name) for name in names)
    rows = zip(wholes, categories, groups, *numbers, range(len(table)), strict=True)
    return [Point(*row) for row in rows]


def keys(table: Table, names: Sequence[str]) -> list[Key]:
    """Return each row's values in some columns."""
    columns = [map(_hashable, _column(table, name)) for name in names]
    return list(zip(*columns, strict=True)) if names else [()] * len(table)


def _hashable(value: Any) -> Hashable:
    return cell_text(value) if isinstance(value, list | dict) or value != value else value


def _column(table: Table, name: str) -> list[Any]:
    if table.columns.count(name) > 1:
        message = f'two columns are called "{name}", so there is no figure'
        raise UsageError(message, hint="rename one of them, or leave it out")
    return table.column(name)


def _numbers(table: Table, name: str | None) -> list[float | None]:
    values = _column(table, name) if name else [None] * len(table)
    if not all(value is None or is_number(value) for value in values):
        message = f'the column "{name}" does not hold numbers, so it cannot be drawn'
        raise UsageError(message, hint='name another in the line "Drawn as"')
    return [None if value is None or not isfinite(value) else float(value) for value in values]


def split(points: Iterable[Point], key: Callable[[Point], K]) -> dict[K, list[Point]]:
    """Return the points of each key, in the order in which the keys first occur."""
    parts = defaultdict(list)
    for point in points:
        parts[key(point)].append(point)
    return dict(parts)


def total(points: Iterable[Point]) -> float:
    return sum(point.amount or 0 for point in points)


def commonest(parts: dict[K, list[Point]], most: int) -> dict[K, list[Point]]:
    """Return the parts with the greatest amounts, or with no amounts the first, in their order."""
    kept = set(sorted(parts, key=lambda key: -total(parts[key]))[:most])
    return {key: points for key, points in parts.items() if key in kept}


def in_order(found: Iterable[Key]) -> list[Key]:
    """Return keys of one number from the lowest up, and any others as they are."""
    listed: list[Any] = list(found)
    if all(len(key) == 1 and (key[0] is None or is_number(key[0])) for key in listed):
        return sorted(listed, key=lambda key: (key[0] is None, key[0] or 0))
    return listed


def groups_of(chart: Chart, points: Sequence[Point]) -> list[Hashable]:
    """Return the groups that have points, in the chart's order."""
    found = dict.fromkeys(point.group for point in points)
    return [group for group in {**chart.groups, **found} if group in found]

"""Choose a bar chart for a table."""

from itertools import compress
from math import isfinite
from typing import NamedTuple

from rameau import Table, cell_text
from rameau.commands import Counting, count

_MAX_BARS = 40
_SHARES = "percent", "full", "node", "chord", "f"
_COMMENTS = {"example", "finding", "found"}
_NOT_NAMES = {"piece", "notes", "measure_name", *_COMMENTS}


class ChartBar(NamedTuple):
    name: str
    value: float
    text: str
    interval: tuple[float, float] | None = None


class Chart(NamedTuple):
    caption: str
    bars: list[ChartBar]
    top: float


def chart_of(table: Table) -> Chart | None:
    """Return a chart of a table's percentages or counts. Rows that are places are counted first."""
    if not table:
        return None
    numbers = list(compress(table.columns, table.numeric()))
    words = [name for name in table.columns if name not in numbers and name not in table.details]
    if "measure" in numbers and (column := _kind(table, words)):
        counts = count(table, Counting([column]))
        return _chart(counts, [column], "count", f"How many, by {column}")
    value = next((name for name in (*_SHARES, "count", *numbers) if name in numbers), None)
    names = [name for name in words if name not in _NOT_NAMES] or words
    names = [name for name in counted_columns(table) if name not in _COMMENTS] or names
    if "analyzer" in names:
        names += [name for name in ("piece", "trained_on") if name in table.columns]
    if not value or not (names := names or [n for n in table.columns[:1] if n != value]):
        return None
    heading = f"{value} accuracy, in percent" if value in _SHARES and value != "percent" else value
    return _chart(table, names, value, f"{heading.capitalize()}, by {' and '.join(names)}")


def counted_columns(table: Table) -> list[str]:
    """Return the columns that a table of frequencies is counted by; none for any other table."""
    for name in "count", "percent":
        if name not in table.columns or not all(map(_is_amount, table.column(name))):
            return []
    return list(table.columns[: table.columns.index("count")])


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and isfinite(value)


def _kind(table: Table, words: list[str]) -> str | None:
    """Return the first column that sorts the places into a few kinds."""
    preferred = [name for name in ("rule", "kind", "type", "resolution") if name in words]
    for name in [*preferred, *(name for name in words if name not in _NOT_NAMES)]:
        if 1 < len(set(map(cell_text, table.column(name)))) <= _MAX_BARS:
            return name
    return next((name for name in (*preferred, "piece", *words) if name in words), None)


def _chart(table: Table, names: list[str], value: str, caption: str) -> Chart | None:
    share = value in _SHARES
    bars = []
    for row in (row for row in table if row[value] is not None and isfinite(row[value])):
        name = " · ".join(filter(None, (cell_text(row[name]) for name in names))) or "none"
        ranged = share and row.get("low") is not None and row.get("high") is not None
        text = f"{row[value]:.1f}%" if share else f"{float(row[value]):,.6g}"
        interval = (row["low"], row["high"]) if ranged else None
        bars.append(ChartBar(name, float(row[value]), text, interval))
    if len(bars) > _MAX_BARS:
        # Percents may be within groups, and the largest would then be those of the rarest groups.
        is_counted = bool(counted_columns(table))
        sizes = table.column("count") if is_counted else [bar.value for bar in bars]
        kept = sorted(range(len(bars)), key=lambda index: -sizes[index])[:_MAX_BARS]
        caption += f": the {_MAX_BARS} {'commonest' if is_counted else 'largest'} of {len(bars):,}"
        bars = [bars[index] for index in sorted(kept)]
    top = 100 if share and value != "percent" else max((bar.value for bar in bars), default=0)
    if any(bar.interval for bar in bars):
        caption += ", with 95% intervals"
    return Chart(caption, bars, top) if top > 0 else None

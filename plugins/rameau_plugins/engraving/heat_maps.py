"""Heat maps for a table that counts moves from one thing to another."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from rameau import Table, cell_text
from rameau_plugins.engraving.charts import counted_columns

_MAX_SIDE = 14
_MAX_MAPS = 4


class Cell(NamedTuple):
    percent: float
    places: int


class HeatMap(NamedTuple):
    caption: str
    names: list[str]
    """The headings of both its rows and its columns, the commonest first."""
    cells: dict[tuple[str, str], Cell]
    """By row and column."""
    top: float
    """The percent of the darkest cell."""


def heat_maps(table: Table) -> list[HeatMap]:
    """Return the heat maps of a table that is counted by two columns `from_X` and `to_X`.

    There is one for each value of its other counted columns, such as the mode. Each cell shows its
    table row's own `percent`. Any other table has none.
    """
    counted = counted_columns(table)
    origin = next((name for name in counted if name.startswith("from_")), "")
    target = "to_" + origin.removeprefix("from_")
    if not origin or target not in counted:
        return []
    groups = defaultdict(list)
    for row in table:
        others = (cell_text(row[name]) for name in counted if name not in (origin, target))
        groups[" · ".join(others)].append(row)
    if len(groups) > _MAX_MAPS:
        return []
    return [_heat_map(group, rows, origin, target) for group, rows in sorted(groups.items())]


def _heat_map(group: str, rows: list[dict[str, Any]], origin: str, target: str) -> HeatMap:
    cells = {}
    totals: Counter[str] = Counter()
    for row in rows:
        pair = cell_text(row[origin]), cell_text(row[target])
        cells[pair] = Cell(row["percent"], row["count"])
        for name in pair:
            totals[name] += row["count"]
    names = [name for name, _ in totals.most_common(_MAX_SIDE)]
    cells = {pair: cell for pair, cell in cells.items() if set(pair) <= set(names)}
    caption = f"Percent, by {origin} (rows) and {target} (columns)"
    if group:
        caption += f", in {group}"
    if len(totals) > len(names):
        caption += f": the {len(names)} commonest of {len(totals):,}"
    top = max((cell.percent for cell in cells.values()), default=0)
    return HeatMap(caption, names, cells, top or 100)

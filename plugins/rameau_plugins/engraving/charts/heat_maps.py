"""Values by two columns, as a grid of shaded numbers, with a panel for each whole."""

from collections.abc import Sequence
from functools import partial
from math import nan
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from rameau import Chart
from rameau_plugins.engraving.charts import labels
from rameau_plugins.engraving.charts.points import Key, Point, commonest, in_order, split, total
from rameau_plugins.engraving.charts.style import (
    DARK,
    FILL,
    INK,
    LETTER,
    SOFT,
    WIDTH,
    Caption,
    new_figure,
    panels,
)

_MOST_PANELS = 4
_MOST_ROWS = 36
"""In all the panels together."""
_ROW, _WIDEST_CELL = 0.2, 0.9
_SHADES = LinearSegmentedColormap.from_list("rameau", ["#eef3fa", FILL, DARK])


class _Grid(NamedTuple):
    rows: dict[Key, str]
    columns: dict[Key, str]
    points: list[Point]

    @property
    def cell_width(self) -> float:
        return min(_WIDEST_CELL, _room(self.rows) / len(self.columns))

    @property
    def headings_height(self) -> float:
        """The height of the columns' labels if they must be turned upright, or else 0."""
        longest = LETTER * max(map(labels.width_of, self.columns.values()))
        return longest if longest > self.cell_width - 0.03 else 0


def draw_heat_maps(chart: Chart, points: list[Point], caption: Caption) -> Figure:
    """Return a figure whose rows are the first of the columns `by`, unless the second has more."""
    names = [*chart.by, chart.scale] if chart.across else list(chart.by)
    wholes = commonest(split(points, lambda point: point.whole), _MOST_PANELS)
    most_rows = max(12, _MOST_ROWS // len(wholes))
    digits = max(len(labels.number(point.value or 0)) for point in points)
    cell = 0.06 * digits + 0.09
    firsts, seconds = (len(_side(points, side)) for side in (0, 1))
    if not _is_square(points) and seconds > max(firsts, (WIDTH - 2) / cell) and not chart.across:
        turned = [point._replace(category=point.category[::-1]) for point in points]
        return draw_heat_maps(chart._replace(by=chart.by[::-1]), turned, caption)
    grids = [_grid(cells, most_rows, cell) for cells in wholes.values()]
    shown = [point for grid in grids for point in grid.points]
    heights = [_ROW * len(grid.rows) for grid in grids]
    height = sum(heights) + sum((grid.headings_height or 0.25) + 0.6 for grid in grids)
    omission = labels.omission(chart, shown, points, "cells")
    note = f"In each cell: {labels.axis_name(chart)}. A blank cell has no value in the table."
    figure = new_figure(caption, height, omission, [note])
    darkest = max(point.value or 0 for point in shown) or 1
    titles = labels.distinct(wholes, partial(labels.described, chart.within), 60, 1)
    all_axes = panels(figure, len(grids), 1, heights)
    for axes, grid, title in zip(all_axes, grids, titles.values(), strict=True):
        _draw(axes, grid, darkest)
        axes.set_title(title)
        room = (_ROW * len(grid.rows) + 0.6) / LETTER
        axes.set_ylabel(labels.fitted(labels.heading(names[:1]), room), color=SOFT)
        axes.set_xlabel(labels.fitted(labels.heading(names[1:]), 60, 1), color=SOFT, loc="left")
    return figure


def _side(points: Sequence[Point], side: int) -> dict[Key, list[Point]]:
    """Return the points of each row (side 0) or column (side 1), the commonest first."""
    parts = split(points, lambda point: (point.category[side],))
    return dict(sorted(parts.items(), key=lambda item: -total(item[1])))


def _is_square(points: Sequence[Point]) -> bool:
    """Return whether the rows and the columns are mostly the same things, as in transitions."""
    rows, columns = _side(points, 0).keys(), _side(points, 1).keys()
    return len(rows & columns) > len(rows | columns) / 2


def _room(rows: dict[Key, str]) -> float:
    return WIDTH - 0.5 - LETTER * max(map(labels.width_of, rows.values()))


def _grid(points: list[Point], most_rows: int, cell: float) -> _Grid:
    """Return the commonest rows and columns that fit, with their points."""
    firsts, seconds = list(_side(points, 0)), list(_side(points, 1))
    rows = labels.distinct(in_order(firsts[:most_rows]), labels.joined, 34, 1)
    most_columns = int(_room(rows) / max(cell, _ROW))
    if _is_square(points):
        seconds = seconds[: min(most_columns, most_rows + 1)]
        seconds.sort(key=lambda key: list(rows).index(key) if key in rows else len(rows))
    columns = labels.distinct(in_order(seconds[:most_columns]), labels.joined, 26, 1)
    letters = min(_WIDEST_CELL, _room(rows) / len(columns)) / LETTER - 1
    wrapped = labels.distinct(columns, labels.joined, letters, 3)
    if all(text.split() == labels.joined(key).split() for key, text in wrapped.items()):
        columns = wrapped
    kept = [p for p in points if p.category[:1] in rows and p.category[1:] in columns]
    return _Grid(rows, columns, kept)


def _draw(axes: Axes, grid: _Grid, darkest: float) -> None:
    rows, columns = list(grid.rows), list(grid.columns)
    values = [[nan] * len(columns) for _ in rows]
    for point in grid.points:
        if point.value is not None:
            y, x = rows.index(point.category[:1]), columns.index(point.category[1:])
            values[y][x] = point.value
            colour = "white" if point.value > 0.7 * darkest else INK
            text = labels.number(point.value)
            drawn = axes.text(x, y, text, ha="center", va="center", size=7, c=colour)
            drawn.set(gid=point.id, in_layout=False)
    xs, ys = ([n - 0.5 for n in range(len(side) + 1)] for side in (columns, rows))
    axes.pcolormesh(xs, ys, values, cmap=_SHADES, vmin=0, vmax=darkest)
    axes.hlines(ys, xs[0], xs[-1], color="#e6e6e3", lw=0.5, clip_on=False)
    axes.vlines(xs, ys[0], ys[-1], color="#e6e6e3", lw=0.5, clip_on=False)
    turn = 90 if grid.headings_height else 0
    axes.set_xticks(range(len(columns)), grid.columns.values(), rotation=turn)
    axes.set_yticks(range(len(rows)), grid.rows.values())
    axes.set(xlim=(-0.5, _room(grid.rows) / grid.cell_width - 0.5), ylim=(ys[-1], -0.5))
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.xaxis.set_label_position("top")
    axes.spines[:].set_visible(False)

"""Values along a scale: a panel for each category over the years, or several curves in one."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import ceil, nan
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from rameau import Chart
from rameau_plugins.engraving.charts import labels
from rameau_plugins.engraving.charts.points import Point, commonest, groups_of, split
from rameau_plugins.engraving.charts.style import (
    DARK,
    DASHES,
    LETTER,
    LINE_COLOURS,
    MARKERS,
    WIDTH,
    Caption,
    new_figure,
    panels,
)

_FEWEST_STEPS = 3
_MOST_PANELS = 12
_MOST_CURVES = 14
_MOST_NAMED = 10


def is_trend(chart: Chart, points: Sequence[Point]) -> bool:
    """Return whether there are enough groups for a line, and each has its place on a scale."""
    groups = {point.group for point in points}
    return len(groups) >= _FEWEST_STEPS and all(chart.groups.get(g) is not None for g in groups)


def draw_trends(chart: Chart, points: list[Point], caption: Caption) -> Figure:
    """Return a figure with a panel for each of the commonest categories."""
    series = commonest(split(points, lambda point: point.whole + point.category), _MOST_PANELS)
    shown = [point for curve in series.values() for point in curve]
    columns = 1 if len(series) == 1 else 2 if len(series) <= 4 else 3
    rows = ceil(len(series) / columns)
    positions = {group: chart.groups[group] or 0 for group in groups_of(chart, points)}
    named = columns == 1 and len(positions) <= _MOST_NAMED and _are_apart(positions)
    notes = labels.statistics_notes(chart, shown, "Upright lines are 95% intervals.")
    if not named and any(isinstance(group, str) for group in positions):
        notes.append(f"Each point is at the middle of its band, such as {next(iter(positions))}.")
    if len(series) > 1:
        notes.append("Each panel has its own scale.")
    omission = labels.omission(chart._replace(within=()), shown, points, "rows")
    figure = new_figure(caption, 3.2 if columns == 1 else 1.8 * rows + 0.2, omission, notes)
    title = partial(labels.described, (*chart.within, *chart.by))
    titles = labels.distinct(series, title, (WIDTH / columns - 0.7) / LETTER / 1.15, 4)
    grid = panels(figure, len(series), columns, [1] * rows)
    for index, (axes, key) in enumerate(zip(grid, series, strict=True)):
        _draw_trend(axes, series[key], positions)
        axes.set_title(titles[key])
        if named:
            names = (
                labels.group_name(chart, group, points).replace(" (", "\n(") for group in positions
            )
            size = 8 if len(positions) < 7 else 6
            axes.set_xticks(list(positions.values()), names, size=size)
        else:
            whole = max(positions.values()) - min(positions.values()) > 2
            axes.xaxis.set_major_locator(
                MaxNLocator(9 // columns + 1, steps=[1, 2, 5], integer=whole)
            )
        if index % columns == 0:
            axes.set_ylabel(labels.fitted(labels.axis_name(chart), 24 if rows > 1 else 30, 3))
        if index + columns >= len(series):
            axes.set_xlabel(labels.fitted(labels.heading([chart.group or ""]), 28))
    return figure


def _are_apart(positions: Mapping[Hashable, float]) -> bool:
    """Return whether there is room to write each group's name under its place."""
    places = sorted(positions.values())
    nearest = min(b - a for a, b in pairwise(places))
    return (places[-1] - places[0]) / nearest < _MOST_NAMED


def _draw_trend(axes: Axes, points: Sequence[Point], positions: Mapping[Hashable, float]) -> None:
    """Draw a line that breaks at a group with no value. A point with no interval is hollow."""
    known = {point.group: point.value for point in points if point.value is not None}
    values = [known.get(group, nan) for group in positions]
    axes.plot(list(positions.values()), values, "o-", color=DARK, lw=1.2, ms=4, clip_on=False)
    for point in (point for point in points if point.value is not None):
        x, y = positions[point.group], known[point.group]
        if point.interval:
            axes.vlines(x, *point.interval, color=DARK, lw=0.8)
        else:
            axes.scatter(x, y, 8, "white", linewidths=0, zorder=3, clip_on=False)
        if labels.is_significant(point):
            axes.annotate("*", (x, y), (3, 1), "data", "offset points")
    margin = (max(positions.values()) - min(positions.values())) * 0.08
    axes.set_xlim(min(positions.values()) - margin, max(positions.values()) + margin)
    highest = max(max(point.value or 0, point.high or 0) for point in points)
    axes.set_ylim(0, 1.08 * highest or 1)
    axes.grid(axis="y")


def draw_curves(chart: Chart, points: list[Point], caption: Caption) -> Figure:
    """Return a figure with a line for each category, over the numbers in the column `group`."""
    series = commonest(split(points, lambda point: point.category), _MOST_CURVES)
    shown = [point for curve in series.values() for point in curve]
    names = labels.distinct(series, labels.joined, 48, 1)
    legend = [(Line2D([], [], **_line(n)), name) for n, name in enumerate(names.values())]
    notes = labels.statistics_notes(chart, shown, "Shaded bands are 95% intervals.")
    figure = new_figure(caption, 3.6, labels.omission(chart, shown, points, "rows"), notes, legend)
    axes = figure.add_subplot()
    for index, curve in enumerate(series.values()):
        columns = zip(*((p.group, p.value, p.low, p.high) for p in curve), strict=True)
        x, y, low, high = ([nan if v is None else v for v in column] for column in columns)
        axes.plot(x, y, **_line(index))
        if chart.interval:
            axes.fill_between(x, low, high, color=_line(index)["color"], alpha=0.12, linewidth=0)
    if steps := [step for step in chart.groups.values() if step]:
        if max(steps) > 2 * len(steps):
            axes.set_xscale("log")
            axes.minorticks_off()
        axes.set_xticks(steps, map(labels.number, steps))
    axes.set_xlabel(chart.scale or labels.heading([chart.group or ""]))
    axes.set_ylabel(labels.fitted(labels.axis_name(chart), 50))
    axes.grid(axis="y")
    return figure


def _line(index: int) -> dict[str, Any]:
    turn = index % len(LINE_COLOURS)
    shape = {"marker": MARKERS[turn], "linestyle": DASHES[index % len(DASHES)]}
    return {"color": LINE_COLOURS[turn], "linewidth": 1.2, "markersize": 4, **shape}

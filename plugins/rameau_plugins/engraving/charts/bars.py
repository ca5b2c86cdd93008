"""Horizontal bars: with intervals, in clusters of groups, and in a panel for each whole."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from rameau import Chart
from rameau_plugins.engraving.charts import labels
from rameau_plugins.engraving.charts.points import (
    Key,
    Point,
    commonest,
    groups_of,
    in_order,
    split,
)
from rameau_plugins.engraving.charts.style import (
    FILLS,
    INK,
    LETTER,
    LINE,
    SOFT,
    WIDTH,
    Caption,
    new_figure,
    panels,
)

_HEIGHT = 8.0  # Inches for the bars, which keeps a figure on one page.
_BAR, _CLUSTERED_BAR, _PANEL_MARGIN = 0.2, 0.135, 0.5
_MOST_GROUPS = 60
_INTERVALS = "Lines are 95% intervals, and each number is the value of its bar."
_FEWEST_IN_PANEL = 4
_LABEL_WIDTHS = {1: 46, 2: 22, 3: 10}
"""In letters, by the number of panels side by side."""


class _Panel(NamedTuple):
    whole: Key
    categories: list[Key]
    points: list[Point]


class _Layout(NamedTuple):
    panels: list[_Panel]
    columns: int
    labels: Mapping[Key, str]
    titles: Sequence[str]
    """The columns whose values each panel stands for."""
    heading: str
    """What the labels are."""
    groups: Sequence[Hashable] = (None,)
    """Those that have a bar each in a cluster."""
    same_labels: bool = False


def draw_bars(chart: Chart, points: list[Point], caption: Caption) -> Figure:
    """Return a figure with a bar for each point that fits."""
    groups = groups_of(chart, points)
    if chart.group and (len(groups) > len(FILLS) or not chart.by):
        layout = _panel_for_each_category(chart, points, groups)
    else:
        layout = _panel_for_each_whole(chart, points, groups)
    shown = [point for panel in layout.panels for point in panel.points]
    lines = max(layout.labels[c].count("\n") + 1 for p in layout.panels for c in p.categories)
    step = max(_cluster_height(layout.groups), LINE * lines + 0.05)
    starts = range(0, len(layout.panels), layout.columns)
    rows = [max(len(p.categories) for p in layout.panels[n : n + layout.columns]) for n in starts]
    title = partial(labels.described, layout.titles)
    wholes = (panel.whole for panel in layout.panels)
    titles = labels.distinct(wholes, title, _axes_width(layout) / LETTER / 1.15, 4)
    title_height = LINE * max(text.count("\n") for text in titles.values())
    legend = []
    if chart.group and not layout.same_labels:
        names = labels.distinct(groups, lambda g: labels.group_name(chart, g, points), 95, 1)
        legend = [(Patch(**_fill(index)), name) for index, name in enumerate(names.values())]
    drawing = _Drawing(chart, layout, shown)
    axis = labels.axis_name(chart) + (", with the count" if drawing.shows_amounts else "")
    figure = new_figure(
        caption,
        step * sum(rows) + (_PANEL_MARGIN + title_height) * len(rows),
        _omission(chart, layout, shown, points),
        labels.statistics_notes(chart, shown, _INTERVALS),
        legend,
        axis,
    )
    for index, axes in enumerate(panels(figure, len(layout.panels), layout.columns, rows)):
        drawing.draw(axes, index, rows[index // layout.columns])
        axes.set_title(titles[layout.panels[index].whole])
    return figure


def _cluster_height(groups: Sequence[Hashable]) -> float:
    return _CLUSTERED_BAR * len(groups) + _BAR - _CLUSTERED_BAR


def _panel_for_each_whole(chart: Chart, points: list[Point], groups: list[Hashable]) -> _Layout:
    """Return the largest wholes, each with its commonest categories."""
    wholes, step = split(points, lambda point: point.whole), _cluster_height(groups)
    typical = commonest(split(points, lambda point: point.category), 40)
    longest = max(labels.width_of(labels.joined(category)) for category in typical)
    columns = 1
    if len(wholes) > 1 and longest <= 1.5 * _LABEL_WIDTHS[2]:
        columns = 3 if len(wholes) > 4 and longest <= _LABEL_WIDTHS[3] else 2
    most_rows = max(1, int(_HEIGHT / (_PANEL_MARGIN + _FEWEST_IN_PANEL * max(step, 0.28))))
    wholes = commonest(wholes, columns * most_rows)
    rows = ceil(len(wholes) / columns)
    most = round((_HEIGHT - _PANEL_MARGIN * (rows - 1)) / rows / step)
    found = [_panel(whole, wholes[whole], most) for whole in in_order(wholes)]
    categories = dict.fromkeys(key for panel in found for key in panel.categories)
    names = labels.distinct(categories, labels.joined, _LABEL_WIDTHS[columns])
    if any("\n" in name for name in names.values()):
        most = int(most * step / max(step, 2 * LINE))  # Labels on two lines leave room for fewer.
        found = [_panel(whole, wholes[whole], most) for whole in in_order(wholes)]
    return _Layout(found, columns, names, chart.within, labels.heading(chart.by), groups)


def _panel(whole: Key, points: list[Point], most: int) -> _Panel:
    kept = commonest(split(points, lambda point: point.category), most)
    return _Panel(whole, in_order(kept), [point for members in kept.values() for point in members])


def _panel_for_each_category(chart: Chart, points: list[Point], groups: list[Hashable]) -> _Layout:
    """Return the commonest categories, each with a bar for every one of the largest groups."""
    by_group = split(points, lambda point: point.group)
    by_size = sorted(groups, key=lambda group: -max(p.pieces or 0 for p in by_group[group]))
    largest = set(by_size[:_MOST_GROUPS])
    keys: list[Key] = [(group,) for group in groups if group in largest]
    categories = split(points, lambda point: point.whole + point.category)
    width = _LABEL_WIDTHS[1] if len(categories) == 1 else 36
    named = {key: labels.group_name(chart, key[0], by_group[key[0]]) for key in keys}
    names = labels.distinct(keys, named.__getitem__, width, 2 if len(keys) <= 24 else 1)
    columns = min(len(categories), 3)
    rows = max(1, int(_HEIGHT / (_PANEL_MARGIN + _BAR * len(keys))))
    found = [
        _Panel(
            category,
            keys,
            [p._replace(category=(p.group,), group=None) for p in members if p.group in largest],
        )
        for category, members in commonest(categories, columns * rows).items()
    ]
    heading = labels.heading([chart.group or ""])
    return _Layout(found, columns, names, (*chart.within, *chart.by), heading, same_labels=True)


def _omission(chart: Chart, layout: _Layout, shown: list[Point], points: list[Point]) -> str:
    groups = len({point.group for point in points})
    if layout.same_labels and groups > _MOST_GROUPS:
        which = f"those of the {_MOST_GROUPS} largest of the {groups:,} groups"
        which += ", in the commonest categories" if chart.by else ""
        return f"Shows {len(shown):,} of the {len(points):,} rows: {which}."
    return labels.omission(chart, shown, points, "rows" if chart.value else "categories")


def _axes_width(layout: _Layout) -> float:
    """Return roughly how many inches wide each panel is, without its labels."""
    text = LETTER * max(map(labels.width_of, layout.labels.values()))
    if layout.same_labels:
        return (WIDTH - text - 0.3) / layout.columns - 0.2
    return (WIDTH - 0.2) / layout.columns - text - 0.3


def _fill(index: int) -> dict[str, Any]:
    colour, hatch = FILLS[index]
    return {"facecolor": colour, "hatch": hatch, "edgecolor": SOFT, "linewidth": 0.4}


@dataclass
class _Drawing:
    """Draws panels that all have the same scale."""

    chart: Chart
    layout: _Layout
    shown: Sequence[Point]

    @property
    def shows_amounts(self) -> bool:
        return self.chart.amount not in (None, self.chart.value) and not self.chart.group

    def draw(self, axes: Axes, index: int, rows: int) -> None:
        layout, panel = self.layout, self.layout.panels[index]
        step, count = _cluster_height(layout.groups), len(layout.groups)
        thickness = _CLUSTERED_BAR / step if count > 1 else 0.72
        for point in panel.points:
            turn = layout.groups.index(point.group)
            y = panel.categories.index(point.category) + (turn - (count - 1) / 2) * thickness
            if point.value is not None:
                axes.barh(y, point.value, thickness, gid=point.id, **_fill(turn))
            if point.interval:
                axes.plot(point.interval, [y, y], "|-", color=INK, lw=0.8, ms=3.5, mew=0.8)
            end = max(0, point.value or 0, point.high or 0)
            axes.annotate(
                self._text(point), (end, y), (3, -0.5), "data", "offset points", va="center", size=7
            ).set_in_layout(False)
        leftmost = index % layout.columns == 0
        axes.set_yticks(range(len(panel.categories)), [layout.labels[c] for c in panel.categories])
        axes.tick_params("y", length=0, labelleft=leftmost or not layout.same_labels)
        axes.set_ylim(rows - 0.4, -0.6)
        if leftmost:
            axes.set_ylabel(labels.fitted(layout.heading, (step * rows + 0.4) / LETTER), color=SOFT)
        self._scale(axes)

    def _text(self, point: Point) -> str:
        text = labels.value_text(point, self.chart)
        if self.shows_amounts and point.amount is not None:
            return f"{text} ({labels.number(point.amount)})"
        return text

    def _scale(self, axes: Axes) -> None:
        """Set an axis that includes 0, and has room for the text after each bar."""
        width = _axes_width(self.layout)
        ends = [max(0, point.value or 0, point.high or 0) for point in self.shown]
        lowest = min(min(0, point.value or 0, point.low or 0) for point in self.shown)
        highest = max(ends) if max(ends) > lowest else 1
        rooms = (min(0.6, (len(self._text(p)) * LETTER + 0.05) / width) for p in self.shown)
        spans = ((end - lowest) / (1 - room) for end, room in zip(ends, rooms, strict=True))
        limit = max(highest, lowest + max(spans))
        whole = all((point.value or 0) % 1 == 0 for point in self.shown)
        locator = MaxNLocator(max(2, int(width / 0.6)), steps=[1, 2, 5, 10], integer=whole)
        last = min(limit, 100) if self.chart.unit == "%" and highest <= 100 else limit
        ticks = [float(x) + 0 for x in locator.tick_values(lowest, last) if lowest <= x <= last]
        axes.set_xticks(ticks, map(labels.number, ticks))
        axes.set_xlim(lowest, limit)
        axes.grid(axis="x")

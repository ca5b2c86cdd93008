"""Ranges of pitch, each over the range that it is compared with."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rameau import Chart, Pitch, RameauError, Table, UsageError
from rameau_plugins.engraving.charts import labels
from rameau_plugins.engraving.charts.points import Key, keys
from rameau_plugins.engraving.charts.style import DARK, LINE, PALE, SOFT, Caption, new_figure

_MOST_ROWS = 32
_MOST_BUNDLES = 12
_ROW, _BUNDLE = 0.25, 0.65
_TWO_PITCHES = re.compile(r"(.+?\d)\s*[-–]\s*(.+)")


class _Range(NamedTuple):
    low: Pitch
    high: Pitch
    reference: tuple[Pitch, Pitch] | None


def draw_ranges(chart: Chart, table: Table, caption: Caption) -> Figure:
    """Return a figure with a line for each row. If they are many, each category's are bundled."""
    ranges = _ranges(chart, table)
    several_wholes = len(set(keys(table, chart.within))) > 1
    named = (*chart.within, *chart.by) if several_wholes and len(table) <= _MOST_ROWS else chart.by
    rows = defaultdict(list)
    for key, found in zip(keys(table, named), ranges, strict=True):
        if found:
            rows[key].append(found)
    bundled = any(len(in_row) > 1 for in_row in rows.values())
    kept = set(
        sorted(rows, key=lambda k: -len(rows[k]))[: _MOST_BUNDLES if bundled else _MOST_ROWS]
    )
    shown = {key: in_row for key, in_row in rows.items() if key in kept}
    if not shown:
        raise UsageError("no row has a range to draw", hint="ask about scores that have notes")

    def label(key: Key) -> str:
        return labels.joined(key) + (f" ({len(shown[key]):,})" if bundled else "")

    names = labels.distinct(shown, label, 40)
    lines = max(name.count("\n") + 1 for name in names.values())
    height = len(shown) * (_BUNDLE if bundled else max(_ROW, LINE * lines + 0.05)) + 0.55
    count, omission = sum(map(len, shown.values())), ""
    if count < len(table):
        which = "those of the commonest names" if bundled else "the first that have a range"
        omission = f"Shows {count:,} of the {len(table):,} rows: {which}."
    legend: list[tuple[Artist, str]] = []
    if any(each.reference for in_row in shown.values() for each in in_row):
        legend.append((Line2D([], [], color=DARK, lw=3), "found"))
        legend.append((Patch(color=PALE), labels.heading([chart.beside or ""])))
    note = "Each thin line is a row of the table, highest first. Their number is in brackets."
    figure = new_figure(caption, height, omission, [note] if bundled else [], legend)
    axes = figure.add_subplot()
    for y, in_row in enumerate(shown.values()):
        _draw_row(axes, y, in_row)
    axes.set_yticks(range(len(shown)), names.values())
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.tick_params("y", length=0)
    axes.set_ylabel(labels.heading(named), color=SOFT)
    axes.set_xlabel(chart.axis or "Pitch (C4 is middle C)")
    _set_pitch_axis(axes, [each for in_row in shown.values() for each in in_row])
    return figure


def _ranges(chart: Chart, table: Table) -> list[_Range | None]:
    assert chart.interval
    references = table.column(chart.beside) if chart.beside else [None] * len(table)
    ranges: list[_Range | None] = []
    for (low, high), reference in zip(keys(table, chart.interval), references, strict=True):
        ends = _TWO_PITCHES.fullmatch(str(reference))
        beside = (_pitch(ends[1]), _pitch(ends[2])) if ends else None
        ranges.append(_Range(_pitch(low), _pitch(high), beside) if low and high else None)
    return ranges


def _pitch(text: object) -> Pitch:
    try:
        return Pitch.parse(str(text))
    except (ValueError, RameauError):
        hint = 'in the line "Drawn as ranges", name columns with pitches such as F#4'
        raise UsageError(f'"{text}" is no pitch, so it cannot be drawn', hint=hint) from None


def _draw_row(axes: Axes, y: int, ranges: Sequence[_Range]) -> None:
    """Draw some ranges one under another, and name the lowest and the highest pitch of all."""
    ranges = sorted(ranges, key=lambda each: (-each.high.midi, -each.low.midi))
    step = 0.8 / len(ranges)
    ys = [y - 0.4 + step * (n + 0.5) for n in range(len(ranges))]
    for low, high in dict.fromkeys(each.reference for each in ranges if each.reference):
        axes.barh(y, high.midi - low.midi, 0.88, low.midi, color=PALE)
    lows, highs = [each.low.midi for each in ranges], [each.high.midi for each in ranges]
    thickness = 3 if len(ranges) == 1 else max(0.15, min(1.5, 0.6 * 72 * _BUNDLE * step))
    cap = "round" if len(ranges) == 1 else "projecting"
    axes.hlines(ys, lows, highs, color=DARK, lw=thickness, capstyle=cap)
    lowest = min((each.low for each in ranges), key=lambda pitch: pitch.midi)
    for pitch, offset, side in (lowest, -4, "right"), (ranges[0].high, 4, "left"):
        place = (pitch.midi, y), (offset, -0.5), "data", "offset points"
        axes.annotate(str(pitch), *place, ha=side, va="center", size=7)


def _set_pitch_axis(axes: Axes, ranges: Sequence[_Range]) -> None:
    midi = [p.midi for each in ranges for p in (each.low, each.high, *(each.reference or ()))]
    margin = max(4, (max(midi) - min(midi)) // 9)
    span = range(min(midi) - margin, max(midi) + margin + 1)
    names = {0: "C", 7: "G"} if len(span) < 66 else {0: "C"}
    ticks = [n for n in span if n % 12 in names]
    axes.set_xticks(ticks, [f"{names[n % 12]}{n // 12 - 1}" for n in ticks])
    axes.set_xlim(span[0], span[-1])
    axes.grid(axis="x")

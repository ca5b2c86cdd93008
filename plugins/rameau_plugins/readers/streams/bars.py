"""The bars of one staff: its measures and, where it has none, those of its time signatures."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from music21 import bar, spanner, stream

from rameau import Meter, Place
from rameau.reading import (
    BarSplitter,
    ScoreBuilder,
    check_size,
    checked_meter,
    parse_bar_number,
)
from rameau.theory import bar_ticks
from rameau_plugins.readers.streams.contents import Contents

_STYLES = {
    **dict.fromkeys(("double", "heavy-heavy"), "double"),
    **dict.fromkeys(("final", "heavy"), "final"),
    **dict.fromkeys(("dashed", "dotted"), "dashed"),
    "none": "none",
}


class PartBars:
    def __init__(self, staff: Contents, staves: Sequence[Contents], builder: ScoreBuilder) -> None:
        self._staff, self._builder, self._bars = staff, builder, BarSplitter()
        meters = staff.meters or next((other.meters for other in staves if other.meters), [])
        self._meters = {each.start: _meter(each.item) for each in meters}
        self._changes = sorted(self._meters)
        self._endings = {
            id(measure): tuple(bracket.numberRange) or (1,)
            for bracket in staff.spanners
            if isinstance(bracket, spanner.RepeatBracket)
            for measure in _under(bracket, staff)
        }

    def split(self, end: int) -> BarSplitter:
        """Return the bars of the staff. One with no measures is barred up to the tick `end`."""
        measures, bars = sorted(self._staff.measures, key=lambda each: each.start), self._bars
        if not measures and _had_measures(self._staff.stream):
            message = "the stream has lost its measures, so bars are counted from its first note"
            self._builder.warn(message, "give it unflattened, to keep its upbeat and its voices")
        self._fill(measures[0].start if measures else end)
        numbered = len({each.item.number for each in measures}) > 1 or len(measures) == 1
        ends = [*(each.start for each in measures[1:]), self._staff.end]
        for (start, measure, _), stop in zip(measures, ends, strict=False):
            printed = parse_bar_number(measure.measureNumberWithSuffix()) if numbered else None
            left, right = measure.leftBarline, measure.rightBarline
            bars.add_barline(start, printed, _repeats(left, "end"), _repeats(left, "start"))
            self._set_meter(start)
            if (endings := self._endings.get(id(measure), ())) != bars.endings:
                bars.set_endings(endings, start)
            style = _STYLES.get(right.type) if right is not None else None
            bars.add_barline(stop, None, _repeats(right, "end"), _repeats(right, "start"), style)
            if numbered and not printed and bars.measures:
                bars.measures[-1].counted = False
        return bars

    def _set_meter(self, now: int) -> None:
        if index := bisect_right(self._changes, now):
            self._bars.set_meter(self._meters[self._changes[index - 1]], now)

    def _fill(self, end: int) -> None:
        """Add full bars up to a tick. A new time signature opens a bar."""
        bars = self._bars
        while (now := bars.bar_start) < end:
            self._set_meter(now)
            index = bisect_right(self._changes, now)
            full = now + bar_ticks(bars.meter, self._builder.resolution)
            bars.add_barline(min(full, end, *self._changes[index : index + 1]))
            check_size(Place(self._builder.path), bars=len(bars.measures))


def _meter(signature: Any) -> Meter:
    symbol = signature.symbol if signature.symbol in ("common", "cut") else None
    return checked_meter(signature.numerator, signature.denominator, symbol)


def _repeats(line: Any, direction: str) -> bool:
    return isinstance(line, bar.Repeat) and line.direction == direction


def _under(bracket: Any, staff: Contents) -> list[Any]:
    """Return the measures from the first to the last that a volta bracket names."""
    named = {id(measure) for measure in bracket.getSpannedElements()}
    found = [index for index, each in enumerate(staff.measures) if id(each.item) in named]
    return [each.item for each in staff.measures[found[0] : found[-1] + 1]] if found else []


def _had_measures(flat: Any) -> bool:
    return any(
        isinstance(origin, stream.Stream) and origin[stream.Measure].first() is not None
        for origin in flat.derivation.chain()
    )

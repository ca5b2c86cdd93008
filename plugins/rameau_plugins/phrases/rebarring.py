"""The same music in bars of half or twice the length. Composers differ in how they bar it."""

from collections.abc import Iterator
from dataclasses import replace

from rameau import Bar, BarMap, Meter
from rameau.theory import bar_ticks


def halved(bars: BarMap) -> BarMap:
    """Return 2/2 as 4/4, and each bar of 4/4, 6/8 or 12/8 as two."""
    return replace(bars, bars=tuple(_halves(bars)))


def _halves(bars: BarMap) -> Iterator[Bar]:
    for bar in bars:
        count, unit, _ = bar.meter
        if count == 2:
            yield bar._replace(meter=Meter(4, 2 * unit))
        elif count in (4, 6, 12):
            half = bar._replace(meter=Meter(count // 2, unit))
            middle = bar.start - bar.lead + bar_ticks(half.meter, bars.resolution)
            if bar.start < middle < bar.end:
                yield half._replace(end=middle, repeat_end=False, barline=None)
                yield half._replace(start=middle, lead=0, repeat_start=False)
            else:
                yield half if bar.end <= middle else half._replace(lead=bar.start - middle)
        else:
            yield bar


def doubled(bars: BarMap) -> BarMap:
    """Return 4/4 as 2/2, and two bars of 2/4, 3/4 or 6/8 as one, within each section."""
    found: list[Bar] = []
    waiting = False
    for bar in bars:
        count, unit, _ = bar.meter
        length, longer = bar_ticks(bar.meter, bars.resolution), Meter(2 * count, unit)
        goes_on = waiting and not (bar.lead or bar.repeat_start)
        waiting = False
        if goes_on and (found[-1].meter, found[-1].endings) == (longer, bar.endings):
            first = found.pop()
            found.append(
                first._replace(end=bar.end, repeat_end=bar.repeat_end, barline=bar.barline)
            )
        elif count in (2, 3, 6):
            found.append(bar._replace(meter=longer, lead=bar.lead and bar.lead + length))
            waiting = bar.end - bar.start == length and not (bar.repeat_end or bar.barline)
        else:
            found.append(
                bar._replace(meter=Meter(2, unit // 2)) if count == 4 and unit > 1 else bar
            )
    return replace(bars, bars=tuple(found))

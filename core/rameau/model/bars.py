"""The bar map, which turns time into bar and beat and back.

Time inside a piece is in integer ticks; the bar map's `resolution` is the ticks in a quarter note.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple


class Meter(NamedTuple):
    """A time signature. `symbol` is "common" or "cut" where it is printed as a C."""

    numerator: int
    denominator: int
    symbol: str | None = None

    @property
    def length(self) -> Fraction:
        """Quarter notes in a full bar."""
        return Fraction(4 * self.numerator, self.denominator)

    @property
    def beats(self) -> int:
        """Beats in a bar. 6/8, 6/4, 9/8 and 12/8 are in dotted beats; 3/8 is in three."""
        compound = self.numerator > 3 and self.numerator % 3 == 0
        return self.numerator // 3 if compound else self.numerator

    def strength(self, position: Fraction) -> Fraction:
        """Return the metrical weight of a point, given as a share of the full bar.

        The downbeat has 1, and each lower level half as much: in 4/4 the third beat has 1/2, the
        second and fourth 1/4, and the eighths between them 1/8. What lies on no level, as inside
        a triplet, has 1/64.
        """
        beat_levels = [2, 4] if self.beats == 4 else [self.beats] if self.beats > 1 else []
        levels = [1, *beat_levels, *([self.numerator] if self.numerator != self.beats else [])]
        while len(levels) < 6:
            levels.append(2 * levels[-1])
        depth = next((i for i, parts in enumerate(levels) if parts % position.denominator == 0), 6)
        return Fraction(1, 2**depth)

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"


COMMON_TIME = Meter(4, 4)


def bar_ticks(meter: Meter, resolution: int) -> int:
    """Return the length of a full bar, in ticks."""
    return 4 * resolution * meter.numerator // meter.denominator


@lru_cache(maxsize=8192)
def _beat_and_strength(meter: Meter, into: int, resolution: int) -> tuple[Fraction, Fraction]:
    """Return the beat and the metrical weight of a point so many ticks into a full bar."""
    share = Fraction(into * meter.denominator, 4 * meter.numerator * resolution)
    return 1 + share * meter.beats, meter.strength(share)


class Bar(NamedTuple):
    """The music between two bar lines. A bar split by a repeat sign is two of these."""

    start: int
    end: int
    number: int
    """As printed. A pickup is usually 0, and a number may be used twice."""
    meter: Meter
    lead: int = 0
    """Ticks of a full bar that are missing at its start: in a pickup or the end of a split bar."""
    suffix: str = ""
    """What the score writes after the number, as in 8a."""
    repeat_start: bool = False
    repeat_end: bool = False
    endings: tuple[int, ...] = ()
    """The passes on which it is played, if it stands under a volta bracket."""
    barline: str | None = None
    """The closing line, if not a plain one: "double", "final", "dashed" or "none"."""

    @property
    def name(self) -> str:
        return f"{self.number}{self.suffix}"


class Position(NamedTuple):
    """A point in the score as a musician names it. The first beat is 1."""

    bar: Bar
    beat: Fraction

    @property
    def on_beat(self) -> bool:
        return self.beat.denominator == 1

    def __str__(self) -> str:
        return f"bar {self.bar.name}, beat {float(self.beat):.3g}"


@dataclass(frozen=True)
class BarMap:
    """At least one bar, each starting where the one before it ends, the first at tick 0."""

    bars: tuple[Bar, ...]
    resolution: int

    @staticmethod
    def with_upbeats(bars: Iterable[Bar], resolution: int) -> "BarMap":
        """Return a bar map with each `lead` worked out, for formats that give only bar lengths.

        A short bar is an upbeat if it opens the piece or a section and another bar follows, or if
        it completes the short bar before it. Any other short bar starts on its downbeat.
        """
        listed = list(bars)
        missing = [bar_ticks(bar.meter, resolution) - (bar.end - bar.start) for bar in listed]
        for i, bar in enumerate(listed):
            if missing[i] <= 0:
                continue
            if i == 0:
                upbeat = len(listed) > 1
            elif bar.endings and listed[i - 1].endings not in ((), bar.endings):
                upbeat = False  # A second ending replaces the first; it does not follow it.
            else:
                before = listed[i - 1]
                completes = before.lead + before.end - before.start == missing[i]
                opens = bar.repeat_start or before.repeat_end or before.barline is not None
                closes = bar.repeat_end or bar.barline is not None or i + 1 == len(listed)
                upbeat = completes or (opens and not closes and listed[i + 1].number != bar.number)
            if upbeat:
                listed[i] = bar._replace(lead=missing[i])
        return BarMap(tuple(listed), resolution)

    @cached_property
    def _starts(self) -> list[int]:
        return [bar.start for bar in self.bars]

    @cached_property
    def jumps(self) -> dict[int, int]:
        """For the start of each later ending, the start of the first ending, which it replaces."""
        jumps: dict[int, int] = {}
        first = 0
        for before, bar in zip((None, *self.bars), self.bars, strict=False):
            if before and bar.endings > before.endings > ():
                jumps[bar.start] = first
            elif bar.endings and not (before and before.endings == bar.endings):
                first = bar.start
        return jumps

    def index_at(self, tick: int) -> int:
        """Return the index in `bars` of the bar that holds a tick."""
        return bisect_right(self._starts, tick, 1) - 1

    def bar_at(self, tick: int) -> Bar:
        return self.bars[bisect_right(self._starts, tick, 1) - 1]

    def full_bar_at(self, tick: int) -> int:
        """Return the ticks in a full bar of the metre that is in force at a tick."""
        return bar_ticks(self.bar_at(tick).meter, self.resolution)

    def position(self, tick: int) -> Position:
        bar = self.bar_at(tick)
        into = tick - bar.start + bar.lead
        return Position(bar, _beat_and_strength(bar.meter, into, self.resolution)[0])

    def strength(self, tick: int) -> Fraction:
        """Return the metrical weight of a moment; see `Meter.strength`."""
        bar = self.bar_at(tick)
        return _beat_and_strength(bar.meter, tick - bar.start + bar.lead, self.resolution)[1]

    def onset(self, number: int, beat: Fraction | int = 1) -> Fraction:
        """Return the onset, in quarter notes, of a beat in the first such bar that has it."""
        for bar in self.bars:
            if bar.number == number:
                into = (beat - 1) * bar.meter.length / bar.meter.beats * self.resolution
                if bar.start <= (tick := bar.start - bar.lead + into) < bar.end:
                    return tick / self.resolution
        raise ValueError(f"the piece has no beat {beat} in a bar {number}")

    def __iter__(self) -> Iterator[Bar]:
        return iter(self.bars)

    def __len__(self) -> int:
        return len(self.bars)

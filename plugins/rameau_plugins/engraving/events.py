"""What is drawn in one layer of one bar: notes, chords, rests and gaps, beamed and bracketed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby

from rameau import Bar, Pitch, Value, Written
from rameau.reading import value_of

_LONGEST, _SHORTEST = Fraction(16), Fraction(1, 64)
_EIGHTH = Value(Fraction(1, 2))


@dataclass(eq=False)
class Tone:
    """A note head, or a part of one that bar lines or its length force into tied values."""

    head: Written
    pitch: Pitch
    name: str
    """Unique in the score."""
    tied_from: "Tone | None" = None
    tied_to: "Tone | None" = None
    accidental: bool = False
    resumes: bool = False
    """Whether it opens a later ending, and is tied from the bar before the first."""


@dataclass(eq=False)
class Event:
    start: int
    end: int
    value: Value | None
    """`None` for a rest of a whole bar."""
    staff: int
    name: str
    heads: Sequence[Written] = ()
    """The written notes or rest. A gap has none."""
    tones: list[Tone] = field(default_factory=list)
    beam: str | None = None
    """"begin", "continue" or "end"."""
    opens_tuplet: bool = False
    closes_tuplet: bool = False
    numbered: bool = False
    """Whether the tuplet that it opens shows its number."""
    bracketed: bool = False
    slur_to: "Event | None" = None
    slur_from: "Event | None" = None

    @property
    def grace(self) -> bool:
        return self.start == self.end

    @property
    def tuplet(self) -> tuple[int, int] | None:
        return self.value.tuplet if self.value and not self.grace else None

    @property
    def fermata(self) -> bool:
        return any(head.fermata and head.end == self.end for head in self.heads)

    @property
    def lyrics(self) -> tuple[str, ...]:
        return next((h.lyrics for h in self.heads if h.lyrics and h.start == self.start), ())


def is_printable(value: Value) -> bool:
    plain = (value.base.numerator * value.base.denominator).bit_count() == 1
    return plain and _SHORTEST <= value.base <= _LONGEST and value.dots <= 4


def note_values(length: Fraction, written: Value | None = None) -> list[Value]:
    """Return note values that add up to `length` quarter notes, preferring the written one."""
    for single in written, value_of(length):
        if single and single.length == length and is_printable(single):
            return [single]
    odd = length.denominator // (length.denominator & -length.denominator)
    normal = 1 << odd.bit_length() - 1
    found: list[Value] = []
    left, base = length * odd / normal, Fraction(4)
    while left >= _SHORTEST and (left / _SHORTEST).denominator == 1:
        while base > left:
            base /= 2
        dots = int(left >= base * 3 / 2 > 3 * _SHORTEST)
        found.append(Value(base, dots, (odd, normal) if odd > 1 else None))
        left -= found[-1].length * odd / normal
    ratio = Fraction(1, 8) / length
    return [Value(Fraction(1, 8), 0, (ratio.numerator, ratio.denominator))] if left else found


def mark_groups(events: Sequence[Event], bar: Bar, resolution: int) -> None:
    """Mark the tuplets and the beams of one layer. No beam crosses the edge of a tuplet."""
    first = True
    for run in _tuplets([event for event in events if not event.grace], resolution):
        if not run[0].tuplet:
            _beam_by_beat(run, bar, resolution)
            continue
        _beam(run)
        marked = any(head.tuplet_start for head in run[0].heads)
        run[0].opens_tuplet = run[-1].closes_tuplet = True
        run[0].numbered = (marked or first) and any(event.heads for event in run)
        run[0].bracketed = run[0].numbered and not all(event.beam for event in run)
        first = False
    beamed = False
    for grace, same in groupby(events, lambda event: event.grace):
        notes = list(same)
        if grace and not beamed:
            _beam(notes)
        beamed = notes[-1].beam in ("begin", "continue")


def _tuplets(events: Sequence[Event], resolution: int) -> Iterator[list[Event]]:
    """Yield runs of events in one ratio. An unmarked tuplet ends once its length is a plain one."""
    run: list[Event] = []
    for event in events:
        if run and (event.tuplet != run[0].tuplet or (event.tuplet and _marked(event, "start"))):
            yield run
            run = []
        run.append(event)
        if not event.tuplet:
            continue
        plain = Fraction(event.end - run[0].start, resolution).denominator.bit_count() == 1
        if _marked(event, "stop") or (plain and not _marked(run[0], "start")):
            yield run
            run = []
    if run:
        yield run


def _marked(event: Event, edge: str) -> bool:
    return any(getattr(head, f"tuplet_{edge}") for head in event.heads)


def _beam_by_beat(events: Sequence[Event], bar: Bar, resolution: int) -> None:
    """Beam events by the beat. In common and cut time, plain eighths go by half bars."""
    meter = bar.meter
    beat = meter.length / meter.beats
    if beat < 1:
        beat = meter.length if meter.numerator <= 3 else 2 * beat
    elif beat > Fraction(3, 2):
        beat = Fraction(1)
    halves = meter.denominator == 2 or meter[:2] == (4, 4)

    def cells(within: Sequence[Event], length: Fraction) -> Iterator[list[Event]]:
        ticks, parts, zero = length.numerator * resolution, length.denominator, bar.start - bar.lead
        for _, cell in groupby(within, lambda event: (event.start - zero) * parts // ticks):
            yield list(cell)

    for cell in cells(events, Fraction(2) if halves else beat):
        even = len(cell) == 4 and all(e.tones and e.value == _EIGHTH for e in cell)
        for part in [cell] if even or not halves else cells(cell, beat):
            _beam(part)


def _beam(events: Sequence[Event]) -> None:
    for flagged, same in groupby(events, lambda e: bool(e.tones and e.value and e.value.base < 1)):
        run = list(same)
        if flagged and len(run) > 1:
            for event in run:
                event.beam = "continue"
            run[0].beam, run[-1].beam = "begin", "end"

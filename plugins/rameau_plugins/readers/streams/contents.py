"""What is on one staff of a stream, each thing with its time from the start of the score."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from music21 import clef, harmony, instrument, key, meter, note, spanner, stream

from rameau.reading import FINE_RESOLUTION, NotationError, fine_ticks


class Timed(NamedTuple):
    start: int
    item: Any
    voice: int = 0
    """Which of its measure's voices it is in."""
    measure: int | None = None
    """The index of the measure that it is in."""

    @property
    def end(self) -> int:
        return self.start + ticks(self.item.duration.quarterLength)


@lru_cache(maxsize=4096)
def ticks(quarters: float | Fraction) -> int:
    """Return an offset or a length in fine ticks. music21's floats are exact."""
    if quarters < 0:
        raise NotationError("something has a negative offset or length", "start the stream at 0")
    whole, part = divmod(Fraction(quarters), 1)
    return whole * FINE_RESOLUTION + fine_ticks(part)


def is_label(item: Any) -> bool:
    """Return whether something is a chord symbol or a numeral that is printed and not played."""
    return isinstance(item, harmony.Harmony) and not item.writeAsChord


@dataclass
class Contents:
    stream: Any
    notes: list[Timed] = field(default_factory=list)
    """Notes, chords and rests."""
    measures: list[Timed] = field(default_factory=list)
    meters: list[Timed] = field(default_factory=list)
    spanners: list[Any] = field(default_factory=list)
    signs: list[Timed] = field(default_factory=list)
    """All else."""

    @staticmethod
    def of_staves(score: Any) -> list["Contents"]:
        """Return the contents of each part, from the top down.

        A stream with no parts is one staff. So are any notes that lie beside the parts.
        """
        inner = score.getElementsByClass(stream.Stream)
        parts = [each for each in inner if not isinstance(each, stream.Measure | stream.Voice)]
        in_turn = len({score.elementOffset(part) for part in parts}) > 1
        if in_turn and not any(isinstance(part, stream.Part) for part in parts):
            parts = []  # Plain streams that were appended to one another are sections.
        loose = Contents(score)
        if isinstance(score, stream.Measure):
            loose._add_lone_measure(score)
        loose._gather(score, 0, 0, {id(part) for part in parts})
        staves = []
        for part in parts:
            staff = Contents(part, meters=[*loose.meters], spanners=[*loose.spanners])
            if not loose.notes:
                staff.signs += loose.signs
            staff._gather(part, ticks(score.elementOffset(part)), 0, set())
            staves.append(staff)
        return [*staves, loose] if loose.notes or not staves else staves

    @property
    def has_pitches(self) -> bool:
        return any(each.item.pitches for each in self.notes)

    @property
    def end(self) -> int:
        return max((each.end for each in (*self.notes, *self.measures[-1:])), default=0)

    def _add_lone_measure(self, measure: Any) -> None:
        """Add a measure that is given without its part, and the signs that are in force there."""
        self.measures.append(Timed(0, measure))
        if (signature := measure.getContextByClass(meter.TimeSignature)) is not None:
            self.meters.append(Timed(0, signature))
        for kind in clef.Clef, key.KeySignature, instrument.Instrument:
            if (sign := measure.getContextByClass(kind)) is not None:
                self.signs.append(Timed(0, sign))

    def _gather(self, container: Any, start: int, voice: int, skipped: set[int]) -> None:
        voices = 0
        barred = self.measures and isinstance(container, stream.Measure | stream.Voice)
        measure = len(self.measures) - 1 if barred else None
        for item in container.elements:
            offset = ticks(container.elementOffset(item))
            timed = Timed(start + offset, item, voice, measure)
            if isinstance(item, note.GeneralNote) and not is_label(item):
                self.notes.append(timed)
            elif isinstance(item, stream.Voice):
                self._gather(item, timed.start, voices, skipped)
                voices += 1
            elif isinstance(item, stream.Stream):
                if isinstance(item, stream.Measure):
                    self.measures.append(timed)
                if id(item) not in skipped:
                    self._gather(item, timed.start, voice, skipped)
            elif isinstance(item, meter.TimeSignature):
                self.meters.append(timed)
            elif isinstance(item, spanner.Spanner):
                self.spanners.append(item)
            else:
                self.signs.append(timed)

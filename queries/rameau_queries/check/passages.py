"""A stretch of music that is heard as one chord, and which of its notes are non-chord tones."""

from bisect import bisect_left
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from rameau import Note, Piece, PitchClass, Segment
from rameau.theory import departure, move, neighbours
from rameau_queries.check.naming import is_complete, plain_chord

_STEPS = "up", "down"
_BLOCK = 3  # Notes that are struck together in a block chord.


@dataclass(frozen=True)
class Passage:
    """What sounds from one tick up to another, in a piece whose voices are lines."""

    piece: Piece
    start: int
    end: int

    @cached_property
    def segments(self) -> Sequence[Segment]:
        return self.piece.segments_between(self.start, self.end)

    @cached_property
    def notes(self) -> list[Note]:
        """In the order in which they are first heard, and then from the bass up."""
        return list({n.number: n for segment in self.segments for n in segment.notes}.values())

    @cached_property
    def pitch_classes(self) -> set[PitchClass]:
        return {note.pitch.pitch_class for note in self.notes}

    @cached_property
    def times(self) -> dict[int, int]:
        """For each pitch class number that is heard, the ticks of all its notes together."""
        times: dict[int, int] = {}
        for note in self.notes:
            tone = note.pitch.midi % 12
            times[tone] = times.get(tone, 0) + self.time_in(note)
        return times

    @property
    def earlier_in_bar(self) -> Sequence[Segment]:
        """The segments of its bar that come before it. Of an overlong bar, only a full bar's."""
        bars = self.piece.bars
        start = max(bars.bar_at(self.start).start, self.start - bars.full_bar_at(self.start))
        return self.piece.segments_between(start, self.start)

    @property
    def beats(self) -> float:
        return (self.end - self.start) / beat_ticks(self.piece, self.start)

    @property
    def is_last(self) -> bool:
        return self.end >= self.piece.segments[-1].end

    def share_of(self, tones: Container[int]) -> float:
        """Return the share of the notes' time that is in some pitch class numbers."""
        inside = sum(time for tone, time in self.times.items() if tone in tones)
        return inside / sum(self.times.values())

    def has_block_chord_at(self, tick: int) -> bool:
        """Return whether one of the segments begins at a tick, and `is_block_chord`."""
        index = bisect_left(self.segments, tick, key=lambda segment: segment.start)
        found = self.segments[index : index + 1]
        return any(s.start == tick and is_block_chord(s, self.piece) for s in found)

    def time_in(self, item: Note | Segment) -> int:
        """Return the ticks for which a note or a segment sounds during the passage."""
        return min(item.end, self.end) - max(item.start, self.start)

    def strays(self, tones: Container[int], strict: bool) -> list[Note]:
        """Return the notes that are neither in a chord nor non-chord tones that resolve.

        `tones` are the chord's pitch class numbers. If `strict`, as where the notes make another
        plain chord, a note that never gives way to a chord tone is not excused as a suspension.
        """
        foreign = (note for note in self.notes if note.pitch.midi % 12 not in tones)
        return [note for note in foreign if not self._is_ornament(note, tones, strict)]

    def _is_ornament(self, note: Note, tones: Container[int], strict: bool) -> bool:
        first, before = self._beyond_repeats(note, 0)
        last, after = self._beyond_repeats(note, 1)
        approach = "same" if first.start < self.start else move(before, first)
        leaving, accented = move(last, after), first.start <= self.start
        if accented and last.end >= self.end:
            held_briefly = self.beats < 1 and ("same" in (approach, leaving) or last.end > self.end)
            excused = not strict and (held_briefly or self._gives_way(last, approach))
            return excused or self._leans(last, tones) or self._is_pedal(note, approach)
        is_later = first.start > self.segments[0].start
        if "leap" in (approach, leaving) and is_later and self.has_block_chord_at(first.start):
            return False  # It belongs to another chord, which does more than pass.
        if accented and (approach, leaving) == ("same", "up") and self._is_fourth(note):
            return False  # A suspended fourth must fall.
        if leaving in _STEPS:
            short = 2 * (last.end - first.start) <= self.end - self.start
            return approach in (*_STEPS, "same") or last.end < self.end or short
        escapes = approach in _STEPS and (
            after or last.end - first.start < beat_ticks(self.piece, first.start)
        )
        if not accented and (leaving == "same" or escapes or last.end > self.end):
            return True  # An anticipation or an escape note.
        later = self.piece.next_note(after) if after else None
        resolves_late = later and later.start <= self.end and move(last, later) in _STEPS
        return bool(resolves_late) or self._is_pedal(note, approach)

    def _is_fourth(self, note: Note) -> bool:
        return (note.pitch - self.segments[0].bass).simple.steps == 3

    def _leans(self, note: Note, tones: Container[int]) -> bool:
        """Return whether a sixth or a fourth falls into the chord after it, over one bass."""
        after, bass = neighbours(note, self.piece)[1], self.segments[-1].bass
        if not (after and after.start == self.end and after.pitch.midi % 12 in tones):
            return False
        [then] = self.piece.segments_between(self.end, self.end + 1)
        is_held = then.bass.pitch_class == bass.pitch_class
        return (
            is_held and move(note, after) == "down" and (note.pitch - bass).simple.steps in (3, 5)
        )

    def _is_pedal(self, note: Note, approach: str | None) -> bool:
        """Return whether a note is the bass, held on from an earlier chord and into a later one."""
        if approach != "same":
            return False
        heard = self.piece.segments_between(max(note.start, self.start), min(note.end, self.end))
        is_lowest = any(segment.notes[0] is note for segment in heard)
        return is_lowest and departure(self.piece, note)[0].end > self.end

    def _gives_way(self, note: Note, approach: str | None) -> bool:
        """Return whether a note is a suspension or a short passing note, resolved a chord later."""
        last, after = departure(self.piece, note)
        if approach == "same":
            return move(last, after) == "down"
        leaving = move(note, after)
        if self.beats < 1:
            return leaving in _STEPS and approach in _STEPS
        return self.beats == 1 and leaving == approach in _STEPS

    def _beyond_repeats(self, note: Note, side: int) -> tuple[Note, Note | None]:
        """Return a note's first (side 0) or last repetition here, and the note beyond that."""
        known, walked = self._run_ends, []
        while (note.number, side) not in known:
            walked.append(note)
            other = neighbours(note, self.piece)[side]
            if other and other.pitch == note.pitch and self.time_in(other) > 0:
                note = other
            else:
                known[note.number, side] = note, other
        found = known[note.number, side]
        known.update(((each.number, side), found) for each in walked)
        return found

    @cached_property
    def _run_ends(self) -> dict[tuple[int, int], tuple[Note, Note | None]]:
        """The answers of `_beyond_repeats`, so that a long run of one note is walked only once."""
        return {}


def beat_ticks(piece: Piece, tick: int) -> int:
    """Return the length of a beat at a tick."""
    return piece.bars.full_bar_at(tick) // piece.bars.bar_at(tick).meter.beats


def is_block_chord(segment: Segment, piece: Piece) -> bool:
    """Return whether a whole plain chord is struck on a beat, and held for a beat or more."""
    chord = plain_chord(segment) if len(segment.struck) >= _BLOCK else None
    if not (chord and is_complete(chord, segment) and piece.position(segment).on_beat):
        return False
    return segment.end - segment.start >= beat_ticks(piece, segment.start)

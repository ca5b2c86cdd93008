"""Which note of each clash is the dissonant one, and how its line treats it. No key is used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rameau.model.note import Note
from rameau.model.piece import Piece
from rameau.model.segment import Segment
from rameau.model.steps import neighbours

SUSPENSION, OTHER = "suspension", "other"

_SECOND, _FOURTH, _FIFTH, _SEVENTH = 1, 3, 4, 6  # In steps.
_MOST_ORNAMENTS = 3  # Notes between a suspension and its resolution.
_IN_A_TUPLET = 1 / 64  # The strength of a moment that no division of the beat reaches.

# How well a reading explains a clash. Of two notes, the one with the better reading is dissonant.
_UNEXPLAINED, _DOUBTFUL, _BY_STEP, _PREPARED = range(4)


class Dissonance(NamedTuple):
    """A dissonant note."""

    note: Note
    start: int
    """The tick of the clash. That of a suspension is inside its note."""
    kind: str
    """passing, neighbour, suspension, anticipation, cambiata or other."""
    against: Note
    """The note that it clashes with: of several, the lowest."""
    resolution: Note | None = None
    """The step below a suspension, after any ornament."""


class _Reading(NamedTuple):
    rank: int
    dissonance: Dissonance


def find_dissonances(piece: Piece, quality: bool = False) -> Sequence[Dissonance]:
    """Return each dissonant note of `piece.in_parts` once, in order of time and of the lines.

    Seconds and sevenths are dissonant, and fourths above the lowest note. With `quality`, so is a
    diminished or augmented fifth above it.
    """
    piece, name = piece.in_parts, f"dissonances {quality}"
    if name not in piece.memo:
        piece.memo[name] = _Classifier(piece).dissonances(quality)
    found: list[Dissonance] = piece.memo[name]
    return found


def _clashes(segment: Segment, quality: bool) -> Iterator[tuple[Note, Note]]:
    """Yield the dissonant pairs that begin with a segment, each with its lower note first."""
    notes, now, bass = segment.notes, segment.start, segment.notes[0].pitch.fifths
    for index, lower in enumerate(notes, 1):
        position, is_bass = lower.pitch.position, lower.pitch.fifths == bass
        for upper in notes[index:]:
            steps = (upper.pitch.position - position) % 7
            false_fifth = quality and steps == _FIFTH and upper.pitch.fifths != bass + 1
            clash = steps in (_SECOND, _SEVENTH) or (is_bass and (steps == _FOURTH or false_fifth))
            if clash and now in (lower.start, upper.start):
                yield lower, upper


def _steps(before: Note | None, after: Note | None) -> int | None:
    return after.pitch.position - before.pitch.position if before and after else None


def _length(note: Note) -> int:
    return note.end - note.start


class _Classifier:
    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._strength = cache(lambda tick: float(piece.bars.strength(tick)))
        self._found: dict[Note, Dissonance] = {}

    def dissonances(self, quality: bool) -> list[Dissonance]:
        for segment in self._piece.held_segments():
            if pairs := list(_clashes(segment, quality)):
                self._judge(pairs, segment.start)
        found = (each for each in self._found.values() if not self._is_repetition(each))
        return sorted(found, key=lambda x: (x.start, x.note.written[0].voice))

    def _is_repetition(self, dissonance: Dissonance) -> bool:
        """Return whether a note only strikes again a dissonance that is counted already."""
        note = dissonance.note
        before = neighbours(note, self._piece)[0]
        earlier = self._found.get(before) if before and before.pitch == note.pitch else None
        if not earlier or earlier.kind == "anticipation" or dissonance.start > note.start:
            return False
        return earlier.against.pitch == dissonance.against.pitch

    def _judge(self, pairs: Sequence[tuple[Note, Note]], now: int) -> None:
        """Explain the clashes of one moment by as few dissonant notes as will do.

        Of equal readings, that of the note with more clashes wins, then the shorter, the higher.
        """
        clashes = Counter(note.number for pair in pairs for note in pair)
        both_ways = (
            self._reading(*x, now) for low, high in pairs for x in ((high, low), (low, high))
        )

        def merit(reading: _Reading) -> tuple[int, ...]:
            note = reading.dissonance.note
            return reading.rank, clashes[note.number], -_length(note), note.pitch.midi

        for rank, new in sorted(filter(None, both_ways), key=merit, reverse=True):
            old, other = self._found.get(new.note), self._found.get(new.against)
            if other and (other.start == now or rank < _BY_STEP):
                continue
            if not old or (new.kind == SUSPENSION and old.start == old.note.start < now):
                self._found[new.note] = new

    def _reading(self, note: Note, against: Note, now: int) -> _Reading | None:
        """Return how a note could be the dissonance, or `None` if it cannot.

        In the inner lines of a free texture only a clear kind counts, and none in a broken chord.
        """
        if note.voice.kind == "inner" and self._piece.is_held(note):
            return None
        reading = self._melodic_reading(note, against, now)
        inner = "inner" in (note.voice.kind, against.voice.kind)
        return None if reading and inner and reading.rank < _BY_STEP else reading

    def _melodic_reading(self, note: Note, against: Note, now: int) -> _Reading | None:
        if note.start < now:
            return self._as_suspension(note, against, now)
        before, after = neighbours(note, self._piece)
        approach, departure = _steps(before, note), _steps(note, after)
        if approach == 0 and (suspension := self._as_suspension(note, against, now)):
            return suspension
        if departure == -1 and self._is_syncopated(note):  # As the "consonant fourth" is.
            return _Reading(_BY_STEP, Dissonance(note, now, SUSPENSION, against, after))
        if approach not in (1, -1):
            return _Reading(_UNEXPLAINED, Dissonance(note, now, OTHER, against))
        kinds = {approach: "passing", -approach: "neighbour", 2 * approach: "cambiata"}
        if self._strength(now) < self._strength(note.end) and against.end <= note.end:
            kinds[0] = "anticipation"
        kind = OTHER if departure is None else kinds.get(departure, OTHER)
        outlasts = against.start == now and against.end < note.end
        rank = _DOUBTFUL if kind == OTHER or outlasts else _BY_STEP
        return _Reading(rank, Dissonance(note, now, kind, against))

    def _as_suspension(self, note: Note, against: Note, now: int) -> _Reading | None:
        """Return the reading of a held or repeated note as a suspension, if it resolves."""
        resolution = self._resolution(note, now) if against.start == now < note.end else None
        if not resolution:
            return None
        suspension = Dissonance(note, now, SUSPENSION, against, resolution)
        weight, next_weight = self._strength(now), self._strength(note.end)
        in_triple_time = weight == next_weight and self._piece.bars.position(now).on_beat
        # On the dot of an accented note, a note as short as the dot more likely passes.
        on_the_dot = weight < self._strength(note.start) and against.end <= note.end
        if (weight > next_weight and not on_the_dot) or (
            in_triple_time and against.end >= note.end
        ):
            return _Reading(_PREPARED, suspension)
        possible = note.start < now and against.end >= note.end
        return _Reading(_DOUBTFUL, suspension) if possible else None

    def _is_syncopated(self, note: Note) -> bool:
        start, middle = self._strength(note.start), self._strength((note.start + note.end) // 2)
        return start > _IN_A_TUPLET and middle > max(start, self._strength(note.end))

    def _resolution(self, note: Note, now: int) -> Note | None:
        """Return the step below a note, if only repetitions and short notes come before it."""
        after: Note | None = note
        for _ in range(_MOST_ORNAMENTS + 1):
            after = after and neighbours(after, self._piece)[1]
            steps = _steps(note, after)
            if steps == -1:
                return after
            if not after or (steps and _length(after) > note.end - now):
                break
        return None

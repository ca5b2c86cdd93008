"""The moments at which lines arrive as they do in a cadence, and the role of each line."""

from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from rameau import Note, Piece, PitchClass, Segment
from rameau.theory import SUSPENSION, find_dissonances

EVADED = "evaded"

_MOST_ORNAMENTS = 5  # Notes between the suspension of a cantizans and its arrival.
_FOURTH, _FIFTH = 3, 4  # In steps.


class Arrival(NamedTuple):
    """A possible cadence."""

    segment: Segment
    final: PitchClass
    type: str
    roles: dict[str, Note]
    """The note on which the cantizans, the tenorizans and the bassizans arrive, if each does."""
    suspended: bool
    """Whether a suspension prepares the cantizans."""


class _Move(NamedTuple):
    note: Note
    before: Note

    @property
    def steps(self) -> int:
        return self.note.pitch.position - self.before.pitch.position


def arrivals(piece: Piece) -> list[Arrival]:
    """Return the fullest reading of each moment that could be a cadence.

    One that arrives alike in a first and a second ending is written once, and is in the first.
    """
    suspensions = {each.note for each in find_dissonances(piece) if each.kind == SUSPENSION}
    found: dict[int, Arrival] = {}
    for previous, segment in pairwise(piece.segments):
        now, fork = segment.start, piece.bars.jumps.get(segment.start)
        if fork is not None:
            previous = next(iter(piece.segments_between(fork - 1, fork)), previous)
        by_final: dict[int, list[_Move]] = {}
        for note in segment.notes if _can_close(segment, piece) else ():
            if note.start == now and (move := _move(note, piece)):
                by_final.setdefault(note.pitch.fifths, []).append(move)
        readings = [_reading(x, previous, segment, piece, suspensions) for x in by_final.values()]
        best = max(filter(None, readings), key=_completeness, default=None)
        if best and not (fork in found and found[fork].final == best.final):
            found[now] = best
    return list(found.values())


def _can_close(segment: Segment, piece: Piece) -> bool:
    """Return whether a moment is on a beat, or else is one at which several lines strike."""
    struck = sum(note.start == segment.start for note in segment.notes)
    return struck > 1 or (struck == 1 and piece.bars.position(segment.start).on_beat)


def struck_bass(segment: Segment) -> Note | None:
    """Return the lowest note of a segment, if a line strikes it there."""
    lowest = segment.notes[0].pitch.midi
    return next(
        (n for n in segment.notes if n.pitch.midi == lowest and n.start == segment.start), None
    )


def _completeness(arrival: Arrival) -> tuple[bool, ...]:
    on_the_bass = arrival.segment.bass.pitch_class == arrival.final
    return arrival.type != EVADED, arrival.suspended, on_the_bass, len(arrival.roles) > 1


def _move(note: Note, piece: Piece) -> _Move | None:
    """Return how a line reaches a note, passing over a short anticipation of it."""
    before = piece.joined_note(note)
    if before and before.pitch.midi == note.pitch.midi and (earlier := piece.joined_note(before)):
        length = before.end - before.start
        if length < min(note.end - note.start, earlier.end - earlier.start):
            before = earlier
    return before and _Move(note, before)


def _reading(
    moves: Sequence[_Move],
    previous: Segment,
    segment: Segment,
    piece: Piece,
    suspensions: Container[Note],
) -> Arrival | None:
    """Return the cadence that some lines make by reaching one note name, if they make any."""
    final, bass = moves[0].note.pitch, struck_bass(segment)
    rising = [move.note for move in moves if move.steps == 1 or _is_under_third(move, piece)]
    falling = [move for move in moves if move.steps == -1]
    suspended = [note for note in rising if _is_suspended(note, piece, suspensions)]
    roles = {"cantizans": (suspended or rising)[-1]} if rising else {}
    if falling:
        roles["tenorizans"] = falling[0].note
    bass_from = (previous.bass.position - final.position) % 7
    if bass and bass.pitch.fifths != final.fifths:
        bass = None
    # The line that had the fifth may leap an octave, and leave the bass to the tenorizans.
    from_fifth = [note for note in segment.notes if note.voice == previous.notes[0].voice]
    bassizans = next(iter(from_fifth), None) if bass in roles.values() else bass
    if bassizans and bass_from == _FIFTH and roles:
        kind, roles["bassizans"] = "authentic", bassizans
    elif rising and falling and falling[0].before.pitch.midi - falling[0].note.pitch.midi == 1:
        kind = "Phrygian"
    elif rising and falling:
        kind = EVADED if bass_from == _FIFTH and not bass else "clausula vera"
    elif bass and (bass_from == _FOURTH or _fills_in_a_fourth(bass, piece)):
        return Arrival(segment, final.pitch_class, "plagal", {"bassizans": bass}, False)
    elif suspended:
        kind = EVADED
    else:
        return None
    return Arrival(segment, final.pitch_class, kind, roles, bool(suspended))


def _fills_in_a_fourth(note: Note, piece: Piece) -> bool:
    """Return whether a line falls a fourth to a note, with one or two short notes on the way."""
    before, passing = piece.joined_note(note), 0
    while before and 0 < before.pitch.position - note.pitch.position < _FOURTH:
        passing, before = passing + before.end - before.start, piece.joined_note(before)
    if not before or before.pitch.position - note.pitch.position != _FOURTH:
        return False
    return 2 * passing <= min(before.end - before.start, note.end - note.start)


def _is_under_third(move: _Move, piece: Piece) -> bool:
    """Return whether a line falls from the step below its goal, and leaps to it: the Landini."""
    earlier = piece.joined_note(move.before) if move.steps == 2 else None
    return bool(earlier and earlier.pitch.position == move.note.pitch.position - 1)


def _is_suspended(note: Note, piece: Piece, suspensions: Container[Note]) -> bool:
    """Return whether a line has come from a suspension on a note's pitch, by the steps below it."""
    before: Note | None = note
    for _ in range(_MOST_ORNAMENTS + 1):
        before = before and piece.joined_note(before)
        if not before or not 0 <= note.pitch.position - before.pitch.position <= 2:
            break
        if before.pitch.position == note.pitch.position and before in suspensions:
            return True
    return False

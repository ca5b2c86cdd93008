from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Interval, Note, Piece, Voice
from rameau_queries.voice_leading.octaves import octaves_in_lines
from rameau_queries.voice_leading.voices import lines_of

_DIRECTIONS = {1: "up", 0: "same", -1: "down"}


class Leap(NamedTuple):
    notes: tuple[Note, ...]
    voice: Annotated[Voice, "The voice that moves"]
    direction: Annotated[str, "up, down or same"]
    interval: Annotated[Interval, "Its size, without direction: P8 is not P1"]
    semitones: Annotated[int, "Its size, negative downwards"]
    pitches: Annotated[tuple[Note, Note], "The pitch left and the pitch reached"]
    fermata: Annotated[bool, "Whether the note left has a fermata"]


def leaps(
    piece: Piece,
    *,
    smallest: Annotated[int, "The smallest interval to count: 3 for a third", range(1, 30)] = 1,
) -> Iterator[Leap]:
    """The melodic intervals of each line, steps and repetitions included.

    A tie is no repetition, and no interval is counted across a rest. A line in octaves counts
    once. The place is that of the note reached.
    Counted by direction, interval, within voice.
    """
    piece = lines_of(piece, fewest=1)
    doubling = octaves_in_lines(piece)
    for note in piece.notes:
        before = None if note in doubling else piece.joined_note(note)
        before = doubling.get(before, before) if before else None
        if before and abs(note.pitch.position - before.pitch.position) + 1 >= smallest:
            yield leap(before, note)


def leap(before: Note, note: Note) -> Leap:
    """Return the row for the move from one note to the next."""
    move = note.pitch - before.pitch
    direction = _DIRECTIONS[move.direction]
    size = -move if direction == "down" else move
    notes, pitches = (note, before), (before, note)
    return Leap(notes, note.voice, direction, size, move.semitones, pitches, before.fermata)

"""How a line approaches a note and leaves it."""

from typing import Literal

from rameau.model.note import Note
from rameau.model.piece import Piece


def neighbours(note: Note, piece: Piece) -> tuple[Note | None, Note | None]:
    """Return the notes before and after a note in its line; `None` where there is a rest.

    The lines of a free texture branch and merge. So where such a line has no note that touches this
    one, or is an inner line that leaps, a note on its staff that does and is a step away counts.
    """
    before, after = piece.joined_note(note), piece.next_note(note)
    if after and after.start != note.end and not piece.is_held(note):
        after = None
    if not note.voice.is_free:
        return before, after
    inner = note.voice.kind == "inner"
    if not before or before.end < note.start or (inner and move(before, note) == "leap"):
        before = _touching(note, note.start - 1, piece) or before
    if not after or after.start > note.end or (inner and move(note, after) == "leap"):
        after = _touching(note, note.end, piece) or after
    return before, after


def _touching(note: Note, tick: int, piece: Piece) -> Note | None:
    """Return the nearest note within a step that sounds at a tick, and touches this one."""
    near = [
        other
        for segment in piece.segments_between(tick, tick + 1)
        for other in segment.notes
        if abs(other.pitch.position - note.pitch.position) <= 1
        and (other.end == note.start or other.start == note.end)
        and other.written[0].staff == note.written[0].staff
    ]
    return min(near, key=lambda other: abs(other.pitch.midi - note.pitch.midi), default=None)


def move(before: Note | None, after: Note | None) -> Literal["same", "up", "down", "leap"] | None:
    """Return the kind of move between two notes, if both exist. A chromatic semitone is a step."""
    if not before or not after:
        return None
    if abs(after.pitch.position - before.pitch.position) > 1:
        return "leap"
    rise = after.pitch.midi - before.pitch.midi
    return "same" if rise == 0 else "up" if rise > 0 else "down"


def departure(piece: Piece, note: Note) -> tuple[Note, Note | None]:
    """Return the last repetition of a note, and the note of another pitch that follows it."""
    # The end of each run is kept, so that a long run of one note is walked only once.
    last_of: dict[int, Note] = piece.memo.setdefault("last repetitions", {})
    walked = []
    while (after := piece.next_note(note)) and after.pitch == note.pitch:
        walked.append(note.number)
        note = last_of.get(note.number, after)
    last_of.update(dict.fromkeys(walked, note))
    return note, after

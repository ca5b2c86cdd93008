"""What a note is to the harmony at the moment when it is struck."""

from typing import Literal

from rameau.model.analysis import Analysis
from rameau.model.note import Note

_Move = Literal["same", "up", "down", "leap"]


def note_roles(analysis: Analysis) -> list[str | None]:
    """For each note of the piece, its member of the chord or its kind of non-chord tone.

    `None` where the analysis names no chord. A suspension that is held over was struck as a chord
    tone, so only one that is struck again has the role `suspension`.
    """
    members = {s.start: s.label.chord.members for s in analysis.spans if s.label.chord}
    roles: list[str | None] = []
    for note in analysis.piece.notes:
        span = analysis.span_at(note.start)
        if span and (chord := members.get(span.start)):
            roles.append(chord.get(note.pitch.pitch_class) or _non_chord_tone(note, analysis))
        else:
            roles.append(None)
    return roles


def _non_chord_tone(note: Note, analysis: Analysis) -> str:
    approach = _move(analysis.piece.previous_note(note), note)
    departure = _move(note, analysis.piece.next_note(note))
    steps = "up", "down"
    span = analysis.span_at(note.start)
    if approach == departure == "same" or (span and note.end > span.end and approach == "same"):
        return "pedal"
    if departure in steps:
        if approach in steps:
            return "passing" if approach == departure else "neighbour"
        return "suspension" if approach == "same" else "appoggiatura"
    if departure == "same":
        return "anticipation"
    return "escape" if approach in steps and departure == "leap" else "unclassified"


def _move(before: Note | None, after: Note | None) -> _Move | None:
    """How a voice goes on, if it does without a rest. A chromatic semitone counts as a step."""
    if not before or not after or before.end != after.start:
        return None
    if abs(after.pitch.position - before.pitch.position) > 1:
        return "leap"
    rise = after.pitch.midi - before.pitch.midi
    return "same" if rise == 0 else "up" if rise > 0 else "down"

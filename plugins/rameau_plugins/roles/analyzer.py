"""The role of each note in the harmony at its onset."""

import re

from rameau import Analysis, Label, Lines, Note, Piece, Roles, Span
from rameau.theory import MEMBERS, move, neighbours

_STEPS = "up", "down"
_CHANGING_NOTES = [0, 1, -1, 0], [0, -1, 1, 0]
_ADDED = re.compile(r"(?:add[b#]*|^[Mb#]*(?=9|1[13]))(\d+)")  # In figures such as 7[add9] or b9.
_MOST_REPEATS = 16  # A note that is repeated more often than this is as good as held.


def find_roles(lines: Lines, analysis: Analysis) -> Roles:
    piece = lines.in_parts
    members = {s.start: s.label.chord.by_sound for s in analysis.spans if s.label.chord}
    found: list[str | None] = []
    for note in piece.notes:
        span, role = analysis.span_at(note.start), None
        if span and (chord := members.get(span.start)):
            role = chord.get(note.pitch.midi % 12)
            if role is None or (role == MEMBERS[-1] and _rises_in_passing(note, span, piece)):
                role = _non_chord_tone(note, span, piece)
        elif span and note.pitch.pitch_class in span.label.non_chord_tones:
            role = _non_chord_tone(note, span, piece)
        found.append(role)
    return Roles(piece, found)


def _rises_in_passing(note: Note, span: Span, piece: Piece) -> bool:
    if not (span.start < note.start and note.end < span.end) or piece.is_held(note):
        return False
    before, after = neighbours(note, piece)
    if not (before and after) or before.end != note.start or after.start != note.end:
        return False
    return move(note, after) == "up" and move(before, note) in _STEPS


def _non_chord_tone(note: Note, span: Span, piece: Piece) -> str:
    """Return the kind of a note. Its repetitions within the chord count as one note with it.

    But a note that is repeated once, on a stronger beat, is an anticipation and a suspension.
    """
    first, before = _beyond_repeats(note, 0, span, piece)
    last, after = _beyond_repeats(note, 1, span, piece)
    strength = piece.bars.strength
    if piece.next_note(first) is last and strength(first.start) < strength(last.start):
        first, last, before, after = note, note, _beside(note, 0, piece), _beside(note, 1, piece)
    approach, departure = move(before, first), move(last, after)
    if departure == "same" or last.end > span.end:
        if approach == "same" and departure in _STEPS and not _in_the_bass(note, piece):
            return "suspension"
        throughout = departure == "same" and first.start <= span.start
        if approach == "same" or (
            throughout and (approach not in _STEPS or _in_the_bass(note, piece))
        ):
            return "pedal"
        if departure not in _STEPS:
            return "anticipation"
    if departure in _STEPS and approach in _STEPS:
        return "passing" if approach == departure else "neighbour"
    earlier, later = (before and _beside(before, 0, piece)), (after and _beside(after, 1, piece))
    if kind := _interrupted([earlier, before, last, after, later], span):
        return kind
    if departure in _STEPS or (approach not in _STEPS and _resolves_late(last, after, later)):
        return "suspension" if approach == "same" else "appoggiatura"
    if approach in _STEPS and departure == "leap":
        return "escape"
    return _unresolved(note, span.label, piece)


def _interrupted(around: list[Note | None], span: Span) -> str | None:
    """Return the kind of the middle note of five, if it moves by step around other notes.

    In C E D F E, the D passes; in C D B C, both are neighbours; in E F A G, the F passes.
    """
    earlier, before, note, after, later = around
    inside = [each and span.start <= each.start < span.end for each in around]
    if move(earlier, note) == move(note, later) in _STEPS and move(note, after) == "leap":
        return "passing"
    for figure, both in ((before, note, after, later), inside[3]), (around[:4], inside[1]):
        heights = [each.pitch.position for each in figure if each]
        if both and [height - heights[0] for height in heights] in _CHANGING_NOTES:
            return "neighbour"
    if move(before, note) == move(note, later) in _STEPS and _resolves_late(note, after, later):
        return "passing"
    return None


def _unresolved(note: Note, label: Label, piece: Piece) -> str:
    """Return the kind of a note that neither comes nor goes by step."""
    key, numeral, root = label.key, label.numeral, label.chord and label.chord.root
    if key and key.degree(note.pitch.pitch_class) in ("1", "5") and _in_the_bass(note, piece):
        return "pedal"
    named = _ADDED.findall(numeral.figures or "") if numeral else []
    if root and (note.pitch.pitch_class - root).steps in ((int(size) - 1) % 7 for size in named):
        return "added"
    return "unclassified"


def _beside(note: Note, side: int, piece: Piece) -> Note | None:
    """Return the note before (side 0) or after (side 1), even across a rest of less than a beat."""
    if touching := neighbours(note, piece)[side]:
        return touching
    other = piece.next_note(note) if side else piece.previous_note(note)
    if not other or (note.voice.kind == "inner" and move(note, other) == "leap"):
        return None
    meter = piece.bars.bar_at(note.start).meter
    rest = other.start - note.end if side else note.start - other.end
    return other if rest * meter.beats < meter.length * note.resolution else None


def _beyond_repeats(note: Note, side: int, span: Span, piece: Piece) -> tuple[Note, Note | None]:
    """Return a note's furthest repetition within a span on one side, and the note beyond that."""
    other = _beside(note, side, piece)
    for _ in range(_MOST_REPEATS):
        if not (other and other.pitch == note.pitch and span.start <= other.start < span.end):
            break
        note, other = other, _beside(other, side, piece)
    return note, other


def _resolves_late(note: Note | None, after: Note | None, later: Note | None) -> bool:
    """Return whether one note, no longer than this, comes between it and a note a step away."""
    if not (note and after) or after.end - after.start > note.end - note.start:
        return False
    return move(note, later) in _STEPS


def _in_the_bass(note: Note, piece: Piece) -> bool:
    return piece.segments_between(note.start, note.start + 1)[0].bass == note.pitch

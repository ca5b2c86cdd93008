from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import Annotated, NamedTuple

from rameau import Analysis, Key, Label, Note, Phrases, Piece, PitchClass, Voice
from rameau.theory import M7, Harmony, harmonies, require_chords
from rameau_queries.voice_leading.octaves import doubling_notes
from rameau_queries.voice_leading.voices import in_register, lines_of

_MOTIONS = {0: "held", 1: "up to the tonic", -1: "down a step", -2: "down a third"}


class LeadingTone(NamedTuple):
    notes: tuple[Note, ...]
    voice: Annotated[Voice, "The voice that has it"]
    key: Annotated[Key | None, "The local key: G for G major, g for G minor"]
    numeral: Annotated[str | None, "Its chord"]
    next_numeral: Annotated[str | None, "The next harmony, read in that key"]
    context: Annotated[str, "cadence, end of phrase or elsewhere"]
    motion: Annotated[
        str,
        "up to the tonic, down a third, down a step, held, leap up, leap down, chromatic or none",
    ]
    pitches: Annotated[tuple[Note, ...], "The leading note and where the voice goes"]


def leading_tones(
    piece: Piece,
    analysis: Analysis,
    phrases: Phrases,
    *,
    applied: Annotated[bool, "Count the leading notes of applied chords too"] = False,
) -> Iterator[LeadingTone]:
    """Where the leading note of V or viio goes when the dominant is left.

    It counts once in each voice that has it as its last chord tone before the change, so one that
    moves on within the chord does not. The voice is followed to its first chord tone of the next
    harmony. context is cadence if that harmony ends a phrase, and end of phrase if this one does.
    A line in octaves counts once.
    Counted by motion, within context, voice.
    """
    piece = lines_of(piece, fewest=1)
    require_chords(analysis)
    analysis = analysis.in_parts
    closes = [*sorted(phrase.end for phrase in phrases if phrase.cadence), inf]
    chords, doubling = harmonies(analysis, sevenths=False), doubling_notes(piece)
    for harmony, following in pairwise(chords):
        label = harmony.spans[-1].label
        tone = leading_note(label, applied)
        if not (tone and label.key) or following.start in piece.bars.jumps:
            continue
        if leading_note(following.spans[0].label, applied) == tone:
            continue
        next_numeral = following.spans[0].label.in_key(label.key).figure
        for note in _last_struck([n for n in harmony.notes if n.pitch.fifths == tone.fifths]):
            if note not in doubling and _is_last_chord_tone(note, harmony, piece):
                after = _arrival(note, following, piece)
                close = closes[bisect_right(closes, note.start)]
                context = "cadence" if close <= following.end else "elsewhere"
                if close <= harmony.end:
                    context = "end of phrase"
                notes, motion = (note, after) if after else (note,), _motion(note, after)
                yield LeadingTone(
                    notes, note.voice, label.key, label.figure, next_numeral, context, motion, notes
                )


def leading_note(label: Label, applied: bool) -> PitchClass | None:
    """Return the leading note of a dominant or leading-note chord; `None` for any other."""
    key, numeral = label.key, label.numeral
    if not (key and numeral and label.chord and numeral.is_dominant):
        return None
    tone = numeral.read_in(key).tonic + M7
    return tone if tone in label.chord.members and (applied or not numeral.applied_to) else None


def _last_struck(notes: list[Note]) -> list[Note]:
    """Return the notes, but of those in free lines only the last at each pitch."""
    last = {note.pitch: note for note in notes if note.voice.is_free}
    return [note for note in notes if not note.voice.is_free or last[note.pitch] is note]


def _is_chord_tone(note: Note, harmony: Harmony) -> bool:
    chord = harmony.label_at(note.start).chord
    return bool(chord and note.pitch.midi % 12 in chord.by_sound)


def _is_last_chord_tone(note: Note, harmony: Harmony, piece: Piece) -> bool:
    while (after := piece.next_note(note)) and after.start < harmony.end:
        if _is_chord_tone(after, harmony):
            return False
        note = after
    return True


def _arrival(note: Note, harmony: Harmony, piece: Piece) -> Note | None:
    """Return the voice's first chord tone in the next harmony, or else its last note there."""
    leaves = note.voice.kind == "inner" and note.end <= harmony.start
    if tonic := in_register(note, [1], harmony) if leaves else None:
        return tonic
    line: list[Note] = []
    current: Note | None = note
    while current and current.start < harmony.end:
        if current.end > harmony.start:
            line.append(current)
        current = piece.next_note(current)
    return next((n for n in line if _is_chord_tone(n, harmony)), line[-1] if line else None)


def _motion(note: Note, after: Note | None) -> str:
    if not after:
        return "none"
    move = after.pitch - note.pitch
    if (move.steps == 0 and move.semitones) or (move.steps == 1 and move.semitones != 1):
        return "chromatic"
    return _MOTIONS.get(move.steps, "leap up" if move.steps > 0 else "leap down")

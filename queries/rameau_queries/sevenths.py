"""How the sevenths of chords are approached and left."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, NamedTuple

from rameau import Analysis, Key, Label, Note, Piece, PitchClass, Span, Voice


class Seventh(NamedTuple):
    notes: tuple[Note, ...]
    voice: Annotated[Voice, "The voice that has the seventh"]
    key: Annotated[Key | None, "The local key: G for G major, g for G minor"]
    numeral: Annotated[str, "The seventh chord"]
    pitch: Annotated[Note, "The seventh"]
    approach: Annotated[str, "prepared, step down, step up, leap or none"]
    resolution: Annotated[str, "step down, held, transferred, step up, leap or none"]
    next_pitch: Annotated[Note | None, "The next other pitch in that voice"]


def seventh_resolution(piece: Piece, analysis: Analysis) -> Iterator[Seventh]:
    """Each chordal seventh: how it is approached, and how it is left.

    A seventh counts once in each voice that has it, however often it is repeated or the chord
    changes position. The place is where the note is struck, which for a suspended seventh is
    before its chord.

    resolution follows the voice to its next other pitch: step down (even if delayed as a
    suspension), held (it becomes a note of the next chord), transferred (another voice takes it
    over within the chord), step up (a chromatic one too), leap, or none (the line ends).
    """
    for spans, following in _seventh_chords(analysis):
        chord, start, end = spans[0].label.chord, spans[0].start, spans[-1].end
        members = chord.members if chord else {}
        sevenths = {
            note: None
            for segment in piece.segments_between(start, end)
            for note in segment.notes
            if members.get(note.pitch.pitch_class) == "seventh"
        }
        for note in sevenths:
            before = piece.previous_note(note)
            if before in sevenths and before.pitch == note.pitch:
                continue
            last, after = _departure(piece, note)
            resolution = _move(last, after)
            if last.end > end and _takes_over(following, note.pitch.pitch_class):
                resolution = "held"
            elif resolution != "step down" and any(
                other.voice != note.voice and other.end > last.end for other in sevenths
            ):
                resolution = "transferred"
            label = next(s.label for s in reversed(spans) if s.start <= max(note.start, start))
            yield Seventh(
                (note, after) if after else (note,),
                note.voice,
                label.key,
                label.figure or str(label.chord),
                note,
                "prepared" if note.start < start else _move(before, note),
                resolution,
                after,
            )


def _seventh_chords(analysis: Analysis) -> Iterator[tuple[list[Span], Label | None]]:
    """The spans of each seventh chord in all its positions, and the label of the next chord."""
    chords = [span for span in analysis.spans if span.label.chord]
    runs = [
        list(run)
        for _, run in groupby(chords, lambda span: span.label.chord and span.label.chord.members)
    ]
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        chord = run[0].label.chord
        if chord and chord.seventh:
            yield run, following[0].label if following else None


def _departure(piece: Piece, note: Note) -> tuple[Note, Note | None]:
    """The last repetition of a note, and the note of another pitch that follows it."""
    while (after := piece.next_note(note)) and after.pitch == note.pitch:
        note = after
    return note, after


def _takes_over(label: Label | None, seventh: PitchClass) -> bool:
    """Whether the next chord has the note as a member. A tonic six-four only delays its fall."""
    if not label or not label.chord:
        return False
    numeral = label.numeral
    delays = numeral and numeral.root.fifths == 0 and numeral.inversion == 2 and not numeral.seventh
    return seventh in label.chord.members and not delays


def _move(before: Note | None, after: Note | None) -> str:
    if not before or not after:
        return "none"
    interval = after.pitch - before.pitch
    if abs(interval.steps) > 1:
        return "leap"
    return {-1: "step down", 0: "prepared", 1: "step up"}[interval.direction]

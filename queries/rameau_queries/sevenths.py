"""How the sevenths of chords are approached and left."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, NamedTuple

from rameau import Analysis, Key, Label, Note, Piece, Pitch, PitchClass, Span, Voice


class Seventh(NamedTuple):
    notes: tuple[Note, ...]
    voice: Annotated[Voice, "The voice that has the seventh"]
    key: Annotated[Key | None, "The local key: G for G major, g for G minor"]
    numeral: Annotated[str, "The seventh chord"]
    pitch: Annotated[Note, "The seventh"]
    approach: Annotated[str, "prepared, step down, step up, leap or none"]
    resolution: Annotated[str, "step down, held, transferred, step up, leap or none"]
    next_pitch: Annotated[Note | None, "The pitch that the voice goes to"]


class _Harmony(NamedTuple):
    """One chord in all its positions, with the notes that sound under it."""

    spans: list[Span]
    notes: list[Note]


def seventh_resolution(piece: Piece, analysis: Analysis) -> Iterator[Seventh]:
    """Each chordal seventh: how it is approached, and how it is left.

    A seventh counts once in each voice that has it, however often it is repeated or the chord
    changes position. The place is where it is first struck, which for a suspended seventh is
    before its chord.

    resolution follows the voice to its next other pitch: step down, held (it becomes a note of the
    next chord), transferred (another voice takes it over within the chord), step up (a chromatic
    one too), leap, or none (the line ends, or goes into a chord of another size). It is also step
    down if the fall is delayed by a suspension, or if the voice, after other notes of the chord or
    as part of a new chord, has the step below in the next harmony.
    """
    harmonies = _harmonies(analysis)
    for harmony, following in zip(harmonies, [*harmonies[1:], None], strict=False):
        chord, start = harmony.spans[0].label.chord, harmony.spans[0].start
        members = chord.members if chord and chord.seventh else {}
        sevenths = [n for n in harmony.notes if members.get(n.pitch.pitch_class) == "seventh"]
        lines: dict[tuple[Voice, Pitch], list[Note]] = defaultdict(list)
        for note in sevenths:
            lines[note.voice, note.pitch].append(note)
        for notes in lines.values():
            first = notes[0]
            resolution, after = _resolution(piece, notes[-1], sevenths, harmony, following)
            label = next(
                s.label for s in reversed(harmony.spans) if s.start <= max(first.start, start)
            )
            yield Seventh(
                (first, after) if after else (first,),
                first.voice,
                label.key,
                label.figure or str(label.chord),
                first,
                "prepared" if first.start < start else _move(piece.previous_note(first), first),
                resolution,
                after,
            )


def _harmonies(analysis: Analysis) -> list[_Harmony]:
    harmonies = []
    chords = (span for span in analysis.spans if span.label.chord)
    for _, run in groupby(chords, lambda span: span.label.chord and span.label.chord.members):
        spans = list(run)
        segments = analysis.piece.segments_between(spans[0].start, spans[-1].end)
        notes = dict.fromkeys(note for segment in segments for note in segment.notes)
        harmonies.append(_Harmony(spans, list(notes)))
    return harmonies


def _resolution(
    piece: Piece, seventh: Note, sevenths: list[Note], harmony: _Harmony, following: _Harmony | None
) -> tuple[str, Note | None]:
    end = harmony.spans[-1].end
    last, after = _departure(piece, seventh)
    move = _move(last, after)
    if (
        last.end > end
        and following
        and _takes_over(following.spans[0].label, last.pitch.pitch_class)
    ):
        return "held", after
    if move == "step down":
        return move, after
    if following and (not after or after.start < end) and end not in piece.bars.jumps:
        for note in following.notes:
            below = note.pitch.position == last.pitch.position - 1
            if below and note.voice == last.voice and note.start >= last.end:
                return "step down", note
    taken_over = any(other.voice != last.voice and other.end > last.end for other in sevenths)
    return "transferred" if taken_over else move, after


def _departure(piece: Piece, note: Note) -> tuple[Note, Note | None]:
    """The last repetition of a note, and the note of another pitch that follows it."""
    while (after := piece.next_note(note)) and after.pitch == note.pitch:
        note = after
    return note, after


def _takes_over(label: Label, seventh: PitchClass) -> bool:
    """Whether the next chord has the note as a member. A tonic six-four only delays its fall."""
    if not label.chord:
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

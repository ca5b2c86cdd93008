"""How the sevenths of chords are approached and left."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from rameau import Analysis, Key, Label, Note, Piece, Pitch, PitchClass, Voice
from rameau.theory import Harmony, departure, harmonies, member
from rameau_queries.voice_leading.octaves import doubling_notes
from rameau_queries.voice_leading.voices import in_register

_AHEAD = 4  # Harmonies in which a resolution is sought, the seventh's own included.


class Seventh(NamedTuple):
    notes: tuple[Note, ...]
    voice: Annotated[Voice, "The voice that has the seventh"]
    key: Annotated[Key | None, "The local key: G for G major, g for G minor"]
    numeral: Annotated[str, "The seventh chord"]
    pitch: Annotated[Note, "The seventh"]
    approach: Annotated[str, "prepared, step down, step up, leap or none"]
    resolution: Annotated[str, "step down, held, transferred, step up, leap or none"]
    next_pitch: Annotated[Note | None, "The pitch that the voice goes to"]


def seventh_resolution(piece: Piece, analysis: Analysis) -> Iterator[Seventh]:
    """Each chordal seventh: how it is approached, and how it is left.

    A seventh counts once in each voice that has it, however often it is repeated or the chord
    changes position. The place is where it is first struck, which for a suspended seventh is
    before its chord. A note that only passes upwards through the seventh is not one.

    resolution follows the voice to its next other pitch: step down, held (it becomes a note of the
    next chord), transferred (another voice takes it over within the chord), step up (a chromatic
    one too), leap, or none (the line ends). It is also step down if the fall is delayed by a
    suspension, even an ornamented one, or if the voice, after other notes of the chord, has the
    step below in the next harmony.

    In a free texture, such as a piano's, a seventh counts once at each pitch, and falls if any line
    has the step below that pitch in the next harmony. A line in octaves counts once.

    Compared by resolution.
    """
    analysis = analysis.in_parts
    piece, chords = analysis.piece, harmonies(analysis)
    doubling = doubling_notes(piece)
    for index, harmony in enumerate(chords):
        following = chords[index + 1] if index + 1 < len(chords) else None
        opening, start = harmony.spans[0], harmony.start
        notes = harmony.notes if opening.label.chord and opening.label.chord.seventh else []
        sevenths = [note for note in notes if member(analysis, note, opening) == "seventh"]
        lines: dict[tuple[Voice | None, Pitch], list[Note]] = defaultdict(list)
        for note in sevenths:
            lines[None if note.voice.is_free else note.voice, note.pitch].append(note)
        for notes in lines.values():
            first = notes[0]
            if all(note in doubling for note in notes):
                continue
            if first.voice.is_free:
                resolution, after = _free_resolution(
                    piece, notes[-1], sevenths, chords[index : index + _AHEAD]
                )
            else:
                resolution, after = _resolution(piece, notes[-1], sevenths, harmony, following)
            label = harmony.label_at(first.start)
            yield Seventh(
                (first, after) if after else (first,),
                first.voice,
                label.key,
                label.figure or str(label.chord),
                first,
                "prepared" if first.start < start else _approach(piece, first),
                resolution,
                after,
            )


def _resolution(
    piece: Piece, seventh: Note, sevenths: list[Note], harmony: Harmony, following: Harmony | None
) -> tuple[str, Note | None]:
    end = harmony.end
    last, after = departure(piece, seventh)
    move = _move(last, after)
    next_label = following.spans[0].label if following else Label()
    if last.end > end and _takes_over(next_label, last.pitch.pitch_class):
        return "held", after
    if move == "step down":
        return move, after
    on_the_way = not after or after.start < end or last.end > end
    if following and on_the_way and end not in piece.bars.jumps:
        for note in following.notes:
            below = note.pitch.position == last.pitch.position - 1
            if below and note.voice == last.voice and note.start >= last.end:
                return "step down", note
    taken_over = any(other.voice != last.voice and other.end > last.end for other in sevenths)
    return "transferred" if taken_over else move, after


def _free_resolution(
    piece: Piece, seventh: Note, sevenths: list[Note], chords: Sequence[Harmony]
) -> tuple[str, Note | None]:
    """Return a resolution by register, since the lines of a free texture come and go."""
    last, after = departure(piece, seventh)
    if after and not _is_near(piece, last, after):
        after = None
    end, awaited, move = chords[0].end, _awaited(chords, piece), _move(last, after)
    stays = awaited and any(note.pitch == seventh.pitch for note in awaited[-1].notes)
    if move == "step down" and after and after.start <= end:
        return move, after
    if stays and _takes_over(awaited[-1].spans[0].label, seventh.pitch.pitch_class):
        return "held", after if move.startswith("step") else None
    below = next(filter(None, (in_register(seventh, (-1, -2), each) for each in awaited)), None)
    if below or move == "step down":
        return "step down", below or after
    if stays:
        return "held", None
    if awaited and (not after or (move == "leap" and after.voice.kind == "inner")):
        after = in_register(seventh, (1, 2, 3, -3, 4, -4), awaited[-1]) or after
    if after and after.start >= end:
        steps = after.pitch.position - seventh.pitch.position
        if steps % 7 == 6 or steps in (0, 1):
            return "step down" if steps % 7 == 6 else "step up", after
    if any(other.pitch != seventh.pitch and other.end > last.end for other in sevenths):
        return "transferred", after
    return _move(last, after), after


def _awaited(chords: Sequence[Harmony], piece: Piece) -> list[Harmony]:
    """Return the harmonies after the first, up to one that neither prolongs it nor delays the next.

    A chord that has only notes of the first prolongs it, as V or viio does V7.
    """
    own, awaited = chords[0].spans[0].label.chord, []
    for harmony in chords[1:]:
        label = harmony.spans[0].label
        if harmony.start in piece.bars.jumps:
            break
        awaited.append(harmony)
        prolongs = own and label.chord and label.chord.members.keys() <= own.members.keys()
        if not (prolongs or _is_tonic_six_four(label)):
            break
    return awaited


def _is_near(piece: Piece, before: Note, after: Note) -> bool:
    """Return whether two notes of a free line are heard as one following the other."""
    if piece.joined_note(after) is before:
        return True
    bar = piece.bars.bar_at(before.start)
    return after.voice.kind == "outer" and after.start - before.end <= bar.end - bar.start


def _approach(piece: Piece, note: Note) -> str:
    before = piece.previous_note(note)
    return (
        _move(before, note)
        if before and (not note.voice.is_free or _is_near(piece, before, note))
        else "none"
    )


def _takes_over(label: Label, seventh: PitchClass) -> bool:
    """Return whether the next chord has the note as a member, other than a tonic six-four."""
    return bool(label.chord and seventh in label.chord.members and not _is_tonic_six_four(label))


def _is_tonic_six_four(label: Label) -> bool:
    numeral = label.numeral
    return bool(
        numeral and (numeral.root.fifths, numeral.inversion) == (0, 2) and not numeral.seventh
    )


def _move(before: Note | None, after: Note | None) -> str:
    if not before or not after:
        return "none"
    interval = after.pitch - before.pitch
    if abs(interval.steps) > 1:
        return "leap"
    return {-1: "step down", 0: "prepared", 1: "step up"}[interval.direction]

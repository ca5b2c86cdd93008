"""The rule that the bass or the melody that was set is kept."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from rameau import Interval, Note, Piece, Pitch, Voice
from rameau.theory import top_down
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding, in_words, the

_SHOWN = 6  # Notes that a sentence names.

_Sound = tuple[Fraction, Fraction, Pitch]


def given(exercise: Exercise) -> Iterator[Finding]:
    """A note of the bass or the melody that was set is changed. It needs --given."""
    if not exercise.given:
        return
    piece, lines = exercise.piece, exercise.given.in_parts
    voices = top_down(piece)
    for line in top_down(lines):
        notes = lines.notes_by_voice[line]
        voice = max(voices, key=lambda voice: _likeness(notes, voice, piece, voices))
        yield from _changes(notes, piece.notes_by_voice[voice], voice, piece)


def _sound(note: Note) -> _Sound:
    return note.onset, note.duration, note.pitch


def _likeness(
    given: Sequence[Note], voice: Voice, piece: Piece, voices: Sequence[Voice]
) -> tuple[bool, int, float]:
    """Return how well a voice matches a given line: by its melody, its notes, and its height."""
    written = piece.notes_by_voice[voice]
    kept = len({*map(_sound, given)} & {*map(_sound, written)})
    heights = (sum(note.pitch.midi for note in notes) / len(notes) for notes in (given, written))
    distance = abs(next(heights) - next(heights))
    is_outer = voice in (voices[0], voices[-1])
    plain = _transposition(given, written) is not None or 2 * kept > len(given)
    return plain, kept if plain else is_outer, -distance


def _transposition(given: Sequence[Note], written: Sequence[Note]) -> Interval | None:
    """Return the interval between two lines that differ in nothing else."""
    if [_sound(note)[:2] for note in given] != [_sound(note)[:2] for note in written]:
        return None
    intervals = {mine.pitch - set_note.pitch for set_note, mine in zip(given, written, strict=True)}
    return intervals.pop() if len(intervals) == 1 else None


def _changes(
    given: Sequence[Note], written: Sequence[Note], voice: Voice, piece: Piece
) -> Iterator[Finding]:
    """Yield a finding for each run of given notes that a voice does not have."""
    moved = _transposition(given, written)
    if moved and moved.direction:
        way = "higher" if moved.direction > 0 else "lower"
        size = in_words(moved if moved.direction > 0 else -moved)
        message = f"All of {the(voice)} is {size} {way} than it was given."
        yield Finding(tuple(written), voice.name, message)
        return
    kept = {*map(_sound, written)}
    lost = [note for note in given if _sound(note) not in kept]
    if len(lost) > _SHOWN and 2 * len(lost) > len(given):
        message = (
            f"Only {len(given) - len(lost)} of the {len(given)} given notes are in {the(voice)}: "
            "is this the exercise that was set?"
        )
        yield Finding(tuple(written), voice.name, message)
        return
    for is_kept, run in groupby(given, lambda note: _sound(note) in kept):
        if is_kept:
            continue
        lost = list(run)
        start, end = lost[0].onset, lost[-1].onset + lost[-1].duration
        found = [n for n in written if n.onset < end and start < n.onset + n.duration]
        change = f", but yours has {_pitches(found) or 'nothing'}"
        if [note.pitch for note in found] == [note.pitch for note in lost]:
            change = " in another rhythm"
        message = f"The given {voice.name.lower()} has {_pitches(lost)}{change}."
        last = piece.segments[-1]
        tick = min(int(start * piece.bars.resolution), last.start)
        ticks = tick, max(tick + 1, min(int(end * piece.bars.resolution), last.end))
        yield Finding(tuple(found), voice.name, message, ticks=ticks)


def _pitches(notes: Sequence[Note]) -> str:
    more = " …" if len(notes) > _SHOWN else ""
    return " ".join(note.pitch.name for note in notes[:_SHOWN]) + more

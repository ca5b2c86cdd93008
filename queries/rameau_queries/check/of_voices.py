"""The rules about the motion, range and spacing of voices."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from rameau import Note, Piece
from rameau.theory import A4, P5, d5, is_instrument, move, neighbours
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding, in_words, names, note_names, the
from rameau_queries.voice_leading import parallels
from rameau_queries.voice_leading.hidden_intervals import hidden_intervals
from rameau_queries.voice_leading.leaps import leap
from rameau_queries.voice_leading.ranges import outside
from rameau_queries.voice_leading.spacing import spacing
from rameau_queries.voice_leading.voice_crossings import voice_crossings
from rameau_queries.voice_leading.voice_overlaps import voice_overlaps

_Parallels = Callable[..., Iterator[parallels.Parallel]]
_ORNAMENTS = {
    "passing": "passing note",
    "neighbour": "neighbour note",
    "escape": "escape note",
    "added": "added note",
    "unclassified": "non-chord tone",
}


def _consecutive(name: str, query: _Parallels, exercise: Exercise) -> Iterator[Finding]:
    piece, analysis = exercise.piece, exercise.analysis
    strict = not any(voice.is_free or is_instrument(voice) for voice in piece.voices)
    plain = list(query(piece, roles=analysis, doublings=strict))
    known = {(hit.notes[0].start, hit.upper, hit.lower) for hit in plain}
    joined = _without_short_rests(piece)
    across = [] if joined is piece else query(joined, doublings=strict)
    for hit in [*plain, *(h for h in across if (h.notes[0].start, h.upper, h.lower) not in known)]:
        kind, remark = "plain", ""
        if hit.kind == "fermata":
            kind, remark = "fermata", " Between phrases this is often allowed."
        elif not hit.made_by:
            kind, remark = "rest", " So short a rest does not hide them."
        elif hit.made_by != parallels.STRUCTURAL:
            ornament = _ORNAMENTS.get(str(hit.made_by), hit.made_by)
            kind, remark = "ornament", f" Only the {ornament} makes them."
        elif hit.motion == "contrary":
            kind, remark = "contrary", " Contrary motion only disguises them."
        before, after = note_names(hit.before), note_names(hit.after)
        message = f"Consecutive {name}: {before} moves to {after}.{remark}"
        yield Finding(hit.notes, names(hit.upper, hit.lower), message, kind)


@lru_cache(maxsize=1)  # The rules for fifths and for octaves both ask.
def _without_short_rests(piece: Piece) -> Piece:
    """Return the piece with each note lengthened through a rest of a beat or less."""
    ends = {}
    for note in piece.notes:
        after = piece.next_note(note)
        if after and after.start > note.end and not note.voice.is_free:
            meter = piece.bars.bar_at(note.start).meter
            if (after.start - note.end) * meter.beats <= meter.length * note.resolution:
                ends[id(note.written[-1])] = after.start
    if not ends:
        return piece
    heads = (h._replace(end=ends[id(h)]) if id(h) in ends else h for h in piece.notation.written)
    return replace(piece, notation=replace(piece.notation, written=tuple(heads)), voiced=True)


def fifths(exercise: Exercise) -> Iterator[Finding]:
    """Two voices move from one perfect fifth to another, even across a beat's rest."""
    return _consecutive("fifths", parallels.parallel_fifths, exercise)


def octaves(exercise: Exercise) -> Iterator[Finding]:
    """Two voices move from one octave or unison to another, even across a beat's rest."""
    return _consecutive("octaves", parallels.parallel_octaves, exercise)


def unequal_fifths(exercise: Exercise) -> Iterator[Finding]:
    """A diminished fifth over the bass opens to a perfect fifth, and does not close to a third."""
    piece = exercise.piece
    for before, after in pairwise(piece.segments):
        bass = after.notes[0]
        left = piece.joined_note(bass) if bass.start == after.start else None
        if left is not before.notes[0] or left is None or left.end in piece.fermata_ends:
            continue
        for note in after.struck[1:]:
            earlier = piece.joined_note(note)
            if not earlier or note.voice.is_free or earlier.pitch.position == note.pitch.position:
                continue
            fifths = (earlier.pitch - left.pitch).simple, (note.pitch - bass.pitch).simple
            if fifths == (d5, P5) and left.pitch.position != bass.pitch.position:
                message = (
                    f"Unequal fifths: the diminished fifth {note_names((left, earlier))} opens to "
                    f"{note_names((bass, note))}. Over the bass it should close to a third."
                )
                yield Finding((note, bass, earlier, left), names(note.voice, bass.voice), message)


def hidden(exercise: Exercise) -> Iterator[Finding]:
    """The outer voices reach a fifth or octave in similar motion, with a leap on top."""
    for hit in hidden_intervals(exercise.piece):
        if not hit.fermata:
            message = (
                f"Hidden {hit.interval}: both move the same way to {note_names(hit.after)}, "
                f"and {the(hit.upper)} leaps."
            )
            yield Finding(hit.notes, names(hit.upper, hit.lower), message)


def ranges(exercise: Exercise) -> Iterator[Finding]:
    """A voice leaves its range. Notes in a row count once."""
    runs: dict[Note | None, list[Note]] = {}
    piece = exercise.piece
    hits = {hit.pitch: hit for hit in outside(piece, exercise.ranges)}
    for note in hits:
        runs[note] = runs.pop(piece.previous_note(note), [])
        runs[note].append(note)
    for notes in runs.values():
        hit = hits[notes[0]]
        furthest, how = (max, "high") if hit.side == "above" else (min, "low")
        worst, (low, high) = furthest(notes, key=lambda note: note.pitch.midi), hit.textbook
        message = (
            f"{worst.pitch} is too {how}: {the(hit.voice)} should stay between {low} and {high}."
        )
        yield Finding((worst, *(n for n in notes if n != worst)), hit.voice.name, message)


def crossings(exercise: Exercise) -> Iterator[Finding]:
    """A voice sounds below the one under it."""
    for hit in voice_crossings(exercise.piece):
        upper, lower = (note.pitch for note in hit.pitches)
        message = (
            f"The voices cross: {the(hit.upper)}'s {upper} is below {the(hit.lower)}'s {lower}."
        )
        yield Finding(hit.notes, names(hit.upper, hit.lower), message, ticks=hit.ticks)


def overlaps(exercise: Exercise) -> Iterator[Finding]:
    """A voice moves past the note that its neighbour has just left."""
    for hit in voice_overlaps(exercise.piece):
        if not hit.fermata:
            side = "above" if hit.past.pitch < hit.pitch.pitch else "below"
            message = (
                f"Overlap: {the(hit.voice)} goes to {hit.pitch.pitch}, {side} the "
                f"{hit.past.pitch} that {the(hit.other)} has just left."
            )
            yield Finding(hit.notes, names(hit.voice, hit.other), message)


def gaps(exercise: Exercise) -> Iterator[Finding]:
    """Two adjacent upper voices are more than an octave apart."""
    for hit in spacing(exercise.piece):
        width = in_words(hit.interval)
        lasting = "At their widest they are" if len(hit.notes) > 2 else "They are"
        message = f"{lasting} {width} apart; keep upper voices within an octave."
        yield Finding(hit.notes, names(hit.upper, hit.lower), message, ticks=hit.ticks)


def awkward_leaps(exercise: Exercise) -> Iterator[Finding]:
    """A seventh, more than an octave, an augmented leap, or a diminished one not turned back."""
    piece = exercise.piece
    for note in piece.notes:
        before = piece.joined_note(note)
        if not before or note.voice.is_free or before.pitch.position == note.pitch.position:
            continue
        apart = note.pitch.position - before.pitch.position, note.pitch.fifths - before.pitch.fifths
        if max(map(abs, apart)) < 6:
            continue  # It is less than a seventh, and neither augmented nor diminished.
        hit = leap(before, note)
        size = hit.interval.steps
        augmented, diminished = hit.interval.fifths >= A4.fifths, hit.interval.fifths <= d5.fifths
        awkward = size == 6
        if diminished:
            back = "up" if hit.semitones < 0 else "down"
            awkward = move(note, neighbours(note, piece)[1]) not in (None, back)
        if (awkward or augmented or size > 7) and not hit.fermata:
            fault = "should turn back by step" if diminished and size < 7 else "is hard to sing"
            message = f"{before.pitch} to {note.pitch} is {in_words(hit.interval)}, which {fault}."
            yield Finding(hit.notes, hit.voice.name, message)

"""The rules that depend on what the chords are."""

from collections.abc import Callable, Iterator

from rameau import Label, PitchClass
from rameau.theory import harmonies, member, move, neighbours, top_down
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding, in_key, key_in_words, names, the
from rameau_queries.voice_leading.cross_relations import cross_relations
from rameau_queries.voice_leading.leading_tones import leading_note, leading_tones
from rameau_queries.voice_leading.sevenths import seventh_resolution

_RESOLUTIONS = "I", "i", "I6", "i6", "vi", "VI"


def sevenths(exercise: Exercise) -> Iterator[Finding]:
    """The seventh of a chord rises or leaps. It may rise over a rising bass in V43 I6."""
    piece, analysis = exercise.piece, exercise.analysis
    for hit in seventh_resolution(piece, analysis):
        if not hit.next_pitch or hit.resolution not in ("step up", "leap"):
            continue
        after = analysis.label_of(hit.next_pitch)
        rises_from_v43 = (hit.numeral, hit.resolution) == ("V43", "step up")
        in_tenths = rises_from_v43 and after and after.figure in ("I6", "i6")
        if not in_tenths and hit.pitch.end not in piece.fermata_ends:
            chord = f"{hit.numeral} in {key_in_words(hit.key)}" if hit.key else hit.numeral
            message = (
                f"{hit.pitch.pitch} is the seventh of {chord} "
                f"and should fall by step, but goes to {hit.next_pitch.pitch}."
            )
            yield Finding(hit.notes, hit.voice.name, message)


def leading_notes(exercise: Exercise) -> Iterator[Finding]:
    """A leading note, applied or not, fails to rise. It may fall in a scale or an inner voice."""
    piece, analysis = exercise.piece, exercise.analysis
    voices = top_down(piece)
    for hit in leading_tones(piece, analysis, exercise.phrases, applied=True):
        if hit.motion in ("up to the tonic", "none", "held", "chromatic"):
            continue
        note, after = hit.notes[0], hit.notes[-1]
        dominant, reached = analysis.span_at(note.end - 1), analysis.label_of(after)
        label = dominant.label if dominant else Label()
        if not (label.key and label.numeral and reached) or hit.context == "end of phrase":
            continue
        resolves = reached.in_key(label.numeral.read_in(label.key)).figure in _RESOLUTIONS
        inner = hit.voice not in (voices[0], voices[-1])
        in_scale = hit.motion == "down a step" and move(neighbours(note, piece)[0], note) == "down"
        falls_inside = inner and hit.motion in ("down a step", "down a third")
        if resolves and not (in_scale or falls_inside):
            message = (
                f"{note.pitch} is the leading note of {in_key(label)} "
                f"and should rise by step, but goes to {after.pitch}."
            )
            yield Finding(hit.notes, hit.voice.name, message, "inner" if inner else "plain")


def missing_thirds(exercise: Exercise) -> Iterator[Finding]:
    """A chord of three or more notes, on a beat, never has its third."""
    piece, analysis = exercise.piece, exercise.analysis
    for harmony in harmonies(analysis, sevenths=False):
        label, segments = harmony.spans[0].label, piece.segments_between(harmony.start, harmony.end)
        if not (label.chord and segments) or len((first := segments[0]).notes) < 3:
            continue
        thirds = [note for note, name in label.chord.members.items() if name == "third"]
        heard = {note.pitch.midi % 12 for note in harmony.notes}
        if thirds and thirds[0].tempered not in heard and piece.position(first).on_beat:
            message = f"{in_key(label)} has no third: one voice should have {thirds[0]}."
            yield Finding(first.notes[::-1], "all", message, ticks=(harmony.start, harmony.end))


def doubled_leading_notes(exercise: Exercise) -> Iterator[Finding]:
    """Two voices have the leading note of a dominant chord, on a beat or as the chord arrives."""
    return _doubled(exercise, "leading note", lambda label: leading_note(label, applied=True))


def doubled_sevenths(exercise: Exercise) -> Iterator[Finding]:
    """Two voices have the seventh of a chord, on a beat or as the chord arrives."""
    is_strict = exercise.is_chordal and not any(voice.is_free for voice in exercise.piece.voices)
    return _doubled(exercise, "seventh", _seventh) if is_strict else iter(())


def _seventh(label: Label) -> PitchClass | None:
    chord = label.chord
    return chord.root + chord.seventh if chord and chord.root and chord.seventh else None


def _doubled(
    exercise: Exercise, name: str, tone_of: Callable[[Label], PitchClass | None]
) -> Iterator[Finding]:
    piece, analysis = exercise.piece, exercise.analysis
    for span in analysis.spans:
        tone = tone_of(span.label)
        for segment in piece.segments_between(span.start, span.end) if tone else ():
            having = [note for note in segment.notes[::-1] if note.pitch.pitch_class == tone]
            notes = [note for note in having if member(analysis, note, span)] if having[1:] else []
            if len(notes) > 1 and (segment.start <= span.start or piece.position(segment).on_beat):
                message = f"{tone} is the {name} of {in_key(span.label)} and should not be doubled."
                ticks = max(segment.start, span.start), segment.end
                yield Finding(tuple(notes), names(*(n.voice for n in notes)), message, ticks=ticks)
                break


def false_relations(exercise: Exercise) -> Iterator[Finding]:
    """A note is chromatically altered in another voice than its own, except after a Neapolitan."""
    piece, analysis = exercise.piece, exercise.analysis
    for hit in cross_relations(piece):
        before = analysis.span_at(hit.second.start - 1)
        if not hit.fermata and not (before and before.label.figure in ("bII", "bII6")):
            first, second = (note.pitch.pitch_class for note in (hit.first, hit.second))
            message = (
                f"Cross relation: {the(hit.second_voice)}'s {second} contradicts "
                f"{the(hit.first_voice)}'s {first}; keep the change in one voice."
            )
            yield Finding(hit.notes, names(hit.first_voice, hit.second_voice), message)

"""The textbook's rules of four-part writing, each as sentences that a student understands."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, NamedTuple

from rameau import Analysis, Interval, LeftOut, Note, Piece, Voice
from rameau.model.parts import has_chords
from rameau.model.roles import move, neighbours
from rameau_queries import parallels
from rameau_queries.cross_relations import cross_relations
from rameau_queries.harmonies import member
from rameau_queries.hidden_intervals import hidden_intervals
from rameau_queries.leading_tones import leading_note, leading_tones
from rameau_queries.leaps import leaps
from rameau_queries.ranges import out_of_range
from rameau_queries.sevenths import seventh_resolution
from rameau_queries.spacing import spacing
from rameau_queries.voice_crossings import voice_crossings
from rameau_queries.voice_overlaps import voice_overlaps
from rameau_queries.voices import pauses, singers, top_down, without_accompaniment

_SIZES = [
    "unison",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "octave",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
]
_QUALITIES = {
    "A": "an augmented",
    "d": "a diminished",
    "M": "a major",
    "m": "a minor",
    "P": "a perfect",
}


class Finding(NamedTuple):
    notes: tuple[Note, ...]
    voices: Annotated[str, "The voices concerned"]
    finding: Annotated[str, "What is wrong"]
    kind: Annotated[str, "Tells the milder cases of a rule from the plain ones"] = "plain"
    ticks: tuple[int, int] | None = None
    rule: Annotated[str, "The name by which it is switched off"] = ""


def _the(voice: Voice) -> str:
    return f"the {voice.name.lower()}"


def _both(*voices: Voice) -> str:
    return ", ".join(voice.name for voice in voices)


def _pair(notes: tuple[Note, ...]) -> str:
    return "–".join(str(note.pitch.pitch_class) for note in notes)


def _words(interval: Interval) -> str:
    steps = abs(interval.steps)
    return (
        f"{_QUALITIES[str(interval)[0]]} {_SIZES[steps]}"
        if steps < len(_SIZES)
        else "more than a twelfth"
    )


def _consecutive(name: str, found: Iterator[parallels.Parallel]) -> Iterator[Finding]:
    for hit in found:
        kind, remark = "plain", ""
        if hit.kind == "fermata":
            kind, remark = "fermata", " Between phrases this is often allowed."
        elif hit.made_by != parallels.STRUCTURAL:
            maker = {"unclassified": "non-chord tone"}.get(str(hit.made_by), hit.made_by)
            maker = f"{maker} note" if maker in ("passing", "neighbour", "escape") else maker
            kind, remark = "ornament", f" Only the {maker} makes them."
        elif hit.motion == "contrary":
            kind, remark = "contrary", " Contrary motion only disguises them."
        said = f"Consecutive {name}: {_pair(hit.before)} moves to {_pair(hit.after)}.{remark}"
        yield Finding(hit.notes, _both(hit.upper, hit.lower), said, kind)


def _fifths(piece: Piece, analysis: Analysis) -> Iterator[Finding]:
    """Two voices move from one perfect fifth to another."""
    return _consecutive("fifths", parallels.parallel_fifths(piece, roles=analysis))


def _octaves(piece: Piece, analysis: Analysis) -> Iterator[Finding]:
    """Two voices move from one octave or unison to another."""
    return _consecutive("octaves", parallels.parallel_octaves(piece, roles=analysis))


def _hidden(piece: Piece, _: Analysis) -> Iterator[Finding]:
    """The outer voices reach a fifth or octave in similar motion, with a leap on top."""
    for hit in hidden_intervals(piece):
        if not hit.fermata:
            said = (
                f"Hidden {hit.interval}: both move the same way to {_pair(hit.after)}, "
                f"and {_the(hit.upper)} leaps."
            )
            yield Finding(hit.notes, _both(hit.upper, hit.lower), said)


def _range(piece: Piece, _: Analysis) -> Iterator[Finding]:
    """A voice leaves its range. Notes in a row count once."""
    runs: dict[Note | None, list[Note]] = {}
    hits = {hit.pitch: hit for hit in out_of_range(piece)}
    for note in hits:
        runs[note] = [*runs.pop(piece.previous_note(note), []), note]
    for notes in runs.values():
        hit = hits[notes[0]]
        furthest, how = (max, "high") if hit.side == "above" else (min, "low")
        pitch, (low, high) = furthest(note.pitch for note in notes), hit.textbook
        said = f"{pitch} is too {how}: {_the(hit.voice)} should stay between {low} and {high}."
        yield Finding(tuple(notes), hit.voice.name, said)


def _crossing(piece: Piece, _: Analysis) -> Iterator[Finding]:
    """A voice sounds below the one under it."""
    for hit in voice_crossings(piece):
        upper, lower = (note.pitch for note in hit.pitches)
        said = (
            f"The voices cross: {_the(hit.upper)}'s {upper} is below {_the(hit.lower)}'s {lower}."
        )
        yield Finding(hit.notes, _both(hit.upper, hit.lower), said, ticks=hit.ticks)


def _overlap(piece: Piece, _: Analysis) -> Iterator[Finding]:
    """A voice moves past the note that its neighbour has just left."""
    for hit in voice_overlaps(piece):
        if not hit.fermata:
            side = "above" if hit.past.pitch < hit.pitch.pitch else "below"
            said = (
                f"Overlap: {_the(hit.voice)} goes to {hit.pitch.pitch}, {side} the "
                f"{hit.past.pitch} that {_the(hit.other)} has just left."
            )
            yield Finding(hit.notes, _both(hit.voice, hit.other), said)


def _spacing(piece: Piece, _: Analysis) -> Iterator[Finding]:
    """Two adjacent upper voices are more than an octave apart."""
    for hit in spacing(piece):
        said = f"They are {_words(hit.interval)} apart; keep upper voices within an octave."
        yield Finding(hit.notes, _both(hit.upper, hit.lower), said, ticks=hit.ticks)


def _leaps(piece: Piece, _: Analysis) -> Iterator[Finding]:
    """A seventh, more than an octave, an augmented leap, or a diminished one not turned back."""
    for hit in leaps(piece, smallest=2):
        (before, note), quality, size = hit.pitches, str(hit.interval)[0], hit.interval.steps
        turns = move(note, neighbours(note, piece)[1]) == ("up" if hit.semitones < 0 else "down")
        awkward = quality == "A" or size > 7 or (not turns if quality == "d" else size == 6)
        if awkward and not hit.fermata:
            fault = "should turn back by step" if quality == "d" and size < 7 else "is hard to sing"
            said = f"{before.pitch} to {note.pitch} is {_words(hit.interval)}, which {fault}."
            yield Finding(hit.notes, hit.voice.name, said)


def _sevenths(piece: Piece, analysis: Analysis) -> Iterator[Finding]:
    """The seventh of a chord rises or leaps. It may rise over a rising bass in V43 I6."""
    ends = pauses(piece)
    for hit in seventh_resolution(piece, analysis):
        after = hit.next_pitch and analysis.label_of(hit.next_pitch)
        tenths = (
            (hit.numeral, hit.resolution) == ("V43", "step up")
            and after
            and after.figure in ("I6", "i6")
        )
        if (
            hit.next_pitch
            and hit.resolution in ("step up", "leap")
            and not tenths
            and hit.pitch.end not in ends
        ):
            said = (
                f"{hit.pitch.pitch} is the seventh of {hit.key}: {hit.numeral} "
                f"and should fall by step, but goes to {hit.next_pitch.pitch}."
            )
            yield Finding(hit.notes, hit.voice.name, said)


def _leading_notes(piece: Piece, analysis: Analysis) -> Iterator[Finding]:
    """The leading note does not rise to I or vi. It may fall in a scale, or in an inner voice."""
    voices = top_down(piece)
    for hit in leading_tones(piece, analysis):
        resolves = (
            hit.next_numeral in ("I", "i", "I6", "i6", "vi", "VI")
            and hit.context != "end of phrase"
        )
        inner = hit.voice not in (voices[0], voices[-1])
        allowed = ("up to the tonic", "none", *(("down a third", "down a step") if inner else ()))
        passes = (
            move(neighbours(hit.notes[0], piece)[0], hit.notes[0]) == "down"
            and hit.motion == "down a step"
        )
        if resolves and hit.motion not in allowed and not passes:
            note, after = (n.pitch for n in hit.pitches)
            said = (
                f"{note} is the leading note in {hit.key}: {hit.numeral} "
                f"and should rise by step, but goes to {after}."
            )
            yield Finding(hit.notes, hit.voice.name, said, "inner" if inner else "plain")


def _doubled_leading_notes(piece: Piece, analysis: Analysis) -> Iterator[Finding]:
    """Two voices have the leading note of a dominant chord, on a beat or as the chord arrives."""
    for span in analysis.spans:
        tone = leading_note(span.label, applied=True)
        for segment in piece.segments_between(span.start, span.end) if tone else ():
            notes = [
                n
                for n in segment.notes[::-1]
                if n.pitch.pitch_class == tone and member(analysis, n, span)
            ]
            stressed = segment.start <= span.start or piece.position(segment).beat.denominator == 1
            if len(notes) > 1 and stressed:
                said = f"{tone} is the leading note in {span.label} and should not be doubled."
                ticks = max(segment.start, span.start), segment.end
                yield Finding(tuple(notes), _both(*(n.voice for n in notes)), said, ticks=ticks)
                break


def _cross_relations(piece: Piece, _: Analysis) -> Iterator[Finding]:
    """A note is chromatically altered in another voice than its own."""
    for hit in cross_relations(piece):
        if not hit.fermata:
            first, second = (note.pitch.pitch_class for note in (hit.first, hit.second))
            said = (
                f"Cross relation: {_the(hit.second_voice)}'s {second} contradicts "
                f"{_the(hit.first_voice)}'s {first}; keep the change in one voice."
            )
            yield Finding(hit.notes, _both(hit.first_voice, hit.second_voice), said)


RULES: dict[str, Callable[[Piece, Analysis], Iterator[Finding]]] = {
    "parallel-fifths": _fifths,
    "parallel-octaves": _octaves,
    "hidden-intervals": _hidden,
    "range": _range,
    "crossing": _crossing,
    "overlap": _overlap,
    "spacing": _spacing,
    "leaps": _leaps,
    "sevenths": _sevenths,
    "leading-notes": _leading_notes,
    "doubled-leading-notes": _doubled_leading_notes,
    "cross-relations": _cross_relations,
}


def part_writing(piece: Piece, analysis: Analysis) -> Iterator[Finding]:
    """Each breach of the textbook's rules, as `rameau check` reports it.

    `rameau check --rules` states the rules. Except for parallels, none applies across a fermata.
    """
    piece = _as_choir(without_accompaniment(piece.in_parts))
    analysis = replace(analysis, piece=piece)
    found: list[Finding] = []
    for name, rule in RULES.items():
        with suppress(LeftOut):  # A rule for singers, or for three voices, does not apply.
            found += (finding._replace(rule=name) for finding in rule(piece, analysis))
    return iter(sorted(found, key=lambda f: f.ticks[0] if f.ticks else f.notes[0].start))


def _as_choir(piece: Piece) -> Piece:
    if has_chords(piece.notes):
        hint = "keep to four notes at a time, or write each line as its own voice"
        raise LeftOut("its chords are not in four parts", hint=hint)
    if len(top_down(piece)) < 2:
        raise LeftOut("it has only one voice")
    names = singers(piece)
    if len(set(names.values())) < len(names):
        return piece
    voices = tuple(voice._replace(name=names.get(voice, voice.name)) for voice in piece.voices)
    return replace(piece, notation=replace(piece.notation, voices=voices))

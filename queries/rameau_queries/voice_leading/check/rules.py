"""The textbook's rules of four-part writing, each as sentences that a student understands."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from rameau import Analysis, LeftOut, Phrases, Piece, Problem, warn
from rameau.commands import some_of
from rameau.theory import CHOIR, in_single_voices, singers, without_accompaniment
from rameau_queries.voice_leading.check import of_chords, of_voices
from rameau_queries.voice_leading.check.divisions import undivided
from rameau_queries.voice_leading.check.findings import Finding, the

RULES: dict[str, Callable[[Piece, Analysis, Phrases], Iterator[Finding]]] = {
    "parallel-fifths": of_voices.fifths,
    "parallel-octaves": of_voices.octaves,
    "hidden-intervals": of_voices.hidden,
    "range": of_voices.ranges,
    "crossing": of_voices.crossings,
    "overlap": of_voices.overlaps,
    "spacing": of_voices.gaps,
    "leaps": of_voices.awkward_leaps,
    "sevenths": of_chords.sevenths,
    "leading-notes": of_chords.leading_notes,
    "doubled-leading-notes": of_chords.doubled_leading_notes,
    "missing-thirds": of_chords.missing_thirds,
    "cross-relations": of_chords.false_relations,
}


def part_writing(piece: Piece, analysis: Analysis, phrases: Phrases) -> Iterator[Finding]:
    """Each breach of the textbook's rules, as `rameau check` reports it.

    `rameau check --rules` states the rules. Except for parallels, none applies across a fermata.

    Compared by rule.
    """
    choir, divided = undivided(_as_choir(without_accompaniment(piece.in_parts)))
    if choir is not piece and not choir.voiced:
        choir = replace(choir, voiced=True)
    layers = choir, analysis.of(choir), phrases
    if divided:
        places = some_of([f"{the(note.voice)} at {choir.position(note)}" for note in divided])
        warn(f"where a voice divides it is not checked: {places}")
    found: list[Finding] = []
    for name, rule in RULES.items():
        with suppress(LeftOut):  # A rule for singers, or for three voices, does not apply.
            found += (finding._replace(rule=name) for finding in rule(*layers))
    unchecked = {(note.voice, note.start) for note in divided}
    found = [f for f in found if unchecked.isdisjoint((n.voice, n.start) for n in f.notes)]
    return iter(sorted(found, key=lambda f: f.ticks[0] if f.ticks else f.notes[0].start))


def _as_choir(piece: Piece) -> Piece:
    free = any(voice.is_free for voice in piece.voices)
    one_chord = len(piece.segments) == 1 and len(piece.notes) > len(CHOIR)
    unclear = one_chord or not in_single_voices([n for n in piece.notes if not n.voice.is_free])
    if unclear or free:
        thick = (piece.position(s) for s in piece.segments if len(s.notes) > len(CHOIR))
        where = next((f", as at {position}" for position in thick), "")
        hint = "keep to four notes at a time, or write each line as its own voice"
        if unclear:
            raise LeftOut(f"its chords are not in four parts{where}", hint=hint)
        message = f"it is not in steady parts{where}, so the rules for singers are not all applied"
        warn(Problem(message, hint=hint))
    if len(piece.notes_by_voice) < 2:
        raise LeftOut("it has only one voice")
    sung_by = singers(piece)
    voices = tuple(v._replace(name=sung_by.get(v, v.name)) for v in piece.voices)
    if len(set(sung_by.values())) == len(sung_by) and voices != piece.voices:
        piece = replace(piece, notation=replace(piece.notation, voices=voices))
    for voice, (*_, last) in piece.notes_by_voice.items():
        if not voice.is_free and last.end <= piece.bars.bar_at(piece.segments[-1].start).start:
            warn(f"{the(voice)} stops early, after {piece.position(last)}")
    return piece

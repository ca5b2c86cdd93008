from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Analysis, Key, Note, Piece, Segment, Span, Voice
from rameau.theory import (
    MEMBERS,
    SUSPENSION,
    Dissonance,
    departure,
    find_dissonances,
    move,
    neighbours,
    top_down,
)
from rameau_queries.counterpoint.dissonances import figure_of
from rameau_queries.voice_leading.octaves import doubling_notes


class NonChordTone(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    voice: Annotated[Voice, "The voice that has it"]
    pitch: Annotated[Note, "Its pitch"]
    kind: Annotated[
        str,
        "passing, neighbour, suspension, anticipation, appoggiatura, escape, pedal, added or "
        "unclassified",
    ]
    figure: Annotated[str | None, "Of a suspension, above the bass: 4-3, 7-6, 9-8; 2-3 in the bass"]
    accented: Annotated[bool, "Whether it falls on a beat"]
    key: Annotated[Key | None, "The local key: G for G major, g for G minor"]
    numeral: Annotated[str | None, "The chord that it is foreign to"]


def non_chord_tones(piece: Piece, analysis: Analysis) -> Iterator[NonChordTone]:
    """Each note that is foreign to its chord, by how it is approached and left.

    By step both times it is passing or a neighbour. Left by step it is a suspension if it is held
    or repeated from before, and else an appoggiatura. Left by repetition it is an anticipation,
    and by leap after a step an escape note. A pedal is held or repeated and does not resolve. An
    added note does not resolve either, but the label names it, as V9 does its ninth.

    A note that is held into a foreign chord counts once, at that chord. What the analysis names
    as a chord tone, such as the seventh in V V7 or the fourth in Cad64, does not count. A line in
    octaves counts once.

    In modal polyphony the suspensions are those of `dissonances`, whatever the chord is called.

    Compared by kind.
    """
    analysis = analysis.in_parts
    doubling = doubling_notes(analysis.piece)
    if piece.style == "tonal":
        yield from _foreign_notes(analysis, set(doubling))
        return
    found = [x for x in find_dissonances(piece) if x.kind == SUSPENSION and x.note not in doubling]
    others = _foreign_notes(analysis, {*doubling, *(each.note for each in found)})
    rows = [_suspension(each, analysis) for each in found]
    rows += (row for row in others if row.kind != SUSPENSION)
    yield from sorted(rows, key=lambda row: row.ticks[0])


def _suspension(dissonance: Dissonance, analysis: Analysis) -> NonChordTone:
    note, start = dissonance[:2]
    span, accented = analysis.span_at(start), analysis.piece.bars.position(start).on_beat
    key, numeral = (span.label.key, span.label.figure) if span else (None, None)
    described = SUSPENSION, figure_of(dissonance), accented, key, numeral
    return NonChordTone((note,), (start, note.end_at(start)), note.voice, note, *described)


def _foreign_notes(analysis: Analysis, listed: set[Note]) -> Iterator[NonChordTone]:
    """Yield the notes that are foreign to their chords, but for those that are `listed` already."""
    piece = analysis.piece
    for span in analysis.spans:
        key, chord = span.label.key, span.label.chord
        numeral = span.label.figure or (str(chord) if chord else None)
        for segment in piece.segments_between(span.start, span.end):
            for note in reversed(segment.notes):
                kind = None if note in listed else _kind(note, span, analysis)
                if kind and kind not in MEMBERS:
                    listed.add(note)
                    ticks = max(note.start, span.start), note.end
                    figure = _figure(note, segment, span, piece) if kind == "suspension" else None
                    accented = piece.bars.position(ticks[0]).on_beat
                    yield NonChordTone(
                        (note,), ticks, note.voice, note, kind, figure, accented, key, numeral
                    )


def _kind(note: Note, span: Span, analysis: Analysis) -> str | None:
    if note.start >= span.start:
        return analysis.role(note)
    chord = span.label.chord
    named = note.pitch.pitch_class in span.label.non_chord_tones
    if not named and (not chord or not chord.root or note.pitch.midi % 12 in chord.by_sound):
        return None
    after = _resolution(note, analysis.piece)
    last = analysis.span_at(note.end - 1)
    if last and last.label.chord and note.pitch.midi % 12 in last.label.chord.by_sound:
        return "pedal"
    if move(note, after) in ("up", "down"):
        return "suspension"
    in_the_bass = note.voice.is_free and note.voice == top_down(analysis.piece)[-1]
    return "pedal" if in_the_bass else "unclassified"


def _resolution(note: Note, piece: Piece) -> Note | None:
    """Return the next note; or the step below, if repetitions or a shorter note come first."""
    after = neighbours(note, piece)[1]
    if after and move(note, after) != "down":
        beyond = neighbours(after, piece)[1]
        if move(note, beyond) == "down" and after.duration < note.duration:
            return beyond
    later = departure(piece, note)[1] if move(note, after) == "same" else None
    return later if move(note, later) == "down" else after


def _figure(note: Note, segment: Segment, span: Span, piece: Piece) -> str | None:
    """Return a suspension's figure, such as `4-3`, above the bass of its first segment."""
    after = _resolution(note, piece)
    if not after or after.pitch.position == note.pitch.position:
        return None
    bass, chord = segment.bass.pitch_class, span.label.chord
    if note.voice.is_free and note.voice != top_down(piece)[-1] and chord and chord.bass:
        bass = chord.bass  # The bass of a broken chord need not be sounding.
    elif note.pitch == segment.bass:
        return "2-3" if move(note, after) == "down" else None
    above = (note.pitch.pitch_class - bass).steps + 1
    reached = above + after.pitch.position - note.pitch.position
    return f"{above + 7}-{reached + 7}" if reached <= 1 else f"{above}-{reached}"

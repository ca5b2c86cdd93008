"""Pieces and analyses as rows, in the order of the columns in `schema`.

Degrees, intervals and the ends of notes are worked out here, exactly, so that SQL need not.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest

from rameau.model.analysis import Analysis
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.roles import note_roles
from rameau.problems import Problem

Row = tuple[object, ...]


def place(piece: Piece, start: int, end: int) -> tuple[Row, Row]:
    """The values of `PLACE` and of `PLACE_DETAILS`."""
    ticks = piece.bars.resolution
    bar, beat = piece.bars.position(start)
    return (bar.number, float(beat), start / ticks, (end - start) / ticks), (end / ticks, bar.name)


def piece_row(piece: Piece) -> Row:
    voices = [voice.name for voice in piece.voices]
    return piece.title, piece.composer, voices, str(piece.bars.bars[0].meter), piece.bars.resolution


def note_rows(piece: Piece) -> Iterator[Row]:
    moments = {s.start: (s.number, float(piece.bars.strength(s.start))) for s in piece.segments}
    for note in piece.notes:
        where, details = place(piece, note.start, note.end)
        pitch, following = note.pitch, piece.next_note(note)
        yield (
            *where,
            note.number,
            note.voice.name,
            pitch.name,
            str(pitch.pitch_class),
            pitch.midi,
            *moments[note.start],
            note.fermata,
            following and following.number,
            following and str(following.pitch - pitch),
            *details,
        )


def segment_rows(piece: Piece) -> Iterator[Row]:
    for segment in piece.segments:
        where, details = place(piece, segment.start, segment.end)
        pitches = [note.pitch.name for note in segment.notes]
        strength = float(piece.bars.strength(segment.start))
        yield *where, segment.number, pitches[0], pitches, strength, segment.fermata, *details


@lru_cache(maxsize=4096)
def _label_values(label: Label | None) -> Row:
    """Key, mode, numeral, root, quality, inversion and applied_to."""
    label = label or Label()
    key, chord = label.key, label.chord
    target = label.numeral and label.numeral.applied_to
    return (
        key and str(key),
        key and key.mode,
        label.figure,
        chord and chord.root and str(chord.root),
        chord and chord.quality,
        chord and chord.inversion,
        target and key and target.text(key.mode),
    )


def _label_row(label: Label | None) -> Row:
    """The values of `LABEL`. Equal labels may differ in their confidence, which is not cached."""
    if not label or label.confidence is None:
        return *_label_values(label), None, None, None
    others = [str(other) for other in label.runners_up]
    chances = [other.confidence for other in label.runners_up]
    return *_label_values(label), label.confidence, others, chances


def analysed_piece_row(analysis: Analysis, fit: float | None) -> Row:
    return *_label_values(Label(analysis.key))[:2], analysis.source, fit and round(fit, 3)


def analysed_note_rows(analysis: Analysis) -> Iterator[Row]:
    values = {span.start: _label_values(span.label) for span in analysis.spans}
    for note, role in zip(analysis.piece.notes, note_roles(analysis), strict=True):
        span = analysis.span_at(note.start)
        key, mode, numeral = values[span.start][:3] if span else (None, None, None)
        degree = span and span.label.key and span.label.key.degree(note.pitch.pitch_class)
        yield key, mode, degree, numeral, role, span and span.label.confidence, analysis.source


def chord_rows(analysis: Analysis) -> Iterator[Row]:
    for span, following in zip_longest(analysis.spans, analysis.spans[1:]):
        where, details = place(analysis.piece, span.start, span.end)
        next_key, _, next_numeral = _label_values(following and following.label)[:3]
        yield *where, *_label_row(span.label), next_numeral, next_key, analysis.source, *details


def label_rows(analysis: Analysis) -> Iterator[Row]:
    for segment, label in zip(analysis.piece.segments, analysis.labels, strict=True):
        where, details = place(analysis.piece, segment.start, segment.end)
        yield *where, segment.number, *_label_row(label), analysis.source, *details


def problem_row(problem: Problem) -> Row:
    path, line, column, _ = problem.place or (None,) * 4
    return (
        path and str(path),
        line,
        problem.severity,
        problem.message,
        problem.hint,
        column,
        problem.excerpt,
    )

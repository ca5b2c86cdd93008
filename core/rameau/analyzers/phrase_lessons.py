"""Pieces with people's phrases: what analyzers of phrases learn from and are judged by."""

from collections.abc import Iterator
from dataclasses import replace

from rameau.analyzers.cadences import CadenceNamer
from rameau.analyzers.examples import no_sheet
from rameau.analyzers.fermatas import fermatas, fermatas_mark_phrases, without_fermatas
from rameau.analyzers.layers import Layers
from rameau.analyzers.marked_phrases import marked_phrases, marked_spans
from rameau.analyzers.sources import Sources
from rameau.base.problems import warn
from rameau.inputs.loading import LoadedScore
from rameau.model.analysis import Analysis
from rameau.model.draft import NO_CADENCES
from rameau.model.piece import Piece
from rameau.model.sheet import CLOSE, OPEN, PhraseLesson, PhraseMark
from rameau.model.terms import SHEET

AUTOMATIC = Sources(sheets="never")


def phrase_lessons(harmony: Sources, score: LoadedScore) -> Iterator[PhraseLesson]:
    """Yield each piece with its sheet's labels, else its phrase marks, else a chorale's fermatas.

    Fermatas that serve as labels are taken out of the piece.
    """
    for piece in score.reported_pieces():
        sheet = Layers(piece, score=score).sheet()
        person = sheet.analysis if sheet else None
        if person and person.source != SHEET:  # Rameau wrote it.
            person = None
        shown, marks = piece, sheet.marks if sheet and person else ()
        marks = tuple(mark for mark in marks if mark.text != NO_CADENCES)
        if all(mark.text == OPEN for mark in marks):
            marks = tuple(_score_marks(score, person or Analysis(piece, SHEET, ())))
        if not marks and fermatas_mark_phrases(piece):
            shown, marks = without_fermatas(piece), tuple(_fermata_marks(piece, person))
        if not marks:
            warn(no_sheet("phrases", piece.name))
            continue
        analyses = [Analysis(shown, SHEET, person.spans)] if person else []
        if analyzer := harmony.analyzer("harmony"):
            if person:  # Even a lone melody then gets chords.
                analyzer = replace(analyzer, implicit=False)
            analyses.append(Layers(shown, harmony).labels(analyzer))
        if analyses:
            yield PhraseLesson(shown, marks, tuple(analyses))
        else:
            warn(no_sheet("functional", piece.name))


def _score_marks(score: LoadedScore, analysis: Analysis) -> Iterator[PhraseMark]:
    spans = marked_spans(score.labels(analysis.piece, "phrase"), analysis.piece)
    for phrase in marked_phrases(spans, analysis):
        yield PhraseMark(phrase.start, OPEN)
        yield PhraseMark(phrase.arrival or 0, CLOSE)


def _fermata_marks(piece: Piece, person: Analysis | None) -> Iterator[PhraseMark]:
    """Yield the phrases between fermatas, and the cadences that a person's harmony makes there."""
    namer = CadenceNamer(Layers(piece)["lines"], person) if person else None
    start, finish = piece.segments[0].start, piece.segments[-1].end
    for end in fermatas(piece):
        yield PhraseMark(start, OPEN)
        yield PhraseMark(end.start, CLOSE)
        cadence = namer.cadence(end) if namer else None
        if cadence and cadence.type != "other":
            yield PhraseMark(end.start, cadence.type)
        start = next((s.start for s in piece.segments_between(end.end, finish)), finish)
    if start < finish:
        yield PhraseMark(start, OPEN)
        yield PhraseMark(max(start, piece.notes[-1].start), CLOSE)

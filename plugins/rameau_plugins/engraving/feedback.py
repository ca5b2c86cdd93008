"""What a student gets back: the exercise with its faults numbered and coloured, and their list."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rameau import AnalysedPiece, Analysis, Mark, MarkedPiece, Remark, Span
from rameau_plugins.engraving.badges import Badge
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.numerals import COLOURS, Row, entries_of
from rameau_plugins.engraving.pages import Figure, heading_of, made_by, page, problem_text

_WIDTH = 820  # It fits a printed page, and shrinks to a phone's screen.
_COLOURS = "#d1007a", "#0057b8", "#00753a", "#b35900", "#6f2dbd", "#00707d"
"""Neighbouring findings take different ones, all dark enough for white figures."""


class Item(NamedTuple):
    """One entry in the list of faults."""

    badge: Badge
    place: str
    """The bar, the beat and the voices."""
    remark: Remark


class Feedback(NamedTuple):
    """A marked piece, ready for the macro `feedback` of `parts.html`."""

    figure: Figure
    facts: dict[str, str]
    items: list[Item]
    caveats: list[tuple[str, str]]


def items_of(marked: MarkedPiece) -> Iterator[Item]:
    """Yield the faults, numbered from 1. That of a label has the red of the label, and no notes."""
    for index, remark in enumerate(marked.remarks):
        colour = COLOURS["grave"] if remark.of_label else _COLOURS[index % len(_COLOURS)]
        badge = Badge(remark.start, index + 1, colour, () if remark.of_label else remark.notes)
        voices = "" if remark.voices == "all" else f", {remark.voices.lower()}"
        position = str(marked.piece.bars.position(remark.start))
        yield Item(badge, position.capitalize() + voices, remark)


def corrections(marked: MarkedPiece) -> Analysis:
    """Return the right labels, only where the student's are at fault."""
    wrong = [remark for remark in marked.remarks if remark.of_label]
    spans = (
        Span(max(span.start, remark.start), min(span.end, remark.end), span.label)
        for remark in wrong
        for span in marked.reading.spans
        if span.label.chord and span.start < remark.end and remark.start < span.end
    )
    return replace(marked.reading, spans=tuple(dict.fromkeys(spans)))


@dataclass(frozen=True)
class _MarkedScore(EngravedScore):
    wrong: frozenset[int] = frozenset()
    """The ticks at which a label of the first row is at fault."""

    @cached_property
    def rows(self) -> list[Row]:
        ticks = (segment.start for segment in self.music.piece.segments)
        marks: dict[int, Mark | None] = {t: "grave" if t in self.wrong else None for t in ticks}
        named = enumerate(self.music.analyses.items())
        return [Row(name, list(entries_of(x, {} if n else marks))) for n, (name, x) in named]


def feedback_of(marked: MarkedPiece, width: int = _WIDTH) -> Feedback:
    """Return a marked piece engraved, over its student's labels or else over Rameau's."""
    analyses = {"read as": marked.reading}
    if marked.written:
        rows = {"yours": marked.written, "should be": corrections(marked)}
        analyses = {name: analysis for name, analysis in rows.items() if analysis.spans}
    wrong = frozenset(remark.start for remark in marked.remarks if remark.of_label)
    score = _MarkedScore(AnalysedPiece(marked.piece, analyses), wrong=wrong)
    items = list(items_of(marked))
    pages = score.pages(width=width, badges=[item.badge for item in items])
    warnings = (replace(p, piece=None, place=None) for p in marked.problems if p.severity != "note")
    figure = Figure.of(heading_of(marked.piece), pages)
    return Feedback(figure, dict(marked.facts), items, list(map(problem_text, warnings)))


def feedback_html(marked: MarkedPiece) -> str:
    """Return one student's page, which names no other."""
    feedback = feedback_of(marked)
    return page("feedback.html", title=feedback.figure.heading, marked=feedback, **made_by())

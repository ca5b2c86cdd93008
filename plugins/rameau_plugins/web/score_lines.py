"""One line of an open piece as SVG, with its doubtful and its checked labels marked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from markupsafe import Markup

from rameau import AnalysedPiece, Phrases
from rameau.theory import PARTLY_CHECKED, SHEET
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.svg import as_text
from rameau_plugins.web.open_piece import DEFAULT, YOURS, OpenPiece

ROW_NAMES = {DEFAULT: "Rameau", SHEET: "analyst"}
"""What the margin calls each source."""


def with_row_names(music: AnalysedPiece, more: Mapping[str, str] = {}) -> AnalysedPiece:
    """Return a piece whose analyses have the names that a musician would give them."""
    names = {**ROW_NAMES, **more}
    return music._replace(analyses={names.get(n, n): each for n, each in music.analyses.items()})


def engraved_line(
    opened: OpenPiece,
    bars: range,
    width: int,
    others: Sequence[str],
    phrases: Phrases | None = None,
) -> Markup:
    """Return some bars with their analyses, and with `phrases` in place of the piece's own."""
    music = with_row_names(opened.music(list(others), phrases), {PARTLY_CHECKED: YOURS})
    start, end = opened.measures[bars[0]].start, opened.measures[bars[-1]].end
    analyses = {
        name: replace(
            analysis, spans=tuple(s for s in analysis.spans if s.end > start and s.start < end)
        )
        for name, analysis in music.analyses.items()
    }
    pages = _pages(music._replace(analyses=analyses), bars, width)
    for page in pages:
        _mark(page, opened)
    return Markup("".join(map(as_text, pages)))


def bare_line(opened: OpenPiece, bars: range, width: int) -> Markup:
    """Return some bars with no analysis, which need not wait for one."""
    return Markup("".join(map(as_text, _pages(AnalysedPiece(opened.piece, {}), bars, width))))


def _pages(music: AnalysedPiece, bars: range, width: int) -> list[Element]:
    return list(EngravedScore(music, only=bars, is_line=True).pages(bars, width=width))


def _mark(page: Element, opened: OpenPiece) -> None:
    draft = opened.draft
    for group in (group for group in page.iter("g") if "data-row" in group.attrib):
        del group.attrib["tabindex"]  # The arrow keys go from chord to chord.
        span = draft.analysis.span_at(int(group.attrib["data-start"]))
        if not span or group.attrib["data-row"] != "0":
            continue
        if opened.is_doubtful(span):
            group.attrib["class"] += " doubtful"
        elif opened.source == PARTLY_CHECKED and span.start not in draft.unchecked:
            group.attrib["class"] += " checked"

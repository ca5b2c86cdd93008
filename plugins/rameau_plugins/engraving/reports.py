"""Any table as a page that stands alone: its question, figure, rows, origin and excerpts."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from rameau import Problem, RameauError, Report, Table, lazy, warn
from rameau.commands import collecting, grouped
from rameau_plugins.engraving import engraver
from rameau_plugins.engraving.charts.choosing import has_figure
from rameau_plugins.engraving.excerpts import (
    MAX_EXCERPTS,
    Scores,
    Section,
    counted_places,
    errors_as_warnings,
    excerpts_of,
    listed_places,
)
from rameau_plugins.engraving.feedback import Feedback, feedback_of
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.pages import Figure, heading_of, made_by, page, problem_text
from rameau_plugins.engraving.places import has_place, locate

_inline = lazy("rameau_plugins.engraving.charts.drawing:inline")


class _Result(NamedTuple):
    heading: str
    table: Table
    figure: Markup | None


def html_report(report: Report) -> str:
    """Return a page with the question, the figure, the table, its origin and the excerpts."""
    table, scores = report.table, _scores(report)
    with collecting() as problems:
        counted = _fetched(report.places)
        places = table if counted is None else counted
        marked = list(_marked_pieces(report))
        if marked:
            sections = []  # Each piece is shown whole, with all its places.
        elif counted is not None:
            sections = counted_places(table, counted)
        else:
            sections = listed_places(table) if scores else []
        figure = _begin_figure(report, aside=bool(scores and sections))
        excerpts = {excerpt.number: excerpt for excerpt in excerpts_of(sections, places, scores)}
        results = [_Result("", table.for_reading(), figure()), *_appendices(table)]
        wholes = list(_whole_pieces(report, places, scores)) if scores and not marked else []
        pieces = _without_empty_columns(_fetched(report.pieces))
        versions = _without_empty_columns(_fetched(report.versions))
    total = sum(len(section.places) for section in sections)
    for problem in grouped(problems):
        warn(problem)
    if len(excerpts) < total:
        message = f"the report shows {len(excerpts)} of the {total:,} places"
        warn(Problem(message, hint="ask about fewer scores, or add --where, to see them all"))
    every = list(dict.fromkeys([*table.problems, *problems]))
    return page(
        "report.html",
        report=report,
        about=[paragraph for paragraph in report.about.split("\n\n") if paragraph.strip()],
        caveats=[problem_text(p) for p in grouped(p for p in every if p.severity != "note")],
        notes=[problem_text(problem) for problem in every if problem.severity == "note"],
        results=results,
        links=_links(sections, is_counted=counted is not None) or _piece_links(report, marked),
        marked=marked,
        unlinked=sum(not section.shown for section in sections),
        wholes=wholes,
        sections=[section for section in sections if section.shown],
        excerpts=excerpts,
        total=total,
        limit=MAX_EXCERPTS,
        pieces=pieces,
        versions=versions,
        **made_by(),
    )


def _appendices(table: Table) -> Iterator[_Result]:
    for name, each in table.appendices.items():
        figure = figure_of(each) if each.chart else None
        yield _Result(name.capitalize(), each.for_reading(), figure)


def _begin_figure(report: Report, aside: bool) -> Callable[[], Markup | None]:
    """Return a function that gives a report's main figure.

    With `aside` an engraver's process draws it meanwhile, if this one has yet to import matplotlib.
    """
    table = replace(report.table, appendices={})
    if report.links or not has_figure(table):
        return lambda: None
    if not aside or "matplotlib" in sys.modules:
        return partial(figure_of, table)
    rows = Table(table.columns, table.rows, table.basis, chart=table.chart)
    return partial(_drawn, engraver.begin(_inline, rows))


def figure_of(table: Table) -> Markup | None:
    """Return a table's figure for a page, if it has one."""
    return _drawn(partial(_inline, table)) if has_figure(table) else None


def _drawn(draw: Callable[[], str]) -> Markup | None:
    """Return the figure that a function draws. A faulty declaration is only a warning."""
    try:
        return Markup(draw())
    except RameauError as error:
        warn(Problem(f"there is no figure: {error.problem.message}", hint=error.problem.hint))
        return None


def _scores(report: Report) -> Scores | None:
    if not (music := report.music):
        return None
    return lru_cache(maxsize=8)(lambda piece: EngravedScore(music(piece)))


def _fetched(fetch: Callable[[], Table] | None) -> Table | None:
    """Return one of a report's further tables. An export may lack what it needs."""
    try:
        return fetch() if fetch else None
    except RameauError as error:
        warn(Problem(f"this report is incomplete: {error.problem.message}"))
        return None


def _without_empty_columns(table: Table | None) -> Table | None:
    if not table:
        return None
    empty = frozenset(name for name in table.columns if not any(table.column(name)))
    return replace(table, details=empty).for_reading()


def _links(sections: Sequence[Section], is_counted: bool) -> dict[int, str]:
    """Return the anchor that each row of the table leads to."""
    if is_counted:
        return {s.row: f"#row-{s.row + 1}" for s in sections if s.row is not None and s.shown}
    return {number: f"#place-{number + 1}" for section in sections for number in section.shown}


def _piece_links(report: Report, marked: Sequence[tuple[str, Feedback]]) -> dict[int, str]:
    """Return the file or the anchor of each row's piece, where that has one."""
    links = {piece: f"./{quote(name)}" for piece, name in report.links.items()}
    links |= {piece: f"#piece-{number}" for number, (piece, _) in enumerate(marked, 1)}
    pieces = report.table.column("piece") if links else ()
    return {row: links[piece] for row, piece in enumerate(pieces) if piece in links}


def _marked_pieces(report: Report) -> Iterator[tuple[str, Feedback]]:
    for piece in report.whole if report.marked else ():
        assert report.marked
        with errors_as_warnings():
            yield piece, feedback_of(report.marked(piece))


def _whole_pieces(report: Report, places: Table, scores: Scores) -> Iterator[Figure]:
    hits = [row for row in places if has_place(row)] if report.whole else []
    for piece in report.whole:
        with errors_as_warnings():
            engraved = scores(piece)
            found = (locate(row, engraved.layout) for row in hits if row["piece"] == piece)
            notes = [note for hit in found if hit for note in hit.notes]
            yield Figure.of(heading_of(engraved.music.piece), engraved.pages(hits=notes))

"""Any table as a page that stands alone: its question, figure, rows, origin and excerpts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from importlib.metadata import version
from typing import NamedTuple

from markupsafe import Markup

from rameau import Problem, RameauError, Report, Table, lazy, warn
from rameau.commands import DISTRIBUTION, collecting, grouped, without_folders
from rameau_plugins.engraving.charts.choosing import has_figure
from rameau_plugins.engraving.excerpts import (
    MAX_EXCERPTS,
    Scores,
    Section,
    counted_places,
    excerpts_of,
    listed_places,
)
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.pages import Figure, heading_of, page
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
        if counted is not None:
            sections = counted_places(table, counted)
        else:
            sections = listed_places(table) if scores else []
        excerpts = excerpts_of(sections, places, scores)
        wholes = list(_whole_pieces(report, places, scores)) if scores else []
        results = [_Result("", table.for_reading(), figure_of(replace(table, appendices={})))]
        for name, each in table.appendices.items():
            figure = figure_of(each) if each.chart else None
            results.append(_Result(name.capitalize(), each.for_reading(), figure))
        pieces, versions = map(
            _without_empty_columns, map(_fetched, (report.pieces, report.versions))
        )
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
        caveats=[_text(p) for p in grouped(p for p in every if p.severity != "note")],
        notes=[_text(problem) for problem in every if problem.severity == "note"],
        results=results,
        links=_links(sections, is_counted=counted is not None),
        unlinked=sum(not section.shown for section in sections),
        wholes=wholes,
        sections=[section for section in sections if section.shown],
        excerpts=excerpts,
        total=total,
        limit=MAX_EXCERPTS,
        pieces=pieces,
        versions=versions,
        version=version(DISTRIBUTION),
        date=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
    )


def figure_of(table: Table) -> Markup | None:
    """Return a table's figure for a page, if it has one. A faulty declaration is a warning."""
    if not has_figure(table):
        return None
    try:
        return Markup(_inline(table))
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
        return {s.row: f"row-{s.row + 1}" for s in sections if s.row is not None and s.shown}
    return {number: f"place-{number + 1}" for section in sections for number in section.shown}


def _text(problem: Problem) -> tuple[str, str]:
    """Return a problem's message and hint, without the folders of the user's machine."""
    where = problem.piece or (problem.place and problem.place.path.name)
    message = f"{where}: {problem.message}" if where else problem.message
    return without_folders(message), without_folders(problem.hint or "")


def _whole_pieces(report: Report, places: Table, scores: Scores) -> Iterator[Figure]:
    hits = [row for row in places if has_place(row)] if report.whole else []
    for piece in report.whole:
        try:
            engraved = scores(piece)
            found = (locate(row, engraved.layout) for row in hits if row["piece"] == piece)
            notes = [note for hit in found if hit for note in hit.notes]
            yield Figure.of(heading_of(engraved.music.piece), engraved.pages(hits=notes))
        except RameauError as error:
            warn(error.problem)

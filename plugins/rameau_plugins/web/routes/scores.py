"""One piece: its analysis line by line, its tree, and its downloads."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from rameau import UsageError
from rameau.commands import Layers, collecting, grouped
from rameau_plugins.engraving.line_breaks import line_breaks
from rameau_plugins.engraving.pages import Figure
from rameau_plugins.engraving.svg import SCALE
from rameau_plugins.engraving.tree_figure import tree_pages
from rameau_plugins.web import typing_in
from rameau_plugins.web.addresses import download, figure_width
from rameau_plugins.web.open_piece import OpenPiece, open_piece, source_names
from rameau_plugins.web.score_files import (
    FORMATS,
    TREE_FORMATS,
    analysis_file,
    exercise_file,
    tree_file,
)
from rameau_plugins.web.score_lines import ROW_NAMES, bare_line, engraved_line
from rameau_plugins.web.workspace import MINE, workspace

routes = Blueprint("scores", __name__)

_VIEWS = {"analysis": "Analysis", "feedback": "Feedback", "tree": "Time-span tree"}
_FEW_NOTES = 400
_MARGINS = 300  # In Verovio's units, with room for the names of the rows.
_MANY_NOTES = 1000  # With more, the first line is shown before the analysis is ready.


def requested_piece() -> OpenPiece:
    names = (name.strip() for name in request.values.getlist("piece"))
    return open_piece(workspace(), next(filter(None, names), ""))


def compared(opened: OpenPiece) -> list[str]:
    """Return the sources that the request wants under the piece's own analysis."""
    if "compare" not in request.values:
        return opened.usual_comparison
    return [name for name in request.values.getlist("compare") if name and name != opened.source]


def requested_bars(opened: OpenPiece) -> range:
    first, stop = (request.values.get(name, -1, type=int) for name in ("first", "stop"))
    if not 0 <= first < stop <= len(opened.measures):
        raise UsageError("the score has no such bars", hint="it has changed; reload the page")
    return range(first, stop)


@routes.get("/score")
def score() -> ResponseReturnValue:
    opened, view = requested_piece(), request.args.get("view", "analysis")
    if format := request.args.get("format"):
        with collecting():
            if format == "exercise":
                return download(*exercise_file(opened))
            if view == "tree":
                return download(*tree_file(opened, format))
            return download(*analysis_file(opened, format, request.args.get("of") or opened.source))
    entry, pieces = opened.location.entry, opened.score.pieces
    return render_template(
        "score.html",
        opened=opened,
        view=view if view in _VIEWS else "analysis",
        views=_VIEWS,
        scores=_as_choice(opened),
        pieces=pieces if pieces[1:] else (),
        fields=typing_in.fields_of(entry) if entry and entry.voices else None,
        keys=typing_in.KEYS,
        numerals=typing_in.numerals_of(opened.own_draft),
    )


def _as_choice(opened: OpenPiece) -> str:
    """Return the choice of scores that names a piece or, if it is the user's, its file."""
    item = opened.location.input
    if not item.member:
        return f"{MINE}:{item.name}"
    return f"{opened.name}#1" if opened.score.pieces[1:] else opened.name


@routes.get("/score/lines")
def lines() -> str:
    """Return a place for each line. The one with the tick `at` is engraved; if short, all are."""
    opened, width = requested_piece(), figure_width()
    bars, at = opened.measures, request.args.get("at", 0, type=int)
    breaks, notes = (
        line_breaks(opened.piece, bars, width / SCALE - _MARGINS),
        len(opened.piece.notes),
    )
    wanted = next((line for line in breaks if at < bars[line[-1]].end), breaks[-1])
    if is_bare := notes > _MANY_NOTES and not opened.is_analysed:
        drawn = {wanted: bare_line(opened, wanted, width)}
    else:
        first = breaks if notes <= _FEW_NOTES else [wanted]
        drawn = {line: engraved_line(opened, line, width, compared(opened)) for line in first}
    return render_template("lines.html", lines=breaks, bars=bars, drawn=drawn, is_bare=is_bare)


@routes.get("/score/line")
def line() -> Markup:
    """Return one line. With `quick`, it does not wait for the phrases to follow a correction."""
    opened = requested_piece()
    phrases = opened.latest_phrases if "quick" in request.args else None
    return engraved_line(opened, requested_bars(opened), figure_width(), compared(opened), phrases)


@routes.get("/score/about")
def about() -> str:
    """Return whose the analysis is, how much of it is checked, and its downloads."""
    opened = requested_piece()
    spans = [span for span in opened.draft.analysis.spans if span.label.numeral]
    others = [name for name in source_names() if name != opened.source]
    return render_template(
        "about.html",
        opened=opened,
        chords=len(spans),
        unchecked=sum(span.start in opened.draft.unchecked for span in spans),
        doubtful=sum(map(opened.is_doubtful, spans)),
        unchecked_cadences=sum(not x.checked for x in (opened.draft.cadences or {}).values()),
        steps=workspace().library.steps(opened.location.stem),
        others=[name for name in others if name != "sheet" or opened.other(name)],
        compared=compared(opened),
        names=ROW_NAMES,
        formats=FORMATS,
        problems=grouped(opened.problems()),
    )


@routes.get("/score/tree")
def tree() -> str:
    opened = requested_piece()
    with collecting() as problems:
        figure = Figure.of("", tree_pages(Layers(opened.piece).tree()))
    return render_template(
        "tree.html", opened=opened, figure=figure, formats=TREE_FORMATS, problems=grouped(problems)
    )

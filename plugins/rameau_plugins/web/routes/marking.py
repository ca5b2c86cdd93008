"""Marking: the table of a class, and the feedback on one piece."""

from dataclasses import replace

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from rameau import LeftOut, MarkedPiece, UsageError
from rameau.commands import collecting, file_name, rule_columns
from rameau.theory import PARTLY_CHECKED
from rameau_plugins.engraving.feedback import feedback_of
from rameau_plugins.web.addresses import download, figure_width
from rameau_plugins.web.classes import Marking, student_file
from rameau_plugins.web.jobs import long_work
from rameau_plugins.web.open_piece import DEFAULT
from rameau_plugins.web.questions import scores_text
from rameau_plugins.web.routes.scores import requested_piece
from rameau_plugins.web.uploads import RULES
from rameau_plugins.web.wording import in_page_terms
from rameau_plugins.web.workspace import MINE, workspace

routes = Blueprint("marking", __name__)


def _marking() -> Marking:
    arguments = request.args.copy()
    for name in "format", "piece", "view", "width":
        arguments.poplist(name)
    return Marking(workspace(), arguments)


@routes.get("/mark")
@long_work
def mark() -> ResponseReturnValue:
    space, marking, piece = workspace(), _marking(), request.args.get("piece")
    if format := request.args.get("format"):
        with collecting():
            return _student_file(format) if piece else _class_file(marking, format)
    names = [item.name for item in space.inputs(marking.scores)] if piece else []
    names = [name for name in names if name != request.args.get("given")]
    index = names.index(piece) if piece in names else None
    folders = [x.removeprefix(f"{MINE}:") for x in marking.scores if x.endswith("/")]
    return render_template(
        "mark.html",
        marking=marking,
        scores_text=scores_text(marking.scores),
        choices=space.own_choices(),
        rules=space.settings(RULES),
        given=[*space.library.entries(), *space.given],
        folder=folders[0] if folders else "",
        piece=piece,
        before=names[index - 1] if index else None,
        after=names[index + 1] if index is not None and names[index + 1 :] else None,
    )


def _class_file(marking: Marking, format: str) -> Response:
    if format not in ("csv", "zip"):
        raise UsageError(f'a class cannot be saved as "{format[:20]}"', hint="choose csv or zip")
    content = marking.spreadsheet() if format == "csv" else marking.archive()
    return download(f"class.{format}", content)


def _student_file(format: str) -> Response:
    marked = _marked()
    suffix, text = student_file(marked, format)
    return download(f"{file_name(marked.piece.name)}-feedback{suffix}", text)


def _marked() -> MarkedPiece:
    """Return the requested piece with its faults. Only the user's own numerals are marked."""
    opened = requested_piece()
    is_bundled = opened.location.input.member and not opened.has_own_sheet
    is_drafted = opened.source == PARTLY_CHECKED
    return _marking().marked(opened.name, DEFAULT if is_bundled or is_drafted else None)


@routes.get("/mark/table")
@long_work
def table() -> str:
    marking = _marking()
    with collecting():  # The table has a column for them.
        whole = marking.report.table
    rows = [tuple(in_page_terms(x) if isinstance(x, str) else x for x in row) for row in whole.rows]
    return render_template(
        "class.html",
        marking=marking,
        scores_text=scores_text(marking.scores),
        table=replace(whole, rows=rows),
        names=whole.column("piece"),
        rules=rule_columns(whole),
    )


@routes.get("/score/feedback")
@long_work
def feedback() -> str:
    try:
        with collecting():
            found = feedback_of(_marked(), figure_width())
    except LeftOut as lack:
        return render_template("marked.html", lack=lack.problem.message)
    caveats = [(in_page_terms(message), in_page_terms(hint)) for message, hint in found.caveats]
    return render_template(
        "marked.html",
        marked=found._replace(caveats=caveats),
        arguments=_marking().arguments,
        piece=request.args["piece"],
    )

"""The page's routes. Each takes the fields of a form and gives a piece of HTML, or a file."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from itertools import groupby
from typing import Any

from flask import Blueprint, Flask, Response, current_app, render_template, request, send_file
from jinja2 import ChoiceLoader, PackageLoader

from rameau import AnalysedPiece, Collection, Option, Piece, Query, RameauError, UsageError, warn
from rameau.commands import (
    Question,
    Request,
    collecting,
    confined_table,
    describe_tables,
    file_name,
    grouped,
    plugin_errors,
    registry,
    summary,
)
from rameau_plugins.engraving.figures import WIDTH, EngravedScore
from rameau_plugins.engraving.pages import STATIC, Figure, heading_of, least_width
from rameau_plugins.engraving.places import has_place, locate, place_columns
from rameau_plugins.engraving.reports import figure_of
from rameau_plugins.web import typing_in
from rameau_plugins.web.guards import guard
from rameau_plugins.web.score_view import (
    MAX_PIECES,
    ScoreView,
    as_sheet,
    checked_source,
    source_names,
)
from rameau_plugins.web.workspace import Workspace

_NARROWEST, _WIDEST = 440, 1400

routes = Blueprint("page", __name__, static_folder=STATIC, static_url_path="/engraving")


def create_app(workspace: Workspace, jobs: int | None = None, host: str = "127.0.0.1") -> Flask:
    app = Flask(__package__)
    packages = __package__, "rameau_plugins.engraving"
    app.jinja_options = {
        "loader": ChoiceLoader([*map(PackageLoader, packages)]),
        "trim_blocks": True,
    }
    app.add_template_global(least_width)
    app.extensions |= {"workspace": workspace, "jobs": jobs}
    app.register_blueprint(routes)
    guard(app, host)
    return app


def _workspace() -> Workspace:
    workspace: Workspace = current_app.extensions["workspace"]
    return workspace


def _width() -> int:
    return min(_WIDEST, max(_NARROWEST, request.form.get("width", WIDTH, type=int)))


@routes.get("/")
def index() -> str:
    choices = {"Your scores": [(key, item.name) for key, item in _workspace().given.items()]}
    for collection in registry().all(Collection):
        name = collection.item.name
        with plugin_errors(collection):
            members = collection.item.members()
        choices[name.capitalize()] = [
            (f"{name}:{m.name}", f"{m.name}. {m.title}" if m.title else m.name) for m in members
        ]
    queries = sorted(registry().all(Query), key=lambda query: query.item.name)
    return render_template(
        "page.html",
        choices=choices,
        sources=source_names(),
        keys=typing_in.KEYS,
        queries=[(query.item.name, summary(query.item.help)) for query in queries],
    )


def _views() -> Iterator[ScoreView]:
    """Yield a view of each score in the form. The user's analysis goes with the first."""
    form, workspace = request.form, _workspace()
    named = form.get("named", "").strip()
    keys, sent = [named or form.get("score", "")], form.get("origin") == "file"
    if named and ":" not in named:
        hint = "write a collection and a name, as in essen:altdeu10#5"
        raise UsageError(f'"{named[:60]}" names no score', hint=hint)
    if form.get("origin") == "typed":
        text = typing_in.as_lilypond(form, form["key"], form["meter"], form["pickup"])
        keys = [workspace.keep_score("exercise.ly", text.encode(), typed=True)]
    elif sent:
        files = [file for file in request.files.getlist("file") if file.filename]
        if not 0 < len(files) <= MAX_PIECES:
            hint = f"drop 1 to {MAX_PIECES}"
            raise UsageError(f"{len(files)} files have been chosen", hint=hint)
        keys = []
        for file in files:
            with _warn_on_failure(len(files)):
                keys.append(workspace.keep_score(str(file.filename), file.read()))
    analysis = form.get("own", "").strip()
    sheet = workspace.keep_sheet(*as_sheet(analysis)) if analysis else None
    for number, key in enumerate(dict.fromkeys(keys)):
        with _warn_on_failure(len(keys)):
            its_sheet = sheet if number == 0 else None
            view = ScoreView(workspace.score(key), form.getlist("sources"), its_sheet)
            if view.pieces and sent:
                workspace.add_to_mine(key)
            yield view


@contextmanager
def _warn_on_failure(files: int) -> Iterator[None]:
    """Turn an error into a warning, unless there is only one file."""
    try:
        yield
    except RameauError as error:
        if files == 1:
            raise
        warn(error.problem)


def _find_piece(name: str) -> tuple[ScoreView, Piece]:
    for view in _views():
        for piece in view.pieces:
            if piece.name == name:
                return view, piece
    raise UsageError("the score has no such piece", hint="choose it again")


@routes.post("/score")
def score() -> str:
    as_tree, marked = request.form.get("view") == "tree", "marked" in request.form
    with collecting() as problems:
        shown = [
            view.tree(piece) if as_tree else view.engraved(piece, _width(), marked)
            for view in _views()
            for piece in view.pieces
        ]
    return render_template("score.html", shown=shown, tree=as_tree, problems=grouped(problems))


@routes.post("/score/file")
def download() -> Response:
    form = request.form
    with collecting():
        view, piece = _find_piece(form["piece"])
        suffix, text = view.written(piece, form["format"], form.get("view") == "tree")
    name = file_name(piece.name) + ("-analysed" if suffix in (".ly", ".musicxml") else "") + suffix
    content = BytesIO(text.encode(errors="replace"))
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=name)


@routes.post("/score/place")
def place_in_score() -> str:
    row = _row()
    with collecting():
        view, piece = _find_piece(row["piece"])
        return _place(view.analysed(piece), row)


def _form_options(question: Question) -> dict[str, Option]:
    """Return the options of a query that name no file."""
    return {name: option for name, option in question.options.items() if not option.read}


def _form_question() -> tuple[Request, Question | str]:
    """Return the form's request and its question, which can name no file."""
    form, workspace = request.form, _workspace()
    source = checked_source(form["source"]) if form.get("source") else None
    scores, jobs = workspace.named(form["scores"]), current_app.extensions["jobs"]
    asking = Request(scores, source, sheets=workspace.sheets, jobs=jobs)
    if not form.get("query"):
        return asking, form["sql"]
    question = Question(registry().get(Query, form["query"]))
    offered = _form_options(question)
    given = {name: form[f"option-{name}"] for name in offered if f"option-{name}" in form}
    for name in question.other_sources.keys() & given:
        checked_source(given[name])
    where, by = (form.get(name, "").strip() or None for name in ("where", "by"))
    count_by, places = form.get("count_by"), "places" in form
    return asking, Question.named(form["query"], given, where, count_by, places, by)


@routes.post("/answer")
def answer() -> str:
    with collecting() as problems:
        table, total = confined_table(*_form_question())
        figure = figure_of(table) if total == len(table) or table.appendices else None
    return render_template(
        "answer.html",
        table=table.for_reading(),
        total=total,
        figure=figure,
        places={number: place_columns(row) for number, row in enumerate(table) if has_place(row)},
        problems=grouped(problems),
    )


@routes.post("/answer/place")
def place_in_answer() -> str:
    row = _row()
    with collecting():
        asking, question = _form_question()
        return _place(asking.pieces(question)(row["piece"]), row)


def _row() -> dict[str, Any]:
    row = json.loads(request.form["row"])
    if not (isinstance(row, dict) and has_place(row)):
        raise UsageError("that row has no place", hint="select the columns piece and onset")
    return row


def _place(music: AnalysedPiece, row: Mapping[str, Any]) -> str:
    engraved, whole = EngravedScore(music), "whole" in request.form
    if not (hit := locate(row, engraved.layout)):
        raise RameauError(f"{music.piece.name} has no such place", hint="check the row's numbers")
    pages = engraved.pages(None if whole else hit.bars, hit.notes, _width())
    figure = Figure.of(heading_of(music.piece), pages)
    return render_template("place.html", figure=figure, whole=whole)


@routes.post("/options")
def query_options() -> str:
    question = Question(registry().get(Query, request.form["query"]))
    return render_template(
        "options.html",
        about=question.about,
        options=_form_options(question),
        counts=question.counts,
    )


_schema = cache(describe_tables)


@routes.post("/schema")
def schema() -> str:
    tables = groupby(_schema(), lambda row: row["table"])
    return render_template("schema.html", tables=[(name, list(rows)) for name, rows in tables])

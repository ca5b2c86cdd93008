"""Questions: the form, the answer, its filters, its examples and its downloads."""

import hashlib
import threading
from collections import OrderedDict
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import groupby
from typing import Any

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from rameau import Query, RameauError, Table, UsageError, Writer, cell_text
from rameau.commands import (
    Question,
    collecting,
    describe_tables,
    grouped,
    plugin_errors,
    registry,
    summary,
)
from rameau_plugins.engraving.excerpts import label_columns, place_name
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.fragments import facts
from rameau_plugins.engraving.pages import Figure
from rameau_plugins.engraving.places import NOT_FACTS, has_place, locate
from rameau_plugins.engraving.reports import figure_of
from rameau_plugins.web import filters
from rameau_plugins.web.addresses import Arguments, download, figure_width
from rameau_plugins.web.file_names import safe_stem
from rameau_plugins.web.jobs import long_work
from rameau_plugins.web.library import QUESTIONS
from rameau_plugins.web.open_piece import source_names
from rameau_plugins.web.questions import SEARCH_OPTIONS, Answer, Asking, query_options, scores_text
from rameau_plugins.web.score_lines import with_row_names
from rameau_plugins.web.uploads import METADATA
from rameau_plugins.web.workspace import MINE, workspace

routes = Blueprint("asking", __name__)

_MOST_ROWS, _MOST_DRAWN, _LONGEST_CELL, _MOST_KEPT = 1000, 200_000, 500, 3
_NOT_THE_QUESTION = "format", "row", "example", "width"
_GROUPS = "composer", "folder", "collection", "genre", "region", "year", "meter", "mode", "key"
_SOURCES = {
    "": "people’s, or else Rameau’s",
    "sheet": "people’s alone",
    "default": "Rameau’s alone",
}

_answers: OrderedDict[str, Answer] = OrderedDict()
"""The latest answers by their questions, so that their examples need no new query."""
_answers_lock, _drawing_lock = threading.Lock(), threading.Lock()


def _arguments() -> Arguments:
    arguments = request.args.copy()
    for name in _NOT_THE_QUESTION:
        arguments.poplist(name)
    return arguments


def _answer(fresh: bool) -> Answer:
    arguments = _arguments()
    key = repr(sorted(arguments.lists()))
    answer = None if fresh else _answers.get(key)
    answer = answer or Answer(Asking(workspace(), arguments))
    with _answers_lock:
        _answers[key] = answer
        _answers.move_to_end(key)
        if len(_answers) > _MOST_KEPT:
            _answers.popitem(last=False)
    return answer


@routes.get("/ask")
@long_work
def ask() -> ResponseReturnValue:
    if format := request.args.get("format"):
        return _file(format)
    space = workspace()
    asking, uploaded = Asking(space, _arguments()), space.own_choices()
    is_asked = bool(asking.text(asking.kind))
    usual = [MINE if uploaded else "chorales:1-20"]
    scores = asking.scores if is_asked or "scores" in request.args else usual
    queries = {each.item.name: summary(each.item.help) for each in registry().all(Query)}
    query = asking.text("query") if asking.text("query") in queries else "cadences"
    return render_template(
        "ask.html",
        asking=asking,
        is_asked=is_asked,
        scores=scores,
        scores_text=scores_text(scores),
        choices=[*uploaded, *space.collection_choices()],
        queries=dict(sorted(queries.items())),
        query=query,
        options=SEARCH_OPTIONS if asking.kind == "search" else query_options(query),
        about=Question(registry().get(Query, query)).about if asking.kind == "query" else "",
        sources=_SOURCES | {name: name for name in source_names() if name not in _SOURCES},
        tables={"": "none"} | {name: name for name in space.settings(METADATA)},
        earlier=[
            p.read_text("utf-8", "replace") for p in list(space.library.stored(QUESTIONS))[:50]
        ],
    )


@routes.get("/ask/options")
def options() -> str:
    name = request.args["query"]
    about = Question(registry().get(Query, name)).about
    return render_template("options.html", options=query_options(name), about=about)


_schema = cache(describe_tables)


@routes.get("/ask/tables")
def tables() -> str:
    grouped_rows = groupby(_schema(), lambda row: row["table"])
    return render_template(
        "tables.html", tables=[(name, list(rows)) for name, rows in grouped_rows]
    )


@routes.get("/ask/answer")
@long_work
def answer() -> str:
    found = _answer(fresh=True)
    table, asking = found.report.table, found.asking
    if asking.kind == "sql":
        _keep(asking.text("sql"))
    with collecting() as problems, _drawing_lock:
        figure = figure_of(table) if len(table) <= _MOST_DRAWN else None
    first = replace(table, rows=[tuple(map(_plain, row)) for row in table.rows[:_MOST_ROWS]])
    is_counted = found.report.places is not None
    has_examples = (lambda row: row.get("count") != 0) if is_counted else has_place
    placed = [number for number, row in enumerate(first) if has_examples(row)]
    return render_template(
        "answer.html",
        answer=found,
        arguments=_arguments(),
        title=found.title,
        table=first.for_reading(),
        total=len(table),
        figure=figure,
        is_counted=is_counted,
        linked={row: n for n, row in enumerate(placed)},
        terms=filters.terms(asking.text("where")),
        problems=grouped([*found.problems, *problems]),
    )


def _keep(sql: str) -> None:
    """Keep SQL that has been answered, as a file that the command line can run."""
    library, content = (
        workspace().library,
        f"{sql}\n".replace("\r\n", "\n").encode(errors="replace"),
    )
    name = f"{hashlib.sha256(content).hexdigest()[:12]}.sql"
    library.store(library.folder / QUESTIONS / name, content, f"question:{name}")


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, bool | int | float | None):
        return value
    text = cell_text(value)
    return f"{text[:_LONGEST_CELL]}…" if len(text) > _LONGEST_CELL else text


@routes.get("/ask/choices")
@long_work
def choices() -> str:
    """Return the form that filters, counts and compares an answer, by its own columns."""
    found = _answer(fresh=False)
    asking = found.asking
    values, where = asking.values, asking.text("where")
    with collecting():
        metadata = asking.request.user_metadata[0]
    return render_template(
        "choices.html",
        asking=asking,
        filters={
            column: [(cell_text(x), filters.narrowed(where, column, x)) for x in found_values]
            for column, found_values in values.items()
        },
        groups=[*(metadata.added if metadata else ()), *_GROUPS] if "piece" in values else (),
        can_list=found.report.places is not None or asking.flag("places"),
    )


@routes.get("/ask/example")
@long_work
def example() -> str:
    found, row = _answer(fresh=False), request.args.get("row", type=int)
    table = found.report.table
    if row is not None and not 0 < row <= len(table):
        raise UsageError("the answer has no such row", hint="choose one of its rows")
    if not (numbers := found.examples(None if row is None else row - 1)):
        raise UsageError("this row has no place in a score", hint="choose another row")
    position = min(len(numbers), max(1, request.args.get("example", 1, type=int)))
    place = found.places[numbers[position - 1]]
    names = label_columns(table, found.places) if row else ()
    return render_template(
        "example.html",
        heading=", ".join(cell_text(table[row - 1][name]) or "none" for name in names if row),
        position=position,
        total=len(numbers),
        name=place_name(place),
        place=place,
        facts=facts(place, NOT_FACTS | found.places.details),
        **_engraved(found, place),
    )


def _engraved(found: Answer, place: dict[str, Any]) -> dict[str, object]:
    """Return the excerpt of a place, and its tick."""
    assert found.report.music
    music = with_row_names(found.report.music(place["piece"]))
    layout = EngravedScore(music, only=range(1)).layout
    if not (hit := locate(place, layout)):
        raise RameauError(f"{place['piece']} has no such place", hint="check the row's numbers")
    engraved = EngravedScore(music, only=hit.bars)
    onset, bars = place.get("onset"), music.piece.bars
    starts = [note.start for note in hit.notes] or [layout.bars[hit.bars[0]].start]
    at = round(onset * bars.resolution) if isinstance(onset, float) and onset < 1e9 else min(starts)
    return {"figure": Figure.of("", engraved.pages(*hit, width=figure_width())), "at": at}


def _file(format: str) -> Response:
    """Return the whole answer as a file: its rows, its figure or its report."""
    installed = registry().get(Writer, format)
    writer, found = installed.item, _answer(fresh=True)
    table: Table = found.report.table
    content: str | bytes
    with collecting(), plugin_errors(installed):
        if writer.table:
            content = writer.table(table)
        elif writer.report:
            with _drawing_lock:
                content = writer.report(found.report)
        elif writer.picture:
            with _drawing_lock:
                content = writer.picture(table)
        else:
            raise UsageError(f'an answer cannot be saved as "{format}"', hint="choose csv or html")
    return download(safe_stem(found.report.title.replace(":", "")) + writer.suffixes[0], content)

"""Answering from an export. Every format that has been released must stay readable."""

import glob
from collections.abc import Container, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.analyzers.sources import Sources
from rameau.base.problems import Place, Problem, RameauError, UsageError, counted, warn
from rameau.engine.asking import plan_for
from rameau.engine.grouping import PIECE_FACTS
from rameau.engine.own_tables import check_names, load_tables
from rameau.engine.questions import Asked, Question, statements_of
from rameau.engine.refinement import FoundPlaces, Refinement
from rameau.engine.refresh import load_places
from rameau.engine.statements import reworded, run_select
from rameau.engine.views import create_views, queries_used
from rameau.model.table import Table
from rameau.store import database
from rameau.store.instance import is_lock
from rameau.store.schema import MAP, TABLES, RowReducer, quoted, text_literal

FORMAT = 1
PARQUET = ".parquet"
INFO, PLUGINS, OMITTED = "export_info", "export_plugins", "export_left_out"
_NEXT_MIDI = "SELECT midi {rows} WHERE piece = t.piece AND note = t.next_note"
_LATER_COLUMNS = {
    "chords": {
        "harmony_root": "root",
        "harmony_quality": "quality",
        "is_cadential": "false",
        "is_chromatic": "NULL::BOOLEAN",
        **dict.fromkeys(("bass_degree", "top_degree", "figures"), "NULL::VARCHAR"),
    },
    "notes": {
        "next_semitones": f"({_NEXT_MIDI}) - midi",
        "line": "voice",
        "phrase": "NULL::INTEGER",
        "shared_with": "NULL::VARCHAR",
        **dict.fromkeys(("in_top", "in_bass"), "NULL::BOOLEAN"),
    },
    "pieces": {
        **dict.fromkeys(("folder", "genre", "region", "declared_key"), "NULL::VARCHAR"),
        **dict.fromkeys(("year", "bar_count"), "NULL::INTEGER"),
        "metadata": f"map()::{MAP}",
    },
}
"""By table, a stand-in for each column that the first exports lack. The table is called `t`."""


def ask_export(question: Asked, path: Path, reduce: RowReducer, own: Mapping[str, Any]) -> Table:
    """Return an answer from an export: a query's stored rows, or SQL run on its tables."""
    asked = question if isinstance(question, Question) else None
    refined = question if isinstance(question, Refinement) else None
    texts = statements_of(question)
    sql = texts[-1][0]
    with database.in_memory() as connection:
        tables, basis = _open_export(connection, path)
        check_names(own, tables)
        stored = set(tables) - ({asked.table} if asked and asked.has_options else set())
        needs, used = queries_used(sql, asked, {*stored, *TABLES})
        try:
            for table in _LATER_COLUMNS.keys() & tables:
                _add_later_columns(connection, table, tables[table], needs.words)
            if refined:
                _create_for(refined, connection)
            views = (view for query in used.values() for view in _views(query, path).items())
            create_views(connection, {name: select for name, select in views if name not in stored})
            load_tables(connection, own)
            answer = run_select(connection, sql, reduce)
            lacking = _report_omissions(connection, sorted(needs.tables & stored))
        except duckdb.Error as error:
            if database.is_damage(error):
                raise _unreadable(path) from None
            text, origin = texts[0] if used else texts[-1]
            raise reworded(
                error, text, origin, bool(refined and not origin), list(tables)
            ) from None
    return replace(answer, basis=f"{basis}{lacking}; from {path.name}")


def _create_for(asked: Refinement, connection: Connection) -> None:
    """Create the tables that a question needs besides the export's."""
    if isinstance(asked, FoundPlaces):
        load_places(connection, asked)
    if asked.grouping or asked.piece_columns:
        source = "source" if plan_for(asked, Sources()).labelled_by else "NULL::VARCHAR"
        create_views(connection, {PIECE_FACTS: f"SELECT *, {source} AS labelled_by FROM pieces"})


def _views(question: Question, path: Path) -> dict[str, str]:
    """Return the views of a query that is run afresh, as only one in SQL can be."""
    if question.shape:
        held = "has its rows only with its default options" if question.has_options else "lacks it"
        message = f"{question.query.item.name} needs the scores, since the export {held}"
        raise UsageError(message, Place(path), "name the scores in place of --db")
    return question.views()


def _open_export(connection: Connection, path: Path) -> tuple[dict[str, str], str]:
    """Create a view of each exported table. Return their FROM clauses and the export's basis."""
    if not path.exists():
        raise RameauError("there is no such export", Place(path), "make one with `rameau export`")
    try:
        selects = exported_tables(connection, path)
        info = dict(connection.execute(f"SELECT name, value {selects[INFO]}").fetchall())
        if int(info["format_version"]) > FORMAT:
            message = f"the export has format {info['format_version']}; this Rameau reads {FORMAT}"
            raise RameauError(message, Place(path), "upgrade Rameau")
        if missing := sorted(set(info["tables"].split()) - set(selects)):
            raise RameauError(f"the export lacks {missing[0]}", Place(path), "copy it again, whole")
        create_views(connection, selects)
        return selects, info["basis"]
    except (duckdb.Error, KeyError, ValueError) as error:
        if is_lock(error):
            hint = "close it there, or open it there read-only"
            raise RameauError("another program is writing to it", Place(path), hint) from None
        raise _unreadable(path) from None


def _add_later_columns(
    connection: Connection, table: str, rows: str, words: Container[str]
) -> None:
    """Where SQL names a column of a table that the first exports lack, give it a stand-in."""
    present = {name for name, *_ in connection.execute(f"DESCRIBE {rows}").fetchall()}
    lacking = [name for name in _LATER_COLUMNS[table] if name in words and name not in present]
    added = [f"{_LATER_COLUMNS[table][name].format(rows=rows)} AS {name}" for name in lacking]
    create_views(connection, {table: f"SELECT {', '.join(['*', *added])} {rows} t"})


def _unreadable(path: Path) -> RameauError:
    hint = "name x.duckdb or the whole folder of Parquet files; else copy or export it again"
    return RameauError("this is damaged, or is not an export of Rameau's", Place(path), hint)


def exported_tables(connection: Connection, path: Path) -> dict[str, str]:
    """Return the FROM clause of each table in a database or a folder of Parquet files."""
    if path.is_dir():
        files = sorted(path.glob(f"[!.]*{PARQUET}"))
        names = {file.stem: text_literal(glob.escape(str(file))) for file in files}
        return {t: f"FROM read_parquet({n}, hive_partitioning = false)" for t, n in names.items()}
    connection.execute(f"ATTACH {text_literal(str(path))} AS export (READ_ONLY, TYPE duckdb)")
    condition = "database_name = 'export' AND schema_name = 'main'"
    found = connection.execute(
        f"SELECT table_name FROM duckdb_tables() WHERE {condition}"
    ).fetchall()
    return {name: f"FROM export.main.{quoted(name)}" for (name,) in found}


def _report_omissions(connection: Connection, tables: list[str]) -> str:
    """Warn of the pieces that the tables lack, and return their count as text for the basis."""
    errors = "SELECT count(*) FROM problems WHERE severity = 'error'"
    [(failed,)] = connection.execute(errors).fetchall()
    if failed and "problems" not in tables:
        message = f"the export was made with {counted(failed, 'error')}, so it lacks some music"
        warn(Problem(message, hint="its table problems names them"))
    query = f"SELECT piece, message, hint FROM {OMITTED} WHERE list_contains(?, query)"
    omitted = connection.execute(query, [tables]).fetchall()
    for piece, message, hint in omitted:
        warn(Problem(message, hint=hint, piece=piece, kind="left out"))
    return f"; {len({piece for piece, *_ in omitted}):,} left out" if omitted else ""

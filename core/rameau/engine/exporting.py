"""Writing an export: the tables as plain DuckDB or Parquet, which need no Rameau."""

import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.analyzers.sources import Sources
from rameau.analyzers.versions import plugin_row
from rameau.base.files import check_writable, keep_permissions
from rameau.base.problems import Place, RameauError, UsageError, warn
from rameau.cache.location import store_path
from rameau.engine.asking import basis_of
from rameau.engine.catalogue import checked_names, columns_of
from rameau.engine.exported import FORMAT, INFO, OMITTED, PARQUET, PLUGINS, exported_tables
from rameau.engine.questions import table_of
from rameau.engine.refresh import Session
from rameau.engine.relative_paths import make_paths_relative
from rameau.engine.views import PIECE_NAME, PROBLEMS, Plan
from rameau.inputs.input import Input
from rameau.inputs.user_table import UserMetadata
from rameau.plugin.packages import DISTRIBUTION
from rameau.store import database
from rameau.store.instance import is_lock
from rameau.store.schema import TABLES, Row, quoted, text_literal
from rameau.store.stages import Filtering, Labelling, SegmentLabels
from rameau.store.temporary import temporary_table
from rameau.workers.dispatch import Workers

_Comments = dict[str, dict[str, str]]  # By table and column.

_DATABASES = ".duckdb", ".ddb", ".db"
_STORAGE_VERSION = "v1.0.0"  # DuckDB 1.0 itself fails on a list column that is all NULL.
_METADATA_TABLES = {
    INFO: {"name": "What is recorded", "value": "Its value"},
    PLUGINS: {
        "kind": "analyzer, query or reader",
        "name": "Its name, with any options",
        "task": "Of an analyzer: functional, chords, trees, lines, roles or phrases",
        "version": "Its own version",
        "package": "The package that it came from",
        "package_version": "That package's version",
        "model": "The checksum of an analyzer's model",
    },
    OMITTED: {
        "query": "The query's table",
        "piece": "A piece that it leaves out",
        "message": "Why",
        "hint": "What to do about it",
    },
}


def export_plan(
    tables: Sequence[str], sources: Sources, metadata: UserMetadata | None
) -> tuple[list[str], Plan]:
    """Return the names of the tables to export, and the plan that fills them."""
    names = list(dict.fromkeys(["pieces", *checked_names(tables), "problems"]))
    return names, Plan.of(f"FROM {', '.join(map(quoted, names))}", sources, metadata=metadata)


def write_export(
    target: Path, names: Sequence[str], session: Session, force: bool, workers: Workers
) -> str | None:
    """Write an export and return its basis. Return `None` if no piece could be used."""
    inputs, plan, comments = session.inputs, session.plan, dict(_METADATA_TABLES)
    _check_target(target, force)

    def write(connection: Connection) -> str | None:
        basis, unlabelled = basis_of(connection, plan)
        omitted = _omissions(connection, plan)
        moved = list({message for _, _, message, _ in omitted})
        for problem in session.problems + unlabelled:
            if problem.message not in moved:
                warn(problem)
        if basis:
            connection.execute(f"DELETE FROM {PROBLEMS} WHERE list_contains(?, message)", [moved])
            make_paths_relative(connection, inputs)
            about = {
                INFO: _info(basis, names),
                PLUGINS: plugin_rows(inputs, plan),
                OMITTED: omitted,
            }
            for name, rows in about.items():
                temporary_table(
                    connection, name, dict.fromkeys(_METADATA_TABLES[name], "VARCHAR"), rows
                )
            for name in names:
                comments[name] = {c.name: c.comment for c in columns_of(name, plan, connection)}
            copy = _as_database if target.suffix.lower() in _DATABASES else _as_parquet
            with _atomically(target, force) as path:
                copy(connection, path, [*names, *_METADATA_TABLES], comments)
        return basis

    return session.run(write, workers)


def _omissions(connection: Connection, plan: Plan) -> list[Row]:
    """Return a row for each piece that a query leaves out."""
    filters = [stage for stage in plan.stages if isinstance(stage, Filtering)]
    if not filters:
        return []
    found = connection.execute(
        f"SELECT stage, {PIECE_NAME}, message, hint FROM {plan.rows_of_all('problems', filters)}"
        " WHERE kind = 'left out' ORDER BY stage, g.position, r.score"
    ).fetchall()
    return [(table_of(filters[stage - 1].query.item), *row) for stage, *row in found]


def _info(basis: str, tables: Sequence[str]) -> list[Row]:
    return [
        ("format_version", str(FORMAT)),
        ("rameau_version", version(DISTRIBUTION)),
        ("created", datetime.now(UTC).isoformat(timespec="seconds")),
        ("basis", basis),
        ("tables", " ".join([*tables, *_METADATA_TABLES])),
    ]


def plugin_rows(inputs: Sequence[Input], plan: Plan) -> list[Row]:
    """Return a row for each analyzer, reader and query that a plan uses."""
    sources = [
        stage.sources for stage in plan.stages if isinstance(stage, Labelling | SegmentLabels)
    ]
    analyzers = [each.analyzer("harmony") for each in sources]
    analyzers += map(plan.sources.analyzer, sorted(plan.layers - {"harmony"}))
    analyzers += [plan.sources.modal_analyzer()] if "phrases" in plan.layers else []
    rows = [plugin_row(analyzer.analyzer, analyzer) for analyzer in analyzers if analyzer]
    readers = {item.reader.item.name: item.reader for item in inputs if item.reader}.values()
    rows += [plugin_row(reader) for reader in readers]
    rows += [plugin_row(question.query) for question in plan.questions]
    return list(dict.fromkeys(rows))


def _as_database(
    connection: Connection, path: Path, names: Sequence[str], comments: _Comments
) -> None:
    options = f"READ_WRITE, STORAGE_VERSION '{_STORAGE_VERSION}'"
    made = f"made_{threading.get_ident()}"  # Threads share what is attached.
    connection.execute(f"ATTACH {text_literal(str(path))} AS {made} ({options})")
    statements = [f"CREATE TABLE {made}.main.{n} AS FROM temp.main.{n}" for n in map(quoted, names)]
    for name, columns in comments.items():
        table = f"{made}.main.{quoted(name)}"
        about = {f"TABLE {table}": TABLES[name].comment} if name in TABLES else {}
        about |= {f"COLUMN {table}.{quoted(column)}": text for column, text in columns.items()}
        statements += (f"COMMENT ON {each} IS {text_literal(text)}" for each, text in about.items())
    try:
        connection.execute(";".join(["BEGIN", *statements, "COMMIT", f"CHECKPOINT {made}"]))
    except BaseException:
        with suppress(duckdb.Error):
            connection.rollback()
        raise
    finally:
        connection.execute(f"DETACH {made}")


def _as_parquet(
    connection: Connection, path: Path, names: Sequence[str], comments: _Comments
) -> None:
    path.mkdir()
    for name in names:
        pairs = (": ".join(map(text_literal, pair)) for pair in comments.get(name, {}).items())
        file = text_literal(str(path / (name + PARQUET)))
        options = f"FORMAT parquet, KV_METADATA {{{', '.join(pairs)}}}"
        connection.execute(f"COPY (FROM {quoted(name)}) TO {file} ({options})")


def _check_target(target: Path, force: bool) -> None:
    """Raise unless the target is free or, with `force`, holds an export and nothing else."""
    database_wanted = target.suffix.lower() in _DATABASES
    if target.suffix[1:].isalpha() and not (database_wanted or target.suffix.lower() == PARQUET):
        hint = "name x.duckdb, or a folder for Parquet; for CSV, use `rameau sql` with -o"
        raise UsageError(f'an export cannot be a "{target.suffix}" file', Place(target), hint)
    if ":" in target.name:
        hint = f"put the export's name first: rameau export x.duckdb {target.name}"
        raise UsageError(f'"{target.name}" is no name for an export', hint=hint)
    if target == store_path().resolve():
        raise UsageError("this is Rameau's cache", Place(target), "choose another name")
    check_writable(target)
    if not os.path.exists(target):
        return
    if target.is_dir() == database_wanted or not _holds_only_an_export(target):
        message = "this exists, and holds something other than an export"
        raise RameauError(message, Place(target), "choose another name")
    if not force and (target.stat().st_size if database_wanted else os.listdir(target)):
        raise RameauError("this exists already", Place(target), "add --force to replace it")


def _holds_only_an_export(target: Path) -> bool:
    """Return whether a database or a folder is empty, or has only the tables that it lists."""
    files = set(os.listdir(target)) - {".DS_Store"} if target.is_dir() else set()
    if not (files if target.is_dir() else target.stat().st_size):
        return True
    try:
        with database.in_memory() as connection:
            tables = exported_tables(connection, target)
            query = f"SELECT value {tables[INFO]} WHERE name = 'tables'"
            [(listed,)] = connection.execute(query).fetchall()
            objects = connection.execute(
                "SELECT table_schema || '.' || table_name FROM information_schema.tables"
            ).fetchall()
    except (duckdb.Error, KeyError, ValueError) as error:
        if is_lock(error):
            hint = "close it there, or choose another name"
            raise RameauError("another program has it open", Place(target), hint) from None
        return False
    known = {form for name in listed.split() for form in (name + PARQUET, f"main.{name}")}
    return files | {name for (name,) in objects} <= known


@contextmanager
def _atomically(target: Path, force: bool) -> Iterator[Path]:
    """Yield a temporary path, which replaces the target when the block ends without error."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".part", f".{target.name}.", target.parent) as folder:
            with TemporaryDirectory(dir=None if "?" in folder else folder) as scratch:
                yield Path(scratch, "new")  # DuckDB cannot write to a path with a question mark.
                shutil.move(Path(scratch, "new"), Path(folder, "new"))
            _check_target(target, force)
            for file in Path(folder).glob("new/*"):
                keep_permissions(target / file.name, file)
            keep_permissions(target, Path(folder, "new"))
            if target.is_dir():
                target.rename(Path(folder, "old"))
            Path(f"{target}.wal").unlink(missing_ok=True)  # It would be replayed on the new file.
            Path(folder, "new").replace(target)
    except (OSError, duckdb.Error) as error:
        if isinstance(error, duckdb.Error) and database.is_damage(error):
            raise
        message = f"the export cannot be written: {database.reason(error)}"
        raise RameauError(message, Place(target), "make room, or choose another place") from None

"""Writing an export: the tables as plain DuckDB or Parquet, which need no Rameau."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.analyzers.methods import Method
from rameau.analyzers.sources import Source
from rameau.extensions import Extension
from rameau.files import check_writable
from rameau.inputs.selection import Input
from rameau.packages import DISTRIBUTION
from rameau.problems import LEFT_OUT, Place, Problem, RameauError, UsageError, warn
from rameau.registry import Installed
from rameau.store import database
from rameau.store.asking import basis_of
from rameau.store.catalogue import checked_names, describe_tables
from rameau.store.exported import FORMAT, INFO, OMITTED, PARQUET, PLUGINS, parquet_rows
from rameau.store.location import store_path
from rameau.store.refresh import Session, temporary_table
from rameau.store.schema import TABLES, quoted, text_literal
from rameau.store.stages import Analysing, Filtering, Parsing
from rameau.store.views import PIECE_NAME, PROBLEMS, Plan
from rameau.work.workers import Workers

_DATABASES = ".duckdb", ".ddb", ".db"
_OLDEST_READER = "v1.0.0"
_OWN = {
    INFO: {"name": "What is recorded", "value": "Its value"},
    PLUGINS: {
        "kind": "analyzer, query or reader",
        "name": "Its name, with any options",
        "task": "Of an analyzer: functional, chords or trees",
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


def write_export(
    target: Path,
    inputs: Sequence[Input],
    source: Source,
    tables: Sequence[str],
    force: bool,
    workers: Workers,
    known: Sequence[Problem],
) -> str | None:
    """What it rests on; or `None`, and no file, if no piece could be used."""
    names = list(dict.fromkeys(["pieces", *checked_names(tables), "problems"]))
    plan = Plan.of(" ".join(f"FROM {quoted(name)}" for name in names), source)
    session, comments = Session(inputs, plan, list(known)), describe_tables(names).rows
    comments = [*comments, *((t, c, "", said) for t in _OWN for c, said in _OWN[t].items())]
    _check_target(target, force)

    def write(connection: Connection) -> str | None:
        basis, unlabelled = basis_of(connection, plan)
        omitted = _omissions(connection, plan)
        said = {message for _, _, message, _ in omitted}
        for problem in (p for p in session.problems + unlabelled if p.message not in said):
            warn(problem)
        if basis:
            connection.execute(f"DELETE FROM {PROBLEMS} WHERE list_contains(?, message)", [[*said]])
            about: tuple[Sequence[Sequence[object]], ...] = (
                _info(basis, names),
                _plugins(inputs, plan),
                omitted,
            )
            for (name, columns), rows in zip(_OWN.items(), about, strict=True):
                temporary_table(connection, name, dict.fromkeys(columns, "VARCHAR"), rows)
            copy = _as_database if target.suffix.lower() in _DATABASES else _as_parquet
            with _atomically(target, force) as path:
                copy(connection, path, [*names, *_OWN], comments)
        return basis

    return session.run(write, workers, lambda: None)


def _omissions(connection: Connection, plan: Plan) -> list[tuple[str, ...]]:
    """Kept apart from the problems, since each concerns one query alone."""
    return [
        (stage.query.item.table, *row)
        for stage in plan.stages
        if isinstance(stage, Filtering)
        for row in connection.execute(
            f"SELECT {PIECE_NAME}, message, hint FROM {plan.rows('problems', stage)}"
            f" WHERE starts_with(message, '{LEFT_OUT}') ORDER BY position, score"
        ).fetchall()
    ]


def _info(basis: str, tables: Sequence[str]) -> list[tuple[str, str]]:
    return [
        ("format_version", str(FORMAT)),
        ("rameau_version", version(DISTRIBUTION)),
        ("created", datetime.now(UTC).isoformat(timespec="seconds")),
        ("basis", basis),
        ("tables", " ".join([*tables, *_OWN])),
    ]


def _plugins(inputs: Sequence[Input], plan: Plan) -> list[tuple[object, ...]]:
    def row(own: Installed[Extension], method: Method | None = None) -> tuple[object, ...]:
        model = method and method.ready().model
        named = (method.name, method.task) if method else (own.item.name, None)
        package = own.package, own.entry.dist and own.entry.dist.version
        return own.kind, *named, getattr(own.item, "version", 1), *package, model and model.checksum

    methods = (s.source.method for s in plan.stages if isinstance(s, Analysing | Parsing))
    rows = [row(method.analyzer, method) for method in methods if method]
    rows += map(row, {item.reader.item.name: item.reader for item in inputs}.values())
    return list(dict.fromkeys(rows + [row(question.query) for question in plan.questions]))


def _as_database(
    connection: Connection, path: Path, names: Sequence[str], comments: Sequence[tuple[str, ...]]
) -> None:
    options = f"READ_WRITE, STORAGE_VERSION '{_OLDEST_READER}'"
    connection.execute(f"ATTACH {text_literal(str(path))} AS made ({options})")
    try:
        for name in map(quoted, names):
            connection.execute(f"CREATE TABLE made.main.{name} AS FROM temp.main.{name}")
        connection.execute("BEGIN")
        for table, column, _, comment in comments:
            target = f"made.main.{quoted(table)}.{quoted(column)}"
            connection.execute(f"COMMENT ON COLUMN {target} IS {text_literal(comment)}")
        for name in TABLES.keys() & names:
            connection.execute(
                f"COMMENT ON TABLE made.main.{name} IS {text_literal(TABLES[name].comment)}"
            )
        connection.execute("COMMIT; CHECKPOINT made")
    finally:
        connection.execute("DETACH made")


def _as_parquet(
    connection: Connection, path: Path, names: Sequence[str], comments: Sequence[tuple[str, ...]]
) -> None:
    path.mkdir()
    for name in names:
        own = (
            f"{text_literal(c)}: {text_literal(said)}" for t, c, _, said in comments if t == name
        )
        file, described = text_literal(str(path / (name + PARQUET))), ", ".join(own)
        options = f"FORMAT parquet, KV_METADATA {{{described}}}"
        connection.execute(f"COPY (FROM {quoted(name)}) TO {file} ({options})")


def _check_target(target: Path, force: bool) -> None:
    """Even on request, it only replaces a database, or a folder that holds an export alone."""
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
    if target.is_dir() == database_wanted or (target.is_dir() and not _is_free(target)):
        message = "this exists, and holds something other than an export"
        raise RameauError(message, Place(target), "choose another name")
    if not force and (database_wanted or os.listdir(target)):
        raise RameauError("this exists already", Place(target), "add --force to replace it")


def _is_free(folder: Path) -> bool:
    """Whether it is empty, or holds only the files that an export lists as its own."""
    files = set(os.listdir(folder)) - {".DS_Store"}
    if not files:
        return True
    try:
        with database.in_memory() as connection:
            query = f"SELECT value {parquet_rows(folder / (INFO + PARQUET))} WHERE name = 'tables'"
            [(listed,)] = connection.execute(query).fetchall()
    except (duckdb.Error, ValueError):
        return False
    return files <= {name + PARQUET for name in listed.split()}


@contextmanager
def _atomically(target: Path, force: bool) -> Iterator[Path]:
    """A path to write to, which takes the target's place once it is whole."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".part", f".{target.name}.", target.parent) as folder:
            yield Path(folder, "new")
            _check_target(target, force)
            if target.is_dir():
                target.rename(Path(folder, "old"))
            Path(f"{target}.wal").unlink(missing_ok=True)  # It would be replayed on the new file.
            Path(folder, "new").replace(target)
    except (OSError, duckdb.Error) as error:
        if isinstance(error, duckdb.Error) and database.is_damage(error):
            raise
        message = f"the export cannot be written: {database.reason(error)}"
        raise RameauError(message, Place(target), "make room, or choose another place") from None

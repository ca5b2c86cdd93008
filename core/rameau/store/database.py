"""The store's file: its tables, and reading and writing them."""

import errno
import json
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.base.interrupts import deferred
from rameau.base.problems import Place, RameauError
from rameau.cache.digests import digest
from rameau.cache.location import discard, store_path
from rameau.store.instance import CONFIG, Instance, shared_instance
from rameau.store.schema import STORED, quoted
from rameau.store.stages import Payload, Unit

_DAMAGE_MESSAGES = "Corrupt database file", "Could not read enough bytes"
_NO_ROOM_MESSAGES = (
    *map(os.strerror, [errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES]),
    "not enough space",
)
_creating = threading.Lock()
_confinement: list[str] = []
_UNITS = "id BIGINT, slot VARCHAR, input_key VARCHAR, stage_key VARCHAR"
_SCHEMA = "stored_" + digest(_UNITS, [(t, [c[:2] for c in STORED[t]]) for t in STORED])[:8]
"""The schema's name has a hash of its columns, so that an outdated store is never used."""


def confine() -> None:
    """Forbid all later SQL in this process to access other files or to change settings."""
    _confinement[:] = "temp_directory = ''", "enable_external_access = 0", "lock_configuration = 1"


def _confined(connection: Connection) -> Connection:
    for setting in _confinement:  # Their order matters, and a `config` has none.
        connection.execute(f"SET {setting}")
    return connection


def stored(table: str) -> str:
    return f"{_SCHEMA}.all_{table}"


def _create(connection: Connection) -> None:
    statements = [f"CREATE SCHEMA {_SCHEMA}", f"CREATE TABLE {stored('units')} ({_UNITS})"]
    for table, columns in STORED.items():
        listed = ", ".join(f"{quoted(column.name)} {column.type}" for column in columns)
        common = "unit BIGINT, score INTEGER, number INTEGER"
        statements.append(f"CREATE TABLE {stored(table)} ({common}, {listed})")
    connection.execute(";".join(statements))


def _interruptible(connection: Connection) -> AbstractContextManager[None]:
    """Return a context in which Ctrl-C stops the connection's query cleanly."""

    def stop() -> None:
        connection.interrupt()
        raise KeyboardInterrupt

    return deferred(stop)


@contextmanager
def in_memory() -> Iterator[Connection]:
    """Yield a connection to a new instance, which may attach files and is then thrown away."""
    with duckdb.connect(config=CONFIG) as connection, _interruptible(connection):
        yield _confined(connection)


@contextmanager
def empty() -> Iterator[Connection]:
    """Yield a connection to a store with no rows, to check SQL against."""
    with in_memory() if _confinement else shared_instance().cursor() as connection:
        with _creating:
            if not _has_tables(connection):
                _create(connection)
        with _interruptible(connection):
            yield connection


def _has_tables(connection: Connection) -> bool:
    query = "SELECT 1 FROM duckdb_schemas() WHERE database_name = current_database()"
    return bool(connection.execute(f"{query} AND schema_name = '{_SCHEMA}'").fetchall())


@contextmanager
def reading() -> Iterator[Connection]:
    """Yield a read-only connection to the store, or to an empty one if it is unusable."""
    with ExitStack() as stack:
        connection = None
        with suppress(duckdb.Error), ExitStack() as attempt:
            if os.path.exists(store_path()):
                opened = attempt.enter_context(_attached_for_reading())
                if _has_tables(opened):
                    stack.enter_context(attempt.pop_all())
                    connection = opened
        yield connection or stack.enter_context(empty())


@contextmanager
def _attached_for_reading() -> Iterator[Connection]:
    # Confinement lasts as long as the instance, and would keep the store from being attached again.
    instance = Instance(store_path()) if _confinement else shared_instance()
    try:
        with instance.attached(read_only=True) as connection, _interruptible(connection):
            yield _confined(connection)
    finally:
        if _confinement:
            instance.close()


def is_damage(error: duckdb.Error) -> bool:
    """Return whether an error is due to a damaged file, and not to the query."""
    message = str(error).removeprefix("IO Error: ")
    return isinstance(error, duckdb.SerializationException) or message.startswith(_DAMAGE_MESSAGES)


class UnfitError(Exception):
    """A value in some unit does not fit its column."""


def save(results: Sequence[tuple[Unit, Payload]]) -> None:
    """Add units in one transaction, in place of older rows for the same file and stage."""
    path = store_path()
    if "?" in str(path):
        message = 'the cache cannot be written under a path with a "?"'
        raise RameauError(message, Place(path), "set RAMEAU_CACHE to another folder")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _save(results)
        except duckdb.Error as error:
            transient = isinstance(error, duckdb.OutOfMemoryException | duckdb.InterruptException)
            if transient or any(text in str(error) for text in _NO_ROOM_MESSAGES):
                raise
            discard(path)  # If it was only damaged, a new one will do.
            _save(results)
    except (OSError, duckdb.Error) as error:
        hint = "make room there, or set RAMEAU_CACHE to a folder that you can write to"
        message = f"the cache cannot be written: {reason(error)}"
        raise RameauError(message, Place(path), hint) from None


def reason(error: OSError | duckdb.Error) -> str:
    known = (text for text in _NO_ROOM_MESSAGES if text in str(error))
    return next(known, getattr(error, "strerror", None) or str(error).partition("\n")[0])


def _save(results: Sequence[tuple[Unit, Payload]]) -> None:
    with shared_instance().attached(read_only=False) as connection, _interruptible(connection):
        connection.begin()
        if not _has_tables(connection):
            query = (
                "SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database()"
            )
            for (outdated,) in connection.execute(
                f"{query} AND schema_name ^@ 'stored_'"
            ).fetchall():
                connection.execute(f"DROP SCHEMA {quoted(outdated)} CASCADE")
            _create(connection)
        query = f"SELECT coalesce(max(id), 0) + 1 FROM {stored('units')}"
        [(first,)] = connection.execute(query).fetchall()
        query = (
            f"SELECT id FROM {stored('units')} WHERE slot IN (SELECT unnest(string_split(?, ' ')))"
        )
        replaced = connection.execute(
            query, [" ".join(unit.slot for unit, _ in results)]
        ).fetchall()
        _delete(connection, (id for (id,) in replaced))
        listed = [[id, *unit] for id, (unit, _) in enumerate(results, first)]
        connection.execute(
            f"INSERT INTO {stored('units')} SELECT unit[1], unit[2], unit[3], unit[4]"
            """ FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS unit)""",
            [json.dumps(listed)],
        )
        for table in STORED:
            units = [
                (id, rows[table]) for id, (_, rows) in enumerate(results, first) if table in rows
            ]
            if units:
                _load(connection, table, units)
        connection.commit()


def _delete(connection: Connection, ids: Iterable[int]) -> None:
    if listed := ", ".join(map(str, ids)):
        connection.execute(f"DELETE FROM {stored('units')} WHERE id IN ({listed})")
        for table in STORED:
            connection.execute(f"DELETE FROM {stored(table)} WHERE unit IN ({listed})")


def _load(connection: Connection, table: str, units: Sequence[tuple[int, str]]) -> None:
    types = ["INTEGER", "INTEGER", *(column.type for column in STORED[table])]
    shape = {"unit": "BIGINT", "columns": {str(i): [type] for i, type in enumerate(types)}}
    columns = ", ".join(f'unnest(unit.columns."{index}")' for index in range(len(types)))
    lines = "\n".join(f'{{"unit":{id},"columns":{rows}}}' for id, rows in units)
    try:
        connection.execute(
            f"INSERT INTO {stored(table)} SELECT unit.unit, {columns}"
            " FROM (SELECT from_json_strict(unnest(string_split(?, chr(10))), ?) AS unit)",
            [lines, json.dumps(shape)],
        )
    except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
        raise UnfitError(reason(error).partition(": ")[2][:200]) from None

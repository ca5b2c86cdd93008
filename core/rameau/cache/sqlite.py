"""The cache's SQLite file, in which workers can read and write at once, unlike in DuckDB."""

import sqlite3
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from rameau.base.forking import close_before_fork
from rameau.cache.location import discard, layers_path

_SETUP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (score, name, key, value, PRIMARY KEY (score, name));
    CREATE TABLE IF NOT EXISTS slots (slot INTEGER PRIMARY KEY, content UNIQUE, used);
    CREATE TABLE IF NOT EXISTS hashes (name PRIMARY KEY, stamps, value);
"""
_TRIES = 50
_thread = threading.local()


def execute(sql: str, *values: object) -> list[Any]:
    """Return the rows of a statement, or none if the file cannot be used."""
    path = layers_path()
    for _ in range(_TRIES):
        try:
            return _connection(path).execute(sql, values).fetchall()
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    discard(path)
            elif code != sqlite3.SQLITE_BUSY:  # As when two processes create the file.
                break
            time.sleep(0.01)
        except (OSError, UnicodeError):
            break
    return []


def _connection(path: Path) -> sqlite3.Connection:
    """Return this thread's connection, or a new one if the file has been moved or deleted."""
    with suppress(OSError):
        if getattr(_thread, "file", None) == (path, path.stat().st_ino):
            return cast(sqlite3.Connection, _thread.connection)
    _close()
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = _thread.connection = sqlite3.connect(path, timeout=1, isolation_level=None)
    connection.executescript(_SETUP)
    _thread.file = path, path.stat().st_ino
    return connection


def _close() -> None:
    _thread.file = _thread.connection = None


close_before_fork(_close)

"""The parsed pieces of each score and their layers, stored so that any process can read them back.

They are in SQLite, where workers can read and write at once, as they cannot in DuckDB. An entry
that cannot be read or written is simply computed again.
"""

import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from rameau.base.problems import Problem, collecting, warn
from rameau.cache.digests import digest, stamp
from rameau.cache.location import discard, layers_path

T = TypeVar("T")
Entries = dict[str, list[str]]
"""By name, the key and the JSON of each entry of one score."""

_SETUP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (score, name, key, value, PRIMARY KEY (score, name));
    CREATE TABLE IF NOT EXISTS slots (slot INTEGER PRIMARY KEY, content UNIQUE, used);
"""
_TRIES = 50
_thread = threading.local()


class ScoreCache:
    """The entries of one score. A new entry replaces the one of the same name."""

    def __init__(
        self, score: str, key: Callable[[], str], files: Sequence[Path], carried: Entries | None
    ) -> None:
        """On a cluster, entries are read from and written to `carried`, not the disk."""
        self.score, self.files, self.carried = score, files, carried
        self._stamps = stamp(files)  # Nothing is stored once the files differ from their key.
        self.key = key()

    def fetch(self, kind: str, name: str, key: str, compute: Callable[[], T], piece: Any) -> T:
        """Return an entry, computing it if its key has changed, and report its problems again.

        `kind` names its codec, and `piece` is the one that it is decoded against.
        """
        from rameau.cache import codecs

        name, key, problems = f"{kind} {name}", digest(self.key, key), list[Problem]()
        text = self._get(name, key)
        value: T
        try:
            if text and (found := codecs.decode(kind, text, piece)):
                problems, value = found
                return value
            with collecting() as problems:
                value = compute()
            text = codecs.encode(kind, problems, value, piece)
            if text and stamp(self.files) == self._stamps:
                self._put({name: [key, text]})
            return value
        finally:
            for problem in problems:
                warn(problem)

    def _put(self, entries: Entries) -> None:
        if self.carried is None:
            save_entries(self.score, entries)
        else:
            self.carried.update(entries)

    def _get(self, name: str, key: str) -> str | None:
        entries = load_entries(self.score, name) if self.carried is None else self.carried
        stored_key, text = entries.get(name, (None, None))
        return text if stored_key == key else None


def load_entries(score: str, name: str | None = None) -> Entries:
    """Return the entries of a score, or just the one of that name."""
    query = "SELECT name, key, value FROM entries WHERE score = ? AND name = coalesce(?, name)"
    entries = {}
    for found, key, value in execute(query, score, name):
        with suppress(zlib.error):
            entries[found] = [key, zlib.decompress(value).decode()]
    return entries


def save_entries(score: str, entries: Entries) -> None:
    """Store entries in the cache file."""
    for name, (key, text) in entries.items():
        value = zlib.compress(text.encode(), 1)
        execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", score, name, key, value)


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
    if not path.exists() or getattr(_thread, "file", None) != (path, path.stat().st_ino):
        _thread.file = _thread.connection = None
        path.parent.mkdir(parents=True, exist_ok=True)
        _thread.connection = sqlite3.connect(path, timeout=1, isolation_level=None)
        _thread.connection.executescript(_SETUP)
        _thread.file = path, path.stat().st_ino
    connection: sqlite3.Connection = _thread.connection
    return connection

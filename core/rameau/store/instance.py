"""The process's DuckDB instance. Starting one takes ten times as long as attaching a file to it.

In DuckDB a writer locks out every other process, and a reader locks out a writer. So the store is
attached only while it is in use, and whoever finds it locked waits. The threads of a process take
turns in the same way.
"""

import atexit
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.base.forking import close_before_fork
from rameau.base.problems import Place, RameauError
from rameau.cache.location import store_path
from rameau.store.schema import text_literal

STORE = '"rameau-store"'
"""The name under which the store is attached."""
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}

_LOCK_SECONDS = 300
_LOCK_MESSAGES = "Could not set lock", "used by another process", "already open", "handle conflict"


def is_lock(error: Exception) -> bool:
    return any(text in str(error) for text in _LOCK_MESSAGES)


class Instance:
    def __init__(self, path: Path) -> None:
        """Start nothing yet. `path` is that of the store."""
        self.path = path
        self._root: Connection | None = None
        self._lock = threading.RLock()
        self._cursors = self._users = 0
        self._read_only = True

    def start_early(self) -> None:
        """Start DuckDB in a thread, while the caller goes on with other work."""
        if not self._root:
            threading.Thread(target=self._started).start()

    def _started(self) -> Connection:
        with self._lock:
            if not self._root:
                scratch = f"{self.path}.{os.getpid()}.tmp"
                self._root = duckdb.connect(config={"temp_directory": scratch} | CONFIG)
            return self._root

    @contextmanager
    def cursor(self) -> Iterator[Connection]:
        """Yield a connection with temporary tables of its own."""
        with self._lock:
            cursor = self._started().cursor()
            self._cursors += 1
        try:
            with cursor:
                yield cursor
        finally:
            with self._lock:
                self._cursors -= 1

    @contextmanager
    def attached(self, read_only: bool) -> Iterator[Connection]:
        """Yield a connection that uses the store, after waiting for any lock."""
        deadline = time.monotonic() + _LOCK_SECONDS
        while not self._attach(read_only):
            if time.monotonic() > deadline:
                hint = "close the program that has it open, or set RAMEAU_CACHE to another folder"
                raise RameauError("the cache stays locked", Place(self.path), hint)
            time.sleep(0.05)
        try:
            with self.cursor() as cursor:
                yield cursor.execute(f"USE {STORE}")
        finally:
            self._detach()

    def _attach(self, read_only: bool) -> bool:
        """Count one more user of the store, or return false if it is locked."""
        with self._lock:
            if self._users and not (read_only and self._read_only):
                return False
            if not self._users:
                options = f"TYPE duckdb, READ_ONLY {read_only}"
                try:
                    with self.cursor() as cursor:
                        cursor.execute(
                            f"ATTACH {text_literal(str(self.path))} AS {STORE} ({options})"
                        )
                except duckdb.Error as error:
                    if is_lock(error):
                        return False
                    self.close()
                    raise
            self._users, self._read_only = self._users + 1, read_only
            return True

    def _detach(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                try:
                    with self.cursor() as cursor:
                        cursor.execute(f"DETACH {STORE}")
                except duckdb.Error:  # After some errors, it refuses every statement.
                    self._root = None

    def close(self) -> None:
        """Stop DuckDB and its threads, unless it is in use. The next use starts it again."""
        with self._lock:
            if self._root and not (self._cursors or self._users):
                with suppress(duckdb.Error):
                    self._root.close()
                self._root = None


_instances: dict[Path, Instance] = {}


def shared_instance() -> Instance:
    """Return the instance for the cache that is in use now."""
    path = store_path()
    if path not in _instances:
        _close_all()
    return _instances.setdefault(path, Instance(path))


def _close_all() -> None:
    for instance in list(_instances.values()):
        instance.close()


close_before_fork(_close_all)
atexit.register(_close_all)

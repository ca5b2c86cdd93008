"""The folder that holds the user's work, as ordinary files, and the index of what the page stored.

Only files that are in the index are ever deleted.
"""

import json
import os
import shutil
import sqlite3
import threading
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from platformdirs import user_data_dir

from rameau import Place, RameauError, SheetReader
from rameau.commands import DISTRIBUTION, natural_order, registry, write_bytes

SCORES, SHEETS, QUESTIONS, SETTINGS = "scores", "sheets", "questions", "settings"
"""Its subfolders. `SHEETS` has the analyses of scores that lie elsewhere."""

UNDO, REDO = "undo", "redo"

_OWN, _SCRATCH = ".page", "incoming-"
_TABLES = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, owner);
    CREATE TABLE IF NOT EXISTS scores (
        name PRIMARY KEY, path, title, composer, pieces, origin, voices
    );
    CREATE TABLE IF NOT EXISTS versions (id INTEGER PRIMARY KEY, owner, stem, step, sheets);
    CREATE INDEX IF NOT EXISTS versions_by_stem ON versions (stem, step);
    CREATE TABLE IF NOT EXISTS refused (folder, name, reason, PRIMARY KEY (folder, name));
"""

Sheets = Mapping[str, bytes]
"""The contents of a piece's sheets, by suffix."""


class Entry(NamedTuple):
    """A score in the library."""

    name: str
    path: str
    """From the folder of the scores, with slashes."""
    title: str = ""
    composer: str = ""
    pieces: int = 1
    origin: str = ""
    """A hash of the name and the contents that it came with."""
    voices: str = ""
    """For a typed exercise, the fields of its form as JSON."""

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


def default_folder() -> Path:
    named = os.environ.get("RAMEAU_LIBRARY")
    return Path(named or os.path.join(user_data_dir(DISTRIBUTION, appauthor=False), "library"))


def sheet_suffixes() -> list[str]:
    """Return the suffixes of the sheets that are found beside a score, the preferred first."""
    readers = (installed.item for installed in registry().all(SheetReader))
    ranked = sorted((item.rank, item.suffixes[0]) for item in readers if item.rank is not None)
    return [suffix for _, suffix in ranked]


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.abspath(folder.expanduser()))
        self._own = self.folder / _OWN
        self.lock = threading.RLock()
        """Held while a change is worked out and written."""
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            for name in SCORES, SHEETS, QUESTIONS, SETTINGS, _OWN:
                (self.folder / name).mkdir(exist_ok=True)
                (self.folder / name).chmod(0o700)
            index = self._own / "index.sqlite"
            self._index = sqlite3.connect(index, 30, isolation_level=None, check_same_thread=False)
            self._index.executescript(_TABLES)
        except (OSError, sqlite3.Error) as error:
            message = f"your work cannot be kept here: {getattr(error, 'strerror', error)}"
            raise RameauError(message, Place(self.folder), "name another --library") from None

    def _sql(self, statement: str, *values: object) -> list[Any]:
        with self.lock:
            return self._index.execute(statement, values).fetchall()

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def scratch(self) -> TemporaryDirectory[str]:
        """Return a private folder for files that have not been accepted yet."""
        return TemporaryDirectory(prefix=_SCRATCH, dir=self._own, ignore_cleanup_errors=True)

    def path(self, entry: Entry) -> Path:
        return self.folder / SCORES / entry.path

    def entries(self) -> dict[str, Entry]:
        """Return the scores by name, in the order of their paths."""
        found = (Entry(*row) for row in self._sql("SELECT * FROM scores"))
        ordered = sorted(
            found, key=lambda e: (natural_order(e.folder), natural_order(e.name.lower()))
        )
        return {entry.name: entry for entry in ordered if self.path(entry).is_file()}

    def entry(self, name: str) -> Entry | None:
        found = [Entry(*row) for row in self._sql("SELECT * FROM scores WHERE name = ?", name)]
        return found[0] if found and self.path(found[0]).is_file() else None

    def add(self, entry: Entry, content: bytes) -> None:
        self.store(self.path(entry), content, score_owner(entry.name))
        self._sql("INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?, ?, ?)", *entry)

    def store(self, path: Path, content: bytes, owner: str) -> None:
        """Write a file, which is deleted when its owner is."""
        write_bytes(path, content)
        self._sql("INSERT OR REPLACE INTO files VALUES (?, ?)", self._relative(path), owner)

    def stored(self, subfolder: str) -> dict[Path, str]:
        """Return the owner of each file that the page has put in a subfolder, the newest first."""
        query = "SELECT path, owner FROM files WHERE path LIKE ? ORDER BY rowid DESC"
        paths = {self.folder / path: owner for path, owner in self._sql(query, f"{subfolder}/%")}
        return {path: owner for path, owner in paths.items() if path.is_file()}

    def remove(self, owner: str) -> None:
        """Delete an owner's files and their earlier versions."""
        with self.lock:
            for (path,) in self._sql("SELECT path FROM files WHERE owner = ?", owner):
                self._delete(self.folder / path)
            self._sql("DELETE FROM versions WHERE owner = ?", owner)
            self._sql("DELETE FROM scores WHERE 'score:' || name = ?", owner)
            top = "substr(folder || '/', 1, instr(folder || '/', '/'))"
            kept = f"SELECT 1 FROM scores WHERE instr(path, {top}) = 1"
            self._sql(f"DELETE FROM refused WHERE NOT EXISTS ({kept})")

    def clear(self) -> None:
        """Delete everything that the page has stored."""
        for (owner,) in self._sql("SELECT owner FROM files UNION SELECT owner FROM versions"):
            self.remove(owner)
        self._sql("DELETE FROM refused")
        for left_by_a_crash in self._own.glob(f"{_SCRATCH}*"):
            shutil.rmtree(left_by_a_crash, ignore_errors=True)
        self._sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _delete(self, path: Path) -> None:
        """Delete a file, and the folders that this leaves empty."""
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            message = f"the file cannot be deleted: {error.strerror}"
            raise RameauError(message, Place(path), "close any program that has it open") from None
        self._sql("DELETE FROM files WHERE path = ?", self._relative(path))
        with suppress(OSError):
            for parent in path.relative_to(self.folder).parents[:-2]:
                (self.folder / parent).rmdir()

    def sheet_paths(self, stem: Path) -> dict[str, Path]:
        """Return a piece's sheets by suffix, the preferred first. `stem` is the rest of a path."""
        paths = {suffix: Path(f"{stem}{suffix}") for suffix in sheet_suffixes()}
        return {suffix: path for suffix, path in paths.items() if path.is_file()}

    def sheets(self, stem: Path) -> dict[str, bytes]:
        return {suffix: path.read_bytes() for suffix, path in self.sheet_paths(stem).items()}

    def replace_sheets(self, stem: Path, sheets: Sheets, owner: str) -> None:
        """Give a piece other sheets. Those that it had are kept, to undo the change."""
        with self.lock:
            if self.sheets(stem) != sheets:
                self._keep_version(stem, owner, UNDO)
                self.write_sheets(stem, sheets, owner)
                query = "DELETE FROM versions WHERE stem = ? AND step = ?"
                self._sql(query, self._relative(stem), REDO)

    def steps(self, stem: Path) -> set[str]:
        """Return those of `UNDO` and `REDO` that are possible for a piece."""
        found = self._sql("SELECT DISTINCT step FROM versions WHERE stem = ?", self._relative(stem))
        return {step for (step,) in found}

    def forget_steps(self, stem: Path) -> None:
        """Delete the earlier versions of a piece's sheets, so that nothing can be undone."""
        self._sql("DELETE FROM versions WHERE stem = ?", self._relative(stem))

    def first_sheets(self, stem: Path) -> Sheets:
        """Return the sheets that a piece had before its first change."""
        query = "SELECT sheets FROM versions WHERE stem = ? AND step = ? ORDER BY id LIMIT 1"
        found = self._sql(query, self._relative(stem), UNDO)
        return _decoded(found[0][0]) if found else {}

    def take_step(self, stem: Path, step: str) -> None:
        """Undo the last change of a piece's sheets, or redo the last that was undone."""
        query = "SELECT max(id), owner, sheets FROM versions WHERE stem = ? AND step = ?"
        with self.lock:
            [(id, owner, text)] = self._sql(query, self._relative(stem), step)
            if id is None:
                raise RameauError(f"there is nothing to {step}", hint="reload the page")
            self._keep_version(stem, owner, REDO if step == UNDO else UNDO)
            self.write_sheets(stem, _decoded(text), owner)
            self._sql("DELETE FROM versions WHERE id = ?", id)

    def _keep_version(self, stem: Path, owner: str, step: str) -> None:
        text = json.dumps(
            {suffix: b64encode(x).decode() for suffix, x in self.sheets(stem).items()}
        )
        values = owner, self._relative(stem), step, text
        self._sql("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?)", *values)

    def write_sheets(self, stem: Path, sheets: Sheets, owner: str) -> None:
        """Give a piece other sheets, in a way that cannot be undone."""
        before = self.sheets(stem)
        for suffix, content in sheets.items():
            if before.get(suffix) != content:
                self.store(Path(f"{stem}{suffix}"), content, owner)
        for suffix in before.keys() - sheets.keys():
            self._delete(Path(f"{stem}{suffix}"))

    def note_refused(self, folder: str, name: str, reason: str) -> None:
        """Record a file of a folder that could not be added, for the table of a class."""
        self._sql("INSERT OR REPLACE INTO refused VALUES (?, ?, ?)", folder, name, reason)

    def refused(self, folder: str) -> list[tuple[PurePosixPath, str]]:
        """Return the path of each file that was refused in or under a folder, and the reason."""
        query = "SELECT * FROM refused WHERE instr(folder || '/', ?) = 1 ORDER BY folder, name"
        return [(PurePosixPath(*row[:2]), row[2]) for row in self._sql(query, f"{folder}/")]

    def forget_refused(self, folder: str, name: str) -> None:
        self._sql("DELETE FROM refused WHERE folder = ? AND name = ?", folder, name)


def _decoded(version: str) -> Sheets:
    return {suffix: b64decode(x) for suffix, x in json.loads(version).items()}


def score_owner(name: str) -> str:
    """Return the owner of a score in the library, and of its sheets."""
    return f"score:{name}"

"""The parsed pieces of each score and their layers, stored so that any process can read them back.

An entry that cannot be read or written is simply computed again.
"""

import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from rameau.base.problems import Problem, collecting, warn
from rameau.cache.digests import digest, stamp
from rameau.cache.sqlite import execute

T = TypeVar("T")
Entries = dict[str, list[str]]
"""By name, the key and the JSON of each entry of one score."""


class ScoreCache:
    """The entries of one score. A new entry replaces the one of the same name."""

    def __init__(
        self, score: str, key: Callable[[], str], files: Sequence[str], carried: Entries | None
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

"""Names for the user's files: safe on every file system, and different from one another."""

import re
from collections.abc import Iterable
from itertools import chain, count
from pathlib import PurePosixPath
from unicodedata import normalize

from rameau_plugins.web.library import Entry

FOLDER_SCORE = "score"
"""The stem of a score that takes its name from its folder."""

_LONGEST_STEM = 120  # Bytes.
_DEEPEST = 6
_WINDOWS_DEVICE = r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)"


def safe_stem(text: str) -> str:
    stem = re.sub(r"[^\w .,'’()&+\u0300-\u036f-]", "_", normalize("NFC", text))
    stem = stem.encode()[:_LONGEST_STEM].decode(errors="ignore").strip(" .") or "untitled"
    return re.sub(_WINDOWS_DEVICE, r"\1_", stem)


def safe_path(given: str) -> PurePosixPath:
    """Return a relative path that cannot leave its folder, with its suffix in lower case."""
    *folders, name = [p for p in re.split(r"[/\\]", given) if p.strip(". ")] or ["untitled"]
    stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
    name = safe_stem(stem) + dot + re.sub(r"\W", "_", suffix.lower())[:20]
    return PurePosixPath(*map(safe_stem, folders[:1] + folders[1:][1 - _DEEPEST :]), name)


class Names:
    """The names that scores have, in any letter case."""

    def __init__(self, entries: Iterable[Entry], others: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in (FOLDER_SCORE, "analysis", *others)}
        for entry in entries:
            self._taken.update(_claimed(entry.name, entry.pieces))

    def take(self, stem: str, marks: Iterable[str] = (), pieces: int = 1) -> str:
        """Return and reserve `stem`, or else the first free `stem (mark)` or `stem (2)`."""
        names = chain([stem], (f"{stem} ({mark})" for mark in chain(marks, count(2))))
        name = next(name for name in names if self._taken.isdisjoint(_claimed(name, pieces)))
        self._taken.update(_claimed(name, pieces))
        return name


def _claimed(name: str, pieces: int) -> list[str]:
    """Return the stems of a score's sheets: `x-2.rntxt` is that of its second piece."""
    return [stem.casefold() for stem in (name, *(f"{name}-{n}" for n in range(2, pieces + 1)))]

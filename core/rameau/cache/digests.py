"""Hashes of everything that a cached result depends on: files, and the code that read them."""

import hashlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from rameau.base.limits import MAX_FILE_BYTES
from rameau.base.problems import Problem, warn
from rameau.cache.code_hashes import recalled, remember
from rameau.cache.sqlite import execute
from rameau.plugin.extensions import Extension
from rameau.plugin.packages import CORE_PACKAGES, module_files, package_files
from rameau.plugin.registry import LOADED, Installed

MANY_FILES = 2_000
"""From so many, a file that has the stamp that it had is taken to have the same bytes."""

_CORE = os.path.dirname(os.path.dirname(__file__))
UNUSABLE = "unusable"
"""Stands for the hash of a path that is no regular file, or of a file that is too large."""
_DIGITS = 32  # Of a hash. A file that cannot be read has something shorter.
_SETTLING = 3 * 10**9  # Nanoseconds in which a file could change again and keep its times.

Stamp = tuple[int, int, int, int] | None
"""A file's times of modification and change, its size and its inode; `None` if it is missing."""


def digest(*parts: object) -> str:
    """Return a short hash of some values."""
    return of_text(repr(parts))


def of_text(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=_DIGITS // 2).hexdigest()


def of_file(path: Path | str) -> str:
    """Return a hash of a file's bytes. Times are no use, since copies reset them."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return UNUSABLE
        with open(path, "rb", buffering=0) as file:
            return hashlib.blake2b(file.readall(), digest_size=_DIGITS // 2).hexdigest()
    except OSError as error:
        return str(error.errno)
    except ValueError:
        return UNUSABLE


def of_files(paths: Sequence[str]) -> Iterator[str]:
    """Yield the hash of each file. Of `MANY_FILES`, only those that have been touched are read."""
    if len(paths) < MANY_FILES:
        yield from map(of_file, paths)
        return
    for folder, in_folder in groupby(paths, lambda path: path.rpartition(os.sep)[0]):
        yield from _of_folder(folder, list(in_folder))


def _of_folder(folder: str, paths: list[str]) -> list[str]:
    """Return the hashes of some files of one folder, and remember them by their stamps."""
    name, stamps = ascii((folder, paths[0])), stamp(paths)
    stored = execute("SELECT stamps, value FROM hashes WHERE name = ?", name)
    old_stamps, hashes = (json.loads(stored[0][0]), stored[0][1].split()) if stored else ([], [])
    known = dict(zip(map(tuple, old_stamps), hashes, strict=True))
    hashes = [each and known.get(each) for each in stamps]
    if all(hashes):
        return hashes
    hashes = [found or of_file(path) for found, path in zip(hashes, paths, strict=True)]
    pairs = zip(stamps, hashes, strict=True)
    kept = {each: found for each, found in pairs if _is_settled(each) and len(found) == _DIGITS}
    values = name, json.dumps(list(kept)), " ".join(kept.values())
    execute("INSERT OR REPLACE INTO hashes VALUES (?, ?, ?)", *values)
    return hashes


def stamp(paths: Iterable[Path | str]) -> list[Stamp]:
    """Return values that change when a file is touched, even if it is put back as it was."""
    stamps: list[Stamp] = []
    for path in paths:
        try:
            status = os.stat(path)
            stamps.append((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
        except (OSError, ValueError):
            stamps.append(None)
    return stamps


def touched_since(moment: int, stamps: Iterable[Stamp]) -> bool:
    """Return whether some file is missing, or has a time between a moment and now."""
    now = time.time_ns()
    return not all(each and not any(moment < t <= now for t in each[:2]) for each in stamps)


def _is_settled(each: Stamp) -> bool:
    return bool(each and each[3]) and not touched_since(time.time_ns() - _SETTLING, [each])


def of_extension(installed: Installed[Extension]) -> str:
    """Return a hash of an extension's name, declared version and code."""
    code = _of_module(installed.entry.module, bool(installed.entry.dist))
    return digest(installed.item.name, getattr(installed.item, "version", None), code)


@cache
def of_core(*folders: str) -> str:
    """Return a hash of the grammars and of some folders of the core."""

    def files() -> list[str]:
        inside = tuple(os.path.join(_CORE, folder, "") for folder in folders)
        code = (f for f in package_files("rameau", neighbours=False) if f.startswith(inside))
        return [*code, *package_files("rameau_grammars", neighbours=False)]

    return _of_code(f"rameau {folders}", CORE_PACKAGES, files, True)


def forget_code() -> None:
    """Make the next hashes of code look at its files again."""
    for function in of_core, _of_module, _package_state:
        function.cache_clear()


@cache
def _of_module(module: str, installed: bool) -> str:
    package = module.partition(".")[0]
    if package in CORE_PACKAGES:
        return ""
    return _of_code(module, [package], lambda: module_files(module), installed)


@cache
def _package_state(package: str) -> str:
    """Return a hash of the stamps of a package's files; nothing if one has just been touched."""
    files = package_files(package, neighbours=True)
    stamps = stamp(files)
    newest = max((max(each[:2]) if each else LOADED for each in stamps), default=LOADED)
    return digest(files, stamps) if newest < LOADED - _SETTLING else ""


def _of_code(
    name: str, packages: Sequence[str], files: Callable[[], list[str]], installed: bool
) -> str:
    """Return a hash of some files, which is remembered while their packages are untouched.

    A process that has seen code edited may be running either version, and so shares no rows.
    """
    states = list(map(_package_state, packages))
    if all(states) and (known := recalled(name, " ".join(states))):
        return known
    listed = sorted(files())
    edited = any(LOADED < os.stat(file).st_mtime_ns <= time.time_ns() for file in listed)
    if edited and installed:
        message = (
            f"{packages[0]} has changed since Python loaded it, and its old code may be in use"
        )
        warn(Problem(message, hint="start Python again"))
    found = digest([(os.path.basename(f), of_file(f)) for f in listed], LOADED if edited else None)
    if all(states) and not edited:
        remember(name, " ".join(states), found)
    return found

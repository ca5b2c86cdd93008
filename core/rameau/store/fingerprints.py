"""Hashes of everything that a cached result depends on: files, and the code that read them."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from rameau.extensions import Extension
from rameau.limits import MAX_FILE_BYTES
from rameau.packages import CORE_PACKAGES, package_files
from rameau.registry import Installed


def chain(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=16).hexdigest()


def of_file(path: Path) -> str:
    """Its name and its bytes. The clock is not trusted, since copies and checkouts reset it."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            return chain(str(path), "unusable")
        return chain(str(path), hashlib.blake2b(path.read_bytes()).hexdigest())
    except OSError as error:
        return chain(str(path), error.errno)


def stamp(paths: Iterable[Path]) -> list[tuple[int, int, int] | None]:
    """It changes when a file is touched in any way, even if it is then put back as it was."""
    stamps: list[tuple[int, int, int] | None] = []
    for path in paths:
        try:
            stat = path.stat()
            stamps.append((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        except OSError:
            stamps.append(None)
    return stamps


def of_extension(installed: Installed[Extension]) -> str:
    """Its declared version and the files of its package, so that editing a plugin is enough."""
    version = getattr(installed.item, "version", None)
    return chain(installed.item.name, version, _of_package(installed.module))


@cache
def of_core() -> str:
    return chain(*map(_of_package, CORE_PACKAGES))


@cache
def _of_package(name: str) -> str:
    """Taken once, as the code is loaded once: a later edit must not vouch for this process."""
    stats = ((file, os.stat(file)) for file in package_files(name, neighbours=True))
    return chain([(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats])

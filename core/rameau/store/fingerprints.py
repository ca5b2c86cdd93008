"""Hashes of everything that a cached result depends on: files, and the code that read them."""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path

from rameau.extensions import Extension
from rameau.limits import MAX_FILE_BYTES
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


def of_extension(installed: Installed[Extension]) -> str:
    """Its declared version and the files of its package, so that editing a plugin is enough."""
    version = getattr(installed.item, "version", None)
    return chain(installed.item.name, version, _of_package(installed.entry.module.split(".")[0]))


@cache
def of_core() -> str:
    __import__("rameau_grammars")
    return chain(_of_package("rameau"), _of_package("rameau_grammars"))


@cache
def _of_package(name: str) -> str:
    """Taken once, as the code is loaded once: a later edit must not vouch for this process."""
    module = sys.modules[name]
    files: list[str] = []
    if module.__file__ and not hasattr(module, "__path__"):
        files += map(
            str, Path(module.__file__).parent.glob("*.py")
        )  # It may import its neighbours.
    for folder in getattr(module, "__path__", ()):
        for root, subfolders, names in os.walk(folder):
            subfolders[:] = [n for n in subfolders if n != "__pycache__" and n[0] != "."]
            files += [os.path.join(root, n) for n in names if n[0] != "."]
    stats = ((file, os.stat(file)) for file in sorted(files) if os.path.exists(file))
    return chain([(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats])

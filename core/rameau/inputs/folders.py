"""Searching a folder and all that is under it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rameau.base.problems import Place, Problem, warn
from rameau.inputs.naming import natural_order


class Folder(NamedTuple):
    path: Path
    real: str
    """Its path with every link followed."""
    names: list[str]
    """Those of its files, in natural order and without hidden ones."""
    links: set[str]
    """Those of its names that are links."""


def walk(top: Path) -> Iterator[Folder]:
    """Yield a folder and those under it, in natural order and without hidden ones.

    A linked folder is searched like any other, unless it is searched anyway or holds the link.
    """
    real_top = Path(os.path.realpath(top))
    searched, waiting = {real_top}, [(top, real_top)]
    while waiting:
        folder, real = waiting.pop()
        subfolders, names, links = _listing(folder)
        kept = []
        for name in subfolders:
            inner = Path(os.path.realpath(real / name)) if name in links else real / name
            if inner in searched or (name in links and inner.is_relative_to(real_top)):
                continue
            if name in links and real_top.is_relative_to(inner):
                message = "this link leads to a folder above it, and is not followed"
                warn(Problem(message, Place(folder / name), f"name {inner} to take its scores too"))
                continue
            searched.add(inner)
            kept.append((folder / name, inner))
        waiting += reversed(kept)
        for name in (name for name in names if name in links) if links else ():
            if "." not in name and not (folder / name).exists():
                warn(
                    Problem("this link leads nowhere", Place(folder / name), "mend it or remove it")
                )
        yield Folder(folder, str(real), names, links)


def _listing(folder: Path) -> tuple[list[str], list[str], set[str]]:
    """Return the names of a folder's subfolders, of its files, and of the links among both."""
    try:
        with os.scandir(folder) as scanned:
            entries = [entry for entry in scanned if entry.name[0] != "."]
    except OSError as error:
        _unreadable(error)
        entries = []
    links = {entry.name for entry in entries if entry.is_symlink()}
    subfolders = {e.name for e in entries if (os.path.isdir(e) if e.name in links else e.is_dir())}
    names = [entry.name for entry in entries if entry.name not in subfolders]
    return sorted(subfolders, key=natural_order), sorted(names, key=natural_order), links


def _unreadable(error: OSError) -> None:
    message = f"the folder cannot be read: {error.strerror}"
    warn(Problem(message, Place(Path(error.filename)), "check its permissions", severity="error"))

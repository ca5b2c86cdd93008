"""The paths of files that were unpacked from a zip, and the paths by which the user knows them.

A zip is unpacked under a copy of its own path, so the user's path can be told from the cache's in
any process: `/cache/.rameau-unpacked/VERSION/%2F/home/x.zip/a.krn` is `/home/x.zip/a.krn`.
"""

from pathlib import Path
from urllib.parse import quote, unquote

UNPACKED = ".rameau-unpacked"
"""The name of the cache's folder for them. It is hidden, so that no search of a folder finds it."""


def path_under(version: Path, archive: Path) -> Path:
    """Return the folder that stands for a zip, given the folder of one version of it."""
    return version.joinpath(quote(archive.anchor, safe=""), *archive.parts[1:])


def shown_path(path: Path) -> Path:
    """Return the path of an unpacked file as if its zip were a folder. Others are unchanged."""
    if UNPACKED not in str(path):
        return path
    parts = Path(path).parts
    if UNPACKED not in parts[:-2]:
        return path
    anchor, *rest = parts[parts.index(UNPACKED) + 2 :]
    return Path(unquote(anchor), *rest)


def shown_file(file: str) -> str:
    """Return `shown_path` of a path that is text."""
    return str(shown_path(Path(file))) if UNPACKED in file else file

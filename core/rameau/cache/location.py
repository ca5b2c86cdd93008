"""The paths of the cache files."""

import os
import zlib
from functools import lru_cache
from pathlib import Path

from rameau.base.unpacked_paths import UNPACKED


def store_path() -> Path:
    """Return the DuckDB store's path, in `RAMEAU_CACHE` or in the user's cache folder.

    DuckDB cannot write under a path with a question mark, so such a folder has a stand-in.
    """
    return _paths()[0]


def _paths() -> tuple[Path, Path]:
    named = os.environ.get("RAMEAU_CACHE") or _user_folder()
    return _paths_in(named if os.path.isabs(named) else os.path.abspath(os.path.expanduser(named)))


@lru_cache(maxsize=8)  # They are asked for at each entry of the cache.
def _paths_in(named: str) -> tuple[Path, Path]:
    folder = os.path.realpath(os.path.abspath(named))
    if "?" in folder:
        folder = os.path.join(_user_folder(), f"{zlib.crc32(os.fsencode(folder)):08x}")
    return Path(folder, "rameau-store.duckdb"), Path(folder, "rameau-layers.sqlite")


def _user_folder() -> str:
    from platformdirs import user_cache_dir

    return user_cache_dir("rameau-musicology", appauthor=False)


def layers_path() -> Path:
    """Return the file that holds the parsed pieces and their layers."""
    return _paths()[1]


def unpacked_folder() -> Path:
    """Return the folder into which zips of scores are unpacked."""
    return store_path().with_name(UNPACKED)


def files_of_database(path: Path) -> list[Path]:
    """Return a database's file and those of its logs that exist."""
    return [file for end in ("", ".wal", "-wal", "-shm") if (file := Path(f"{path}{end}")).exists()]


def discard(path: Path) -> None:
    """Delete a database with its logs, and nothing else in its folder."""
    for file in files_of_database(path):
        file.unlink(missing_ok=True)

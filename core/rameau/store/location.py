"""Where the store is."""

import os
from pathlib import Path


def store_path() -> Path:
    """In the folder that `RAMEAU_CACHE` names, or else in the user's cache folder."""
    folder = os.environ.get("RAMEAU_CACHE")
    if not folder:
        from platformdirs import user_cache_dir

        folder = user_cache_dir("rameau-musicology", appauthor=False)
    return Path(os.path.abspath(os.path.expanduser(folder)), "rameau-store.duckdb")


def discard_store() -> None:
    """Delete the store, and nothing else in its folder."""
    for path in store_path(), Path(f"{store_path()}.wal"):
        path.unlink(missing_ok=True)

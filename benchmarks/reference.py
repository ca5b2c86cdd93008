"""The reference corpora, which docs/architecture.md describes."""

import os
import sys
from pathlib import Path

_BESIDE_THE_CLONE = Path(__file__).parent.parent.parent / "shared" / "data"
DATA = Path(os.environ.get("RAMEAU_DATA") or _BESIDE_THE_CLONE).expanduser().absolute()


def data(*parts):
    """Return a folder of the reference data, or exit if it is missing."""
    if not (folder := DATA.joinpath(*parts)).is_dir():
        sys.exit(f"this needs {folder}; set RAMEAU_DATA as docs/architecture.md describes")
    return folder

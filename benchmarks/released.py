"""Version 0.1.0, installed from this clone's history, as a baseline."""

import subprocess
import sys
import venv
from pathlib import Path

_COMMIT = "6f8c8bb"
_ROOT = Path(__file__).parent.parent
_HOME = _ROOT / "build" / "released"


def released_command():
    """Return the command line of the release, which the first call installs under `build`."""
    python = _HOME / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (_HOME / "installed").exists():
        venv.create(_HOME, clear=True, with_pip=True)
        archive = _HOME / "source.tar"
        subprocess.run(["git", "archive", "-o", archive, _COMMIT], cwd=_ROOT, check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", archive], check=True)
        (_HOME / "installed").touch()
    return [python, "-m", "rameau"]

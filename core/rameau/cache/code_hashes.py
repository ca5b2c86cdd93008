"""Hashes of installed code, remembered in a small file so that a command need not read the code."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from rameau.base.files import write_bytes
from rameau.base.problems import RameauError
from rameau.cache.location import code_hashes_path


def recalled(name: str, state: str) -> str | None:
    """Return the hash that was remembered for some code in this state, if any."""
    match _known(code_hashes_path()).get(name):
        case [known_state, str(found)] if known_state == state:
            return found
    return None


def remember(name: str, state: str, found: str) -> None:
    """Store a hash. If two processes do so at once, one's hash is just computed again later."""
    known = _known(path := code_hashes_path())
    known[name] = [state, found]
    with suppress(RameauError):
        write_bytes(path, json.dumps(known).encode())


@lru_cache(maxsize=1)
def _known(path: Path) -> dict[str, object]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}

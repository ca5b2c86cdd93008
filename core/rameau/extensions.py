"""What a plugin can add. These are cheap descriptions: import heavy things inside the functions."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rameau.model.notation import Notation
from rameau.model.piece import Piece


@dataclass(frozen=True)
class Reader:
    """A score format."""

    name: str
    suffixes: tuple[str, ...]
    """In lower case, with the dot."""
    read: Callable[[Path], list[Piece]]
    """Each piece of music in the file, once. Raises `RameauError` rather than guess."""
    read_written: Callable[[Path], list[Notation]] | None = None
    """Every score in the file, where `read` leaves out copies and scores with no notes."""
    includes: Callable[[Path], list[Path]] | None = None
    """The other files that `read` would open, directly or not. It is called on every run."""
    version: int = 1

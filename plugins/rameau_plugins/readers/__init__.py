"""Readers for the score formats other than LilyPond.

This module is imported by every command, so each format is imported only when a file needs it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from rameau import Reader, hookimpl
from rameau.memory import collector_paused
from rameau.model.piece import Piece

_FORMATS = {
    "musicxml": (".musicxml", ".xml", ".mxl"),
    "kern": (".krn", ".kern"),
    "midi": (".mid", ".midi"),
    "abc": (".abc",),
    "mei": (".mei",),
    "musedata": (".md", ".musedata"),
}


@dataclass(frozen=True)
class _Deferred:
    """The `read` of a module in this package, imported on the first call."""

    module: str

    def __call__(self, path: Path) -> list[Piece]:
        read: Callable[[Path], list[Piece]] = import_module(f"{__name__}.{self.module}").read
        with collector_paused():
            return read(path)


@hookimpl
def rameau_readers() -> list[Reader]:
    return [Reader(name, suffixes, _Deferred(name)) for name, suffixes in _FORMATS.items()]

"""Readers for the score formats other than LilyPond.

This module is imported by every command, so each format is imported only when a file needs it.
"""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from rameau import Reader, hookimpl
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
        # Reading makes a great many objects and frees almost none until it ends. Collecting
        # garbage meanwhile would take a third of the time on a long score.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return read(path)
        finally:
            if collecting:
                gc.enable()


@hookimpl
def rameau_readers() -> list[Reader]:
    return [Reader(name, suffixes, _Deferred(name)) for name, suffixes in _FORMATS.items()]

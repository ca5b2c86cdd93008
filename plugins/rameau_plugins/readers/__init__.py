"""Readers for the score formats other than LilyPond.

This module is imported by every command, so each format is imported only when a file needs it.
"""

from rameau import Converter, Reader, hookimpl, lazy

_FORMATS = {
    "musicxml": (".musicxml", ".xml", ".mxl"),
    "musescore": (".mscz", ".mscx"),
    "kern": (".krn", ".kern"),
    "midi": (".mid", ".midi"),
    "abc": (".abc",),
    "mei": (".mei",),
    "musedata": (".md", ".musedata"),
}


@hookimpl
def rameau_readers() -> list[Reader | Converter]:
    readers = [
        Reader(name, suffixes, lazy(f"{__name__}.{name}:read"), performance=name == "midi")
        for name, suffixes in _FORMATS.items()
    ]
    streams = Converter(
        "music21", "music21.stream.base.Stream", lazy(f"{__name__}.streams:convert")
    )
    return [*readers, streams]

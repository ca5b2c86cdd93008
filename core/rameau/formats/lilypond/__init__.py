"""The LilyPond reader, for files of versions 2.4 to 2.24. It never runs Scheme.

A file passes through `syntax` (tokens and braces), `document` and `interpreter` (a music
`tree`), `timeline` (notes in voices, in time) and `notation`; `pieces` chooses among its scores.
"""

from rameau.base.lazy import lazy
from rameau.formats.lilypond.limits import SUFFIXES
from rameau.plugin.extensions import Reader
from rameau.plugin.hooks import hookimpl


@hookimpl
def rameau_readers() -> list[Reader]:
    read, read_written = lazy(f"{__name__}.pieces:read"), lazy(f"{__name__}.pieces:read_written")
    includes = lazy(f"{__name__}.inclusion:includes")
    return [Reader("lilypond", (".ly",), read, read_written, includes, SUFFIXES)]

"""A group of bass figures, as in `<6 4+ _->`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rameau.formats.lilypond.source import Token, unquoted

if TYPE_CHECKING:
    from rameau.formats.lilypond.interpreter import Interpreter

_NO_LINE = "!"
"""Follows a figure that `\\!` keeps from being drawn as a line."""
_SIGNS = {"+": "#", "-": "b", "!": "n", "/": "/", "\\+": "+", "\\\\": "\\", "\\!": _NO_LINE}
_MAX_LENGTH = 40


def figures(reader: "Interpreter", opener: Token) -> str:
    """Read up to the closing `>`, and return the figures from the top down: `6 4# b`."""
    found = [""]
    while not reader.accept(">"):
        if reader.token.kind == "END" or reader.token.text == ">>":
            raise opener.error("this chord is never closed", 'close it with ">"')
        token = reader.take()
        if token.text in _SIGNS:
            found[-1] += _SIGNS[token.text]
        elif token.text == "_":
            found.append("")
        elif token.kind in ("NUMBER", "FRACTION"):
            found += token.text.replace("/", "/ ").split()
        elif token.kind == "STRING":
            found.append(unquoted(token.text))
    return " ".join(" ".join(found).split())[:_MAX_LENGTH]


@dataclass
class FigureLines:
    """While extenders are on, LilyPond draws a figure that the last group had as a line."""

    drawn: bool = False
    _last: tuple[int, Sequence[str]] = (-1, ())
    """The end of the last group, and its figures."""

    def printed(self, text: str, start: int, end: int) -> str:
        """Return a group of `figures` as it is printed, with `_` for each line."""
        typed = text.split()
        plain = [figure.replace(_NO_LINE, "") for figure in typed]
        continued = self._last[1] if self.drawn and self._last[0] == start else ()
        self._last = end, plain
        return " ".join(
            "_" if t in continued else p for t, p in zip(typed, plain, strict=True)
        ).strip()

"""Draw figured bass and chord symbols in SVG, where Verovio has kept room for them.

Verovio's own accidentals and strokes in text need a music font, which the reader may not have.
"""

import re
from collections.abc import Sequence
from math import ceil
from xml.etree.ElementTree import Element, SubElement

from rameau_plugins.engraving.annotations import Figure, Stack, Symbol
from rameau_plugins.engraving.lettering import (
    EM,
    NOTE_HEAD,
    Lettering,
    draw_text,
    placeholder_origin,
    spread_labels,
    text_width,
)
from rameau_plugins.engraving.markup import printable
from rameau_plugins.engraving.numerals import Run

_SIGNS = str.maketrans("#bn", "♯♭♮")
_ACCIDENTAL = re.compile(r"(?<=[A-G])[#b]+|[#b]+(?=\d)")
_SCALE = 0.9  # The size of figures, relative to the text.
_LINE = 0.88 * EM
_DIGIT = 0.5 * _SCALE * EM


def symbol_lettering(symbol: Symbol) -> Lettering:
    text = _ACCIDENTAL.sub(lambda signs: signs[0].translate(_SIGNS), printable(symbol.text))
    return Lettering.of_runs([Run("plain", text)])


def draw_symbols(row: Sequence[tuple[Symbol, Element]], edge: float) -> None:
    """Draw one system's row of symbols, each in the group that holds its placeholder."""
    places = [placeholder_origin(group) for _, group in row]
    letterings = [symbol_lettering(symbol) for symbol, _ in row]
    wanted = [(lettering, x) for lettering, (x, _) in zip(letterings, places, strict=True)]
    y = min(y for _, y in places)
    for (_, group), lettering, x in zip(row, letterings, spread_labels(wanted, edge), strict=True):
        group.clear()
        group.set("class", "chord-symbol")
        lettering.draw(group, x, y)


def _text(figure: Figure) -> str:
    plus = "+" if figure.stroke == "+" else ""
    return printable(figure.number) + figure.accidental.translate(_SIGNS) + plus


def figure_placeholder(figure: Figure) -> str:
    """Return text for which Verovio keeps the room that a figure needs."""
    return "0" * max(1, ceil(2 * _SCALE * text_width(_text(figure)) + 0.3))


def draw_figures(row: Sequence[tuple[Stack, Element]], edge: float) -> float:
    """Draw one system's figures under a staff, and return the y of their lowest baseline."""
    places = [placeholder_origin(group) for _, group in row]
    top = max(y for _, y in places)
    widths = [_SCALE * max(text_width(_text(f)) for f in stack.figures) for stack, _ in row]
    wanted = [(Lettering([], 0, width), x) for width, (x, _) in zip(widths, places, strict=True)]
    line_starts: dict[int, float] = {}
    for (stack, group), x in zip(row, spread_labels(wanted, edge), strict=True):
        group.clear()
        group.set("class", "bass-figure")
        before, line_starts = line_starts, {}
        for index, figure in enumerate(stack.figures):
            y = top + index * _LINE
            if figure.continues:
                line_starts[index] = x + NOTE_HEAD
                _line(group, before.get(index, x - _DIGIT), y - 0.3 * EM, x + NOTE_HEAD, 0)
            else:
                line_starts[index] = _draw_figure(group, figure, x, y) + 0.15 * EM
    return top + _LINE * (max(len(stack.figures) for stack, _ in row) - 1)


def _draw_figure(group: Element, figure: Figure, x: float, y: float) -> float:
    """Draw a figure under the note head at `x`, and return the x of its right edge."""
    left = x + (NOTE_HEAD - _DIGIT) / 2
    draw_text(group, _text(figure), left, y, _SCALE)
    if figure.stroke in ("/", "\\"):
        fall = (0.24 if figure.stroke == "\\" else -0.24) * EM
        middle = y - (0.46 if figure.stroke == "\\" else 0.3) * EM
        _line(group, left - 30, middle - fall / 2, left + _DIGIT + 40, fall)
    return left + _SCALE * EM * text_width(_text(figure))


def _line(group: Element, left: float, y: float, right: float, fall: float) -> None:
    path = f"M{left:.0f} {y:.0f} L{right:.0f} {y + fall:.0f}"
    SubElement(group, "path", {"d": path, "stroke": "black", "stroke-width": "22"})

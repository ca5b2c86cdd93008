"""The look that all figures share: fonts, colours, and the title and notes around the axes."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from math import ceil
from typing import Any, NamedTuple

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from rameau_plugins.engraving.charts.labels import fitted, width_of

WIDTH = 7.0
"""Of every figure, in inches, as are the other lengths."""
LETTER, LINE = 0.064, 0.14
"""The room for an average letter and for a line of a label."""
INK, SOFT, FILL, DARK, PALE = "#1c1c1c", "#55595e", "#7ba3d0", "#1d4e89", "#dcdcd8"
FILLS = (FILL, ""), ("#f3d27a", ""), ("#cf7f8d", "////"), ("white", ""), ("#7fbf9f", "....")
"""The colour and hatching of each group. Any two differ in lightness or in hatching."""
LINE_COLOURS = DARK, "#d55e00", "#009e73", "#aa3377", INK, "#997700", "#3399cc"
MARKERS, DASHES = "osD^vPX", ("-", "--", ":", "-.")

_FONT = "DejaVu Sans"  # It comes with matplotlib, and has ♭ ♯ ° ø, Greek and Cyrillic.
_MARGIN = 0.08
_SETTINGS: dict[str, Any] = {
    "font.family": [_FONT, "sans-serif"],
    "font.sans-serif": [_FONT, "Verdana"],
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": SOFT,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e3",
    "grid.linewidth": 0.6,
    "hatch.linewidth": 0.4,
    "svg.fonttype": "none",
    "svg.hashsalt": "rameau",
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
}
_lock = threading.RLock()  # The settings are global, and the page draws in several threads.


class Caption(NamedTuple):
    title: str
    subtitle: str
    basis: str


@contextmanager
def styled() -> Iterator[None]:
    """Use Rameau's settings, whatever the user's matplotlibrc says."""
    with _lock, style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def new_figure(
    caption: Caption,
    height: float,
    omission: str = "",
    notes: Sequence[str] = (),
    legend: Sequence[tuple[Artist, str]] = (),
    axis: str = "",
) -> Figure:
    """Return a figure with room of some height for axes, under its title and over its notes.

    `axis` names the horizontal axis of all its panels.
    """
    letters = (WIDTH - 2 * _MARGIN) / LETTER
    header: list[tuple[str, float, dict[str, Any]]] = [
        (fitted(caption.title, letters * 0.66), 0.2, {"size": 10.5, "weight": "bold"}),
        (fitted(caption.subtitle, letters, 4), LINE, {}),
        (fitted(omission, letters * 1.05), LINE, {"style": "italic"}),
    ]
    header = [(text, line * (text.count("\n") + 1), font) for text, line, font in header if text]
    texts = filter(None, [" ".join(notes), caption.basis])
    footer = "\n".join(fitted(text, letters * 8 / 7, 5) for text in texts)
    entry = max((width_of(label) * LETTER + 0.55 for _, label in legend), default=WIDTH)
    columns = max(1, min(len(legend), int(WIDTH / entry)))
    above = _MARGIN + sum(room + 0.03 for _, room, _ in header) + 0.18 * ceil(len(legend) / columns)
    below = _MARGIN + 0.12 * len(footer.splitlines())
    axis, axis_y = fitted(axis, letters), below + 0.06
    below += (LINE * len(axis.splitlines()) + 0.06) if axis else 0.04
    whole = above + height + below
    layout = ConstrainedLayoutEngine(
        rect=(0, below / whole, 1, height / whole), w_pad=_MARGIN, h_pad=0.06
    )
    figure = Figure(figsize=(WIDTH, whole), layout=layout)
    x, y = _MARGIN / WIDTH, whole - _MARGIN
    for text, room, font in header:
        figure.text(x, y / whole, text, va="top", **font)
        y -= room + 0.03
    if legend:
        handles, labels = zip(*legend, strict=True)
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (x, y / whole)}
        place |= {"borderaxespad": 0, "borderpad": 0.2, "ncols": columns, "frameon": False}
        drawn = figure.legend(handles, ["label"] * len(labels), **place)
        for entry_text, label in zip(drawn.get_texts(), labels, strict=True):
            entry_text.set_text(label)  # Given at once, one that starts with _ would be dropped.
    figure.text(0.55, axis_y / whole, axis, ha="center", va="bottom")
    figure.text(x, _MARGIN / whole, footer, va="bottom", size=7, color=SOFT)
    return figure


def panels(figure: Figure, count: int, columns: int, heights: Sequence[float]) -> list[Axes]:
    """Return some axes in a grid whose rows have those relative heights."""
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    return [figure.add_subplot(grid[divmod(index, columns)]) for index in range(count)]


def add_fonts(figure: Figure) -> str:
    """Give each text the installed fonts that its letters need. Return those that none has."""
    lacking = set()
    for text in figure.findobj(Text):
        fonts = {letter: _font_with(letter) for letter in text.get_text() if not letter.isascii()}
        lacking |= {letter for letter, font in fonts.items() if not font}
        if others := sorted({font for font in fonts.values() if font} - {_FONT}):
            text.set_fontfamily([_FONT, *others, "sans-serif"])
    return "".join(sorted(lacking))


@cache
def _font_with(letter: str) -> str | None:
    """Return the name of an upright font that has a letter, without serifs if possible."""
    fonts = sorted(
        font_manager.fontManager.ttflist,
        key=lambda font: (font.name != _FONT, "Sans" not in font.name, font.name),
    )
    for font in fonts:
        plain = font.style == "normal" and font.weight in (400, "normal", "regular")
        if plain and not font.name.lstrip(".").replace(" ", "").startswith("LastResort"):
            with suppress(OSError, RuntimeError):
                if FT2Font(font.fname).get_char_index(ord(letter)):
                    return font.name
    return None

"""Draw labels in SVG. Each run of text has a fixed width, so that no font makes them overlap."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from math import ceil
from typing import NamedTuple
from unicodedata import combining, east_asian_width, normalize
from xml.etree.ElementTree import Element, SubElement

from rameau_plugins.engraving.numerals import Entry, Run

EM = 405
"""Verovio's size of text, in the units of its SVG."""
LINE = 1.25 * EM
NOTE_HEAD = 230
"""The width of one."""

_WIDTHS = {  # In ems, near those of Times.
    "'": 0.18,
    **dict.fromkeys(" ijlt/:;.,!", 0.28),
    **dict.fromkeys("I()[]fr-’", 0.33),
    **dict.fromkeys("acesz?J°♭", 0.44),
    **dict.fromkeys("ABCDEGHKNOQRUVXYZwæœ", 0.7),
    **dict.fromkeys("FLPT+=S", 0.56),
    **dict.fromkeys("mMW", 0.83),
}
_FIGURE_SCALE = 0.64  # The size of figures, relative to the text.
_GAP = 0.45  # Between labels, in ems.
_KEY_COLOUR = "#1d4e89"


@lru_cache(maxsize=1024)
def text_width(text: str) -> float:
    """Return the ems in which some text is drawn."""
    return sum(map(_letter_width, text))


@cache
def _letter_width(letter: str) -> float:
    if east_asian_width(letter) in ("W", "F"):
        return 1
    return 0 if combining(letter) else _WIDTHS.get(normalize("NFD", letter)[0], 0.5)


def _width(text: str, kind: str) -> float:
    return {"figures": _FIGURE_SCALE, "key": 1.05}.get(kind, 1) * text_width(text)


@lru_cache(maxsize=1024)
def _advance(run: Run) -> float:
    space = {"key": 0.2, "figures": 0.03}.get(run.kind, 0.01)
    return max(_width(run.text, run.kind), _width(run.lower, run.kind)) + space


class Lettering(NamedTuple):
    """The geometry of a label: the numeral is under its notes, and a key hangs to its left."""

    runs: list[Run]
    before: float
    """Ems to the left of the notes' middle."""
    after: float

    @staticmethod
    def of(entry: Entry) -> "Lettering":
        return Lettering.of_runs(entry.runs)

    @staticmethod
    def of_runs(runs: list[Run]) -> "Lettering":
        keyed = next((place + 1 for place, run in enumerate(runs) if run.kind == "key"), 0)
        widths = list(map(_advance, runs))
        before = sum(widths[:keyed]) + min(sum(widths[keyed:]) / 2, 0.4)
        return Lettering(runs, before, sum(widths) - before)

    @property
    def centred(self) -> bool:
        return self.before > 0.4

    @property
    def placeholder(self) -> str:
        """Text for which Verovio keeps the room that the label needs. A letter is half an em."""
        width = 2 * max(self.before, self.after) if self.centred else self.before + self.after
        return "0" * ceil(2 * (max(width, 0.4 + self.after) + _GAP) - 0.4)

    def draw(self, group: Element, x: float, y: float) -> None:
        x += NOTE_HEAD / 2 - self.before * EM
        box = {"x": x - 50, "y": y - 0.95 * EM, "width": (self.before + self.after) * EM + 100}
        sizes = {name: f"{value:.0f}" for name, value in (box | {"height": LINE - 30}).items()}
        SubElement(group, "rect", sizes, rx="60", fill="transparent", style="stroke:none")
        for run in self.runs:
            raised = 0.33 if run.kind == "figures" else 0
            for text, rise in (run.text, raised), (run.lower, -0.17):
                if text.strip():
                    _text(group, run.kind, text, x, y - rise * EM)
            x += _advance(run) * EM


def placeholder_origin(group: Element) -> tuple[float, float]:
    """Return the x and the first baseline of the text for which Verovio has kept room."""
    text = next(group.iter("text"))
    return float(text.attrib["x"]), float(text.attrib["y"])


def spread_labels(labels: Sequence[tuple[Lettering, float]], edge: float) -> list[float]:
    """Return the x of each label in a row, given that of its notes, so that none overlap.

    Verovio can squeeze a system past the room it reserved. Labels then move right, up to `edge`.
    """
    places = [x for _, x in labels]
    apart = [EM * (a.after + _GAP / 2 + b.before) for (a, _), (b, _) in pairwise(labels)]
    for index, distance in enumerate(apart):
        places[index + 1] = max(places[index + 1], places[index] + distance)
    places[-1] = min(places[-1], edge - NOTE_HEAD / 2 - EM * labels[-1][0].after)
    for index, distance in reversed(list(enumerate(apart))):
        places[index] = min(places[index], places[index + 1] - distance)
    return places


def draw_text(group: Element, text: str, x: float, y: float, scale: float = 1) -> Element:
    """Add text of a fixed width to a group, and return its element."""
    sizes = {"font-size": scale * EM, "x": x, "y": y, "textLength": scale * EM * text_width(text)}
    element = SubElement(group, "text", {name: f"{size:.0f}" for name, size in sizes.items()})
    element.set("lengthAdjust", "spacingAndGlyphs")
    element.text = text
    return element


def _text(group: Element, kind: str, text: str, x: float, y: float) -> None:
    x += _width(text[: len(text) - len(text.lstrip())], kind) * EM
    element = draw_text(group, text.strip(), x, y, _FIGURE_SCALE if kind == "figures" else 1)
    if kind == "key":
        length = f"{_width(text.strip(), kind) * EM:.0f}"
        element.attrib |= {"font-weight": "bold", "fill": _KEY_COLOUR, "textLength": length}

"""Engraved pages as SVG: their size, their text, and several in one file."""

from collections.abc import Iterable
from math import ceil
from xml.etree.ElementTree import Element, tostring

from rameau_plugins.engraving.lettering import text_width
from rameau_plugins.engraving.markup import element, escaped, printable

WIDTH = 1000
"""The width of a page, in CSS pixels."""
SCALE = 0.45
"""CSS pixels in one of Verovio's units."""

_NAMESPACE = "http://www.w3.org/2000/svg"
_HEADING_HEIGHT = 48


def groups_of(parent: Element, kind: str) -> list[Element]:
    """Return the groups of one class, such as `system`, at any depth."""
    return [group for group in parent.iter("g") if group.get("class") == kind]


def size_of(page: Element) -> tuple[float, float]:
    width, height = map(float, page.attrib["viewBox"].split()[2:])
    return width, height


def finish(page: Element, description: str) -> None:
    """Set a page's size and description, and drop ids that could clash with another figure's."""
    used = {use.get("href", "")[1:] for use in page.iter("use")}
    for group in page.iter("g"):
        if group.get("id") not in used:
            group.attrib.pop("id", None)
    width, height = (f"{SCALE * side:.0f}" for side in size_of(page))
    page.attrib |= {"xmlns": _NAMESPACE, "width": width, "height": height}
    page.attrib |= {"role": "img", "aria-label": printable(description)}


def as_text(page: Element) -> str:
    return tostring(page, "unicode")


def stack_figures(figures: Iterable[tuple[str, Iterable[Element]]]) -> str:
    """Return one SVG file with each heading over its pages."""
    width, y, stacked = 0, 0, []
    for heading, pages in figures:
        texts: list[str] = []
        stacked.append((printable(heading), y, texts))
        y += _HEADING_HEIGHT
        width = max(width, min(WIDTH, ceil(40 + 20 * text_width(heading))))
        for page in pages:
            page.set("y", str(y))
            texts.append(as_text(page))
            y += int(page.attrib["height"])
            width = max(width, int(page.attrib["width"]))
    parts = ['<rect width="100%" height="100%" fill="white" />']
    for heading, top, texts in stacked:
        parts += [_heading(heading, top, width), *texts]
    size = {"xmlns": _NAMESPACE, "width": width, "height": y, "viewBox": f"0 0 {width} {y}"}
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{element("svg", size, *parts)}\n'


def _heading(text: str, top: int, width: int) -> str:
    """Return a `<text>` element, in type that is small enough to fit the width."""
    length = 20 * text_width(text)
    shrink = min(1, (width - 40) / (length or 1))
    style = {"font-size": f"{20 * shrink:.3g}", "font-family": "Times, serif"}
    style |= {"textLength": f"{length * shrink:.0f}", "lengthAdjust": "spacingAndGlyphs"}
    return element("text", {**style, "x": 20, "y": top + 34}, escaped(text))

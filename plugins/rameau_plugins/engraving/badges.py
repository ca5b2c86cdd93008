"""The numbers of findings, each in a coloured disc over its place in the score."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from rameau import Note
from rameau_plugins.engraving.lettering import EM, NOTE_HEAD, placeholder_origin

_RADIUS = 0.56 * EM
_APART = 2.15 * _RADIUS
_IN_A_ROW = 3


class Badge(NamedTuple):
    start: int
    number: int
    colour: str
    notes: Sequence[Note]
    """Those that take its colour."""


def badge_placeholder(count: int) -> str:
    """Return text for which Verovio keeps room for some badges. A letter is half an em."""
    return "0" * ceil(2 * min(count, _IN_A_ROW) * _APART / EM)


def draw_badges(placed: Sequence[tuple[Sequence[Badge], Element]], edge: float) -> None:
    """Draw the badges of a system where room was kept for them, so that none overlap."""
    discs = []
    for badges, group in placed:
        x, y = placeholder_origin(group)
        group.clear()
        discs += [(badge, group, x + NOTE_HEAD / 2, y - 0.3 * EM) for badge in badges]
    places = [x for _, _, x, _ in discs]
    for index in range(1, len(places)):
        places[index] = max(places[index], places[index - 1] + _APART)
    limit = edge - _RADIUS
    for (badge, group, _, y), x in zip(discs[::-1], places[::-1], strict=True):
        limit = min(x, limit)
        _draw(badge, group, limit, y)
        limit -= _APART


def _draw(badge: Badge, group: Element, x: float, y: float) -> None:
    badge_group = SubElement(group, "g", {"class": "badge", "data-number": str(badge.number)})
    disc = {"cx": f"{x:.0f}", "cy": f"{y:.0f}", "r": f"{_RADIUS:.0f}", "fill": badge.colour}
    SubElement(badge_group, "circle", disc, style="stroke:none")
    size = EM * (0.8 if badge.number < 100 else 0.55)
    style = {"x": f"{x:.0f}", "y": f"{y + 0.35 * size:.0f}", "font-size": f"{size:.0f}"}
    style |= {
        "text-anchor": "middle",
        "fill": "#fff",
        "font-family": "Helvetica, Arial, sans-serif",
    }
    SubElement(badge_group, "text", style).text = str(badge.number)

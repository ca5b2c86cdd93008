"""Draw phrases under a score as brackets, with each cadence named where it arrives."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import zip_longest
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from rameau import AnalysedPiece, Cadence, Phrases
from rameau_plugins.engraving.lettering import EM, NOTE_HEAD, draw_text, text_width
from rameau_plugins.engraving.markup import printable
from rameau_plugins.engraving.timing import during

_SHORT_NAMES = {
    "perfect authentic": "PAC",
    "imperfect authentic": "IAC",
    "half": "HC",
    "Phrygian": "Phr. HC",
    "deceptive": "DC",
    "evaded": "EC",
    "plagal": "PC",
    "other": "",
}
_COLOUR = "#2d6a4f"
_SCALE = 0.8  # The size of a cadence's name, relative to the numerals.
_HOOK = 0.4 * EM
_CLEARANCE = 140  # From the end of a bracket to the next note.
_NUMBER = re.compile(r"-?[\d.]+")


class PhraseRow(NamedTuple):
    name: str
    phrases: Phrases
    cadences: list[Cadence]


def phrase_rows(music: AnalysedPiece) -> list[PhraseRow]:
    """Return a row for each source of phrases that shows something new. A lone row is `phrases`."""
    rows: dict[object, PhraseRow] = {}
    for name, phrases in music.phrases.items():
        found = (each for phrase in phrases for each in (phrase.cadence, *phrase.other_cadences))
        cadences = sorted(filter(None, found), key=lambda cadence: cadence.start)
        shown = *(phrase[:2] for phrase in phrases), *(cadence[:2] for cadence in cadences)
        if phrases:
            rows.setdefault(shown, PhraseRow(name, phrases, cadences))
    return [row._replace(name="phrases") if len(rows) == 1 else row for row in rows.values()]


class TimeAxis(NamedTuple):
    """Where the moments of one system lie."""

    start: int
    end: int
    ticks: list[int]
    """Those at which a note head stands, and then the `end`."""
    places: list[float]

    @staticmethod
    def of(system: Element, onsets: Mapping[str, int], start: int, end: int) -> "TimeAxis":
        """Return the axis of a system, given the tick of each note head by its id."""
        heads: dict[int, float] = {}
        right = 0.0
        for group in system.iter("g"):
            if group.get("class") == "staff" and (line := group.find("path")) is not None:
                right = max(right, float(_NUMBER.findall(line.attrib["d"])[2]))
            if group.get("id") in onsets and (head := next(group.iter("use"), None)) is not None:
                tick, x = onsets[group.attrib["id"]], _NUMBER.findall(head.attrib["transform"])[0]
                heads[tick] = max(heads.get(tick, 0), float(x))  # Grace notes stand further left.
        ticks = sorted(tick for tick in heads if tick < end)
        return TimeAxis(start, end, [*ticks, end], [*(heads[tick] for tick in ticks), right])

    def x(self, tick: int) -> float:
        """Return the x of the notes at a tick, or one between those before and after it."""
        index = min(bisect_left(self.ticks, tick), len(self.ticks) - 1)
        if not index or tick >= self.ticks[index]:
            return self.places[index]
        (before, after), (left, right) = (x[index - 1 : index + 1] for x in self[2:])
        return left + (right - left) * (tick - before) / (after - before)


def draw_phrases(group: Element, row: PhraseRow, axis: TimeAxis, y: float) -> None:
    """Draw the brackets and the cadences that lie in one system, on a baseline."""
    level = y - 0.28 * EM
    begun = during(row.phrases, axis.start, axis.end)
    first, stop = max(0, begun.start - 1), begun.stop
    for phrase, following in zip_longest(
        row.phrases[first:stop], row.phrases[first + 1 : stop + 1]
    ):
        # Where two phrases share a moment, their brackets meet there.
        elided = following and following.start < phrase.end
        end = following.start if following and elided else phrase.end
        if end < axis.start + (not elided):
            continue
        left, right = axis.x(phrase.start), axis.x(end) - (0 if elided else _CLEARANCE)
        opening = f"v{_HOOK:.0f} " if phrase.start >= axis.start else ""
        closing = f" v{-_HOOK:.0f}" if end < axis.end + (not elided) else ""
        if not opening:
            left = min(left, axis.places[0] - 2 * NOTE_HEAD)
        top = level - _HOOK if opening else level
        path = f"M{left:.0f} {top:.0f} {opening}H{max(left, right):.0f}{closing}"
        style = f"stroke:{_COLOUR};stroke-width:22;fill:none"
        SubElement(group, "path", {"class": "phrase", "d": path, "style": style})
    for cadence in row.cadences[during(row.cadences, axis.start, axis.end)]:
        if _name(cadence):
            _draw_cadence(SubElement(group, "g", {"class": "cadence"}), cadence, axis, y)


def _name(cadence: Cadence) -> str:
    """Return a cadence's name under a score, such as `PAC`; in modal polyphony, `plagal on E`."""
    if cadence.final:
        return f"{cadence.type.removesuffix(' vera')} on {cadence.final}"
    return _SHORT_NAMES.get(cadence.type, cadence.type)


def _draw_cadence(group: Element, cadence: Cadence, axis: TimeAxis, y: float) -> None:
    """Draw a cadence's name over its bracket, so that it ends under its notes."""
    confidence = cadence.confidence
    name = printable(_name(cadence))
    name += "?" if confidence is not None and confidence < 0.5 else ""
    width = _SCALE * EM * text_width(name)
    x = axis.x(cadence.start) + NOTE_HEAD - width
    key = cadence.key
    where = f"in {key.tonic} {key.mode}" if key else f"on {cadence.final}"
    about = f"{cadence.type} cadence {where}, by {cadence.source}"
    SubElement(group, "title").text = printable(
        about + (f" ({confidence:.0%})" if confidence else "")
    )
    box = {"x": x - 50, "y": y - 0.75 * EM, "width": width + 100, "height": 0.9 * EM}
    sizes = {side: f"{size:.0f}" for side, size in box.items()}
    SubElement(group, "rect", sizes, fill="white", style="stroke:none")
    draw_text(group, name, x, y, _SCALE).attrib.update({"fill": _COLOUR, "font-weight": "bold"})

"""Engrave a piece with its analyses, whole or in part, with chosen notes in colour."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, inf
from xml.etree.ElementTree import Element, SubElement, tostring

from rameau import AnalysedPiece, Note, RameauError
from rameau_plugins.engraving import engraver
from rameau_plugins.engraving.annotation_lettering import draw_figures, draw_symbols
from rameau_plugins.engraving.badges import Badge, draw_badges
from rameau_plugins.engraving.layout import Layout
from rameau_plugins.engraving.lettering import LINE, Lettering, spread_labels, text_width
from rameau_plugins.engraving.lyric_lettering import fix_widths, raise_lyrics
from rameau_plugins.engraving.markup import printable
from rameau_plugins.engraving.mei import Mei, badge_id, bracket_id, label_id
from rameau_plugins.engraving.numerals import COLOURS, Entry, Row, crop_row, key_name, rows_of
from rameau_plugins.engraving.phrase_brackets import PhraseRow, TimeAxis, draw_phrases, phrase_rows

WIDTH = 1000
"""The width of a page, in CSS pixels."""
SCALE = 0.45
"""CSS pixels in one of Verovio's units."""
_HIGHLIGHT = "#d1007a"

_BELOW_LYRICS = 60
_LONGEST_NAME = 18
_ROW_STYLE = {"fill": "#666", "class": "row"}


@dataclass(frozen=True)
class EngravedScore:
    music: AnalysedPiece
    open_score: bool = False
    only: range | None = None
    """The indices of the only bars that will be engraved, which makes a long piece far quicker."""
    is_line: bool = False
    """Whether those are one line of a longer score."""

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.music.piece, short_score=not self.open_score, only=self.only)

    @cached_property
    def rows(self) -> list[Row]:
        return rows_of(self.music)

    @cached_property
    def phrase_rows(self) -> list[PhraseRow]:
        return phrase_rows(self.music)

    def numbered(self, first: int, last: int) -> range:
        """Return the indices of the bars between two printed numbers. Bar 1 includes its pickup."""
        bars = self.layout.bars
        chosen = [index for index, bar in enumerate(bars) if first <= bar.number <= last]
        if not chosen:
            hint = f"it has bars {bars[0].number} to {bars[-1].number}"
            message = f"{self.music.piece.name} has no bar from {first} to {last}"
            raise RameauError(message, hint=hint)
        pickup = chosen[0] == 1 and bars[0].lead > 0
        return range(chosen[0] - pickup, chosen[-1] + 1)

    def pages(
        self,
        bars: range | None = None,
        hits: Iterable[Note] = (),
        width: int = WIDTH,
        badges: Sequence[Badge] = (),
    ) -> list[Element]:
        layout, name = self.layout, self.music.piece.name
        if not layout.staves:
            raise RameauError(f"{name} has no notes to engrave", hint="check the file")
        bars = bars or range(len(layout.bars))
        start, end = layout.bars[bars[0]].start, layout.bars[bars[-1]].end
        rows = [crop_row(row, start, end) for row in self.rows]
        coloured = [(note, badge.colour) for badge in badges[::-1] for note in badge.notes]
        coloured += ((note, _HIGHLIGHT) for note in hits)
        colours = {t: c for note, c in coloured for h in note.written for t in layout.tones(h)}
        numbers: dict[int, list[Badge]] = defaultdict(list)
        for badge in (badge for badge in badges if start <= badge.tick < end):
            numbers[badge.tick].append(badge)
        names = [*(row.source for row in rows), *(row.name for row in self.phrase_rows)]
        longest = max((len(name[:_LONGEST_NAME]) for name in names), default=0)
        margin = 60 + 13 * longest
        options: dict[str, object] = {"pageWidth": round(width / SCALE), "pageMarginLeft": margin}
        options["mnumInterval"] = int(bool(colours or badges))  # If so, number every bar.
        counts = {tick: len(own) for tick, own in numbers.items()}
        mei = Mei(layout, bars, rows, colours, brackets=len(self.phrase_rows), badges=counts)
        if self.is_line:
            mei.is_line, is_last = True, bars[-1] == len(layout.bars) - 1
            options |= {"breaks": "encoded"} | ({} if is_last else {"minLastJustification": 0})
        pages = _engrave(str(mei), options, len(bars) < len(layout.bars) and not self.is_line)
        entries = {
            label_id(r, n): (r, e) for r, row in enumerate(rows) for n, e in enumerate(row.entries)
        }
        events = (e for index in bars for layer in layout.layers[index] for e in layer.events)
        onsets = {tone.name: event.start for event in events for tone in event.tones}
        for page in pages:
            for system in _systems(page):
                edge = 10 * (size_of(page)[0] - margin)
                fix_widths(system, edge)
                _draw_badges(system, numbers, edge)
                y = self._draw_labels(system, entries, edge, _draw_annotations(system, mei, edge))
                self._draw_phrases(system, bars, onsets, y)
            _bring_forward(page)
            for group in page.iter("g"):
                if (tick := onsets.get(group.get("id", ""))) is not None:
                    group.attrib |= {"data-start": str(tick), "data-midi": self._sounding(tick)}
            first, last = layout.bars[bars[0]].name, layout.bars[bars[-1]].name
            finish(page, f"{name}, bars {first} to {last}")
        return pages

    def _sounding(self, tick: int) -> str:
        segments = self.music.piece.segments_between(tick, tick + 1)
        return " ".join(str(note.pitch.midi) for segment in segments for note in segment.notes)

    def _draw_labels(
        self, system: Element, entries: dict[str, tuple[int, Entry]], edge: float, y: float
    ) -> float:
        """Draw each label where room was kept, below `y`, and return the lowest baseline."""
        rows: dict[int, list[tuple[Entry, Element, Element]]] = defaultdict(list)
        for group in (group for group in system.iter("g") if group.get("id") in entries):
            row, entry = entries[group.attrib["id"]]
            rows[row].append((entry, group, next(group.iter("text"))))
        if rows:
            top = max(y + LINE, float(rows[min(rows)][0][2].attrib["y"]))
            y = max(y, raise_lyrics(system, top) + _BELOW_LYRICS)
        for row, labels in sorted(rows.items()):
            source, y = self.rows[row].source, max(y + LINE, float(labels[0][2].attrib["y"]))
            wanted = [(Lettering.of(entry), float(text.attrib["x"])) for entry, _, text in labels]
            for (entry, group, _), x in zip(labels, spread_labels(wanted, edge), strict=True):
                group.clear()
                group.attrib |= self._attributes(source, entry)
                group.attrib |= {"data-row": str(row), "tabindex": "0"}
                SubElement(group, "title").text = printable(f"{source}: {entry.label}")
                Lettering.of(entry).draw(group, x, y)
            _name_row(system, source, y)
            if (first := labels[0][0]).label.key and not first.new_key:
                style = {"y": f"{y:.0f}", "x": "-160", "font-size": "330"}
                SubElement(
                    system, "text", _ROW_STYLE | style
                ).text = f"{key_name(first.label.key)}:"
        return y

    def _draw_phrases(self, system: Element, bars: range, onsets: dict[str, int], y: float) -> None:
        """Draw each row of phrases where room was kept, below `y`."""
        groups = {group.get("id", ""): group for group in system.iter("g")}
        for number, row in enumerate(self.phrase_rows):
            kept = [(self.layout.bars[i], groups.get(bracket_id(number, i))) for i in bars]
            here = [(bar, group) for bar, group in kept if group is not None]
            if here:
                y = max(y + LINE, float(next(here[0][1].iter("text")).attrib["y"]))
                axis = TimeAxis.of(system, onsets, here[0][0].start, here[-1][0].end)
                for _, group in here:
                    group.clear()
                draw_phrases(SubElement(system, "g", {"class": "phrases"}), row, axis, y)
                _name_row(system, row.name, y)

    def _attributes(self, source: str, entry: Entry) -> dict[str, str]:
        """Return the attributes that let the page's script play a chord and list its readings."""
        label = entry.label
        readings = label, *label.alternatives, *label.runners_up
        return {
            "class": f"harm {entry.mark}" if entry.mark else "harm",
            "fill": COLOURS[entry.mark] if entry.mark else "black",
            "data-source": printable(source),
            "data-place": str(self.music.piece.bars.position(entry.start)),
            "data-readings": json.dumps([[str(each), each.confidence] for each in readings]),
            "data-start": str(entry.start),
            "data-end": str(entry.end),
            "data-midi": self._sounding(entry.start),
        }


def _draw_annotations(system: Element, mei: Mei, edge: float) -> float:
    """Draw a system's chord symbols and figures, and return the lowest baseline of the figures."""
    groups = {group.get("id", ""): group for group in system.iter("g")}
    for symbols in mei.symbols.values():
        if names := [name for name in groups if name in symbols]:
            draw_symbols([(symbols[name], groups[name]) for name in names], edge)
    lowest = -inf
    for stacks in mei.stacks:
        if names := [name for name in groups if name in stacks]:
            lowest = draw_figures([(stacks[name], groups[name]) for name in names], edge)
    return lowest


def _draw_badges(system: Element, numbers: Mapping[int, Sequence[Badge]], edge: float) -> None:
    groups = {group.get("id", ""): group for group in system.iter("g")} if numbers else {}
    here = (tick for tick in sorted(numbers) if badge_id(tick) in groups)
    draw_badges([(numbers[tick], groups[badge_id(tick)]) for tick in here], edge)


def _bring_forward(page: Element) -> None:
    """Draw each coloured note again over its staff, since another voice may have the same head.

    The copy has only the head. The other voice keeps its black stem.
    """
    for staff in [group for group in page.iter("g") if group.get("class") == "staff"]:
        notes = [group for group in staff.iter("g") if group.get("class") == "note"]
        heads = [
            (note.get("color"), use)
            for note in notes
            for use in note.iterfind("g[@class='notehead']/use")
        ]
        black = {use.get("transform") for colour, use in heads if not colour}
        for colour, use in heads:
            if colour and use.get("transform") in black:
                SubElement(staff, "g", {"class": "unison", "fill": colour}).append(use)


def _engrave(mei: str, options: dict[str, object], excerpt: bool) -> list[Element]:
    """Return the engraved pages. An excerpt that fits on one line is no wider than it needs."""
    pages = engraver.pages(mei, options | {"adjustPageWidth": excerpt})
    return engraver.pages(mei, options) if excerpt and _systems(pages[0])[1:] else pages


def _systems(page: Element) -> list[Element]:
    return [group for group in page.iter("g") if group.get("class") == "system"]


def _name_row(system: Element, source: str, y: float) -> None:
    """Write a row's source in the margin."""
    name = printable(source)
    if len(source) > _LONGEST_NAME:
        name = f"…{name[1 - _LONGEST_NAME :]}"
    style = {"y": f"{y:.0f}", "x": "-260", "font-size": "290", "text-anchor": "end"}
    SubElement(system, "text", _ROW_STYLE | style).text = name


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
    page.attrib |= {"xmlns": engraver.SVG, "width": width, "height": height}
    page.attrib |= {"role": "img", "aria-label": printable(description)}


def as_text(page: Element) -> str:
    return tostring(page, "unicode")


def stack_figures(figures: Sequence[tuple[str, Sequence[Element]]]) -> str:
    """Return one SVG file with each heading over its pages."""
    sheet, y = Element("svg", xmlns=engraver.SVG), 0
    SubElement(sheet, "rect", width="100%", height="100%", fill="white")
    widest = max(int(page.attrib["width"]) for _, pages in figures for page in pages)
    longest = max(40 + 20 * text_width(heading) for heading, _ in figures)
    width = max(widest, min(WIDTH, ceil(longest)))
    for heading, pages in figures:
        length = 20 * text_width(printable(heading))
        shrink = min(1, (width - 40) / (length or 1))
        style = {"font-size": f"{20 * shrink:.3g}", "font-family": "Times, serif"}
        style |= {"textLength": f"{length * shrink:.0f}", "lengthAdjust": "spacingAndGlyphs"}
        SubElement(sheet, "text", style, x="20", y=str(y + 34)).text = printable(heading)
        y += 48
        for page in pages:
            page.set("y", str(y))
            sheet.append(page)
            y += int(page.attrib["height"])
    sheet.attrib |= {"width": str(width), "height": str(y), "viewBox": f"0 0 {width} {y}"}
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{as_text(sheet)}\n'

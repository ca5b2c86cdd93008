"""Draw over Verovio's pages: numerals, phrases, figures, chord symbols and badges."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf
from xml.etree.ElementTree import Element, SubElement

from rameau_plugins.engraving.annotation_lettering import draw_figures, draw_symbols
from rameau_plugins.engraving.badges import Badge, draw_badges
from rameau_plugins.engraving.lettering import LINE, Lettering, placeholder_origin, spread_labels
from rameau_plugins.engraving.lyric_lettering import fix_widths, raise_lyrics
from rameau_plugins.engraving.markup import printable
from rameau_plugins.engraving.mei import Mei, badge_id, bracket_id, label_id
from rameau_plugins.engraving.numerals import COLOURS, Entry, key_name
from rameau_plugins.engraving.phrase_brackets import PhraseRow, TimeAxis, draw_phrases
from rameau_plugins.engraving.svg import groups_of, size_of

_BELOW_LYRICS = 60
_LONGEST_NAME = 18
_ROW_STYLE = {"fill": "#666", "class": "row"}

_Groups = Mapping[str, Element]
"""The groups of one system by their ids, from left to right."""


def left_margin(names: Sequence[str]) -> int:
    """Return the margin that has room for the names of the rows, in Verovio's units."""
    return 60 + 13 * max((len(name[:_LONGEST_NAME]) for name in names), default=0)


class Overlay:
    """What goes in the places for which some MEI has kept room."""

    def __init__(
        self,
        mei: Mei,
        phrase_rows: Sequence[PhraseRow],
        badges: Mapping[int, Sequence[Badge]],
        margin: int,
    ) -> None:
        self._mei, self._phrase_rows, self._margin = mei, phrase_rows, margin
        self._piece, layout = mei.layout.piece, mei.layout
        self._badges = {badge_id(tick): badges[tick] for tick in sorted(badges)}
        self._entries = {
            label_id(row, number): (row, entry)
            for row, (_, entries) in enumerate(mei.rows)
            for number, entry in enumerate(entries)
        }
        self._brackets = [
            {bracket_id(row, index): layout.bars[index] for index in mei.bars}
            for row in range(len(phrase_rows))
        ]
        events = (e for index in mei.bars for layer in layout.layers[index] for e in layer.events)
        self._onsets = {tone.name: event.start for event in events for tone in event.tones}
        self._pitches: dict[int, str] = {}

    def draw(self, page: Element) -> None:
        edge = 10 * (size_of(page)[0] - self._margin)
        for system in groups_of(page, "system"):
            groups = {group.get("id", ""): group for group in system.iter("g")}
            if self._mei.layout.syllables:
                fix_widths(system, edge)
            badges = self._badges.items()
            draw_badges([(each, groups[name]) for name, each in badges if name in groups], edge)
            y = self._draw_annotations(groups, edge)
            self._draw_phrases(system, groups, self._draw_labels(system, groups, edge, y))
            for name in groups.keys() & self._onsets.keys():
                tick = self._onsets[name]
                groups[name].attrib |= {"data-start": str(tick), "data-midi": self._sounding(tick)}
        if self._mei.colours:
            _bring_forward(page)

    def _sounding(self, tick: int) -> str:
        """Return the MIDI numbers that sound at a tick, for the page's script to play."""
        if tick not in self._pitches:
            segments = self._piece.segments_between(tick, tick + 1)
            pitches = (str(note.pitch.midi) for segment in segments for note in segment.notes)
            self._pitches[tick] = " ".join(dict.fromkeys(pitches))
        return self._pitches[tick]

    def _draw_annotations(self, groups: _Groups, edge: float) -> float:
        """Draw the chord symbols and the figures, and return the lowest baseline of the figures."""
        for symbols in filter(None, self._mei.symbols.values()):
            if names := [name for name in groups if name in symbols]:
                draw_symbols([(symbols[name], groups[name]) for name in names], edge)
        lowest = -inf
        for stacks in filter(None, self._mei.stacks):
            if names := [name for name in groups if name in stacks]:
                lowest = draw_figures([(stacks[name], groups[name]) for name in names], edge)
        return lowest

    def _draw_labels(self, system: Element, groups: _Groups, edge: float, y: float) -> float:
        """Draw the rows of labels below `y`, and return the lowest baseline."""
        rows: dict[int, list[tuple[Entry, Element]]] = defaultdict(list)
        for name in filter(self._entries.__contains__, groups):
            row, entry = self._entries[name]
            rows[row].append((entry, groups[name]))
        if rows and self._mei.layout.syllables:
            top = max(y + LINE, placeholder_origin(rows[min(rows)][0][1])[1])
            y = max(y, raise_lyrics(system, top) + _BELOW_LYRICS)
        for row, labels in sorted(rows.items()):
            source = self._mei.rows[row].source
            y = max(y + LINE, placeholder_origin(labels[0][1])[1])
            wanted = [(Lettering.of(e), placeholder_origin(group)[0]) for e, group in labels]
            places = spread_labels(wanted, edge)
            for (entry, group), (lettering, _), x in zip(labels, wanted, places, strict=True):
                group.clear()
                group.attrib |= self._attributes(source, entry)
                group.attrib |= {"data-row": str(row), "tabindex": "0"}
                SubElement(group, "title").text = printable(f"{source}: {entry.label}")
                lettering.draw(group, x, y)
            _name_row(system, source, y)
            if (first := labels[0][0]).label.key and not first.new_key:
                style = _ROW_STYLE | {"y": f"{y:.0f}", "x": "-160", "font-size": "330"}
                SubElement(system, "text", style).text = f"{key_name(first.label.key)}:"
        return y

    def _draw_phrases(self, system: Element, groups: _Groups, y: float) -> None:
        """Draw the rows of phrases below `y`."""
        axis = None
        for row, bars in zip(self._phrase_rows, self._brackets, strict=True):
            if names := [name for name in groups if name in bars]:
                start, end = bars[names[0]].start, bars[names[-1]].end
                axis = axis or TimeAxis.of(system, self._onsets, start, end)
                y = max(y + LINE, placeholder_origin(groups[names[0]])[1])
                for name in names:
                    groups[name].clear()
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
            "data-place": str(self._piece.bars.position(entry.start)),
            "data-readings": json.dumps([[str(each), each.confidence] for each in readings]),
            "data-start": str(entry.start),
            "data-end": str(entry.end),
            "data-midi": self._sounding(entry.start),
        }


def _bring_forward(page: Element) -> None:
    """Draw each coloured note again over its staff, since another voice may have the same head.

    The copy has only the head. The other voice keeps its black stem.
    """
    for staff in groups_of(page, "staff"):
        heads = [
            (note.get("color"), use)
            for note in groups_of(staff, "note")
            for use in note.iterfind("g[@class='notehead']/use")
        ]
        black = {use.get("transform") for colour, use in heads if not colour}
        for colour, use in heads:
            if colour and use.get("transform") in black:
                SubElement(staff, "g", {"class": "unison", "fill": colour}).append(use)


def _name_row(system: Element, source: str, y: float) -> None:
    """Write a row's source in the margin."""
    name = printable(source)
    if len(source) > _LONGEST_NAME:
        name = f"…{name[1 - _LONGEST_NAME :]}"
    style = {"y": f"{y:.0f}", "x": "-260", "font-size": "290", "text-anchor": "end"}
    SubElement(system, "text", _ROW_STYLE | style).text = name

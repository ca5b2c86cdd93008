"""Write a piece as MusicXML with its labels."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rameau import Analysis, Bar, Clef, Interval, Piece, Written
from rameau_plugins.engraving.events import Event, Tone
from rameau_plugins.engraving.layout import Layer, Layout, is_full
from rameau_plugins.engraving.markup import element, escaped, leaf, wrap
from rameau_plugins.engraving.musicxml_labels import (
    Words,
    add_watermark,
    insert_words,
    labels_of,
    source_document,
)
from rameau_plugins.engraving.musicxml_words import chord_symbol, figured_bass, lyrics
from rameau_plugins.engraving.timing import during

_PROLOGUE = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 3.1 Partwise//EN" \
"http://www.musicxml.org/dtds/partwise.dtd">"""
_TYPES = {4: "long", 2: "breve", 1: "whole", 1 / 2: "half", 1 / 4: "quarter", 1 / 8: "eighth"}
_TYPES |= {1 / 16: "16th", 1 / 32: "32nd", 1 / 64: "64th", 1 / 128: "128th", 1 / 256: "256th"}
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_BARLINES = {"double": "light-light", "final": "light-heavy", "dashed": "dashed", "none": "none"}


def as_musicxml(analysis: Analysis) -> str:
    """Return a score with one analysis: notation programs do not keep several rows apart."""
    return add_watermark(with_words(analysis.piece, list(labels_of(analysis)), {}), analysis.source)


def with_words(piece: Piece, texts: Sequence[Words], colours: Mapping[Written, str]) -> str:
    """Return a score with some texts, and some notes in colour.

    A piece that was read from MusicXML keeps its file, and any other is written from its notes.
    """
    if document := source_document(piece):
        return insert_words(document, piece, texts, colours)
    layout = Layout(piece)
    lines = [_PROLOGUE, '<score-partwise version="3.1">']
    lines += [wrap("work", leaf("work-title", piece.title))] if piece.title else []
    composer = leaf("creator", piece.composer, type="composer") if piece.composer else ""
    lines.append(wrap("identification", composer, wrap("encoding", leaf("software", "Rameau"))))
    entries = []
    for number, part in enumerate(layout.parts, 1):
        stave = layout.staves[part[0]]
        name = leaf("part-name", stave.part, **{"print-object": None if stave.label else "no"})
        entries.append(element("score-part", {"id": f"P{number}"}, name))
    lines.append(wrap("part-list", *entries))
    for number, part in enumerate(layout.parts, 1):
        shown: dict[int, list[Words]] = {}
        for words in texts:
            if number == (1 if words.on_top_staff else len(layout.parts)):
                shown.setdefault(layout.bar_index(words.start), []).append(words)
        lines += [
            f'<part id="P{number}">',
            *_Part(layout, part, colours).measures(shown),
            "</part>",
        ]
    return "\n".join([*lines, "</score-partwise>", ""])


class _Part:
    def __init__(
        self, layout: Layout, staves: Sequence[int], colours: Mapping[Written, str]
    ) -> None:
        self.layout, self.staves, self.colours = layout, staves, colours
        self.transpositions = layout.transpositions(staves[0])
        lines = {layer.line for bar in layout.layers for layer in bar if layer.staff in staves}
        self.voices = {line: number for number, line in enumerate(sorted(lines), 1)}
        lowest = staves[-1]
        sung = (syllables for event, syllables in layout.syllables.items() if event.staff == lowest)
        verses = max((syllable.row for syllables in sung for syllable in syllables), default=0)
        stacks = layout.annotations.figures.get(lowest, ())
        self.lines_below = verses + max((len(stack.figures) for stack in stacks), default=0)

    def measures(self, labels: dict[int, list[Words]]) -> Iterator[str]:
        for index, bar in enumerate(self.layout.bars):
            uncounted = ' implicit="yes"' if bar.lead else ""
            yield f'  <measure number="{escaped(bar.name)}"{uncounted}>'
            left, right = self._barlines(index)
            inside = [left, self._attributes(index), *self._symbols(index)]
            inside += [*self._layers(index, labels.get(index, [])), right]
            yield from (f"    {line}" for line in inside if line)
            yield "  </measure>"

    def _symbols(self, index: int) -> Iterator[str]:
        bar = self.layout.bars[index]
        for number, staff in enumerate(self.staves, 1):
            for row in self.layout.annotations.symbols.get(staff, ()):
                for symbol in row[during(row, bar.start, bar.end)]:
                    yield chord_symbol(symbol, symbol.start - bar.start, number)

    def _figures(self, event: Event, staff: int) -> Iterator[str]:
        stacks = self.layout.annotations.figures.get(staff, [])
        under = during(stacks, event.start, event.end)
        following = stacks[under.stop] if under.stop < len(stacks) else None
        return figured_bass(event, stacks[under], following)

    def _attributes(self, index: int) -> str:
        layout, bar = self.layout, self.layout.bars[index]
        before, stave = layout.bars[index - 1] if index else None, layout.staves[self.staves[0]]
        signature, meter = stave.signature(bar.start), bar.meter
        signs = [] if before else [leaf("divisions", layout.resolution)]
        if not before or signature != stave.signature(before.start):
            mode = leaf("mode", signature.mode) if signature.mode else ""
            signs.append(wrap("key", leaf("fifths", signature.sharps), mode))
        if not before or meter != before.meter:
            numbers = leaf("beats", meter.numerator), leaf("beat-type", meter.denominator)
            signs.append(element("time", {"symbol": meter.symbol}, *numbers))
        signs += [] if before else [leaf("staves", len(self.staves))]
        for staff in self.staves:
            clefs = layout.staves[staff].clef_changes(bar.start - 1, bar.start)
            signs += [self._clef(clef, staff) for clef in clefs]
        if index in self.transpositions:
            signs.append(_transpose(self.transpositions[index] or Interval(0, 0)))
        return wrap("attributes", *signs) if signs else ""

    def _clef(self, clef: Clef, staff: int) -> str:
        moved = leaf("clef-octave-change", clef.octaves) if clef.octaves else ""
        signs = leaf("sign", clef.sign), leaf("line", clef.line), moved
        return element("clef", {"number": self.staves.index(staff) + 1}, *signs)

    def _barlines(self, index: int) -> Iterator[str]:
        """Yield the left and the right bar line, each empty if it is a plain one."""
        bars = self.layout.bars
        bar, last = bars[index], index == len(bars) - 1
        passes, left, right = ", ".join(map(str, bar.endings)), "", ""
        if bar.endings and (not index or bars[index - 1].endings != bar.endings):
            left += element("ending", {"number": passes, "type": "start"})
        if bar.repeat_start:
            left += '<repeat direction="forward"/>'
        if style := _BARLINES.get(bar.barline or ("final" if last or bar.repeat_end else "")):
            right += leaf("bar-style", style)
        if bar.endings and (last or bars[index + 1].endings != bar.endings):
            kind = "stop" if bar.repeat_end else "discontinue"
            right += element("ending", {"number": passes, "type": kind})
        if bar.repeat_end:
            right += '<repeat direction="backward"/>'
        for location, signs in ("left", left), ("right", right):
            yield element("barline", {"location": location}, signs) if signs else ""

    def _layers(self, index: int, labels: Sequence[Words]) -> Iterator[str]:
        layout, bar = self.layout, self.layout.bars[index]
        layers = [layer for layer in layout.layers[index] if layer.staff in self.staves]
        duration = leaf("duration", bar.end - bar.start)
        clefs = {
            event: self._clef(clef, staff)
            for staff in self.staves
            for event, clef in layout.clef_places(staff, index, bar.end - 1).items()
        }
        texts = self._label_places(bar, layers, labels)
        lowest = {layer.staff: layer.line for layer in layers}
        yield from texts[None]
        for number, layer in enumerate(layers):
            yield wrap("backup", duration) if number else ""
            up = layout.stems(layer.staff, index).get(layer.line)
            stem = None if up is None else "up" if up else "down"
            for event in layer.events:
                yield wrap("attributes", clefs[event]) if event in clefs else ""
                yield from texts[event]
                if layer.line == lowest[layer.staff]:
                    yield from self._figures(event, layer.staff)
                yield from self._event(event, self.voices[layer.line], stem)
        if not layers:
            rest = element("rest", {"measure": "yes" if is_full(bar, layout.resolution) else None})
            yield wrap("note", rest, duration, leaf("voice", 1))
        yield wrap("attributes", clefs[None]) if None in clefs else ""

    def _label_places(
        self, bar: Bar, layers: Sequence[Layer], labels: Sequence[Words]
    ) -> dict[Event | None, list[str]]:
        """Return the labels by the latest event that starts by then."""
        by_start = {e.start: e for layer in layers for e in layer.events if not e.grace}
        starts = sorted(by_start)
        texts: dict[Event | None, list[str]] = defaultdict(list)
        for label in labels:
            begun = bisect_right(starts, label.start)
            event = by_start[starts[begun - 1]] if begun else None
            offset = label.start - (event or bar).start
            staff = 1 if label.on_top_staff else len(self.staves)
            texts[event].append(label.xml(offset, staff, self.lines_below))
        return texts

    def _event(self, event: Event, voice: int, stem: str | None) -> Iterator[str]:
        """Yield the `<note>` elements of an event. A gap is a rest that is not printed."""
        duration = "" if event.grace else leaf("duration", event.end - event.start)
        number = self.staves.index(event.staff) + 1 if event.staff in self.staves else 1
        staff, voice_tag = leaf("staff", number), leaf("voice", voice)
        words = list(lyrics(self.layout.syllables.get(event, ())))
        if not event.tones:
            rest = element("rest", {"measure": None if event.value else "yes"})
            tags = [rest, duration, voice_tag, *_value(event, None), staff, _notations(event, None)]
            yield element("note", {"print-object": None if event.heads else "no"}, *tags, *words)
        for place, tone in enumerate(event.tones):
            name, octave = tone.pitch.pitch_class, leaf("octave", tone.pitch.octave)
            alter = leaf("alter", name.alteration) if name.alteration else ""
            tags = ["<grace/>" if event.grace else "", "<chord/>" if place else ""]
            tags += [wrap("pitch", leaf("step", name.letter), alter, octave), duration]
            tags += [*_ties(tone, "tie"), voice_tag, *_value(event, tone)]
            tags += [leaf("stem", stem) if stem else "", staff]
            if event.beam and not place:
                tags.append(leaf("beam", event.beam, number=1))
            tags += [_notations(event, tone), *(() if place else words)]
            yield element("note", {"color": self.colours.get(tone.head)}, *tags)


def _value(event: Event, tone: Tone | None) -> Iterator[str]:
    if event.value:
        yield leaf("type", _TYPES[float(event.value.base) / 4])
        yield "<dot/>" * event.value.dots
    if tone and tone.accidental and (sign := _ACCIDENTALS.get(tone.pitch.pitch_class.alteration)):
        yield leaf("accidental", sign)
    if event.tuplet:
        ratio = leaf("actual-notes", event.tuplet[0]), leaf("normal-notes", event.tuplet[1])
        yield wrap("time-modification", *ratio)


def _ties(tone: Tone | None, name: str) -> Iterator[str]:
    yield f'<{name} type="stop"/>' if tone and (tone.tied_from or tone.resumes) else ""
    yield f'<{name} type="start"/>' if tone and tone.tied_to else ""


def _notations(event: Event, tone: Tone | None) -> str:
    signs = "".join(_ties(tone, "tied"))
    if not tone or tone is event.tones[0]:
        signs += '<slur type="stop"/>' if event.slur_from else ""
        signs += '<slur type="start"/>' if event.slur_to else ""
        if event.opens_tuplet:
            start = {"type": "start", "bracket": "yes" if event.bracketed else "no"}
            signs += element("tuplet", {**start, "show-number": None if event.numbered else "none"})
        signs += '<tuplet type="stop"/>' if event.closes_tuplet else ""
        signs += "<fermata/>" if event.fermata else ""
    return wrap("notations", signs) if signs else ""


def _transpose(interval: Interval) -> str:
    octaves = int(interval.steps / 7)
    steps, semitones = interval.steps - 7 * octaves, interval.semitones - 12 * octaves
    moved = leaf("octave-change", octaves) if octaves else ""
    return wrap("transpose", leaf("diatonic", steps), leaf("chromatic", semitones), moved)

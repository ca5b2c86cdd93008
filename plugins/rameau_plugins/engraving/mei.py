"""Write some bars of a layout as MEI, the only format that is given to Verovio."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, groupby

from rameau import Bar, Clef, Meter, Value
from rameau_plugins.engraving.annotation_lettering import figure_placeholder, symbol_lettering
from rameau_plugins.engraving.annotations import Stack, Symbol
from rameau_plugins.engraving.badges import badge_placeholder
from rameau_plugins.engraving.events import Event, Tone
from rameau_plugins.engraving.layout import Layer, Layout, is_full
from rameau_plugins.engraving.lettering import Lettering
from rameau_plugins.engraving.markup import element, escaped, start_tag, wrap
from rameau_plugins.engraving.numerals import Row
from rameau_plugins.engraving.timing import during

_ACCIDENTALS = {-3: "tf", -2: "ff", -1: "f", 0: "n", 1: "s", 2: "x", 3: "xs"}
_BARLINES = {"double": "dbl", "final": "end", "dashed": "dashed", "none": "invis"}
_CURVES: dict[bool | None, str] = {True: "above", False: "below"}  # By whether the stem is up.
_LONG = {8: "breve", 16: "long"}
_WORD_POSITIONS = {(False, True): "i", (True, True): "m", (True, False): "t"}
_LONGEST_LABEL = 24


def label_id(row: int, entry: int) -> str:
    return f"label-{row}-{entry}"


def bracket_id(row: int, bar: int) -> str:
    return f"bracket-{row}-{bar}"


def badge_id(tick: int) -> str:
    return f"badge-{tick}"


@dataclass
class Mei:
    layout: Layout
    bars: range
    """Indices into the layout's bars."""
    rows: Sequence[Row] = ()
    colours: Mapping[Tone, str] = field(default_factory=dict)
    stemless_from: int | None = None
    """The first of the staves that show note heads alone."""
    brackets: int = 0
    """Rows of phrases, for which room is kept under the numerals."""
    lines: Sequence[range] = ()
    """The bars of each line, unless Verovio is to break them."""
    within: range = range(0)
    """The bars that are shown, if these are only some. They then repeat no metre or name."""
    badges: Mapping[int, int] = field(default_factory=dict)
    """For some ticks, how many numbers stand there. Room is kept for them over the top staff."""

    def __str__(self) -> str:
        section = wrap("section", "<pb/>" if self.lines else "", *self._endings())
        score = wrap("score", self._definition(), section)
        head = "<meiHead><fileDesc><titleStmt><title/></titleStmt><pubStmt/></fileDesc></meiHead>"
        version = {"xmlns": "http://www.music-encoding.org/ns/mei", "meiversion": "5.0"}
        return element("mei", version, head, wrap("music", wrap("body", wrap("mdiv", score))))

    @cached_property
    def _span(self) -> tuple[int, int]:
        return self.layout.span(self.bars)

    @property
    def _follows(self) -> bool:
        """Whether the bar before these is shown too."""
        return self.bars[0] - 1 in self.within

    def _definition(self) -> str:
        staves, bar = self.layout.staves, self.layout.bars[self.bars[0]]
        parts, groups = self.layout.parts, []
        for part in parts:
            stave = staves[part[0]]
            name = stave.label[:_LONGEST_LABEL] if len(parts) > 1 and not stave.shared else ""
            is_named = name and not self._follows
            label = wrap("label", escaped(name)) if is_named else ""
            if len(part) == 1:
                groups.append(self._staff(part[0], bar, label))
            else:
                brace = {"symbol": "brace", "bar.thru": "true"}
                definitions = (self._staff(staff, bar, "") for staff in part)
                groups.append(element("staffGrp", brace, label, *definitions))
        bracket = len(parts) == len(staves) > 1 and self.stemless_from is None
        outer = element("staffGrp", {"symbol": "bracket" if bracket else None}, *groups)
        return wrap("scoreDef", outer)

    def _staff(self, staff: int, bar: Bar, label: str) -> str:
        clef, hidden = _clef(self.layout.staves[staff].clef(bar.start)), self._stemless(staff)
        if self._follows and self.layout.bars[self.bars[0] - 1].meter == bar.meter:
            hidden = True
        signs = clef, self._signature(staff, bar), _meter(bar.meter, hidden)
        return element("staffDef", {"n": staff + 1, "lines": 5}, label, *signs)

    def _stemless(self, staff: int) -> bool:
        return self.stemless_from is not None and staff >= self.stemless_from

    def _signature(self, staff: int, bar: Bar) -> str:
        sharps = self.layout.staves[staff].signature(bar.start).sharps
        signature = f"{abs(sharps)}{'s' if sharps > 0 else 'f'}" if sharps else "0"
        return element("keySig", {"sig": signature})

    def _endings(self) -> Iterator[str]:
        breaks = {line.start: "<sb/>" for line in self.lines[1:]}
        for passes, group in groupby(self.bars, lambda index: self.layout.bars[index].endings):
            indices = list(group)
            yield breaks.pop(indices[0], "")  # Or the bracket would begin in the line before.
            bars = "".join(breaks.get(n, "") + self._changes(n) + self._measure(n) for n in indices)
            label = ", ".join(map(str, passes)) + "."
            yield element("ending", {"n": label, "lendsym": "angledown"}, bars) if passes else bars

    def _changes(self, index: int) -> str:
        if index == self.bars[0]:
            return ""
        before, bar = self.layout.bars[index - 1 : index + 1]
        staves = range(len(self.layout.staves))
        old, new = ([self._signature(staff, b) for staff in staves] for b in (before, bar))
        meter = _meter(bar.meter) if bar.meter != before.meter else ""
        if self.stemless_from is not None and meter:
            changed = ["" if a == b else b for a, b in zip(old, new, strict=True)]
            new = [key + _meter(bar.meter, self._stemless(n)) for n, key in enumerate(changed)]
            meter = ""
        elif old == new or len(set(new)) == 1:
            shared = meter if old == new else new[0] + meter
            return wrap("scoreDef", shared) if shared else ""
        each = (element("staffDef", {"n": n}, sign) for n, sign in enumerate(new, 1))
        return wrap("scoreDef", meter, wrap("staffGrp", *each))

    def _measure(self, index: int) -> str:
        layout = self.layout
        bar, layers = layout.bars[index], layout.layers[index]
        closing = bar.barline or ("final" if index == len(layout.bars) - 1 else "")
        attributes: dict[str, object] = {
            "n": None if index > self.bars[0] and layout.continues(index) else bar.number,
            "metcon": None if is_full(bar, layout.resolution) else "false",
            "left": "rptstart" if bar.repeat_start else None,
            "right": "rptend" if bar.repeat_end else _BARLINES.get(closing),
        }
        numbers = range(len(layout.staves))
        staves = (element("staff", {"n": n + 1}, *self._layers(index, n)) for n in numbers)
        signs = *self._ties(index), *self._slurs(index), *self._fermatas(layers)
        return element("measure", attributes, *staves, *signs, *self._labels.get(index, ()))

    def _layers(self, index: int, staff: int) -> Iterator[str]:
        bar, layers = self.layout.bars[index], self.layout.layers[index]
        on_staff = [layer for layer in layers if layer.staff == staff]
        stems = self.layout.stems(staff, index) if len(on_staff) > 2 else {}
        is_last = index + 1 not in (self.within or self.bars)
        changes = self.layout.clef_places(staff, index, bar.end - 1 if is_last else bar.end)
        clefs = {event: _clef(clef) for event, clef in changes.items()}
        contents = [
            "".join(self._events(x.events, staff, clefs, stems.get(x.line))) for x in on_staff
        ]
        for number, content in enumerate(contents or [self._empty(index, staff)], 1):
            yield element("layer", {"n": number}, content, clefs.pop(None, ""))

    def _empty(self, index: int, staff: int) -> str:
        """Return what fills a bar of a staff that has no layer: a rest, or nothing visible."""
        layout = self.layout
        crossed_into = any(e.staff == staff for layer in layout.layers[index] for e in layer.events)
        rests = is_full(layout.bars[index], layout.resolution) and not layout.continues(index)
        return "<mRest/>" if rests and not (crossed_into or self._stemless(staff)) else "<mSpace/>"

    def _events(
        self,
        events: Sequence[Event],
        staff: int,
        clefs: Mapping[Event | None, str],
        up: bool | None,
    ) -> Iterator[str]:
        for event in events:
            yield clefs.get(event, "")
            if event.opens_tuplet and event.tuplet:
                shown = event.numbered and not self._stemless(staff)
                ratio: dict[str, object] = {"num": event.tuplet[0], "numbase": event.tuplet[1]}
                ratio["num.visible"] = str(shown).lower()
                ratio["bracket.visible"] = str(shown and event.bracketed).lower()
                yield start_tag("tuplet", ratio)
            beam = None if self._stemless(staff) else event.beam
            yield "<beam>" if beam == "begin" else ""
            yield self._event(event, staff, up)
            yield "</beam>" if beam == "end" else ""
            yield "</tuplet>" if event.closes_tuplet else ""

    def _event(self, event: Event, staff: int, up: bool | None) -> str:
        if not event.value:
            return element("mRest", {"xml:id": event.name})
        attributes = _duration(event.value)
        attributes["staff"] = event.staff + 1 if event.staff != staff else None
        if not event.tones:
            return element("rest" if event.heads else "space", {"xml:id": event.name} | attributes)
        attributes["grace"] = "acc" if event.grace else None
        attributes["stem.visible"] = "false" if self._stemless(staff) else None
        if up is not None and event.staff == staff:
            attributes["stem.dir"] = "up" if up else "down"
        verses = tuple(self._verses(event))
        if len(event.tones) == 1:
            return self._note(event, event.tones[0], attributes, verses)
        notes = (self._note(event, tone, {}, ()) for tone in event.tones)
        return element("chord", {"xml:id": event.name} | attributes, *notes, *verses)

    def _verses(self, event: Event) -> Iterator[str]:
        """Yield an event's syllables. A word that an excerpt cuts has a hyphen at the cut."""
        start, end = self._span
        for text, _, row, before, after in self.layout.syllables.get(event, ()):
            if before is not None and before < start:
                text, before = f"-{text}", None
            if after is not None and after >= end:
                text, after = f"{text}-", None
            position = _WORD_POSITIONS.get((before is not None, after is not None))
            joined = {"con": None if after is None else "d", "wordpos": position}
            yield element("verse", {"n": row}, element("syl", joined, escaped(text)))

    def _note(
        self, event: Event, tone: Tone, attributes: dict[str, object], verses: Sequence[str]
    ) -> str:
        name, printed = tone.pitch.pitch_class, tone.accidental
        if event.start == self._span[0] and not self._follows:  # It may be tied from out of sight.
            stave = self.layout.staves[event.staff]
            printed |= name.alteration != stave.alteration(tone.pitch, event.start)
        pitch = {"xml:id": tone.name, "pname": name.letter.lower(), "oct": tone.pitch.octave}
        pitch["accid"] = _ACCIDENTALS.get(name.alteration) if printed else None
        return element("note", pitch | attributes | {"color": self.colours.get(tone)}, *verses)

    def _ties(self, index: int) -> Iterator[str]:
        """Yield a bar's ties. One that passes an edge of the excerpt is cut short."""
        (start, end), layout = self._span, self.layout
        edge = {"tstamp2": f"0m+{self._timestamp(layout.bars[index], end):g}"}
        for layer in layout.layers[index]:
            for event, tone in ((e, each) for e in layer.events for each in e.tones):
                staff = event.staff + 1
                if tone.tied_to:
                    target = {"endid": f"#{tone.tied_to.name}"} if event.end < end else edge
                    yield element("tie", {"startid": f"#{tone.name}", "staff": staff, **target})
                if tone.resumes or (tone.tied_from and event.start == start):
                    curve = _CURVES.get(layout.stems(layer.staff, index).get(layer.line))
                    opening = {"tstamp": 0, "staff": staff, "curvedir": curve}
                    yield element("tie", {**opening, "endid": f"#{tone.name}"})

    def _slurs(self, index: int) -> Iterator[str]:
        """Yield the slurs that begin in a bar. One that goes on in other bars is cut short."""
        (start, end), layout, final = self._span, self.layout, self.bars[-1]
        edge = f"{final - index}m+{self._timestamp(layout.bars[final], end):g}"
        for event in (event for layer in layout.layers[index] for event in layer.events):
            if (last := event.slur_to) and last.start < end:
                yield element("slur", {"startid": _anchor(event), "endid": _anchor(last)})
            elif last and final + 1 in self.within:
                yield element(
                    "slur", {"startid": _anchor(event), "staff": event.staff + 1, "tstamp2": edge}
                )
        if self._follows and index == self.bars[0]:
            events = (x for n in self.bars for layer in layout.layers[n] for x in layer.events)
            for event in (x for x in events if x.slur_from and x.slur_from.start < start):
                yield element(
                    "slur", {"tstamp": 0, "staff": event.staff + 1, "endid": _anchor(event)}
                )

    def _fermatas(self, layers: Sequence[Layer]) -> Iterator[str]:
        """Yield one fermata for each staff and time: below the lower of two staves, else above."""
        events = (event for layer in reversed(layers) for event in layer.events if event.fermata)
        staves = self.layout.staves
        for event in {(event.staff, event.end): event for event in events}.values():
            below = event.staff == 1 == len(staves) - 1
            place = {"place": "below", "form": "inv"} if below else {"place": "above"}
            yield element("fermata", {"startid": _anchor(event), "staff": event.staff + 1, **place})

    @cached_property
    def stacks(self) -> list[dict[str, Stack]]:
        """For each staff, the figures in these bars, by the ids of their placeholders."""
        figures = (
            self.layout.annotations.figures.get(n, []) for n in range(len(self.layout.staves))
        )
        return [
            {f"figure-{staff}-{s.start}": s for s in stacks[during(stacks, *self._span)]}
            for staff, stacks in enumerate(figures)
        ]

    @cached_property
    def symbols(self) -> dict[tuple[int, int], dict[str, Symbol]]:
        """For each staff and row, the chord symbols likewise. One still in force is in brackets."""
        (start, end), found = self._span, {}
        for staff, rows in self.layout.annotations.symbols.items():
            for number, row in enumerate(rows):
                inside = during(row, start, end)
                shown = row[inside]
                if inside.start and not number and not (shown and shown[0].start == start):
                    shown.insert(0, Symbol(start, f"({row[inside.start - 1].text})"))
                found[staff, number] = {f"symbol-{staff}-{number}-{s.start}": s for s in shown}
        return found

    @cached_property
    def _labels(self) -> dict[int, list[str]]:
        """Placeholders by bar, which reserve room for the labels that are drawn afterwards."""
        labels: dict[int, list[str]] = {}
        for start, attributes, content in self._placeholders():
            index = self.layout.bar_index(start)
            attributes["tstamp"] = self._timestamp(self.layout.bars[index], start)
            labels.setdefault(index, []).append(element("harm", attributes, content))
        return labels

    def _placeholders(self) -> Iterator[tuple[int, dict[str, object], str]]:
        """Yield the tick, attributes and content of each. Verovio lines up those of equal `n`."""
        rows = count(1)
        for staff, stacks in enumerate(self.stacks, 1):
            place = {"n": next(rows), "staff": staff, "place": "below"}
            for name, (start, figures) in stacks.items():
                lines = (wrap("f", figure_placeholder(figure)) for figure in figures)
                yield start, {"xml:id": name, **place}, wrap("fb", *lines)
        for (staff, _), symbols in self.symbols.items():
            place = {"n": next(rows), "staff": staff + 1, "place": "above"}
            for name, symbol in symbols.items():
                yield symbol.start, {"xml:id": name, **place}, symbol_lettering(symbol).placeholder
        place = {"n": next(rows), "staff": 1, "place": "above"}
        for tick, badges in self.badges.items():
            yield tick, {"xml:id": badge_id(tick), **place}, badge_placeholder(badges)
        for row, (_, entries) in enumerate(self.rows):
            place = {"n": next(rows), "staff": len(self.layout.staves), "place": "below"}
            for number, entry in enumerate(entries):
                lettering = Lettering.of(entry)
                align = {"halign": "center" if lettering.centred else None}
                text = element("rend", align, lettering.placeholder)
                yield entry.start, {"xml:id": label_id(row, number), **place}, text
        for row in range(self.brackets):
            place = {"n": next(rows), "staff": len(self.layout.staves), "place": "below"}
            for bar in self.bars:
                yield self.layout.bars[bar].start, {"xml:id": bracket_id(row, bar), **place}, "0"

    def _timestamp(self, bar: Bar, tick: int) -> float:
        return 1 + (tick - bar.start) * bar.meter.denominator / (4 * self.layout.resolution)


def _anchor(event: Event) -> str:
    return f"#{event.tones[0].name if len(event.tones) == 1 else event.name}"


def _duration(value: Value) -> dict[str, object]:
    quarters, parts = value.base.numerator, value.base.denominator
    return {"dur": _LONG.get(quarters) or 4 * parts // quarters, "dots": value.dots or None}


def _clef(clef: Clef) -> str:
    attributes: dict[str, object] = {"shape": clef.sign, "line": clef.line}
    if clef.octaves:
        attributes["dis"] = 7 * abs(clef.octaves) + 1
        attributes["dis.place"] = "above" if clef.octaves > 0 else "below"
    return element("clef", attributes)


def _meter(meter: Meter, hidden: bool = False) -> str:
    numbers = {"count": meter.numerator, "unit": meter.denominator, "sym": meter.symbol}
    return element("meterSig", {**numbers, "visible": "false" if hidden else None})

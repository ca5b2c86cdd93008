"""A MusicXML score: its parts, read side by side so that their bar lines stay together."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rameau import Meter, Piece, Place, RameauError, reading
from rameau.reading import Measure, NotationError, ScoreBuilder, XmlDocument, quoted
from rameau.theory import bar_ticks
from rameau_plugins.readers.musicxml import fields, metadata, sounding
from rameau_plugins.readers.musicxml.barlines import Barlines
from rameau_plugins.readers.musicxml.part import Extent, PartReader
from rameau_plugins.readers.tablature import silence_tablature_copies

_FIRST_WITH_TRUE_CUES = (3, 6)
"""Earlier versions of MuseScore write `<cue/>` for every small note."""


class PartBar(NamedTuple):
    """One bar of one part. In a timewise score these are two elements, else the same one."""

    measure: Element
    music: Element

    @property
    def number(self) -> str:
        return self.measure.get("number", "").strip()

    @property
    def shown(self) -> str:
        """The number that is printed, where that differs from the one that the file counts by."""
        text = self.measure.get("text", "").strip()
        return text if text and reading.parse_bar_number(text) else self.number


Column = dict[int, PartBar]
"""One bar of the score, by part."""


def read_score(document: XmlDocument) -> Piece:
    root = document.parse()
    try:
        return _ScoreReader(document, root).read()
    except NotationError as error:
        raise error.at(Place(document.path)) from None


class _ScoreReader:
    def __init__(self, document: XmlDocument, root: Element) -> None:
        self._document = document
        self._root = root
        resolution = fields.resolution_of(root, document.may_have("actual-notes"))
        self._builder = ScoreBuilder(document.path, resolution)
        self._barlines = Barlines(self._builder.measures)
        self._bars: list[PartBar] = []
        """For each of the builder's measures, the bar of the top part."""
        self._unmetered: list[Measure] = []

    def read(self) -> Piece:
        builder = self._builder
        metadata.describe(builder, self._root)
        musescore = metadata.musescore_version(self._root)
        places = {
            note: tuple.__new__(Place, (builder.path, None, None, number))
            for number, note in enumerate(self._root.iter("note"), 1)
        }
        parts = self._parts()
        reading.check_size(Place(builder.path), len(places), max(map(len, parts), default=0))
        if len(parts) > reading.MAX_PARTS:
            raise NotationError(f"the score has more than {reading.MAX_PARTS:,} parts", "split it")
        self._refuse_polymeter(parts)
        readers = [PartReader(builder, part, places, bool(musescore)) for part in range(len(parts))]
        for column, following in pairwise([*self._columns(parts), {}]):
            self._bar(readers, column, following)
        self._infer_meters()
        self._small_notes(places, musescore is not None and musescore < _FIRST_WITH_TRUE_CUES)
        if self._document.may_have("notehead") or self._document.may_have("harmonic"):
            sounding.sound_harmonics(builder, self._root, places)
        silence_tablature_copies(builder)
        self._keep_unsung_lyrics(readers)
        end = builder.measures[-1].end if builder.measures else 0
        builder.annotations = [a for a in builder.annotations if a.start < end]
        return builder.piece()

    def _small_notes(self, places: dict[Element, Place], cue_means_small: bool) -> None:
        """Decide which of the notes with `<cue/>` are played, and warn of both kinds."""
        builder = self._builder
        if not any(head.silent for head in builder.written):
            return
        parts = {
            builder.staff(part, n + 1): part
            for part in builder.parts
            for n in range(fields.MAX_STAVES)
        }
        played, cues = sounding.play_small_notes(builder, places, parts, cue_means_small)
        starts = [measure.start for measure in builder.measures]
        for heads, message, hint in (
            (played, "small notes are taken as played", "remove them if they are only cues"),
            (cues, "cue notes are not analysed", "write them at full size if they are played"),
        ):
            for head in heads:
                bar = self._bars[bisect_right(starts, head.start) - 1]
                builder.warn(self._at(parts[head.staff], bar, message), hint)

    def _infer_meters(self) -> None:
        """Give the bars whose signature is 0/0 a metre of their commonest length."""
        lengths = Counter(measure.end - measure.start for measure in self._unmetered)
        if not lengths:
            return
        commonest = max(lengths, key=lambda length: (lengths[length], length))
        quarters = Fraction(commonest, self._builder.resolution)
        if quarters.denominator <= 8 and 0 < quarters.numerator <= 64:
            for measure in self._unmetered:
                if measure.meter.length != quarters:
                    measure.meter = Meter(quarters.numerator, 4 * quarters.denominator)

    def _keep_unsung_lyrics(self, readers: Sequence[PartReader]) -> None:
        """Keep as text the lyrics of a voice that has only rests, which labels are hung on."""
        written = self._builder.written
        if unsung := [head for head in written if head.lyrics and not head.pitch]:
            singing = {head.voice for head in written if head.pitch}
            for head in unsung:
                if head.voice not in singing:
                    readers[0].annotations.add_lyrics_as_text(head.start, head.staff, head.lyrics)

    def _refuse_polymeter(self, parts: Sequence[list[PartBar]]) -> None:
        for part, bars in enumerate(parts if len(parts) > 1 else ()):
            for bar in bars:
                if bar.measure.get("non-controlling") == "yes":
                    message = "parts in different metres (non-controlling bars) are not read"
                    error = NotationError(message, "give all parts the same bar lines")
                    raise self._error(error, part, bar)

    def _parts(self) -> list[list[PartBar]]:
        """Return the bars of each part, in the order of the part list, which also names them."""
        listed = {
            part.get("id"): reading.clean_text(part.findtext("part-name"))
            or reading.clean_text(part.findtext("score-instrument/instrument-name"))
            for part in self._root.iterfind("part-list/score-part")
        }
        if self._root.tag == "score-partwise":
            parts = [
                (part.get("id"), [PartBar(measure, measure) for measure in part.findall("measure")])
                for part in self._root.findall("part")
            ]
        else:
            gathered: dict[str | None, list[PartBar]] = {}
            for measure in self._root.findall("measure"):
                for part in measure.findall("part"):
                    gathered.setdefault(part.get("id"), []).append(PartBar(measure, part))
            parts = list(gathered.items())
        order = {name: index for index, name in enumerate(listed)}
        parts.sort(key=lambda part: order.get(part[0], len(order)))
        self._builder.parts = {index: listed.get(name) for index, (name, _) in enumerate(parts)}
        for name in sorted(listed.keys() - {name for name, _ in parts}, key=order.__getitem__):
            message = f"the part {quoted(listed[name] or name)} is listed but has no music"
            self._builder.warn(message, "export the score again if it should have")
        return [bars for _, bars in parts]

    def _columns(self, parts: Sequence[list[PartBar]]) -> list[Column]:
        """Return the parts of each bar. A part that lacks some bars is placed by its numbers."""
        longest = max(parts, key=len, default=[])
        columns: list[Column] = [{} for _ in longest]
        for part, bars in enumerate(parts):
            remaining = iter(zip(longest, columns, strict=True))
            for bar in bars:
                for other, column in remaining:
                    if len(bars) == len(longest) or other.number == bar.number:
                        column[part] = bar
                        break
                else:
                    message = f"this part has {len(bars)} bars and another has {len(longest)}"
                    error = NotationError(message, "give all parts the same bar lines")
                    raise self._error(error, part, bar)
            if len(bars) < len(longest):
                message = f"{self._name(part)} has only {len(bars)} of the {len(longest)} bars"
                self._builder.warn(message, "it is taken to rest in the others; check that it does")
        return columns

    def _bar(self, readers: Sequence[PartReader], column: Column, following: Column) -> None:
        builder = self._builder
        start = builder.measures[-1].end if builder.measures else 0
        before = len(builder.written)
        extents = [self._part_bar(readers[part], part, bar, start) for part, bar in column.items()]
        first = next(iter(column))
        meter = next((readers[p] for p in column if readers[p].has_meter), readers[first]).meter
        full = bar_ticks(meter, builder.resolution)
        irregular = column[first].measure.get("implicit") == "yes"
        length = _bar_length(extents, full, irregular, builder.resolution)
        skipped = _bars_left_out(extents, column, following)
        if skipped:
            length = full
        elif length > full and any(extent.notes == full for extent in extents):
            length = self._trim_rests(before, start + full) - start
        for (part, bar), extent in zip(column.items(), extents, strict=True):
            for rest in extent.bar_rests:
                builder.written.append(rest._replace(end=start + length))
            if 0 < extent.notes < length and extent.space < length and not extent.bar_rests:
                filled, whole = (Fraction(n, builder.resolution) for n in (extent.notes, length))
                message = f"it fills {filled} quarter notes, and another part fills {whole}"
                hint = "the parts start together again at the next bar line; check the rhythm"
                builder.warn(self._at(part, bar, message), hint)
        measure = Measure(start, start + length, meter, self._printed_number(column[first]))
        measure.counted = not irregular and "X" not in column[first].number
        self._barlines.add(measure, [line for extent in extents for line in extent.barlines])
        for number in skipped:
            start += full
            self._barlines.add(Measure(start, start + full, meter, (number, "")), [])
        added = builder.measures[len(self._bars) :]
        self._bars += [column[first]] * len(added)
        if any(r.blank_meter for r in readers) and not any(r.has_meter for r in readers):
            self._unmetered += added
        reading.check_size(Place(builder.path), bars=len(builder.measures))

    def _part_bar(self, reader: PartReader, part: int, bar: PartBar, start: int) -> Extent:
        """Read one bar of one part, and warn of what is printed but will not sound."""
        try:
            extent = reader.read(bar.music, start)
            if reader.repeats_bars and reader.has_notes and not (extent.pitched or extent.slashes):
                message = "a bar-repeat sign stands for notes that the file does not hold"
                raise NotationError(message, "write the bar out, and export the score again")
        except NotationError as error:
            raise self._error(error, part, bar) from None
        if extent.overshot:
            message = self._at(part, bar, "<backup> goes past the start of the bar")
            self._builder.warn(message, "it is stopped at the bar line; check the bar's rhythm")
        if extent.slashes:
            message = self._at(part, bar, "slashes have no pitch, and are not analysed")
            self._builder.warn(message, "give them ordinary note heads if they are notes")
        while reader.annotations.faults:
            message = self._at(part, bar, reader.annotations.faults.pop())
            self._builder.warn(message, "this chord, figure or text is left out; enter it again")
        return extent

    def _trim_rests(self, first: int, barline: int) -> int:
        """Cut stray rests that would lengthen a bar which another part fills. Return its end."""
        heads = self._builder.written[first:]
        end = max([barline, *(head.end for head in heads if head.pitch)])
        self._builder.written[first:] = [
            head if head.end <= end else head._replace(end=end, value=None)
            for head in heads
            if head.pitch or head.start < end
        ]
        return end

    def _printed_number(self, bar: PartBar) -> tuple[int, str] | None:
        """Return the bar's number, or `None` for an implicit bar with a stand-in number."""
        printed = reading.parse_bar_number(bar.shown)
        if printed and not printed[1] and bar.measure.get("implicit") == "yes":
            recent = reversed(self._builder.measures[-4:])
            last = next((measure.printed for measure in recent if measure.printed), None)
            if last and printed[0] in (0, last[0]):
                return None
        return printed

    def _name(self, part: int) -> str:
        return self._builder.parts[part] or f"part {part + 1}"

    def _at(self, part: int, bar: PartBar, message: str) -> str:
        return f"{self._name(part)}, bar {bar.shown[:20]}: {message}"

    def _error(self, error: NotationError, part: int, bar: PartBar) -> RameauError:
        message = self._at(part, bar, error.message)
        before = next(i for i, element in enumerate(self._root.iter()) if element is bar.music)
        return RameauError(message, self._document.place_of(before), error.hint)


def _bars_left_out(extents: Sequence[Extent], column: Column, following: Column) -> range:
    """Return the numbers of the bars of a multi-bar rest that the file does not hold."""
    count = extents[0].rest_bars
    if count > 1 and following and not any(extent.pitched for extent in extents):
        bars = next(iter(column.values())), next(iter(following.values()))
        this, after = (reading.parse_bar_number(bar.shown) for bar in bars)
        if this and after and after[0] == this[0] + count:
            return range(this[0] + 1, after[0])
    return range(0)


def _bar_length(extents: Sequence[Extent], full: int, irregular: bool, resolution: int) -> int:
    """Return a bar's ticks: those of its longest part, or of its metre if it is empty.

    Blank space at the end is a hidden rest if every part has it, up to the length of the metre.
    Finale also pads upbeats with it, where it is nothing. Whole-bar rests count only where no part
    has anything else.
    """
    if length := max(extent.notes for extent in extents):
        space = min(extent.space for extent in extents if extent.notes)
        return length if irregular else max(length, min(space, full))
    rests = [rest.end - rest.start for extent in extents for rest in extent.bar_rests]
    stated = max(rests, default=min(max(extent.space for extent in extents), full) or full)
    return full if stated == 4 * resolution else stated

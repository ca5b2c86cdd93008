"""RomanText: keys and numerals by bar and beat (Tymoczko, Gotham, Cuthbert and Ariza, 2019)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple, cast, get_args

from lark import Tree

from rameau.base.limits import MAX_BARS, MAX_LABELS
from rameau.base.problems import Place, RameauError
from rameau.formats.sheets import drafts
from rameau.formats.sheets.by_bar import SheetEntry, align_by_bar
from rameau.formats.sheets.chord_rhythm import is_pivot, placed
from rameau.formats.sheets.figures import (
    BY_QUALITY,
    DegreeRule,
    MinorDegrees,
    key_of,
    numeral_of,
    parse_beat,
    parse_word,
)
from rameau.formats.sheets.text import SheetText
from rameau.formats.sheets.writing import whole_bars
from rameau.model.bars import Meter
from rameau.model.draft import Draft
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.sheet import Sheet
from rameau.model.terms import PARTLY_CHECKED

_BARS = r"m(\d{1,9})([a-h]?)(?:\s*-\s*m?(\d{1,9})[a-h]?)?"
_BAR = re.compile(rf"\s*{_BARS}(\s*var\w*)?:?(?=[\s=]|$)", re.IGNORECASE)
_COPY = re.compile(r"\s*=\s*m?\s*(\d{1,9})")
_TAG = re.compile(r"\s*([^:\d]+):(.*)")
_METER = re.compile(r"\s*(slow|fast)?\s*(?:([1-9]\d?)\s*/\s*([1-9]\d?)|(cut|c\b))", re.IGNORECASE)
_PLACED = re.compile(r"m(\d{1,9})([a-h]?)((?: +b\d{1,2}(?:\.\d{1,6})?)+)(?: +([^\d]+))?")
_SPARE_BARS = 200
_HINT = "write a bar as in m12 G: I6 b2.5 viio7/V b3 V"

_Word = tuple[str, Place]


class _Meter(NamedTuple):
    """The sheet's own time signature, which says how its beats are counted."""

    numerator: int
    denominator: int
    speed: str | None = None

    def beats(self, highest: Fraction) -> int:
        """Return the beats to a bar: dotted in compound metres and 3/8, if `highest` allows it."""
        triple = self.numerator % 3 == 0 and self.speed != "slow"
        dotted = triple and (self.numerator > 3 or self.denominator >= 8 or self.speed == "fast")
        fewer = self.numerator // 3
        return fewer if dotted and highest < fewer + 1 else self.numerator


class _Change(NamedTuple):
    number: int
    suffix: str
    beat: Fraction
    label: Label | None
    place: Place
    section: int
    tag: str = ""
    """The name of the tag that it comes from, if it is no label."""
    text: str = ""

    @property
    def placed(self) -> drafts.Placed:
        name = f"{self.number}{self.suffix}"
        return drafts.Placed(name, self.beat, self.place, self.label, self.tag, self.text)


@dataclass
class _SheetParser:
    """The state of a pass through the sheet."""

    source: SheetText
    score_bars: int
    key: Key | None = None
    analyst: str | None = None
    last_bar: int = 0
    degrees: MinorDegrees = BY_QUALITY
    meters: list[_Meter | None] = field(default_factory=lambda: [None])
    changes: list[_Change] = field(default_factory=list)
    bars: dict[int, list[_Word]] = field(default_factory=dict)
    """The words of each bar, with the chord that is held into it, for later bars to copy."""
    held: list[_Word] = field(default_factory=list)
    words_read: int = 0
    repeated: int = 0
    """How many changes stand before the first repeat sign."""
    tags: dict[str, list[str]] = field(default_factory=dict)
    tagged: list[_Change] = field(default_factory=list)
    """The places that tags such as `Cadence:` name."""

    def line(self, number: int, line: str) -> None:
        place = Place(self.source.path, number, 1 + len(line) - len(line.lstrip()))
        if bar := _BAR.match(line):
            if not bar[4]:
                self.bar_line(bar, line, place)
        elif tag := _TAG.match(line):
            self.tag("".join(tag[1].lower().split()), tag[2].strip(), place)
        elif re.match(r"\s*(m +|[A-Za-z])?\d", line) and not re.match(r"\s*\d+\. ", line):
            self.source.warn(line.split()[0], place, "is not a bar, so its line is left out", _HINT)

    def tag(self, name: str, value: str, place: Place) -> None:
        self.tags.setdefault(name, []).append(value)
        if name == "analyst":
            self.analyst = value or None
        elif name in drafts.PLACED_TAGS and (found := _PLACED.fullmatch(value)):
            number, suffix, beats, text = found.groups("")
            at = _Change(int(number), suffix, Fraction(1), None, place, len(self.meters) - 1)
            for beat in map(parse_beat, beats.split()):
                self.tagged.append(at._replace(beat=beat, tag=name, text=text))
        elif name in ("sixthminor", "seventhminor"):
            degree = name.removesuffix("minor")
            harmonic = "flat" if degree == "sixth" else "sharp"
            rule = {"courtesy": "cautionary", "harmonic": harmonic}.get(
                value.lower(), value.lower()
            )
            if rule not in get_args(DegreeRule):
                message = f'"{value[:40]}" does not say which {degree} degree is meant'
                raise self.source.error(message, place, "write quality, cautionary, flat or sharp")
            self.degrees = self.degrees._replace(**{degree: cast(DegreeRule, rule)})
        elif name == "timesignature":
            meter = _METER.match(value)
            if not meter:
                message = f'"{value[:40]}" is not a time signature'
                raise self.source.error(message, place, "write 3/4")
            symbols = {"c": (4, 4), "cut": (2, 2)}
            count, unit = symbols.get((meter[4] or "").lower(), meter.group(2, 3))
            self.meters.append(_Meter(int(count), int(unit), meter[1] and meter[1].lower()))

    def bar_line(self, bar: re.Match[str], line: str, place: Place) -> None:
        first, last = int(bar[1]), int(bar[3] or bar[1])
        if not first <= last <= MAX_BARS:
            hint = f"bars run upwards, to {MAX_BARS:,} at most"
            message = f'"{bar[0].strip()}" is not a bar or a range of bars'
            raise self.source.error(message, place, hint)
        copy = _COPY.match(line, bar.end())
        if not copy and bar[3]:
            message = "a range of bars must copy another"
            raise self.source.error(message, place, "write m9-12 = m1-4")
        if not copy:
            self.bar(first, bar[2], self.source.words(place.line or 0, line, bar.end()))
            return
        if last - first > 2 * self.score_bars + _SPARE_BARS:
            message = f"this copies far more bars than the score's {self.score_bars}"
            raise self.source.error(message, place, "check the bar numbers")
        for number in range(first, last + 1):
            original = int(copy[1]) + number - first
            self.hold_until(number)
            if original not in self.bars:
                message = f"bar {number} copies bar {original}, which the sheet has not given"
                raise self.source.error(message, place, "a bar can only copy an earlier one")
            self.bar(number, bar[2], [(word, place) for word, _ in self.bars[original]])

    def hold_until(self, number: int) -> None:
        """Carry the last chord through the bars that the sheet skips before this one."""
        for skipped in range(self.last_bar + 1, number) if self.bars else ():
            self.bars.setdefault(skipped, self.held)
        self.last_bar = max(self.last_bar, number)

    def bar(self, number: int, suffix: str, words: Iterable[_Word]) -> None:
        self.hold_until(number)
        listed, carried, first = list(words), self.held, len(self.changes)
        self.words_read += len(listed) + 1
        if self.words_read > MAX_LABELS:
            message = f"the sheet has more than {MAX_LABELS:,} labels and beats"
            raise RameauError(message, Place(self.source.path), "check the copied bars")
        beat = Fraction(1)
        for word, place in listed:
            here = _Change(number, suffix.lower(), beat, None, place, len(self.meters) - 1)
            try:
                beat = self.word(word, here)
            except ValueError:
                self.mistyped(word, here)
        opens = len(self.changes) > first and self.changes[first].beat == 1
        if number in self.bars and not suffix:
            self.bars[number] = self.bars[number] + listed
        else:
            self.bars.setdefault(number, listed if opens else carried + listed)

    def word(self, word: str, here: _Change) -> Fraction:
        """Read one word, and return the beat from now on."""
        for index, item in enumerate(parse_word(word)):
            if isinstance(item, Tree) or item.type == "NO_CHORD":
                if self.key is None:
                    raise self.source.error("the first chord has no key", here.place, _HINT)
                label = _label(word, index, self.key, self.degrees)
                self.changes.append(here._replace(label=label))
                self.held = [(word.rpartition(":")[2], here.place)]
            elif item.type == "KEY":
                self.key = key_of(item)
            elif item.type == "BEAT":
                return parse_beat(item)
            elif item.startswith(":|"):
                self.repeated = self.repeated or len(self.changes)
        return here.beat

    def mistyped(self, word: str, here: _Change) -> None:
        if re.fullmatch(r"\w[\w#-]*:", word):
            message = f'"{word[:40]}" is not a key, so the chords after it cannot be read'
            raise self.source.error(message, here.place, "write G:, f#: or Bb:")
        self.source.warn(word, here.place, "is not a chord, a key or a beat", _HINT)
        self.changes.append(here._replace(label=Label(self.key) if self.key else None))


@lru_cache(maxsize=8192)
def _label(word: str, index: int, key: Key, degrees: MinorDegrees) -> Label:
    """Return the label of one item of a word: a chord, or the sign for none."""
    item = parse_word(word)[index]
    return Label(key, numeral_of(item, key.mode, degrees) if isinstance(item, Tree) else None)


def read(path: Path, piece: Piece) -> Sheet:
    """Read a sheet, without its variants. A pivot is in the new key, the old its alternative."""
    parser = _parsed(path, piece)
    if draft := _draft(parser, piece):
        return drafts.as_sheet(draft, path, parser.source.problems)
    entries = _entries(parser.changes, parser, piece)
    tagged = [change for change in parser.tagged if change.text]
    tagged.sort(key=lambda change: (change.number, change.suffix, change.beat))
    marks = list(zip(_entries(tagged, parser, piece), (x.text for x in tagged), strict=True))
    sheet = align_by_bar(entries, parser.last_bar, piece, parser.source, parser.repeated, marks)
    if sheet.analysis and drafts.is_partly_checked(parser.tags):
        sheet = replace(sheet, analysis=replace(sheet.analysis, source=PARTLY_CHECKED))
    return replace(sheet, analyst=parser.analyst)


def read_draft(path: Path, piece: Piece) -> Draft | None:
    """Return the draft in a RomanText file, or `None` if it is not one of this very piece."""
    return _draft(_parsed(path, piece), piece)


def _parsed(path: Path, piece: Piece) -> _SheetParser:
    parser = _SheetParser(SheetText.read(path), len(piece.bars))
    for number, line in parser.source.lines():
        parser.line(number, line)
    if not parser.changes:
        raise RameauError("the sheet has no chords", Place(path), _HINT)
    lines = groupby(parser.changes, lambda change: (change.number, change.place.line))
    parser.changes = [each for _, line in lines for each in _with_beats(list(line), parser, piece)]
    return parser


def _draft(parser: _SheetParser, piece: Piece) -> Draft | None:
    if drafts.CHECKSUM not in parser.tags or parser.tags[drafts.CHECKSUM] != [
        drafts.checksum(piece)
    ]:
        return None
    changes, tagged = ([each.placed for each in x] for x in (parser.changes, parser.tagged))
    return drafts.draft_of(changes, tagged, parser.tags, piece, parser.source)


def _with_beats(line: list[_Change], parser: _SheetParser, piece: Piece) -> list[_Change]:
    """Return a bar's changes. Several chords that have no beats get those of the score's chords."""
    labels = [change.label for change in line if change.label and change.beat == 1]
    differ = any(a.key == b.key and a.chord != b.chord for a, b in pairwise(labels))
    if not differ or len(labels) < len(line):
        return line
    name = f"{line[0].number}{line[0].suffix}"
    bars = next((bars for other, bars in whole_bars(piece.bars.bars) if other == name), None)
    begins = [True, *(not is_pivot(old, new) for old, new in pairwise(labels))]
    chords = [label for label, begin in zip(labels, begins, strict=True) if begin]
    segments = piece.segments_between(bars[0].start, bars[-1].end) if bars else ()
    if not (ticks := placed(chords, piece, segments)):
        return line
    meter = piece.bars.bar_at(ticks[0]).meter
    stated = parser.meters[line[0].section] or _Meter(*meter[:2])
    in_section = (change.beat for change in parser.changes if change.section == line[0].section)
    scale = Fraction(stated.beats(max(in_section)), meter.beats)
    beats = [1 + (piece.bars.position(tick).beat - 1) * scale for tick in ticks]
    return [x._replace(beat=beats[sum(begins[: n + 1]) - 1]) for n, x in enumerate(line)]


def _entries(changes: Iterable[_Change], parser: _SheetParser, piece: Piece) -> list[SheetEntry]:
    """Turn beats into shares of the bar, by the sheet's time signature or else the score's."""
    highest: dict[int, Fraction] = {}
    for change in parser.changes:
        highest[change.section] = max(change.beat, highest.get(change.section, change.beat))
    scored = {bar.number: bar.meter for bar in piece.bars}
    entries = []
    for number, suffix, beat, label, place, section, *_ in changes:
        meter = parser.meters[section] or _Meter(*scored.get(number, piece.bars.bars[0].meter)[:2])
        share = (beat - 1) / meter.beats(highest.get(section, beat))
        stated = Meter(meter.numerator, meter.denominator) if parser.meters[section] else None
        entries.append(SheetEntry(number, suffix, share, label, place, stated))
    return entries

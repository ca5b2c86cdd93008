"""One part of a MusicXML score, read a bar at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from xml.etree.ElementTree import Element

from rameau import Clef, Interval, KeySignature, Meter, Pitch, Place, Value, Written
from rameau.reading import NotationError, ScoreBuilder, check_duration, make_head, value_of
from rameau.theory import COMMON_TIME, bar_ticks
from rameau_plugins.readers.musicxml import fields
from rameau_plugins.readers.musicxml.annotations import AnnotationReader
from rameau_plugins.readers.musicxml.clock import Clock, true_length
from rameau_plugins.readers.musicxml.lyrics import LyricReader
from rameau_plugins.readers.musicxml.marks import UNMARKED, marks_of

_MAX_LAYERS = 100
_WHOLE = Value(Fraction(4))

_Children = dict[str, Element]
"""The first child of each tag."""
_Transposition = tuple[Interval | None, tuple[Interval, ...]]
"""`Written`'s `transposition` and `sounds_at`."""
_AT_PITCH: _Transposition = None, ()


@dataclass(slots=True)
class Extent:
    """How far one part fills one bar, in ticks from the bar line."""

    notes: int = 0
    """The end of its last note or rest."""
    space: int = 0
    """The furthest that `<forward>` moves."""
    pitched: bool = False
    slashes: bool = False
    overshot: bool = False
    rest_bars: int = 0
    """The number over a multi-bar rest that begins here."""
    bar_rests: Sequence[Written] = ()
    """Rests that last as long as the bar does, whatever duration they state."""
    barlines: list[tuple[int, Element]] = field(default_factory=list)


class PartReader:
    """Adds the notes, clefs and keys of a part to a builder. Attributes hold from bar to bar."""

    def __init__(
        self, builder: ScoreBuilder, part: int, places: dict[Element, Place], from_musescore: bool
    ) -> None:
        self.annotations = AnnotationReader(builder, part, from_musescore)
        self.meter: Meter = COMMON_TIME
        self.has_meter = False
        self.blank_meter = False
        """Whether the time signature in force is one such as 0/0."""
        self.has_notes = False
        self.repeats_bars = False
        """Whether a sign says that the bars before are to be played again."""
        self._builder = builder
        self._part = part
        self._places = places
        self._division = 0
        self._staff_count = 1
        self._transpositions: dict[int, _Transposition] = {}
        self._lyrics = LyricReader()
        self._ties: dict[int, set[Pitch | None]] = {}
        """The pitches of the tied notes, by the tick at which they end."""
        self._slashed: dict[int, set[str]] = {}
        """The staves that are in slash notation, each with the voices that it spares."""
        self._percussion: set[int] = set()
        self._lengths: dict[tuple[object, ...], tuple[int, int, Value | None]] = {}
        self._lines: dict[tuple[str | None, str | None, int], tuple[int, int]] = {}
        self._voice_names: dict[str, int] = {}
        self._begin(0)

    def _begin(self, start: int) -> None:
        self._start = start
        self._clock = Clock(self._builder.resolution)
        self._extent = Extent()
        self._busy: dict[int, int] = {}
        self._bar_rests: dict[int, Written] = {}
        self._layer = 0
        self._chord: tuple[int, int, int, int, Value | None] | None = None
        self._sung: int | None = None
        """The index of the head that has the lyrics of the present chord."""
        self._changes: list[tuple[int, dict[int, _Transposition]]] = []
        """The transpositions that begin in this bar, with their ticks."""

    def read(self, measure: Element, start: int) -> Extent:
        self._begin(start)
        first = len(self._builder.written)
        for element in measure[:]:
            tag = element.tag
            if tag == "note":
                self._note(element)
            elif tag == "backup":
                self._clock.jump(-self._ticks(element.findtext("duration")), self._division)
                self._layer, self._extent.overshot = 0, self._clock.overshot
            elif tag == "forward":
                self._clock.jump(self._ticks(element.findtext("duration")), self._division)
                self._extent.space = max(self._extent.space, self._clock.now)
            elif tag == "attributes":
                self._attributes(element)
            elif tag == "barline":
                self._extent.barlines.append((self._clock.now, element))
            elif tag in ("direction", "harmony"):
                self.annotations.read(element, start + self._clock.now, self._division)
            elif tag == "figured-bass":
                self.annotations.figures.append(element)
        if self.annotations.figures:  # No note follows them in this bar.
            staff = self._builder.staff(self._part, self._staff_count)
            self.annotations.place_figures(start + self._clock.now, 0, staff, self._division)
        if self._changes:
            self._transpose(first)
        if self._bar_rests:
            self._extent.bar_rests = list(self._bar_rests.values())
        return self._extent

    def _transpose(self, first: int) -> None:
        """Apply the bar's new transpositions from their ticks on, to the heads from index `first`.

        They hold for every voice, wherever they stand in the file.
        """
        written = self._builder.written
        changes = sorted(self._changes, key=lambda change: change[0], reverse=True)
        for index in sorted(range(first, len(written)), key=lambda index: written[index].start):
            head = written[index]
            while changes and changes[-1][0] <= head.start:
                self._transpositions |= changes.pop()[1]
            interval, doubling = self._transpositions.get(head.staff, _AT_PITCH)
            written[index] = head._replace(transposition=interval, sounds_at=doubling)
        for _, change in reversed(changes):
            self._transpositions |= change

    def _ticks(self, duration: str | None) -> int:
        divisions = fields.decimal(duration, "duration")
        if not self._division:
            message = "a duration comes before any <divisions> to measure it in"
            raise NotationError(message, fields.HINT)
        ticks = divisions.numerator * self._division // divisions.denominator
        check_duration(abs(ticks), self._builder.resolution)
        return ticks

    def _note(self, note: Element) -> None:
        children = {child.tag: child for child in note[::-1]}  # Much quicker than `find` for each.
        stated, length, value = self._length(note, children)
        staff_name = children["staff"].text if "staff" in children else None
        if self._chord and "chord" in children:
            start, voice, staff, first_length, first_value = self._chord
            if staff_name:
                staff = self._line(None, staff_name, 0)[1]
            if not first_length or (value and value == first_value):
                length = first_length  # Sibelius leaves the dots out of a chord tone's duration.
        else:
            start, name = self._clock.now, children["voice"].text if "voice" in children else None
            line = self._lines.get((name, staff_name, self._layer))
            if not line or self._busy.get(line[0], 0) > start:
                line = self._free_line(name, staff_name, length)
            voice, staff = line
            length = self._clock.advance(stated, length, None if value else self._division)
            self._busy[voice] = start + length
            self._chord, self._sung = (start, voice, staff, length, value), None
            if length and self.annotations.figures:
                self.annotations.place_figures(self._start + start, length, staff, self._division)
        start += self._start
        pitch, marks = self._pitch(note, children, staff), UNMARKED
        if "notations" in children or "tie" in children:
            marks = marks_of(note, pitch in self._ties.get(start, ()))
            if marks[0]:
                self._ties.setdefault(start + length, set()).add(pitch)
        transposition, doubling = self._transpositions.get(staff, _AT_PITCH)
        printed = value or value_of(Fraction(length, self._builder.resolution))
        lyrics = self._syllables(note, pitch) if "lyric" in children else ()
        placed = start, start + length, pitch, voice, staff, printed, self._places[note]
        sounding = transposition, "cue" in children, lyrics, doubling
        self._add(make_head(placed + marks + sounding), note, value)

    def _add(self, head: Written, note: Element, value: Value | None) -> None:
        """Add a note or rest. A rest that fills its bar waits for the length of the bar."""
        voice, end = head.voice, head.end - self._start
        if head.pitch:
            self._builder.written.append(head)
            self._extent.pitched = self.has_notes = True
        elif not head.grace and (rest := note.find("rest")) is not None:
            if self._fills_bar(rest, value, head.start - self._start, head.end - head.start):
                self._bar_rests.setdefault(voice, head)
                return
            self._builder.written.append(head)
        elif head.lyrics:
            self.annotations.add_lyrics_as_text(head.start, head.staff, head.lyrics)
        if self._bar_rests and voice in self._bar_rests:  # The voice goes on, so it filled no bar.
            self._builder.written.append(self._bar_rests.pop(voice))
        if end > self._extent.notes:
            self._extent.notes = end

    def _syllables(self, note: Element, pitch: Pitch | None) -> tuple[str, ...]:
        """Return a head's lyrics, unless they join those of an earlier head of its chord."""
        written = self._builder.written
        if self._sung is None:
            self._sung = len(written) if pitch else None
            return self._lyrics.read(note)
        first = written[self._sung]
        written[self._sung] = first._replace(lyrics=self._lyrics.read(note, first.lyrics))
        return ()

    def _fills_bar(self, rest: Element, value: Value | None, start: int, length: int) -> bool:
        """Return whether a rest fills its bar, as a whole rest or one with no value does.

        Sibelius writes some of the latter twice in one bar.
        """
        full = bar_ticks(self.meter, self._builder.resolution)
        if value is None and length == full:
            return not start or (start == full and bool(self._bar_rests))
        whole = value == _WHOLE and length >= full
        return not start and (whole or rest.get("measure") == "yes")

    def _length(self, note: Element, children: _Children) -> tuple[int, int, Value | None]:
        """Return a note's stated ticks, its true ticks, and its printed value."""
        duration = note.findtext("duration") if "grace" not in children else False
        kind, dots = note.findtext("type"), len(note.findall("dot")) if "dot" in children else 0
        tuplet: tuple[str | None, ...] = ()
        if (ratio := children.get("time-modification")) is not None:
            tuplet = ratio.findtext("actual-notes"), ratio.findtext("normal-notes")
        key = duration, kind, dots, tuplet
        if not (known := self._lengths.get(key)):
            value = fields.printed_value(kind, dots, tuplet)
            stated = length = 0
            if duration is None or isinstance(duration, str):
                stated = self._ticks(duration)
                if stated < 0:
                    raise NotationError("a note has a negative <duration>", fields.HINT)
                length = true_length(stated, value, self._division, self._builder.resolution)
                if not length and "pitch" in children:
                    message = "a note with a <duration> of 0 is taken as a grace note"
                    self._builder.warn(message, "give it a duration if it is none")
            known = self._lengths[key] = stated, length, value
        return known

    def _pitch(self, note: Element, children: _Children, staff: int) -> Pitch | None:
        """Return the pitch; `None` for a rest, a slash or percussion, whose line is no pitch."""
        pitch = children.get("pitch")
        if pitch is None:
            if "rest" not in children and "unpitched" not in children:
                raise NotationError("a <note> has neither a pitch nor a rest", fields.HINT)
            return None
        if staff in self._percussion:
            message = "a note under a percussion clef is taken as unpitched"
            self._builder.warn(message, "give the staff another clef if its notes have pitch")
            return None
        slashed = staff in self._slashed and note.findtext("voice") not in self._slashed[staff]
        if slashed or ("notehead" in children and children["notehead"].text == "slash"):
            self._extent.slashes = True
            return None
        text = pitch.findtext
        return fields.pitch_of(text("step"), text("alter"), text("octave"))

    def _free_line(self, voice: str | None, staff: str | None, length: int) -> tuple[int, int]:
        """Return the voice and staff of a note.

        A voice cannot overlap itself. Where a file leaves voices unnamed, or gives two the same
        name, what follows a `<backup>` goes to the first layer of that name which is free.
        """
        line = self._line(voice, staff, self._layer)
        while length and self._busy.get(line[0], 0) > self._clock.now:
            self._layer += 1
            if self._layer > _MAX_LAYERS:
                message = f"one voice overlaps itself more than {_MAX_LAYERS} times"
                raise NotationError(message, fields.HINT)
            line = self._line(voice, staff, self._layer)
        return line

    def _line(self, voice: str | None, staff: str | None, layer: int) -> tuple[int, int]:
        key = voice, staff, layer
        if key not in self._lines:
            number = fields.integer(staff or "1", "staff", 1, fields.MAX_STAVES)
            name = (voice or "").strip() or str(4 * number - 3)
            if name.isascii() and name.isdigit() and len(name) < 9:
                rank = int(name)
            else:
                rank = self._voice_names.setdefault(name, 10**9 + len(self._voice_names))
            index = self._builder.voice(self._part, rank, layer, number if layer else 0)
            self._lines[key] = index, self._builder.staff(self._part, number)
        return self._lines[key]

    def _attributes(self, attributes: Element) -> None:
        now = self._start + self._clock.now
        if staves := attributes.findtext("staves"):
            self._staff_count = fields.integer(staves, "staves", 0, fields.MAX_STAVES) or 1
        for element in attributes:
            if element.tag == "divisions":
                self._divisions(element)
            elif element.tag == "time":
                self._time(element)
            elif element.tag == "key":
                self._key(element, now)
            elif element.tag == "clef":
                self._clef(element, now)
            elif element.tag == "transpose":
                change = fields.transposition(element), fields.doubling(element)
                staves_meant = self._staves(element, fields.MAX_STAVES)
                self._changes.append((now, dict.fromkeys(staves_meant, change)))
                self.annotations.harmony.transposition = change[0].fifths if change[0] else 0
            elif element.tag == "measure-style":
                self._style(element)

    def _time(self, time: Element) -> None:
        if fields.is_blank_meter(time):
            self.has_meter, self.blank_meter = False, True
            message = "a time signature has a 0, so the metre is taken from the bars or other parts"
            self._builder.warn(message, "correct the signature if the beats are wrong")
        elif meter := fields.time_signature(time):
            self.meter, self.has_meter, self.blank_meter = meter, True, False

    def _key(self, key: Element, now: int) -> None:
        if fifths := key.findtext("fifths"):
            sharps = fields.integer(fifths, "fifths", -14, 14)
            mode = key.findtext("mode", "").strip().lower()
            declared = None if mode in ("", "none") else mode
            for staff in self._staves(key, self._staff_count):
                self._builder.add_key(KeySignature(now, staff, sharps, declared))
            tonal = mode in ("major", "minor")
            self.annotations.harmony.signature = (sharps, mode) if tonal else None

    def _style(self, style: Element) -> None:
        if (slash := style.find("slash")) is not None:
            spared = {voice.text or "" for voice in slash.findall("except-voice")}
            for staff in self._staves(style, self._staff_count):
                self._slashed.pop(staff, None)
                if slash.get("type") == "start":
                    self._slashed[staff] = spared
        if (sign := style.find("measure-repeat")) is not None:
            self.repeats_bars = sign.get("type") == "start"
        if bars := style.findtext("multiple-rest"):
            self._extent.rest_bars = fields.integer(bars, "multiple-rest", 0, 10_000)

    def _divisions(self, element: Element) -> None:
        divisions = fields.decimal(element.text, "divisions")
        if divisions <= 0:
            raise NotationError("<divisions> must be greater than 0", fields.HINT)
        self._division = int(self._builder.resolution / divisions)
        self._lengths.clear()

    def _clef(self, element: Element, now: int) -> None:
        [staff] = self._staves(element, 1)
        self._percussion.discard(staff)
        if sign := fields.clef_sign(element):
            self._builder.clefs.append(Clef(now, staff, *sign))
            if sign[0] == "percussion":
                self._percussion.add(staff)

    def _staves(self, element: Element, count: int) -> list[int]:
        """Return the staff that an attribute names, or else the first `count` of the part."""
        if number := element.get("number"):
            staff = fields.integer(number, "staff", 1, fields.MAX_STAVES)
            return [self._builder.staff(self._part, staff)]
        return [self._builder.staff(self._part, n + 1) for n in range(count)]

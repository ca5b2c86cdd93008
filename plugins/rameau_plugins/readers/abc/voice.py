"""One voice of an ABC tune: its time, and what is in force in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from rameau import (
    Annotation,
    Clef,
    Interval,
    KeySignature,
    Meter,
    Pitch,
    Place,
    Value,
    Written,
    reading,
)
from rameau.reading import Accidentals, BarSplitter, NotationError, ScoreBuilder, parse_int
from rameau_plugins.readers.abc import fields
from rameau_plugins.readers.abc.lyrics import Underlay
from rameau_plugins.readers.abc.text import annotation, decoded


class NoteToken(NamedTuple):
    """A note as it is typed, with its length in units."""

    accidental: int | None
    name: str
    length: Fraction
    tied: bool


@dataclass
class _Tuplet:
    actual: int
    normal: int
    remaining: int


@dataclass
class VoiceReader:
    builder: ScoreBuilder
    part: int
    unit: Fraction
    splitter: BarSplitter = field(default_factory=BarSplitter)
    accidentals: Accidentals = field(default_factory=Accidentals)
    now: int = 0
    metered: bool = False
    """False in free metre."""
    ever_metered: bool = False
    line_ends: dict[int, Meter] = field(default_factory=dict)
    """Where lines of music end inside a bar, and the metre after each."""
    fermata: bool = False
    """This and `slur_starts` are signs that wait for the next note."""
    slur_starts: int = 0
    _tuplets: list[_Tuplet] = field(default_factory=list)
    _last: range = range(0)
    """The heads of the latest note or chord, in the builder."""
    _tied: dict[tuple[str, int], Pitch] = field(default_factory=dict)
    _before_endings: range = range(0)
    """The heads of the note or chord before the latest first ending."""
    _layer: int = 0
    _furthest: int = 0
    _octaves: int = 0
    _clef_octaves: int = 0
    _percussion: bool = False
    _transposition: Interval | None = None

    def __post_init__(self) -> None:
        self.underlay = Underlay(self.builder)
        self._staff = self.builder.staff(self.part)
        self._voice = self.builder.voice(self.part, 0)

    @property
    def bar_is_full(self) -> bool:
        """Whether the notes since the last bar line fill the metre exactly."""
        length = self.now - self.splitter.bar_start
        return self.metered and length == reading.fine_ticks(self.splitter.meter.length)

    def set_meter(self, meter: Meter | None) -> None:
        self.metered = meter is not None
        if meter:
            self.ever_metered = True
            self.splitter.set_meter(meter, self.now)
            if self.now in self.line_ends:
                self.line_ends[self.now] = meter

    def set_key(self, text: str) -> None:
        if key := fields.key(text):
            self.accidentals.signature = key.signature
            self.accidentals.new_bar()
            signature = KeySignature(self.now, self._staff, key.sharps, key.mode, key.tonic)
            self.builder.add_key(signature)
        self.set_options(text)

    def set_options(self, text: str) -> None:
        """Apply the options of a field. A clef marked `-8` moves the notes, as does `octave=`."""
        options = fields.options(text)
        if name := options.get("name"):
            self.builder.parts[self.part] = decoded(name.replace("\\n", " "))
        if clef := fields.clef(text):
            self.builder.clefs.append(Clef(self.now, self._staff, *clef))
            self._percussion, self._clef_octaves = clef[0] == "percussion", clef[2]
        if "octave" in options:
            self._octaves = parse_int(options["octave"], "octave=", -4, 4)
        if "transpose" in options:
            semitones = parse_int(options["transpose"], "transpose=", -60, 60)
            self._transposition = reading.transposition_of(None, semitones)
        if options.keys() & {"shift", "sound", "score", "instrument"}:
            raise NotationError("this kind of transposition is not read", "use transpose= instead")

    def begin_tuplet(self, actual: int, normal: int, notes: int) -> None:
        """Begin a tuplet; 0 is an omitted number. What `(5` and `(7` mean depends on the metre."""
        compound = self.splitter.meter.beats != self.splitter.meter.numerator
        usual = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}.get(actual, 3 if compound else 2)
        if not actual or len(self._tuplets) > 8:
            raise NotationError("this is no possible tuplet", "write one such as (3 or (3:2:2")
        self._tuplets.append(_Tuplet(actual, normal or usual, notes or actual))

    def add(self, symbols: Sequence[NoteToken], scale: Fraction, place: Place) -> None:
        """Add a note, rest or chord, and advance by its first length. `x` is an invisible rest."""
        actual = normal = 1
        if self._tuplets:
            for tuplet in self._tuplets:
                actual, normal = actual * tuplet.actual, normal * tuplet.normal
                tuplet.remaining -= 1
            self._tuplets = [tuplet for tuplet in self._tuplets if tuplet.remaining]
        written = self.builder.written
        first, lengths = len(written), []
        for symbol in symbols:
            above = symbol.length.numerator * scale.numerator * self.unit.numerator
            below = symbol.length.denominator * scale.denominator * self.unit.denominator
            length, value = reading.ticks_and_value(above, below, actual, normal)
            lengths.append(length)
            self._write(symbol, length, value, place)
        if len(written) > first and written[first].pitch:
            self.underlay.notes.append(first)
        self._follow(range(first, len(written)))
        self.fermata, self.slur_starts = False, 0
        self.now += lengths[0]

    def add_grace(self, symbol: NoteToken, place: Place) -> None:
        if not self._percussion:
            pitch, value = self._pitch(symbol), reading.value_of(symbol.length / 2)
            head = Written(self.now, self.now, pitch, self._voice, self._staff, value, place)
            self.builder.written.append(head._replace(transposition=self._transposition))

    def annotate(self, text: str, place: Place) -> None:
        """Add the chord symbol or words that stand in quotes before the next note."""
        kind, words = annotation(text)
        if words:
            self.builder.annotations.append(Annotation(self.now, self._staff, kind, words, place))

    def end_line(self) -> None:
        if self.metered and self.now > self.splitter.bar_start and not self._layer:
            self.line_ends[self.now] = self.splitter.meter

    def wait_until(self, tick: int) -> None:
        """Be silent up to `tick`, if the voice is between two bars and has not come so far."""
        if self.now == self.splitter.bar_start < tick:
            self.now = tick
            self.splitter.add_barline(tick)

    def rest_for_bars(self, bars: int, place: Place) -> None:
        rest = NoteToken(None, "z", Fraction(1), False)
        length = reading.fine_ticks(self.splitter.meter.length)
        for count in range(bars):
            if count:
                self.splitter.add_barline(self.now)
            self._write(rest, length, None, place)
            self.now += length

    def tie(self) -> None:
        for index in self._last:
            head = self.builder.written[index]
            self.builder.written[index] = head._replace(tie_start=bool(head.pitch))
            self._note_tie(self.builder.written[index])

    def end_slur(self) -> None:
        for index in self._last[:1]:
            head = self.builder.written[index]
            self.builder.written[index] = head._replace(slur_stops=head.slur_stops + 1)

    def overlay(self) -> None:
        """Go back to the start of the bar for a further voice on the staff, as `&` asks."""
        self._furthest = max(self._furthest, self.now)
        self.now, self._layer = self.splitter.bar_start, self._layer + 1
        self._voice = self.builder.voice(self.part, self._layer)

    def bar_line(self, sign: str) -> None:
        if sign == ":" and self.now > self.splitter.bar_start:
            return  # The dots of a repeat sign, parted from its line.
        if self._layer:
            self.now, self._layer = max(self._furthest, self.now), 0
            self._voice = self.builder.voice(self.part, 0)
        self.underlay.new_bar()
        self.accidentals.new_bar()
        closes, opens = sign.startswith(":") and sign != ":", sign.endswith(":")
        style = {"[|]": "none", ".|": "dashed", "|]": "final"}.get(sign)
        style = style or ("double" if len(sign.strip(":")) > 1 else None)
        self.splitter.add_barline(self.now, None, closes, opens, style)
        if closes or opens or style in ("double", "final"):
            self.splitter.set_endings((), self.now)

    def begin_ending(self, passes: tuple[int, ...]) -> None:
        """Begin an ending. A later one takes up the ties of the note before the first."""
        self.splitter.add_barline(self.now)
        self.splitter.set_endings(passes, self.now)
        if 1 in passes:
            self._before_endings = self._last
        else:
            self._follow(self._before_endings)

    def finish(self) -> None:
        if self._tuplets:
            raise NotationError("the tune breaks off inside a tuplet", "complete the tuplet")
        self.bar_line("|")

    def _follow(self, heads: range) -> None:
        self._last, self._tied = heads, {}
        for index in heads:
            self._note_tie(self.builder.written[index])

    def _note_tie(self, head: Written) -> None:
        if head.tie_start and head.pitch:
            self._tied[head.pitch.pitch_class.letter, head.pitch.octave] = head.pitch

    def _pitch(self, symbol: NoteToken) -> Pitch:
        """Return the pitch of a note. A tie carries its accidental over the bar line."""
        letter, octave = fields.letter_and_octave(symbol.name)
        octave += self._octaves + self._clef_octaves
        if symbol.accidental is None and (letter, octave) in self._tied:
            return self._tied[letter, octave]
        return self.accidentals.pitch(letter, symbol.accidental, octave)

    def _write(self, symbol: NoteToken, length: int, value: Value | None, place: Place) -> None:
        if symbol.name == "x" or self._percussion:
            return
        pitch = None if symbol.name == "z" else self._pitch(symbol)
        head = Written(
            self.now,
            self.now + length,
            pitch,
            self._voice,
            self._staff,
            value,
            place,
            tie_start=symbol.tied and bool(pitch),
            tie_stop=bool(self._tied) and pitch in self._tied.values(),
            fermata=self.fermata,
            slur_starts=self.slur_starts,
            transposition=self._transposition,
        )
        self.slur_starts = 0
        self.builder.written.append(head)

"""One ABC tune, read a line at a time. Every character must mean something."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from rameau import Meter, Place, reading
from rameau.reading import NotationError, ScoreBuilder, parse_int, quoted
from rameau_plugins.readers.abc import fields
from rameau_plugins.readers.abc.information import Information, without_stray_bracket
from rameau_plugins.readers.abc.line_ends import split_at_line_ends
from rameau_plugins.readers.abc.tokens import BROKEN_RHYTHM, HINT, SIGN, TOKEN, notes_in
from rameau_plugins.readers.abc.tunebook import FIELD
from rameau_plugins.readers.abc.voice import NoteToken, VoiceReader

_SCOPES: dict[str, reading.AccidentalScope] = {"not": "not", "octave": "octave", "pitch": "pitch"}
_MAX_FIELD = 1000
_ONE = Fraction(1)


class TuneReader:
    def __init__(self, path: Path) -> None:
        self.place = Place(path)
        """The place of the token being read."""
        self._builder = ScoreBuilder(path)
        self._information = Information()
        self._meter: Meter | None = None
        self._unit: Fraction | None = None
        self._key: str | None = None
        self._scope: reading.AccidentalScope = "pitch"
        self._strict = False
        """Whether the file declares version 2.1 or later."""
        self._redefined = {"H": "!fermata!"}
        self._declared: dict[str, str] = {}
        self._voices: dict[str, VoiceReader] = {}
        self._current: VoiceReader | None = None
        self._carried: Fraction | None = None
        """What a `>` or `<` leaves for the note after it."""
        self._stray: tuple[str, Place] | None = None
        """A sign in this bar that means nothing where it stands."""
        self._words: tuple[str, list[str], Place] | None = None
        """The letter, lines and place of a `w:` or `s:` field that may yet be continued."""
        self._new_part = False
        """Whether a `P:` field has come since the last note."""
        self._part_start = 0
        self._only_fields = True
        self._closed = False
        self._open_lines = 0
        """How many lines of music have ended without a bar line."""
        self._rested = 0

    @property
    def size(self) -> tuple[int, int]:
        """How many notes and rests, and how many bars, have been read."""
        bars = max((len(voice.splitter.measures) for voice in self._voices.values()), default=0)
        return len(self._builder.written), bars

    @property
    def is_only_listed(self) -> bool:
        """Whether the tune has a header and no music, which the standard allows."""
        return self._key is not None and self._only_fields

    def read(self, line: str, number: int) -> None:
        self.place = Place(self._builder.path, number, 1)
        field = FIELD.match(line)
        if self._words:
            letter, lines, _ = self._words
            continued = "+" + letter if lines[-1].endswith("\\") else "+"
            if field and field[1] in continued:
                lines.append(field[2].strip())
                return
            self._set_words()
        if field:
            self._field(field[1], field[2].strip())
            return
        self._only_fields = False
        if self._key is None:
            message = "this line of the header is no field, and is passed over"
            self._builder.warn(message, "notes belong after the K: line", self.place)
        else:
            self._music(line, number)

    def finish(self, file_header: Information, last: bool) -> ScoreBuilder:
        """Return the filled builder. Only the `last` tune of a file can have been cut short."""
        if self._key is None:
            raise NotationError("the tune has no K: line", "end its header with one, such as K:C")
        if self._carried:
            raise NotationError("the tune breaks off after > or <", "add the note that follows")
        self._set_words()
        self._settle_stray()
        builder, voices = self._builder, self._voices.values()
        for voice in voices:
            voice.finish()
        builder.merge_bars({f"voice {n}": v.splitter for n, v in self._voices.items()})
        if not any(head.pitch for head in builder.written):
            raise NotationError("the tune has no pitched notes", "check that it was saved whole")
        if ends := {tick: meter for voice in voices for tick, meter in voice.line_ends.items()}:
            builder.measures = split_at_line_ends(builder.measures, ends)
        if last and not self._closed and self._open_lines <= 1:
            builder.warn("the tune ends without a bar line", "check that it is whole", self.place)
        if builder.annotations:  # Words after the last note, such as "D.C.", go with that note.
            end = max(voice.now for voice in voices)
            final = max((head.start for head in builder.written if not head.grace), default=0)
            builder.annotations = [
                a if a.start < end else a._replace(start=final) for a in builder.annotations
            ]
        builder.mark_tuplets()
        self._information.describe(builder, file_header)
        if not any(voice.ever_metered for voice in voices):
            builder.describe("time signature", "none")
        return builder

    @property
    def _voice(self) -> VoiceReader:
        return self._current or self._select(next(iter(self._declared), "1"))

    def _select(self, name: str) -> VoiceReader:
        if name not in self._voices:
            self._declare(name, "")
            part = list(self._declared).index(name)
            voice = VoiceReader(self._builder, part, self._unit or _default_unit(self._meter))
            self._builder.parts[voice.part] = None if name.isdigit() else name
            voice.accidentals.scope = self._scope
            voice.set_meter(self._meter)
            voice.set_options("treble")
            voice.set_key(self._key or "")
            voice.set_options(self._declared[name])
            self._voices[name] = voice
        voice = self._current = self._voices[name]
        if self._new_part:
            # P: before the first V: begins a part for all voices, even those that were silent.
            is_first = voice is next(iter(self._voices.values()))
            self._part_start = voice.splitter.bar_start if is_first else 0
            self._new_part = False
        voice.wait_until(self._part_start)
        return voice

    def _declare(self, name: str, options: str) -> None:
        self._declared[name] = options or self._declared.get(name, "")
        if len(self._declared) > reading.MAX_PARTS:
            raise NotationError(f"there are more than {reading.MAX_PARTS} voices", "split the tune")

    def _field(self, letter: str, text: str) -> None:
        in_body = self._key is not None
        if not (in_body and letter in "PQ"):
            self._information.add(letter, text)
        if letter in "KLM":
            self._setting(letter, without_stray_bracket(text[:_MAX_FIELD]))
        elif letter == "V":
            name, options = [*text[:_MAX_FIELD].split(maxsplit=1), "", ""][:2]
            if in_body:
                self._select(name or "1").set_options(options)
            else:
                self._declare(name or "1", options)
        elif letter in "ws" and in_body:
            self._words = letter, [text], self.place
        elif letter == "P":
            self._new_part = True
        elif letter == "U":
            symbol, _, meaning = text[:_MAX_FIELD].partition("=")
            self._redefined[symbol.strip()] = meaning.strip()
        elif letter == "I":
            self._instruction(text)
        elif letter == "m":
            raise NotationError("macros (m:) are not read", "write their notes out")

    def _instruction(self, text: str) -> None:
        if text.startswith("propagate-accidentals"):
            self._scope = _SCOPES.get(text.split()[-1], self._scope)
            for voice in self._voices.values():
                voice.accidentals.scope = self._scope
        elif text.startswith("abc-version"):
            self._strict = text.split()[-1] >= "2.1"

    def _setting(self, letter: str, text: str) -> None:
        """Apply a K:, L: or M: field to the current voice, or to all if none has begun."""
        voice = self._current
        if letter == "K":
            self._set_key(text)
        elif letter == "M" and voice:
            voice.set_meter(fields.time_signature(text))
        elif letter == "M":
            self._meter = fields.time_signature(text)
        elif voice:
            voice.unit = fields.unit_length(text)
        else:
            self._unit = fields.unit_length(text)

    def _set_key(self, text: str) -> None:
        key = fields.key(text)
        for word in key.unknown if key else ():
            message = f"{quoted(word)} is no known mode or clef, and is passed over"
            self._builder.warn(message, "check the spelling of the K: field", self.place)
        if self._current:
            self._current.set_key(text)
        else:
            self._key = text if key else f"{self._key or ''} {text}"[-_MAX_FIELD:]
            self._unit = self._unit or _default_unit(self._meter)  # No later metre changes it.

    def _set_words(self) -> None:
        if self._words:
            (letter, lines, place), self._words = self._words, None
            text = " ".join(line.removesuffix("\\") for line in lines)
            if letter == "w":
                self._voice.underlay.add_verse(text, place, self._strict)
            else:
                self._voice.underlay.add_symbols(text, place)

    def _music(self, line: str, number: int) -> None:
        path, at = self._builder.path, 0
        while at < len(line):
            token = TOKEN.match(line, at)
            if not token or token.lastgroup != "space":
                self.place = Place(path, number, at + 1)
                if not token:
                    raise NotationError(f"{quoted(line[at:])} cannot be read as music", HINT)
                self._token(token)
            at = token.end()
        reading.check_size(self.place, notes=len(self._builder.written))
        if voice := self._current:
            voice.end_line()
            voice.underlay.end_line(continued=line.endswith("\\"))
            self._open_lines += not self._closed

    def _token(self, token: re.Match[str]) -> None:
        kind, text = token.lastgroup, token[0]
        if kind == "note":
            self._add_notes(notes_in(text), _ONE, token)
        elif kind == "sign":
            self._sign(text)
        elif kind == "chord":
            self._chord(token)
        elif kind == "grace":
            self._graces(text)
        elif kind == "field":
            self._field(text[1], text[3:-1].strip())
        elif kind == "broken":
            if not self._carried:
                raise NotationError(f'"{text}" does not follow a note', "put it between two notes")
        elif kind == "reserved":
            self._pass_over(text, self.place)
        elif kind == "stray":
            self._stray = self._stray or (text, self.place)
        elif kind == "long_overlay":
            message = f"a voice overlay of several bars ({text}) is not read"
            raise NotationError(message, "write & in each bar, or give the voice a V: field")
        else:
            self._timing(kind, text)

    def _settle_stray(self) -> None:
        """Pass over a stray digit, slash or bracket if the bar is full without it. Else raise."""
        if self._stray:
            (text, place), self._stray = self._stray, None
            if not self._voice.bar_is_full:
                self.place = place
                raise NotationError(f"{quoted(text)} cannot be read as music", HINT)
            self._pass_over(text, place)

    def _pass_over(self, text: str, place: Place) -> None:
        message = f"{quoted(text)} means nothing here, and is passed over"
        self._builder.warn(message, "check this bar for a typing slip", place)

    def _timing(self, kind: str | None, text: str) -> None:
        voice = self._voice
        if kind == "bar":
            self._settle_stray()
            voice.bar_line(text)
            reading.check_size(self.place, bars=len(voice.splitter.measures))
            self._closed = True
        elif kind == "ending":
            voice.begin_ending(reading.parse_endings(text))
        elif kind == "bars":
            bars = parse_int(text[1:] or "1", "Z", 1, 10_000)
            self._rested += bars
            reading.check_size(self.place, bars=self._rested)
            voice.rest_for_bars(bars, self.place)
        else:
            numbers = [parse_int(n or "0", "a tuplet", 0, 199) for n in f"{text[1:]}::".split(":")]
            voice.begin_tuplet(*numbers[:3])

    def _graces(self, text: str) -> None:
        for symbol in notes_in(text[1:-1].lstrip("/").replace("[", "").replace("]", "")):
            if symbol.name not in "zx":
                self._voice.add_grace(symbol, self.place)

    def _chord(self, token: re.Match[str]) -> None:
        members = token["members"] or token["old"] or ""
        for sign in SIGN.findall(members):
            self._sign(sign)
        self._add_notes(notes_in(members), fields.multiplier(token["scale"]), token)
        if token["tied"]:
            self._voice.tie()

    def _add_notes(
        self, symbols: Sequence[NoteToken], scale: Fraction, token: re.Match[str]
    ) -> None:
        """Add a note or chord. `A>B` dots the first and halves the second; `A<B` the reverse."""
        if not symbols:
            raise NotationError("the chord is empty", HINT)
        if self._carried:
            scale, self._carried = scale * self._carried, None
        if broken := BROKEN_RHYTHM.match(token.string, token.end()):
            short = Fraction(1, 2 ** len(broken[1]))
            first, self._carried = (2 - short, short) if ">" in broken[1] else (short, 2 - short)
            scale *= first
        self._voice.add(symbols, scale, self.place)
        self._closed = self._new_part = False

    def _sign(self, text: str) -> None:
        voice = self._voice
        if text == "-":
            voice.tie()
        elif text == "(":
            voice.slur_starts += 1
        elif text == ")":
            voice.end_slur()
        elif text == "&":
            voice.overlay()
        elif (meaning := self._redefined.get(text, text)).startswith('"'):
            voice.annotate(meaning[1:-1], self.place)
        elif "fermata" in meaning:
            voice.fermata = True


def _default_unit(meter: Meter | None) -> Fraction:
    """Return the unit note length, in quarter notes, of a tune with no `L:` field."""
    return Fraction(1, 4 if meter and meter.length < 3 else 2)

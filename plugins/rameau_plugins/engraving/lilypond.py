"""Write an annotated score in LilyPond 2.24, with absolute pitches and a line for each bar."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import groupby, pairwise

from rameau import AnalysedPiece, Bar, Clef, Pitch, PitchClass, Value
from rameau.reading import mark
from rameau.theory import bar_ticks
from rameau_plugins.engraving.events import Event, Tone
from rameau_plugins.engraving.layout import Layout
from rameau_plugins.engraving.lettering import Lettering
from rameau_plugins.engraving.lilypond_syntax import duration, indented, note_name, string
from rameau_plugins.engraving.lilypond_words import chord_names, figured_bass, verses
from rameau_plugins.engraving.markup import printable
from rameau_plugins.engraving.numerals import Entry, Run, rows_of

_CLEFS = {
    "G": ["french", "treble"],
    "C": ["soprano", "mezzosoprano", "alto", "tenor", "baritone"],
    "F": ["", "", "varbaritone", "bass", "subbass"],
}
_BARLINES = {"double": "||", "final": "|.", "dashed": "!", "none": ""}
_STEMS = {True: (r"\voiceOne", r"\voiceThree"), False: (r"\voiceTwo", r"\voiceFour")}
_COLOURS = {"grave": "#red", "slight": "#(rgb-color 0.7 0.42 0)"}
_MIDDLE_C = Pitch.of("C", 0, 4)
_SPACES_AN_EM = 2.4
_SETTINGS = r"""  \layout {
    \context { \Voice autoBeaming = ##f }
    \context {
      \Lyrics
      \override LyricHyphen.minimum-distance = #1
      \override LyricSpace.minimum-distance = #1.2
      \override VerticalAxisGroup.nonstaff-relatedstaff-spacing.padding = #1.2
      \override VerticalAxisGroup.nonstaff-nonstaff-spacing.padding = #0.8
      \override InstrumentName.font-size = #-2
    }
    \context { \FiguredBass \override VerticalAxisGroup.nonstaff-nonstaff-spacing.padding = #1 }
    \context { \Score \override SpacingSpanner.spacing-increment = #1.7 }
    \context { \PianoStaff \override StaffGrouper.staff-staff-spacing.padding = #2 }
    short-indent = 14\mm
  }"""


def as_lilypond(pieces: Sequence[AnalysedPiece]) -> str:
    [music] = pieces
    piece, layout = music.piece, Layout(music.piece)
    tags = {"title": piece.title, "composer": piece.composer}
    header = [f"  {tag} = {string(text)}" for tag, text in tags.items() if text]
    lines = [r'\version "2.24.0"', "", r"\header {", *header, "  tagline = ##f", "}", ""]
    indent = max([15, *(2 * len(stave.label) for stave in layout.staves if layout.parts[1:])])
    lines += [rf"\paper {{ indent = {min(indent, 60)}\mm system-system-spacing.padding = #4 }}", ""]
    body = _Staves(layout).lines()
    for source, entries in rows_of(music):
        names = f"instrumentName = {string(source)} shortInstrumentName = {string(source)}"
        labels = ((entry.start, entry.end, _label(entry)) for entry in entries)
        body += _row(layout, labels, names)
    lines += [r"\score {", "  <<", *indented(body, 4), "  >>", *_SETTINGS.split("\n"), "}", ""]
    return "\n".join([f"% {mark(printable(', '.join(music.analyses)), lines)}", *lines])


def _ties(tone: Tone) -> str:
    return (r"\repeatTie" if tone.resumes else "") + ("~" if tone.tied_to else "")


def _pitch(pitch: Pitch) -> str:
    return note_name(pitch.pitch_class) + "'" * (pitch.octave - 3) + "," * (3 - pitch.octave)


def _value(value: Value) -> str:
    base = {8: r"\breve", 16: r"\longa"}.get(int(value.base)) or str(int(4 / value.base))
    return base + "." * value.dots


def _clef(clef: Clef) -> str:
    names = [*_CLEFS[clef.sign], *[""] * 5]
    name = names[clef.line - 1] or ("treble" if clef.sign == "G" else "bass")
    if clef.octaves:
        name += f"{'^' if clef.octaves > 0 else '_'}{7 * abs(clef.octaves) + 1}"
    return rf'\clef "{name}"'


def _label(entry: Entry) -> str:
    lettering = Lettering.of(entry)
    colour = rf"\with-color {_COLOURS[entry.mark]} " if entry.mark else ""
    hang = rf"\once \override LyricText.X-offset = #{0.6 - _SPACES_AN_EM * lettering.before:.1f} "
    runs = " ".join(map(_run, lettering.runs)) or '""'
    markup = rf"\markup {colour}\concat {{ {runs} }}"
    return hang + markup if lettering.centred else markup


def _run(run: Run) -> str:
    if run.kind == "figures":
        figures = " ".join(map(string, filter(None, [run.text, run.lower])))
        column = rf"\override #'(baseline-skip . 1.3) \column {{ {figures} }}"
        return rf"\raise #0.9 \fontsize #-4 {column}"
    text, gap = string(run.text), r" \hspace #0.4 "
    if run.kind == "key":
        return rf"\bold {text}{gap}"
    return text if run.text == run.text.strip() else f"{gap}{text}{gap}"


def _row(layout: Layout, labels: Iterable[tuple[int, int, str]], names: str) -> Iterator[str]:
    yield rf"\new Lyrics \with {{ {names} \override LyricText.self-alignment-X = #LEFT }}"
    yield r"\lyricmode {"
    now = 0
    for start, end, text in labels:
        skip = rf"\skip {duration(layout, start - now)} " if start > now else ""
        yield f"  {skip}{text}{duration(layout, end - start)}"
        now = end
    yield "}"


class _Staves:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.events: dict[int, dict[int, list[Event]]] = {}
        """By line and bar."""
        self.home_staves: dict[int, int] = {}
        for index, layers in enumerate(layout.layers):
            for line, staff, events in layers:
                self.events.setdefault(line, {})[index] = events
                self.home_staves.setdefault(line, staff)
        following: Sequence[Bar | None] = [*layout.bars[1:], None]
        self.continued = [
            bool(after and after.lead and after.lead == bar.lead + bar.end - bar.start)
            for bar, after in zip(layout.bars, following, strict=True)
        ]
        """Whether each bar is only the first part of a split one."""
        self.grace_skips = [self._grace_time(index) for index in range(len(layout.bars))]

    def lines(self) -> list[str]:
        staves, parts, lines = self.layout.staves, self.layout.parts, []
        for part in parts:
            label = staves[part[0]].label if len(parts) > 1 else ""
            name = rf"\with {{ instrumentName = {string(label)} }} " if label else ""
            if len(part) == 1:
                lines += indented(self._staff(part[0], name), 2)
            else:
                body = (line for staff in part for line in self._staff(staff, ""))
                lines += [rf"\new PianoStaff {name}<<", *indented(body, 2), ">>"]
        return [r"\new ChoirStaff <<", *lines, ">>"] if len(parts) == len(staves) > 1 else lines

    def _staff(self, staff: int, name: str) -> Iterator[str]:
        layout = self.layout
        lines = sorted(line for line, home in self.home_staves.items() if home == staff)
        yield from chord_names(layout, staff)
        yield rf'\new Staff = "{staff + 1}" {name}<<'
        yield from ("  {", *indented(self._signs(staff), 4), "  }")
        for line in lines:
            yield rf"  \new Voice = {string(self._voice_name(line))} {{"
            yield from (*indented(self._voice(line), 4), "  }")
        yield ">>"
        yield from figured_bass(layout, staff)
        for line in lines:
            yield from verses(list(self.events[line].values()), self._voice_name(line))

    def _voice_name(self, line: int) -> str:
        """Return a name for lyrics to follow. A voice's further lines are numbered."""
        voices = self.layout.voices
        name = self.layout.piece.voices[voices[line]].name
        earlier = voices[:line].count(voices[line])
        return f"{name} ({earlier + 1})" if earlier else name

    def _signs(self, staff: int) -> Iterator[str]:
        """Yield each bar's clefs and keys, and for the top staff also its meter and bar lines."""
        layout, stave = self.layout, self.layout.staves[staff]
        transpositions, signature = layout.transpositions(staff), None
        for index, bar in enumerate(layout.bars):
            words = [] if staff else list(self._timing(index))
            if stave.signature(bar.start) != signature:
                signature = stave.signature(bar.start)
                mode, fifths = ("minor", 3) if signature.mode == "minor" else ("major", 0)
                if index or signature.sharps or signature.mode:
                    words.append(
                        rf"\key {note_name(PitchClass(signature.sharps + fifths))} \{mode}"
                    )
            if index in transpositions:
                interval = transpositions[index]
                sounding = _MIDDLE_C + interval if interval else _MIDDLE_C
                words.append(rf"\transposition {_pitch(sounding)}")
            changes = stave.clef_changes(bar.start - 1, bar.end - 1)
            clefs = {clef.start: _clef(clef) for clef in changes}
            for start, end in pairwise(sorted({bar.start, *clefs, bar.end})):
                graces = self.grace_skips[index] if start == bar.start else ""
                skip = f"s{duration(layout, end - start)}"
                words += filter(None, [clefs.get(start), graces, skip])
            yield " ".join([*words, *([] if staff else self._barline(index))])

    def _grace_time(self, index: int) -> str:
        """Return a skip for a bar's opening grace notes. Without it, a staff's signs come twice."""
        start, layers = self.layout.bars[index].start, self.layout.layers[index]
        graces = ([e.value.length for e in x.events if e.end == start and e.value] for x in layers)
        longest = max(map(sum, graces), default=0)
        return rf"\grace s1*{longest / 4}" if longest else ""

    def _timing(self, index: int) -> Iterator[str]:
        layout, bar = self.layout, self.layout.bars[index]
        before = layout.bars[index - 1] if index else None
        if bar.endings != (before.endings if before else ()):
            label = string(", ".join(map(str, bar.endings)) + ".")
            commands = ["(volta #f)"] if before and before.endings else []
            commands += [f"(volta {label})"] if bar.endings else []
            yield rf"\set Score.repeatCommands = #'({' '.join(commands)})"
        if before and self.continued[index - 1]:
            return
        if not before or bar.meter != before.meter:
            style = "C" if bar.meter.symbol else "numbered"
            yield rf"\override Score.TimeSignature.style = #'{style} \time {bar.meter}"
        length = self._whole_length(index)
        expected = self._whole_length(index - 1) if before and bar.meter == before.meter else None
        if length != (expected or bar_ticks(bar.meter, layout.resolution)):
            whole = Fraction(length, 4 * layout.resolution)
            yield rf"\set Timing.measureLength = #(ly:make-moment {whole})"
        if bar.lead:
            yield rf"\partial {duration(layout, length - bar.lead)}"
        if bar.number != (before.number + 1 if before else int(not bar.lead)):
            yield rf"\set Score.currentBarNumber = #{bar.number + bool(bar.lead and not before)}"

    def _whole_length(self, index: int) -> int:
        """Return the ticks of a bar, with all parts of a split one. The last counts as full."""
        while self.continued[index]:
            index += 1
        bar = self.layout.bars[index]
        length, full = bar.lead + bar.end - bar.start, bar_ticks(bar.meter, self.layout.resolution)
        return max(length, full) if index == len(self.layout.bars) - 1 else length

    def _barline(self, index: int) -> Iterator[str]:
        bar, *after = self.layout.bars[index : index + 2]
        repeats = bar.repeat_end, bool(after and after[0].repeat_start)
        sign = {(True, True): ":|.|:", (True, False): ":|.", (False, True): ".|:"}.get(repeats)
        sign = sign or _BARLINES.get(bar.barline or ("" if after else "final"))
        if bar.endings and not after:
            yield r"\set Score.repeatCommands = #'((volta #f))"
        if sign is not None:
            yield rf'\bar "{sign}"'

    def _voice(self, line: int) -> Iterator[str]:
        layout, staff, stems = self.layout, self.home_staves[line], r"\oneVoice"
        direction = cache(partial(self._stems, line))
        for index, bar in enumerate(layout.bars[: max(self.events[line]) + 1]):
            events = self.events[line].get(index)
            words = [f"s{duration(layout, bar.end - bar.start)}"] if events is None else []
            for grace, run in groupby(events or (), lambda event: event.grace):
                notes = []
                for event in run:
                    if event.heads and event.staff != staff:
                        staff = event.staff
                        notes.append(rf'\change Staff = "{staff + 1}"')
                    if not grace and (wanted := direction(index, staff)) != stems:
                        notes.append(stems := wanted)
                    notes.append(self._event(event))
                words += [r"\grace {", *notes, "}"] if grace else notes
            check = not self.continued[index] and index < len(layout.bars) - 1
            yield " ".join(words) + (" |" if check else "")

    def _stems(self, line: int, index: int, staff: int) -> str:
        stems = self.layout.stems(staff, index)
        if line not in stems:
            return r"\oneVoice"
        alike = [other for other, up in stems.items() if up == stems[line]]
        return _STEMS[stems[line]][alike.index(line) % 2]

    def _event(self, event: Event) -> str:
        tones, value = event.tones, event.value
        if not value:
            text = f"R{duration(self.layout, event.end - event.start)}"
        elif len(tones) > 1:
            text = f"<{' '.join(_pitch(t.pitch) + _ties(t) for t in tones)}>{_value(value)}"
        elif tones:
            text = _pitch(tones[0].pitch) + _value(value) + _ties(tones[0])
        else:
            text = ("r" if event.heads else "s") + _value(value)
        text += r"\fermata" if event.fermata else ""
        text += {"begin": "[", "end": "]"}.get(event.beam or "", "")
        text += (")" if event.slur_from else "") + ("(" if event.slur_to else "")
        if event.opens_tuplet and event.tuplet:
            actual, normal = event.tuplet
            tuplet, scaled = rf"\tuplet {actual}/{normal}", rf"\scaleDurations {normal}/{actual}"
            text = f"{tuplet if event.numbered else scaled} {{ {text}"
        return text + " }" if event.closes_tuplet else text

"""The notes, clefs, keys and labels of one staff."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from fractions import Fraction
from typing import Any

from music21 import clef, expressions, harmony, instrument, key, roman, spanner

from rameau import Annotation, Clef, Interval, KeySignature, Pitch, Value, Written
from rameau.reading import (
    MAX_VERSES,
    NotationError,
    ScoreBuilder,
    check_duration,
    transposition_of,
    value_of,
)
from rameau_plugins.readers.streams.contents import Contents, Timed, is_label

_TIE_STARTS = "start", "continue"
_TIE_STOPS = "stop", "continue", "continue-let-ring"
_CLEF_SIGNS = "G", "F", "C", "TAB", "percussion"


class PartNotes:
    def __init__(self, builder: ScoreBuilder, contents: Contents, part: int, number: int) -> None:
        self._builder, self._contents, self._part, self._number = builder, contents, part, number
        self._staff = builder.staff(part, number)
        self._transpositions = self._instruments()
        self._changes = sorted(self._transpositions)
        slurs: list[Any] = [each for each in contents.spanners if isinstance(each, spanner.Slur)]
        self._slur_starts = Counter(id(slur.getFirst()) for slur in slurs)
        self._slur_stops = Counter(id(slur.getLast()) for slur in slurs)
        shifts: list[Any] = [each for each in contents.spanners if isinstance(each, spanner.Ottava)]
        self._octaves = {
            id(item): _interval(shift.interval())
            for shift in shifts
            if shift.transposing
            for item in _under(shift, contents)
        }
        self._lanes: dict[int, list[int]] = defaultdict(list)  # When each voice is free again.

    def read(self) -> None:
        """Add the staff's notes and signs to the builder."""
        for timed in sorted(self._contents.notes, key=_from_the_top):
            self._add_note(timed)
        for start, item, _ in self._contents.signs:
            self._add_sign(start, item)

    def _instruments(self) -> dict[int, Interval | None]:
        """Return by tick the interval from written to sounding pitch, as in `toSoundingPitch`."""
        found = {
            start: _interval(item.transposition)
            for start, item, _ in self._contents.signs
            if isinstance(item, instrument.Instrument)
        }
        part = self._contents.stream
        stated = (getattr(site, "atSoundingPitch", None) for site in (part, *part.sites.get()))
        sounding = next((each for each in stated if isinstance(each, bool)), None)
        if sounding is None and any(found.values()):
            message = "a transposing part does not say whether it is at sounding pitch"
            hint = "it is taken to be; if it is as written, set its atSoundingPitch to False"
            self._builder.warn(message, hint)
        return found if sounding is False else {}

    def _add_note(self, timed: Timed) -> None:
        start, item, end = timed.start, timed.item, timed.end
        check_duration(end - start, self._builder.resolution)
        hidden = item.hasStyleInformation and item.style.hideObjectOnPrint
        if item.isRest and (hidden or start == end):
            return
        members = item.notes if item.isChord or "PercussionChord" in item.classes else [item]
        heads = [each for each in members if each.isNote or each.isRest]
        if len(heads) < len(members):
            self._builder.warn("unpitched notes are not analysed", "give them pitches if they have")
        index = bisect_right(self._changes, start)
        written = Written(
            start,
            end,
            None,
            self._voice(timed),
            self._staff,
            _value(item.duration),
            fermata=any(isinstance(each, expressions.Fermata) for each in item.expressions),
            slur_starts=self._slur_starts[id(item)],
            slur_stops=self._slur_stops[id(item)],
            transposition=self._transpositions[self._changes[index - 1]] if index else None,
            lyrics=_syllables(item),
        )
        for head in heads:
            if head.isNote:
                pitch, shift = _pitch(head.pitch, item), self._octaves.get(id(item))
                tie = head.tie.type if head.tie else None
                written = written._replace(
                    pitch=pitch + shift if shift else pitch,
                    tie_start=tie in _TIE_STARTS,
                    tie_stop=tie in _TIE_STOPS,
                )
            self._builder.written.append(written)
            written = written._replace(lyrics=(), slur_starts=0, slur_stops=0)

    def _voice(self, timed: Timed) -> int:
        """Return a note's voice. One that overlaps another in its voice goes to a further one."""
        lanes, start, end = self._lanes[timed.voice], timed.start, timed.end
        lane = next((n for n, busy in enumerate(lanes) if busy <= start), len(lanes))
        lanes[lane : lane + 1] = [end]
        return self._builder.voice(self._part, self._number, timed.voice, lane)

    def _add_sign(self, start: int, item: Any) -> None:
        builder, staff = self._builder, self._staff
        if isinstance(item, clef.Clef) and item.sign in _CLEF_SIGNS:
            builder.clefs.append(Clef(start, staff, item.sign, item.line or 3, item.octaveChange))
        elif isinstance(item, key.KeySignature) and item.sharps is not None:
            mode = item.mode if isinstance(item, key.Key) else None
            builder.add_key(KeySignature(start, staff, int(item.sharps), mode))
        elif isinstance(item, expressions.TextExpression) and item.content:
            builder.annotations.append(Annotation(start, staff, "text", item.content.strip()))
        elif isinstance(item, roman.RomanNumeral):
            tonic = item.key.tonicPitchNameWithCase if isinstance(item.key, key.Key) else None
            text = f"{tonic}: {item.figure}" if tonic else item.figure
            builder.annotations.append(Annotation(start, staff, "numeral", text.replace("-", "b")))
        elif is_label(item) and item.figure:
            text = "N.C." if isinstance(item, harmony.NoChord) else item.figure
            builder.annotations.append(Annotation(start, staff, "symbol", _symbol(text)))


def _from_the_top(timed: Timed) -> tuple[int, bool, float]:
    """Return a sort key: by onset, grace notes first and in their order, and then by height."""
    lasts = bool(timed.item.duration.quarterLength)
    height = max((pitch.ps for pitch in timed.item.pitches), default=0) if lasts else 0
    return timed.start, lasts, -height


def _under(shift: Any, contents: Contents) -> list[Any]:
    """Return the notes from the first to the last that an octave sign names."""
    named = {id(item) for item in shift.getSpannedElements()}
    starts = [each.start for each in contents.notes if id(each.item) in named]
    return [n.item for n in contents.notes if starts and min(starts) <= n.start <= max(starts)]


def _pitch(pitch: Any, item: Any) -> Pitch:
    if not pitch.isTwelveTone():
        bar = f" in bar {item.measureNumber}" if item.measureNumber is not None else ""
        message = f"{pitch.nameWithOctave}{bar} is a microtone, which Rameau does not read"
        raise NotationError(message, "round it to a semitone")
    return Pitch.of(pitch.step, int(pitch.alter), pitch.implicitOctave)


def _interval(interval: Any) -> Interval | None:
    if interval is None:
        return None
    return transposition_of(interval.generic.staffDistance, int(interval.semitones))


def _value(duration: Any) -> Value | None:
    """Return the printed value. That of a length which takes tied notes is left to the engraver."""
    if duration.isGrace or not duration.quarterLength:
        printed = {"half": 2, "quarter": 1, "16th": 0.25, "32nd": 0.125}.get(duration.type, 0.5)
        return Value(Fraction(printed))
    actual = normal = 1
    for tuplet in duration.tuplets:
        actual, normal = actual * tuplet.numberNotesActual, normal * tuplet.numberNotesNormal
    value = value_of(Fraction(duration.quarterLength) * actual / normal)
    if value and actual != normal:
        return None if value.tuplet else value._replace(tuplet=(actual, normal))
    return value


def _syllables(item: Any) -> tuple[str, ...]:
    verses: dict[int, str] = {}
    for lyric in item.lyrics:
        if (text := " ".join((lyric.text or "").split())) and 0 < lyric.number <= MAX_VERSES:
            goes_on = lyric.syllabic in ("begin", "middle") and not text.endswith("-")
            verses.setdefault(lyric.number, f"{text}-" if goes_on else text)
    return tuple(verses.get(number, "") for number in range(1, max(verses, default=0) + 1))


def _symbol(figure: str) -> str:
    """Return a chord symbol with `b` for the flats that music21 writes as `-`."""
    return re.sub(r"(?<=[A-G])-+", lambda flats: "b" * len(flats[0]), figure)

"""Voices as a beginner types them, `E4 F#4/2 r/4`, turned into LilyPond; and the form's texts."""

import json
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction

from rameau import Key, RameauError
from rameau.commands import Draft, draft_text
from rameau_plugins.web.library import Entry

_NOTE = re.compile(
    r"(?:(?P<letter>[A-Ga-g])(?P<sign>##|bb|[#b♯♭])?(?P<octave>[0-8])?|[Rr])"
    r"(?:/(?P<value>1|2|4|8|16|32)(?P<dots>\.{0,2}))?(?P<marks>[~^]{0,2})"
)
_KEY = re.compile(r"([A-G])([#b♯♭]?) (major|minor)")
_METER = re.compile(r"([1-9]\d?) */ *(1|2|4|8|16)")
_SIGNS = str.maketrans({"#": "is", "♯": "is", "b": "es", "♭": "es"})
_LETTERS = "cdefgab"
_CLEFS = {"Soprano": "treble", "Alto": "treble", "Tenor": "bass", "Bass": "bass"}
_MIDDLES = {"Soprano": 34, "Alto": 30, "Tenor": 27, "Bass": 22}  # In steps above C0.
_HINT = "write notes such as G4, F#4/2, Bb3/8. or r/4, with spaces between them"

VOICES = tuple(_CLEFS)
_TONICS = {
    "major": "C G D A E B F# C# F Bb Eb Ab Db Gb",
    "minor": "A E B F# C# G# D# D G C F Bb Eb",
}
KEYS = tuple(f"{tonic} {mode}" for mode, tonics in _TONICS.items() for tonic in tonics.split())
EXAMPLE = {
    "key": "C major",
    "meter": "4/4",
    "pickup": "0",
    "Soprano": "E5 C5 D5 E5 | F5 E5 D5/2 | C5/1^",
    "Alto": "G4 A4 G4 G4 | A4 G4 G4 F4 | E4/1^",
    "Tenor": "C4 C4 B3 C4 | D4 C4 B3/2 | G3/1^",
    "Bass": "C3 F3 G3 C3 | F3 G3 G3/2 | C3/1^",
}
"""The fields of an exercise, as a new form has them."""


def fields_of(entry: Entry) -> dict[str, str]:
    """Return the fields that an exercise was typed in."""
    return dict(json.loads(entry.voices))


def numerals_of(draft: Draft | None) -> str:
    """Return the user's numerals as text. An analyzer's labels are never offered as theirs."""
    if not (draft and draft.is_checked):
        return ""
    if draft.typed or draft.cadences is not None or draft.phrase_marks:
        return draft.typed
    return "\n".join(re.findall(r"(?m)^m\d.*", draft_text(draft)))


def key_of(name: str) -> Key:
    """Return one of `KEYS` as a key."""
    tonic, mode = name.split()
    return Key.parse(tonic if mode == "major" else tonic.lower())


def as_lilypond(voices: Mapping[str, str], key: str, meter: str, pickup: str) -> str:
    """Return a LilyPond score with no typed text in it. `pickup` counts the metre's units."""
    tonic, time = _KEY.fullmatch(key), _METER.fullmatch(meter.strip())
    if not tonic:
        raise RameauError(f'"{key[:20]}" is not a key', hint="write it as in F# minor")
    if not time:
        raise RameauError(f'"{meter[:20]}" is not a metre', hint="write it as in 3/4")
    beats, unit = int(time[1]), int(time[2])
    lead = pickup.strip() or "0"
    if not (re.fullmatch(r"[0-9]{1,2}", lead) and int(lead) < beats):
        raise RameauError("the upbeat does not fit the bar", hint=f"give 0 to {beats - 1} beats")
    tonic_name = tonic[1].lower() + tonic[2].translate(_SIGNS)
    opening = rf"\key {tonic_name} \{tonic[3]} \time {beats}/{unit}"
    if int(lead):
        opening += rf" \partial {unit}*{int(lead)}"
    staves, lengths = [], {}
    for name in (name for name in VOICES if voices.get(name, "").strip()):
        notes = list(_notes(name, voices[name], Fraction(beats, unit), Fraction(int(lead), unit)))
        lengths[name] = unit * sum(length for _, length in notes)
        music = f"\\clef {_CLEFS[name]} {opening} {' '.join(text for text, _ in notes)}"
        staves.append(f'  \\new Staff \\new Voice = "{name}" {{ {music} }}')
    if not staves:
        raise RameauError("no notes have been typed", hint=_HINT)
    if len(set(lengths.values())) > 1:
        each = ", ".join(f"{name.lower()} {float(n):g}" for name, n in lengths.items())
        hint = "add the missing notes, or rests such as r/4"
        raise RameauError(f"the voices differ in length, in beats: {each}", hint=hint)
    return "\n".join([r'\version "2.24.0"', "<<", *staves, ">>", ""])


def _notes(
    voice: str, text: str, bar: Fraction, pickup: Fraction
) -> Iterator[tuple[str, Fraction]]:
    """Yield each note as LilyPond, with its length in whole notes.

    A note with no octave is put nearest to the note before it.
    """
    now, position, number, tied = -pickup, _MIDDLES[voice], 0, None
    for word in re.findall(r"\||[^\s|,]+", text):
        if word == "|":
            if now % bar:
                message = f"{voice}: the bar line after note {number} falls inside a bar"
                raise RameauError(message, hint="check the lengths before it, and the upbeat")
            continue
        number += 1
        if not (note := _NOTE.fullmatch(word)):
            raise RameauError(f'{voice}, note {number}: "{word[:20]}" is not a note', hint=_HINT)
        name, value, dots = "r", int(note["value"] or 4), note["dots"] or ""
        if letter := (note["letter"] or "").lower():
            step = _LETTERS.index(letter)
            nearest = position + (step - position + 3) % 7 - 3
            position = 7 * int(note["octave"]) + step if note["octave"] else nearest
            octave = position // 7 - 3
            name = letter + (note["sign"] or "").translate(_SIGNS) + "'" * octave + "," * -octave
        if tied not in (None, name):
            message = f"{voice}, note {number}: the tie before it comes from another pitch"
            raise RameauError(message, hint="a tie joins two equal notes; remove the ~")
        tied = name if "~" in note["marks"] else None
        marks = ("~" if tied else "") + (r"\fermata" if "^" in note["marks"] else "")
        length = (2 - Fraction(1, 2 ** len(dots))) / value
        now += length
        yield f"{name}{value}{dots}{marks}", length

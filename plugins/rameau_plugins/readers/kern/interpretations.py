"""What the `*` tokens of a kern spine say about its staff.

`*ITr` is passed over on purpose. Kern holds a transposing instrument at sounding pitch, and that
token only tells how its part would be printed.
"""

import re

from rameau import Clef, KeySignature, Meter, PitchClass
from rameau.reading import BarSplitter, ScoreBuilder, checked_meter, parse_bar_number
from rameau_plugins.readers.kern.spines import Track

_CLEF = re.compile(r"\*([om]?clef)([GFCX])(v*|\^*)([1-5]?)")
_CLEF_LINES = {"G": 2, "F": 4, "C": 3, "X": 3}
_SIGNATURE = re.compile(r"\*k\[((?:[a-g](?:#+|-+|n))*)\]")
_KEY = re.compile(r"\*([A-Ga-g](?:#{0,2}|-{0,2})):([a-z]*)")
_MODES = {
    name[:3]: name
    for name in ("ionian", "dorian", "phrygian", "lydian", "mixolydian", "aeolian", "locrian")
}
_METER = re.compile(r"\*M([0-9]{1,9}(?:\+[0-9]{1,9}){0,20})/([0-9]{1,9})(?:%([0-9]{1,9}))?")
_PLACE = re.compile(r"\*(part|staff)([0-9]{1,4})")
_MOVED = re.compile(r"\*Trd(-?[0-9]{1,3})c(-?[0-9]{1,3})")
_INSTRUMENT = re.compile(r"\*I([a-z]+)")

_NUMBER = re.compile(r"=+([0-9]+[a-z]?)")
_ENDING = re.compile(r"(.*?)([1-9])")
METER_SYMBOLS = {"*met(c)": "common", "*met(c|)": "cut"}


def time_signature(token: str) -> Meter | None:
    """Return a token's metre. The lower number is a kern duration: 3/0 is held as 6/1."""
    match = _METER.fullmatch(token)
    if not match:
        return None
    beats = sum(map(int, match[1].split("+"))) * int(match[3] or 1)
    unit = int(match[2])
    return checked_meter(beats, unit) if unit else checked_meter(beats * 2 ** len(match[2]), 1)


def describe_track(track: Track, token: str) -> None:
    if token.startswith('*I"'):
        track.name = track.name or token[3:].replace("\\n", " ")
    elif token.startswith("*I:"):
        track.name = track.name or token[3:].strip("[] ").title() or None
    elif match := _INSTRUMENT.fullmatch(token):
        track.instrument = track.instrument or match[1]
    elif match := _MOVED.fullmatch(token):
        track.moved = int(match[1]), int(match[2])
    elif match := _PLACE.fullmatch(token):
        if match[1] == "part":
            track.part = int(match[2])
        elif track.staff is None:
            track.staff = int(match[2])


class StaffSigns:
    """Adds clefs and key signatures to a builder. The key is a token of its own, such as `*g:`."""

    def __init__(self, builder: ScoreBuilder) -> None:
        self._builder = builder
        self._keys: dict[int, KeySignature] = {}

    def read(self, track: Track, token: str, now: int) -> None:
        staff = track.number
        if match := _CLEF.fullmatch(token):
            word, letter, shift, line = match.groups()
            sign = "percussion" if letter == "X" else letter
            octaves = shift.count("^") - shift.count("v")
            clef = Clef(now, staff, sign, int(line or _CLEF_LINES[letter]), octaves)
            track.first_clefs.setdefault(word, clef.name)
            if word == "clef":
                track.percussion = letter == "X"
                self._builder.clefs.append(clef)
        elif match := _SIGNATURE.fullmatch(token):
            sharps = match[1].count("#") - match[1].count("-")
            self._add(self._signature(staff, now)._replace(sharps=sharps))
        elif match := _KEY.fullmatch(token):
            mode = _MODES.get(match[2]) or ("major" if match[1].isupper() else "minor")
            tonic = PitchClass.parse(match[1].replace("-", "b"))
            self._add(self._signature(staff, now)._replace(mode=mode, tonic=tonic))

    def _signature(self, staff: int, now: int) -> KeySignature:
        """Return the signature in force, with the key only if that was declared at this moment."""
        last = self._keys.get(staff, KeySignature(now, staff, 0))
        return last if last.start == now else KeySignature(now, staff, last.sharps)

    def _add(self, signature: KeySignature) -> None:
        self._keys[signature.staff] = signature
        self._builder.keys.append(signature)


class Barlines(BarSplitter):
    _section = ""

    def section(self, name: str, now: int) -> None:
        """Begin a section. After `A`, those called `A1` and `A2` are its endings."""
        match = _ENDING.fullmatch(name[:100])
        if match and self._section and match[1] == self._section:
            self.set_endings((int(match[2]),), now)
        else:
            self._section = name
            self.set_endings((), now)

    def line(self, token: str, now: int) -> None:
        match = _NUMBER.match(token)
        number = parse_bar_number(match[1]) if match else None
        closes, opens = ":|" in token or ":!" in token, "|:" in token or "!:" in token
        self.add_barline(now, number, closes, opens, _style(token))


def _style(token: str) -> str | None:
    if token.startswith("==") or "|!" in token:
        return "final"
    return "double" if "||" in token else "none" if "-" in token else None

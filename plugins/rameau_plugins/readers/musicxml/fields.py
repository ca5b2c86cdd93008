"""The numbers, pitches and note values in MusicXML elements."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from xml.etree.ElementTree import Element

from rameau import Interval, Meter, Pitch, Value
from rameau.reading import NotationError, checked_meter, common_resolution, quoted, transposition_of

_DECIMAL = re.compile(r"[-+]?([0-9]{1,15}(\.[0-9]{0,20})?|\.[0-9]{1,20})")
_NAMES = "maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th"
_TYPES = {name: Fraction(32, 2**halvings) for halvings, name in enumerate(_NAMES)}
_TYPES |= {f"{n}th": Fraction(4, n) for n in (128, 256, 512, 1024)}
_MAX_DOTS = 4
_CLEF_LINES = {"G": 2, "F": 4, "C": 3, "TAB": 5, "percussion": 3}
MAX_STAVES = 16
"""Of one part."""
HINT = "correct it, or export the score again"


@lru_cache(maxsize=4096)
def decimal(text: str | None, tag: str) -> Fraction:
    if text is None:
        raise NotationError(f"<{tag}> is missing", HINT)
    if not _DECIMAL.fullmatch(text.strip()):
        raise NotationError(f"<{tag}> holds {quoted(text)}, which is no usable number", HINT)
    return Fraction(text.strip())


@lru_cache(maxsize=4096)
def integer(text: str | None, tag: str, lowest: int, highest: int) -> int:
    number = decimal(text, tag)
    if number.denominator != 1 or not lowest <= number <= highest:
        message = f"<{tag}> holds {quoted(text)}, not a whole number from {lowest} to {highest}"
        raise NotationError(message, HINT)
    return int(number)


def resolution_of(root: Element, has_tuplets: bool) -> int:
    """Return ticks to a quarter that express every duration and printed value in a score."""

    def numbers(tag: str, parents: Iterable[Element]) -> list[Fraction]:
        texts = filter(None, {element.text for parent in parents for element in parent.iter(tag)})
        return [abs(decimal(text, tag)) for text in texts if _DECIMAL.fullmatch(text.strip())]

    attributes = list(root.iter("attributes"))
    tuplets = numbers("actual-notes", [root]) if has_tuplets else []
    factors = (
        common_resolution(n.numerator for n in numbers("divisions", attributes) if n)
        * common_resolution(n.denominator for n in numbers("duration", [root])),
        common_resolution(n.numerator for n in tuplets if n) * 256 * 2**_MAX_DOTS,
        common_resolution(n.numerator for n in numbers("beat-type", attributes) if n),
    )
    return common_resolution(factors)


@lru_cache(maxsize=4096)
def pitch_of(step: str | None, alter: str | None, octave: str | None) -> Pitch:
    letter = (step or "").strip().upper()
    if len(letter) != 1 or letter not in "ABCDEFG":
        raise NotationError(f"<step> holds {quoted(step)}, which is no note name", HINT)
    alter = alter if alter and alter.strip() else "0"
    if decimal(alter, "alter").denominator != 1:
        message = f"a note is altered by {alter.strip()} semitones, and microtones are not read"
        raise NotationError(message, "respell it with sharps and flats")
    return Pitch.of(letter, integer(alter, "alter", -3, 3), integer(octave, "octave", -1, 10))


@lru_cache(maxsize=1024)
def printed_value(kind: str | None, dots: int, tuplet: tuple[str | None, ...]) -> Value | None:
    """Return the value that `<type>`, `<dot>` and the two numbers of `<time-modification>` give."""
    base = _TYPES.get((kind or "").strip())
    if base is None or dots > _MAX_DOTS:
        return None
    if not tuplet:
        return Value(base, dots)
    actual = integer(tuplet[0], "actual-notes", 0, 10**9)
    normal = integer(tuplet[1], "normal-notes", 0, 10**9)
    return Value(base, dots, (actual, normal) if actual and normal and actual != normal else None)


def time_signature(time: Element) -> Meter | None:
    """Return the metre, summing one such as 3+2/8 or 2/4+3/8, or `None` for free time."""
    pairs = []
    for above, below in zip(time.findall("beats"), time.findall("beat-type"), strict=False):
        if above.text and below.text:
            count = sum(integer(term, "beats", 0, 9999) for term in above.text.split("+"))
            pairs.append((count, integer(below.text, "beat-type", 1, 9999)))
    if not pairs:
        return None
    denominator = common_resolution(unit for _, unit in pairs)
    numerator = sum(beats * denominator // unit for beats, unit in pairs)
    symbol = time.get("symbol")
    return checked_meter(numerator, denominator, symbol if symbol in ("common", "cut") else None)


def clef_sign(clef: Element) -> tuple[str, int, int] | None:
    """Return the sign, line and octave shift of a clef that is drawn."""
    sign = clef.findtext("sign", "").strip()
    if sign not in _CLEF_LINES:
        return None
    line = integer(clef.findtext("line") or str(_CLEF_LINES[sign]), "line", -9, 9)
    octaves = integer(clef.findtext("clef-octave-change") or "0", "clef-octave-change", -4, 4)
    return sign, line, octaves


def doubling(transpose: Element) -> tuple[Interval, ...]:
    """Return `Written.sounds_at` for a part that is also played an octave lower or higher."""
    double = transpose.find("double")
    if double is None:
        return ()
    return Interval(0, 0), Interval(0, 1 if double.get("above") == "yes" else -1)


def is_blank_meter(time: Element) -> bool:
    """Return whether a time signature has a zero, as music scanning writes one it cannot read."""
    return any((n.text or "").strip() == "0" for n in time if n.tag in ("beats", "beat-type"))


def transposition(transpose: Element) -> Interval | None:
    """Return the interval from written to sounding pitch."""
    octaves = integer(transpose.findtext("octave-change") or "0", "octave-change", -4, 4)
    semitones = integer(transpose.findtext("chromatic") or "0", "chromatic", -60, 60)
    diatonic = transpose.findtext("diatonic")
    steps = integer(diatonic, "diatonic", -40, 40) + 7 * octaves if diatonic else None
    return transposition_of(steps, semitones + 12 * octaves)

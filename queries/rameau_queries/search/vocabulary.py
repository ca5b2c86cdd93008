"""The words of a pattern: what each means, and which right word is nearest to a wrong one."""

import re
import unicodedata
from contextlib import suppress
from difflib import get_close_matches
from fractions import Fraction
from functools import cache
from typing import Literal

from rameau import Interval, RameauError
from rameau_queries.search.music import parse_key, parse_label, parse_pitch

Kind = Literal["degree", "interval", "numeral", "value", "word"]

ANY, RUN = "?", "*"

_DEGREE = re.compile(r"(#{0,2}|b{1,2}|n)([1-7])")
_GENERIC = re.compile(r"[+-]([1-9]|1[0-5])")
_VALUE = re.compile(r"(?:([1-9]\d?)/)?([1-9]\d{0,2})(\.{0,3})")
_VALUES = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128}
_IN_MINOR = {"3": ("b3",), "6": ("b6", "6"), "7": ("b7", "7")}
_SIGNS = str.maketrans(
    {"♭": "b", "♯": "#", "♮": "n", "º": "o", "^": "", "\u0302": "", "\u02c6": ""}
)
_VALUE_NAMES = {
    name: value
    for value, names in {
        "2/1": "breve",
        "1": "w whole semibreve",
        "2": "h half minim",
        "4": "q quarter crotchet ♩",
        "8": "e eighth quaver ♪",
        "16": "s sixteenth semiquaver",
    }.items()
    for name in names.split()
}
_DECIMAL_VALUES = {"0.25": "16", "0.5": "8", "0.75": "8.", "1.5": "4."}
_ROMANS = dict(zip("1234567", ("I", "ii", "iii", "IV", "V", "vi", "viio"), strict=True))
_DEGREE_NAMES = {
    name: str(degree)
    for degree, names in enumerate(("do ut 8", "re 9", "mi 10", "fa", "so sol", "la", "si ti"), 1)
    for name in names.split()
}
_NUMERALS = [
    root + figure
    for root in (*_ROMANS.values(), "i", "iio", "III", "iv", "v", "VI", "VII")
    for figure in ("", "6", "64", "7", "65", "43", "42")
] + ["iiø7", "iiø65", "viiø7", "Cad64", "N6", "It6", "Fr43", "Ger65"]


def read_word(text: str, kind: Kind) -> str | None:
    """Return a word in its plain spelling, or `None` if it is not of this kind."""
    if kind == "word":
        letters = folded(text)
        return letters + RUN * text.endswith(RUN) if letters else None
    word = unicodedata.normalize("NFKC", text.translate(_SIGNS))
    if kind == "degree":
        return word if _DEGREE.fullmatch(word) else None
    if kind == "interval":
        with suppress(ValueError):
            if _GENERIC.fullmatch(word) or Interval.parse(word.removeprefix("+")):
                return word
    elif kind == "numeral":
        numeral = word.replace(RUN, "")
        with suppress(RameauError):
            if parse_label("C", numeral).numeral:
                return numeral + RUN * (RUN in word)
    else:
        name = word.rstrip(".")
        word = _VALUE_NAMES.get(name.lower(), name) + word[len(name) :]
        value = _VALUE.fullmatch(word)
        return word if value and int(value[2]) in _VALUES else None
    return None


def nearest_word(text: str, kind: Kind) -> str | None:
    """Return the word of this kind that was probably meant."""
    guesses = [text.lower(), text.upper(), text.capitalize(), text.strip(".()[]{}<>!")]
    joined = r"[b#n]?\d|\?" if kind == "degree" else r"[+-]?[^?+-]+|\?"
    guesses.append(" ".join(re.findall(joined, text)) * (not re.sub(joined, "", text)))
    if kind == "degree":
        guesses += [text[1:] + text[0], text[-1] + text[:-1], _DEGREE_NAMES.get(text.lower(), "")]
    elif kind == "interval":
        guesses += [f"+{text}", "P1" * (text.lstrip("+-") == "0"), text[1:] + text[0]]
    elif kind == "numeral":
        guesses.insert(0, _ROMANS.get(text) or re.sub("0|dim", "o", text).replace("l", "I"))
        chord, slash, target = text.replace(RUN, "").partition("/")
        close = get_close_matches(chord, _NUMERALS, cutoff=0.5)
        guesses += [name + slash + target + RUN * (RUN in text) for name in close]
    elif kind == "value":
        guesses += [_DECIMAL_VALUES.get(text, ""), *get_close_matches(text.lower(), _VALUE_NAMES)]
    for guess in filter(None, guesses):
        if all(word == ANY or read_word(word, kind) for word in guess.split()):
            return guess
    return None


@cache
def folded(text: str) -> str:
    """Return the letters and digits of a sung word, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def is_word(word: str, text: str) -> bool:
    """Return whether a sung text is a pattern's word, or starts with it if that ends in `*`."""
    return folded(text).startswith(word[:-1]) if word.endswith(RUN) else folded(text) == word


@cache
def is_degree(word: str, pitch: str, key: str) -> bool:
    """Return whether a pitch is a degree of a key. In minor, a plain 6 or 7 is either form."""
    degree = parse_key(key).degree(parse_pitch(pitch).pitch_class)
    if word.isdecimal() and parse_key(key).mode == "minor":
        return degree in _IN_MINOR.get(word, (word,))
    return degree == word.removeprefix("n")


@cache
def is_interval(word: str, before: str, after: str) -> bool:
    move = parse_pitch(after) - parse_pitch(before)
    if _GENERIC.fullmatch(word):
        return move.steps == int(word) - int(word[0] + "1")
    return move == Interval.parse(word.removeprefix("+"))


@cache
def quarter_notes(word: str) -> float:
    """Return the length of a note value: 1.5 for `4.` and for `3/8`."""
    value = _VALUE.fullmatch(word)
    assert value
    plain = Fraction(4 * int(value[1] or 1), int(value[2]))
    return float(plain * (2 - Fraction(1, 2 ** len(value[3]))))


@cache
def sounds_of(key: str, numeral: str) -> tuple[tuple[int, ...], int | None]:
    """Return a chord's members from the root up, and its bass, in semitones above C."""
    chord = parse_label(key, numeral).chord
    assert chord
    return tuple(chord.by_sound), chord.bass.tempered if chord.bass else None


@cache
def is_numeral(word: str, key: str, chord_key: str, numeral: str, harmony: str) -> bool:
    """Return whether a chord sounds as a numeral does in a key, whatever its own key is."""
    if not word.endswith(RUN):
        return sounds_of(key, word) == sounds_of(chord_key, numeral)
    wanted, heard = sounds_of(key, word[:-1]), sounds_of(chord_key, harmony)[0]
    return wanted[0] == heard[: len(wanted[0])] or (
        word.startswith("Cad") and wanted == sounds_of(chord_key, numeral)
    )

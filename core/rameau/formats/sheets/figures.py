"""The words of RomanText, and the numerals that its chords spell."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from lark import Token, Tree, UnexpectedInput

from rameau.formats.grammar import load_grammar
from rameau.model.chord import SIXTH_NAMES, Triad, stack
from rameau.model.key import Key, Mode, scale_step
from rameau.model.label import Label
from rameau.model.numeral import ROMANS, Numeral, usual_seventh
from rameau.model.pitch import M7, P1, Interval, alteration_of, m2, m7

Item = Token | Tree[Token]

DegreeRule = Literal["cautionary", "quality", "flat", "sharp"]


class MinorDegrees(NamedTuple):
    """Which root a numeral on the sixth or the seventh degree has in a minor key.

    By `quality`, minor and diminished chords are on the raised degree. `cautionary` is the same,
    but takes a first accidental that agrees as a reminder. `flat` and `sharp` fix the degree.
    """

    sixth: DegreeRule = "cautionary"
    seventh: DegreeRule = "cautionary"


BY_QUALITY = MinorDegrees()
NATURAL_MINOR = MinorDegrees("flat", "flat")

ROMAN_NUMBER = "(?:VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)"
"""A regular expression for a degree, without its accidental."""

_LONGEST_WORD = 100
_SIXTHS = {name: triad for triad, name in SIXTH_NAMES.items()}
_SIGNS = {"+": Triad.AUGMENTED, "o": Triad.DIMINISHED, "°": Triad.DIMINISHED}
# Figures that name an inversion and nothing more: whether there is a seventh, and the inversion.
_PLAIN = {
    **dict.fromkeys(("", "5", "3", "53"), (False, 0)),
    **dict.fromkeys(("6", "63"), (False, 1)),
    "64": (False, 2),
    **dict.fromkeys(("7", "75", "73", "753"), (True, 0)),
    **dict.fromkeys(("65", "653"), (True, 1)),
    **dict.fromkeys(("43", "643"), (True, 2)),
    **dict.fromkeys(("2", "42", "642"), (True, 3)),
}
# Any other figure is a plain one with something suspended or added. The first match decides.
_ELABORATED = (
    ("7|9|11|13", "7"),
    ("65", "65"),
    ("64?3", "43"),
    ("64", "64"),
    ("6", "6"),
    ("^43", "43"),
    ("^42", "42"),
    ("^(54|4$|5)", ""),
)
_parser = cache(lambda: load_grammar("romantext", start="word"))


@lru_cache(maxsize=8192)
def parse_word(word: str) -> tuple[Item, ...]:
    """Return the beat, key, mark or chord in a word, or raise `ValueError`."""
    if len(word) > _LONGEST_WORD:
        raise ValueError("the word is too long for a chord")
    try:
        return tuple(item for item in _parser().parse(word).children if item is not None)
    except UnexpectedInput:
        raise ValueError(f"{word!r} is not RomanText") from None


def key_of(token: str) -> Key:
    return Key.parse(token.rstrip(";:").replace("-", "b"))


def parse_label(text: str) -> Label:
    """Read a key and a Roman numeral as RomanText spells them: `G: V7/V`, `f#: viio6`."""
    match parse_word("".join(text.split())):
        case [Token(type="KEY") as key]:
            return Label(key_of(key))
        case [Token(type="KEY") as key, Tree() as chord]:
            return Label(key_of(key), numeral_of(chord, key_of(key).mode))
    raise ValueError(f'{text!r} is not a key and a numeral, such as "G: V7/V"')


@lru_cache(maxsize=4096)
def parse_numeral(text: str, mode: Mode, degrees: MinorDegrees = BY_QUALITY) -> Numeral:
    """Return the numeral that RomanText such as `V65/V` spells, or raise `ValueError`."""
    match parse_word(text):
        case [Tree() as chord]:
            return numeral_of(chord, mode, degrees)
    raise ValueError(f"{text!r} is not a Roman numeral")


def numeral_of(chord: Tree[Token], mode: Mode, degrees: MinorDegrees = BY_QUALITY) -> Numeral:
    """Return the numeral of a parsed chord."""
    *parts, applied = chord.children
    head, sign, figures, details = (str(part or "") for part in parts)
    target = numeral_of(applied, mode, degrees) if isinstance(applied, Tree) else None
    mode = target.mode if target else mode
    figures = figures.replace("/", "")
    if head in _SIXTHS:
        numeral = _augmented_sixth(_SIXTHS[head], figures)
        elaborated = False
    else:
        figures = figures or {"N": "6", "Cad": "64"}.get(head, "")
        numeral, elaborated = _figured(_triad(head, sign, mode, degrees), figures, mode)
    if target:
        target = Numeral(target.root, target.triad, applied_to=target.applied_to)
    extra_figures = figures + details if elaborated or details else None
    return replace(numeral, applied_to=target, figures=extra_figures)


def _triad(head: str, sign: str, mode: Mode, degrees: MinorDegrees) -> Numeral:
    if head == "N":
        return Numeral(m2, Triad.MAJOR)
    if head == "Cad":
        return Numeral(P1, Triad(mode), cadential=True)
    name = head.lstrip("#b-")
    degree, alteration = ROMANS.index(name.upper()) + 1, alteration_of(head.replace("-", "b"))
    plain = Triad.MAJOR if name.isupper() else Triad.MINOR
    triad = _SIGNS.get(sign, Triad.HALF_DIMINISHED) if sign else plain
    if mode == "minor" and degree in (6, 7):
        rule, major = degrees[degree - 6], triad in (Triad.MAJOR, Triad.AUGMENTED)
        if rule == "cautionary":
            raised = alteration + (alteration < 0 if major else alteration <= 0)
        else:
            raised = alteration + (not major if rule == "quality" else rule == "sharp")
        alteration = raised - (degree == 7)
    return Numeral(scale_step(degree, mode, alteration), triad)


def _figured(triad: Numeral, figures: str, mode: Mode) -> tuple[Numeral, bool]:
    """Return the chord that figures make of a triad, and whether they add other tones."""
    digits = re.sub(r"\D", "", figures)
    plain = digits if digits in _PLAIN else None
    if plain is None:
        plain = next((figure for start, figure in _ELABORATED if re.match(start, digits)), None)
    if plain is None:
        raise ValueError(f"{figures!r} names no inversion")
    has_seventh, inversion = _PLAIN[plain]
    seventh = _seventh(triad, figures, mode) if has_seventh else None
    elaborated = re.sub(r"^(maj|M|d|m)", "", figures) not in _PLAIN
    return replace(triad, seventh=seventh, inversion=inversion), elaborated


def _seventh(triad: Numeral, figures: str, mode: Mode) -> Interval:
    if figures.startswith(("maj", "M")):
        return M7
    if figures.startswith(("d", "m", "b7", "-7")) and triad.triad is not Triad.DIMINISHED:
        return m7
    return usual_seventh(triad.root, triad.triad, mode)


def _augmented_sixth(kind: Triad, figures: str) -> Numeral:
    usual = Numeral.augmented_sixth(kind)
    if figures in ("", "6"):
        return usual
    if figures not in _PLAIN or _PLAIN[figures][1] >= len(stack(kind, None)):
        raise ValueError(f"{figures!r} names no inversion of this chord")
    return replace(usual, inversion=_PLAIN[figures][1])


@lru_cache(maxsize=1024)
def parse_beat(word: str) -> Fraction:
    """Read b2, b1.5, b1.33 (a third) and b1.66.5 (two thirds and half a third)."""
    whole, decimals, part = [*word[1:].split("."), "0", "0"][:3]
    written = Fraction(f"{whole}.{decimals}")
    slack = Fraction(1, 10 ** max(2, len(decimals)))
    nearest = (Fraction(round(written * n), n) for n in (1, 2, 3, 4, 6, 8, 12, 16, 24))
    beat = next((near for near in nearest if abs(near - written) < slack), written)
    return beat + Fraction(f"0.{part}") / beat.denominator

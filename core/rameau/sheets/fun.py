"""`.fun` sheets: a key and a Roman numeral for each minimal segment."""

from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedInput

from rameau.grammar import load_grammar
from rameau.model.chord import Triad
from rameau.model.key import Key, Mode, scale_step
from rameau.model.label import Label
from rameau.model.numeral import ROMANS, Numeral, usual_seventh
from rameau.model.piece import Piece
from rameau.model.pitch import M7, alteration_of, m7
from rameau.model.sheet import Sheet
from rameau.problems import RameauError, excerpt
from rameau.sheets.by_segment import align_by_segment
from rameau.sheets.source import Source

SIXTHS = {"it+6": Triad.ITALIAN, "al+6": Triad.GERMAN, "fr+6": Triad.FRENCH}
SIGNS = {"°": Triad.DIMINISHED, "ø": Triad.HALF_DIMINISHED, "+": Triad.AUGMENTED}
TRIAD_FIGURES = ("", "6", "6.4")
SEVENTH_FIGURES = ("7", "6.5", "4.3", "4.2")

_HINT = "write labels as in G: I6.4 V7 vii°6/V - (figures are 6, 6.4, 7, 6.5, 4.3 and 2)"


@cache
def _parser() -> Lark:
    return load_grammar("fun", start="word")


@lru_cache(maxsize=4096)
def _parse(word: str) -> list[Token | Tree[Token]]:
    return [item for item in _parser().parse(word).children if item is not None]


def read(path: Path, piece: Piece) -> Sheet:
    """A mistyped label is reported, and its segment keeps the key but has no chord."""
    source = Source.read(path)
    labels: list[Label | None] = []
    key = None
    for number, line in source.lines():
        for word, place in source.words(number, line.partition(";")[0]):
            try:
                key = _read_word(word, key, labels)
            except (UnexpectedInput, ValueError):
                if word.endswith(":"):
                    message = f'"{word[:40]}" is not a key, so the labels after it cannot be read'
                    lines = excerpt(source.text, place, len(word))
                    raise RameauError(message, place, "write G:, f#: or Bb:", lines) from None
                source.slip(word, place, "is not a label, so its segment has no chord", _HINT)
                labels.append(Label(key))
            if key is None:
                lines = excerpt(source.text, place, len(word))
                raise RameauError("the sheet must open with a key", place, _HINT, lines)
    if len(labels) == len(piece.segments):
        labels = _with_sounding_sevenths(labels, piece)
    return align_by_segment(labels, piece, source)


def _read_word(word: str, key: Key | None, labels: list[Label | None]) -> Key | None:
    """Add the word's label, if it has one, and return the key from now on."""
    for item in _parse(word):
        if isinstance(item, Tree):
            labels.append(Label(key, _numeral(item, key.mode)) if key else None)
        elif item.type == "KEY":
            key = Key.parse(item[:-1])
        else:
            labels.append(labels[-1] if labels else Label(key))
    return key


def _numeral(tree: Tree[Token], mode: Mode) -> Numeral:
    parts = [str(part or "") for part in tree.children]
    if tree.data == "sixth":
        return Numeral.augmented_sixth(SIXTHS[parts[0].lower()])
    roman, sign, figure, applied = parts
    target = _triad(applied, "", mode) if applied else None
    mode = target.mode if target else mode
    numeral = replace(_triad(roman, sign, mode), applied_to=target)
    if figure in TRIAD_FIGURES:
        return replace(numeral, inversion=TRIAD_FIGURES.index(figure))
    inversion = SEVENTH_FIGURES.index("4.2" if figure == "2" else figure)
    seventh = usual_seventh(numeral.root, numeral.triad, mode)
    return replace(numeral, seventh=seventh, inversion=inversion)


def _triad(roman: str, sign: str, mode: Mode) -> Numeral:
    """Degrees follow the harmonic minor, but a major VII in minor is on the lowered seventh."""
    name = roman.lstrip("#b")
    triad = SIGNS.get(sign, Triad.MAJOR if name.isupper() else Triad.MINOR)
    if sign and name.isupper() != (sign == "+"):
        raise ValueError("the sign contradicts the numeral's case")
    alteration = -1 if (roman, sign, mode) == ("VII", "", "minor") else alteration_of(roman)
    return Numeral(scale_step(ROMANS.index(name.upper()) + 1, mode, alteration), triad)


def _with_sounding_sevenths(labels: list[Label | None], piece: Piece) -> list[Label | None]:
    """The format does not say whether a seventh is major or minor, so the notes decide."""
    result: list[Label | None] = []
    for label, run in groupby(zip(labels, piece.segments, strict=True), lambda pair: pair[0]):
        segments = [segment for _, segment in run]
        numeral, root = label and label.numeral, label and label.chord and label.chord.root
        if label and numeral and root and numeral.seventh in (m7, M7):
            sounding = {note - root for segment in segments for note in segment.pitch_classes}
            if len(heard := sounding & {m7, M7}) == 1 and numeral.triad != Triad.HALF_DIMINISHED:
                label = Label(label.key, replace(numeral, seventh=heard.pop()))
        result += [label] * len(segments)
    return result

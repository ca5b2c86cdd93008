"""The figured bass and the chord symbols of a piece, on the staves that are shown."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from rameau import Annotation, Piece, PitchClass, Written

CONTINUED = "_"

_FIGURE = re.compile(r"([0-9]{0,2})(##?|bb?|n)?([+\\/]?)")
_NOTE = r"[A-G](?:##?|bb?)?"
_SYMBOL = re.compile(rf"({_NOTE})(.*?)(?:/({_NOTE}))?")
_CHANGE = re.compile(r"(add|no|)([#b]?)(1[13]|[2-79])")
_SUFFIX = re.compile(
    rf"(m(?!aj)|dim|aug|)(maj(?=[179])|)(1[13]|[5679]|)(?:sus([24]))?((?:{_CHANGE.pattern})*)"
)
_SYNONYMS = {"min": "m", "M": "maj", "6/9": "6add9", "69": "6add9", "omit": "no"}
_SYNONYMS |= {"(": "", ")": "", ",": ""}


class Figure(NamedTuple):
    """One figure of a stack. If it is not of the usual form, `number` is all of its text."""

    number: str
    accidental: str = ""
    """`#`, `b`, `n`, `##` or `bb`."""
    stroke: str = ""
    """`+`, `/` or a backslash."""

    @staticmethod
    def parse(text: str) -> "Figure":
        match = _FIGURE.fullmatch(text)
        return Figure(*match.groups("")) if match else Figure(text)

    @property
    def continues(self) -> bool:
        """Whether it is a line that continues the figure at its height in the stack before."""
        return self.number == CONTINUED


class Stack(NamedTuple):
    start: int
    figures: list[Figure]
    """From the top down."""


class Change(NamedTuple):
    """A degree that a chord symbol adds, takes away or alters."""

    kind: str
    """`add`, `no`, or empty for an alteration."""
    accidental: str
    degree: int


class ChordKind(NamedTuple):
    """What the suffix of a chord symbol says."""

    triad: str
    """`m`, `dim`, `aug`, or empty for major."""
    major: str
    """`maj` if the seventh is major, or empty."""
    top: str
    """The highest degree, such as `7`, or empty for a triad."""
    suspended: str
    """`2`, `4` or empty."""
    changes: list[Change]


class Symbol(NamedTuple):
    start: int
    text: str

    @property
    def parts(self) -> tuple[PitchClass, str, PitchClass | None] | None:
        """The root, the suffix and the bass, or `None` if it has no root, as `N.C.` has not."""
        match = _SYMBOL.fullmatch(self.text)
        if not match:
            return None
        root, suffix, bass = match.groups()
        return PitchClass.parse(root), suffix, PitchClass.parse(bass) if bass else None


def chord_kind(suffix: str) -> ChordKind | None:
    """Return the meaning of a suffix such as `m7b5`, or `None` if it is not a usual one."""
    for synonym, usual in _SYNONYMS.items():
        suffix = suffix.replace(synonym, usual)
    match = _SUFFIX.fullmatch(re.sub(r"sus(?![24])", "sus4", suffix))
    if not match:
        return None
    triad, major, top, suspended, rest = match.groups("")[:5]
    changes = [Change(kind, sign, int(degree)) for kind, sign, degree in _CHANGE.findall(rest)]
    return ChordKind(triad, major, top, suspended, changes)


class Annotations:
    """Figures and symbols by staff. Those of a staff that is not shown move to an outer one."""

    def __init__(self, piece: Piece, staff_of: Callable[[Written], int], staves: int) -> None:
        self._piece = piece
        heads = piece.notation.written if piece.notation.annotations else ()
        self._shown = {h.staff: staff_of(h) for h in heads if h.pitch and staff_of(h) >= 0}
        self.figures: dict[int, list[Stack]] = defaultdict(list)
        self.symbols: dict[int, list[list[Symbol]]] = defaultdict(list)
        """The rows of each staff. Symbols that begin together are alternatives, one to a row."""
        for staff, moments in self._texts("figure", staves - 1).items():
            for start, texts in moments.items():
                figures = [Figure.parse(word) for text in texts for word in text.split()]
                self.figures[staff].append(Stack(start, figures))
        for staff, moments in self._texts("symbol", 0).items():
            columns = ([Symbol(start, text) for text in texts] for start, texts in moments.items())
            self.symbols[staff] = [list(filter(None, row)) for row in zip_longest(*columns)]

    def _texts(self, kind: str, outer_staff: int) -> dict[int, dict[int, list[str]]]:
        """Return the different texts of one kind, by staff and tick."""
        texts: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        drawn = filter(self._is_drawn, self._piece.notation.annotations)
        for annotation in sorted(drawn, key=lambda annotation: annotation.start):
            if annotation.kind == kind:
                found = texts[self._shown.get(annotation.staff, outer_staff)][annotation.start]
                if annotation.text not in found:
                    found.append(annotation.text)
        return texts

    def _is_drawn(self, annotation: Annotation) -> bool:
        return bool(annotation.text.strip()) and annotation.start < self._piece.bars.bars[-1].end

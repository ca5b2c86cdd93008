"""What a search reads of one piece. It comes from the tables or from the layers alike.

Times are in quarter notes. Keys, numerals and pitches are text, as the tables spell them.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import rameau
from rameau import Key, Label, Pitch

parse_pitch, parse_key = cache(Pitch.parse), cache(Key.parse)


@cache
def parse_label(key: str, numeral: str) -> Label:
    return rameau.label(f"{key}: {numeral}")


class LineNote(NamedTuple):
    measure: int
    beat: float
    onset: float
    release: float
    number: int
    pitch: str
    key: str | None
    role: str | None
    ends_line: bool
    """Whether it leads to no other note, as at the end of a first ending."""


class ChordSpan(NamedTuple):
    measure: int
    beat: float
    onset: float
    release: float
    key: str
    numeral: str
    harmony: str
    """The numeral in any position; for a cadential six-four, that of its dominant."""
    pivot_key: str | None
    pivot_numeral: str | None
    follows: bool
    """Whether it follows the chord before: not after a gap or a first ending."""


class SungWord(NamedTuple):
    measure: int
    beat: float
    onset: float
    release: float
    voice: str
    verse: int
    text: str
    notes: Sequence[int]


class Music(NamedTuple):
    top: Sequence[LineNote] = ()
    bass: Sequence[LineNote] = ()
    chords: Sequence[ChordSpan] = ()
    words: Sequence[SungWord] = ()
    attacks: int = 0
    """At how many moments a note is struck, in any voice."""
    inner: Sequence[LineNote] = ()
    """The notes of neither line, in order. They are only needed over pedal points."""

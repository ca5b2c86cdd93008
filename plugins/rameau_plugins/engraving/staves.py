"""The staves on which a piece is shown: its own, or two for a choir in short score."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from rameau import Clef, KeySignature, Piece, Pitch, Voice, Written
from rameau.theory import CHOIR, singers, top_down

_START = attrgetter("start")
_MAX_SHARPS = 7
_TOGETHER = 0.9
_UNNAMED = re.compile(r"(?i)(musicxml )?(part|staff|voice)( \d+)?")


class Stave(NamedTuple):
    part: str
    clefs: list[Clef]
    """In order. The first is at tick 0."""
    signatures: list[KeySignature]
    """In order. One that changes inside a bar takes effect at the next bar line."""
    shared: bool = False
    """Whether it holds singers who had staves of their own."""

    @property
    def label(self) -> str:
        return "" if _UNNAMED.fullmatch(self.part) else self.part

    def clef(self, tick: int) -> Clef:
        return self.clefs[bisect_right(self.clefs, tick, key=_START) - 1]

    def clef_changes(self, start: int, end: int) -> list[Clef]:
        """Return the changes of clef after `start`, up to and including `end`."""
        first, last = (bisect_right(self.clefs, tick, key=_START) for tick in (start, end))
        return self.clefs[first:last]

    def signature(self, tick: int) -> KeySignature:
        return self.signatures[bisect_right(self.signatures, tick, key=_START) - 1]

    def alteration(self, pitch: Pitch, tick: int) -> int:
        """Return the semitones by which the key signature alters a pitch's letter."""
        return (self.signature(tick).sharps - (pitch.fifths + 1) % 7 + 6) // 7


def staves_of(piece: Piece, short_score: bool) -> tuple[list[Stave], Callable[[Written], int]]:
    """Return the staves, and a function that gives a note head's staff index, or -1 if none."""
    notation = piece.notation
    sung_by = singers(piece) if short_score and len(notation.staves) > 2 else {}
    choir = set(sung_by.values()) == set(CHOIR) and len(sung_by) == len(top_down(piece)) <= 5
    choir = choir and piece.style == "tonal"  # The lines of modal polyphony cross too often.
    if choir and _share_words(piece) and not any(h.transposition for h in notation.written):
        signatures, clefs = _signatures(piece, 0), [Clef(0, 0, "G", 2), Clef(0, 1, "F", 4)]
        staff_of = [CHOIR.index(sung_by[v]) // 2 if v in sung_by else -1 for v in piece.voices]
        staves = [Stave(str(clef.staff), [clef], signatures, shared=True) for clef in clefs]
        return staves, lambda head: staff_of[head.voice]
    sounding = {head.staff for head in notation.written if head.pitch and not head.silent}
    used = {staff: index for index, staff in enumerate(sorted(sounding))}
    staves = [Stave(notation.staves[s].part, _clefs(piece, s), _signatures(piece, s)) for s in used]
    return staves, lambda head: used.get(head.staff, -1)


def _share_words(piece: Piece) -> bool:
    """Return whether the words of the highest voice that has any can stand for those of all."""
    sung: dict[Voice, set[tuple[int, int, str]]] = defaultdict(set)
    for head in piece.notation.written:
        for verse, syllable in enumerate(head.lyrics):
            if syllable:
                sung[piece.voices[head.voice]].add((head.start, verse, syllable))
    voices = [sung[voice] for voice in top_down(piece) if voice in sung]
    return all(len(voice & voices[0]) >= _TOGETHER * len(voice) for voice in voices)


def _clefs(piece: Piece, staff: int) -> list[Clef]:
    """Return a staff's clefs. If it opens with no pitched clef, one is chosen to suit its notes."""
    pitched = (c for c in piece.notation.clefs if c.staff == staff and c.sign in ("G", "F", "C"))
    clefs = sorted(clef for clef in pitched if 1 <= clef.line <= 5 and abs(clef.octaves) <= 2)
    if clefs and not clefs[0].start:
        return clefs
    midi = sorted(h.pitch.midi for h in piece.notation.written if h.pitch and h.staff == staff)
    low = midi[len(midi) // 2] < 59
    return [Clef(0, staff, "F", 4) if low else Clef(0, staff, "G", 2), *clefs]


def _signatures(piece: Piece, staff: int) -> list[KeySignature]:
    signatures = [KeySignature(0, staff, 0)]
    for s in sorted(piece.notation.key_signatures, key=lambda signature: signature.start):
        if s.staff == staff:
            drawable = abs(s.sharps) <= _MAX_SHARPS
            signatures.append(s if drawable else KeySignature(s.start, staff, 0))
    return signatures

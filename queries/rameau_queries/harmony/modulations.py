from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Annotated, NamedTuple

from rameau import Analysis, Key, Label, Note, Numeral, Piece, Triad
from rameau.theory import m3, m7


class Modulation(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    from_key: Annotated[Key, "The key that is left"]
    to_key: Annotated[Key, "The key that is reached"]
    relation: Annotated[str, "The new tonic as a numeral in the old key: V, III, vi"]
    numeral: Annotated[str | None, "The first chord in the new key"]
    through: Annotated[str | None, "The pivot chord in both keys, as in vi = ii; NULL if none"]
    length: Annotated[Fraction, "How long the new key lasts, in quarter notes"]


def modulations(piece: Piece, analysis: Analysis) -> Iterator[Modulation]:
    """Each change of local key, and the chord through which it is made.

    An applied chord is no change of key. The pivot is the analyst's, if the sheet names one. Else
    it is the first chord of the new key or the last of the old, if its notes are in both scales;
    but not a chord under a fermata, nor v or VII of a new minor key.

    Compared by relation.
    """
    keyed = (span for span in analysis.spans if span.label.key)
    runs = [(key, list(run)) for key, run in groupby(keyed, lambda span: span.label.key) if key]
    for (old, before), (new, spans) in pairwise(runs):
        first, ticks = spans[0], (spans[0].start, spans[-1].end)
        relation = Numeral(new.tonic - old.tonic, Triad(new.mode)).text(old.mode)
        segments = piece.segments_between(first.start, first.end)
        notes = segments[0].notes if segments else ()
        paused = any(s.fermata for s in piece.segments_between(before[-1].start, first.start))
        through = _pivot(first.label, None if paused else before[-1].label, old, new)
        length = Fraction(ticks[1] - ticks[0], piece.bars.resolution)
        yield Modulation(notes, ticks, old, new, relation, first.label.figure, through, length)


def _pivot(first: Label, last: Label | None, old: Key, new: Key) -> str | None:
    for reading in first.alternatives:
        if reading.key == old:
            return f"{reading.figure} = {first.figure}"
    for label in filter(None, (first, last)):
        root, notes = (label.chord.root, label.chord.members) if label.chord else (None, {})
        weak = new.mode == "minor" and new.tonic + m7 in notes and root != new.tonic + m3
        if notes and not weak and all(old.holds(note) and new.holds(note) for note in notes):
            return f"{label.in_key(old).figure} = {label.in_key(new).figure}"
    return None

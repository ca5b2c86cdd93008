from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, NamedTuple

from rameau import LeftOut, Lines, Note, Phrases, Piece


class PhraseRow(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    phrase: Annotated[int, "Its number in the piece, from 1"]
    bars: Annotated[float, "Its length in bars"]
    cadence: Annotated[str | None, "The type of the cadence that ends it, if one does"]
    arrival: Annotated[Fraction, "The onset of its last chord or, in a lone melody, its last note"]
    source: Annotated[str, "sheet for an analyst's labels, file for phrase marks, or an analyzer"]


def phrases(piece: Piece, found: Phrases, lines: Lines) -> Iterator[PhraseRow]:
    """Each phrase, with its length and its cadence.

    They are an analyst's where the sheet has phrase labels, or those that the score marks. In a
    chorale they end at the fermatas. Elsewhere a network finds them, in a lone melody too. In
    modal polyphony they run from one cadence to the next. Otherwise a phrase
    need not end in a cadence, and lasts to the end of its last chord, so that a codetta or a link
    may belong to none. Where one phrase begins as another ends, both have that moment.

    Compared by cadence.
    """
    if piece.notes and not found:
        raise LeftOut("it has no chords", hint="give it a sheet, or name an analyzer as the source")
    bars, edges = piece.bars, [bar.end for bar in piece.bars]
    for number, phrase in enumerate(found, 1):
        start, end, cadence = phrase[:3]
        melody = lines.top.within(phrase)
        arrival = phrase.arrival
        if arrival is None:
            arrival = cadence.start if cadence else max([start, *(n.start for n in melody)])
        length = sum(
            (min(end, bar.end) - max(start, bar.start)) / (bar.meter.length * bars.resolution)
            for bar in bars.bars[bisect_right(edges, start) : bisect_left(edges, end) + 1]
        )
        onset, name = Fraction(arrival, bars.resolution), cadence.type if cadence else None
        yield PhraseRow(
            melody, (start, end), number, round(float(length), 2), name, onset, phrase.source
        )

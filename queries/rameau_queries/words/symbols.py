from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Annotated, NamedTuple

from rameau import Note, Piece, Written


class Symbol(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    symbol: Annotated[str, "At concert pitch, such as F#m7/A"]


def symbols(piece: Piece) -> Iterator[Symbol]:
    """The chord symbols that are written in the score.

    A symbol lasts until the next, and the last to the end of the piece. Over a transposing
    instrument it is given at concert pitch. The same symbol on two staves at once counts once.

    Compared by symbol.
    """
    found = dict.fromkeys(_at_concert_pitch(piece))
    ends = dict(pairwise([*sorted({start for start, _ in found}), piece.bars.bars[-1].end]))
    for start, text in found:
        end = max(start, ends[start])
        segments = piece.segments_between(start, end)
        notes = dict.fromkeys(note for segment in segments for note in segment.notes)
        yield Symbol(tuple(notes), (start, end), text)


def _at_concert_pitch(piece: Piece) -> Iterator[tuple[int, str]]:
    """Yield each symbol's tick and text. It transposes as the next note of its staff does."""
    annotations = piece.notation.annotations
    staves = {annotation.staff for annotation in annotations if annotation.kind == "symbol"}
    heads: dict[int, list[Written]] = defaultdict(list)
    for head in sorted(piece.notation.written if staves else (), key=lambda head: head.end):
        if head.pitch and head.staff in staves:
            heads[head.staff].append(head)
    transposed = cache(piece.transposed)
    for index, (start, staff, kind, text, _) in enumerate(annotations):
        if kind != "symbol":
            continue
        if on_staff := heads[staff]:
            following = bisect_right(on_staff, start, key=lambda head: head.end)
            if interval := on_staff[min(following, len(on_staff) - 1)].transposition:
                text = transposed(interval).notation.annotations[index].text
        yield start, text

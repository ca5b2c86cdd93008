from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Note, Piece, Segment


class Figure(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    figure: Annotated[str, "From the top down, such as 6 5 or #"]
    bass: Annotated[Note | None, "The pitch that sounds in the bass, or NULL in a rest"]


def figures(piece: Piece) -> Iterator[Figure]:
    """The figured bass that is written in the score.

    An accidental (#, b or n) or a stroke (\\, / or +) follows its number. Alone, an accidental
    alters the third, and _ continues the figure before. The bass is the lowest note of the part
    that has the figures. A figure lasts until the next one, or until the bass moves or rests.

    Compared by figure.
    """
    written = [each for each in piece.notation.annotations if each.kind == "figure"]
    starts: dict[int, list[int]] = defaultdict(list)
    for annotation in written:
        starts[annotation.staff].append(annotation.start)
    last_tick = piece.bars.bars[-1].end
    for start, staff, _, text, _ in written:
        following = bisect_right(starts[staff], start)
        limit = starts[staff][following] if following < len(starts[staff]) else last_tick
        bass, end = _bass(piece, piece.notation.staves[staff].part, start, max(start, limit))
        yield Figure((bass,) if bass else (), (start, end), text, bass)


def _bass(piece: Piece, part: str, start: int, limit: int) -> tuple[Note | None, int]:
    """Return a part's lowest note at tick `start`, and the tick up to `limit` when it changes."""

    def lowest(segment: Segment) -> Note | None:
        staves = piece.notation.staves
        own = (note for note in segment.notes if staves[note.written[0].staff].part == part)
        return min(own, key=lambda note: note.pitch, default=None)

    segments = piece.segments_between(start, limit)
    bass = lowest(segments[0]) if segments and segments[0].start <= start else None
    end = next((segment.start for segment in segments if lowest(segment) != bass), limit)
    return bass, min(end, bass.end) if bass else end

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Lines, Note, Phrases, Piece

_CLASSES = {
    (1, -1): "convex",
    (-1, 1): "concave",
    (1, 1): "ascending",
    (-1, -1): "descending",
    (0, 0): "horizontal",
    (0, 1): "horizontal-ascending",
    (0, -1): "horizontal-descending",
    (1, 0): "ascending-horizontal",
    (-1, 0): "descending-horizontal",
}
"""By the direction from the first pitch to the inner mean, and from there to the last pitch."""


class Contour(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    phrase: Annotated[int, "Its number in the piece, from 1, as in phrases.phrase"]
    is_last: Annotated[bool, "Whether it is the piece's last phrase"]
    contour: Annotated[str, "convex, concave, ascending, descending, horizontal or a mixed class"]
    note_count: Annotated[int, "How many notes it has"]
    to_inner: Annotated[float, "Semitones from its first note up to the mean of its inner notes"]
    to_last: Annotated[int, "Semitones from its first note up to its last"]
    source: Annotated[str, "sheet for an analyst's labels, file for phrase marks, or an analyzer"]


def contours(piece: Piece, lines: Lines, phrases: Phrases) -> Iterator[Contour]:
    """The shape of each phrase of the top line, in Huron's nine classes.

    The first pitch, the mean of the inner pitches and the last pitch are compared, in semitones.
    Up and down is convex, down and up concave, up twice ascending and down twice descending. Exact
    equality gives horizontal, or a mixed class such as ascending-horizontal. Ties are merged, rests
    are dropped and durations do not count. A phrase of one or two notes has no class and no row.
    The phrases are those of the query `phrases`: people's, where a sheet or the score marks them.
    Counted by contour.
    """
    for number, phrase in enumerate(phrases, 1):
        notes = lines.top.within(phrase)
        if len(notes) < 3:
            continue
        first, *inner, last = (note.pitch.midi for note in notes)
        mean = sum(inner) / len(inner)
        yield Contour(
            notes,
            (notes[0].start, notes[-1].end),
            number,
            number == len(phrases),
            _CLASSES[_direction(first, mean), _direction(mean, last)],
            len(notes),
            round(mean - first, 3),
            last - first,
            phrase.source,
        )


def _direction(start: float, end: float) -> int:
    """Return 1 for a rise, -1 for a fall and 0 for neither."""
    return (end > start) - (end < start)

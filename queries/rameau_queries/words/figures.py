from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Note, Piece
from rameau.theory import placed_figures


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
    for start, end, annotation, bass in placed_figures(piece):
        yield Figure((bass,) if bass else (), (start, end), annotation.text, bass)

"""A piece that was given in Python as a value, and how such a piece is named."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from rameau.base.problems import UsageError
from rameau.inputs.naming import FURTHER_SCORE

UNTITLED = "untitled"


class Held(NamedTuple):
    """What an input has in place of a file."""

    text: str
    """The piece with its labels, as the cache encodes it."""
    content: str
    """A hash of the text."""
    file_name: str = ""
    """If it is just as it was read from a file, the name of that file's input."""
    number: int = 1
    """Its place in that file."""
    one_of_many: bool = False
    """Whether that file is as it was, and has other pieces too."""
    slot: int = 0
    """Where the cache keeps its results. Slots are used again, which bounds the cache."""


def foreign_value(piece: str) -> UsageError:
    """Return the error for a piece that has been edited into something that is no piece."""
    hint = "give each field the type that it had: int for ticks, Pitch for a pitch, and so on"
    return UsageError(f"the piece {piece} holds a value of the wrong type", hint=hint)


def free_names(wanted: Iterable[str], files: Container[str]) -> Iterator[str]:
    """Yield each name, with `(2)`, `(3)` and so on after one that is taken.

    The names of the `files` are taken, and so are those of any further pieces in them.
    """
    uses: dict[str, int] = {}
    for name in wanted:
        further, free = FURTHER_SCORE.fullmatch(name), name
        while free in uses or free in files or (free == name and further and further[1] in files):
            uses[name] = uses.get(name, 1) + 1
            free = f"{name} ({uses[name]})"
        uses.setdefault(free, 1)
        yield free

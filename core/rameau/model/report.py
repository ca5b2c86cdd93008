"""A table with what is needed to present it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rameau.model.table import Table, cell_text

if TYPE_CHECKING:
    from rameau.model.analysis import Analysis
    from rameau.model.layers import Phrases
    from rameau.model.marked import MarkedPiece
    from rameau.model.piece import Piece

VERSION_COLUMNS = "kind", "name", "task", "version", "package", "package_version", "model"


class AnalysedPiece(NamedTuple):
    """A piece with some analyses by name. The others are compared with the first."""

    piece: Piece
    analyses: Mapping[str, Analysis]
    phrases: Mapping[str, Phrases] = {}
    """Those that go with each analysis, by its name, where they are to be drawn."""


@dataclass(frozen=True)
class Report:
    """An answer as it is shown. Its functions are only called by a writer that needs them."""

    table: Table
    title: str = "Rameau"
    about: str = ""
    music: Callable[[str], AnalysedPiece] | None = None
    """Returns a piece by its name, with the labels that the answer rests on."""
    places: Callable[[], Table] | None = None
    """Returns the rows that were counted, if the table has frequencies."""
    whole: Sequence[str] = ()
    """The pieces to show from end to end."""
    files: Callable[[], Iterable[Path]] = tuple
    """Returns the files that it was made from, which writing it must not replace."""
    coloured: bool = False
    """Whether it is going to a terminal that shows colours."""
    command: str = ""
    """The command that made it, as it was typed."""
    sql: str = ""
    """The question, if the user wrote it in SQL."""
    asked: Mapping[str, str] = field(default_factory=dict)
    """The rest of the question under headings, such as its filter and its options."""
    pieces: Callable[[], Table] | None = None
    """Returns a row for each piece that was asked about."""
    versions: Callable[[], Table] | None = None
    """Returns the `VERSION_COLUMNS` of each analyzer, reader and query that was used."""
    places_heading: str = "In the score"
    marked: Callable[[str], MarkedPiece] | None = None
    """Returns a piece by its name with its numbered faults, if the rows are those of `check`."""
    links: Mapping[str, str] = field(default_factory=dict)
    """For the name of a piece, the file beside the report that its row leads to."""


def options_text(options: Mapping[str, object]) -> str:
    """Return a text such as `length: 3; sevenths: true`, without the options that have no value."""
    texts = {name.replace("_", " "): cell_text(value) for name, value in options.items()}
    return "; ".join(f"{name}: {text}" for name, text in texts.items() if text)

"""What a plugin can add. These are cheap descriptions: import heavy things inside the functions.

Cached results are renewed when a `version` or the plugin's code changes.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rameau.base.files import read_text
from rameau.base.lazy import resolved
from rameau.base.options import Options
from rameau.base.problems import RameauError
from rameau.model.terms import LAYER_TYPES, Layer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rameau.model.analysis import Analysis
    from rameau.model.label import Label
    from rameau.model.marked import MarkedPiece
    from rameau.model.notation import Notation
    from rameau.model.piece import Piece
    from rameau.model.report import AnalysedPiece, Report
    from rameau.model.sheet import Sheet
    from rameau.model.table import Table
    from rameau.model.tree import Tree
    from rameau.plugin.trained import Model

Task = Literal["functional", "chords", "trees", "phrases"]
Filter = Callable[..., Iterable[tuple[object, ...]]]


def help_of(function: Callable[..., object]) -> str:
    return inspect.getdoc(resolved(function)) or ""


def summary(help: str) -> str:
    return " ".join(help.partition("\n\n")[0].split())


@dataclass(frozen=True)
class Analyzer:
    """A way of finding one layer of a piece: its harmony, lines, roles, phrases or tree."""

    name: str
    analyze: Callable[..., Any]
    """Takes a piece and returns the layer. A parameter with a layer's type is given that layer.

    For harmony it returns a label or `None` for each segment. For a tree it takes a `Melody`, and
    returns a `Join` for each inner node, from the bottom up. After its first argument it takes
    a `Model` if there is `train`, and else the options if there are any.

    An analyzer of phrases that takes `Phrases` is given people's phrases if they lack only their
    cadences, and otherwise none.
    """
    task: Task = "functional"
    version: int = 1
    train: Callable[[Sequence[Any], Mapping[str, Any]], Mapping[str, Any]] | None = None
    """Takes sheets and options, which include `seed`, and returns NumPy arrays by name.

    Each sheet is an `Analysis`; for trees, a `Lesson`; for phrases, a `PhraseLesson`.
    """
    fine_tune: Callable[[Model, Sequence[Any], Mapping[str, Any]], Mapping[str, Any]] | None = None
    """Like `train`, but starts from a model."""
    model: Path | None = None
    """The bundled model. Without one, the analyzer is trained on the first chorales when used."""
    options: Options = field(default_factory=dict, hash=False)
    finish: Callable[[Sequence[Label | None], Piece], Sequence[Label | None]] | None = None
    """Adds to the labels what the model leaves out. The thesis's metric scores them without it."""
    description: str = ""
    """By default, the docstring of `analyze`."""
    unsupervised: Callable[[Mapping[str, Any]], bool] | None = None
    """For trees: whether, with these options, it also learns from melodies that have none."""
    layer: Layer = "harmony"

    def __post_init__(self) -> None:
        if self.layer not in LAYER_TYPES:
            raise ValueError(f"an analyzer's layer is one of {', '.join(LAYER_TYPES)}")
        if self.train and self.layer in ("lines", "roles"):
            raise ValueError("only an analyzer of harmony, phrases or trees can be trained")
        for task, layer in ("trees", "tree"), ("phrases", "phrases"):
            if self.task == task or self.layer == layer:
                object.__setattr__(self, "task", task)
                object.__setattr__(self, "layer", layer)

    @property
    def job(self) -> str:
        """The task, for harmony and trees, or else the layer. Namesakes differ in this."""
        return self.task if self.layer in ("harmony", "tree") else self.layer

    @property
    def help(self) -> str:
        return self.description or help_of(self.analyze)


@dataclass(frozen=True)
class Query:
    """A question, answered by a `.sql` file or by a filter.

    A filter takes a piece, and the layers that the types of its parameters name. Its return
    annotation is `Iterator[Row]`, where `Row` is a `NamedTuple` that gives the columns. A field
    called `notes` gives the place, which is that of the first note unless a field `ticks` gives a
    start and an end. Keyword-only parameters are its options.
    """

    name: str
    definition: Path | Filter
    version: int = 1
    accuracy: str = ""
    """How well its result on an automatic analysis matches the experts'. Its help shows this."""

    @property
    def file(self) -> Path:
        if isinstance(self.definition, Path):
            return self.definition
        return Path(inspect.getfile(inspect.unwrap(resolved(self.definition))))

    @property
    def help(self) -> str:
        """The filter's docstring, or the comment that opens the SQL."""
        if not isinstance(self.definition, Path):
            return help_of(self.definition)
        lines = read_text(self.definition).strip().splitlines()
        comment = takewhile(lambda line: line.startswith("--"), lines)
        texts = (line.removeprefix("--").strip() for line in comment)
        return "\n".join(line for line in texts if not line.startswith("option ")).strip()


@dataclass(frozen=True)
class Command:
    """`rameau NAME`. Typer makes the arguments and the help from the function."""

    name: str
    run: Callable[..., None]
    open_ended: bool = False
    """Whether options that it does not declare are passed to it among its arguments."""
    answer: Callable[..., Any] | None = None
    """Does its work and returns the result. `rameau.search`, `check` and `show` call this."""

    @property
    def help(self) -> str:
        return help_of(self.run)


@dataclass(frozen=True)
class Reader:
    """A score format."""

    name: str
    suffixes: tuple[str, ...]
    """In lower case, with the dot."""
    read: Callable[[Path], Sequence[Piece | RameauError]]
    """Returns each piece in the file, or in its place the error that keeps it from being read.

    It raises `RameauError` for a fault of the whole file, and never guesses.
    """
    read_written: Callable[[Path], Sequence[Notation | RameauError]] | None = None
    """Every score in the file, where `read` leaves out copies and scores with no notes."""
    includes: Callable[[Path], list[Path]] | None = None
    """The other files that `read` would open, directly or not. It is called on every run."""
    include_suffixes: tuple[str, ...] = ()
    """Suffixes of files that are only included. Like scores, they are never overwritten."""
    version: int = 1
    performance: bool = False
    """Whether the format records playing, as MIDI does. A notated copy is preferred."""

    @property
    def help(self) -> str:
        return f"Scores in {', '.join(self.suffixes)}"


@dataclass(frozen=True)
class Converter:
    """A kind of Python object that stands wherever a score does."""

    name: str
    takes: str
    """The full name of its class, such as `music21.stream.base.Stream`, which is not imported."""
    convert: Callable[[Any], Sequence[Piece | RameauError]]
    """As `Reader.read`, but from an object, which it must not change. It may name the pieces."""

    @property
    def help(self) -> str:
        return f"In Python, scores that are a {self.takes}"


@dataclass(frozen=True)
class SheetReader:
    """An answer-sheet format."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[Path, Piece], Sheet]
    rank: int | None = 100
    """The sheet with the lowest rank is preferred. With `None`, a file is only read if named."""
    chord_names: bool = False
    """Whether it names chords and no keys. Chord naming prefers such a sheet."""
    version: int = 1

    @property
    def help(self) -> str:
        return f"Answer sheets in {', '.join(self.suffixes)}"


@dataclass(frozen=True)
class Writer:
    """An output format, for rows, a figure, an analysis, trees or scores, named by `--format`."""

    name: str
    suffixes: tuple[str, ...]
    """`-o FILE` chooses the format by these. The first is given to files that Rameau names."""
    table: Callable[[Table], str] | None = None
    analysis: Callable[[Analysis], str] | None = None
    trees: Callable[[Sequence[Tree]], str] | None = None
    scores: Callable[[Sequence[AnalysedPiece]], str] | None = None
    """For notation, which can show several analyses of a piece."""
    one_piece: bool = False
    """Whether `trees` and `scores` must be given one piece at a time."""
    description: str = ""
    """By default, the docstring of its first function."""
    recognises: Callable[[str], bool] | None = None
    """Whether a text is a result in this format, which `-o` may replace. By default, by suffix."""
    report: Callable[[Report], str] | None = None
    """Used in place of `table`, by a format that shows more than the rows."""
    chart: Callable[[Table], Figure] | None = None
    """Returns a table's figure, and raises a `UsageError` if it has no unambiguous one."""
    picture: Callable[[Table], bytes] | None = None
    """Returns that figure as a file."""
    recognises_picture: Callable[[bytes], bool] | None = None
    """Whether a file is such a picture, which `-o` may replace. By default, by suffix."""
    marked: Callable[[MarkedPiece], str] | None = None
    """Returns what a student gets back from `rameau check`."""
    stream: Callable[[Iterable[Report]], Iterable[str]] | None = None
    """Yields the text of a long table that comes in parts, so that it need not be in memory."""

    @property
    def help(self) -> str:
        functions = self.scores, self.report, self.table, self.analysis, self.trees, self.picture
        function = next((function for function in functions if function), None)
        return self.description or (help_of(function) if function else "")


@dataclass(frozen=True)
class Member:
    """A score of a collection. Its piece is called `collection:name`."""

    name: str
    path: Path
    sheets: tuple[Path, ...] = ()
    duplicate_of: str | None = None
    """The name of an earlier member with the same music."""
    prepare: Callable[[Piece], Piece] | None = None
    """Applied after reading: to choose voices, give a title or correct a note."""
    title: str = ""
    """The title under which the web page lists it."""
    flaw: str | None = None
    """Why its file should not be counted. `distinct` leaves it out; elsewhere it is a warning."""
    group: str | None = None
    """A name for it and some others, as in `essen:europe`. Like `distinct`, it skips copies."""
    titles: Callable[[], Sequence[str]] = tuple
    """If its file holds several pieces, returns their titles, by which the web page finds them."""

    def __post_init__(self) -> None:
        paths = self.path, *self.sheets
        if not (isinstance(self.name, str) and all(isinstance(path, Path) for path in paths)):
            raise TypeError("a Member takes a name as text, and each file as a pathlib.Path")


@dataclass(frozen=True)
class Collection:
    """Scores by name: `NAME:all`, `NAME:distinct`, `NAME:12`, `NAME:1-10,42`."""

    name: str
    members: Callable[[], Sequence[Member]]
    version: int = 1

    @property
    def help(self) -> str:
        return help_of(self.members)


Extension = Analyzer | Query | Command | Reader | Converter | SheetReader | Writer | Collection


def layer_of(hint: object) -> Layer | None:
    """Return the layer that has this type, or whose type has this name, if any does."""
    if isinstance(hint, type) and hint.__module__.startswith("rameau.model."):
        hint = hint.__name__
    name = hint.rpartition(".")[2] if isinstance(hint, str) else None
    return next((layer for layer, kind in LAYER_TYPES.items() if kind == name), None)


def layer_parameters(function: Callable[..., Any]) -> dict[str, Layer]:
    """Return the layer of each parameter that names one, by the parameter's name."""
    hints = getattr(inspect.unwrap(function), "__annotations__", {})  # They need not resolve.
    layers = {name: layer_of(hint) for name, hint in hints.items() if name != "return"}
    return {name: layer for name, layer in layers.items() if layer}

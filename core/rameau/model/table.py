"""Rows with named columns: what every question returns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, SupportsIndex, overload

from rameau.base.lazy import lazy
from rameau.base.problems import Problem, UsageError, counted, did_you_mean
from rameau.model.display import Previewed

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from rameau.model.note import Note
    from rameau.model.piece import Piece
    from rameau.model.segment import Segment

Mark = Literal["grave", "slight"]

PLACE = "piece", "measure", "beat", "onset", "duration"

_NOTEBOOK_ROWS = 50
_SELECTION = "a selection from "
_to_pandas = lazy("rameau.api.frames:to_pandas")
_plot = lazy("rameau.api.showing:plot")


class Chart(NamedTuple):
    """What a table's figure shows, by the names of its columns."""

    value: str | None
    """What is drawn. With `None` the rows are places, and the figure counts them."""
    by: tuple[str, ...]
    """The categories. Those of a heat map are its rows and its columns."""
    within: tuple[str, ...] = ()
    """The wholes that the categories are shares of. Each has a panel."""
    group: str | None = None
    """The groups that are compared, or the numbers along which curves run."""
    groups: Mapping[object, float | None] = {}
    """Those groups in order, each with its place on a scale, such as a year, if it has one."""
    axis: str = ""
    """What the value measures, if its name does not say."""
    kind: Literal["bars", "heat map", "ranges", "curves"] = "bars"
    """Bars become a trend if there are three groups or more, all on a scale."""
    unit: str = ""
    """What follows each value, such as `%`."""
    amount: str | None = None
    """How common a row is. If not all rows fit, the commonest are drawn, or else the first."""
    interval: tuple[str, str] | None = None
    """The ends of each value's 95% interval; for ranges, the lowest and the highest pitch."""
    p: str | None = None
    pieces: str | None = None
    """How many pieces a row rests on."""
    beside: str | None = None
    """For ranges: one to compare with, written as `C4-G5`."""
    across: tuple[str, ...] = ()
    """For a table that is a matrix: the columns that hold the cells of its heat map."""
    scale: str = ""
    """What those columns are, or what curves run along."""
    title: str = ""
    subtitle: str = ""

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns that say what a row is about."""
        return (*self.within, *self.by, *([self.group] if self.group else []))


class Row(dict[str, Any], Previewed):
    """A row of a table, by its columns. A place, or a count of places, shows itself in notation."""

    __slots__ = ("table",)
    table: Table

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


@dataclass(frozen=True, repr=False)
class Table:
    """The answer to a question. Iterating gives a dictionary for each row, as does `table[0]`."""

    columns: tuple[str, ...]
    rows: Sequence[tuple[Any, ...]]
    basis: str | None = None
    """How many pieces and which sources the rows rest on."""
    details: frozenset[str] = frozenset()
    """Columns for programs, which the formats meant for reading leave out."""
    marks: Mapping[tuple[int, str], Mark] = field(default_factory=dict)
    """Cells that disagree with others, by row and column, for those formats to highlight."""
    appendices: Mapping[str, Table] = field(default_factory=dict)
    """Further tables, which those formats print after this one."""
    problems: Sequence[Problem] = field(default=(), compare=False)
    """What was reported about the scores on the way."""
    chart: Chart | None = field(default=None, compare=False)
    types: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The SQL type of each column that came from SQL."""
    report: Any = field(default=None, compare=False)
    """From the Python API, the `Report` that leads to its music. A pickled table has none."""

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if self.report:
            return map(self._row, self.rows)
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Row: ...

    @overload
    def __getitem__(self, index: slice | Iterable[int]) -> Table: ...

    def __getitem__(self, index: Any) -> Row | Table:
        """Return one row; or, for a slice or some numbers of rows, a table of those."""
        if not isinstance(index, slice | Iterable):
            return self._row(self.rows[index])
        numbers = range(len(self))
        wanted = numbers[index] if isinstance(index, slice) else list(index)
        if not all(hasattr(n, "__index__") and not isinstance(n, bool) for n in wanted):
            hint = "give numbers of rows, such as a DataFrame's index; for a column, use column()"
            raise UsageError(f"a table cannot be indexed by a {type(index).__name__}", hint=hint)
        chosen = [numbers[number] for number in wanted]
        moved = {old: new for new, old in enumerate(chosen)}
        marks = {(moved[n], name): mark for (n, name), mark in self.marks.items() if n in moved}
        basis = self.basis
        if basis and len(moved) < len(self):
            basis = _SELECTION + basis.removeprefix(_SELECTION)
        return replace(self, rows=[self.rows[n] for n in chosen], marks=marks, basis=basis)

    def _row(self, values: tuple[Any, ...]) -> Row:
        row = Row(zip(self.columns, values, strict=True))
        row.table = self
        return row

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"report": None}

    def to_pandas(self) -> DataFrame:
        """Return the rows as a DataFrame, which has the columns and their types even if empty.

        Whole numbers are `Int64`, booleans `boolean` and texts `string`, so each can be missing.
        Other numbers are floats, and lists stay lists. `attrs["basis"]` has the basis.
        """
        frame: DataFrame = _to_pandas(self)
        return frame

    def plot(self) -> Figure:
        """Return the figure that `-o x.pdf` saves, as matplotlib's. Raise if the table has none."""
        figure: Figure = _plot(self)
        return figure

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, name: str) -> list[Any]:
        if name not in self.columns:
            hint = did_you_mean(name, self.columns, f"the columns are {', '.join(self.columns)}")
            raise UsageError(f'there is no column "{name}"', hint=hint)
        index = self.columns.index(name)
        return [row[index] for row in self.rows]

    def for_reading(self) -> Table:
        """Return the table without its `details` columns."""
        kept = [i for i, name in enumerate(self.columns) if name not in self.details]
        if len(kept) == len(self.columns):
            return replace(self, details=frozenset())
        rows = [tuple(map(row.__getitem__, kept)) for row in self.rows]
        columns = tuple(self.columns[i] for i in kept)
        return replace(self, columns=columns, rows=rows, details=frozenset())

    def as_text(self) -> list[list[str]]:
        """Return each cell as text. The decimals of a column are rounded alike."""
        columns = [_column_text(values) for values in zip(*self.rows, strict=True)]
        return [list(row) for row in zip(*columns, strict=True)]

    def numeric(self) -> list[bool]:
        """Return for each column whether it holds numbers."""
        kinds = [set(map(type, values)) - {type(None)} for values in zip(*self.rows, strict=True)]
        numeric = [bool(each) and all(map(_is_numeric, each)) for each in kinds]
        return numeric or [False] * len(self.columns)

    def __repr__(self) -> str:
        return f"<Table of {len(self)} rows: {', '.join(self.columns)}>"

    def _repr_html_(self) -> str:
        from html import escape

        shown = replace(self, rows=self.rows[:_NOTEBOOK_ROWS]).for_reading()
        head = "".join(f"<th>{escape(name)}</th>" for name in shown.columns)
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>"
            for row in shown.as_text()
        )
        size = (f"{len(shown)} of " if len(shown) < len(self) else "") + counted(len(self), "row")
        foot = escape("; ".join(filter(None, [size, self.basis])))
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{foot}</p>"


def place(piece: Piece, item: Note | Segment) -> tuple[str, int, float, Fraction, Fraction]:
    """Return the values of `PLACE` for a note or a segment."""
    bar, beat = piece.position(item)
    return piece.name, bar.number, float(beat), item.onset, item.duration


def cell_text(value: object) -> str:
    """Return a value as unrounded text. `None` is empty, and a list is joined by spaces."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, list | tuple):
        return " ".join(map(cell_text, value))
    if isinstance(value, dict):
        return "; ".join(f"{name}: {cell_text(item)}" for name, item in value.items())
    return str(value)


def _column_text(values: Sequence[object]) -> list[str]:
    kinds = set(map(type, values))
    if kinds <= {int, str}:
        return list(map(str, values))
    decimals = {v for v in values if isinstance(v, float)}
    if not decimals or any(0 < abs(v) < 0.001 for v in decimals):
        return [cell_text(value) for value in values]
    places = next((n for n in range(3) if all(round(v, n) == v for v in decimals)), 3)
    return [_decimal(v, places) if isinstance(v, float) else cell_text(v) for v in values]


def _decimal(value: float, places: int) -> str:
    """Return a rounded number, with spaces for trailing zeros so that the points line up."""
    text = f"{value:.{places}f}"
    return text.rstrip("0").rstrip(".").ljust(len(text)) if places > 1 else text


def _is_numeric(kind: type) -> bool:
    return issubclass(kind, int | float | Fraction) and kind is not bool

"""A table of text as a spreadsheet saves it: with any common separator, and a title above it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rameau.base.files import read_text
from rameau.base.limits import MAX_TABLE_COLUMNS
from rameau.base.problems import Place, Problem, RameauError, warn
from rameau.model.table import Table, cell_text

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 50
_END = "\0"  # Put after the last row. Only a cell whose quote is never closed takes it in.
_WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods", ".numbers"


class Record(NamedTuple):
    line: int
    cells: dict[str, str]
    """The cells that are not empty, by the name of their column."""


class Spreadsheet(NamedTuple):
    path: Path
    separator: str
    header_line: int | None
    columns: list[str]
    records: list[Record]


def column_name(heading: str) -> str:
    """Return a heading as a name for SQL: `Date of Birth` is `date_of_birth`."""
    return re.sub(r"\W+", "_", heading.lower()).strip("_")


def read_spreadsheet(path: Path, keys: Sequence[str], verbatim: bool = False) -> Spreadsheet:
    """Return the rows under the first that has one of the `keys` as a heading.

    Headings become names for SQL, unless `verbatim`.
    """
    if path.suffix.lower() in _WORKBOOKS:
        raise RameauError("this is a workbook", Place(path), "save its sheet as CSV, and name that")
    text = read_text(path)
    separator, header_line, headings = _header(path, text, keys)
    names = [heading if verbatim else column_name(heading) for heading in headings]
    _check_names(names, Place(path, header_line))
    records, unnamed = [], []
    for line, cells in _rows(path, text, separator, header_line):
        if any(cells[len(names) :]):
            message = f"this row has more cells than the {len(names)} of the header"
            hint = f"put a text with {separator!r} in double quotes, or add the heading"
            raise RameauError(message, Place(path, line), hint)
        filled = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
        if filled.pop("", None):
            unnamed.append(line)
        if filled and cells != headings:
            records.append(Record(line, filled))
    if unnamed:
        message = "a column with no heading is left out"
        warn(Problem(message, Place(path, unnamed[0]), "give it a heading"))
    return Spreadsheet(path, separator, header_line, list(filter(None, names)), records)


def as_spreadsheet(table: Table, name: str, key: str) -> Spreadsheet:
    """Return a table's cells as text. In messages it has a `name`, and its rows count from 1."""
    path, columns = Path(name), list(map(column_name, table.columns))
    if key not in columns:
        raise _no_column(key, path)
    _check_names(columns, Place(path))
    records = []
    for line, row in enumerate(table.rows, 1):
        cells = zip(columns, (cell_text(value).strip() for value in row), strict=True)
        records.append(Record(line, {column: cell for column, cell in cells if column and cell}))
    return Spreadsheet(path, ",", None, list(filter(None, columns)), records)


def _no_column(key: str, path: Path) -> RameauError:
    hint = f'give the column with the names of the pieces the heading "{key}"'
    return RameauError(f'there is no column "{key}"', Place(path), hint)


def _header(path: Path, text: str, keys: Sequence[str]) -> tuple[str, int, list[str]]:
    """Return the separator, and the header's last line and cells. The widest header is taken."""
    found = []
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in islice(reader, _MOST_TITLE_ROWS):
                if any(column_name(cell) in keys for cell in cells):
                    found.append((separator, reader.line_num, [cell.strip() for cell in cells]))
        except csv.Error:
            continue
    if not found:
        raise _no_column(keys[0], path)
    return max(
        found, key=lambda header: (sum(map(bool, header[2])) > 1, -header[1], len(header[2]))
    )


def _check_names(names: Sequence[str], place: Place) -> None:
    named = [name for name in names if name]
    if len(named) > MAX_TABLE_COLUMNS:
        message = f"the table has {len(named):,} columns, and the limit is {MAX_TABLE_COLUMNS:,}"
        raise RameauError(message, place, "keep one row for each piece, and the columns you need")
    for name in named:
        if named.count(name) > 1:
            raise RameauError(f'two columns are called "{name}"', place, "rename one of them")


def _rows(path: Path, text: str, separator: str, after: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line and the cells of each row after a line."""
    lines = islice(io.StringIO(f"{text}\n{_END}"), after, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = after + 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                raise csv.Error
            yield line, [cell.strip() for cell in cells]
            line = after + reader.line_num + 1
    except csv.Error:
        message = "a cell of this row opens with a double quote that is never closed"
        raise RameauError(message, Place(path, line), "close it, or take it out") from None

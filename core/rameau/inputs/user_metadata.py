"""Reading the user's table about the pieces, from `--metadata`: its columns, with their types."""

import re
from collections.abc import Callable, Container, Mapping
from decimal import Decimal
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import SupportsFloat

from rameau.base.problems import Place, Problem, RameauError, warn
from rameau.inputs.numbers import Numbers, as_numbers, is_missing
from rameau.inputs.spreadsheets import (
    Record,
    Spreadsheet,
    as_spreadsheet,
    column_name,
    read_spreadsheet,
)
from rameau.inputs.user_table import UserMetadata, UserRow
from rameau.model.dates import parse_year, year_of
from rameau.model.table import Table, cell_text

KEY = "piece"
TEXTS = "title", "composer", "genre", "region"
"""These columns and `year` replace what the files say."""


def read_user_metadata(path: Path, taken: Container[str]) -> UserMetadata:
    """Return a user's table. A column whose name is `taken` gets `my_` in front."""
    return _metadata(read_spreadsheet(path, [KEY]), taken, _numeric_columns)


def table_as_metadata(table: Table, taken: Container[str]) -> UserMetadata:
    """Return the same of a table in memory, whose numbers and booleans have their types already."""

    def typed(_: Spreadsheet, own: list[str]) -> dict[str, Numbers]:
        columns = {}
        for heading in (heading for heading in table.columns if column_name(heading) in own):
            values = [value for value in table.column(heading) if value is not None]
            if values and all(isinstance(value, Real | Decimal) for value in values):
                columns[column_name(heading)] = {cell_text(v): _number(v) for v in values}
        return columns

    return _metadata(as_spreadsheet(table, "metadata", KEY), taken, typed)


def _number(value: SupportsFloat) -> int | float | None:
    if isinstance(value, int):
        return value
    return float(value) if isfinite(value) else None


def _metadata(
    sheet: Spreadsheet,
    taken: Container[str],
    numeric_columns: Callable[[Spreadsheet, list[str]], dict[str, Numbers]],
) -> UserMetadata:
    path = sheet.path
    if not sheet.records:
        raise RameauError(
            "the table has a header and no rows", Place(path), "add a row for each piece"
        )
    own = [name for name in sheet.columns if name not in (KEY, "year", *TEXTS)]
    names = {name: _free_name(name, sheet, taken) for name in own}
    numbers = numeric_columns(sheet, own)
    rows, unnamed, undated = [], [], []
    for record in sheet.records:
        cells = record.cells
        if KEY not in cells:
            unnamed.append(record)
            continue
        values = stated_values(cells)
        if "year" in cells and not (parse_year(cells["year"]) or is_missing(cells["year"])):
            undated.append(record)
        for name in cells.keys() & names:
            values[names[name]] = numbers[name][cells[name]] if name in numbers else cells[name]
        rows.append(UserRow(record.line, cells[KEY], values))
    if unnamed:
        _warn(sheet, unnamed, "this row names no piece, and is not used", f'fill in "{KEY}"')
    if undated:
        message = f'"{undated[0].cells["year"]}" is no year, and is not used'
        _warn(sheet, undated, message, "write it as 1720, c. 1720 or 1720-1723")
    return UserMetadata(path, {names[name]: _type(numbers.get(name)) for name in own}, rows)


def stated_values(cells: Mapping[str, str]) -> dict[str, object]:
    """Return those of the title, composer, genre, region and year that a row of a table gives."""
    values: dict[str, object] = {name: cells[name] for name in TEXTS if name in cells}
    if year := year_of(cells):
        values["year"] = year
    return values


def _warn(sheet: Spreadsheet, records: list[Record], message: str, hint: str) -> None:
    more = f" (and {len(records) - 1:,} more like it)" if len(records) > 1 else ""
    warn(Problem(message + more, Place(sheet.path, records[0].line), hint))


def _free_name(name: str, sheet: Spreadsheet, taken: Container[str]) -> str:
    if name not in taken:
        return name
    place, free = Place(sheet.path, sheet.header_line), f"my_{name}"
    message = f'the table pieces has a column "{name}" of its own'
    if free in sheet.columns:
        raise RameauError(message, place, "give yours another heading")
    warn(Problem(f"{message}, so yours is called {free}", place, "give yours another heading"))
    return free


def _numeric_columns(sheet: Spreadsheet, names: list[str]) -> dict[str, Numbers]:
    """Return the columns that hold numbers.

    Whether `1,250` has decimals follows from the file's other numbers. Failing those, it does
    unless commas separate the cells, and there is a warning.
    """
    readings: dict[str, dict[str, Numbers]] = {}
    for name in names:
        cells = dict.fromkeys(r.cells[name] for r in sheet.records if name in r.cells)
        if found := {mark: numbers for mark in ".," if (numbers := as_numbers(cells, mark))}:
            readings[name] = found
        else:
            _warn_of_text_among_numbers(sheet, name)
    certain = {mark for found in readings.values() if len(found) == 1 for mark in found}
    columns = {}
    for name, found in readings.items():
        columns[name] = next(iter(found.values()))
        if len(found) > 1 and found["."] != found[","]:
            mark = min(certain) if len(certain) == 1 else _likely_mark(sheet, name, found)
            columns[name] = found[mark]
    return columns


def _warn_of_text_among_numbers(sheet: Spreadsheet, name: str) -> None:
    filled = [record for record in sheet.records if not is_missing(record.cells.get(name, "-"))]
    texts = [r for r in filled if not re.fullmatch(r"[-+]?[0-9][0-9.,]*", r.cells[name])]
    if 0 < len(texts) < len(filled) / 2:
        message = f'the column {name} is taken as text, since "{texts[0].cells[name]}" is no number'
        _warn(sheet, texts, message, "to count with the column, mend or empty that cell")


def _likely_mark(sheet: Spreadsheet, name: str, found: dict[str, Numbers]) -> str:
    cell = next(cell for cell in found["."] if found["."][cell] != found[","][cell])
    mark = "," if "," in cell and sheet.separator != "," else "."
    if "," in cell or sheet.separator != ",":
        line = next(record.line for record in sheet.records if record.cells.get(name) == cell)
        message = f'"{cell}" may have decimals or thousands, and is read as {found[mark][cell]}'
        hint = "save the numbers without a mark between thousands, or with another digit after it"
        warn(Problem(message, Place(sheet.path, line), hint))
    return mark


def _type(numbers: Numbers | None) -> type:
    if not numbers:
        return str
    if all(isinstance(value, bool) for value in numbers.values()):
        return bool
    return float if any(isinstance(value, float) for value in numbers.values()) else int

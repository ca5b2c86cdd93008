"""Rows as text. In every format, what comes from a score stays text."""

import io
import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import partial, wraps
from math import isfinite

from rameau import Mark, Report, Table, cell_text

_BAR_WIDTH = 30
_EIGHTHS = " ▏▎▍▌▋▊▉"
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COLOURS = {"grave": 31, "slight": 33}  # Red and yellow.
_MARKDOWN_STYLES = {"grave": "**{}**", "slight": "*{}*"}
_LATEX_STYLES = {"grave": r"\textbf{%s}", "slight": r"\textit{%s}"}
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def _lines(table: Table) -> list[list[str]]:
    """Return the heading and the rows, with each cell on one line and no control characters."""
    return [[CONTROL.sub(" ", cell) for cell in row] for row in [table.columns, *table.as_text()]]


def _highlighted(
    table: Table, rows: list[list[str]], style: Callable[[str, Mark], str]
) -> list[list[str]]:
    """Return the rows with the marked cells in a style, and their padding outside it."""
    for (row, name), mark in table.marks.items():
        column = table.columns.index(name)
        if text := rows[row][column].strip():
            rows[row][column] = rows[row][column].replace(text, style(text, mark))
    return rows


def _for_reading(write: Callable[[Table], str]) -> Callable[[Table], str]:
    @wraps(write)
    def with_appendices(table: Table) -> str:
        return "\n".join(write(each.for_reading()) for each in (table, *table.appendices.values()))

    return with_appendices


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(lines: list[list[str]], numeric: list[bool]) -> list[list[str]]:
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    return [
        [
            " " * (width - _width(cell)) + cell if right else cell + " " * (width - _width(cell))
            for cell, width, right in zip(line, widths, numeric, strict=True)
        ]
        for line in lines
    ]


def _bars(table: Table) -> list[str]:
    """Return a bar for each row's `percent`, the longest filling the width."""
    if table.columns.count("percent") != 1 or not table.numeric()[table.columns.index("percent")]:
        return [""] * len(table)
    shares = [max(0.0, float(p)) if p and isfinite(p) else 0.0 for p in table.column("percent")]
    longest = max(shares) or 1
    eighths = (round(8 * _BAR_WIDTH * share / longest) for share in shares)
    return ["█" * (length // 8) + _EIGHTHS[length % 8] for length in eighths]


def plain(report: Report) -> str:
    """Aligned columns that are never cut short, with bars beside a column called percent."""
    return _for_reading(partial(_aligned, report.coloured))(report.table)


def _aligned(coloured: bool, table: Table) -> str:
    heading, *rows = _padded(_lines(table), table.numeric())
    if coloured:
        rows = _highlighted(table, rows, lambda text, mark: f"\x1b[{_COLOURS[mark]}m{text}\x1b[0m")
    rule = ["─" * _width(cell) for cell in heading]
    bars = _bars(table)
    if any(bars) and table.columns[-1] != "percent":  # They would seem to show the last column.
        heading, rule = [*heading, "percent"], [*rule, "─" * _BAR_WIDTH]
    lines = [heading, rule, *([*row, bar] for row, bar in zip(rows, bars, strict=True))]
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def _csv_cell(value: object) -> str:
    """Return a cell's text, after an apostrophe if a spreadsheet would run it as a formula."""
    text = cell_text(value)
    formula = isinstance(value, str | list | dict) and text.lstrip(" ").startswith(
        tuple("=+-@\t\r\n")
    )
    return f"'{text}" if formula else text


def comma_separated(table: Table) -> str:
    """CSV. Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    import csv

    text = io.StringIO()
    rows = (map(_csv_cell, row) for row in [table.columns, *table.rows])
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _json_value(value: object) -> object:
    if isinstance(value, float | Decimal):
        return float(value) if isfinite(value) else None
    return value


def json_rows(table: Table) -> str:
    """A JSON list with an object for each row. Exact fractions are text, such as "3/2"."""
    import json

    seen: Counter[str] = Counter()
    names = []
    for name in table.columns:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    objects = (dict(zip(names, map(_json_value, row), strict=True)) for row in table.rows)
    listed = ",\n ".join(json.dumps(row, ensure_ascii=False, default=str) for row in objects)
    return f"[{listed}]\n"


@_for_reading
def markdown(table: Table) -> str:
    """A Markdown table."""
    special = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
    heading, *rows = ([special.sub(r"\\\g<0>", cell) for cell in line] for line in _lines(table))
    rows = _highlighted(table, rows, lambda text, mark: _MARKDOWN_STYLES[mark].format(text))
    heading, *rows = _padded([heading, *rows], table.numeric())
    rule = [
        "-" * max(1, _width(cell) - 1) + (":" if right else "-")
        for cell, right in zip(heading, table.numeric(), strict=True)
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in [heading, rule, *rows])


@_for_reading
def latex(table: Table) -> str:
    """A LaTeX tabular that needs no package."""
    escapes = str.maketrans(_LATEX)
    names, *cells = ([cell.translate(escapes) for cell in line] for line in _lines(table))
    cells = _highlighted(table, cells, lambda text, mark: _LATEX_STYLES[mark] % text)
    heading, *rows = (" & ".join(line) + r" \\" for line in [names, *cells])
    alignment = "".join("r" if right else "l" for right in table.numeric())
    body = [r"\hline", heading, r"\hline", *rows, r"\hline"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}", ""])

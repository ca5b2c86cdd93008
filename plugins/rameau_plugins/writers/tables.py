"""Rows as text. In every format, what comes from a score stays text."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from math import isfinite

from rameau import Mark, Report, Table, cell_text

_BAR_WIDTH = 30
_FORMULA_SIGNS = tuple("=+-@\t\r\n")
_TEXTS = str, list, dict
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
    lines = [list(table.columns), *table.as_text()]
    return [[CONTROL.sub(" ", c) for c in x] if CONTROL.search("".join(x)) else x for x in lines]


def _highlighted(
    table: Table, rows: list[list[str]], style: Callable[[str, Mark], str]
) -> list[list[str]]:
    """Return the rows with the marked cells in a style, and their padding outside it."""
    for (row, name), mark in table.marks.items():
        column = table.columns.index(name)
        if text := rows[row][column].strip():
            rows[row][column] = rows[row][column].replace(text, style(text, mark))
    return rows


def _whole(stream: Callable[[Iterable[Report]], Iterator[str]], report: Report) -> str:
    """Return the text of a report's table, followed by those of its appendices."""
    tables = report.table, *report.table.appendices.values()
    return "\n".join("".join(stream([replace(report, table=table)])) for table in tables)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(lines: list[list[str]], numeric: list[bool], widths: list[int]) -> list[list[str]]:
    """Return the cells padded to their columns' `widths`, which grow to fit the widest."""
    columns = []
    for index, cells in enumerate(zip(*lines, strict=True)):
        sizes = list(map(len if "".join(cells).isascii() else _width, cells))
        widths[index] = width = max(widths[index], *sizes)
        pad = str.rjust if numeric[index] else str.ljust
        pairs = zip(cells, sizes, strict=True)
        columns.append([pad(cell, width + len(cell) - size) for cell, size in pairs])
    return list(map(list, zip(*columns, strict=True)))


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
    return _whole(plain_parts, report)


def plain_parts(parts: Iterable[Report]) -> Iterator[str]:
    widths: list[int] = []
    for number, part in enumerate(parts):
        table = part.table.for_reading()
        widths = widths or [0] * len(table.columns)
        heading, *rows = _padded(_lines(table), table.numeric(), widths)
        if part.coloured:
            rows = _highlighted(table, rows, lambda text, x: f"\x1b[{_COLOURS[x]}m{text}\x1b[0m")
        rule, bars = ["─" * width for width in widths], _bars(table)
        if any(bars) and table.columns[-1] != "percent":  # They would seem to show the last column.
            heading, rule = [*heading, "percent"], [*rule, "─" * _BAR_WIDTH]
        lines = [[*row, bar] for row, bar in zip(rows, bars, strict=True)]
        lines = lines if number else [heading, rule, *lines]
        yield "".join("  ".join(line).rstrip() + "\n" for line in lines)


def _csv_cell(value: object) -> object:
    """Return a cell's text, after an apostrophe if a spreadsheet would run it as a formula."""
    if type(value) is int:
        return value
    text = value if type(value) is str else cell_text(value)
    formula = isinstance(value, _TEXTS) and text.lstrip(" ").startswith(_FORMULA_SIGNS)
    return f"'{text}" if formula else text


def comma_separated(table: Table) -> str:
    """CSV. Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    return "".join(csv_parts([Report(table)]))


def csv_parts(parts: Iterable[Report]) -> Iterator[str]:
    for number, part in enumerate(parts):
        text, rows = io.StringIO(), part.table.rows
        cells = (map(_csv_cell, row) for row in (rows if number else [part.table.columns, *rows]))
        csv.writer(text, lineterminator="\n").writerows(cells)
        yield text.getvalue()


def _json_value(value: object) -> object:
    if isinstance(value, float | Decimal):
        return float(value) if isfinite(value) else None
    return value


def json_rows(table: Table) -> str:
    """A JSON list with an object for each row. Exact fractions are text, such as "3/2"."""
    return "".join(json_parts([Report(table)]))


def json_parts(parts: Iterable[Report]) -> Iterator[str]:
    encode, before = json.JSONEncoder(ensure_ascii=False, default=str).encode, "["
    for table in (part.table for part in parts if part.table.rows):
        seen: Counter[str] = Counter()
        names = []
        for name in table.columns:
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
        objects = (dict(zip(names, map(_json_value, row), strict=True)) for row in table.rows)
        yield before + ",\n ".join(map(encode, objects))
        before = ",\n "
    yield "[]\n" if before == "[" else "]\n"


def markdown(table: Table) -> str:
    """A Markdown table."""
    return _whole(markdown_parts, Report(table))


def markdown_parts(parts: Iterable[Report]) -> Iterator[str]:
    special = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
    widths: list[int] = []
    for number, table in enumerate(part.table.for_reading() for part in parts):
        heading, *rows = ([special.sub(r"\\\g<0>", cell) for cell in x] for x in _lines(table))
        rows = _highlighted(table, rows, lambda text, mark: _MARKDOWN_STYLES[mark].format(text))
        widths, numeric = widths or [0] * len(heading), table.numeric()
        heading, *rows = _padded([heading, *rows], numeric, widths)
        pairs = zip(widths, numeric, strict=True)
        rule = ["-" * max(1, width - 1) + (":" if right else "-") for width, right in pairs]
        yield "".join(
            f"| {' | '.join(x)} |\n" for x in (rows if number else [heading, rule, *rows])
        )


def latex(table: Table) -> str:
    """A LaTeX tabular that needs no package."""
    return _whole(latex_parts, Report(table))


def latex_parts(parts: Iterable[Report]) -> Iterator[str]:
    escapes = str.maketrans(_LATEX)
    for number, table in enumerate(part.table.for_reading() for part in parts):
        names, *cells = ([cell.translate(escapes) for cell in line] for line in _lines(table))
        cells = _highlighted(table, cells, lambda text, mark: _LATEX_STYLES[mark] % text)
        heading, *rows = (" & ".join(line) + " \\\\\n" for line in [names, *cells])
        if not number:
            alignment = "".join("r" if right else "l" for right in table.numeric())
            yield f"\\begin{{tabular}}{{{alignment}}}\n\\hline\n{heading}\\hline\n"
        yield "".join(rows)
    yield "\\hline\n\\end{tabular}\n"

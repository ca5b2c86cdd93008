"""Rows as text. In every format, what comes from a score stays text."""

import io
import re
from collections import Counter
from decimal import Decimal
from math import isfinite

from rameau import Table, Writer, hookimpl
from rameau.table import cell_text

_BAR_WIDTH = 30
_EIGHTHS = " ▏▎▍▌▋▊▉"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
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
    """The heading and the rows, with each cell on one line and no control characters."""
    return [[_CONTROL.sub(" ", cell) for cell in row] for row in [table.columns, *table.as_text()]]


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
    """A bar for each row's `percent`, the longest filling the width."""
    if "percent" not in table.columns or not table.numeric()[table.columns.index("percent")]:
        return [""] * len(table)
    shares = [max(0.0, float(p)) if p and isfinite(p) else 0.0 for p in table.column("percent")]
    longest = max(shares) or 1
    eighths = (round(8 * _BAR_WIDTH * share / longest) for share in shares)
    return ["█" * (length // 8) + _EIGHTHS[length % 8] for length in eighths]


def plain(table: Table) -> str:
    """Aligned columns that are never cut short, with bars beside a column called percent."""
    table = table.for_reading()
    heading, *rows = _padded(_lines(table), table.numeric())
    rule = ["─" * _width(cell) for cell in heading]
    lines = [heading, rule, *([*row, bar] for row, bar in zip(rows, _bars(table), strict=True))]
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def _inert(value: object) -> str:
    """A spreadsheet would run text that opens like a formula, but not after an apostrophe."""
    text = cell_text(value)
    formula = isinstance(value, str | list) and text.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{text}" if formula else text


def comma_separated(table: Table) -> str:
    """CSV. Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    import csv

    text = io.StringIO()
    rows = (map(_inert, row) for row in [table.columns, *table.rows])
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


def markdown(table: Table) -> str:
    """A Markdown table."""
    table = table.for_reading()
    special = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
    escaped = [[special.sub(r"\\\g<0>", cell) for cell in line] for line in _lines(table)]
    heading, *rows = _padded(escaped, table.numeric())
    rule = [
        "-" * max(1, _width(cell) - 1) + (":" if right else "-")
        for cell, right in zip(heading, table.numeric(), strict=True)
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in [heading, rule, *rows])


def latex(table: Table) -> str:
    """A LaTeX tabular that needs no package."""
    table = table.for_reading()
    heading, *rows = (
        " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in line) + r" \\"
        for line in _lines(table)
    )
    alignment = "".join("r" if right else "l" for right in table.numeric())
    body = [r"\hline", heading, r"\hline", *rows, r"\hline"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}", ""])


@hookimpl
def rameau_writers() -> list[Writer]:
    return [
        Writer("table", (".txt",), plain),
        Writer("csv", (".csv",), comma_separated),
        Writer("json", (".json",), json_rows),
        Writer("markdown", (".md",), markdown),
        Writer("latex", (".tex",), latex),
    ]

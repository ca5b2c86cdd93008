"""Columns of numbers as spreadsheets write them, with decimal points or decimal commas."""

import re
from collections.abc import Iterable
from math import isfinite

Number = int | float
Numbers = dict[str, Number | None]
"""The value of each text of a column."""

_MISSING = {"na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "-", "--", "–", "—", "?", "."}
_FORMULA_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}'’"
_LARGEST = 2**63


def is_missing(cell: str) -> bool:
    """Return whether a cell has a usual mark for an unknown value, or a failed formula."""
    return cell.lower() in _MISSING or cell.lower() in _FORMULA_ERRORS


def are_codes(cells: Iterable[str]) -> bool:
    """Return whether the cells are identifiers, not decimals: both 18.1 and 18.10 occur."""
    texts = set(cells)
    return any(re.fullmatch(r"[1-9]\d*[.,][1-9]", text) and f"{text}0" in texts for text in texts)


def as_numbers(cells: Iterable[str], decimal: str) -> Numbers | None:
    """Return the values of a column with this decimal mark, or `None` if it holds text.

    Digits with a leading zero, such as 007, are text, and so is a column of 18.1 and 18.10.
    """
    marks = _SPACES + ("," if decimal == "." else ".")
    whole = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{marks}][0-9]{{3}})+)"
    fraction = rf"[{decimal}][0-9]+"
    pattern = re.compile(rf"[-+−]?(?:{whole}(?:{fraction})?|{fraction})(?:[eE][-+][0-9]+|e[0-9]+)?")
    plain = str.maketrans(f"{decimal}−", ".-", marks)
    numbers: Numbers = {}
    for cell in cells:
        if is_missing(cell):
            numbers[cell] = None
            continue
        if not pattern.fullmatch(cell):
            return None
        text = cell.translate(plain)
        integral = text.lstrip("+-").isdigit()
        if not isfinite(float(text)) or (integral and abs(float(text)) >= _LARGEST):
            return None
        numbers[cell] = int(text) if integral else float(text)
    known = any(value is not None for value in numbers.values())
    return numbers if known and not are_codes(numbers) else None

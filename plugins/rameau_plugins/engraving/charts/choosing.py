"""Which figure a table has. This module does not import matplotlib."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from numbers import Real

from rameau import Chart, Table, UsageError, cell_text

_HINT = (
    "a figure needs one column of numbers, and text that tells the rows apart; "
    "a number becomes a label when it is cast, as in inversion::VARCHAR"
)


def is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def charted(table: Table) -> Table:
    """Return the table or first appendix that has a chart, or else give it the obvious one.

    Raise a `UsageError` if there is no obvious one.
    """
    declared = (each for each in (table, *table.appendices.values()) if each.chart)
    if (found := next(declared, None)) is not None:
        return replace(found, basis=found.basis or table.basis)
    return replace(table, chart=_obvious(table))


def has_figure(table: Table) -> bool:
    """Return whether a table has something to draw."""
    with suppress(UsageError):
        return bool(charted(table).rows)
    return False


def _obvious(table: Table) -> Chart:
    """Return bars of a table's only column of numbers, if the other columns label each row."""
    if not table.rows:
        raise _ambiguous("it has no rows", "ask about more scores, or loosen the condition")
    if "piece" in table.columns and {"measure", "onset"} & set(table.columns):
        hint = "count them, as in SELECT piece, count(*) FROM … GROUP BY piece"
        raise _ambiguous("its rows are places", hint)
    columns = list(zip(table.columns, zip(*table.rows, strict=True), strict=True))
    numbers = [name for name, values in columns if any(map(is_number, values))]
    labels = {name: values for name, values in columns if name not in numbers}
    if len(numbers) > 1:
        raise _ambiguous(f"it has several columns of numbers ({', '.join(numbers)})")
    if not (numbers and labels):
        raise _ambiguous(f"it has no column of {'labels' if numbers else 'numbers'}")
    if len(set(table.columns)) < len(table.columns):
        raise _ambiguous("two columns have one name", "rename one with AS")
    rows = zip(*labels.values(), strict=True)
    if len({tuple(map(cell_text, row)) for row in rows}) < len(table):
        raise _ambiguous(f"several rows have the same {' and '.join(labels)}")
    return Chart(numbers[0], tuple(labels))


def _ambiguous(reason: str, hint: str = _HINT) -> UsageError:
    return UsageError(f"this table has no figure, since {reason}", hint=hint)

"""Tables to and from pandas, which is optional and is imported only by `to_pandas`."""

import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from rameau.base.problems import RameauError
from rameau.model.table import Chart, Table

if TYPE_CHECKING:
    from pandas import DataFrame

_DTYPES = {
    "BOOLEAN": "boolean",
    **dict.fromkeys(("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT"), "Int64"),
    **dict.fromkeys(("UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"), "Int64"),
    **dict.fromkeys(("FLOAT", "DOUBLE", "DECIMAL"), "float64"),
    "VARCHAR": "string",
}
_LARGEST = 2**63


def to_pandas(table: Table) -> "DataFrame":
    try:
        import pandas
    except ImportError:
        raise RameauError("to_pandas needs pandas", hint="run pip install pandas") from None
    columns = list(zip(*table.rows, strict=True)) or [() for _ in table.columns]
    types = _types_in_chart(table.chart) | dict(table.types)
    series = {
        index: pandas.Series(list(values), dtype=_dtype(values, types.get(name, "")))
        for index, (name, values) in enumerate(zip(table.columns, columns, strict=True))
    }
    frame = pandas.DataFrame(series)
    frame.columns = pandas.Index(table.columns)  # Two of them may have one name.
    frame.attrs["basis"] = table.basis
    return frame


def _types_in_chart(chart: Chart | None) -> dict[str | None, str]:
    """Return the types that a chart implies. A comparison of groups does not come from SQL."""
    if not chart:
        return {}
    types: dict[str | None, str] = dict.fromkeys(chart.labels, "VARCHAR")
    types |= dict.fromkeys((chart.amount, chart.pieces), "BIGINT")
    return types | dict.fromkeys((chart.value, chart.p, *(chart.interval or ())), "DOUBLE")


def _dtype(values: Sequence[Any], sql_type: str) -> str:
    """Return the dtype of a column: by its values or, if it has none, by its type in SQL."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return "object" if "[" in sql_type else _DTYPES.get(sql_type.partition("(")[0], "object")
    if kinds == {int}:
        return "Int64" if max(map(abs, filter(None, values)), default=0) < _LARGEST else "object"
    if all(issubclass(kind, int | float | Fraction | Decimal) for kind in kinds):
        return "boolean" if kinds == {bool} else "float64"
    return "string" if kinds == {str} else "object"


def is_frame(value: object) -> bool:
    """Return whether a value is a DataFrame, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def with_index(frame: "DataFrame") -> "DataFrame":
    """Return a DataFrame with each named level of its index as a column, and text as headings."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    flat = frame.reset_index(level=named) if named else frame.copy(deep=False)
    parts = (heading if isinstance(heading, tuple) else (heading,) for heading in flat.columns)
    return flat.set_axis(["_".join(filter(None, map(str, each))) for each in parts], axis=1)


def from_pandas(frame: "DataFrame") -> Table:
    """Return a DataFrame as a table of Python's own values, with `None` for what is missing."""
    flat = with_index(frame)
    values = flat.astype(object).where(flat.notna(), None)
    rows = [tuple(map(_plain, row)) for row in values.itertuples(index=False, name=None)]
    return Table(tuple(flat.columns), rows)


def _plain(value: Any) -> object:
    return value.tolist() if type(value).__module__ == "numpy" else value

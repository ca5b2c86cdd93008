"""What the command line and the page both make of a class's table."""

from collections.abc import Mapping
from pathlib import PurePath

from rameau.model.report import Report
from rameau.model.table import Table

CLASS = "class"
"""The name of the table's files."""

_NOT_RULES = "piece", "mark", "cost", "findings", "labels_read", "problem"
_NOT_WORK = "readme", "license", "licence"
_OF_THE_SYSTEM = "thumbs.db", "desktop.ini"
_BOM = "\ufeff"


def is_no_work(path: PurePath) -> bool:
    """Return whether a file in a class's folder is of a kind that no student hands in."""
    name, suffix = path.stem.lower(), path.suffix.lower()
    is_table = name == CLASS and suffix in (".csv", ".html")
    return is_table or name in _NOT_WORK or suffix == ".toml" or name + suffix in _OF_THE_SYSTEM


def rule_columns(table: Table) -> list[str]:
    """Return the columns of a class's table that count the findings of a rule."""
    return [name for name in table.columns if name not in _NOT_RULES]


def class_page(summary: Report, links: Mapping[str, str]) -> Report:
    """Return a class's table with one column of words for the faults, and a link in each row."""
    table = summary.table
    kept = [name for name in ("piece", "mark", "findings") if name in table.columns]
    rules, rows = rule_columns(table), []
    for row in table:
        faults = ", ".join(f"{rule} ({row[rule]})" for rule in rules if row[rule])
        remarks = "; ".join(filter(None, [faults, row.get("problem")]))
        rows.append((*(row[name] for name in kept), remarks))
    brief = Table((*kept, "remarks"), rows, table.basis, appendices=table.appendices)
    return Report(brief, "The class", asked=summary.asked, links=links, files=summary.files)


def for_excel(csv: str) -> str:
    """Return the text with a byte order mark if it has a name that Excel would garble without."""
    return csv if csv.isascii() else _BOM + csv

"""The formats of text in which rows and trees are written."""

from rameau import Writer, hookimpl
from rameau_plugins.writers import tables, trees


@hookimpl
def rameau_writers() -> list[Writer]:
    return [
        Writer("table", (".txt",), tables.plain, trees=trees.drawn),
        Writer("csv", (".csv",), tables.comma_separated),
        Writer("json", (".json",), tables.json_rows, trees=trees.as_json),
        Writer("markdown", (".md",), tables.markdown),
        Writer("latex", (".tex",), tables.latex),
    ]

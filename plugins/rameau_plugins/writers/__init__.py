"""The formats of text in which rows and trees are written."""

from dataclasses import replace

from rameau import Writer, hookimpl, lazy


def _writer(name: str, suffix: str, kind: str, whole: str | None = None) -> Writer:
    """Return the writer whose functions are named after a `kind` of text."""
    return Writer(
        name,
        (suffix,),
        lazy(f"{__name__}.tables:{whole}") if whole else None,
        stream=lazy(f"{__name__}.tables:{kind}_parts"),
        recognises=lazy(f"{__name__}.recognition:is_{kind}"),
    )


@hookimpl
def rameau_writers() -> list[Writer]:
    plain, json = _writer("table", ".txt", "plain"), _writer("json", ".json", "json", "json_rows")
    report, tree_text = lazy(f"{__name__}.tables:plain"), lazy(f"{__name__}.trees:as_text")
    return [
        replace(plain, report=report, trees=tree_text),
        _writer("csv", ".csv", "csv", "comma_separated"),
        replace(json, trees=lazy(f"{__name__}.trees:as_json")),
        _writer("markdown", ".md", "markdown", "markdown"),
        _writer("latex", ".tex", "latex", "latex"),
    ]

"""The default analyzer of lines. Only music whose written voices are not its lines needs NumPy."""

from rameau import Analyzer, hookimpl, lazy


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return [Analyzer("default", lazy(f"{__name__}.analyzer:lines"), layer="lines")]

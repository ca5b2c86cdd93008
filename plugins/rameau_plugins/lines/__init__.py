"""The default analyzer of lines. Only music whose written voices are not its lines needs NumPy."""

from rameau import Analyzer, hookimpl
from rameau_plugins.lines.analyzer import lines


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return [Analyzer("default", lines, layer="lines")]

"""The default analyzers of lines and roles, which follow rules."""

from rameau import Analyzer, hookimpl
from rameau_plugins.rules import lines, roles


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return [
        Analyzer("default", lines.lines, layer="lines"),
        Analyzer("default", roles.roles, layer="roles"),
    ]

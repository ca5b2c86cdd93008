"""The default analyzers of roles and phrases: rules that suit four-part writing."""

from rameau import Analyzer, hookimpl
from rameau_plugins.rules import phrases, roles


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return [
        Analyzer("default", roles.roles, layer="roles"),
        Analyzer("default", phrases.phrases, layer="phrases"),
    ]

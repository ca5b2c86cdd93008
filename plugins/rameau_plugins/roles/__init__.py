"""The default analyzer of roles, which follows rules."""

from rameau import Analyzer, hookimpl
from rameau_plugins.roles.analyzer import roles


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return [Analyzer("default", roles, layer="roles")]

"""The analyzer of cadences and phrases in modal polyphony."""

from rameau import Analyzer, hookimpl


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return []

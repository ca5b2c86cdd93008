"""Rameau's own commands, as a plugin."""

from rameau.base.lazy import lazy
from rameau.plugin.extensions import Command
from rameau.plugin.hooks import hookimpl

_COMMANDS = {
    "questions": ("query", "sql", "schema", "export"),
    "listing": ("notes", "segments"),
    "analyze": ("analyze",),
    "tree": ("tree",),
    "training": ("train", "evaluate", "agreement"),
    "about": ("plugins", "cache"),
}
"""By the module that defines them."""


@hookimpl
def rameau_commands() -> list[Command]:
    return [
        Command(name, lazy(f"rameau.cli.{module}:{name}"), open_ended=name == "query")
        for module, names in _COMMANDS.items()
        for name in names
    ]

"""Importing at first use, so that a command loads only the code that it runs."""

import re
import sys
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from typing import Any

_IMPORT = re.compile(r"(?m)^ *from (rameau\S*) import (\([^)]*|.*)")


class lazy:  # noqa: N801
    """A function named as `"module:function"`, which is imported at its first call."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return resolved(self)(*arguments, **keywords)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, lazy) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"lazy({self.name!r})"


def resolved(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return the function that a `lazy` names. Any other is returned as it is."""
    if not isinstance(function, lazy):
        return function
    module, _, name = function.name.partition(":")
    found: Callable[..., Any] = attrgetter(name)(import_module(module))
    return found


def lazy_exports(module: str, file: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a module's `__getattr__` and `__dir__`, for the names that a source file imports.

    The file's own import statements are for type checkers, and are never run.
    """
    with open(file, encoding="utf-8") as source:
        statements = _IMPORT.findall(source.read())
    homes = {name: home for home, names in statements for name in re.findall(r"\w+", names)}
    homes.pop("lazy_exports", None)

    def attribute(name: str) -> Any:
        if name == "__all__":
            return sorted(homes)
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        value = getattr(__import__(homes[name], fromlist=[name]), name)
        setattr(sys.modules[module], name, value)
        return value

    return attribute, lambda: sorted(homes)

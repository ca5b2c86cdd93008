"""The options of analyzers and queries, as the user writes and reads them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from rameau.base.problems import UsageError, did_you_mean

Setting = bool | int | float | str

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Option(NamedTuple):
    """Something that the user can set. Its type is that of its default."""

    default: Setting
    help: str = ""
    allowed: range | tuple[Setting, ...] | None = None
    in_training: bool = True
    """If false, an analyzer that has a model is given it by keyword each time it is run."""
    read: Callable[[Path], str] | None = None
    """For a query's option that names a file, returns the checked text that the query is given."""

    def parse(self, text: str) -> Setting | None:
        """Return the value that a text stands for, or `None` if this option does not allow it."""
        if isinstance(self.default, bool):
            return _TRUTH.get(text.lower())
        with suppress(ValueError):
            value = type(self.default)(text)
            finite = not isinstance(value, float) or isfinite(value)
            return value if finite and (not self.allowed or value in self.allowed) else None
        return None

    @property
    def kind(self) -> str:
        if isinstance(self.allowed, tuple):
            return f"one of {', '.join(map(str, self.allowed))}"
        if self.allowed:
            return f"a whole number from {self.allowed[0]} to {self.allowed[-1]:,}"
        return _KINDS[type(self.default)]


Options = Mapping[str, Option]
Spelling = Callable[[str, Setting], str]
"""How the user writes an option with a value."""


def after_colon(name: str, value: Setting) -> str:
    return f"{name}={str(value).lower() if isinstance(value, bool) else value}"


def as_flag(name: str, value: Setting) -> str:
    """Return an option as a command-line flag. A boolean is shown in the form that changes it."""
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--no-{name}" if value else f"--{name}"
    return f"--{name} {value}"


def parse_options(
    owner: str, known: Options, given: Iterable[tuple[str, object]], spell: Spelling
) -> dict[str, Setting]:
    settings = {}
    for name, text in given:
        if name not in known:
            listed = ", ".join(spell(key, option.default) for key, option in known.items())
            message = f'{owner} has no option "{name}"'
            raise UsageError(message, hint=did_you_mean(name, known, f"it has {listed or 'none'}"))
        value = known[name].parse(str(text).strip())
        if value is None:
            hint = f"write {spell(name, known[name].default)}, for example"
            raise UsageError(f'{name} takes {known[name].kind}, not "{text}"', hint=hint)
        settings[name] = value
    return settings


def describe_options(about: str, heading: str, known: Options, spell: Spelling) -> str:
    """Return the text `about`, followed by a line for each option with its default."""
    helps = {
        spell(name, o.default): o.help + (f" ({o.kind})" if isinstance(o.allowed, tuple) else "")
        for name, o in known.items()
    }
    width = max(map(len, helps), default=0)
    lines = [f"  {setting:{width}}  {text}".rstrip() for setting, text in helps.items()]
    return "\n".join([about, *(["", heading, *lines] if lines else [])])


def comma_separated(given: str | Sequence[str] | None) -> list[str]:
    """Return the names in an option that may be repeated, or be a comma-separated list."""
    text = given if isinstance(given, str) else " ".join(given or ())
    return text.replace(",", " ").split()

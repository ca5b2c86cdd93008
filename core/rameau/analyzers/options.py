"""An analyzer's options, as the user writes and reads them."""

from collections.abc import Iterable
from contextlib import suppress
from math import isfinite

from rameau.extensions import Analyzer, Option
from rameau.problems import UsageError, did_you_mean
from rameau.trained import Setting

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def parse_options(analyzer: Analyzer, settings: Iterable[str]) -> dict[str, Setting]:
    """From texts such as `hidden=30`."""
    known = analyzer.options
    options = {}
    for setting in settings:
        name, _, text = (part.strip() for part in setting.partition("="))
        if name not in known:
            listed = f"it has {', '.join(known)}" if known else "it has none"
            message = f'{analyzer.name} has no option "{name}"'
            raise UsageError(message, hint=did_you_mean(name, known, listed))
        value = _value(known[name], text)
        if value is None:
            hint = f"write {analyzer.name}:{_example(name, known[name])}, for example"
            raise UsageError(f'{name} takes {_kind(known[name])}, not "{text}"', hint=hint)
        options[name] = value
    return options


def _value(option: Option, text: str) -> Setting | None:
    if isinstance(option.default, bool):
        return _TRUTH.get(text.lower())
    with suppress(ValueError):
        value = type(option.default)(text)
        finite = not isinstance(value, float) or isfinite(value)
        return value if finite and (not option.allowed or value in option.allowed) else None
    return None


def _kind(option: Option) -> str:
    if option.allowed:
        return f"a whole number from {option.allowed[0]} to {option.allowed[-1]:,}"
    return _KINDS[type(option.default)]


def _example(name: str, option: Option) -> str:
    default = option.default
    return f"{name}={str(default).lower() if isinstance(default, bool) else default}"


def describe_options(analyzer: Analyzer) -> str:
    """Its help, and a line for each option."""
    options = {_example(name, option): option.help for name, option in analyzer.options.items()}
    width = max(map(len, options), default=0)
    lines = [f"  {setting:{width}}  {text}".rstrip() for setting, text in options.items()]
    heading = f"Options, written {analyzer.name}:OPTION=VALUE,OPTION=VALUE, with their defaults:"
    return "\n".join([analyzer.help, "", *([heading, *lines] if lines else ["It has no options."])])

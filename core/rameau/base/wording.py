"""Errors and warnings in the terms of Python: `count_by` where a command says `--count-by`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from typing import ParamSpec, TypeVar

from rameau.base.problems import Problem, RameauError, collecting, warn

T = TypeVar("T")
P = ParamSpec("P")

_PROSE = "a and are can for in is names needs or overrules the to too uses with"
"""Words that follow an option in a sentence, and are not its value."""
_VALUE = rf"""(?!(?:{"|".join(_PROSE.split())})\b)("[^"]*"|\w[\w,:/-]*\w|\w)"""
_OPTION = re.compile(rf"""`[^`]*`|"[^"]*"|(?<![^\s(])--([a-z][a-z-]*)(?: {_VALUE})?""")
_KEYWORDS = {
    "analyst": "analysts",
    "sheet": "sheet_files",
    "train": "train_on",
    "fine_tune": "start",
}
_SWITCHES = "force", "keep_duplicates", "start"
_PHRASES = {"choose another -o": "choose another path", "with -o FILE": "with rameau.show(…).save"}

_as_written: ContextVar[bool] = ContextVar("as_written", default=False)


@contextmanager
def as_written() -> Iterator[None]:
    """Make the functions of the API leave the wording alone, as the command line needs."""
    outer = _as_written.set(True)
    try:
        yield
    finally:
        _as_written.reset(outer)


def in_python(function: Callable[P, T]) -> Callable[P, T]:
    """Return a function of the API whose problems name keywords, and the caller's line."""

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        if _as_written.get():
            return function(*arguments, **keywords)
        problems: list[Problem] = []
        try:
            with as_written(), collecting() as problems:
                return function(*arguments, **keywords)
        except RameauError as error:
            error.problem = reworded(error.problem)
            raise
        finally:
            for problem in problems:
                warn(reworded(problem), stacklevel=3)

    return call


def reworded(problem: Problem) -> Problem:
    """Return a problem with a keyword in place of each option of the command line."""
    hint = problem.hint and _in_keywords(problem.hint)
    return replace(problem, message=_in_keywords(problem.message), hint=hint)


def _in_keywords(text: str) -> str:
    for phrase, instead in _PHRASES.items():
        text = text.replace(phrase, instead)
    return _OPTION.sub(_keyword, text)


def _keyword(match: re.Match[str]) -> str:
    if not match[1]:  # It is quoted: a command, or the user's own words.
        return match[0]
    name, value = match[1].replace("-", "_"), match[2]
    name = _KEYWORDS.get(name, name)
    if name.startswith("no_") or name in _SWITCHES:
        switch = f"{name.removeprefix('no_')}={not name.startswith('no_')}"
        return f"{switch} {value}" if value else switch
    if not value:
        return f"{name}="
    literal = value.isdigit() or value.isupper() or value.startswith('"')
    return f"{name}={value}" if literal else f'{name}="{value}"'

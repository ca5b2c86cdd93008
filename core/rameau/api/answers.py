"""Reaching the work of a command from Python, and keeping with a table the music that it is of."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from rameau.base.problems import PluginError
from rameau.base.wording import reworded
from rameau.model.report import Report
from rameau.model.table import Table
from rameau.plugin.extensions import Command
from rameau.plugin.registry import registry

T = TypeVar("T")


def answer_of(command: str) -> Callable[..., Any]:
    """Return the function that does a command's work. The core cannot import it."""
    installed = registry().get(Command, command)
    if not installed.item.answer:
        message = f"the command {command} of {installed.package} cannot be called from Python"
        raise PluginError(message, hint="its Command needs an answer")
    return installed.item.answer


def table_of(report: Report) -> Table:
    """Return a report's table, whose rows can then show themselves."""
    problems = list(map(reworded, report.table.problems))
    return replace(report.table, problems=problems, report=report)


def as_list(given: Sequence[T] | T) -> list[T]:
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]

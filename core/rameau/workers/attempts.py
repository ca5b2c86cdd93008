"""Running one task on one input, so that its failure does not affect the others."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rameau.base.limits import TIMEOUT
from rameau.base.problems import NotAScoreError, Place, Problem, RameauError, collecting, warn
from rameau.base.time_limit import TimeIsUp, time_limit
from rameau.cache.entries import Entries
from rameau.inputs.input import Input
from rameau.plugin.faults import DEBUG, DEBUG_HINT, describe

if TYPE_CHECKING:
    from rameau.inputs.loading import LoadedScore

T = TypeVar("T")
Task = tuple[Input, Callable[["LoadedScore"], T]]

WORK = "the work on it"
TIMEOUT_HINT = f"leave it out, or set {TIMEOUT} to more seconds"


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """The result for one input, or `None` if it failed or was passed over."""

    result: T | None
    problems: Sequence[Problem]
    entries: Entries = field(default_factory=dict)
    """On a cluster, the cache entries that were computed, to be stored on the client."""


def failure(item: Input, message: str, hint: str) -> Outcome[Any]:
    place = None if item.held else Place(item.path)
    return Outcome(None, [Problem(message, place, hint, None, "error", item.name)])


def attempt(task: Task[T]) -> Outcome[T]:
    from rameau.inputs.loading import LoadedScore
    from rameau.inputs.tunebooks import as_flaw

    item, work = task
    result, carried = None, item.carried[1] if item.carried else {}
    before = dict(carried)
    with collecting() as problems:
        try:
            score = LoadedScore(item)
            result = work(score)
            if item.member and any(problem.severity == "error" for problem in problems):
                problems[:] = [as_flaw(p) if p in score.refused.values() else p for p in problems]
        except RameauError as error:
            if item.named or not isinstance(error, NotAScoreError):
                warn(error.problem)
        except Exception as error:
            if os.environ.get(DEBUG):
                raise
            return failure(item, describe(error), DEBUG_HINT)
    new_entries = {name: entry for name, entry in carried.items() if entry != before.get(name)}
    return Outcome(result, [replace(p, piece=p.piece or item.name) for p in problems], new_entries)


def attempt_in_time(seconds: float, task: Task[T]) -> Outcome[T]:
    """Return the outcome of a task in this process, which is stopped as a worker would be."""
    try:
        with time_limit(seconds):
            return attempt(task)
    except TimeIsUp:
        message = f"{WORK} took more than {seconds:g} seconds, which is the limit"
        return failure(task[0], message, TIMEOUT_HINT)


def attempt_all(tasks: Sequence[Task[T]]) -> list[Outcome[T]]:
    return list(map(attempt, tasks))

"""Errors and warnings. Each says where, what, and what to do next."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, Self, get_args

from rameau.base.unpacked_paths import shown_path

Severity = Literal["error", "warning", "note"]
Kind = Literal[
    "other",
    "left out",
    "no score",
    "duplicate",
    "edition",
    "fit",
    "unused sheet",
    "sheet",
    "correction",
    "melody",
]
"""What a problem is about. Programs go by this, and never by the message."""

_NOTE_SUMMARIES: dict[Kind, tuple[str, str]] = {
    "duplicate": ("duplicate", "left out"),
    "edition": ("sheet", "adapted to the score's edition"),
    "unused sheet": ("sheet", "not used"),
    "sheet": ("doubtful place", "in the bundled sheets"),
    "correction": ("piece", "corrected"),
    "melody": ("tune", "given a key and no chords"),
}

_EXCERPT_WIDTH = 100
_MOST_ALIKE, _FIRST_ALIKE = 10, 3  # Files with one kind of warning.


class Place(NamedTuple):
    """A place in a source file. Everything counts from 1.

    Text formats give a line and a column. XML gives `element`: which `<note>` of the file.
    """

    path: Path
    line: int | None = None
    column: int | None = None
    element: int | None = None

    def __str__(self) -> str:
        parts = shown_path(self.path), self.line, self.column
        return ":".join(str(part) for part in parts if part is not None)


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong with an input.

    An error kept it from being used, and a warning did not. A note records what Rameau has put
    right by itself, and asks nothing of the user.
    """

    message: str
    place: Place | None = None
    hint: str | None = None
    excerpt: str | None = None
    severity: Severity = "warning"
    piece: str | None = None
    kind: Kind = "other"

    def __post_init__(self) -> None:
        """Name a file from a zip by its path in the zip, and not by its path in the cache."""
        if (
            isinstance(self.place, Place)
            and (path := shown_path(self.place.path)) != self.place.path
        ):
            object.__setattr__(self, "place", self.place._replace(path=path))

    def __str__(self) -> str:
        where = self.place or self.piece
        lines = [f"{where}: {self.message}" if where else self.message, self.excerpt]
        return "\n".join(filter(None, [*lines, self.hint and f"hint: {self.hint}"]))


class RameauError(Exception):
    """An input that cannot be used."""

    kind: Kind = "other"

    def __init__(
        self,
        message: str,
        place: Place | None = None,
        hint: str | None = None,
        excerpt: str | None = None,
    ) -> None:
        super().__init__(message, place, hint, excerpt)
        if not isinstance(place, Place | None):  # A plugin may well give a path, or a bar.
            message, place = f"{place}: {message}", None
        self.problem = Problem(message, place, hint, excerpt, "error", kind=self.kind)

    @classmethod
    def of(cls, problem: Problem) -> Self:
        error = cls(problem.message, problem.place, problem.hint, problem.excerpt)
        error.problem = replace(error.problem, piece=problem.piece, kind=problem.kind)
        return error

    def __str__(self) -> str:
        return str(self.problem)


class NotAScoreError(RameauError):
    """A valid file of another kind, such as XML with no music. It is skipped in a folder."""

    kind = "no score"


class UnreadableError(RameauError):
    """A file that the operating system cannot read. The error is never cached."""


class PluginError(RameauError):
    """A fault in a plugin's code rather than in its input."""


class LeftOut(RameauError):  # noqa: N818
    """Raised by a filter for a piece that lacks what it needs: `LeftOut("it has no fermata")`."""


class UsageError(RameauError):
    """A wrong call: an unknown name, a bad option or bad SQL."""


class RameauWarning(UserWarning):
    """How the Python API reports a `Problem` that did not stop it."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


_collector: ContextVar[list[Problem] | None] = ContextVar("collector", default=None)


def warn(problem: Problem | str, stacklevel: int = 2) -> None:
    """Report a problem. From an analyzer or a filter, it is stored with the piece's result."""
    problem = Problem(problem) if isinstance(problem, str) else problem
    collector = _collector.get()
    if collector is None:
        warnings.warn(RameauWarning(problem), stacklevel=stacklevel)
    else:
        collector.append(problem)


@contextmanager
def collecting() -> Iterator[list[Problem]]:
    """Collect the problems that are passed to `warn`, instead of showing them."""
    problems: list[Problem] = []
    outer = _collector.set(problems)
    try:
        yield problems
    finally:
        _collector.reset(outer)


@contextmanager
def reporting() -> Iterator[list[Problem]]:
    """Report the problems at the end, grouped. If no input was usable, raise the last error."""
    problems: list[Problem] = []
    try:
        with collecting() as problems:
            yield problems
    except NothingUsableError:
        errors = [problem for problem in problems if problem.severity == "error"]
        if not errors:
            raise
        problems[:] = [problem for problem in problems if problem != errors[-1]]
        raise RameauError.of(errors[-1]) from None
    finally:
        for problem in grouped(problems):
            warn(problem)


class NothingUsableError(RameauError):
    def __init__(self) -> None:
        hint = "name a file, a folder or a collection"
        super().__init__("there is no score to work on", hint=hint)


def left_out(reason: str, hint: str | None = None, piece: str | None = None) -> Problem:
    """Return the warning about a piece that a result does not include."""
    return Problem(f"left out: {reason}", hint=hint, piece=piece, kind="left out")


def grouped(problems: Iterable[Problem]) -> list[Problem]:
    """Return the problems as they are shown: each once, and all the notes as one line at the end.

    A warning that many pieces share is given once, naming the first few. Of warnings that many
    files have, with the same hint, the first few are given and the rest are counted.
    """
    distinct = dict.fromkeys(problems)
    notes = [problem for problem in distinct if problem.severity == "note"]
    groups: dict[Problem, list[str]] = {}
    for problem in distinct:
        if problem.severity == "warning" and problem.piece and not problem.place:
            groups.setdefault(replace(problem, piece=None), []).append(problem.piece)
        elif problem.severity != "note":
            groups.setdefault(problem, [])
    shown = [replace(p, piece=some_of(pieces)) if pieces else p for p, pieces in groups.items()]
    shown = _without_the_like(shown)
    return [*shown, _summary(notes)] if len(notes) > 1 else [*shown, *notes]


def _without_the_like(problems: list[Problem]) -> list[Problem]:
    files: dict[str, dict[Path, int]] = {}
    for problem in problems:
        if problem.severity == "warning" and problem.place and problem.hint:
            numbered = files.setdefault(problem.hint, {})
            numbered.setdefault(problem.place.path, len(numbered))
    shown = []
    for problem in problems:
        numbered = files.get(problem.hint or "", {}) if problem.severity == "warning" else {}
        number = numbered.get(problem.place.path, 0) if problem.place else 0
        if len(numbered) <= _MOST_ALIKE or number < _FIRST_ALIKE:
            shown.append(problem)
        elif number == _FIRST_ALIKE:
            more = counted(len(numbered) - _FIRST_ALIKE, "more file")
            message = f'{more} have a warning with the hint "{problem.hint}"'
            shown.append(Problem(message, hint="the SQL table problems lists each"))
    return list(dict.fromkeys(shown))


def _summary(notes: list[Problem]) -> Problem:
    parts = []
    for kind, count in Counter(note.kind for note in notes).items():
        noun, outcome = _NOTE_SUMMARIES.get(kind, ("other thing", "put right"))
        parts.append(f"{counted(count, noun)} {outcome}")
    return Problem(f"{', '.join(parts)}; see the SQL table problems", severity="note")


def some_of(pieces: list[str]) -> str:
    more = f" and {len(pieces) - 3:,} more" if len(pieces) > 3 else ""
    return ", ".join(pieces[:3]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def excerpt(text: str, place: Place, width: int = 1) -> str | None:
    """Return the line of `text` at `place`, with `width` carets under its column."""
    lines = text.split("\n")
    if place.line is None or not 0 < place.line <= len(lines):
        return None
    column = (place.column or 1) - 1
    cut = max(0, column - _EXCERPT_WIDTH // 2)
    line = lines[place.line - 1][cut : cut + _EXCERPT_WIDTH]
    shown = "".join(c if c.isprintable() else " " for c in line).rstrip()
    carets = " " * (column - cut) + "^" * max(1, min(width, _EXCERPT_WIDTH // 2))
    return f"  {place.line} | {shown}\n  {' ' * len(str(place.line))} | {carets}"


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    """Return the hint `otherwise`, after the known name nearest to `name` if one is close."""
    from difflib import get_close_matches

    close = get_close_matches(name.lower().replace("_", "-"), list(known), n=1)
    return f'did you mean "{close[0]}"? {otherwise}' if close else otherwise


def check_choice(given: str | None, choices: object) -> None:
    """Refuse what is not one of a `Literal`'s values. `None` stands for the default."""
    known = get_args(choices)
    if given is not None and given not in known:
        hint = did_you_mean(str(given), known, f"choose from {', '.join(known)}")
        raise UsageError(f'"{given}" cannot stand here', hint=hint)


def check_at_least(name: str, value: object, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise UsageError(f"{name} cannot be {value!r}", hint=f"give a whole number from {least}")

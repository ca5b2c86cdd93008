"""The scores that the page may open. A request names one by its name, and never by a path."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from flask import current_app

from rameau import Collection, Member, RameauError, UsageError
from rameau.commands import Input, collecting, file_name, plugin_errors, registry, select
from rameau_plugins.web.file_names import Names
from rameau_plugins.web.library import SETTINGS, SHEETS, Entry, Library, score_owner

MINE = "mine"
"""Stands for all of the user's scores. `mine:x` is one, and `mine:x/` those of a folder."""

_FURTHER = re.compile(r"(.+)#([1-9]\d{0,8})", re.DOTALL)
_PIECE_OWNER = "piece:"


class Location(NamedTuple):
    """Where a piece is, and where the user's analysis of it goes."""

    input: Input
    number: int
    """Its place in its file."""
    stem: Path
    """The path of its sheets in the library, without their suffix."""
    owner: str
    entry: Entry | None


class Choice(NamedTuple):
    """Some scores, as a list offers them."""

    value: str
    name: str
    is_inside: bool = False


class Workspace:
    """The library, the scores that were named to `serve`, and the collections."""

    def __init__(
        self, library: Library, scores: Sequence[str], sheets: Path | None, jobs: int | None
    ) -> None:
        self.library, self.sheets, self.jobs = library, sheets, jobs
        names = Names((), library.entries())
        self.given: dict[str, Input] = {}
        for item in select(scores, sheets):
            name = item.name if item.member else names.take(item.name)
            self.given[name] = replace(item, name=name)

    @cached_property
    def collections(self) -> dict[str, Sequence[Member]]:
        members = {}
        for installed in registry().all(Collection):
            with plugin_errors(installed):
                members[installed.item.name] = installed.item.members()
        return members

    def own_choices(self) -> list[Choice]:
        """Return all of the user's scores, each folder, and each score."""
        choices = {MINE: Choice(MINE, "all your scores")}
        for name, entry in self.library.entries().items():
            for parent in reversed(PurePosixPath(entry.path).parents[:-1]):
                value = f"{MINE}:{parent}/"
                choices.setdefault(value, Choice(value, f"the folder {parent}"))
            choices[f"{MINE}:{name}"] = Choice(f"{MINE}:{name}", name, bool(entry.folder))
        choices |= {f"{MINE}:{name}": Choice(f"{MINE}:{name}", name) for name in self.given}
        return list(choices.values()) if len(choices) > 1 else []

    def collection_choices(self) -> list[Choice]:
        names = (each.item.name for each in registry().all(Collection))
        return [Choice(f"{name}:distinct", f"all of the collection {name}") for name in names]

    def settings(self, suffix: str = "") -> dict[str, Path]:
        """Return the files of rules and of metadata that the user has dropped, by name."""
        paths = self.library.stored(SETTINGS)
        return {path.name: path for path in paths if path.name.endswith(suffix)}

    def setting(self, name: str | None) -> Path | None:
        if name and name not in self.settings():
            raise UsageError(f'"{name[:60]}" is not among your files', hint="drop it on the page")
        return self.settings().get(name or "")

    def names(self) -> Names:
        return Names(self.library.entries().values(), self.given)

    def locate(self, name: str) -> Location:
        """Return the piece of a name such as `chorales:7`, `my song` or `my tunes#3`."""
        further = _FURTHER.fullmatch(name)
        for score, number in [(name, 1), *([(further[1], int(further[2]))] if further else [])]:
            if entry := self.library.entry(score):
                [item] = self._in_library([entry])
                stem = _numbered(item.path.with_suffix(""), number)
                return Location(item, number, stem, score_owner(score), entry)
            if score in self.given:
                return self._elsewhere(self._selected([self.given[score]])[0], number)
        if not self._is_collection(name):
            hint = "choose one under Scores, or write a name such as chorales:7 or essen:altdeu10#5"
            raise UsageError(f'there is no score called "{name[:60]}"', hint=hint)
        first, *others = self._selected([name])
        if others:
            raise UsageError(f"{name} is several scores", hint=f"name one, such as {first.name}")
        return self._elsewhere(first, 1)

    def _elsewhere(self, item: Input, number: int) -> Location:
        [item] = self._with_own_sheets([item])
        name = item.name.removesuffix("#1") + (f"#{number}" if number > 1 else "")
        stem = _numbered(self._stem(item), number)
        return Location(item, number, stem, _PIECE_OWNER + name, None)

    def _stem(self, item: Input) -> Path:
        """Return a path at which `--sheets` finds a sheet for a score outside the library."""
        folder = self.library.folder / SHEETS
        if item.member:
            return folder / file_name(item.name.removesuffix("#1"))
        return folder.joinpath(*item.path.with_suffix("").parts[1:])

    def analysed_elsewhere(self) -> list[str]:
        """Return the names of the pieces outside the library that the user has a sheet for."""
        owners = dict.fromkeys(self.library.stored(SHEETS).values())
        return [owner.removeprefix(_PIECE_OWNER) for owner in owners]

    def remove(self, name: str) -> None:
        """Delete a score of the library with its sheets, or the sheets of any other piece."""
        self.library.remove(score_owner(name) if self.library.entry(name) else _PIECE_OWNER + name)

    def _with_own_sheets(self, inputs: Iterable[Input]) -> list[Input]:
        """Return scores that lie outside the library, with the user's sheets before any others."""
        numbers: dict[str, set[int]] = defaultdict(set)
        for name in self.analysed_elsewhere():
            numbers[name].add(1)
            if further := _FURTHER.fullmatch(name):
                numbers[further[1]].add(int(further[2]))
        found = []
        for item in inputs:
            analysed = numbers.get(item.name.removesuffix("#1"), set())
            for number in sorted(analysed & {1} if item.is_one_piece else analysed):
                paths = self.library.sheet_paths(_numbered(self._stem(item), number))
                for path in reversed(paths.values()):
                    item = item.with_sheet(path, number)
            found.append(item)
        return found

    def inputs(self, choices: Sequence[str]) -> list[Input]:
        """Return the scores of some choices, such as `mine`, `mine:x` and `chorales:1-10`."""
        entries = self.library.entries()
        scores: list[str | Input] = []
        from_library: dict[str, Entry] = {}
        for word in self._words(choices):
            if word == MINE or word.startswith(f"{MINE}:"):
                names = self._mine(word.partition(":")[2], entries)
                from_library |= {name: entries[name] for name in names if name in entries}
                scores += [self.given[name] for name in names if name not in entries]
            elif self._is_collection(word):
                scores.append(word)
            else:
                hint = "tick some scores, or write chorales:distinct or chorales:1-10"
                raise UsageError(f'"{word[:60]}" names no scores', hint=hint)
        if not (scores or from_library):
            hint = "drop some on the page, or tick a collection"
            raise UsageError("there are no scores to work on", hint=hint)
        return [
            *self._in_library(from_library.values()),
            *self._with_own_sheets(self._selected(scores)),
        ]

    def _in_library(self, entries: Iterable[Entry]) -> list[Input]:
        """Return scores of the library. The sheets beside them come before any under `--sheets`."""
        names = {self.library.path(entry): entry.name for entry in entries}
        with collecting():
            inputs = select(list(names))
        return [replace(item, name=names[item.path], chosen_sheets=item.sheets) for item in inputs]

    def _mine(self, choice: str, entries: dict[str, Entry]) -> list[str]:
        if not choice:
            return [*entries, *self.given]
        names = [name for name, entry in entries.items() if entry.path.startswith(choice)]
        if not choice.endswith("/"):
            names = [choice] if choice in entries or choice in self.given else []
        if not names:
            message = f'"{choice[:60]}" is not among your scores'
            raise UsageError(message, hint="it may have been removed; choose others")
        return names

    @staticmethod
    def _words(choices: Sequence[str]) -> Iterable[str]:
        for choice in choices:
            yield from (
                [choice] if choice.startswith(f"{MINE}:") else choice.replace(", ", ",").split()
            )

    @staticmethod
    def _is_collection(word: str) -> bool:
        return word.startswith(tuple(f"{each.item.name}:" for each in registry().all(Collection)))

    def _selected(self, scores: Sequence[str | Path | Input]) -> list[Input]:
        """Return the inputs, or raise an error for the first that cannot be found."""
        with collecting() as problems:
            inputs = select(scores, self.sheets)
        for problem in (problem for problem in problems if problem.severity == "error"):
            raise RameauError.of(problem)
        return inputs


def _numbered(stem: Path, number: int) -> Path:
    return stem if number == 1 else Path(f"{stem}-{number}")


def workspace() -> Workspace:
    """Return the workspace of the page that is being served."""
    current: Workspace = current_app.extensions["workspace"]
    return current

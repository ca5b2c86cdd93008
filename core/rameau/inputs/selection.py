"""Turning files, folders and collections into the list of inputs that a command works on."""

import os
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from rameau.base.memory import collector_paused
from rameau.base.problems import Place, Problem, RameauError, warn
from rameau.base.unpacked_paths import shown_file
from rameau.cache.digests import digest
from rameau.cache.slots import slots_for
from rameau.inputs.held import free_names
from rameau.inputs.input import Input, ScoreName
from rameau.inputs.members import member_inputs, members_of
from rameau.inputs.naming import piece_names
from rameau.inputs.score_files import path_inputs
from rameau.inputs.sheet_files import SheetFile, SheetFinder
from rameau.inputs.zips import unopened
from rameau.plugin.extensions import Collection, Member
from rameau.plugin.registry import registry

DEFAULT_SCORES = ("chorales:distinct",)


@collector_paused()
def select(scores: Sequence[ScoreName | Input], sheets: ScoreName | None = None) -> list[Input]:
    """Return the inputs, each once, in the order given. Report and skip unusable ones."""
    finder = SheetFinder(Path(sheets) if sheets else None)
    found: dict[str, Input] = {}
    zips: dict[Path, bool] = {}
    listing = cache(members_of)  # A collection is listed once, however often it is named.
    given = {id(score) for score in scores if isinstance(score, Input)}
    for score in scores:
        try:
            for item in [score] if isinstance(score, Input) else _named(score, zips, listing):
                identity = _identity(item)
                known = found.setdefault(identity, item)
                if item.always_counted > known.always_counted or item.named > known.named:
                    found[identity] = item
        except RameauError as error:
            warn(error.problem)
    if passed_over := [path for path, opened in zips.items() if not opened]:
        warn(unopened(passed_over))
    included = {os.path.realpath(path) for item in found.values() for path in item.includes}
    inputs = [item for identity, item in found.items() if item.named or identity not in included]
    inputs = [i for i in inputs if not (i.held or i.is_one_piece) or _whole_file(i) not in found]
    for index, (item, name) in enumerate(zip(inputs, _names(inputs, given), strict=True)):
        its_sheets = (*item.chosen_sheets, *_sheets(item, name, finder))
        if its_sheets or item.sheets or name != item.name:
            inputs[index] = replace(item, name=name, sheets=tuple(dict.fromkeys(its_sheets)))
    inputs = _with_slots(inputs)
    if sheets and inputs and not finder.found_any:
        hint = "a sheet has its score's name, as x.rntxt for x.mxl"
        warn(Problem("no sheet here is named for these scores", Place(Path(sheets)), hint))
    return inputs


def _file_identity(item: Input) -> str:
    if item.collection and item.member:
        return f"{item.collection.item.name}:{item.member.name}"
    return item.real_file or item.file


def _identity(item: Input) -> str:
    """Return what an input has in common with another way of naming the same."""
    if not item.held:
        return _file_identity(item)
    if item.held.one_of_many:
        return f"{_file_identity(item)}#{item.held.number}"
    return item.held.content if item.is_from_file else f"value {id(item)}"


def _whole_file(item: Input) -> str | None:
    """Return the identity of the file of several pieces that an input is one piece of."""
    if item.held and item.held.one_of_many:
        return _file_identity(item)
    return item.name.rpartition("#")[0] if item.is_one_piece else None


def _names(inputs: Sequence[Input], given: Container[int]) -> list[str]:
    """Return a different name for each input. A piece that was `given` keeps its own if it can."""
    names = {n: item.name for n, item in enumerate(inputs) if item.member and not item.held}
    files = [n for n, item in enumerate(inputs) if n not in names and id(item) not in given]
    paths = [shown_file(inputs[n].file) for n in files]
    names |= zip(files, piece_names(paths, names.values()), strict=True)
    if len(files) == len(inputs):
        return list(names.values())
    pieces = [n for n in range(len(inputs)) if n not in names]
    pieces.sort(key=lambda n: not inputs[n].is_from_file)
    wanted = (inputs[n].name for n in pieces)
    names |= zip(pieces, free_names(wanted, set(names.values())), strict=True)
    return [names[n] for n in range(len(inputs))]


def _sheets(item: Input, name: str, finder: SheetFinder) -> tuple[SheetFile, ...]:
    """Return an input's sheets. A piece that is not as its file had it gets none from there."""
    if not item.is_from_file:
        return finder.for_value(name)
    if item.member:
        sheets = finder.for_member(_file_identity(item), item.member.sheets)
    else:
        sheets = finder.for_file(item.held.file_name if item.held else name, item.file)
    if item.held:
        return tuple(s._replace(score=1) for s in sheets if s.score == item.held.number)
    return sheets


def _with_slots(inputs: Sequence[Input]) -> list[Input]:
    slots = iter(slots_for([digest(i.held.content, i.name) for i in inputs if i.held]))
    return [replace(i, held=i.held._replace(slot=next(slots))) if i.held else i for i in inputs]


def _named(
    given: ScoreName, zips: dict[Path, bool], listing: Callable[[str], dict[str, Member]]
) -> Iterable[Input]:
    """Return the inputs that a name stands for: a collection's members, or files."""
    score = os.fspath(given)
    prefix, colon, selector = score.partition(":")
    if colon and any(each.item.name == prefix for each in registry().all(Collection)):
        return member_inputs(registry().get(Collection, prefix), listing(prefix), selector)
    return path_inputs(score, zips)

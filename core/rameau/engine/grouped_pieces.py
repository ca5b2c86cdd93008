"""The pieces that `--by` compares, each in its group, and the warnings about them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rameau.base.problems import Problem, UsageError, counted, some_of, warn
from rameau.engine.grouping import Group, Grouping
from rameau.evaluation.significance import FEWEST_PIECES, Indices
from rameau.model.table import cell_text

_SOURCES_DIFFER = 0.05  # In the share of the pieces whose labels come from some source.


class GroupedPieces(NamedTuple):
    """The pieces that were used and have a value."""

    names: list[str]
    group: Indices
    """For each, an index into `groups`."""
    groups: list[Group]
    numbers: Indices
    """For each piece that the SQL lists, its index among these, or -1."""
    lacking: int
    """How many pieces were used but have no value."""


def grouped_pieces(
    listing: dict[str, Any], grouping: Grouping, problems: Sequence[Problem]
) -> GroupedPieces:
    """Return the pieces of the first row of `Grouping.sql`, and report what limits a comparison."""
    listed, found = listing["names"] or [], grouping.groups(listing["values"] or [])
    unused = {p.piece for p in problems if p.kind == "left out" or p.severity == "error"}
    if any(labelled_by for _, labelled_by, _ in listed):
        unused |= {name for name, labelled_by, _ in listed if not labelled_by}
    used = [number for number, (name, *_) in enumerate(listed) if name not in unused]
    kept = {number: group for number in used if (group := found[number])}
    if grouping.condition and not used:
        raise UsageError("no piece meets the condition", hint="check the values in --where")
    if not kept:
        hint = "give the pieces one with --metadata, or compare them by folder"
        raise UsageError(f"no piece that was used has a value for {grouping.name}", hint=hint)
    if lacking := [listed[number][0] for number in used if number not in kept]:
        verb = "has" if len(lacking) == 1 else "have"
        message = f"{counted(len(lacking), 'piece')} {verb} no {grouping.name}, and so no group"
        warn(Problem(f"{message}: {some_of(lacking)}", hint="--metadata can give the values"))
    groups = sorted(set(kept.values()), key=lambda group: (group.position or 0, group.order))
    indices = {group: index for index, group in enumerate(groups)}
    numbers = np.full(len(listed), -1)
    numbers[list(kept)] = np.arange(len(kept))
    names, members = [listed[n][0] for n in kept], [indices[group] for group in kept.values()]
    pieces = GroupedPieces(names, np.array(members), groups, numbers, len(lacking))
    _, labelled_by, of_places = zip(*(listed[number] for number in kept), strict=True)
    if unlike := _unlike_sources(pieces, labelled_by) or _unlike_sources(pieces, of_places):
        message = "the groups differ in the source of their labels, which can make a difference"
        option = "--style tonal or modal" if "modal" in labelled_by else "--source default"
        hint = f"add {option} to have every piece labelled alike"
        warn(Problem(f"{message}: {some_of(unlike)}", hint=hint))
    _warn_of_small_groups(pieces)
    return pieces


def _warn_of_small_groups(pieces: GroupedPieces) -> None:
    sizes = zip(pieces.groups, np.bincount(pieces.group).tolist(), strict=True)
    if small := [f"{cell_text(g.name)} ({size})" for g, size in sizes if size < FEWEST_PIECES]:
        message = f"too small to judge, with under {FEWEST_PIECES} pieces: {some_of(small)}"
        hint = "such a group has no interval and no p; add pieces, or join groups"
        warn(Problem(message, hint=hint))
    if len(pieces.groups) == 1:
        message = f"all the pieces are in one group, {cell_text(pieces.groups[0].name)}"
        warn(Problem(f"{message}, so there is no p", hint="to compare, name more scores"))


def _unlike_sources(pieces: GroupedPieces, sources: Sequence[str | None]) -> list[str]:
    """Return each group's sources in words, if they differ, given that of each piece with one."""
    by_group: dict[int, Counter[str]] = defaultdict(Counter)
    for group, source in zip(pieces.group.tolist(), sources, strict=True):
        if source:
            by_group[group][source] += 1
    known = set(filter(None, sources))
    shares = ([own[source] / own.total() for own in by_group.values()] for source in known)
    if all(max(each) - min(each) < _SOURCES_DIFFER for each in shares):
        return []
    return [
        f"{cell_text(pieces.groups[group].name)} has "
        + " and ".join(f"{count} from {source}" for source, count in own.most_common())
        for group, own in sorted(by_group.items())
    ]

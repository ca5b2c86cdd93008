"""The inputs that a collection's name stands for, as in `chorales:1-10,42`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rameau.base.problems import RameauError, did_you_mean
from rameau.inputs.input import Input
from rameau.inputs.naming import FURTHER_SCORE
from rameau.inputs.score_files import includes_of
from rameau.plugin.extensions import Collection, Member, Reader
from rameau.plugin.registry import Installed, plugin_errors, registry


def members_of(name: str) -> dict[str, Member]:
    """Return the members of a collection by name."""
    collection = registry().get(Collection, name)
    with plugin_errors(collection):
        return {member.name: member for member in collection.item.members()}


def member_inputs(
    collection: Installed[Collection], members: dict[str, Member], selector: str
) -> Iterator[Input]:
    readers: dict[str, Installed[Reader]] = {}
    for part in selector.split(","):
        further = FURTHER_SCORE.fullmatch(part.strip())
        if further and further[0] not in members and further[1] in members:
            yield _one_piece(collection, members[further[1]], further[2])
            continue
        for member in _chosen(collection.item.name, members, part.strip()):
            suffix = member.path.suffix
            if suffix not in readers:
                readers[suffix] = registry().reader_for(Reader, member.path)
            yield Input(
                f"{collection.item.name}:{member.name}",
                str(member.path),
                readers[suffix],
                includes=includes_of(readers[suffix], member.path),
                collection=collection,
                member=member,
                always_counted=part.strip() not in ("distinct", member.group),
            )


def _one_piece(collection: Installed[Collection], member: Member, digits: str) -> Input:
    """Return the input of `essen:altdeu10#5`."""
    from rameau.inputs.tunebooks import one_piece_reader

    number = int(digits) if len(digits) < 10 else 0
    if not number:
        raise RameauError(f'{member.name} has no piece "{digits}"', hint="its first is #1")
    reader = registry().reader_for(Reader, member.path)
    name = f"{member.name}#{number}"
    return Input(
        f"{collection.item.name}:{name}",
        str(member.path),
        one_piece_reader(reader, number),
        includes=includes_of(reader, member.path),
        collection=collection,
        member=replace(member, name=name, sheets=member.sheets if number == 1 else ()),
        always_counted=True,
        is_one_piece=True,
    )


def _chosen(collection: str, members: dict[str, Member], part: str) -> list[Member]:
    if part == "all":
        return list(members.values())
    distinct = [member for member in members.values() if not (member.duplicate_of or member.flaw)]
    groups = list(dict.fromkeys(member.group for member in distinct if member.group))
    if part == "distinct" or part in groups:
        return [member for member in distinct if part in ("distinct", member.group)]
    if part in members:
        return [members[part]]
    numbers = re.fullmatch(r"(\d{1,9})(?:\s*-\s*(\d{1,9}))?", part)
    if numbers:
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if first <= last and str(first) in members and str(last) in members:
            return [m for n, m in members.items() if n.isdigit() and first <= int(n) <= last]
    names = list(members)
    listed = ", ".join(names) if len(names) <= 12 else f"{names[0]} to {names[-1]}"
    words = [name for name in names if not name.isdigit()]
    sets = ["all", "distinct", *groups]
    hint = did_you_mean(part, [*sets, *words], f"choose {', '.join(sets)} or from {listed}")
    raise RameauError(f'the collection {collection} has no "{part}"', hint=hint)

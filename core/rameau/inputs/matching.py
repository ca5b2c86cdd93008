"""Which piece each row of the user's metadata is about."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rameau.base.problems import Place, Problem, RameauError, did_you_mean, some_of, warn
from rameau.base.unpacked_paths import shown_path
from rameau.inputs.input import Input
from rameau.inputs.naming import FURTHER_SCORE, file_name, folded, name_parts, score_name
from rameau.inputs.user_table import UserMetadata, UserRow

PieceId = tuple[int, int]
"""The index of a piece's input, and its place in that file from 1."""

_WHOLE_FILE = 0


class _Index:
    """The pieces of a command by their names, and their inputs by each ending of their paths."""

    def __init__(self, inputs: Sequence[Input], pieces: Sequence[PieceId]) -> None:
        self.inputs = inputs
        self.by_name = {score_name(inputs[piece[0]].name, piece[1]): piece for piece in pieces}
        self._books = {position for position, score in pieces if score > 1}
        self._by_file: dict[str, list[int]] = defaultdict(list)
        self._by_stem: dict[str, list[int]] = defaultdict(list)
        for position, item in enumerate(inputs):
            path = shown_path(item.path)
            for key in _endings(path.parts[1:]):
                self._by_file[key].append(position)
            for key in set(map(_key, _short_names(item))).union(_stem_endings(item, path)):
                self._by_stem[key].append(position)

    def find(self, name: str) -> list[PieceId]:
        """Return what a name stands for. The name of a file stands for all of its pieces."""
        if name in self.by_name:
            return [self.by_name[name]]
        key = _key(name)
        if key in self._by_stem:
            return [(position, 1) for position in self._by_stem[key]]
        if key in self._by_file:
            return [(p, _WHOLE_FILE if p in self._books else 1) for p in self._by_file[key]]
        further = FURTHER_SCORE.fullmatch(key)
        if further and len(further[2]) < 10 and int(further[2]):
            found = self._by_stem.get(further[1]) or self._by_file.get(further[1], [])
            return [(p, int(further[2])) for p in found if not self.inputs[p].is_one_piece]
        return []

    def is_ambiguous(self, found: Sequence[PieceId]) -> bool:
        """Return whether these are different pieces, and not one in several formats."""
        items = [self.inputs[position] for position, _ in found]
        return len({name_parts(item.path) for item in items}) > 1


def _key(name: str) -> str:
    """Return a name without letter case, and without the leading zeros that spreadsheets drop."""
    key = re.sub(r"^(?:[a-z]:|\.)?/", "", folded(name).replace("\\", "/"))
    return key.lstrip("0") or "0" if key.isdigit() else key


def _endings(parts: Sequence[str]) -> set[str]:
    return {_key("/".join(parts[start:])) for start in range(len(parts))}


def _stem_endings(item: Input, path: Path) -> set[str]:
    return set() if item.is_one_piece else _endings(name_parts(path))


def _short_names(item: Input) -> Iterator[str]:
    names = [item.name, item.member.name] if item.member else [item.name]
    for name in names:
        yield from (name, file_name(name))
        if item.is_one_piece and name.endswith("#1"):
            yield name.removesuffix("#1")


def match_rows(
    table: UserMetadata, inputs: Sequence[Input], pieces: Sequence[PieceId], counted: set[PieceId]
) -> dict[PieceId, UserRow]:
    """Return the row of each piece that has one. Warn of other rows, and of `counted` pieces."""
    index, rows = _Index(inputs, pieces), dict[PieceId, UserRow]()
    existing, unmatched = set(pieces), list[UserRow]()
    for row in table.rows:
        found = [p for p in index.find(row.piece) if p[1] <= 1 or p in existing]
        if not found:
            unmatched.append(row)
        elif index.is_ambiguous(found):
            names = some_of([inputs[position].name for position, _ in found])
            message = f'"{row.piece}" could be any of {names}, so its row is not used'
            warn(Problem(message, Place(table.path, row.line), "write the piece's whole name"))
        else:
            for piece in found:
                _check_repeat(table.path, rows.setdefault(piece, row), row)
    matched = {p: its for p in pieces if (its := rows.get(p) or rows.get((p[0], _WHOLE_FILE)))}
    lacking = [name for name, p in index.by_name.items() if p in counted and p not in matched]
    if unmatched:
        _report_unmatched(table.path, unmatched, lacking)
    if lacking:
        have = "has" if len(lacking) == 1 else "have"
        message = f"{some_of(lacking)} {have} no row here, and so no values from this table"
        warn(Problem(message, Place(table.path), "add a row for each piece"))
    return matched


def _check_repeat(path: Path, first: UserRow, row: UserRow) -> None:
    if first is row:
        return
    message, place = f'"{row.piece}" has a row on line {first.line} too', Place(path, row.line)
    if first.values != row.values:
        raise RameauError(f"{message}, with other values", place, "keep one row for each piece")
    warn(Problem(message, place, "keep one row for each piece"))


def _report_unmatched(path: Path, rows: Sequence[UserRow], lacking: Sequence[str]) -> None:
    names = some_of([f'"{row.piece}"' for row in rows])
    listing = "the column piece of the table pieces has their names"
    hint = did_you_mean(os.path.splitext(rows[0].piece)[0], lacking, listing)
    warn(Problem(f"no piece of these scores is called {names}", Place(path, rows[0].line), hint))

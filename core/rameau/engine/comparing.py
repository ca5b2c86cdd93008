"""The table of `--by`: each category's share in each group of pieces, with an interval and a p."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from rameau.base.problems import Problem, UsageError, some_of, warn
from rameau.engine.counting import Counting
from rameau.engine.grouped_pieces import GroupedPieces, grouped_pieces
from rameau.engine.grouping import Grouping, group_column
from rameau.evaluation.significance import (
    FEWEST_PIECES,
    MOST_TESTED,
    Counts,
    Floats,
    Indices,
    p_values,
    shares,
)
from rameau.model.table import Chart, Table, cell_text

_SEED = 0
_MOST_CELLS = 5_000_000  # Groups times categories, and groups times pieces.
_RESULTS = "pieces", "percent", "low", "high", "p"

Category = dict[str, Any]
"""A row of `Grouping.sql` other than the first."""


class _Results(NamedTuple):
    """Arrays by group and category, and a line on the tests."""

    found: Floats
    pieces: Floats
    decimals: list[Floats]
    """The last four of `_RESULTS`."""
    note: str

    def rows(self, groups: Indices, categories: Indices) -> list[tuple[object, ...]]:
        """Return the values of `_RESULTS` in some cells."""
        columns = [each[groups, categories].tolist() for each in self.decimals]
        decimals = ([None if isnan(value) else value for value in column] for column in columns)
        pieces = self.pieces[groups, categories].astype(int).tolist()
        return list(zip(pieces, *decimals, strict=True))


def compare(
    per_piece: Table, grouping: Grouping, counting: Counting | None
) -> tuple[Table, dict[str, object]]:
    """Return the comparison of the rows of `Grouping.sql`, and the group of each piece."""
    listing, *categories = per_piece
    if grouping.in_metadata:
        grouping = grouping._replace(name=grouping.checked_name(listing["items"] or ()))
    pieces = grouped_pieces(listing, grouping, per_piece.problems)
    if len(pieces.groups) * max(len(categories), len(pieces.names)) > _MOST_CELLS:
        message = (
            f"{grouping.name} makes {len(pieces.groups):,} groups, too many to compare in this"
        )
        raise UsageError(message, hint=f"use fewer groups, or --count-by {grouping.name}")
    if counting:
        table = _shares(categories, pieces, grouping.name, counting)
    else:
        table = _rates(listing["bars"], categories, pieces, grouping.name)
    names = (pieces.groups[index].name for index in pieces.group)
    compared = f"{len(pieces.names):,} are compared" if grouping.condition or pieces.lacking else ""
    basis = "; ".join(filter(None, [per_piece.basis, compared, table.basis]))
    return replace(table, basis=basis), dict(zip(pieces.names, names, strict=True))


def has_one_category(per_piece: Table, counting: Counting) -> bool:
    """Return whether every share in the rows of `Grouping.sql` would be 100%."""
    _, *categories = per_piece
    numbers = range(len(counting.within), len(counting.within) + len(counting.by))
    return len({repr([row[f"category{n}"] for n in numbers]) for row in categories}) <= 1


def _shares(
    categories: Sequence[Category], pieces: GroupedPieces, name: str, counting: Counting
) -> Table:
    """Return a row for each category and group, but none for a rare category that a group lacks."""
    names = *counting.within, *counting.by
    values = [tuple(row[f"category{n}"] for n in range(len(names))) for row in categories]
    strata: dict[str, int] = {}
    wholes = (repr(each[: len(counting.within)]) for each in values)
    stratum = np.array([strata.setdefault(whole, len(strata)) for whole in wholes], np.intp)
    piece, category, count = _entries(categories, pieces, "counts")
    sizes = np.zeros((len(pieces.names), len(strata)))
    np.add.at(sizes, (piece, stratum[category]), count)
    results = _results(Counts(piece, category, count, stratum, sizes), pieces)

    _warn_of_absent_groups(results, pieces)
    totals = results.found.sum(0)
    keys = {
        "as found": list(strata.values()),
        "by name": list(strata),
        "largest first": -sizes.sum(0),
    }
    ranks = np.argsort(np.argsort(np.array(keys[counting.groups]), kind="stable"))
    order = np.lexsort((-totals, ranks[stratum]))
    is_common = totals >= np.sort(totals)[-MOST_TESTED:].min(initial=np.inf).clip(1)
    shown = (results.found > 0) | (is_common & (results.pieces > 0))
    turns, groups = np.nonzero(shown.T[order])
    found = results.found[groups, order[turns]].astype(int).tolist()
    cells = zip(order[turns], groups, found, results.rows(groups, order[turns]), strict=True)
    rows = [(*values[c], pieces.groups[g].name, count, *rest) for c, g, count, rest in cells]

    amounts = counting.unit or "count", *_RESULTS
    name = group_column(name, [*names, *amounts])
    chart = Chart("percent", tuple(counting.by), tuple(counting.within), name, _positions(pieces))
    return Table((*names, name, *amounts), rows, results.note, chart=chart)


def _warn_of_absent_groups(results: _Results, pieces: GroupedPieces) -> None:
    """Say why a group has no row, or why groups that are large enough have no p."""
    has_places = results.found.sum(1) > 0
    absent = [
        cell_text(g.name) for g, has in zip(pieces.groups, has_places, strict=True) if not has
    ]
    large = has_places & (np.bincount(pieces.group) >= FEWEST_PIECES)
    if absent and has_places.any():
        message = f"no places, and so no shares, in {some_of(absent)}"
        warn(Problem(message, hint="shares are of a group's places"))
    if large.sum() > 1 and not results.note:
        message = f"there is no p: no share rests on {FEWEST_PIECES} pieces in each of two groups"
        warn(Problem(message, hint="choose broader categories with --count-by"))


def _rates(
    bar_counts: Sequence[int | None],
    categories: Sequence[Category],
    pieces: GroupedPieces,
    name: str,
) -> Table:
    """Return for each group the share of its bars that have a place, or else of its pieces."""
    piece, category, count = _entries(categories, pieces, "counts")
    bars = _entries(categories, pieces, "bars")[2]
    lengths = np.array(bar_counts, float)[pieces.numbers >= 0]
    groups = np.arange(len(pieces.groups))
    amounts = {"count": np.bincount(pieces.group[piece], count, len(groups))}
    if np.isnan(lengths).any() or (len(bars) and not bars.any()):
        unit, bars, lengths = "pieces", np.ones(len(piece)), np.ones(len(lengths))
    else:
        unit, amounts["bars"] = "bars", np.bincount(pieces.group, lengths)
    found = np.minimum(bars, lengths[piece])
    results = _results(
        Counts(piece, category, found, np.zeros(1, np.intp), lengths[:, None]), pieces
    )
    rows = [
        (group.name, *(int(each[index]) for each in amounts.values()), *rest)
        for index, (group, rest) in enumerate(
            zip(pieces.groups, results.rows(groups, 0 * groups), strict=True)
        )
    ]
    name = group_column(name, [*amounts, *_RESULTS])
    note = "; ".join(filter(None, [f"percent is of the {unit} that have one", results.note]))
    chart = Chart("percent", (), (), name, _positions(pieces), f"Percent of {unit}")
    return Table((name, *amounts, *_RESULTS), rows, note, chart=chart)


def _entries(
    categories: Sequence[Category], pieces: GroupedPieces, column: str
) -> tuple[Indices, Indices, Floats]:
    """Return the piece, the category and the value of a column for each count of a used piece."""
    listed, values = (
        np.fromiter(chain.from_iterable(row[name] for row in categories), np.intp)
        for name in ("pieces", column)
    )
    category = np.repeat(np.arange(len(categories)), [len(row["pieces"]) for row in categories])
    used = pieces.numbers[listed] >= 0
    return pieces.numbers[listed[used]], category[used], values[used].astype(float)


def _results(counts: Counts, pieces: GroupedPieces) -> _Results:
    found, p = shares(counts, pieces.group), p_values(counts, pieces.group, _SEED)
    percents = [np.abs(np.round(100 * each, 1)) for each in (found.share, found.low, found.high)]
    tested = int(np.isfinite(p).any(0).sum())
    untested = int(found.found.any(0).sum()) - tested
    note = "p is for each group against the others, by whole pieces" if tested else ""
    if tested > 1:
        note += f", and corrected for {tested:,} categories"
    if tested and untested > 0:
        note += f"; {untested:,} too rare to test"
    return _Results(found.found, found.pieces, [*percents, p], note)


def _positions(pieces: GroupedPieces) -> dict[object, float | None]:
    return {group.name: group.position for group in pieces.groups}

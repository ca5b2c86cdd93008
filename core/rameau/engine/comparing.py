"""The table of `--by`: each category's share in each group of pieces, with an interval and a p."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rameau.base.problems import Problem, UsageError, counted, some_of, warn
from rameau.engine.counting import Counting
from rameau.engine.grouping import Group, Grouping
from rameau.evaluation import significance
from rameau.evaluation.significance import FEWEST_PIECES, Counts, Floats, Indices
from rameau.model.table import Chart, Table, cell_text

_SEED = 0
_SOURCES_DIFFER = 0.05  # In the share of the pieces whose labels come from some source.
_RESULTS = "pieces", "percent", "low", "high", "p"


class Comparison(NamedTuple):
    table: Table
    group_of: dict[str, object]
    """Each piece's group, if it has one."""


class _Pieces(NamedTuple):
    """The pieces that are compared."""

    numbers: Indices
    """For each piece that the SQL lists, its index among these, or -1."""
    group: Indices
    groups: list[Group]
    names: list[str]
    sources: list[str]


def compare(per_piece: Table, grouping: Grouping, counting: Counting | None) -> Comparison:
    """Return the comparison of the rows of `Grouping.sql`, and report what limits it."""
    listing, *categories = per_piece
    left_out = {problem.piece for problem in per_piece.problems if problem.kind == "left out"}
    pieces = _pieces(listing, grouping, left_out)
    categories = [row for row in categories if (pieces.numbers[row["pieces"]] >= 0).any()]
    _warn_of_sources(pieces)
    _warn_of_small_groups(pieces)
    if counting:
        table = _shares(categories, pieces, grouping.name, counting)
    else:
        table = _rates(listing, categories, pieces, grouping.name)
    basis = "; ".join(filter(None, [per_piece.basis, table.basis]))
    groups = (pieces.groups[index].name for index in pieces.group)
    return Comparison(
        Table(table.columns, table.rows, basis, chart=table.chart),
        dict(zip(pieces.names, groups, strict=True)),
    )


def _pieces(
    listing: dict[str, Any], grouping: Grouping, left_out: Collection[str | None]
) -> _Pieces:
    names, groups = listing["names"] or [], grouping.groups(listing["values"] or [])
    used = [index for index, (name, *_) in enumerate(names) if name not in left_out]
    kept = [(index, group) for index in used if (group := groups[index])]
    if not kept:
        hint = "give the pieces one with --metadata, or compare them by folder"
        raise UsageError(f"no piece that was used has a value for {grouping.name}", hint=hint)
    if lacking := [names[index][0] for index in used if not groups[index]]:
        verb = "has" if len(lacking) == 1 else "have"
        message = f"{counted(len(lacking), 'piece')} {verb} no {grouping.name}, and so no group"
        warn(Problem(f"{message}: {some_of(lacking)}", hint="--metadata can give the values"))
    ordered = sorted(
        {group.name: group for _, group in kept}.values(), key=lambda g: (g.position or 0, g.order)
    )
    index_of = {group.name: index for index, group in enumerate(ordered)}
    numbers = np.full(len(names), -1)
    numbers[[index for index, _ in kept]] = np.arange(len(kept))
    sources = [" and ".join(dict.fromkeys(filter(None, names[index][1:]))) for index, _ in kept]
    indices = np.array([index_of[group.name] for _, group in kept])
    return _Pieces(numbers, indices, ordered, [names[index][0] for index, _ in kept], sources)


def _warn_of_small_groups(pieces: _Pieces) -> None:
    sizes = np.bincount(pieces.group).tolist()
    named = zip(pieces.groups, sizes, strict=True)
    small = [f"{cell_text(group.name)} ({size})" for group, size in named if size < FEWEST_PIECES]
    if small:
        message = f"too small to judge, with under {FEWEST_PIECES} pieces: {some_of(small)}"
        warn(
            Problem(
                message, hint="such a group has no interval and no p; add pieces, or join groups"
            )
        )
    if len(sizes) == 1:
        message = f"all the pieces are in one group, {cell_text(pieces.groups[0].name)}"
        warn(Problem(message, hint="name more scores, or another column"))


def _warn_of_sources(pieces: _Pieces) -> None:
    by_group: dict[int, Counter[str]] = defaultdict(Counter)
    for group, source in zip(pieces.group.tolist(), pieces.sources, strict=True):
        by_group[group][source] += 1
    shares = ([own[x] / own.total() for own in by_group.values()] for x in set(pieces.sources))
    if any(max(each) - min(each) >= _SOURCES_DIFFER for each in shares):
        groups = [
            f"{cell_text(pieces.groups[group].name)} has "
            + " and ".join(
                f"{count} from {source or 'none'}" for source, count in own.most_common()
            )
            for group, own in sorted(by_group.items())
        ]
        message = (
            "the groups differ in the source of their labels, which alone can make a difference"
        )
        hint = "add --source default to have every piece labelled alike"
        warn(Problem(f"{message}: {some_of(groups)}", hint=hint))


def _entries(
    categories: Sequence[dict[str, Any]], pieces: _Pieces, column: str
) -> tuple[Indices, Indices, Floats]:
    """Return the piece, the category and the value of a column for each count of a used piece."""
    piece, values = (
        np.fromiter(chain.from_iterable(row[name] for row in categories), np.intp)
        for name in ("pieces", column)
    )
    category = np.repeat(np.arange(len(categories)), [len(row["pieces"]) for row in categories])
    used = pieces.numbers[piece] >= 0
    return pieces.numbers[piece[used]], category[used], values[used].astype(float)


def _shares(
    categories: Sequence[dict[str, Any]], pieces: _Pieces, name: str, counting: Counting
) -> Table:
    """Return a row for each category and group, but none for a rare category that a group lacks."""
    names = *counting.within, *counting.by
    amount = counting.unit or "count"
    name = f"piece_{name}" if name.lower() in (*map(str.lower, names), amount, *_RESULTS) else name
    values = [tuple(row[f"category{n}"] for n in range(len(names))) for row in categories]
    strata: dict[str, int] = {}
    within = (repr(each[: len(counting.within)]) for each in values)
    stratum = np.array([strata.setdefault(each, len(strata)) for each in within], np.intp)
    piece, category, count = _entries(categories, pieces, "counts")
    sizes = np.zeros((len(pieces.group), len(strata)))
    np.add.at(sizes, (piece, stratum[category]), count)
    found, results, note = _results(Counts(piece, category, count, stratum, sizes), pieces)
    totals, stratum_totals = found.sum(0), sizes.sum(0)
    rank = stratum
    if counting.groups == "largest first":
        rank = np.argsort(np.argsort(-stratum_totals, kind="stable"))[stratum]
    elif counting.groups == "by name":
        rank = np.argsort(np.argsort(list(strata)))[stratum]
    order = np.lexsort((-totals, rank))
    is_common = totals >= np.sort(totals)[-significance.MOST_TESTED :].min(initial=np.inf)
    shown = ((found > 0) | (is_common & (results[0] > 0))).T[order]
    cells = np.nonzero(shown)
    at = cells[1], order[cells[0]]
    numbers = zip(found[at].astype(int).tolist(), *_columns(results, at), strict=True)
    rows = [
        (*values[c], pieces.groups[g].name, *row)
        for g, c, row in zip(*(each.tolist() for each in at), numbers, strict=True)
    ]
    chart = Chart("percent", tuple(counting.by), tuple(counting.within), name, _positions(pieces))
    return Table((*names, name, amount, *_RESULTS), rows, note, chart=chart)


def _rates(
    listing: dict[str, Any], categories: Sequence[dict[str, Any]], pieces: _Pieces, name: str
) -> Table:
    """Return for each group the share of its bars that have a place, or else of its pieces."""
    piece, category, count = _entries(categories, pieces, "counts")
    bars = _entries(categories, pieces, "bars")[2]
    lengths = np.array(listing["bars"], float)[pieces.numbers >= 0]
    unit = "bars"
    if np.isnan(lengths).any() or (len(bars) and not bars.any()):
        unit, bars, lengths = "pieces", np.ones(len(piece)), np.ones(len(lengths))
    counts = Counts(
        piece, category, np.minimum(bars, lengths[piece]), np.zeros(1, np.intp), lengths[:, None]
    )
    _, results, note = _results(counts, pieces)
    groups = np.arange(len(pieces.groups))
    amounts = [np.bincount(pieces.group[piece], count, len(groups))]
    if unit == "bars":
        amounts.append(np.bincount(pieces.group, lengths))
    columns = (*("count", "bars")[: len(amounts)], *_RESULTS)
    name = f"piece_{name}" if name.lower() in columns else name
    rows = zip(
        (group.name for group in pieces.groups),
        *(each.astype(int).tolist() for each in amounts),
        *_columns(results, (groups, np.zeros_like(groups))),
        strict=True,
    )
    note = "; ".join(filter(None, [f"percent is of the {unit} that have one", note]))
    chart = Chart("percent", (), (), name, _positions(pieces), f"Percent of {unit}")
    return Table((name, *columns), list(rows), note, chart=chart)


def _results(counts: Counts, pieces: _Pieces) -> tuple[Floats, list[Floats], str]:
    """Return by group and category the counts and `_RESULTS`, and a line on the tests."""
    shares = significance.shares(counts, pieces.group)
    p = significance.p_values(counts, pieces.group, _SEED)
    percents = [np.round(100 * each, 1) + 0.0 for each in (shares.share, shares.low, shares.high)]
    tested = int(np.isfinite(p).any(0).sum())
    note = "p is for each group against the others, by whole pieces" if tested else ""
    if tested > 1:
        note += f", and corrected for {tested:,} categories"
    if 0 < tested < len(counts.stratum):
        note += f"; {len(counts.stratum) - tested:,} too rare to test"
    return shares.found, [shares.pieces, *percents, p], note


def _columns(results: Sequence[Floats], at: tuple[Indices, Indices]) -> list[list[object]]:
    pieces, *others = (each[at] for each in results)
    decimals = [np.where(np.isnan(each), None, each).tolist() for each in others]  # type: ignore[call-overload]
    return [pieces.astype(int).tolist(), *decimals]


def _positions(pieces: _Pieces) -> dict[object, float | None]:
    return {group.name: group.position for group in pieces.groups}

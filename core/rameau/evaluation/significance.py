"""Intervals and tests for the shares of some categories in groups of pieces.

The notes of one piece resemble each other, so the piece is the unit: only whole pieces are left out
or change groups. A share is that of all the group's places, so a long piece weighs more.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

FEWEST_PIECES = 5
"""A group with fewer pieces gets no interval and no test."""
PERMUTATIONS = 999
MOST_TESTED = 200
"""The commonest so many categories are tested."""

_Z = NormalDist().inv_cdf(0.975)
_FEW = 30  # Places.
_CELLS_AT_ONCE = 2_000_000


class Counts(NamedTuple):
    """How often each category occurs in each piece, as the entries of a sparse matrix."""

    piece: Indices
    category: Indices
    found: Floats
    stratum: Indices
    """For each category, the whole that it is a share of, such as the chords in minor."""
    sizes: Floats
    """By piece and stratum, how many places that whole has."""


class Shares(NamedTuple):
    """Each array is by group and category. What cannot be judged is NaN."""

    found: Floats
    pieces: Floats
    """How many of the group's pieces have a place in the category's stratum."""
    share: Floats
    low: Floats
    high: Floats


def shares(counts: Counts, group: Indices) -> Shares:
    """Return the shares with 95% intervals. `group` numbers each piece's group, from 0.

    The interval is Wilson's, for as many independent places as would vary as much as the share
    does when each piece is left out in turn (Korn and Graubard 1998).
    """
    piece, category, count, stratum, sizes = counts
    members = _members(group)
    shape = len(members), len(stratum)

    def by_cell(values: Floats) -> Floats:
        cells = group[piece] * shape[1] + category
        return np.bincount(cells, values, shape[0] * shape[1]).reshape(shape).astype(float)

    with np.errstate(divide="ignore", invalid="ignore"):
        totals = members @ sizes
        others = np.maximum(totals[group] - sizes, 1)  # The group's places without each piece.
        weight = sizes / others
        found, total, pieces = (
            by_cell(count),
            totals[:, stratum],
            (members @ (sizes > 0))[:, stratum],
        )
        share = found / total
        # The squared change of the share without each piece: first as if none had the category.
        expected = share[group[piece], category] * weight[piece, stratum[category]]
        actual = count / others[piece, stratum[category]]
        squares = share**2 * (members @ weight**2)[:, stratum]
        squares += by_cell((expected - actual) ** 2 - expected**2)
        variance = np.maximum(squares, 0) * (pieces - 1) / pieces
        effect = variance * total / (share * (1 - share))
        effect = _steadied(np.where(pieces >= FEWEST_PIECES, effect, np.nan), pieces)
        # Pieces may vary less than independent places would, but a few places cannot show that.
        effect = np.maximum(effect, _FEW / (_FEW + np.minimum(found, total - found)))
        equal_pieces = (totals**2 / (members @ sizes**2))[:, stratum]
        low, high = _wilson(share, total / effect, _student(np.maximum(equal_pieces - 1, 2)))
    judged = pieces >= FEWEST_PIECES
    return Shares(
        found, pieces, share, np.where(judged, low, np.nan), np.where(judged, high, np.nan)
    )


def _members(group: Indices) -> Floats:
    """Return by group and piece 1 if the piece is in the group."""
    return np.asarray(group == np.arange(group.max() + 1)[:, None], float)


def _steadied(effect: Floats, pieces: Floats) -> Floats:
    """Return the design effects. Where a share of 0 or 1 has none, it is the other groups' mean."""
    known = np.isfinite(effect)
    weights = np.where(known, pieces, 0)
    mean = np.where(known, effect * weights, 0).sum(0) / np.maximum(weights.sum(0), 1)
    return np.where(known, effect, mean)


def _student(freedom: Floats) -> Floats:
    """Return the 97.5% point of Student's t, by Fisher's expansion."""
    terms = (_Z**3 + _Z) / 4, (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96
    return np.asarray(_Z + terms[0] / freedom + terms[1] / freedom**2)


def _wilson(share: Floats, size: Floats, z: Floats) -> tuple[Floats, Floats]:
    pull = z**2 / size
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)


def p_values(counts: Counts, group: Indices, seed: int) -> Floats:
    """Return by group and category the p of the difference from the other groups, or NaN.

    Whole pieces change groups at random. Each difference is held against the largest that then
    arises among itself and the smaller ones (Westfall and Young 1993), so that the chance of any
    false finding in the whole table is the p that is given.
    """
    groups, categories = group.max() + 1, len(counts.stratum)
    result = np.full((groups, categories), np.nan)
    large = np.flatnonzero(np.bincount(group) >= FEWEST_PIECES)
    taking_part = np.isin(group, large)
    tested = _tested(counts, taking_part)
    if len(large) < 2 or not len(tested):
        return result
    found = np.zeros((len(group), len(tested)))
    column = np.full(categories, -1)
    column[tested] = np.arange(len(tested))
    kept = column[counts.category] >= 0
    found[counts.piece[kept], column[counts.category[kept]]] = counts.found[kept]
    found, sizes = found[taking_part], counts.sizes[taking_part][:, counts.stratum[tested]]
    labels = np.searchsorted(large, group[taking_part])
    present = _members(labels) @ (sizes > 0)
    judged = np.minimum(present, present.sum(0) - present) >= FEWEST_PIECES
    residuals = found - sizes * found.sum(0) / sizes.sum(0)
    p = _permuted(residuals.astype(np.float32), labels, judged, seed)
    result[np.ix_(large, tested)] = p
    return result


def _tested(counts: Counts, taking_part: NDArray[np.bool_]) -> Indices:
    """Return the commonest categories, of those that enough pieces have."""
    kept, size = taking_part[counts.piece], len(counts.stratum)
    pieces = np.bincount(counts.category[kept], minlength=size)
    totals = np.bincount(counts.category[kept], counts.found[kept], size)
    commonest = np.argsort(-totals, kind="stable")
    return np.sort(commonest[pieces[commonest] >= FEWEST_PIECES][:MOST_TESTED])


def _permuted(
    residuals: NDArray[np.float32], labels: Indices, judged: NDArray[np.bool_], seed: int
) -> Floats:
    """Return the corrected p of each `judged` cell, and NaN for the others."""
    shuffled = np.random.default_rng(seed).permuted(np.tile(labels, (PERMUTATIONS, 1)), axis=1)
    observed = _differences(residuals, labels[None])[0][judged]
    order = np.argsort(observed)
    reached = np.ones(len(order))
    batches = -(-PERMUTATIONS * len(judged) * max(residuals.shape) // _CELLS_AT_ONCE)
    for batch in np.array_split(shuffled, min(batches, PERMUTATIONS)):
        largest = np.maximum.accumulate(_differences(residuals, batch)[:, judged][:, order], axis=1)
        reached += (largest >= observed[order] * (1 - 1e-4)).sum(0)
    ordered = np.maximum.accumulate(reached[::-1])[::-1] / (PERMUTATIONS + 1)
    p = np.full(judged.shape, np.nan)
    p[judged] = ordered[np.argsort(order)]
    return p


def _differences(residuals: NDArray[np.float32], labels: Indices) -> NDArray[np.float32]:
    """Return by labelling, group and category the squared t of a group against all the others.

    A residual is a piece's count less what its size leads one to expect. No variance is taken to be
    under that of all the pieces, or a category that one group lacks would outweigh every other.
    """
    count, groups = len(residuals), labels.max() + 1
    members = (labels[:, None] == np.arange(groups)[:, None]).astype(np.float32)
    own = np.bincount(labels[0]).astype(np.float32)[:, None]
    both = members.reshape(-1, count) @ np.hstack([residuals, residuals**2])
    sums, squares = np.split(both.reshape(len(labels), groups, -1), 2, axis=2)
    rest, all_squares = count - own, (residuals**2).sum(0)
    least = np.maximum(all_squares / count, np.float32(1e-9))
    own_variance = np.maximum((squares - sums**2 / own) / (own - 1), least)
    rest_variance = np.maximum((all_squares - squares - sums**2 / rest) / (rest - 1), least)
    difference = sums * (1 / own + 1 / rest)
    return np.asarray(difference**2 / (own_variance / own + rest_variance / rest))

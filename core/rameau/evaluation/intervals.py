"""95% intervals for a share."""

from collections.abc import Sequence

import numpy as np

_POINTS = 0.025, 0.975
_RESAMPLES = 2_000
_GRID = 20_001


def bootstrap(hits: Sequence[float], totals: Sequence[float], seed: int) -> tuple[float, float]:
    """Of the pooled share, drawing whole pieces: the segments of one piece are not independent."""
    rng, pieces = np.random.default_rng(seed), np.array([hits, totals])
    sums = np.array(
        [pieces[:, rng.integers(len(hits), size=len(hits))].sum(1) for _ in range(_RESAMPLES)]
    )
    low, high = np.quantile(sums[:, 0] / sums[:, 1], _POINTS)
    return float(low), float(high)


def posterior(hits: float, misses: float) -> tuple[float, float]:
    """Of Beta(1 + hits, 1 + misses): the posterior of a share, from a uniform prior."""
    centre = (1 + hits) / (2 + hits + misses)
    reach = 12 * (centre * (1 - centre) / (3 + hits + misses)) ** 0.5
    edges = np.linspace(max(0, centre - reach), min(1, centre + reach), _GRID)
    middles = (edges[1:] + edges[:-1]) / 2
    density = hits * np.log(middles) + misses * np.log1p(-middles)
    mass = np.append(0, np.exp(density - density.max()).cumsum())
    low, high = np.interp(_POINTS, mass / mass[-1], edges)
    return float(low), float(high)


def channel(hits: float, misses: float, expert_error: float) -> tuple[float, float]:
    """The n-ary symmetric channel interval of Passos (2008), for a sheet that may itself be wrong.

    It pulls every score towards a half, so a raw accuracy can lie outside its own interval.
    """
    moved = expert_error * (hits - misses)
    return posterior(hits - moved, misses + moved)

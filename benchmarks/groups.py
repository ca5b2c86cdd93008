"""What `--by` costs beside the warm query, and how often its p and a chi-squared test mislead.

python benchmarks/groups.py
"""

import sys
import tempfile
import warnings
from statistics import NormalDist, median

import numpy as np
from commands import RAMEAU, measured

import rameau
from rameau.evaluation.significance import Counts, p_values, shares

ROUNDS, SPLITS, GROUP = 5, 1000, 30
TIMED = [
    ["dissonances", "palestrina:distinct", "--count-by", "kind", "--by", "OTL"],
    ["leaps", "palestrina:distinct", "--by", "bar_count"],
    ["cadences", "palestrina:distinct", "--count-by", "final,type", "--by", "OPR"],
    ["contours", "essen:han1,han2,kinder0", "--by", "book"],
    ["melodic-ngrams", "essen:han1,han2,kinder0", "--by", "book"],
]
SPLIT = {
    "Cadence types in chorales": ("cadences", "type", "chorales:distinct"),
    "Chords in chorales": ("chords", "numeral", "chorales:distinct"),
    "Dissonances in Palestrina": ("dissonances", "kind", "palestrina:distinct"),
}


def timings(cache):
    for arguments in TIMED:
        commands = [*RAMEAU, "query", *arguments[:-2]], [*RAMEAU, "query", *arguments]
        measured(commands[1], cache)
        rounds = [[measured(each, cache).seconds for each in commands] for _ in range(ROUNDS)]
        plain, grouped = map(median, zip(*rounds, strict=True))
        print(f"{' '.join(arguments):72} {plain:.2f} s, {grouped:.2f} s, {grouped / plain:.2f}x")


def pooled_p(first, second):
    """Pearson's test of two rows of counts, by Wilson and Hilferty's approximation."""
    table = np.array([first, second])[:, first + second >= 10]
    expected = np.outer(table.sum(1), table.sum(0)) / table.sum()
    statistic, freedom = ((table - expected) ** 2 / expected).sum(), table.shape[1] - 1
    spread = 2 / (9 * freedom)
    return NormalDist().cdf((1 - spread - (statistic / freedom) ** (1 / 3)) / spread**0.5)


def calibration(table, column, scores):
    sql = f"PIVOT {table} ON {column} USING count(*) GROUP BY piece ORDER BY piece"
    matrix = np.array([row[1:] for row in rameau.sql(sql, scores).rows], float)
    whole, group = matrix.sum(0) / matrix.sum(), np.repeat([0, 1], GROUP)
    random, results = np.random.default_rng(0), []
    for seed in range(SPLITS):
        drawn = matrix[random.choice(len(matrix), len(group), replace=False)]
        cells = np.nonzero(drawn)
        counts = Counts(*cells, drawn[cells], np.zeros(len(whole), int), drawn.sum(1)[:, None])
        found = shares(counts, group)
        covered = ((found.low <= whole) & (whole <= found.high))[:, whole > 0.01].mean()
        pooled = pooled_p(drawn[:GROUP].sum(0), drawn[GROUP:].sum(0))
        results.append([(p_values(counts, group, seed) < 0.05).any(), covered, pooled < 0.05])
    return np.mean(results, axis=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore", rameau.RameauWarning)
    if "--no-calibration" not in sys.argv:
        for name, asked in SPLIT.items():
            any_p, covered, pooled = calibration(*asked)
            print(f"{name}: p < 0.05 {any_p:.1%}, covered {covered:.1%}, chi-squared {pooled:.1%}")
    with tempfile.TemporaryDirectory() as folder:
        timings(folder)

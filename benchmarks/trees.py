"""The CPU time of a time-span tree beside music21's of parsing the file, and its growth.

python benchmarks/trees.py SCORE_OF_ABOUT_40_NOTES
"""

import sys
import tracemalloc
from dataclasses import replace

from analyzers import parse, repeated, seconds

import rameau

NAMES = "default", "pcfg"


def least(rounds, **works):
    """Each round runs them all in turn, so that a busy moment slows all alike."""
    times = [[seconds(work) for work in works.values()] for _ in range(rounds)]
    return dict(zip(works, map(min, zip(*times, strict=True)), strict=True))


def beside_music21(path):
    ours = {name: lambda name=name: rameau.tree(rameau.read(path), name) for name in NAMES}
    times = least(30, music21=lambda: parse(path), **ours)
    print(f"{len(rameau.read(path).notes)} notes, read and parsed")
    for name, time in times.items():
        print(f"{name:8} {1000 * time:6.1f} ms  {time / times['music21']:.2f} of music21")


def by_length(piece, name):
    """Up to 128 notes a melody is parsed whole, and twice the notes may cost eight times."""
    for times in 1, 2, 3, 50, 500:
        long = repeated(piece, times * len(piece.notes))
        time = least(1 + 30 // times, own=lambda long=long: rameau.tree(replace(long), name))["own"]
        tracemalloc.start()
        rameau.tree(replace(long), name)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{name:8} {len(long.notes):6,} notes {1000 * time:7.0f} ms {peak / 1e6:5.0f} MB")


if __name__ == "__main__":
    beside_music21(sys.argv[1])
    for name in NAMES:
        by_length(rameau.read(sys.argv[1]), name)

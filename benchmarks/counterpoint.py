"""The counterpoint queries beside CRIM Intervals and humlib, in CPU time from an empty cache.

    python benchmarks/counterpoint.py COUNTERPOINT [PYTHON]

COUNTERPOINT holds pieces in kern, with an index. PYTHON is an interpreter that has the package
crim-intervals; without it, CRIM is left out. humlib's filters come with Verovio.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from commands import RAMEAU, measured
from counterpoint_pieces import masses_and_motets

import rameau

ROUNDS = 3
QUERIES = "harmonic-intervals", "modules", "cadences", "dissonances"

CRIM = """
import sys, time
from crim_intervals import importScore
start = time.process_time()
for path in sys.argv[1:]:
    piece = importScore(path)
    piece.notes(), piece.harmonic(kind="d"), piece.ngrams(n=3), piece.cadences()
print(time.process_time() - start)
"""
HUMLIB = """
import sys, time, verovio
verovio.enableLog(verovio.LOG_OFF)
toolkit, start = verovio.toolkit(), time.process_time()
for path in sys.argv[1:]:
    for name in "cint -M", "cint -n 2", "autocadence", "dissonant":
        text = open(path, encoding="utf-8").read()
        assert toolkit.convertHumdrumToHumdrum(f"!!!filter: {name}\\n{text}")
print(time.process_time() - start)
"""


def peer_seconds(python, program, paths):
    """A peer's own CPU time, without its imports. It runs with a new folder for its cache."""
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [python, "-c", program, *paths], capture_output=True, check=True, env={"TMPDIR": scratch}
        )
    return float(done.stdout.split()[-1])


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def commands(statements):
    """The CPU time of each whole command, its imports and its workers included."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for statement in statements:
            start = cpu_seconds()
            measured([*RAMEAU, *statement], cache)
            seconds.append(cpu_seconds() - start)
    return seconds


def main(folder, crim_python=None):
    scores = list(masses_and_motets(folder).values())
    paths = [rameau.read(score).path for score in scores]
    each = [commands([["query", query, *scores] for query in QUERIES]) for _ in range(ROUNDS)]
    ours = list(map(median, zip(*each, strict=True)))
    print(", ".join(f"{query} {s:.2f} s" for query, s in zip(QUERIES, ours, strict=True)))
    humlib = median(peer_seconds(sys.executable, HUMLIB, paths) for _ in range(ROUNDS))
    print(f"All four: {sum(ours):.2f} s, humlib {humlib:.2f} s, {humlib / sum(ours):.2f}x")
    if crim_python:
        crim, three = peer_seconds(crim_python, CRIM, paths), sum(ours[:3])
        print(f"The first three: {three:.2f} s, CRIM Intervals {crim:.1f} s, {crim / three:.1f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), *sys.argv[2:]) if sys.argv[1:] else sys.exit(__doc__)

"""The counterpoint queries beside CRIM Intervals and humlib, in CPU time from an empty cache.

    python benchmarks/counterpoint.py [PYTHON]

PYTHON is an interpreter that has the package crim-intervals; without it, CRIM is left out.
humlib's filters come with Verovio.
"""

import resource
import subprocess
import sys
import tempfile
from statistics import median

from commands import RAMEAU, measured
from counterpoint_pieces import masses_and_motets
from reference import data

import rameau

ROUNDS = 3
COUNTED = {
    "harmonic-intervals": "interval",
    "modules": "module",
    "cadences": "type",
    "dissonances": "kind",
}

SCRIPT = """
import sys, rameau
for name in sys.argv[1].split(","):
    rameau.query(name, sys.argv[2:], jobs=0)
"""
CRIM = """
import sys, time
from crim_intervals import importScore
start = time.process_time()
for path in sys.argv[1:]:
    piece = importScore(open(path, encoding="utf-8").read())
    piece.notes(), piece.harmonic(kind="d"), piece.ngrams(n=3), piece.cadences()
print(time.process_time() - start)
"""
HUMLIB = """
import sys, time, verovio
verovio.enableLog(verovio.LOG_OFF)
start = time.process_time()
for path in sys.argv[1:]:
    for name in "cint -M", "cint -n 2", "autocadence", "dissonant":
        text = open(path, encoding="utf-8").read()
        assert verovio.toolkit(False).convertHumdrumToHumdrum(f"{text}!!!filter: {name}\\n")
print(time.process_time() - start)
"""


def peer_seconds(python, program, paths):
    """A peer's own CPU time, without its imports. It runs with a new folder for its cache."""
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [python, "-c", program, *paths],
            capture_output=True,
            check=True,
            env={"TMPDIR": scratch},
        )
    return float(done.stdout.split()[-1])


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def seconds_of(*commands):
    """The CPU time of some commands in turn, from an empty cache, with imports and workers."""
    with tempfile.TemporaryDirectory() as cache:
        start = cpu_seconds()
        for command in commands:
            measured(command, cache)
        return cpu_seconds() - start


def ways(queries, scores):
    """Three ways to ask, each as the commands that it takes."""
    counts = " UNION ALL ".join(
        f"SELECT {COUNTED[query]}, count(*) FROM {query.replace('-', '_')} GROUP BY 1"
        for query in queries
    )
    return {
        "One question in SQL": [[*RAMEAU, "sql", counts, *scores]],
        "Python, in one process": [[sys.executable, "-c", SCRIPT, ",".join(queries), *scores]],
        "A command for each": [[*RAMEAU, "query", query, *scores] for query in queries],
    }


def compare(queries, scores, peer, their_seconds):
    print(f"{', '.join(queries)}: {peer} {their_seconds:.2f} s")
    for way, commands in ways(queries, scores).items():
        ours = median(seconds_of(*commands) for _ in range(ROUNDS))
        print(f"  {way:24}{ours:5.2f} s {their_seconds / ours:5.1f}x")


def main(folder, crim_python=None):
    scores = list(masses_and_motets(folder).values())
    paths = [rameau.read(score).path for score in scores]
    humlib = median(peer_seconds(sys.executable, HUMLIB, paths) for _ in range(ROUNDS))
    compare(list(COUNTED), scores, "humlib", humlib)
    if crim_python:
        compare(list(COUNTED)[:3], scores, "CRIM Intervals", peer_seconds(crim_python, CRIM, paths))


if __name__ == "__main__":
    main(data("counterpoint"), *sys.argv[1:])

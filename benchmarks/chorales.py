"""Rameau's commands on the 371 chorales, beside a music21 script, as ratios in one run.

    python benchmarks/chorales.py BASELINE.py

The script takes `parallels` or `degrees`, and `--cold` to bypass music21's own cache. Install
Rameau with pip and not as editable, so that it is compiled as a user's copy is.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from statistics import median

import psutil

JOBS = {"parallel-fifths": "parallels", "count-minor-notes": "degrees"}
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def seconds(command, cache):
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | {"RAMEAU_CACHE": cache}, check=True, **QUIET)
    return time.perf_counter() - start


def peak_megabytes(command, cache):
    """The most that the command and its workers hold together."""
    process = psutil.Popen(command, env=os.environ | {"RAMEAU_CACHE": cache}, **QUIET)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.01)
    return peak / 1e6


def compare(query, baseline, scratch):
    ours = [sys.executable, "-m", "rameau", "query", query]
    caches = [tempfile.mkdtemp(dir=scratch) for _ in range(4)]
    cold = median(seconds(ours, cache) for cache in caches[1:])
    warm = median(seconds(ours, caches[1]) for _ in range(9))
    memory = peak_megabytes(ours, caches[0])
    their_cold = seconds([*baseline, "--cold"], scratch)
    seconds(baseline, scratch)  # Fills music21's cache.
    their_warm = seconds(baseline, scratch)
    for state, own, theirs in ("empty cache", cold, their_cold), ("warm", warm, their_warm):
        print(f"{query:18} {state:12} {own:6.2f} s  music21 {theirs:5.1f} s  {theirs / own:5.1f}x")
    print(f"{query:18} {'memory':12} {memory:6.0f} MB")


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        for query, job in JOBS.items():
            compare(query, [sys.executable, sys.argv[1], job], scratch)


if __name__ == "__main__":
    main()

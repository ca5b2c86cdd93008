"""Huron's contours in the European tunes of Essen, beside the kern edition's, and their cost.

    python benchmarks/contours.py

The cost is CPU time from an empty cache and from a full one. For comparison, music21 only parses
one of the books.
"""

import csv
import os
import subprocess
import sys
import tempfile

KERN_EDITION = {"convex": 38.7, "descending": 28.8, "ascending": 19.3, "concave": 9.6}
BOOK = "dva0"
PARSE = f"import music21; music21.corpus.parse('essenFolksong/{BOOK}', forceSource=True)"


def run(*arguments):
    """Return what Python prints with these arguments, and the CPU seconds that it takes."""
    before = os.times()
    done = subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True)
    after = os.times()
    return done.stdout, sum(after[2:4]) - sum(before[2:4])


def contours(scores):
    """Return the counted rows, and the CPU seconds from an empty cache and from a full one."""
    command = "-m", "rameau", "query", "contours", scores, "--format", "csv", "--jobs", "1"
    with tempfile.TemporaryDirectory() as cache:
        os.environ["RAMEAU_CACHE"] = cache
        (text, cold), (_, warm) = run(*command), run(*command)
    return list(csv.DictReader(text.splitlines())), cold, warm


def main():
    rows, cold, warm = contours("essen:europe")
    for row in rows:
        expected = KERN_EDITION.get(row["contour"], "")
        print(f"{row['contour']:22} {int(row['count']):6,} {row['percent']:>5} {expected:>5}")
    print(
        f"{sum(int(row['count']) for row in rows):,} phrases: {cold:.1f} s cold, {warm:.1f} s warm"
    )
    (_, cold, _), (_, parsing) = contours(f"essen:{BOOK}"), run("-c", PARSE)
    print(
        f"{BOOK}: {cold:.1f} s cold; music21 takes {parsing / cold:.1f} times as long to parse it"
    )


if __name__ == "__main__":
    main()

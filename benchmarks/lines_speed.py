"""The CPU time of the lines, with their `in_parts`, as a share of that of the harmony.

python benchmarks/lines_speed.py SCORES...

The second figure is for each piece's first quarter. It is about the same if time is linear.
"""

import gc
import sys
import time
import warnings
from dataclasses import replace

import rameau
from rameau_plugins.lines.analyzer import lines


def seconds(work, piece):
    fresh = replace(piece, path=None)
    assert fresh.notes and fresh.segments
    gc.collect()
    start = time.process_time()
    work(fresh)
    return time.process_time() - start


def all_lines(piece):
    found = lines(piece)
    return found.top, found.bass, found.in_parts.links, found.in_parts.segments


def first_quarter(piece):
    end = piece.bars.bars[len(piece.bars) // 4].end
    heads = tuple(head for head in piece.notation.written if head.start < end)
    return replace(piece, notation=replace(piece.notation, written=heads))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pieces = rameau.read_all(sys.argv[1:])
    for work in all_lines, rameau.analyze:
        seconds(work, pieces[0])  # Load the networks.
    gc.freeze()
    for name, chosen in ("whole", pieces), ("first quarter", list(map(first_quarter, pieces))):
        own, harmony = (sum(seconds(w, p) for p in chosen) for w in (all_lines, rameau.analyze))
        each = 1e6 * own / sum(len(piece.notes) for piece in chosen)
        print(f"{name:14} {each:5.1f} µs a note, {own / harmony:4.0%} of the harmony's time")

"""The CPU time of lines and phrases as a share of harmony's, and of phrases in long pieces.

python benchmarks/phrases.py [SCORES...]
"""

import sys
import time
import tracemalloc
import warnings
from collections import Counter
from dataclasses import replace

import music21
from analyzers import repeated

import rameau
from rameau.commands import Layers

LAYERS = "harmony", "lines", "phrases"
WORKS = "mozart/k80/movement1", "mozart/k545/movement1_exposition", "haydn/opus74no1/movement1"
WORKS += "schumann_clara/polonaise_op1n1", "cpebach/h186", "schubert/Lindenbaum"


def seconds_by_layer(piece):
    """Each layer of a fresh copy, in turn. The notes and segments, which all share, come first."""
    layers, seconds = Layers(replace(piece)), Counter()
    assert layers.piece.segments
    for layer in LAYERS:
        start = time.process_time()
        layers[layer]
        seconds[layer] = time.process_time() - start
    return seconds


def beside_harmony(title, pieces):
    seconds_by_layer(pieces[0])  # Loads the models.
    total = sum(map(seconds_by_layer, pieces), Counter())
    lines, phrases = (total[layer] / total["harmony"] for layer in LAYERS[1:])
    each = 1e6 * total["harmony"] / sum(len(piece.notes) for piece in pieces)
    print(
        f"{title:9} harmony {each:4.0f} us a note; as shares of it, lines {lines:.2f}, "
        f"phrases {phrases:.2f}, both {lines + phrases:.2f}"
    )


def by_length(movement):
    for notes in 5_000, 40_000:
        piece = repeated(movement, notes)
        layers = Layers(piece)
        analysis, analyzer = layers["harmony"], layers.sources.analyzer("phrases")
        start = time.process_time()
        layers.phrases_of(analysis, analyzer)
        each = 1e6 * (time.process_time() - start) / len(piece.notes)
        tracemalloc.start()
        layers.phrases_of(analysis, analyzer)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"phrases {len(piece.notes):7,} notes {each:5.0f} us each {peak:4.0f} MB")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    works = rameau.read_all(sys.argv[1:] or [music21.corpus.getWork(name) for name in WORKS])
    beside_harmony("scores", works)
    beside_harmony("chorales", rameau.read_all("chorales:21-60"))
    by_length(works[0])

"""How well the phrases of lone melodies agree with people's, to the note and without the last.

python benchmarks/phrases_melodies.py
"""

import warnings
from pathlib import Path

from reference import data

import rameau
from rameau.commands import Layers, LoadedScore, collecting, select

UNSEEN = "essen:ballad60,boehme20,fink0"
"""Books of the Essen collection that the default analyzer has not learnt from."""


def last_notes(phrases, melody):
    return {line[-1] for phrase in phrases if (line := melody.within(phrase))} - {melody[-1]}


def found_in(piece):
    layers = Layers(piece)
    return last_notes(layers["phrases"], layers["lines"].top)


def report(title, pairs):
    hits = sum(len(found & marked) for found, marked in pairs)
    found, marked = (sum(map(len, column)) for column in zip(*pairs, strict=True))
    print(
        f"{title}: {len(pairs)} tunes, precision {100 * hits / found:.1f}, "
        f"recall {100 * hits / marked:.1f}, F {200 * hits / (found + marked):.1f}"
    )


def essen():
    for score in map(LoadedScore, select([UNSEEN])):
        for piece in score.pieces:
            layers = Layers(piece, score=score)
            yield found_in(piece), last_notes(layers["phrases"], layers["lines"].top)


def gttm(folder):
    """The groups nest. A phrase is taken to end where a group of eight notes or more does."""
    for score in sorted(Path(folder).glob("*/score.xml")):
        piece = rameau.read(score)
        try:
            melody = Layers(piece).melody(grouping=score.with_name("grouping.xml"))
        except rameau.RameauError as error:
            print(f"left out: {error.problem.message}")
            continue
        ends = {melody.notes[last] for first, last in melody.groups if last - first >= 7}
        yield found_in(piece), ends - {melody.notes[-1]}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with collecting():
        report("Essen", list(essen()))
        report("GTTM", list(gttm(data("gttm"))))

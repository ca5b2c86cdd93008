"""How the query `imitation` agrees with CRIM Intervals and humlib, and how its time grows.

python benchmarks/imitation.py [--palestrina]

The labels are those of two programs, not of people.
`--palestrina` also checks the openings of all the masses' movements.
"""

import csv
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import reference
from analyzers import repeated, seconds

import rameau
from rameau_queries.counterpoint.imitation import imitation

MUSIC21 = Path(find_spec("music21").origin).parent
NEAR, LONG = 32, 8  # Quarter notes between two statements, and notes in them, for humlib's pairs.


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read(data, score):
    in_music21 = score.startswith("music21:")
    return rameau.read(MUSIC21 / score.removeprefix("music21:") if in_music21 else data / score)


def place(piece, note):
    return note.onset, piece.voices.index(note.voice) + 1


def against_crim(labels, pieces, found):
    ours = {
        (name, *place(pieces[name], row.pitch)): row.point for name in found for row in found[name]
    }
    theirs = defaultdict(list)
    for label in labels:
        where = label["piece"], Fraction(label["onset"]), int(label["voice"])
        theirs[label["piece"], label["point"]].append(ours.pop(where, None))
    points = list(theirs.values())
    hits = sum(point is not None for entries in points for point in entries)
    rows = sum(map(len, found.values()))
    own = {(name, row.point) for name in found for row in found[name]}
    common = {(name, point) for (name, _), entries in theirs.items() for point in entries}
    paired = sum(max(Counter(filter(None, e)).values(), default=0) > 1 for e in points)
    print(f"CRIM's entries found, by onset and voice: {hits} of {len(labels)}, in {rows} rows")
    print(f"Of its {len(points)} points: {paired} have two entries in one of ours,", end=" ")
    print(f"{sum(map(all, points))} have all found,", end=" ")
    print(f"and {sum(all(e) and len(set(e)) == 1 for e in points)} have all in one of ours")
    print(f"Our points: {len(own)}, of which {len(own - common)} have no entry of CRIM's")


def against_humlib(pairs, pieces, found):
    covered = {
        (name, *place(pieces[name], note))
        for name in found
        for row in found[name]
        for note in row.notes
    }
    near = [
        all(
            (pair["piece"], Fraction(pair[f"{side}onset"]), int(pair[f"{side}voice"])) in covered
            for side in ("", "answer_")
        )
        for pair in pairs
        if 0 < abs(Fraction(pair["answer_onset"]) - Fraction(pair["onset"])) <= NEAR
        and int(pair["notes"]) >= LONG
    ]
    print(f"Of humlib's {len(pairs)} pairs, {len(near)} are near and long;", end=" ")
    print(f"both statements of {sum(near)} of those begin within our entries")


def openings():
    """Check the movements whose four voices come in one by one, alike from notes two to five."""
    counts = Counter()
    for piece in rameau.read_all("palestrina:all"):
        heads = [notes[:5] for notes in piece.notes_by_voice.values()]
        shapes = {
            tuple(b.pitch.position - a.pitch.position for a, b in pairwise(head[1:]))
            for head in heads
        }
        if len(heads) == len({head[0].start for head in heads}) == 4 and len(shapes) == 1:
            rows = list(imitation(piece))
            firsts = {place(piece, head[0]) for head in heads}
            points = [row.point for row in rows if place(piece, row.pitch) in firsts]
            whole = len(points) == 4 and len(set(points)) == 1
            size = sum(row.point == points[0] for row in rows) if whole else 0
            counts["missed" if not whole else "exactly" if size == 4 else "with re-entries"] += 1
    print("Palestrina's four-voice expositions, as one point:", dict(counts))


def growth(piece):
    """Time a piece played over and over, with no double bars to part it."""
    bars = tuple(bar._replace(barline=None, repeat_end=False) for bar in piece.bars)
    plain = replace(piece, notation=replace(piece.notation, bars=replace(piece.bars, bars=bars)))
    short, long = (replace(repeated(plain, notes), voiced=True) for notes in (10_000, 100_000))
    ratio = seconds(list, imitation(long)) / seconds(list, imitation(short))
    print(f"{len(long.notes) / len(short.notes):.1f} times the notes: {ratio:.1f} times the time")


def main(data):
    labels = table(data / "imitation-crim.csv")
    names = {label["piece"] for label in labels}
    listed = (row for row in table(data / "index.csv") if row["piece"] in names)
    pieces = {row["piece"]: read(data, row["score"]) for row in listed}
    found = {name: list(imitation(piece)) for name, piece in pieces.items()}
    against_crim(labels, pieces, found)
    against_humlib(table(data / "imitation-humlib.csv"), pieces, found)
    growth(max(pieces.values(), key=lambda piece: len(piece.notes)))
    if "--palestrina" in sys.argv:
        openings()


if __name__ == "__main__":
    main(reference.data("counterpoint"))

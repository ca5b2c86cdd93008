"""Merge the voices of unseen scores onto two staves, or one, and recover them as `notes.line`.

python benchmarks/lines_accuracy.py

It gives the F measure of the links between successive notes, those across rests included. The
upper half of the parts goes on the upper staff. Double stops stay in, and lead note for note.
"""

import warnings
from collections import defaultdict
from itertools import pairwise

from lines_corpora import corpora
from reference import data

import rameau
from rameau import Notation, Piece, Staff, Voice, Written
from rameau_plugins.lines.analyzer import lines
from rameau_plugins.lines.training.merging import merged, part_numbers, voice_links

MERGES = (2, "kept"), (2, "equal"), (2, "struck"), (2, "tied"), (1, "kept")
"""The number of staves, and what becomes of unisons."""


def link(before, after):
    return before.start, before.pitch.midi, after.start, after.pitch.midi


def counts(piece, staves, unisons):
    """The numbers of links that are rightly found, that are true, and that are found."""
    parts = part_numbers(piece)
    count = max(parts.values()) + 1
    if len(piece.notation.staves) == count:
        parts = {note: note.written[0].staff for note in parts}
    on_staff = {note: int(staves > 1 and 2 * part >= count) for note, part in parts.items()}
    becomes = merged(piece.notes, on_staff, unisons)
    notes = sorted(set(becomes.values()), key=lambda note: (note.start, note.pitch.midi, note.end))
    heads = tuple(Written(n.start, n.end, n.pitch, *[n.written[0].staff] * 2) for n in notes)
    voices = tuple(Voice(f"Piano {staff + 1}", "Piano") for staff in range(staves))
    found = lines(Piece(Notation(piece.bars, voices, (Staff("Piano"),) * staves, heads)))
    by_line = defaultdict(list)
    for note in found.piece.notes:
        by_line[found.in_line(note).voice].append(note)
    guessed = {link(*pair) for line in by_line.values() for pair in pairwise(line)}
    pairs = ((becomes[before], becomes[after]) for before, after in voice_links(piece))
    true = {link(before, after) for before, after in pairs if before is not after}
    return len(true & guessed), len(true), len(guessed)


def report(kind, pieces):
    scores = []
    for merge in MERGES:
        right, true, found = map(sum, zip(*(counts(p, *merge) for p in pieces), strict=True))
        scores.append(200 * right / (true + found))
    print(f"{kind:12}{len(pieces):7}", *(f"{score:9.1f}" for score in scores), flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(f"{'':12} pieces", *(f"{f'{staves} {unisons}':>9}" for staves, unisons in MERGES))
    for kind, scores in corpora(data(), testing=True).items():
        if scores:
            report(kind, [rameau.read(score) for score in scores])

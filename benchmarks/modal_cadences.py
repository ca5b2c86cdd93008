"""Cross-validate the cadences of modal polyphony, and with --write learn the installed weights.

    python benchmarks/modal_cadences.py [--write]

The data has the Du Chemin chansons with their analysts' cadences, and pieces by Palestrina,
Josquin, La Rue and Ockeghem with those that CRIM Intervals and humlib find. Each has an index.
"""

import csv
import json
import sys
import warnings
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from counterpoint_pieces import chansons, masses_and_motets
from reference import data

import rameau
from rameau_plugins.modal.arrivals import arrivals
from rameau_plugins.modal.features import Describer
from rameau_plugins.modal.finding import WEIGHTS_FILE, find_phrases
from rameau_plugins.modal.words import syllables

FOLDS = 9
RIDGE = 2.0
ALIKE = 0.8  # The share of their notes in which a passage and its repetition agree.


class Labelled(NamedTuple):
    piece: rameau.Piece
    votes: Counter
    """By tick, how many analysts or programs have a cadence."""
    types: dict
    """By tick, the analysts' type and final. Empty for the programs' pieces."""


def _rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def labelled(folder):
    """Return the chansons, and then the other pieces."""
    votes, types = defaultdict(Counter), defaultdict(dict)
    for row in _rows(folder / "du-chemin" / "cadences.csv"):
        votes[row["piece"]][Fraction(row["onset"])] = int(row["marked_by"])
        types[row["piece"]][Fraction(row["onset"])] = row["type"], row["final"]
    for program in "crim", "humlib":
        for name, onset in {
            (r["piece"], r["onset"]) for r in _rows(folder / f"cadences-{program}.csv")
        }:
            votes[name][Fraction(onset)] += 1
    for name, score in (chansons(folder) | masses_and_motets(folder)).items():
        piece = rameau.read(score).in_parts
        ticks = piece.bars.resolution
        by_tick = Counter({onset * ticks: count for onset, count in votes[name].items()})
        yield Labelled(piece, by_tick, {onset * ticks: x for onset, x in types[name].items()})


def _repeats_a_cadence(item, tick):
    """Return whether a passage repeats one that is marked. Analysts mark only the first."""

    def passage(end):
        start = end - 10 * item.piece.bars.resolution
        return {(n.pitch.midi, n.start - end) for n in item.piece.notes if start <= n.start <= end}

    here = passage(tick)
    return any(len(here & x) >= ALIKE * len(here | x) for x in map(passage, item.votes))


def examples(item):
    """Return the features of the notes and of the text, and the votes, of each sure arrival."""
    found = arrivals(item.piece)
    describer, text, rows = Describer(item.piece, found), syllables(item.piece), []
    for arrival in found:
        tick = arrival.segment.start
        votes = item.votes[tick]
        if item.types:
            unsure = not votes and (arrival is found[-1] or _repeats_a_cadence(item, tick))
        else:  # Neither program looks for plagal cadences.
            unsure = votes == 1 or arrival.type == "plagal"
        if not unsure:
            words = describer.of_words(arrival, text) if item.types else None
            rows.append(
                (describer.of_notes(arrival), words, min(votes, 2) if item.types else votes // 2)
            )
    return rows


def regression(rows):
    """Return the weights of a logistic regression on (features, votes) pairs.

    A cadence that two analysts mark counts twice. The bias then takes that back.
    """
    names = ["bias", *rows[0][0]]
    x = np.array([[1, *features.values()] for features, _ in rows], float)
    votes = np.array([votes for _, votes in rows])
    y, counts = votes > 0, np.maximum(votes, 1)
    weights, ridge = np.zeros(len(names)), np.diag([0] + [RIDGE] * (len(names) - 1))
    for _ in range(20):  # Newton's method.
        p = 1 / (1 + np.exp(-x @ weights))
        gradient = x.T @ (counts * (y - p)) - ridge @ weights
        weights += np.linalg.solve((x.T * counts * p * (1 - p)) @ x + ridge, gradient)
    weights[0] -= np.log(counts[y].mean())
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def learn(pieces):
    rows = [row for piece in pieces for row in piece]
    return {
        "with text": regression([(notes | words, votes) for notes, words, votes in rows if words]),
        "without text": regression([(notes, votes) for notes, _, votes in rows]),
    }


def tally(item, weights):
    phrases = find_phrases(item.piece, rameau.Phrases(), weights)
    found = {c.start: c for p in phrases for c in (p.cadence, *p.other_cadences) if c}
    counts = Counter(found=len(found), marked=sum(item.votes[tick] > 0 for tick in found))
    for tick, cadence in found.items():
        if item.types and not item.votes[tick]:
            counts["repeats"] += cadence.sign != "context" or _repeats_a_cadence(item, tick)
        counts["plagal found"] += cadence.type == "plagal"
    for tick in (tick for tick, votes in item.votes.items() if votes > 1):
        kind, final = item.types.get(tick, ("", ""))
        counts.update({"agreed": 1, "hit": tick in found, f"agreed {kind}": 1})
        counts[f"hit {kind}"] += tick in found
        counts["final"] += tick in found and str(found[tick].final) == final
    return counts


def main(folder):
    items = list(labelled(folder))
    rows = list(map(examples, items))
    people, programs = Counter(), Counter()
    for fold in range(FOLDS):
        weights = learn(each for index, each in enumerate(rows) if index % FOLDS != fold)
        for item in items[fold::FOLDS]:
            (people if item.types else programs).update(tally(item, weights))
    for name, counts in ("two analysts", people), ("both programs", programs):
        print(f"Of {counts['agreed']} that {name} have: {counts['hit'] / counts['agreed']:.1%}")
        print(f"  Of {counts['found']} found, any has {counts['marked'] / counts['found']:.1%}")
    for kind in "Authentic", "Phrygian", "Plagal":
        print(f"{kind}: {people[f'hit {kind}']} of {people[f'agreed {kind}']}")
    print(f"With the analysts' final: {people['final']} of {people['hit']}")
    print(f"Unmarked: {people['found'] - people['marked']}; ends and repeats: {people['repeats']}")
    print(f"Plagal ones in the programs' pieces: {programs['plagal found']}")
    if "--write" in sys.argv:
        WEIGHTS_FILE.write_text(json.dumps(learn(rows), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(data("counterpoint"))

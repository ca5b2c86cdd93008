"""The scores of the reference data on counterpoint, by the names in its indexes."""

import csv
from pathlib import Path


def _indexed(folder):
    with (folder / "index.csv").open(encoding="utf-8") as index:
        return {row["piece"]: row["score"] for row in csv.DictReader(index)}


def chansons(folder):
    return {name: folder / "du-chemin" / x for name, x in _indexed(folder / "du-chemin").items()}


def masses_and_motets(folder):
    """Those by Palestrina are members of Rameau's collection."""
    return {
        name: f"palestrina:{Path(score).stem}" if score.startswith("music21:") else folder / score
        for name, score in _indexed(folder).items()
    }

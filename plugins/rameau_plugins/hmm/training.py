"""Rebuilds the shipped model: `python -m rameau_plugins.hmm.training MODEL.npz FOLDER...`.

Each folder holds one piece, with its score and its sheet.
"""

from pathlib import Path

import typer

import rameau
from rameau_plugins.hmm.counts import Counts


def train(model: Path, folders: list[Path]) -> None:
    """Count the labels of every piece that has a sheet which fits."""
    pieces = rameau.read_all(*folders)
    sheets = filter(None, map(rameau.find_sheet, pieces))
    counts = Counts.of(sheet.analysis for sheet in sheets if sheet.analysis)
    counts.save(model)
    typer.echo(f"trained on {len(counts.pieces)} of {len(pieces)} pieces")


if __name__ == "__main__":
    typer.run(train)

"""The Python API for reading and analysing pieces.

Scores are files, folders, collections, pieces and music21 streams, or lists of them. An input
that cannot be used is a `RameauWarning` while others can, and a `RameauError` when none can.
"""

import os
from pathlib import Path

from rameau.analyzers.choosing import GivenModel, choose_one
from rameau.analyzers.layers import Layers
from rameau.base.problems import NothingUsableError, UsageError, reporting, warn
from rameau.base.wording import in_python
from rameau.inputs import loading
from rameau.inputs.input import Input, ScoreName
from rameau.inputs.loading import LoadedScore, origin_of
from rameau.inputs.naming import FURTHER_SCORE, name_parts
from rameau.inputs.selection import select
from rameau.inputs.sheet_files import SheetFile, sheet_by_name_alone
from rameau.inputs.values import Score, Scores, Stream, listed_scores
from rameau.model.analysis import Analysis
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.sheet import Sheet
from rameau.model.tree import Tree
from rameau.plugin.extensions import Collection
from rameau.plugin.registry import registry
from rameau.workers.dispatch import IN_PROCESS


def _checked(piece: Piece | Stream) -> Piece:
    if isinstance(piece, str | os.PathLike):
        raise UsageError(f"{piece!r} is not a Piece", hint="read it first with rameau.read")
    return read(piece)


@in_python
def read_all(*scores: Scores) -> list[Piece]:
    """Return every piece in files, folders, collections and streams; by default, the chorales."""
    with reporting():
        pieces = IN_PROCESS.flattened(select(listed_scores(scores)), LoadedScore.reported_pieces)
        if not pieces:
            raise NothingUsableError
    return pieces


@in_python
def read(score: Score) -> Piece:
    """Return the one piece in a file or a music21 stream, or of a collection: "chorales:130"."""
    if isinstance(score, Piece):
        return score
    pieces = read_all(score)
    if len(pieces) > 1:
        what = score if isinstance(score, str | os.PathLike) else f"the {type(score).__name__}"
        raise UsageError(f"{what} holds {len(pieces)} pieces", hint="use rameau.read_all")
    return pieces[0]


@in_python
def analyze(
    piece: Piece | Stream, analyzer: GivenModel | None = None, model: GivenModel | None = None
) -> Analysis:
    """Return an analyzer's harmony: by default that of the model given, or of `default`."""
    chosen = choose_one(analyzer, model, "harmony")
    return Layers(_checked(piece)).labels(chosen)


@in_python
def tree(
    piece: Piece | Stream,
    analyzer: GivenModel | None = None,
    model: GivenModel | None = None,
    *,
    voice: str | None = None,
    grouping: ScoreName | None = None,
) -> Tree:
    """Return the time-span tree of the top voice or of `voice`, within any analyst's grouping."""
    chosen, layers = choose_one(analyzer, model, "tree"), Layers(_checked(piece))
    return layers.parse(chosen, layers.melody(voice, Path(grouping) if grouping else None))


@in_python
def read_tree(path: ScoreName, piece: Piece | Stream, voice: str | None = None) -> Tree:
    """Return an analyst's time-span tree, from the XML of the GTTM database."""
    from rameau.formats.sheets import gttm

    return gttm.read_tree(Path(path), Layers(_checked(piece)).melody(voice))


@in_python
def read_sheet(path: ScoreName, piece: Piece | Stream) -> Sheet:
    """Return an answer sheet aligned with its piece. See `Sheet.analysis` and `Sheet.problems`."""
    return loading.read_sheet(SheetFile.at(Path(path)), _checked(piece))


@in_python
def find_sheet(piece: Piece | Stream, folder: ScoreName | None = None) -> Sheet | None:
    """Return the preferred sheet of a piece, under `folder`, beside its file or in it.

    For a piece that has been changed, that of its file is aligned with it, and there is a warning.
    """
    piece = _checked(piece)
    changed = piece.path is not None and not origin_of(piece)
    inputs, score = _file_of(piece) if changed else (listed_scores([piece]), 1)
    sheet = _first_sheet(select(inputs, folder), score, piece)
    if sheet and changed:
        warn(sheet_by_name_alone(piece.name))
    return sheet


def _file_of(piece: Piece) -> tuple[list[ScoreName | Input], int]:
    """Return the file or the member that a changed piece was made from, and its place there."""
    assert piece.path
    further = FURTHER_SCORE.fullmatch(piece.name)
    if piece.name.endswith(name_parts(piece.path)[-1]):
        further = None
    name, score = (further[1], int(further[2])) if further else (piece.name, 1)
    collections = tuple(f"{c.item.name}:" for c in registry().all(Collection))
    return [name if name.startswith(collections) else piece.path], score


def _first_sheet(inputs: list[Input], score: int, piece: Piece) -> Sheet | None:
    for item in inputs:
        for file in item.sheets:
            if file.score == score:
                return loading.read_sheet(file, piece)
        loaded = LoadedScore(item)
        if (original := loaded.numbered.get(score)) and (files := loaded.sheet_files(original)):
            return loading.read_sheet(files[0], piece, loaded.labels(original, "numeral"))
    return None


@in_python
def label(text: str) -> Label:
    """Return the label for a key and a numeral as RomanText spells them: `label("G: V7/V")`."""
    from rameau.formats.sheets.figures import parse_label

    try:
        return parse_label(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a label", hint='write it as in "G: V7/V"') from None

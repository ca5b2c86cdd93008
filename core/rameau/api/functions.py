"""The Python API. The command line is a thin layer over these functions.

`scores` are files, folders and collections, or lists of them. An input that cannot be used
is a `RameauWarning` while others can, and a `RameauError` when none can.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rameau.analyzers.choosing import GivenModel, choose_one
from rameau.analyzers.layers import Layers
from rameau.base.options import Setting
from rameau.base.problems import NothingUsableError, UsageError, reporting
from rameau.engine.questions import Question
from rameau.engine.request import Request
from rameau.inputs import loading
from rameau.inputs.loading import LoadedScore
from rameau.inputs.naming import FURTHER_SCORE, name_parts
from rameau.inputs.selection import ScoreName, listed_scores, select
from rameau.inputs.sheet_files import SheetFile
from rameau.model.analysis import Analysis
from rameau.model.label import Label
from rameau.model.piece import Piece, Style
from rameau.model.sheet import Sheet
from rameau.model.table import Table
from rameau.model.tree import Tree
from rameau.plugin.extensions import Collection
from rameau.plugin.registry import registry
from rameau.workers.dispatch import IN_PROCESS


def _checked(piece: Piece) -> Piece:
    if not isinstance(piece, Piece):
        raise UsageError(f"{piece!r} is not a Piece", hint="read it first with rameau.read")
    return piece


def read_all(*scores: ScoreName | Iterable[ScoreName]) -> list[Piece]:
    """Return every piece in some files, folders and collections; by default, the chorales."""
    with reporting():
        pieces = IN_PROCESS.flattened(select(listed_scores(scores)), LoadedScore.reported_pieces)
        if not pieces:
            raise NothingUsableError
    return pieces


def read(score: ScoreName) -> Piece:
    """Return the one piece in a file, or one of a collection: `read("chorales:130")`."""
    pieces = read_all(score)
    if len(pieces) > 1:
        raise UsageError(f"{score} holds {len(pieces)} pieces", hint="use rameau.read_all")
    return pieces[0]


def analyze(
    piece: Piece, analyzer: GivenModel | None = None, model: GivenModel | None = None
) -> Analysis:
    """Return an analyzer's harmony: by default that of the model given, or of `default`."""
    chosen = choose_one(analyzer, model, "harmony")
    return Layers(_checked(piece)).labels(chosen)


def tree(
    piece: Piece,
    analyzer: GivenModel | None = None,
    model: GivenModel | None = None,
    *,
    voice: str | None = None,
    grouping: ScoreName | None = None,
) -> Tree:
    """Return the time-span tree of the top voice or of `voice`, within any analyst's grouping."""
    chosen, layers = choose_one(analyzer, model, "tree"), Layers(_checked(piece))
    return layers.parse(chosen, layers.melody(voice, Path(grouping) if grouping else None))


def read_tree(path: ScoreName, piece: Piece, voice: str | None = None) -> Tree:
    """Return an analyst's time-span tree, from the XML of the GTTM database."""
    from rameau.formats.sheets import gttm

    return gttm.read_tree(Path(path), Layers(_checked(piece)).melody(voice))


def read_sheet(path: ScoreName, piece: Piece) -> Sheet:
    """Return an answer sheet aligned with its piece. See `Sheet.analysis` and `Sheet.problems`."""
    return loading.read_sheet(SheetFile.at(Path(path)), _checked(piece))


def find_sheet(piece: Piece, folder: ScoreName | None = None) -> Sheet | None:
    """Return the preferred sheet of a piece from `read`, under `folder`, beside it or in it."""
    further = FURTHER_SCORE.fullmatch(_checked(piece).name)
    if piece.path and piece.name.endswith(name_parts(piece.path)[-1]):
        further = None
    name, score = (further[1], int(further[2])) if further else (piece.name, 1)
    collections = tuple(f"{c.item.name}:" for c in registry().all(Collection))
    origin = name if name.startswith(collections) or not piece.path else piece.path
    for item in select([origin], folder):
        for file in item.sheets:
            if file.score == score:
                return loading.read_sheet(file, piece)
        loaded = LoadedScore(item)
        if (original := loaded.numbered.get(score)) and (files := loaded.sheet_files(original)):
            return loading.read_sheet(files[0], piece, loaded.labels(original, "numeral"))
    return None


def label(text: str) -> Label:
    """Return the label for a key and a numeral as RomanText spells them: `label("G: V7/V")`."""
    from rameau.formats.sheets.figures import parse_label

    try:
        return parse_label(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a label", hint='write it as in "G: V7/V"') from None


def sql(
    statement: str | Path,
    *scores: ScoreName | Iterable[ScoreName],
    source: str | Sequence[str] | None = None,
    style: Style | None = None,
    model: GivenModel | None = None,
    trees: GivenModel | None = None,
    sheets: ScoreName | None = None,
    metadata: ScoreName | None = None,
    db: ScoreName | None = None,
    keep_duplicates: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Table:
    """Return the rows of one SELECT, as text or in a file, over some scores or the chorales.

    `source` is an analyzer's name or "sheet". By default a piece's sheet is used if it fits, and
    else the default analyzer. `sheets` is a folder to look for them in. A `model` that you
    trained is the source. `trees` names where time-span trees come from, in the same ways.
    `style`, "tonal" or "modal", says which kind of cadences all the pieces have.
    `metadata` is a CSV file whose columns are added to `pieces`.
    The same music counts once, unless `keep_duplicates`.
    `db` is an export, which then stands in for all of those.
    """
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        db=db,
        metadata=metadata,
        style=style,
    )
    return request.table(statement)


def query(
    name: ScoreName,
    *scores: ScoreName | Iterable[ScoreName],
    source: str | Sequence[str] | None = None,
    style: Style | None = None,
    model: GivenModel | None = None,
    trees: GivenModel | None = None,
    sheets: ScoreName | None = None,
    metadata: ScoreName | None = None,
    db: ScoreName | None = None,
    where: str | None = None,
    count_by: str | Sequence[str] = (),
    by: str | None = None,
    places: bool = False,
    keep_duplicates: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Setting,
) -> Table:
    """Return the rows of a query, by name or in a file: `query("progressions", length=3)`.

    `where` is a condition in SQL, and `count_by` gives frequencies. `places` lists the rows of a
    query that otherwise counts them. `by` compares groups of pieces. The rest is as for `sql`.
    """
    question = Question.named(name, options, where, count_by, places, by)
    question.check_options(query.__kwdefaults__ or ())
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        db=db,
        metadata=metadata,
        style=style,
    )
    return request.table(question)


def export(
    target: ScoreName,
    *scores: ScoreName | Iterable[ScoreName],
    tables: Sequence[str] = (),
    force: bool = False,
    source: str | Sequence[str] | None = None,
    style: Style | None = None,
    model: GivenModel | None = None,
    trees: GivenModel | None = None,
    sheets: ScoreName | None = None,
    metadata: ScoreName | None = None,
    keep_duplicates: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> str:
    """Write the `tables`, or all, to `x.duckdb` or to a folder of Parquet files.

    Return the line on its pieces and sources. An earlier export is only replaced with `force`.
    """
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        metadata=metadata,
        style=style,
    )
    return request.export(target, tables, force)

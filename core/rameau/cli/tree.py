"""`rameau tree`."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from rameau.analyzers.choosing import choose_one
from rameau.analyzers.layers import Layers
from rameau.analyzers.sources import Sources
from rameau.base.problems import NothingUsableError, RameauError, UsageError, counted, reporting
from rameau.cli import options
from rameau.cli.output import Destination
from rameau.cli.per_piece import write_pieces
from rameau.inputs.input import files_of
from rameau.inputs.loading import LoadedScore, report
from rameau.inputs.selection import select
from rameau.inputs.tree_files import with_groupings, with_trees
from rameau.model.table import Table
from rameau.model.terms import SHEET
from rameau.model.tree import Tree
from rameau.store.rows import placing, tree_rows
from rameau.store.schema import PIECE, PLACE, TABLES
from rameau.workers.dispatch import Workers

_FORMATS = "table, xml, json, svg or html; csv, markdown and latex list the nodes."


def tree(
    scores: options.Scores,
    analyzer: Annotated[
        str | None, options.analyzer_option("default, pcfg, or sheet for an analyst's tree.")
    ] = None,
    model: options.Model = None,
    voice: Annotated[
        str | None,
        Option(metavar="NAME", help="By name, or by number from the top. By default, the top."),
    ] = None,
    grouping: Annotated[
        Path | None,
        Option(metavar="PATH", help="An analyst's grouping in GTTM XML, or a folder of them."),
    ] = None,
    reductions: Annotated[
        bool, Option("--reductions", help="List the notes that are left at each level.")
    ] = False,
    level: Annotated[
        int | None, Option(metavar="N", min=0, help="List those of one level.")
    ] = None,
    sheets: options.Sheets = None,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    output: Annotated[
        Path | None, options.output_option("A file, or a folder for a file each.")
    ] = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the time-span tree of a melody, and its reductions."""
    listing = reductions or level is not None
    destination = Destination.of(format, output, *([] if listing else ["trees"]), force=force)
    workers, analysts = Workers(jobs, scheduler), analyzer == SHEET
    if analysts and (grouping or model):
        message = f"an analyst's tree takes no {'grouping' if grouping else 'model'}"
        raise UsageError(message, hint="leave out one of the two")
    sources = Sources(analysts_trees=True)
    if not analysts:
        sources = Sources((choose_one(analyzer, model, "tree"),))
    write = None if listing else destination.writer.item.trees
    make_trees = partial(_trees, sources, voice)
    with reporting():
        inputs = select(scores)
        inputs = with_groupings(with_trees(inputs, sheets) if analysts else inputs, grouping)
        if write:
            write_pieces(inputs, make_trees, write, destination, workers)
            return
        trees = [
            found for by_name in workers.each(inputs, make_trees) for found in by_name.values()
        ]
        if not trees:
            raise NothingUsableError
    table = _reductions(trees, level) if listing else _nodes(trees)
    destination.show(table, files_of(inputs))


def _trees(sources: Sources, voice: str | None, score: LoadedScore) -> dict[str, Tree]:
    """Return the tree of each piece by its name. One that fails is reported and left out."""
    trees = {}
    for piece in score.reported_pieces():
        try:
            trees[piece.name] = Layers(piece, sources, score).tree(voice)
        except RameauError as error:
            report(piece, error.problem)
    return trees


def _nodes(trees: Sequence[Tree]) -> Table:
    columns = tuple(column.name for column in (PIECE, *TABLES["tree_nodes"].stored))
    rows = [(tree.melody.piece.name, *row) for tree in trees for row in tree_rows(tree)]
    return Table(columns, rows, _basis(trees), frozenset({"release", "measure_name"}))


def _reductions(trees: Sequence[Tree], level: int | None) -> Table:
    """Return a row for each note at each level, with its place and the span that it heads."""

    def rows(tree: Tree) -> Iterator[tuple[object, ...]]:
        piece, edges = tree.melody.piece, tree.melody.edges
        place = placing(piece)
        for number in range(tree.levels + 1) if level is None else [level]:
            for node in tree.spans_at(number):
                note = tree.melody.notes[node.head]
                where, _ = place(note.start, note.end)
                span, _ = place(edges[node.first], edges[node.last + 1])
                yield piece.name, number, *where, note.number, note.pitch.name, *span[2:]

    placed = (column.name for column in PLACE)
    columns = PIECE.name, "level", *placed, "note", "pitch", "span_onset", "span_duration"
    return Table(columns, [row for tree in trees for row in rows(tree)], _basis(trees))


def _basis(trees: Sequence[Tree]) -> str:
    return f"{counted(len(trees), 'piece')}; trees from {trees[0].source}"

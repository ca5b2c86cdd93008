"""`rameau analyze`: analyses side by side, or one of them as a file for each piece."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rameau.analyzers.choosing import choose
from rameau.analyzers.sources import Source
from rameau.api import NothingUsableError, reporting
from rameau.cli.options import Analysts, Jobs, Models, Scores, SheetFiles, Sheets, TaskName
from rameau.cli.output import Destination
from rameau.cli.per_piece import write_each
from rameau.evaluation import side_by_side
from rameau.extensions import Writer
from rameau.inputs.analysts import with_chosen_sheets
from rameau.inputs.music import Music
from rameau.inputs.selection import select
from rameau.inputs.workers import Workers
from rameau.model.analysis import SHEET, Analysis
from rameau.model.piece import Piece
from rameau.problems import Problem, UsageError, counted, warn
from rameau.registry import Installed, blaming


def analyze(
    scores: Scores,
    analyzers: Annotated[
        list[str] | None,
        typer.Option(
            "--analyzer", "-a", metavar="NAME", help="May be repeated. By default, default."
        ),
    ] = None,
    models: Models = None,
    task: TaskName = None,
    sheet_files: SheetFiles = None,
    analysts: Analysts = None,
    sheets: Sheets = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            metavar="NAME",
            help="As for query, or rntxt, fun or pop for one analyzer.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="PATH", help="A file; for rntxt, fun and pop, a folder."
        ),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Show analyses beside the answer sheet, with disagreements coloured, or write one to files."""
    destination = Destination.of(format, output, "analysis")
    names = [name for name in analyzers or () if name != SHEET]
    methods = choose(names, models or (), task) if names or models or not analyzers else []
    sources = [Source(False, method.checked()) for method in methods]
    workers = Workers(jobs)
    with reporting():
        inputs = with_chosen_sheets(select(scores, sheets), analysts or (), sheet_files or ())
        if destination.writer.item.analysis:
            sources += [Source.named(SHEET)] * (SHEET in (analyzers or ()))
            if len(sources) > 1:
                message = f"a {destination.writer.item.name} file holds one analysis"
                raise UsageError(message, hint="give -a once")
            write_each(
                inputs, partial(_texts, destination.writer, sources[0]), destination, workers
            )
            return
        results = [r for found in workers.each(inputs, partial(_lines, sources)) for r in found]
        if not results:
            raise NothingUsableError
    lines = [line for _, found in results for line in found]
    people = (name for names, _ in results for name in names)
    table = side_by_side.as_table(lines, people, counted(len(results), "piece"))
    destination.show(table, (file for item in inputs for file in item.files))


def _lines(
    sources: Sequence[Source], music: Music
) -> list[tuple[list[str], list[side_by_side.Line]]]:
    """For each piece, the names of its sheets' columns, and its rows."""
    results = []
    for piece in music.reported_pieces():
        sheets = _sheets(music, piece)
        made = filter(None, (source.analysis(music, piece) for source in sources))
        analyses = sheets | {analysis.source: analysis for analysis in made}
        results.append((list(sheets), side_by_side.compared(piece, analyses)))
    return results


def _sheets(music: Music, piece: Piece) -> dict[str, Analysis]:
    """Each sheet that fits, in order of preference, as `sheet`, `sheet_2` and so on."""
    analyses: dict[str, Analysis] = {}
    for file in music.sheet_files(piece):
        if analysis := music.sheet(file, piece).analysis:
            taken = sum(other.source == analysis.source for other in analyses.values())
            analyses[analysis.source + (f"_{taken + 1}" if taken else "")] = analysis
    return analyses


def _texts(writer: Installed[Writer], source: Source, music: Music) -> dict[str, str]:
    texts = {}
    for piece in music.reported_pieces():
        analysis = source.analysis(music, piece)
        if analysis and writer.item.analysis:
            with blaming(writer):
                texts[piece.name] = writer.item.analysis(analysis)
        else:
            warn(Problem("no sheet fits, so nothing is written", piece=piece.name))
    return texts

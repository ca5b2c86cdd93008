"""`rameau analyze`: analyses side by side, or one of them as a file for each piece."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from rameau.analyzers.comparing import Comparison
from rameau.base.problems import Problem, UsageError, counted, reporting, warn
from rameau.cli import options
from rameau.cli.output import Destination
from rameau.cli.per_piece import write_pieces
from rameau.cli.spool import Spool
from rameau.evaluation.side_by_side import ComparisonRow, compare_analyses
from rameau.inputs.analysts import with_chosen_sheets
from rameau.inputs.input import files_of
from rameau.inputs.loading import LoadedScore
from rameau.inputs.selection import select
from rameau.model.analysis import Analysis
from rameau.model.report import AnalysedPiece
from rameau.workers.dispatch import Workers

_FORMATS = "As for query; ly or musicxml for a score; rntxt, fun or pop for a sheet."


def analyze(
    scores: options.Scores,
    analyzers: Annotated[
        list[str] | None, options.analyzer_option("May be repeated. By default, default.")
    ] = None,
    models: options.Models = None,
    task: options.TaskName = None,
    sheet_files: options.SheetFiles = None,
    analysts: options.Analysts = None,
    sheets: options.Sheets = None,
    format: Annotated[str | None, options.format_option(_FORMATS)] = None,
    output: Annotated[
        Path | None, options.output_option("A file; for scores and sheets, also a folder.")
    ] = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Show analyses beside the answer sheet, with disagreements coloured, or write them out."""
    destination = Destination.of(format, output, "analysis", "scores", force=force)
    writer, workers = destination.writer.item, Workers(jobs, scheduler)
    sheets_named = bool(sheet_files or analysts) and bool(writer.scores)
    with_sheets = sheets_named or not (writer.analysis or writer.one_piece)
    comparison = Comparison.of(analyzers or (), models or (), task, with_sheets)
    comparison = replace(comparison, drawn=bool(writer.scores) and not writer.one_piece)
    if writer.analysis and len(comparison.sources) + comparison.sheets > 1:
        raise UsageError(f"a {writer.name} file holds one analysis", hint="give -a once")
    with reporting():
        inputs = with_chosen_sheets(select(scores, sheets), analysts or (), sheet_files or ())
        if write := writer.scores or (writer.analysis and partial(_first, writer.analysis)):
            write_pieces(inputs, partial(_labelled, comparison), write, destination, workers)
            return
        results = workers.each(inputs, partial(_compared, comparison))
        spool = Spool(piece for pieces in results for piece in pieces)
    with closing(spool):
        basis = counted(spool.count, "piece")
        destination.show_parts(spool.tables(), lambda: basis, files_of(inputs))


def _compared(
    comparison: Comparison, score: LoadedScore
) -> list[tuple[list[str], list[ComparisonRow]]]:
    """Return for each piece the names of its sheets' columns, and its rows."""
    results = []
    for piece, analyses, _ in comparison.each(score).values():
        sheets = [name for name in analyses if name not in comparison.names]
        results.append((sheets, compare_analyses(piece, analyses)))
    return results


def _labelled(comparison: Comparison, score: LoadedScore) -> dict[str, AnalysedPiece]:
    found = comparison.each(score)
    for piece in [piece for piece, analysed in found.items() if not analysed.analyses]:
        warn(Problem("no sheet fits, so nothing is written", piece=piece))
        del found[piece]
    return found


def _first(write: Callable[[Analysis], str], pieces: Sequence[AnalysedPiece]) -> str:
    return write(next(iter(pieces[0].analyses.values())))

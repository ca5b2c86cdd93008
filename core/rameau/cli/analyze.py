"""`rameau analyze`: analyses side by side, or one of them as a file for each piece."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from rameau.api import NothingUsableError, reporting
from rameau.cli.listing import PLACE, place
from rameau.cli.messages import progress, say, short
from rameau.cli.options import Jobs, Scores, Sheets
from rameau.cli.output import Destination, emit, real_paths
from rameau.extensions import Writer
from rameau.inputs.music import DEFAULT_ANALYZER, Music, Source
from rameau.inputs.naming import file_name
from rameau.inputs.selection import Input, select
from rameau.inputs.sheet_files import SheetFile
from rameau.inputs.workers import Workers
from rameau.model.analysis import SHEET, Analysis
from rameau.model.piece import Piece
from rameau.problems import Place, Problem, RameauError, UsageError, counted, warn
from rameau.registry import Installed, blaming
from rameau.table import Table

_FIXED = (*PLACE, "segment", "pitches")


def analyze(
    scores: Scores,
    analyzers: Annotated[
        list[str] | None,
        typer.Option(
            "--analyzer", "-a", metavar="NAME", help="May be repeated. By default, default."
        ),
    ] = None,
    sheet: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Show this sheet of the one score. May be repeated."),
    ] = None,
    sheets: Sheets = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", "-f", metavar="NAME", help="As for query, or rntxt or fun for one analyzer."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="PATH", help="A file; for rntxt and fun, a folder."),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Show analyses side by side with the answer sheet, or write one to files."""
    destination = Destination.of(format, output, analyses=True)
    sources = [Source.named(name) for name in dict.fromkeys(analyzers or [DEFAULT_ANALYZER])]
    workers = Workers(jobs, progress)
    with reporting():
        inputs = _with_sheets(select(scores, sheets), sheet or [])
        if destination.writer.item.analysis:
            _write_files(inputs, sources, destination, workers)
            return
        results = [r for found in workers.each(inputs, partial(_rows, sources)) for r in found]
        if not results:
            raise NothingUsableError
    names = dict.fromkeys(name for labelled, _ in results for name in labelled)
    order = sorted(names, key=lambda name: name in map(str, sources) and name != SHEET)
    rows = [
        (*fixed, *(labelled[name][index] if name in labelled else None for name in order))
        for labelled, segments in results
        for index, fixed in enumerate(segments)
    ]
    basis = counted(len(results), "piece")
    table = Table((*_FIXED, *order), rows, basis, frozenset({"onset", "duration"}))
    destination.show(table, (file for item in inputs for file in item.files))


def _with_sheets(inputs: list[Input], paths: Sequence[Path]) -> list[Input]:
    if not paths or not inputs:
        return inputs
    if len(inputs) > 1:
        raise UsageError("--sheet goes with one score", hint="for several, use --sheets FOLDER")
    for path in paths:
        if not path.is_file():
            raise RameauError("there is no such file", Place(path), "check the path of the sheet")
    return [replace(inputs[0], sheets=tuple(SheetFile.at(path.absolute()) for path in paths))]


def _rows(
    sources: Sequence[Source], music: Music
) -> list[tuple[dict[str, list[str | None]], list[tuple[Any, ...]]]]:
    """For each piece, its labels by the name of their column, and the columns that place them."""
    results = []
    for piece in music.reported_pieces():
        analyses = _sheets(music, piece)
        for source in sources:
            if source.analyzer and (analysis := music.analysis(piece, source)):
                analyses[analysis.source] = analysis
        labelled = {
            name: [str(label) if label else None for label in analysis.labels]
            for name, analysis in analyses.items()
        }
        segments = [
            (*place(piece, segment), segment.number, [note.pitch.name for note in segment.notes])
            for segment in piece.segments
        ]
        results.append((labelled, segments))
    return results


def _sheets(music: Music, piece: Piece) -> dict[str, Analysis]:
    """Each sheet that fits, in order of preference, as `sheet`, `sheet_2` and so on."""
    analyses: dict[str, Analysis] = {}
    for file in music.sheet_files(piece):
        if analysis := music.sheet(file, piece).analysis:
            taken = sum(other.source == analysis.source for other in analyses.values())
            analyses[analysis.source + (f"_{taken + 1}" if taken else "")] = analysis
    return analyses


def _write_files(
    inputs: list[Input], sources: list[Source], destination: Destination, workers: Workers
) -> None:
    writer, path = destination.writer, destination.path
    if len(sources) > 1:
        raise UsageError(f"a {writer.item.name} file holds one analysis", hint="give -a once")
    folder = path if path and path.suffix.lower() not in writer.item.suffixes else None
    several = UsageError("there are several pieces", hint="give -o FOLDER, for a file each")
    if not folder and len(inputs) > 1:
        raise several
    protected = real_paths(file for item in inputs for file in (item.path, *item.includes))
    written: set[str] = set()
    for texts in workers.each(inputs, partial(_texts, writer, sources[0])):
        if not folder and len(texts) > 1:
            raise several
        for piece, text in texts.items():
            target = folder / (file_name(piece) + writer.item.suffixes[0]) if folder else path
            try:
                if str(target).lower() in written:
                    message = f"another piece has been written to {target}"
                    raise RameauError(message, hint="rename one of the scores")
                emit(text, target, protected)
                written.add(str(target).lower())
            except RameauError as error:
                warn(replace(error.problem, piece=piece))
    if not written:
        raise NothingUsableError
    if path:
        say(f"{counted(len(written), 'piece')} written to {short(path)}")


def _texts(writer: Installed[Writer], source: Source, music: Music) -> dict[str, str]:
    texts = {}
    for piece in music.reported_pieces():
        analysis = music.analysis(piece, source)
        if analysis and writer.item.analysis:
            with blaming(writer):
                texts[piece.name] = writer.item.analysis(analysis)
        else:
            warn(Problem("no sheet fits, so nothing is written", piece=piece.name))
    return texts

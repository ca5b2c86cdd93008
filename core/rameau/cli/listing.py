"""`rameau notes` and `rameau segments`: the music as Rameau reads it, with exact times."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from operator import itemgetter
from typing import Annotated, Any

import typer

from rameau.base.problems import counted, reporting
from rameau.base.progress import showing_progress
from rameau.cli import options
from rameau.cli.output import Destination
from rameau.cli.parts import Parts
from rameau.inputs.input import files_of
from rameau.inputs.loading import LoadedScore
from rameau.inputs.selection import select
from rameau.model.table import PLACE, Table
from rameau.store.rows import note_rows, segment_rows
from rameau.store.schema import TABLES
from rameau.workers.dispatch import Workers

Rows = list[tuple[Any, ...]]

_WRITTEN = "Every written note of every score: ties unmerged, at written pitch."
_COLUMNS = {
    "notes": (*PLACE, "note", "voice", "pitch", "midi", "fermata"),
    "segments": (*PLACE, "segment", "bass", "pitches", "fermata"),
    "written": ("piece", "score", "onset", "duration", "pitch"),
}


def notes(
    scores: options.Scores,
    written: Annotated[bool, typer.Option("--written", help=_WRITTEN)] = False,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """List the notes, with ties merged and at concert pitch."""
    destination = Destination.of(format, output, force=force)
    _show("written" if written else "notes", scores, destination, Workers(jobs, scheduler))


def segments(
    scores: options.Scores,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """List the minimal segments: the stretches in which no note starts or ends."""
    destination = Destination.of(format, output, force=force)
    _show("segments", scores, destination, Workers(jobs, scheduler))


def _show(listing: str, scores: Sequence[str], destination: Destination, workers: Workers) -> None:
    rows_of = _written_rows if listing == "written" else partial(_table_rows, listing)
    with ExitStack() as stack:
        stack.enter_context(reporting())
        if not destination.path and sys.stdout.isatty():  # A bar would be drawn over the rows.
            stack.enter_context(showing_progress(None))
        inputs = select(scores)
        first = 1 if listing == "written" and len(inputs) == 1 else 0  # One file needs no name.
        parts = Parts(workers.each(inputs, rows_of))
        tables = (Table(_COLUMNS[listing][first:], [row[first:] for row in x]) for x in parts)

        def basis() -> str | None:
            stack.close()  # The problems come before this line.
            return counted(parts.count, "file") if len(inputs) > 1 else None

        destination.show_parts(tables, basis, files_of(inputs))


def _table_rows(table: str, score: LoadedScore) -> Rows:
    """Return some columns of the rows that the table has in SQL, but with exact times."""
    names = [column.name for column in TABLES[table].stored]
    pick = itemgetter(*map(names.index, _COLUMNS[table][1:]))
    rows: Rows = []
    for piece in score.reported_pieces():
        found = note_rows(piece, exact=True) if table == "notes" else segment_rows(piece, True)
        rows += ((piece.name, *pick(row)) for row in found)
    return rows


def _written_rows(score: LoadedScore) -> Rows:
    rows: Rows = []
    for number, notation in score.written().items():
        ticks = notation.bars.resolution
        heads = [(h.start, h.pitch, h.end) for h in notation.written if h.pitch and not h.grace]
        for start, pitch, end in sorted(heads):
            times = Fraction(start, ticks), Fraction(end - start, ticks)
            rows.append((score.input.name, number, *times, pitch.name))
    return rows

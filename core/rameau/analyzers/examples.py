"""Pieces with the sheets that suit a task: what analyzers learn from and are judged by."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rameau.extensions import Task
from rameau.inputs.music import Music
from rameau.inputs.selection import Input
from rameau.inputs.sheet_files import SheetFile, automatic_sheet
from rameau.inputs.workers import Workers
from rameau.model.analysis import SHEET, Analysis
from rameau.model.chord_names import as_chord_names
from rameau.model.piece import Piece
from rameau.problems import LEFT_OUT, Problem, RameauError, warn


class Example(NamedTuple):
    piece: Piece
    sheets: dict[str, Analysis]
    """One for each analyst."""


def examples_in(task: Task, music: Music) -> list[Example]:
    """Chord naming prefers a sheet of chord names, and makes do with numerals."""
    found = []
    for piece in music.reported_pieces():
        sheets: dict[str, Analysis] = {}
        files = music.sheet_files(piece)
        for file in sorted(files, key=lambda f: f.reader.item.chord_names != (task == "chords")):
            wanted = file.analyst not in sheets and _suits(file, task)
            analysis = music.sheet(file, piece).analysis if wanted else None
            if analysis and analysis.source != SHEET:
                warn(automatic_sheet(piece.name))
            elif analysis:
                sheets[file.analyst] = as_chord_names(analysis) if task == "chords" else analysis
        if sheets:
            found.append(Example(piece, sheets))
        else:
            warn(_left_out(task, piece.name))
    return found


def with_sheets(inputs: Sequence[Input], task: Task) -> list[Input]:
    """Those that have a sheet, so that no other is read at all."""
    kept = []
    for item in inputs:
        if any(_suits(file, task) for file in item.sheets):
            kept.append(item)
        else:
            warn(_left_out(task, item.name))
    return kept


def gather(inputs: Sequence[Input], task: Task, workers: Workers) -> list[Example]:
    found = workers.each(with_sheets(inputs, task), partial(examples_in, task))
    examples = [example for some in found for example in some]
    if not examples:
        raise no_sheets()
    return examples


def no_sheets() -> RameauError:
    hint = "put x.rntxt, x.fun or x.pop beside each score x, or give --sheets FOLDER"
    return RameauError("no score has an answer sheet that can be used", hint=hint)


def _suits(file: SheetFile, task: Task) -> bool:
    return task == "chords" or not file.reader.item.chord_names


def _left_out(task: Task, piece: str) -> Problem:
    wanted = "sheet" if task == "chords" else "sheet of Roman numerals"
    return Problem(f"{LEFT_OUT}it has no {wanted} that fits", piece=piece)

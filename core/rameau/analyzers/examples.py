"""Pieces with the sheets that suit a task: what analyzers learn from and are judged by."""

from typing import NamedTuple

from rameau.base.problems import Problem, left_out, warn
from rameau.inputs.loading import LoadedScore
from rameau.inputs.sheet_files import SheetFile, automatic_sheet
from rameau.model.analysis import Analysis
from rameau.model.chord_names import as_chord_names
from rameau.model.piece import Piece
from rameau.model.sheet import PhraseLesson
from rameau.model.terms import PARTLY_CHECKED, SHEET
from rameau.model.tree import Lesson
from rameau.plugin.extensions import Task


class Example(NamedTuple):
    piece: Piece
    sheets: dict[str, Analysis]
    """One for each analyst."""


AnyExample = Example | Lesson | PhraseLesson


def examples_in(task: Task, score: LoadedScore) -> list[AnyExample]:
    """Return the pieces with their sheets. Chord naming prefers chord names to numerals."""
    found: list[AnyExample] = []
    for piece in score.reported_pieces():
        sheets: dict[str, Analysis] = {}
        files = score.sheet_files(piece)
        for file in sorted(files, key=lambda f: f.chord_names != (task == "chords")):
            wanted = file.analyst not in sheets and suits(file, task)
            analysis = score.sheet(file, piece).analysis if wanted else None
            if analysis and analysis.source == PARTLY_CHECKED:
                message = "a person has checked only part of its analysis, so that is no sheet here"
                warn(Problem(message, hint="check the rest on the page", piece=piece.name))
            elif analysis and analysis.source != SHEET:
                warn(automatic_sheet(piece.name))
            elif analysis:
                sheets[file.analyst] = as_chord_names(analysis) if task == "chords" else analysis
        if sheets:
            found.append(Example(piece, sheets))
        else:
            warn(no_sheet(task, piece.name))
    return found


def suits(file: SheetFile, task: Task) -> bool:
    return task == "chords" or not file.chord_names


def no_sheet(task: Task, piece: str) -> Problem:
    if task == "phrases":
        return left_out("it has no phrase labels, phrase marks or chorale's fermatas", piece=piece)
    wanted = {"chords": "sheet", "trees": "tree", "functional": "sheet of Roman numerals"}[task]
    return left_out(f"it has no {wanted} that fits", piece=piece)

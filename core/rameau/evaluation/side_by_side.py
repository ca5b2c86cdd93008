"""Analyses as columns, with a row for each segment."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rameau.evaluation.agreement import AnalystAgreement, disagreement, readings
from rameau.evaluation.metrics import label_reader
from rameau.model.analysis import Analysis
from rameau.model.chord_names import as_chord_names
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.table import PLACE, Mark, Table, place
from rameau.model.terms import SHEET

FIXED = (*PLACE, "segment", "pitches")
DIFFERS = "differs"


class ComparisonRow(NamedTuple):
    place: tuple[object, ...]
    cells: dict[str, object]
    marks: dict[str, Mark]
    """The columns that disagree."""


def compare_analyses(piece: Piece, analyses: Mapping[str, Analysis]) -> list[ComparisonRow]:
    """Return a row for each segment, comparing each analysis with the first of its kind.

    The kinds are numerals and chord names. Names that have no sheet are compared with numerals.
    """
    rows = _label_rows(piece, analyses)
    numerals = {name: analysis for name, analysis in analyses.items() if analysis.key}
    names = {name: analysis for name, analysis in analyses.items() if name not in numerals}
    first = next(iter(analyses), "")
    if names and first in numerals and not any(a.source == SHEET for a in names.values()):
        names = {first: as_chord_names(analyses[first]), **names}
    readers = label_reader("modern", "functional"), label_reader("thesis", "chords")
    for kind, read in zip((numerals, names), readers, strict=True):
        for row, *labels in zip(rows, *(a.labels for a in kind.values()), strict=True):
            given = [readings(label, read) for label in labels]
            for name, other in list(zip(kind, given, strict=True))[1:]:
                if mark := disagreement(other, given[0]):
                    row.marks[name] = mark
            if len(kind) > 1:
                row.cells[DIFFERS] = list(row.marks)
    return rows


def with_majority(piece: Piece, agreement: AnalystAgreement) -> list[ComparisonRow]:
    rows = _label_rows(piece, agreement.sheets)
    for row, (label, votes, marks) in zip(rows, agreement.majority(), strict=True):
        row.cells.update({"majority": label, "votes": votes})
        row.marks.update(marks)
    return rows


def _label_rows(piece: Piece, analyses: Mapping[str, Analysis]) -> list[ComparisonRow]:
    rows = [
        ComparisonRow((*place(piece, s), s.number, [note.pitch.name for note in s.notes]), {}, {})
        for s in piece.segments
    ]
    confident = [name for name, analysis in analyses.items() if _has_confidence(analysis)]
    for name, analysis in analyses.items():
        prefix = f"{name}_" if name in confident[1:] else ""
        for row, label in zip(rows, analysis.labels, strict=True):
            row.cells[name] = _text(label) if label else None
            if label and name in confident:
                others = (f"{other} ({other.confidence:.2f})" for other in label.runners_up)
                row.cells[f"{prefix}confidence"] = label.confidence
                row.cells[f"{prefix}runners_up"] = ", ".join(others) or None
    return rows


def _has_confidence(analysis: Analysis) -> bool:
    return any(span.label.confidence is not None for span in analysis.spans)


def _text(label: Label) -> str:
    return " = ".join(map(str, (*label.alternatives, label)))


def as_table(
    lines: Sequence[ComparisonRow], leading: Iterable[str] = (), basis: str | None = None
) -> Table:
    """Return the rows as a table, with the `leading` columns first."""
    names = dict.fromkeys([*leading, *(name for line in lines for name in line.cells)])
    columns = sorted(names, key=lambda name: (name.endswith("runners_up"), name == DIFFERS))
    rows = [(*line.place, *map(line.cells.get, columns)) for line in lines]
    marks = {(i, name): mark for i, line in enumerate(lines) for name, mark in line.marks.items()}
    return Table((*FIXED, *columns), rows, basis, frozenset({"onset", "duration"}), marks)

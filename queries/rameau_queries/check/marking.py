"""Marking one piece, and every piece of a request."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import rameau
from rameau import LeftOut, MarkedPiece, Piece, RameauError, Remark, left_out, warn
from rameau.commands import (
    Input,
    Layers,
    LoadedScore,
    Request,
    Sources,
    collecting,
    comma_separated,
    counted,
)
from rameau.theory import own_note, placed_figures
from rameau_queries.check import bach
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding, key_in_words
from rameau_queries.check.of_figures import figured_piece
from rameau_queries.check.rubric import Rubric
from rameau_queries.check.rules import RULES, findings_of

Names = str | Sequence[str] | None
Write = Callable[[MarkedPiece], str]


class Marker(NamedTuple):
    """All that a worker needs to mark a score."""

    sources: Sources
    rubric: Rubric
    given: Piece | None

    def marked(self, score: LoadedScore, piece: Piece) -> MarkedPiece:
        """Return a piece with its faults. Raise `LeftOut` if it cannot be marked."""
        with collecting() as problems:
            exercise = Exercise.of(
                Layers(piece, self.sources, score), self.rubric.ranges, self.given
            )
            findings = findings_of(exercise, self.rubric.rules)
        remarks = [self._remark(f, piece) for f in findings if self.rubric.counts(f.rule, f.kind)]
        own = [replace(each, piece=piece.name) for each in (*piece.problems, *problems)]
        reading, facts = replace(exercise.reading, piece=piece), self._facts(exercise, remarks)
        in_score = not any(file.reader for file in score.sheet_files(piece))
        own = list(dict.fromkeys(own))
        return MarkedPiece(piece, remarks, exercise.written, reading, facts, own, in_score)

    def _remark(self, finding: Finding, piece: Piece) -> Remark:
        rule, kind = finding.rule, finding.kind
        start, end = finding.ticks or (finding.notes[0].start, finding.notes[0].end)
        notes = tuple(filter(None, (own_note(piece, note) for note in finding.notes)))
        about = rule, kind, finding.voices, finding.finding, bach.rate(rule, kind)
        return Remark(start, end, notes, *about, self.rubric.cost(rule, kind), rule == "numerals")

    def _facts(self, exercise: Exercise, remarks: Sequence[Remark]) -> dict[str, str]:
        facts, cost = {}, total_cost(remarks)
        if (mark := self.rubric.mark(cost)) is not None:
            facts["Mark"] = f"{mark:g} out of {self.rubric.marks:g}"
        elif self.rubric.costs is not None:
            facts["Marks lost"] = f"{cost:g}"
        if key := exercise.reading.key:
            facts["Key"] = key_in_words(key)
        rules = self.rubric.rules
        if "numerals" in rules:
            count = len(exercise.verdicts)
            facts["Numerals"] = f"{counted(count, 'label')} read" if count else "none was found"
        if "figures" in rules and (count := len([*placed_figures(figured_piece(exercise))])):
            facts["Figured bass"] = f"{counted(count, 'figure')} read"
        if len(rules) < len(RULES):
            facts["Rules"] = self.rubric.rules_text
        return facts


def total_cost(remarks: Sequence[Remark]) -> float:
    return round(sum((remark.cost or 0 for remark in remarks), 0.0), 6)


class Result(NamedTuple):
    """What a worker sends back about one piece."""

    piece: str
    rows: list[tuple[Any, ...]]
    """One for each fault, with the columns of `FINDINGS`."""
    cost: float
    labels: int
    """How many of the student's own were read."""
    text: str | None
    """What the student gets back, if that was asked for."""


FINDINGS = {
    "piece": "VARCHAR",
    "measure": "INTEGER",
    "beat": "DOUBLE",
    "onset": "DOUBLE",
    "duration": "DOUBLE",
    "voices": "VARCHAR",
    "rule": "VARCHAR",
    "kind": "VARCHAR",
    "finding": "VARCHAR",
    "notes": "INTEGER[]",
    "bach": "VARCHAR",
    "cost": "DOUBLE",
}
"""The type of each column of a table of findings."""


def _results(marker: Marker, write: Write | None, score: LoadedScore) -> list[Result]:
    results = []
    for piece in score.reported_pieces():
        try:
            marked = marker.marked(score, piece)
            text = write(marked) if write else None
        except LeftOut as lack:
            warn(left_out(lack.problem.message, lack.problem.hint, piece.name))
        except RameauError as error:
            warn(replace(error.problem, piece=piece.name))
        else:
            for problem in marked.problems:
                warn(problem)
            rows = [_row(remark, piece) for remark in marked.remarks]
            labels = len(marked.written.spans) if marked.written else 0
            results.append(Result(piece.name, rows, total_cost(marked.remarks), labels, text))
    return results


def _row(remark: Remark, piece: Piece) -> tuple[Any, ...]:
    (bar, beat), ticks = piece.bars.position(remark.start), piece.bars.resolution
    place = bar.number, float(beat), remark.start / ticks, (remark.end - remark.start) / ticks
    about = remark.voices, remark.rule, remark.kind, remark.text
    numbers = [note.number for note in remark.notes]
    return piece.name, *place, *about, numbers, remark.in_bach, remark.cost


@dataclass(frozen=True)
class Marking:
    """The scores of a request, and the teacher's choices."""

    request: Request
    marker: Marker
    teachers_files: tuple[Path, ...]
    """The rubric, the given line and the folder of results: none of them is a student's work."""

    @staticmethod
    def of(
        request: Request,
        rubric: str | os.PathLike[str] | None = None,
        given: Any = None,
        skip: Names = None,
        only: Names = None,
    ) -> "Marking":
        """Return the marking for the options of `rameau check`."""
        files = [Path(rubric).expanduser()] if rubric else []
        chosen = Rubric.read(files[0]) if files else Rubric()
        chosen = chosen.choosing(comma_separated(only), comma_separated(skip))
        piece = rameau.read(given) if given is not None else None
        if piece and not piece.notes:
            raise RameauError("the given score has no notes", hint="check the file of --given")
        files += [piece.path] if piece and piece.path else []
        lines = replace(piece.in_parts, voiced=True) if piece else None
        return Marking(request, Marker(request.sources, chosen, lines), tuple(files))

    def is_teachers(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(os.path.realpath(own)) for own in self.teachers_files)

    @property
    def inputs(self) -> list[Input]:
        """The scores to mark. Of the teacher's own, only those that were named are."""
        found = self.request.selection[0]
        return [i for i in found if (i.named and len(found) == 1) or not self.is_teachers(i.path)]

    def results(self, write: Write | None = None) -> list[Result]:
        """Mark every piece, and report the problems of all."""
        for problem in self.request.selection[1]:
            warn(problem)
        return self.request.workers.flattened(self.inputs, partial(_results, self.marker, write))

    def marked(self, name: str) -> MarkedPiece:
        """Return one piece with its faults."""
        for item in self.inputs:
            if item.name in (name, name.rpartition("#")[0]):
                score = LoadedScore(item)
                for piece in score.pieces:
                    if piece.name == name:
                        return self.marker.marked(score, piece)
        raise RameauError(f'no piece of these scores is called "{name}"', hint="check the name")

"""Marking one piece."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rameau import LeftOut, MarkedPiece, Piece, RameauError, Remark, left_out, warn
from rameau.commands import (
    Layers,
    LoadedScore,
    Sources,
    collecting,
    counted,
)
from rameau.reading import AUTOMATIC_MARK
from rameau.theory import own_note, placed_figures
from rameau_queries.check import bach
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding, key_in_words
from rameau_queries.check.of_figures import figured_piece
from rameau_queries.check.rubric import Rubric
from rameau_queries.check.rules import findings_of

_HEADER_BYTES = 200

Write = Callable[[MarkedPiece], str]


class Marker(NamedTuple):
    """All that a worker needs to mark a score."""

    sources: Sources
    rubric: Rubric
    given: Piece | None

    def marked(self, score: LoadedScore, piece: Piece) -> MarkedPiece:
        """Return a piece with its faults. Raise `LeftOut` if it cannot be marked."""
        if not score.input.held and _is_marked_copy(score.input.path):
            raise LeftOut("it is a copy that Rameau has marked", hint="mark the student's own file")
        with collecting() as problems:
            exercise = Exercise.of(
                Layers(piece, self.sources, score), self.rubric.ranges, self.given
            )
            findings = findings_of(exercise, self.rubric.rules)
        remarks = [self._remark(f, piece) for f in findings if self.rubric.counts(f.rule, f.kind)]
        named = (replace(each, piece=piece.name) for each in (*piece.problems, *problems))
        lack = self._lack(exercise)
        mark = None if lack else self.rubric.mark(total_cost(remarks))
        return MarkedPiece(
            figured_piece(exercise),
            remarks,
            exercise.written,
            replace(exercise.reading, piece=piece),
            self._facts(exercise, remarks, mark, lack),
            list(dict.fromkeys(named)),
            written_in_score=not any(file.reader for file in score.sheet_files(piece)),
            mark=mark,
            lack=lack,
        )

    def _lack(self, exercise: Exercise) -> str | None:
        """Return why an exercise is incomplete, so that its few faults earn it no mark."""
        voices, rubric = len(exercise.piece.notes_by_voice), self.rubric
        if rubric.marks is not None and voices < rubric.voices:
            return f"it has {voices} voices, and the rubric asks for {rubric.voices}"
        if rubric.numerals and not exercise.verdicts:
            return "no numerals were found"
        return exercise.unfinished

    def _remark(self, finding: Finding, piece: Piece) -> Remark:
        rule, kind = finding.rule, finding.kind
        start, end = finding.ticks or (finding.notes[0].start, finding.notes[0].end)
        notes = tuple(filter(None, (own_note(piece, note) for note in finding.notes)))
        about = rule, kind, finding.voices, finding.finding, bach.rate(rule, kind)
        return Remark(start, end, notes, *about, self.rubric.cost(rule, kind), rule == "numerals")

    def _facts(
        self, exercise: Exercise, remarks: Sequence[Remark], mark: float | None, lack: str | None
    ) -> dict[str, str]:
        facts = {}
        if self.rubric.marks is not None:
            facts["Mark"] = (
                f"none, since {lack}" if lack else f"{mark:g} out of {self.rubric.marks:g}"
            )
        elif self.rubric.costs is not None:
            facts["Marks lost"] = f"{total_cost(remarks):g}"
        if (key := exercise.reading.key) and exercise.piece.style != "modal":
            facts["Key"] = key_in_words(key)
        rules = self.rubric.rules
        if "numerals" in rules:
            count = len(exercise.verdicts)
            facts["Numerals"] = f"{counted(count, 'label')} read" if count else "none was found"
        if "figures" in rules and (count := len([*placed_figures(figured_piece(exercise))])):
            facts["Figured bass"] = f"{counted(count, 'figure')} read"
        if self.rubric.only or self.rubric.skip:
            facts["Rules"] = self.rubric.rules_text
        return facts


def _is_marked_copy(path: Path) -> bool:
    with path.open("rb") as file:
        return f"{AUTOMATIC_MARK} (check,".encode() in file.read(_HEADER_BYTES)


def total_cost(remarks: Sequence[Remark]) -> float:
    return round(sum((remark.cost or 0 for remark in remarks), 0.0), 6)


class Result(NamedTuple):
    """What a worker sends back about one piece."""

    piece: str
    rows: list[tuple[Any, ...]]
    """One for each fault, with the columns of `FINDINGS`."""
    cost: float
    mark: float | None
    lack: str | None
    """Why it is incomplete, if it is."""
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


def results_of(marker: Marker, write: Write | None, score: LoadedScore) -> list[Result]:
    """Return the result of each piece of a score that can be marked, and report the others."""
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
            cost = total_cost(marked.remarks)
            labels = len(marked.written.spans) if marked.written else 0
            results.append(Result(piece.name, rows, cost, marked.mark, marked.lack, labels, text))
    return results


def _row(remark: Remark, piece: Piece) -> tuple[Any, ...]:
    (bar, beat), ticks = piece.bars.position(remark.start), piece.bars.resolution
    place = bar.number, float(beat), remark.start / ticks, (remark.end - remark.start) / ticks
    about = remark.voices, remark.rule, remark.kind, remark.text
    numbers = [note.number for note in remark.notes]
    return piece.name, *place, *about, numbers, remark.in_bach, remark.cost

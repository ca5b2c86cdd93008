"""The tables and the report of a marking."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rameau import AnalysedPiece, Chart, Problem, Report, Table, UsageError, warn
from rameau.commands import (
    NothingUsableError,
    Question,
    Request,
    counted,
    help_of,
    reporting,
    some_of,
)
from rameau_queries.check import bach
from rameau_queries.check.class_table import class_table
from rameau_queries.check.marker import FINDINGS, Result, Write
from rameau_queries.check.marking import Marking
from rameau_queries.check.rubric import Rubric
from rameau_queries.check.rules import RULES
from rameau_queries.check.unmarked import unmarked

_SHOWN_WHOLE = 40  # Pieces, in a report.
_TITLE = "Part-writing"
_ABOUT = "Where the exercises break the textbook's rules, and how often Bach does the very same."
_DETAILS = frozenset({"onset", "duration", "kind", "notes"})


class Marked(NamedTuple):
    """The results of marking all the scores of a request."""

    results: list[Result]
    findings: Report
    summary: Report


def answer(request: Request, rules: bool = False, summary: bool = False, **choices: Any) -> Report:
    """Return the report of the command. `rameau.check` calls this."""
    marking = Marking.of(request, **choices)
    if rules:
        return Report(rule_table(marking.marker.rubric))
    marked = mark_all(marking)
    return marked.summary if summary else marked.findings


def rule_table(rubric: Rubric) -> Table:
    """Return the rules that a rubric applies, with what each finds and costs."""
    columns = "rule", "finds", "bach", "kinds", "cost"
    rows = [
        (rule, help_of(RULES[rule].finds), bach.rate(rule), [*RULES[rule].kinds], rubric.cost(rule))
        for rule in rubric.rules
    ]
    width = len(columns) - (rubric.costs is None)
    return Table(columns[:width], [row[:width] for row in rows])


def mark_all(marking: Marking, write: Write | None = None) -> Marked:
    """Mark every piece. With `write`, each result has the text that its student gets back."""
    if not marking.request.scores:
        raise UsageError("there is nothing to check", hint="name scores, such as examples:exercise")
    with reporting() as problems:
        results = marking.results(write)
        if not results and not any(problem.kind == "left out" for problem in problems):
            raise NothingUsableError
        problems[:] = dict.fromkeys(problems)
        reasons = unmarked(marking, {result.piece for result in results}, problems)
        told = {
            problem.piece or (problem.place and problem.place.path.name) for problem in problems
        }
        if silent := [name for name in reasons if told.isdisjoint({name, Path(name).name})]:
            message = f"not marked, since Rameau cannot read them as scores: {some_of(silent)}"
            warn(Problem(message, hint="ask for MuseScore or MusicXML files"))
    more = f", and {len(reasons):,} not marked" if reasons else ""
    basis = counted(len(results), "piece") + more
    findings = replace(_findings(results, marking), basis=basis, problems=problems)
    whole = [result.piece for result in results] if len(results) <= _SHOWN_WHOLE else []
    report = replace(_report(marking, findings), whole=whole)
    table = replace(
        class_table(marking.marker.rubric, results, problems, reasons),
        basis=basis,
        problems=problems,
    )
    return Marked(results, report, replace(report, table=table, places=lambda: findings))


def _findings(results: list[Result], marking: Marking) -> Table:
    width = len(FINDINGS) - (marking.marker.rubric.costs is None)
    types = dict(list(FINDINGS.items())[:width])
    rows = [row[:width] for result in results for row in result.rows]
    chart = Chart(None, ("rule",), axis="Findings", title=_TITLE)
    return Table(tuple(types), rows, details=_DETAILS, chart=chart, types=types)


def _report(marking: Marking, table: Table) -> Report:
    marked = lru_cache(maxsize=8)(marking.marked)

    def music(name: str) -> AnalysedPiece:
        piece, _, written, reading, *_ = marked(name)
        return AnalysedPiece(piece, {"read as": reading} | ({"yours": written} if written else {}))

    def files() -> Iterator[Path]:
        yield from (file for item in marking.request.selection[0] for file in item.files)
        yield from marking.teachers_files

    report = Report(table, music=music, files=files, marked=marked)
    report = marking.request.described(report, Question.named("part-writing"))
    asked = {"Rules": marking.marker.rubric.rules_text}
    if marks := marking.marker.rubric.marks:
        asked["Marks"] = f"out of {marks:g}"
    asked |= {name: text for name, text in report.asked.items() if name == "Settings"}
    return replace(report, title=_TITLE, about=_ABOUT, asked=asked, pieces=None)

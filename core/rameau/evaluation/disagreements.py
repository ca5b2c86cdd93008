"""The places where analyzers differ from the sheets, which an evaluation's report shows."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from rameau.analyzers.comparing import Comparison
from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.analyzers.lookup import PieceLookup
from rameau.analyzers.sources import Sources
from rameau.base.problems import collecting
from rameau.evaluation.metrics import label_reader
from rameau.evaluation.scoring import ScoringRules
from rameau.evaluation.side_by_side import compare_analyses
from rameau.inputs.input import Input
from rameau.inputs.loading import LoadedScore
from rameau.model.report import Report
from rameau.model.table import PLACE, Table, place
from rameau.model.terms import SHEET
from rameau.workers.dispatch import Workers


def with_disagreements(
    table: Table,
    analyzers: Sequence[ConfiguredAnalyzer],
    inputs: Sequence[Input],
    rules: ScoringRules,
    workers: Workers,
) -> Report:
    """Return an evaluation's report, with the places where an analyzer and a sheet differ."""
    sources = tuple(Sources((each,), "never") for each in analyzers)
    comparison = Comparison(sources, sheets=True, sheets_convention=True)
    judged = [item for item in inputs if item.sheets or not item.member]
    # The rows of a confusion matrix call the sheet's type of chord `sheet`.
    columns = "analyzer", "label", "in_sheet", "sheet" if "sheet" in table.columns else "type"
    places = partial(_places, comparison, judged, rules, columns, workers) if judged else None
    return Report(table, music=PieceLookup(judged, lambda: comparison), places=places)


def _places(
    comparison: Comparison,
    inputs: Sequence[Input],
    rules: ScoringRules,
    columns: Sequence[str],
    workers: Workers,
) -> Table:
    with collecting():  # The evaluation has reported the same problems.
        found = workers.flattened(inputs, partial(_rows, comparison, rules))
    return Table((*PLACE, *columns, "folder"), found, details=frozenset({"folder"}))


def _rows(
    comparison: Comparison, rules: ScoringRules, score: LoadedScore
) -> list[tuple[object, ...]]:
    """Return a row for each run of segments where an analyzer's label differs from the sheet's."""
    rows: list[tuple[object, ...]] = []
    read = label_reader(rules.metric, rules.task)
    for piece, analyses, _ in comparison.each(score).values():
        compared = compare_analyses(piece, analyses)
        for name in comparison.names if SHEET in analyses else ():
            pairs = [(r.cells[name], r.cells[SHEET]) if name in r.marks else None for r in compared]
            for labels, group in groupby(zip(pairs, piece.segments, strict=True), itemgetter(0)):
                if labels:
                    run = [segment for _, segment in group]
                    length = run[-1].onset + run[-1].duration - run[0].onset
                    truth = analyses[SHEET].labels[run[0].number - piece.segments[0].number]
                    kind = read(truth).kind if truth else None
                    where = place(piece, run[0])[:-1]
                    rows.append((*where, length, name, *labels, kind, piece.folder))
    return rows

"""Tables of evaluation results. Proportions are given in percent."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeVar

from rameau.base.problems import Problem, counted, some_of, warn
from rameau.evaluation.charts import chart_of
from rameau.evaluation.metrics import TASK_MEASURES, Measure
from rameau.evaluation.scoring import CONFIDENCE_BANDS, OTHER_ROOT, TOP_HEIGHT, ScoringRules, Tally
from rameau.evaluation.trials import Tallies
from rameau.model.table import Table

T = TypeVar("T")
By = Literal["analyzer", "piece", "folder", "type", "confusion", "confidence", "height"]
Row = dict[str, object]

EXPERT_ERROR = 0.15
_UNITS = {"modern": "weighted by duration", "thesis": "counting segments"}
_INTERVALS = {
    "modern": "bootstrap interval",
    "thesis": "channel interval, which is pulled towards 50,",
}


@dataclass(frozen=True)
class Tabulator:
    rules: ScoringRules
    measure: Measure = "full"
    """The measure that the interval and the hits refer to."""
    expert_error: float = EXPERT_ERROR
    seed: int = 0

    def table(self, scores: Tallies, by: By) -> Table:
        return self._charted(
            _confusion(scores) if by == "confusion" else self._rows(scores, by), by
        )

    def _charted(self, table: Table, by: str) -> Table:
        measure = "chord" if self.rules.task == "chords" else self.measure
        if by == "confidence":
            measure = "typed" if self.rules.task == "phrases" else "full"
        return replace(table, chart=chart_of(table, by, measure))

    def _rows(self, scores: Tallies, by: By) -> Table:
        phrases = self.rules.task == "phrases"
        views: dict[By, Callable[[Sequence[Tally]], Iterable[Row]]] = {
            "analyzer": lambda tallies: [self._pooled(tallies)],
            "piece": lambda tallies: ({"piece": s.piece} | self._pooled([s]) for s in tallies),
            "folder": self._by_folder,
            "type": _by_cadence if phrases else _by_type,
            "confidence": partial(_by_confidence, "typed" if phrases else "full"),
            "height": _by_height,
        }
        return _table({"analyzer": n} | row for n in scores for row in views[by](scores[n]))

    def curve(self, points: dict[int, Tallies]) -> Table:
        table = _table(
            {"analyzer": name, "trained_on": size} | self._pooled(scores[name])
            for name in next(iter(points.values()))
            for size, scores in points.items()
        )
        return self._charted(table, "trained_on")

    def _by_folder(self, scores: Sequence[Tally]) -> Iterator[Row]:
        for folder in dict.fromkeys(score.folder for score in scores):
            yield {"folder": folder} | self._pooled([s for s in scores if s.folder == folder])

    def _pooled(self, scores: Sequence[Tally]) -> Row:
        from rameau.evaluation.intervals import bootstrap, channel

        scored = [pair for score in scores if (pair := score.fraction(self.measure))[1]]
        hits, totals = [part for part, _ in scored], [whole for _, whole in scored]
        row: Row = {"pieces": len(scores), "seen": sum(score.seen for score in scores)}
        for measure in TASK_MEASURES[self.rules.task]:
            pairs = [score.fraction(measure) for score in scores]
            row[measure] = percent(sum(part for part, _ in pairs), sum(whole for _, whole in pairs))
        interval = None
        if self.rules.metric == "thesis":
            row |= {"hits": sum(hits), "total": sum(totals)}
            interval = channel(sum(hits), sum(totals) - sum(hits), self.expert_error)
        elif len(scored) > 1:
            interval = bootstrap(hits, totals, self.seed)
        low, high = map(percent, interval) if interval else (None, None)
        return row | {"low": low, "high": high}


def percent(part: float, whole: float = 1) -> float | None:
    return round(100 * part / whole, 1) if whole else None


def calibration_error(scores: Sequence[Tally]) -> float | None:
    """Return the mean gap between confidence and accuracy, or `None` if there is no confidence."""
    sums, bands = _summed(score.calibration for score in scores), range(CONFIDENCE_BANDS)
    total = sum(sums[band, "total"] for band in bands)
    gaps = sum(abs(sums[band, "confidence"] - sums[band, "hits"]) for band in bands)
    return gaps / total if total else None


def _table(rows: Iterable[Row]) -> Table:
    """Return the rows as a table, without the columns that are empty throughout."""
    listed = list(rows)
    names = dict.fromkeys(name for row in listed for name in row)
    columns = tuple(name for name in names if any(row[name] is not None for row in listed))
    return Table(columns or ("analyzer",), [tuple(row[c] for c in columns) for row in listed])


def _summed(tallies: Iterable[dict[T, float]]) -> dict[T, float]:
    sums: dict[T, float] = defaultdict(int)
    for tally in tallies:
        for key, value in tally.items():
            sums[key] += value
    return sums


def _sizes(confusion: dict[tuple[str, str], float]) -> dict[str, float]:
    """Return how much the sheets have of each type of chord, the commonest first."""
    sizes = _summed({truth: weight} for (truth, _), weight in confusion.items())
    return dict(sorted(sizes.items(), key=lambda item: -item[1]))


def _by_type(scores: Sequence[Tally]) -> Iterator[Row]:
    """Yield precision and recall for each type of chord. A hit needs the right root too."""
    confusion = _summed(score.confusion for score in scores)
    sizes = _sizes(confusion)
    guessed = _summed({a if b == OTHER_ROOT else b: weight} for (a, b), weight in confusion.items())
    for kind in dict.fromkeys([*sizes, *guessed]):
        yield _retrieval(kind, confusion[kind, kind], sizes.get(kind, 0), guessed[kind])


def _by_cadence(scores: Sequence[Tally]) -> Iterator[Row]:
    """Yield precision and recall for each type of cadence, for any type, and for phrase ends."""
    sums = _summed(score.events for score in scores)
    kinds = {name for name, _ in sums} - set(TASK_MEASURES["phrases"])
    names = {kind: kind for kind in sorted(kinds, key=lambda kind: (-sums[kind, "marked"], kind))}
    for name, title in (names | {"cadences": "any cadence", "phrases": "phrase end"}).items():
        if sums[name, "marked"] or sums[name, "found"]:
            yield _retrieval(title, *(sums[name, x] for x in ("hits", "marked", "found")))


def _retrieval(kind: str, hits: float, in_sheets: float, in_analysis: float) -> Row:
    return {
        "type": kind,
        "in_sheets": round(in_sheets, 2),
        "in_analysis": round(in_analysis, 2),
        "precision": percent(hits, in_analysis),
        "recall": percent(hits, in_sheets),
        "f": percent(2 * hits, in_sheets + in_analysis),
    }


def _confusion(scores: Tallies) -> Table:
    matrices = {name: _summed(tally.confusion for tally in scores[name]) for name in scores}
    truths = [truth for matrix in matrices.values() for truth in _sizes(matrix)]
    guesses = [guess for matrix in matrices.values() for _, guess in matrix if guess != OTHER_ROOT]
    columns = dict.fromkeys([*truths, *guesses, OTHER_ROOT])
    return _table(
        {"analyzer": name, "sheet": truth}
        | {c: round(matrix[truth, c], 2) or None for c in columns}
        for name, matrix in matrices.items()
        for truth in _sizes(matrix)
    )


def _by_height(scores: Sequence[Tally]) -> Iterator[Row]:
    sums = _summed(score.heights for score in scores)
    for height in range(1, TOP_HEIGHT + 1):
        if nodes := sums[height, "total"]:
            shares: Row = {m: percent(sums[height, m], nodes) for m in TASK_MEASURES["trees"]}
            name = f"{height}+" if height == TOP_HEIGHT else str(height)
            yield {"height": name, "nodes": nodes, **shares}


def _by_confidence(measure: Measure, scores: Sequence[Tally]) -> Iterator[Row]:
    sums = _summed(score.calibration for score in scores)
    for band in range(CONFIDENCE_BANDS):
        if total := sums[band, "total"]:
            yield {
                "from": band / CONFIDENCE_BANDS,
                "to": (band + 1) / CONFIDENCE_BANDS,
                "confidence": percent(sums[band, "confidence"], total),
                measure: percent(sums[band, "hits"], total),
                "share": percent(total, sum(score.total for score in scores)),
            }


def with_basis(
    table: Table, results: Tallies, tabulator: Tabulator, by: By, training: str = ""
) -> Table:
    """Return the table with its basis, and warn of scoring on training data.

    `training` says what the analyzers were trained on.
    """
    metric, pieces = tabulator.rules.metric, counted(len(next(iter(results.values()))), "piece")
    trees = tabulator.rules.task == "trees"
    grouped = ", given the analyst's grouping" if tabulator.rules.grouped else ""
    unit = "counting inner nodes" if trees else _UNITS[metric]
    phrases = tabulator.rules.task == "phrases"
    if phrases:
        unit = f"with the harmony of {tabulator.rules.harmony.name('harmony')}; F, within a beat"
    notes = [f"{pieces}{training}{grouped}, {unit}"]
    if trees and by == "analyzer" and "trained_on" not in table.columns:
        table = replace(table, appendices={"heights": tabulator.table(results, "height")})
    if "low" in table.columns:
        measure = "chord" if tabulator.rules.task == "chords" else tabulator.measure
        figure = measure if phrases else f"{measure} accuracy"
        notes.append(f"low and high are the 95% {_INTERVALS[metric]} of {figure}")
    for name, scores in results.items():
        if seen := [score.piece for score in scores if score.seen]:
            message = (
                f"{name} was trained on the music of {len(seen):,} of the {pieces} "
                f"({some_of(seen)}), so its figures flatter it"
            )
            hint = "score it on other pieces, or cross-validate with --folds 5"
            warn(Problem(message, hint=hint))
        if by == "confidence" and (error := calibration_error(scores)) is not None:
            notes.append(f"the calibration error of {name} is {error:.3f}")
        elif by == "confidence":
            notes.append(f"{name} gives no confidence")
    return replace(table, basis="; ".join(notes))

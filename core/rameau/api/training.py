"""The Python API for training analyzers and comparing them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import ParamSpec

from rameau.analyzers.choosing import DEFAULT_ANALYZER, GivenModel, choose, choose_one
from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.analyzers.examples import AnyExample, Example
from rameau.analyzers.gathering import gather, lesson_in
from rameau.analyzers.phrase_lessons import AUTOMATIC
from rameau.analyzers.running import learn, model_in_use
from rameau.analyzers.sources import MODAL, Sources
from rameau.api.answers import as_list
from rameau.base.problems import (
    NothingUsableError,
    RameauError,
    UsageError,
    check_at_least,
    check_choice,
    counted,
    reporting,
)
from rameau.base.wording import in_python
from rameau.evaluation import reports, side_by_side, trials
from rameau.evaluation.agreement import AnalystAgreement
from rameau.evaluation.disagreements import with_disagreements
from rameau.evaluation.metrics import TASK_MEASURES, LabelMeasure, Measure, Metric, label_reader
from rameau.evaluation.provenance import described
from rameau.evaluation.reports import EXPERT_ERROR, By, with_basis
from rameau.evaluation.scoring import Accept, ScoringRules
from rameau.inputs.analysts import EVERY_ANALYST, with_chosen_sheets
from rameau.inputs.input import Input, ScoreName
from rameau.inputs.selection import select
from rameau.inputs.tree_files import with_trees
from rameau.inputs.values import Score, Scores, listed_scores
from rameau.model.report import Report
from rameau.model.table import Table
from rameau.model.terms import SHEET, Layer
from rameau.plugin.extensions import Analyzer, Task
from rameau.plugin.registry import registry
from rameau.plugin.trained import Model
from rameau.workers.dispatch import IN_PROCESS, Workers

P = ParamSpec("P")

_CURVE_FOLDS = 5
_LAYERS: dict[Task, Layer] = {"trees": "tree", "phrases": "phrases"}
"""The layer of each task that is not about harmony."""


@in_python
def train(
    analyzer: str,
    *scores: Scores,
    start: GivenModel | bool = False,
    seed: int = 0,
    task: Task | None = None,
    source: str | None = None,
    sheets: ScoreName | None = None,
    analysts: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Model:
    """Return a model trained on scores with sheets: `train("knn:before=1", "chorales:1-10")`.

    `start` is a model to fine-tune, or `True` for the one that comes with the analyzer.
    `source` gives the harmony from which an analyzer of phrases learns, besides the sheets'.
    """
    [chosen] = choose([analyzer], [] if isinstance(start, bool) else [start], task)
    if start is True:
        chosen = replace(chosen, model=model_in_use(replace(chosen, options=())))
    chosen.check_trainable()
    check_at_least("seed", seed, 0)
    harmony = _harmony_source(source, chosen.task)
    with reporting():
        inputs, workers = _inputs(chosen.task, scores, sheets, analysts), Workers(jobs, scheduler)
        if chosen.unsupervised:
            examples: Sequence[AnyExample] = list(workers.each(inputs, lesson_in))
        else:
            examples = gather(inputs, chosen.task, workers, harmony)
        if not examples:
            raise NothingUsableError
    with reporting():
        return learn(chosen, examples, seed)


def evaluation_report(
    *scores: Scores,
    analyzers: Sequence[GivenModel] = (),
    models: Sequence[GivenModel] = (),
    task: Task | None = None,
    source: str | None = None,
    metric: Metric | None = None,
    by: By = "analyzer",
    measure: Measure | None = None,
    tolerance: int = 0,
    expert_error: float = EXPERT_ERROR,
    train_on: Scores = (),
    folds: int | None = None,
    curve: bool = False,
    seed: int = 0,
    sheets: ScoreName | None = None,
    sheet_files: Sequence[ScoreName] = (),
    analysts: Sequence[str] = (),
    accept: Accept = "majority",
    grouped: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Report:
    """Return analyzers' accuracy against sheets. The parameters are as for `rameau evaluate`."""
    for given, kind in (metric, Metric), (by, By), (measure, Measure), (accept, Accept):
        check_choice(given, kind)
    check_at_least("seed", seed, 0)
    check_at_least("tolerance", tolerance, 0)
    if folds is not None:
        check_at_least("folds", folds, 2)
    folds = folds or (_CURVE_FOLDS if curve and not train_on else None)
    chosen = _analyzers_to_score(as_list(analyzers), as_list(models), task, bool(folds or train_on))
    task = task or _shared_task(chosen)
    for analyzer in chosen:
        replace(analyzer, options=()).checked(_LAYERS.get(task, "harmony"))
    measure = measure or (TASK_MEASURES[task][0] if task in _LAYERS else "full")
    metric = metric or ("thesis" if task == "chords" else "modern")
    rules = ScoringRules(task, metric, tolerance, accept, grouped, _harmony_source(source, task))
    _check_task(rules, by, measure)
    _check_together(by, expert_error, bool(folds and train_on), curve)
    tabulator = reports.Tabulator(rules, measure, expert_error, seed)
    workers = Workers(jobs, scheduler)
    with reporting() as problems:
        inputs = _inputs(task, scores, sheets, analysts, sheet_files)
        if not (folds or train_on):
            results = trials.score_as_given(chosen, inputs, rules, workers)
            table = with_basis(tabulator.table(results, by), results, tabulator, by)
            judged = [] if task in _LAYERS else inputs
            report = with_disagreements(table, chosen, judged, rules, workers)
            return described(report, results, chosen, tabulator, problems, trained_here=False)
        examples = gather(inputs, task, workers, rules.harmony)
        if folds:
            splits, note = trials.make_folds(examples, folds, seed), f", in {folds} folds"
        else:
            training_set = gather(_inputs(task, [train_on], sheets), task, workers, rules.harmony)
            splits = [trials.Split(training_set, examples)]
            note = f", after training on {counted(len(training_set), 'piece')}"
        if curve:
            points = trials.learning_curve(chosen, splits, rules, seed)
            results, table = points[max(points)], tabulator.curve(points)
        else:
            results = trials.held_out(chosen, splits, rules, seed)
            table = tabulator.table(results, by)
        report = Report(with_basis(table, results, tabulator, by, note))
    return described(report, results, chosen, tabulator, problems, trained_here=True)


def _table_of(function: Callable[P, Report], name: str) -> Callable[P, Table]:
    @wraps(function, assigned=["__doc__"])
    def table(*arguments: P.args, **options: P.kwargs) -> Table:
        return function(*arguments, **options).table

    table.__name__ = table.__qualname__ = name
    return table


evaluate = in_python(_table_of(evaluation_report, "evaluate"))


@in_python
def agreement(
    score: Score,
    *sheet_files: ScoreName,
    metric: Metric = "thesis",
    measure: LabelMeasure = "full",
    sheets: ScoreName | None = None,
) -> Table:
    """Return analysts' labels beside their majority; by default, all who have a sheet.

    The table's `appendices` are their agreement in `pairs` and their `errors`.
    """
    check_choice(metric, Metric)
    check_choice(measure, LabelMeasure)
    with reporting() as problems:
        analysts = () if sheet_files else [EVERY_ANALYST]
        inputs = _inputs("functional", [score], sheets, analysts, sheet_files)
        files = [file for item in inputs for file in item.sheets]
        named = {file.analyst for file in files if file.chord_names}
        task: Task = "chords" if len(named) > 1 or (named and sheet_files) else "functional"
        piece, analyses = _one_example(gather(inputs, task, IN_PROCESS))
    compared = AnalystAgreement(analyses, label_reader(metric, task), measure)
    basis = f"{counted(len(analyses), 'analyst')}, {counted(len(piece.segments), 'segment')}"
    table = side_by_side.as_table(side_by_side.with_majority(piece, compared), basis=basis)
    appendices = {"pairs": compared.pairs(), "errors": compared.errors()}
    return replace(table, appendices=appendices, problems=problems)


def _inputs(
    task: Task,
    scores: Sequence[Scores],
    sheets: ScoreName | None,
    analysts: Sequence[str] = (),
    files: Sequence[ScoreName] = (),
) -> list[Input]:
    inputs = select(listed_scores(scores), None if task == "trees" else sheets)
    if not inputs:
        raise NothingUsableError
    if task == "trees" and (analysts or files):
        raise UsageError("trees are found by their names", hint="leave out --analyst and --sheet")
    if task == "trees":
        return with_trees(inputs, sheets)
    return with_chosen_sheets(inputs, as_list(analysts), as_list(files))


def _harmony_source(name: str | None, task: Task) -> Sources:
    """Return the source of the harmony that an analyzer of phrases is given."""
    if name is None:
        return AUTOMATIC
    if task != "phrases":
        raise UsageError(
            "--source names the harmony that phrases rest on", hint="add --task phrases"
        )
    if name == SHEET:
        return Sources(sheets="only")
    return Sources((choose_one(name, None, "harmony"),), "never")


def _one_example(found: Sequence[AnyExample]) -> Example:
    examples = [example for example in found if isinstance(example, Example)]
    if len(examples) > 1:
        raise UsageError("agreement is about one piece", hint="name one score")
    if len(examples[0].sheets) < 2:
        hint = "name two or more after the score, or put x-smith.fun beside x.fun"
        raise RameauError("only one analyst's sheet can be used", hint=hint)
    return examples[0]


def _analyzers_to_score(
    names: Sequence[GivenModel], models: Sequence[GivenModel], task: Task | None, training: bool
) -> list[ConfiguredAnalyzer]:
    """Return the named analyzers, or else all those of the task.

    The default analyzers of harmony and trees are too slow to train unless they are named. That
    of modal cadences has types of its own, so it too must be named.
    """
    if not (names or models):
        job = task or "functional"
        installed = [a.item.name for a in registry().all(Analyzer) if a.item.job == job]
        others = [name for name in installed if name not in (DEFAULT_ANALYZER, MODAL)]
        left_out = task == "chords" or (training and task != "phrases")
        names = others if left_out else [DEFAULT_ANALYZER, *others]
    return choose(names, models, task)


def _shared_task(analyzers: Sequence[ConfiguredAnalyzer]) -> Task:
    """Return the task on which to score them all. Roman numerals can be scored as chord names."""
    tasks = {analyzer.task for analyzer in analyzers}
    in_order: tuple[Task, ...] = "trees", "phrases", "chords"
    return next((task for task in in_order if task in tasks), "functional")


def _check_task(rules: ScoringRules, by: By, measure: Measure) -> None:
    tree_measure = measure in TASK_MEASURES["trees"]
    if rules.task != "trees" and (by == "height" or rules.grouped or tree_measure):
        raise UsageError("these options are for time-span trees", hint="add --task trees")
    if rules.task != "phrases" and measure in TASK_MEASURES["phrases"]:
        raise UsageError("this measure is for phrases", hint="add --task phrases")
    plain = rules == ScoringRules("phrases", harmony=rules.harmony)
    if rules.task == "phrases" and not (plain and measure in TASK_MEASURES["phrases"]):
        hint = "phrases take --source, and --measure cadences, typed or phrases"
        raise UsageError("these options are for labels", hint=hint)
    if rules.task == "phrases" and by == "confusion":
        raise UsageError("phrases have no matrix of confusions", hint="use --by type")
    plain = rules == ScoringRules("trees", grouped=rules.grouped) and tree_measure
    if rules.task == "trees" and (not plain or by in ("type", "confusion", "confidence")):
        hint = (
            "trees take --by piece, folder or height, and --measure node, children, span or strict"
        )
        raise UsageError("these options are for labels", hint=hint)
    if rules.task == "chords" and (measure == "key" or rules.tolerance):
        raise UsageError("chord names have no key", hint="leave out --measure and --tolerance")


def _check_together(by: By, expert_error: float, trains_twice: bool, curve: bool) -> None:
    if trains_twice:
        raise UsageError("folds choose their own training pieces", hint="give --folds or --train")
    if curve and by != "analyzer":
        raise UsageError("a learning curve is pooled", hint="leave out --by")
    if not 0 <= expert_error < 0.5:
        raise UsageError("the experts' error rate is a share below a half", hint="write 0.15")

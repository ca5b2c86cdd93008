"""Running analyzers on pieces with sheets: as they are, or trained on other pieces first."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.analyzers.examples import AnyExample
from rameau.analyzers.gathering import examples_for, no_sheets, with_sheets
from rameau.analyzers.layers import Layers
from rameau.analyzers.running import learn, model_in_use, with_model_loaded
from rameau.base.problems import RameauError, UsageError, counted
from rameau.base.progress import progress
from rameau.evaluation.phrase_scoring import add_phrases
from rameau.evaluation.scoring import ScoringRules, Tally, add_analysis, add_tree
from rameau.inputs.input import Input
from rameau.inputs.loading import LoadedScore, report
from rameau.model.analysis import Analysis
from rameau.model.layers import Phrases
from rameau.model.near_duplicates import Sketch, passages
from rameau.model.piece import Piece
from rameau.model.sheet import PhraseLesson
from rameau.model.tree import Lesson
from rameau.workers.dispatch import Workers

T = TypeVar("T")
Analyzers = Sequence[ConfiguredAnalyzer]
Tallies = dict[str, list[Tally]]
"""Each analyzer's tally of each piece, by the analyzer's name."""

_EVERY_SIZE = 10  # A curve over more pieces than this doubles them instead.


class Split(NamedTuple):
    train: Sequence[AnyExample]
    test: Sequence[AnyExample]


def score_as_given(
    analyzers: Analyzers, inputs: Sequence[Input], rules: ScoringRules, workers: Workers
) -> Tallies:
    """Return the tallies of the analyzers with the models that they already have."""
    loaded = [with_model_loaded(analyzer.checked(analyzer.layer)) for analyzer in analyzers]
    rows = workers.flattened(with_sheets(inputs, rules.task), partial(_tally_file, loaded, rules))
    if not rows:
        raise no_sheets(rules.task)
    return {analyzer.name: [row[index] for row in rows] for index, analyzer in enumerate(analyzers)}


def _tally_file(analyzers: Analyzers, rules: ScoringRules, score: LoadedScore) -> list[list[Tally]]:
    examples = examples_for(rules.task, rules.harmony, score)
    return [_tally(analyzers, example, rules) for example in examples]


def _tally(analyzers: Analyzers, example: AnyExample, rules: ScoringRules) -> list[Tally]:
    """Return each analyzer's tally for one piece. Where an analyzer fails, all counts as wrong."""
    piece, tallies = example.piece, []
    hashes = passages(piece)
    for analyzer in analyzers:
        model = model_in_use(analyzer)
        known = model.pieces if model else ()
        tally = Tally(piece.name, piece.folder, any(sketch.resembles(hashes) for sketch in known))
        if isinstance(example, Lesson):
            melody = example.melody if rules.grouped else replace(example.melody, groups=())
            tree = _attempt(piece, partial(Layers(piece).parse, analyzer, melody))
            add_tree(tally, tree, example.trees[0])
        elif isinstance(example, PhraseLesson):
            find = partial(Layers(piece).phrases_of, example.analyses[-1], analyzer)
            add_phrases(tally, _attempt(piece, find) or Phrases(), example)
        else:
            sheets = list(example.sheets.values())
            alike = analyzer.in_convention_of(sheets[0])
            run = partial(Layers(piece).labels, alike, finished=rules.metric == "modern")
            analysis = _attempt(piece, run) or Analysis(piece, analyzer.name, ())
            add_analysis(tally, analysis, sheets, rules)
        tallies.append(tally)
    return tallies


def _attempt(piece: Piece, work: Callable[[], T]) -> T | None:
    try:
        return work()
    except RameauError as error:
        report(piece, error.problem)
        return None


def held_out(
    analyzers: Analyzers, splits: Sequence[Split], rules: ScoringRules, seed: int
) -> Tallies:
    """Return the tallies on each split's test pieces, after training afresh on its other pieces."""
    tallies: Tallies = {analyzer.name: [] for analyzer in analyzers}
    for train, test in progress(splits, "Folds"):
        trained = [
            replace(a, model=learn(a, train, seed)) if a.analyzer.item.train else a
            for a in analyzers
        ]
        for example in progress(test, "Scoring"):
            for analyzer, tally in zip(analyzers, _tally(trained, example, rules), strict=True):
                tallies[analyzer.name].append(tally)
    return tallies


def learning_curve(
    analyzers: Analyzers, splits: Sequence[Split], rules: ScoringRules, seed: int
) -> dict[int, Tallies]:
    """Return the tallies by the number of training pieces, which are taken in their order."""
    most = min(len(split.train) for split in splits)
    doubling = (2**power for power in range(most.bit_length()) if 2**power < 0.75 * most)
    sizes = range(1, most + 1) if most <= _EVERY_SIZE else [*doubling, most]
    return {
        size: held_out(analyzers, [Split(a[:size], b) for a, b in splits], rules, seed)
        for size in progress(sizes, "Learning curve")
    }


def make_folds(examples: Sequence[AnyExample], folds: int, seed: int) -> list[Split]:
    """Return random splits for cross-validation. Copies of the same music stay in one fold."""
    groups = _group_copies(examples)
    if len(groups) < folds:
        message = f"{counted(len(groups), 'distinct piece')} cannot make {folds} folds"
        raise UsageError(message, hint="give more scores with sheets, or fewer folds")
    random.Random(seed).shuffle(groups)
    return [
        Split(
            [x for index, group in enumerate(groups) if index % folds != fold for x in group],
            [x for group in groups[fold::folds] for x in group],
        )
        for fold in range(folds)
    ]


def _group_copies(examples: Sequence[AnyExample]) -> list[list[AnyExample]]:
    known = {x.piece: (Sketch.of(x.piece), passages(x.piece)) for x in examples}

    def alike(one: Piece, other: Piece) -> bool:
        return known[one][0].resembles(known[other][1]) or known[other][0].resembles(known[one][1])

    groups: list[list[AnyExample]] = []
    for example in examples:
        joined, rest = [], []
        for group in groups:
            if any(alike(example.piece, member.piece) for member in group):
                joined += group
            else:
                rest.append(group)
        groups = [*rest, [*joined, example]]
    return groups

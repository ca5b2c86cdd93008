"""Running analyzers on pieces with sheets: as they are, or trained on other pieces first."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rameau.analyzers.examples import Example, examples_in, no_sheets, with_sheets
from rameau.analyzers.methods import Method
from rameau.evaluation.scoring import Rules, Score, add_to
from rameau.inputs.music import Music
from rameau.inputs.selection import Input
from rameau.inputs.workers import Workers
from rameau.model.analysis import Analysis
from rameau.model.piece import Piece
from rameau.model.resemblance import Sketch, passages
from rameau.problems import RameauError, UsageError, counted, warn
from rameau.tracking import progress

Scores = dict[str, list[Score]]
"""By analyzer."""

_EVERY_SIZE = 10  # A curve over more pieces than this doubles them instead.


class Split(NamedTuple):
    train: Sequence[Example]
    test: Sequence[Example]


def as_they_are(
    methods: Sequence[Method], inputs: Sequence[Input], rules: Rules, workers: Workers
) -> Scores:
    ready = [method.checked().ready() for method in methods]
    found = workers.each(with_sheets(inputs, rules.task), partial(_judge_file, ready, rules))
    rows = [row for some in found for row in some]
    if not rows:
        raise no_sheets()
    return {method.name: [row[index] for row in rows] for index, method in enumerate(methods)}


def _judge_file(methods: Sequence[Method], rules: Rules, music: Music) -> list[list[Score]]:
    return [_judge(methods, example, rules) for example in examples_in(rules.task, music)]


def _judge(methods: Sequence[Method], example: Example, rules: Rules) -> list[Score]:
    """A piece on which an analyzer fails counts as all wrong, so that every row has the same."""
    piece, scores = example.piece, []
    heard = passages(piece)
    for method in methods:
        try:
            analysis = method.run(piece, finished=rules.metric == "modern")
        except RameauError as error:
            warn(replace(error.problem, piece=piece.name))
            analysis = Analysis(piece, method.name, ())
        seen = (
            any(known.resembles(heard) for known in method.model.pieces) if method.model else False
        )
        scores.append(Score(piece.name, piece.folder, seen))
        add_to(scores[-1], analysis, list(example.sheets.values()), rules)
    return scores


def held_out(methods: Sequence[Method], splits: Sequence[Split], rules: Rules, seed: int) -> Scores:
    """An analyzer that learns is trained afresh for each split."""
    scores: Scores = {method.name: [] for method in methods}
    for train, test in progress(splits, "Folds"):
        ready = [
            replace(m, model=m.learn(train, seed)) if m.analyzer.item.train else m for m in methods
        ]
        for example in progress(test, "Scoring"):
            for method, score in zip(methods, _judge(ready, example, rules), strict=True):
                scores[method.name].append(score)
    return scores


def learning_curve(
    methods: Sequence[Method], splits: Sequence[Split], rules: Rules, seed: int
) -> dict[int, Scores]:
    """By the number of pieces trained on, which are taken in their order."""
    most = min(len(split.train) for split in splits)
    doubling = (2**power for power in range(most.bit_length()) if 2**power < 0.75 * most)
    sizes = range(1, most + 1) if most <= _EVERY_SIZE else [*doubling, most]
    return {
        size: held_out(methods, [Split(a[:size], b) for a, b in splits], rules, seed)
        for size in progress(sizes, "Learning curve")
    }


def folded(examples: Sequence[Example], folds: int, seed: int) -> list[Split]:
    """Pieces are dealt out at random, but copies of the same music stay in one fold."""
    groups = _copies(examples)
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


def _copies(examples: Sequence[Example]) -> list[list[Example]]:
    known = {x.piece: (Sketch.of(x.piece), passages(x.piece)) for x in examples}

    def alike(one: Piece, other: Piece) -> bool:
        return known[one][0].resembles(known[other][1]) or known[other][0].resembles(known[one][1])

    groups: list[list[Example]] = []
    for example in examples:
        joined, rest = [], []
        for group in groups:
            if any(alike(example.piece, member.piece) for member in group):
                joined += group
            else:
                rest.append(group)
        groups = [*rest, [*joined, example]]
    return groups

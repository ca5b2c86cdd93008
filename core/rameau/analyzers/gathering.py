"""Collecting the examples of many inputs, for training and evaluation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rameau.analyzers.examples import AnyExample, examples_in, no_sheet, suits
from rameau.analyzers.layers import Layers
from rameau.analyzers.phrase_lessons import AUTOMATIC, phrase_lessons
from rameau.analyzers.sources import Sources
from rameau.base.problems import RameauError, warn
from rameau.formats.sheets.gttm import read_groups, read_tree
from rameau.inputs.input import Input
from rameau.inputs.loading import LoadedScore, report
from rameau.inputs.tree_files import WHERE_TREES_GO
from rameau.model.tree import Lesson
from rameau.plugin.extensions import Task
from rameau.workers.dispatch import Workers


def examples_for(task: Task, harmony: Sources, score: LoadedScore) -> list[AnyExample]:
    """Return a score's pieces with their sheets or, for trees, its melody with its trees.

    For phrases they have their marks, and also the analysis that `harmony` gives.
    """
    if task == "phrases":
        return list(phrase_lessons(harmony, score))
    if task != "trees":
        return examples_in(task, score)
    lesson = lesson_in(score)
    if lesson.trees:
        return [lesson]
    warn(no_sheet(task, lesson.piece.name))
    return []


def lesson_in(score: LoadedScore) -> Lesson:
    """Return a file's first melody with its trees. A file that does not fit it is a warning."""
    if 1 in score.refused:
        raise RameauError.of(score.refused[1])
    piece, item = score.reported_pieces()[0], score.input
    melody, trees = Layers(piece).melody(), []
    for path in filter(None, [item.grouping, *item.trees]):
        try:
            if path == item.grouping:
                melody = replace(melody, groups=read_groups(path, melody))
            else:
                trees.append(read_tree(path, melody))
        except RameauError as error:
            message = f"{error.problem.message}; the file is not used"
            report(piece, replace(error.problem, message=message, severity="warning"))
    return Lesson(melody, tuple(trees))


def with_sheets(inputs: Sequence[Input], task: Task) -> list[Input]:
    """Return the inputs that may have a sheet, so that no other is read at all."""
    kept = []
    for item in inputs:
        # An XML file in a folder may be a tree and not a score, so it gets no warning yet.
        unsure = not item.named and item.path.suffix.lower() == ".xml"
        if task == "trees":
            likely = bool(item.trees)
        elif task == "phrases":
            likely = True
        elif item.sheets or item.member:
            likely = any(suits(file, task) for file in item.sheets)
        else:
            likely = item.uses_own_labels
        if unsure or likely:
            kept.append(item)
        else:
            warn(no_sheet(task, item.name))
    return kept


def gather(
    inputs: Sequence[Input], task: Task, workers: Workers, harmony: Sources = AUTOMATIC
) -> list[AnyExample]:
    examples = workers.flattened(with_sheets(inputs, task), partial(examples_for, task, harmony))
    if not examples:
        raise no_sheets(task)
    return examples


def no_sheets(task: Task) -> RameauError:
    if task == "trees":
        return RameauError("no score has an analyst's tree that can be used", hint=WHERE_TREES_GO)
    if task == "phrases":
        hint = "give scores with DCML's labels, with phrase marks, or with a fermata at each phrase"
        return RameauError("no score has phrases that a person has marked", hint=hint)
    hint = "put x.rntxt, x.fun or x.pop beside each score x, or give --sheets FOLDER"
    hint += "; for time-span trees, add --task trees"
    return RameauError("no score has an answer sheet that can be used", hint=hint)

"""From sheets to a model's arrays."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rameau import Analysis, Model, Piece, RameauError, progress
from rameau_plugins.arrays import Array
from rameau_plugins.neural.ensemble import members
from rameau_plugins.neural.features import features
from rameau_plugins.neural.steps import Steps
from rameau_plugins.neural.training.batches import LENGTH, ROWS, Lesson, batches
from rameau_plugins.neural.training.fitting import fit
from rameau_plugins.neural.training.network import Network
from rameau_plugins.neural.vocabulary import Vocabulary
from rameau_plugins.optimiser import prepare, schedule

_DROPOUT = 0.12
_AFRESH = 0.015, 0.33  # The learning rate and the weight decay.
_ONWARDS = 0.001, 0.0
_FEWEST_UPDATES = 40
_FURTHER_ANALYST = 0.35  # The weight of a second sheet, beside the first's.
_MELODY = 0.06  # That of the top voice alone, from which it learns to hear a key in a melody.


def trained(
    start: Model | None, sheets: Sequence[Analysis], options: Mapping[str, Any]
) -> dict[str, Array]:
    """A model that is fine-tuned keeps its vocabulary. Other numerals teach only key and notes."""
    if start:
        vocabulary = Vocabulary.from_array(start.arrays["vocabulary"])
    else:
        vocabulary = Vocabulary.of(span for sheet in sheets for span in sheet.spans)
    by_piece: dict[Piece, list[Analysis]] = defaultdict(list)
    for sheet in sheets:
        if any(span.label.numeral for span in sheet.spans):
            by_piece[sheet.piece].append(sheet)
    if not by_piece:
        raise RameauError("the sheets have no Roman numeral", hint="`rameau analyze` shows them")
    lessons = [
        x for own in progress(by_piece.values(), "Preparing") for x in _lessons(own, vocabulary)
    ]
    steps = sum(len(lesson.targets.key) for lesson in lessons if lesson.weight == 1)
    updates = max(_FEWEST_UPDATES, options["passes"] * steps // (ROWS * LENGTH))
    rate, decay = _ONWARDS if start else _AFRESH

    prepare(options["seed"])
    excerpts = batches(lessons, np.random.default_rng(options["seed"]))
    beginnings = members(start.arrays) if start else [{}] * options["networks"]
    learnt = []
    for number, weights in enumerate(beginnings, 1):
        network = Network(vocabulary, _DROPOUT)
        if weights:
            network.load_arrays(weights)
        doing = f"Training network {number} of {len(beginnings)}"
        fit(network, excerpts, progress(schedule(rate, updates), doing), decay)
        learnt.append(network.as_arrays())
    stacked = {name: np.array([own[name] for own in learnt], np.float16) for name in learnt[0]}
    return {"vocabulary": vocabulary.as_array(), **stacked}


def _lessons(sheets: Sequence[Analysis], vocabulary: Vocabulary) -> Iterator[Lesson]:
    """From the sheets of one piece, of which the first is the first analyst's."""
    piece = sheets[0].piece
    steps, resolution = Steps.of(piece), piece.bars.resolution
    shown = features(steps)
    for further, sheet in enumerate(sheets):
        targets = vocabulary.targets(steps, sheet.spans, resolution)
        yield Lesson(shown, targets, _FURTHER_ANALYST if further else 1, further > 0)
    melody = piece.with_voices(lambda voice: voice == piece.voices[0])
    if melody is not piece and melody.notes:
        steps = Steps.of(melody)
        targets = vocabulary.targets(steps, sheets[0].spans, resolution)
        yield Lesson(features(steps), targets, _MELODY, False)

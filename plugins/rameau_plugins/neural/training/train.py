"""Train the ensemble on answer sheets."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from rameau import Analysis, Model, Piece, RameauError, progress
from rameau_plugins.arrays import Array, stack_networks, unstack_networks
from rameau_plugins.neural.features import DCML_CONVENTION, Features, extract_features
from rameau_plugins.neural.migration import migrated
from rameau_plugins.neural.steps import Steps
from rameau_plugins.neural.training.batches import LENGTH, ROWS, Example, batches
from rameau_plugins.neural.training.network import Network
from rameau_plugins.neural.vocabulary import Targets, Vocabulary
from rameau_plugins.optimiser import fit, learning_rates, set_up_torch

_DROPOUT = 0.12
_FROM_SCRATCH = 0.01, 0.11  # The learning rate and the weight decay.
_FINE_TUNING = 0.001, 0.0
_CONFIDENT = 0.88, 0.8  # Where one network, or several, are this sure, further ones add little.
_MIN_UPDATES = 40
_SECOND_ANALYST_WEIGHT = 0.35  # The first analyst's sheet weighs 1.
_MELODY_WEIGHT = 0.06  # The top voice alone teaches the network to find the key of a melody.
_OUTPUT_LAYERS = "key", "chord", "tone", "change", "numeral"


def train(
    start: Model | None, sheets: Sequence[Analysis], options: Mapping[str, Any]
) -> dict[str, Array]:
    """Return a model's arrays. In fine-tuning, unknown numerals teach only key and chord tones."""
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
    groups = progress(by_piece.values(), "Preparing")
    examples = [example for group in groups for example in _examples(group, vocabulary)]
    steps = sum(len(example.targets.key) for example in examples if example.weight == 1)
    updates = max(_MIN_UPDATES, options["passes"] * steps // (ROWS * LENGTH))
    rate, decay = _FINE_TUNING if start else _FROM_SCRATCH

    set_up_torch(options["seed"])
    stream = batches(examples, np.random.default_rng(options["seed"]))
    initial = unstack_networks(migrated(start.arrays)) if start else [{}] * options["networks"]
    trained = []
    for number, weights in enumerate(initial, 1):
        network = Network(vocabulary, _DROPOUT)
        if weights:
            network.load_arrays(weights)
        title = f"Training network {number} of {len(initial)}"
        rates = progress(learning_rates(rate, updates), title)
        fit(network, partial(_backpropagate, network, stream), rates, decay, 2.0, _OUTPUT_LAYERS)
        if all(example.dcml for example in examples):
            network.fix_scalar(DCML_CONVENTION)  # It knows no other.
        trained.append(network.as_arrays() | {"confident": np.array(_CONFIDENT[number > 1])})
    return {"vocabulary": vocabulary.as_array(), **stack_networks(trained)}


def _examples(sheets: Sequence[Analysis], vocabulary: Vocabulary) -> Iterator[Example]:
    """Yield the examples of one piece, whose first sheet is the first analyst's."""
    piece = sheets[0].piece
    steps, resolution = Steps.of(piece), piece.bars.resolution
    features, dcml = _compact(extract_features(piece, steps)), sheets[0].convention == "dcml"
    for index, sheet in enumerate(sheets):
        targets = vocabulary.targets(steps, sheet.spans, resolution)
        weight = _SECOND_ANALYST_WEIGHT if index else 1
        yield Example(features, targets, weight, index > 0, sheet.convention == "dcml")
    melody = piece.with_voices(lambda voice: voice == piece.voices[0])
    if melody is not piece and melody.notes:
        steps = Steps.of(melody)
        targets = vocabulary.targets(steps, sheets[0].spans, resolution)
        yield Example(
            _compact(extract_features(melody, steps)), targets, _MELODY_WEIGHT, False, dcml
        )


def _compact(features: Features) -> Features:
    """Return the features at half precision, which halves the memory that training needs."""
    notes, planes = (array.astype(np.float16) for array in (features.notes, features.planes))
    return features._replace(notes=notes, planes=planes)


def _backpropagate(network: Network, batches: Iterator[tuple[Features, Targets]]) -> None:
    """Add the gradient of the loss on the next batch. Either reading of a pivot chord is right.

    The chord, its tones and the changes are auxiliary tasks, which teach what numerals share.
    """
    features, targets = next(batches)
    key, numeral, chord, tones, change = (torch.from_numpy(t).flatten(0, 1) for t in targets)
    x = network(*map(torch.from_numpy, features)).flatten(0, 1)
    known = key >= 0
    key = key.clamp(min=0)
    chords = network.chord(x).flatten(1)
    of_key = network.keys(x).log_softmax(1).gather(1, key)
    steps = torch.arange(len(x)).repeat_interleave(key.shape[1])
    scores = network.numerals(x, chords, steps, key.flatten(), network.numeral_layer())
    of_numeral = scores.log_softmax(1).gather(1, numeral.clamp(min=0).view(-1, 1)).view_as(key)
    readings = (of_key + of_numeral * (numeral >= 0)).masked_fill(~known, -1e4)
    distinct = torch.stack([known[:, 0], (key[:, 1] != key[:, 0]) & (numeral[:, 1] >= 0)], 1)
    members = (tones[:, :1] >> torch.arange(12) & 1).float()
    binary = functional.binary_cross_entropy_with_logits
    losses = (
        -readings.masked_fill(~distinct, -1e4).logsumexp(1)
        + 0.3 * functional.cross_entropy(chords, chord[:, 0], ignore_index=-1, reduction="none")
        + 0.2 * binary(network.tone(x)[..., 0], members, reduction="none").sum(1)
        + binary(network.changes(x), change.float(), reduction="none")
    )
    torch.autograd.backward((losses * known[:, 0]).mean())

"""Train the ensembles on people's phrases and cadences."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from rameau import Model, PhraseLesson, RameauError, progress
from rameau_plugins.arrays import Array, stack_networks, unstack_networks
from rameau_plugins.optimiser import fit, learning_rates, set_up_torch
from rameau_plugins.phrases.network import (
    CADENCE,
    CLOSE,
    OFF_BEAT,
    OPEN,
    TYPES,
    Ensemble,
    Kind,
    Rows,
    arrays_of,
)
from rameau_plugins.phrases.rows import with_closes
from rameau_plugins.phrases.training.examples import (
    BATCH,
    CHANGE,
    DEGREE,
    INVERSION,
    Example,
    batches,
    beat_examples,
    melody_examples,
)
from rameau_plugins.phrases.training.network import Network

_FROM_SCRATCH = 0.01, 0.3  # The learning rate and the weight decay.
_FINE_TUNING = 0.001, 0.0
_MIN_UPDATES = 40
_FEWER = 2  # Networks for melodies and for marked phrases, which are easier.
_EVENTS = {CADENCE: 1, CLOSE: 1, OPEN: 0.5, OFF_BEAT: 0.3, CHANGE: 0.1}  # Weights in the loss.
_CLASSES = (TYPES, 0.7), (DEGREE, 0.1), (INVERSION, 0.1)


def train(
    start: Model | None, lessons: Sequence[PhraseLesson], options: Mapping[str, Any]
) -> dict[str, Array]:
    """Return a model's arrays. In fine-tuning, an ensemble with no examples stays as it was.

    The networks that are told where phrases end come first. They supply the cadences of the pieces
    that have only phrase labels, from which the main networks then learn too.
    """
    beats: list[Example] = []
    melodies: list[Example] = []
    for lesson in progress(lessons, "Preparing"):
        beats += beat_examples(lesson)
        melodies += melody_examples(lesson)
    if not (beats or melodies):
        hint = "give them sheets of Roman numerals, or an analyzer that finds those"
        raise RameauError("the pieces have neither Roman numerals nor a lone melody", hint=hint)
    set_up_torch(options["seed"])
    rng, few = np.random.default_rng(options["seed"]), min(_FEWER, options["networks"])
    learn = partial(_ensemble, start, options["passes"], rng)
    labelled = [_with_closes(example) for example in beats if example.has_cadences]
    ensembles = {"marked": learn("marked", labelled, few)}
    if ensembles["marked"]:
        teacher = Ensemble(ensembles["marked"])
        for example in (example for example in beats if not example.has_cadences):
            _supply_cadences(teacher, example)
    ensembles["beats"] = learn("beats", beats, options["networks"])
    ensembles["melody"] = learn("melody", melodies, few)
    return {f"{kind}.{name}": x for kind, arrays in ensembles.items() for name, x in arrays.items()}


def _with_closes(example: Example) -> Example:
    rows = (Rows(view, example.time) for view in example.views)
    views = [with_closes(x, example.targets[:, CLOSE]).features.astype(np.float16) for x in rows]
    return example._replace(views=views)


def _supply_cadences(teacher: Ensemble, example: Example) -> None:
    """Fill in an example's cadences. Each type's target is its probability with the cadence's."""
    rows = with_closes(Rows(example.views[0], example.time), example.targets[:, CLOSE])
    probs = teacher.run(rows).probs
    example.targets[:, CADENCE] = probs[:, CADENCE]
    example.targets[:, TYPES] = probs[:, TYPES] * probs[:, CADENCE, None]


def _ensemble(
    start: Model | None,
    passes: int,
    rng: np.random.Generator,
    kind: Kind,
    examples: Sequence[Example],
    count: int,
) -> dict[str, Array]:
    """Return the stacked weights of so many networks, or of those that `start` has of the kind."""
    known = arrays_of(start, kind) if start else {}
    if not examples:
        return known
    rows = sum(len(example.time) for example in examples if not example.rebarred)
    updates = max(_MIN_UPDATES, passes * rows // BATCH)
    rate, decay = _FINE_TUNING if known else _FROM_SCRATCH
    initial, stream = unstack_networks(known) or [{}] * count, batches(examples, rng)
    trained = []
    for number, weights in enumerate(initial, 1):
        network = Network(examples[0].views[0].shape[1])
        if weights:
            network.load_state_dict({name: torch.tensor(x) for name, x in weights.items()})
        title = f"Training network {number} of {len(initial)} ({kind})"
        rates = progress(learning_rates(rate, updates), title)
        fit(network, partial(_backpropagate, network, stream), rates, decay, 2.0, ("output",))
        trained.append({name: x.numpy() for name, x in network.state_dict().items()})
    return stack_networks(trained)


def _backpropagate(network: Network, stream: Iterator[tuple[Rows, Array]]) -> None:
    """Add the gradient of the loss on the next batch, leaving out the unknown targets."""
    rows, wanted = next(stream)
    scores, targets = network(rows), torch.from_numpy(wanted)
    known, targets, events = ~targets.isnan(), targets.nan_to_num(), list(_EVENTS)
    weights = known[:, events] * torch.tensor(list(_EVENTS.values()))
    loss = functional.binary_cross_entropy_with_logits(
        scores[:, events], targets[:, events], weights, reduction="sum"
    )
    for classes, weight in _CLASSES:
        loss = loss - weight * (scores[:, classes].log_softmax(1) * targets[:, classes]).sum()
    torch.autograd.backward(10 * loss / len(scores))

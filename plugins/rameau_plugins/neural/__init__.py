"""The default analyzer: a neural network that runs in NumPy. Only training needs PyTorch."""

from functools import partial
from pathlib import Path

from rameau import Analyzer, Label, Model, Option, Piece, hookimpl
from rameau_plugins.deferred import with_torch

_OPTIONS = {
    "passes": Option(14, "How often each network is shown each step, on average", range(1, 1001)),
    "networks": Option(3, "How many are trained, unless it is fine-tuned", range(1, 11)),
}


def analyze(piece: Piece, model: Model) -> list[Label]:
    """Keys and full Roman numerals for any tonal texture, each with its confidence."""
    from rameau_plugins.neural.labelling import labels

    return labels(piece, model)


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    model = Path(__file__).with_name("default.npz")
    train = with_torch(__name__, "training.course", "trained")
    return [
        Analyzer(
            "default",
            analyze,
            train=partial(train, None),
            fine_tune=train,
            model=model,
            options=_OPTIONS,
        )
    ]

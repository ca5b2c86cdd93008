"""The default analyzer: a neural network that runs in NumPy. Only training needs PyTorch."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rameau import Analysis, Analyzer, Label, Model, Option, Piece, RameauError, hookimpl

_OPTIONS = {
    "passes": Option(14, "How often each network is shown each step, on average", range(1, 1001)),
    "networks": Option(3, "How many are trained, unless it is fine-tuned", range(1, 11)),
}


def analyze(piece: Piece, model: Model) -> list[Label]:
    """Keys and full Roman numerals for any tonal texture, each with its confidence."""
    from rameau_plugins.neural.labelling import labels

    return labels(piece, model)


def train(
    start: Model | None, sheets: Sequence[Analysis], options: Mapping[str, Any]
) -> dict[str, Any]:
    if not find_spec("torch"):
        hint = 'in a clone of Rameau, run pip install ".[train]"; the CPU build is enough'
        raise RameauError("training the default analyzer needs PyTorch", hint=hint)
    from rameau_plugins.neural.training.course import trained

    return trained(start, sheets, options)


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    model = Path(__file__).with_name("default.npz")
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

"""The default analyzer: a neural network that runs in ONNX Runtime. Only training needs PyTorch."""

from functools import partial
from pathlib import Path

from rameau import Analyzer, Option, hookimpl, lazy

_OPTIONS = {
    "convention": Option(
        "romantext",
        "Whose habits it follows, mainly in keys",
        ("romantext", "dcml"),
        in_training=False,
    ),
    "passes": Option(14, "How often each network is shown each step, on average", range(1, 1001)),
    "networks": Option(3, "How many are trained, unless it is fine-tuned", range(1, 11)),
}


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    with_torch = lazy("rameau_plugins.arrays:call_with_torch")
    train = partial(with_torch, f"{__name__}.training.train:train")
    analyzer = Analyzer(
        "default",
        lazy(f"{__name__}.labelling:analyze"),
        version=2,
        train=partial(train, None),
        fine_tune=train,
        model=Path(__file__).with_name("default.npz"),
        options=_OPTIONS,
        description="Keys and full Roman numerals for any tonal texture, each with its confidence.",
    )
    return [analyzer]

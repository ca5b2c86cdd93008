"""The default analyzer of phrases and cadences: neural networks that run in NumPy."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rameau import Analyzer, Option, hookimpl, lazy

if TYPE_CHECKING:
    from rameau import Analysis, Lines, Model, Phrases, Piece

_OPTIONS = {
    "passes": Option(7, "How often each network is shown each beat, on average", range(1, 1001)),
    "networks": Option(5, "How many find phrases in chords, unless it is fine-tuned", range(1, 11)),
}


def phrases(
    piece: Piece, model: Model, lines: Lines, analysis: Analysis, marked: Phrases
) -> Phrases:
    """Phrases, and cadences with their type and confidence, learnt from experts' labels."""
    from rameau_plugins.phrases.finding import find_phrases

    return find_phrases(model, lines, analysis, marked)


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    train = partial(
        lazy("rameau_plugins.arrays:call_with_torch"), f"{__name__}.training.train:train"
    )
    analyzer = Analyzer(
        "default",
        phrases,
        layer="phrases",
        train=partial(train, None),
        fine_tune=train,
        model=Path(__file__).with_name("default.npz"),
        options=_OPTIONS,
    )
    return [analyzer]

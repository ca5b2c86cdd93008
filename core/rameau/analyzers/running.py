"""Running and training a configured analyzer, and checking what it returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from inspect import signature
from operator import index
from typing import Any

from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.analyzers.examples import AnyExample, Example, examples_in
from rameau.base.problems import UsageError, collecting, counted
from rameau.inputs.loading import LoadedScore
from rameau.inputs.selection import select
from rameau.model.analysis import Analysis
from rameau.model.label import Label
from rameau.model.layers import Lines, Phrase, Phrases, Roles
from rameau.model.melody import Melody
from rameau.model.near_duplicates import Sketch
from rameau.model.piece import Piece
from rameau.model.tree import Join, Tree
from rameau.plugin.extensions import layer_parameters
from rameau.plugin.registry import plugin_errors
from rameau.plugin.trained import Model

FIRST_EXAMPLES = "chorales:1-20"
"""What an analyzer that comes with no model learns from when it is first used."""


def model_in_use(configured: ConfiguredAnalyzer) -> Model | None:
    """Return the model that an analyzer runs with, if it uses one."""
    if model := configured.model or configured.default_model:
        return model
    return _default_model(configured) if configured.analyzer.item.train else None


def with_model_loaded(configured: ConfiguredAnalyzer) -> ConfiguredAnalyzer:
    """Return a copy with its default model loaded, so that no worker loads or trains one."""
    if configured.model:
        return configured
    return replace(configured, default_model=model_in_use(configured))


def learn(configured: ConfiguredAnalyzer, examples: Sequence[AnyExample], seed: int = 0) -> Model:
    """Return a model that is trained on the examples."""
    analyzer, train = configured.analyzer.item, configured.check_trainable()
    settings = {"seed": seed} | configured.settings
    options = {name: x for name, x in settings.items() if name not in configured.run_settings}
    sheets: list[object] = []
    for example in examples:
        sheets += example.sheets.values() if isinstance(example, Example) else [example]
    known = configured.model.pieces if configured.model else ()
    pieces = dict.fromkeys([*known, *(Sketch.of(example.piece) for example in examples)])
    with plugin_errors(configured.analyzer):
        arrays = _checked_arrays(train(sheets, dict(options)))
    return Model(analyzer.name, analyzer.task, analyzer.version, options, (*pieces,), arrays)


def harmony_by(
    configured: ConfiguredAnalyzer, piece: Piece, layers: Mapping[str, object], finished: bool
) -> Analysis:
    """Return the piece's harmony, with `Analyzer.finish` applied if `finished`."""
    finish = configured.analyzer.item.finish
    with plugin_errors(configured.analyzer):
        found = _call(configured, piece, layers) if piece.segments else []
        labels = list(found) if isinstance(found, Iterable) else [found]
        if not all(isinstance(label, Label | None) for label in labels):
            raise TypeError("it must return a Label or None for each segment, or name its layer=")
        if len(labels) != len(piece.segments):
            segments = counted(len(piece.segments), "segment")
            raise ValueError(f"it gave {counted(len(labels), 'label')} for {segments}")
        if finished and labels and finish:
            labels = list(finish(labels, piece))
        return Analysis.of_segments(piece, configured.name, labels)


def joins_by(
    configured: ConfiguredAnalyzer, melody: Melody, layers: Mapping[str, object]
) -> tuple[Join, ...]:
    """Return the joins of a melody's tree."""
    with plugin_errors(configured.analyzer):
        found = _call(configured, melody, layers) if len(melody.notes) > 1 else []
        joins = tuple(Join(*map(index, join)) for join in found)
        if not Tree(melody, configured.name, joins).is_nested:
            raise ValueError("it must join neighbours, from the bottom up, until one is left")
    return joins


def phrases_by(
    configured: ConfiguredAnalyzer, piece: Piece, marked: Phrases, layers: Mapping[str, object]
) -> Phrases:
    """Return an analyzer's phrases or, if some are `marked`, those with the cadences it finds."""
    taken = layer_parameters(configured.analyzer.item.analyze)
    given = {name: layers.get(name, marked) for name in taken}
    with plugin_errors(configured.analyzer):
        found = _call(configured, piece, given) if piece.notes else ()
        source = marked[0].source if marked else configured.name
        return Phrases(_signed(phrase, source, configured.name) for phrase in found)


def layer_by(configured: ConfiguredAnalyzer, piece: Piece, layers: Mapping[str, object]) -> Any:
    """Return an analyzer's lines or roles."""
    with plugin_errors(configured.analyzer):
        value, kind = (
            _call(configured, piece, layers),
            Lines if configured.layer == "lines" else Roles,
        )
        if not isinstance(value, Lines | Roles) or type(value) is not kind:
            given = type(value).__name__
            raise TypeError(f"it must return {kind.__name__}(piece, …), not {given}")
        if value.piece is not piece and (kind is Lines or value.piece is not piece.in_parts):
            raise ValueError(f"its {kind.__name__} must be of the piece that it was given")
        return value


def _call(
    configured: ConfiguredAnalyzer, music: Piece | Melody, layers: Mapping[str, object]
) -> Any:
    """Return the result of `analyze`, called with its layers and its model or options."""
    analyze, model = configured.analyzer.item.analyze, model_in_use(configured)
    extra, keywords = model or configured.settings, configured.run_settings if model else {}
    if not extra:
        return analyze(music, **layers)
    if not layers:
        return analyze(music, extra, **keywords)
    name = [name for name in signature(analyze).parameters if name not in layers][1]
    return analyze(music, **layers, **{name: extra}, **keywords)


def _signed(phrase: object, source: str, analyzer: str) -> Phrase:
    """Return an analyzer's phrase with a source, and with its name as that of the cadences."""
    if not isinstance(phrase, Phrase):
        raise TypeError("it must return a Phrase for each phrase")
    cadence = phrase.cadence and phrase.cadence._replace(source=analyzer)
    others = tuple(other._replace(source=analyzer) for other in phrase.other_cadences)
    return phrase._replace(cadence=cadence, other_cadences=others, source=source)


@cache
def _default_model(configured: ConfiguredAnalyzer) -> Model:
    analyzer = configured.analyzer.item
    if analyzer.model:
        return Model.load(analyzer.model)
    if analyzer.task in ("trees", "phrases"):
        hint = f"make one with `rameau train {analyzer.name}`, and give it with --model"
        raise UsageError(f"{analyzer.name} comes with no model", hint=hint)
    with collecting():  # The flaws of these sheets are nothing that the user asked about.
        scores = map(LoadedScore, select([FIRST_EXAMPLES]))
        examples = [example for score in scores for example in examples_in(analyzer.task, score)]
    return learn(configured, examples)


def _checked_arrays(learnt: object) -> dict[str, Any]:
    import numpy as np

    if not isinstance(learnt, Mapping) or "metadata" in learnt:
        raise TypeError('train must return arrays by name, with none called "metadata"')
    arrays = {str(name): np.asarray(value) for name, value in learnt.items()}
    if any(array.dtype.hasobject for array in arrays.values()):
        raise TypeError("train must return arrays of numbers or of text, and no other objects")
    return arrays

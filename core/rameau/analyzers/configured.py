"""An analyzer with its options and its model: something that can be trained and run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from inspect import signature
from operator import index
from typing import Any

from rameau.analyzers.examples import AnyExample, Example, examples_in
from rameau.base.options import Setting
from rameau.base.problems import UsageError, collecting, counted
from rameau.cache.digests import digest, of_core, of_extension
from rameau.inputs.loading import LoadedScore
from rameau.inputs.selection import select
from rameau.model.analysis import Analysis
from rameau.model.label import Label
from rameau.model.layers import LAYER_TYPES, Layer, Lines, Phrase, Phrases, Roles
from rameau.model.melody import Melody
from rameau.model.near_duplicates import Sketch
from rameau.model.piece import Piece
from rameau.model.tree import Join, Tree
from rameau.plugin.extensions import Analyzer, Task, layer_parameters
from rameau.plugin.registry import Installed, plugin_errors
from rameau.plugin.trained import Model

FIRST_EXAMPLES = "chorales:1-20"
"""What an analyzer that comes with no model learns from when it is first used."""

_CONVENTION = "convention"
_USED_BY = {"harmony": "`rameau analyze`", "tree": "`rameau tree`"}


@dataclass(frozen=True)
class ConfiguredAnalyzer:
    analyzer: Installed[Analyzer]
    name: str
    """The name that results show."""
    options: tuple[tuple[str, Setting], ...] = ()
    model: Model | None = None
    """One that the user gave, or that was just trained."""
    implicit: bool = False
    """Whether it is used because no analyzer was named. A lone melody then gets no chords."""
    default_model: Model | None = field(default=None, compare=False)
    """The model that is used if none is given, once `with_model_loaded` has loaded it."""

    @property
    def task(self) -> Task:
        return self.analyzer.item.task

    @property
    def layer(self) -> Layer:
        return self.analyzer.item.layer

    @cached_property
    def needs(self) -> dict[str, Layer]:
        """The other layers that it takes, by the names of its parameters."""
        taken = layer_parameters(self.analyzer.item.analyze)
        if self.layer == "phrases":  # Its parameter of that type is given people's phrases.
            return {name: layer for name, layer in taken.items() if layer != "phrases"}
        return taken

    @property
    def settings(self) -> dict[str, Setting]:
        """The value of every option, given or default."""
        defaults = {name: option.default for name, option in self.analyzer.item.options.items()}
        return defaults | dict(self.options)

    @property
    def run_settings(self) -> dict[str, Setting]:
        """The settings that a trained analyzer takes when it is run, and not in training."""
        options = self.analyzer.item.options
        return {name: x for name, x in self.settings.items() if not options[name].in_training}

    def in_convention_of(self, sheet: Analysis) -> "ConfiguredAnalyzer":
        """Return the analyzer set to a sheet's convention, if it has that and was told no other."""
        option = self.analyzer.item.options.get(_CONVENTION)
        known = option and sheet.convention and option.parse(sheet.convention)
        if not known or _CONVENTION in dict(self.options):
            return self
        return replace(self, options=(*self.options, (_CONVENTION, sheet.convention)))

    @property
    def unsupervised(self) -> bool:
        test = self.analyzer.item.unsupervised
        return bool(test and test(self.settings))

    @property
    def variant(self) -> str:
        """The name under which its results are cached."""
        return f"{self.name} {self.analyzer.item.job} {bool(self.model)} {self.run_settings}"

    def key(self) -> str:
        """Return a hash of its code, its options and its model."""
        checksum = self.model.checksum if self.model else None
        return digest(of_core("analyzers"), of_extension(self.analyzer), self.options, checksum)

    def checked(self, layer: Layer = "harmony") -> "ConfiguredAnalyzer":
        """Return itself, or raise if it gives another layer or an option would be ignored."""
        analyzer = self.analyzer.item
        if layer != self.layer:
            gives = {"harmony": "labels", "tree": "time-span trees"}.get(self.layer, self.layer)
            hint = f"use it with {_USED_BY.get(self.layer, 'the --source of a query')}"
            raise UsageError(f"{self.name} gives {gives}", hint=hint)
        for_training = dict(self.options).keys() - self.run_settings.keys()
        if for_training and (self.model or analyzer.model):
            hint = f"make a model with `rameau train {self.name}`, or evaluate it with --folds"
            raise UsageError(f"the options of {analyzer.name} take effect in training", hint=hint)
        return self

    def with_model_loaded(self) -> "ConfiguredAnalyzer":
        """Return a copy with its default model loaded, so that no worker loads or trains one."""
        return self if self.model else replace(self, default_model=self.model_in_use())

    def model_in_use(self) -> Model | None:
        """Return the model that it runs with, if it uses one."""
        if model := self.model or self.default_model:
            return model
        return _default_model(self) if self.analyzer.item.train else None

    def check_trainable(self) -> Callable[..., object]:
        """Return the function that trains it, from nothing or onwards from its model."""
        analyzer = self.analyzer.item
        if not analyzer.train:
            hint = f"use it as it is: -a {analyzer.name}"
            raise UsageError(f"{analyzer.name} follows fixed rules, and learns nothing", hint=hint)
        if not self.model:
            return analyzer.train
        if not analyzer.fine_tune:
            hint = "train it afresh, on the old pieces together with the new"
            raise UsageError(f"{analyzer.name} cannot go on from a model", hint=hint)
        return partial(analyzer.fine_tune, self.model)

    def learn(self, examples: Sequence[AnyExample], seed: int = 0) -> Model:
        """Return a model that is trained on the examples."""
        analyzer, train = self.analyzer.item, self.check_trainable()
        settings = {"seed": seed} | self.settings
        options = {name: x for name, x in settings.items() if name not in self.run_settings}
        sheets: list[object] = []
        for example in examples:
            sheets += example.sheets.values() if isinstance(example, Example) else [example]
        known = self.model.pieces if self.model else ()
        pieces = dict.fromkeys([*known, *(Sketch.of(example.piece) for example in examples)])
        with plugin_errors(self.analyzer):
            arrays = _checked_arrays(train(sheets, dict(options)))
        return Model(analyzer.name, analyzer.task, analyzer.version, options, (*pieces,), arrays)

    def labels(self, piece: Piece, layers: Mapping[str, object], finished: bool) -> Analysis:
        """Return the piece's harmony, with `Analyzer.finish` applied if `finished`."""
        finish = self.analyzer.item.finish
        with plugin_errors(self.analyzer):
            found = self._call(piece, layers) if piece.segments else []
            labels = list(found) if isinstance(found, Iterable) else [found]
            if not all(isinstance(label, Label | None) for label in labels):
                raise TypeError(
                    "it must return a Label or None for each segment, or name its layer="
                )
            if len(labels) != len(piece.segments):
                segments = counted(len(piece.segments), "segment")
                raise ValueError(f"it gave {counted(len(labels), 'label')} for {segments}")
            if finished and labels and finish:
                labels = list(finish(labels, piece))
            return Analysis.of_segments(piece, self.name, labels)

    def joins(self, melody: Melody, layers: Mapping[str, object]) -> tuple[Join, ...]:
        """Return the joins of a melody's tree."""
        with plugin_errors(self.analyzer):
            found = self._call(melody, layers) if len(melody.notes) > 1 else []
            joins = tuple(Join(*map(index, join)) for join in found)
            if not Tree(melody, self.name, joins).is_nested:
                raise ValueError("it must join neighbours, from the bottom up, until one is left")
        return joins

    def phrases(self, piece: Piece, marked: Phrases, layers: Mapping[str, object]) -> Phrases:
        """Return its phrases or, if some are `marked`, those with the cadences that it finds."""
        taken = layer_parameters(self.analyzer.item.analyze)
        given = {name: layers.get(name, marked) for name in taken}
        with plugin_errors(self.analyzer):
            found = self._call(piece, given) if piece.notes else ()
            source = marked[0].source if marked else self.name
            return Phrases(_signed(phrase, source, self.name) for phrase in found)

    def value(self, piece: Piece, layers: Mapping[str, object]) -> Any:
        """Return its lines or roles."""
        with plugin_errors(self.analyzer):
            value, kind = self._call(piece, layers), LAYER_TYPES[self.layer]
            if not isinstance(value, Lines | Roles) or type(value) is not kind:
                given = type(value).__name__
                raise TypeError(f"it must return {kind.__name__}(piece, …), not {given}")
            if value.piece is not piece and (kind is Lines or value.piece is not piece.in_parts):
                raise ValueError(f"its {kind.__name__} must be of the piece that it was given")
            return value

    def _call(self, music: Piece | Melody, layers: Mapping[str, object]) -> Any:
        """Return the result of `analyze`, called with its layers and its model or options."""
        analyze, model = self.analyzer.item.analyze, self.model_in_use()
        extra, keywords = model or self.settings, self.run_settings if model else {}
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
    return configured.learn(examples)


def _checked_arrays(learnt: object) -> dict[str, Any]:
    import numpy as np

    if not isinstance(learnt, Mapping) or "metadata" in learnt:
        raise TypeError('train must return arrays by name, with none called "metadata"')
    arrays = {str(name): np.asarray(value) for name, value in learnt.items()}
    if any(array.dtype.hasobject for array in arrays.values()):
        raise TypeError("train must return arrays of numbers or of text, and no other objects")
    return arrays

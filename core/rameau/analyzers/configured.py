"""An analyzer with its options and its model. `running` trains and runs it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from rameau.base.options import Setting
from rameau.base.problems import UsageError
from rameau.cache.digests import digest, of_core, of_extension
from rameau.model.terms import Layer
from rameau.plugin.extensions import Analyzer, Task, layer_parameters
from rameau.plugin.registry import Installed

if TYPE_CHECKING:
    from rameau.model.analysis import Analysis
    from rameau.plugin.trained import Model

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

    def in_convention_of(self, sheet: Analysis) -> ConfiguredAnalyzer:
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

    def checked(self, layer: Layer = "harmony") -> ConfiguredAnalyzer:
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

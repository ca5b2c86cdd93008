"""Where each layer comes from: people's files, or an analyzer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from rameau.analyzers.choosing import DEFAULT_ANALYZER, GivenModel, choose, choose_one, configured
from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.base.problems import PluginError, UsageError
from rameau.cache.digests import digest, of_file
from rameau.inputs.input import Input
from rameau.inputs.sheet_files import SheetFile, sheet_key
from rameau.model.terms import SHEET, Layer, Style
from rameau.plugin.extensions import Analyzer, Task
from rameau.plugin.registry import registry

MODAL = "modal"
"""The default analyzer of phrases in modal polyphony."""

_RULE_LAYERS: tuple[Layer, ...] = "lines", "roles", "phrases"


@dataclass(frozen=True)
class Sources:
    """By default, a piece's sheet if it fits, and else the default analyzer of each layer."""

    chosen: tuple[ConfiguredAnalyzer, ...] = ()
    """The analyzers that stand in for the default ones, at most one for each layer."""
    sheets: Literal["first", "only", "never"] = "first"
    analysts_trees: bool = False
    style: Style | None = None
    """The style of every piece, if it is not to be told from each."""

    @staticmethod
    def named(
        names: str | Sequence[str] | None = None,
        model: GivenModel | None = None,
        task: Task | None = None,
        trees: GivenModel | None = None,
    ) -> "Sources":
        """Return the sources of `--source`, `--model`, `--task` and `--trees`.

        A name stands for every layer that has an analyzer of that name, but for trees only if no
        other has. The remaining layers keep their defaults. Beside `sheet`, `default` stands for
        the phrases.
        """
        listed = list(dict.fromkeys([names] if isinstance(names, str) else names or ()))
        chosen: list[ConfiguredAnalyzer] = []
        for name in listed:
            if name == DEFAULT_ANALYZER and SHEET in listed:
                chosen.append(_default("phrases"))
            elif name != SHEET:
                chosen += _analyzers_called(name, task)
        if model:
            chosen = _with_model(chosen, model, task, SHEET in listed)
        if trees and trees != SHEET:
            chosen.append(choose_one(trees, None, "tree"))
        layers = [analyzer.checked(analyzer.layer).layer for analyzer in chosen]
        if SHEET in listed:
            layers.append("harmony")
        if trees == SHEET:
            layers.append("tree")
        if repeated := [layer for layer in layers if layers.count(layer) > 1]:
            message = f"two sources are named for the {repeated[0]}"
            raise UsageError(message, hint="leave out one of them")
        if SHEET in listed:
            return Sources(tuple(chosen), "only", trees == SHEET)
        return Sources(tuple(chosen), "never" if "harmony" in layers else "first", trees == SHEET)

    def analyzer(self, layer: Layer) -> ConfiguredAnalyzer | None:
        """Return a layer's analyzer, or `None` if only people's files are wanted."""
        if layer == "harmony" and self.sheets == "only":
            return None
        if layer == "tree" and self.analysts_trees:
            return None
        return next((a for a in self.chosen if a.layer == layer), None) or _default(layer)

    def modal_analyzer(self) -> ConfiguredAnalyzer | None:
        """Return the analyzer of phrases in modal polyphony, unless one is named for all music."""
        return _modal() if self.analyzer("phrases") == _default("phrases") else None

    def names_trees(self) -> bool:
        return self.analysts_trees or any(analyzer.layer == "tree" for analyzer in self.chosen)

    @property
    def takes_marked_phrases(self) -> bool:
        """Whether people's phrases and cadences come before the analyzer's."""
        return self.sheets != "never" and all(a.layer != "phrases" for a in self.chosen)

    def name(self, layer: Layer) -> str:
        analyzer = self.analyzer(layer)
        return analyzer.name if analyzer else SHEET

    def with_harmony(self, other: "Sources") -> "Sources":
        """Return these sources with the harmony of others."""
        kept = [a for a in self.chosen if a.layer != "harmony"]
        kept += [a for a in other.chosen if a.layer == "harmony"]
        return replace(self, chosen=tuple(kept), sheets=other.sheets)

    def for_comparing(self) -> "Sources":
        """Return sources that never fall back on the sheet: it would be compared with itself."""
        if self.sheets != "first":
            return self
        return self.with_harmony(Sources.named(DEFAULT_ANALYZER))

    def needed_by(self, analyzer: ConfiguredAnalyzer) -> set[Layer]:
        """Return the layers that an analyzer takes, or may use through `in_parts` and `role`."""
        needed = set(analyzer.needs.values())
        if analyzer.layer in ("roles", "phrases"):
            needed.add("lines")
        if analyzer.layer in ("phrases", "tree") and "harmony" in needed:
            needed.add("roles")
        return needed

    def needs(self, layers: Iterable[Layer], inside: tuple[Layer, ...] = ()) -> set[Layer]:
        """Return these layers and all that their analyzers need."""
        found: set[Layer] = set()
        for layer in layers:
            if layer in inside:
                message = f"the analyzers of {' and '.join(inside)} need each other"
                raise PluginError(message, hint="one of them must do without the other")
            found.add(layer)
            if analyzer := self.analyzer(layer):
                found |= self.needs(self.needed_by(analyzer), (*inside, layer))
        return found

    def variant(self, layers: Iterable[Layer], item: Input | None) -> str:
        """Return the name under which results from these layers and sources are cached."""
        parts: list[str] = [self.style] if self.style else []
        for layer in sorted(self.needs(layers)):
            analyzer = self.analyzer(layer)
            parts.append(f"{analyzer.variant} {analyzer.implicit}" if analyzer else SHEET)
            if layer == "harmony" and self.sheets != "never":
                parts.append(f"{SHEET} {not item or item.uses_own_labels}")
        return ", ".join(parts)

    def key(self, layers: Iterable[Layer], item: Input | None) -> str:
        """Return a hash of the code and the files that some layers depend on, besides the score."""
        needed = sorted(self.needs(layers))
        parts = [analyzer.key() for analyzer in map(self.analyzer, needed) if analyzer]
        if "harmony" in needed:
            parts += map(sheet_key, self._sheets(item))
        if "phrases" in needed and (modal := self.modal_analyzer()):
            parts.append(modal.key())
        if "tree" in needed:  # The default analyzer of harmony gives a key to a melody with none.
            parts += [_default("harmony").key(), *map(of_file, item.trees if item else ())]
        return digest(parts)

    def _sheets(self, item: Input | None) -> tuple[SheetFile, ...]:
        return item.sheets if item and self.sheets != "never" else ()


def _with_model(
    chosen: Sequence[ConfiguredAnalyzer], model: GivenModel, task: Task | None, sheets: bool
) -> list[ConfiguredAnalyzer]:
    """Return some analyzers with the one that made a model, which they may already name."""
    [trained] = choose([], [model], task)
    if trained.layer == "phrases":
        return [*(a for a in chosen if a.analyzer != trained.analyzer), trained]
    if sheets:
        raise UsageError("a sheet takes no model", hint="leave out one of the two")
    labelling = [a.name for a in chosen if a.layer not in _RULE_LAYERS]
    return [a for a in chosen if a.layer in _RULE_LAYERS] + choose(labelling, [model], task)


def _analyzers_called(name: str, task: Task | None) -> list[ConfiguredAnalyzer]:
    """Return the analyzers with a name: of lines, roles, phrases, and harmony or trees."""
    plain = name.partition(":")[0].strip()
    jobs = {a.item.job for a in registry().all(Analyzer) if a.item.name == plain}
    # The default of those layers is left unnamed, so that it can stand beside another analyzer.
    layers = [layer for layer in _RULE_LAYERS if layer in jobs and plain != DEFAULT_ANALYZER]
    found = [configured(name, layer) for layer in layers]
    return found if found and jobs <= set(_RULE_LAYERS) else found + choose([name], task=task)


@cache
def _default(layer: Layer) -> ConfiguredAnalyzer:
    job = {"harmony": "functional", "tree": "trees"}.get(layer, layer)
    return replace(configured(DEFAULT_ANALYZER, job), implicit=layer == "harmony")


@cache
def _modal() -> ConfiguredAnalyzer:
    return configured(MODAL, "phrases")

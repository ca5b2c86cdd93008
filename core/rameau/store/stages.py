"""The steps whose rows are cached. Each is computed only for the commands that need it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from rameau.analyzers.sources import Sources
from rameau.base.options import Setting
from rameau.cache.digests import digest, of_core, of_extension
from rameau.inputs.input import Input
from rameau.model.terms import Layer
from rameau.plugin.extensions import Query
from rameau.plugin.registry import Installed
from rameau.store.schema import LINE_COLUMNS, TOP_DEGREE

if TYPE_CHECKING:
    from rameau.store.filters import FilterShape

Payload = dict[str, str]
"""For each stored table, a unit's rows as one JSON list of columns, which DuckDB loads in bulk."""


@dataclass(frozen=True, repr=False)
class Stage:
    """A step that turns each piece of a file into rows. `computing` has the code of each."""

    @property
    def layers(self) -> Collection[Layer]:
        """The layers that its rows are made from."""
        return ()

    @property
    def lacking(self) -> Collection[str]:
        """The columns of its table that it leaves empty."""
        return ()

    def variant(self, item: Input) -> str:
        """Return the name that distinguishes this stage's rows from others for the same file."""
        return type(self).__name__

    def depends_on(self, item: Input) -> list[str]:
        """Return hashes of what the rows depend on, besides the score and its reader."""
        return []


class Reading(Stage):
    """Which pieces a file holds, and what is wrong with it. Every command needs this."""


class Passages(Stage):
    """Hashes for matching a MIDI file to its score. Only a command with both kinds needs them."""


class Segments(Stage):
    """The minimal segments."""


@dataclass(frozen=True, repr=False)
class _FromLayers(Stage):
    """A step whose rows are made from layers."""

    sources: Sources

    def variant(self, item: Input) -> str:
        return f"{super().variant(item)} {self.sources.variant(self.layers, item)}"

    def depends_on(self, item: Input) -> list[str]:
        sheets = item.sheets if "harmony" in self.sources.needs(self.layers) else ()
        return [self.sources.key(self.layers, item), *(str(sheet.path) for sheet in sheets)]


@dataclass(frozen=True, repr=False)
class Notes(_FromLayers):
    """The notes, with only those groups of columns that are asked for."""

    lined: bool
    analysed: bool

    @property
    def layers(self) -> set[Layer]:
        wanted: dict[Layer, bool] = {"lines": self.lined, "harmony": self.analysed}
        wanted["roles"] = self.lined and self.analysed
        return {layer for layer in wanted if wanted[layer]}

    @property
    def lacking(self) -> Collection[str]:
        return () if self.lined else LINE_COLUMNS

    def variant(self, item: Input) -> str:
        return f"{super().variant(item)} {self.lined} {self.analysed}"


class Labelling(_FromLayers):
    """Each piece's main key and the source of its labels."""

    layers = frozenset[Layer]({"harmony"})


class PhraseLabelling(Labelling):
    """For a question about phrases alone, in which modal polyphony needs no harmony."""

    layers = frozenset[Layer]({"harmony", "phrases"})


@dataclass(frozen=True, repr=False)
class Chords(_FromLayers):
    with_top_line: bool

    @property
    def layers(self) -> set[Layer]:
        return {"lines", "harmony"} if self.with_top_line else {"harmony"}

    @property
    def lacking(self) -> Collection[str]:
        return () if self.with_top_line else [TOP_DEGREE]

    def variant(self, item: Input) -> str:
        return f"{super().variant(item)} {self.with_top_line}"


class SegmentLabels(_FromLayers):
    layers = frozenset[Layer]({"harmony"})


class Phrasing(_FromLayers):
    """The notes of each phrase."""

    layers = frozenset[Layer]({"phrases"})


class Parsing(_FromLayers):
    layers = frozenset[Layer]({"lines", "tree"})


@dataclass(frozen=True, repr=False)
class Filtering(_FromLayers):
    query: Installed[Query]
    shape: FilterShape
    settings: tuple[tuple[str, Setting], ...]
    others: tuple[Labelling, ...]
    """One for each of `shape.other_sources`."""

    @property
    def layers(self) -> set[Layer]:
        """Any filter may use `piece.in_parts`, and one with an analysis `analysis.role`."""
        flags = (layer for name, layer in self.shape.flags.items() if dict(self.settings)[name])
        layers: set[Layer] = {"lines", *filter(None, self.shape.layers), *flags}
        return layers | {"roles"} if "harmony" in layers else layers

    def variant(self, item: Input) -> str:
        others = [stage.variant(item) for stage in self.others]
        return f"{self.query.item.name} {self.settings} {super().variant(item)} {others}"

    def depends_on(self, item: Input) -> list[str]:
        others = [part for stage in self.others for part in stage.depends_on(item)]
        return [of_extension(self.query), *super().depends_on(item), *others]


class Unit(NamedTuple):
    """The rows of one stage for one file. Its keys change with all that they depend on."""

    slot: str
    """Stays the same when the file or the code changes, so that new rows replace the old."""
    input_key: str
    stage_key: str


def stage_keys(inputs: Iterable[Input], stages: Sequence[Stage]) -> Iterator[list[str]]:
    """Yield for each input the key of each stage."""
    code = of_core("store", "evaluation", "analyzers")

    def keys(item: Input) -> list[str]:
        return [digest(code, stage.variant(item), stage.depends_on(item)) for stage in stages]

    shared: list[str] = []  # They are the same for all inputs with no sheet or tree.
    for item in inputs:
        if item.sheets or item.trees:
            yield keys(item)
        else:
            yield (shared := shared or keys(item))


def unit_slot(item: Input, stage: Stage) -> str:
    return digest(item.identity, stage.variant(item))

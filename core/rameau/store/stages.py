"""The steps whose rows are cached. Each is computed only for the commands that need it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from rameau.analyzers.layers import Layers, has_cadences
from rameau.analyzers.sources import Sources
from rameau.base.memory import collector_paused
from rameau.base.options import Setting
from rameau.base.problems import (
    LeftOut,
    PluginError,
    RameauError,
    UnreadableError,
    collecting,
    left_out,
    warn,
)
from rameau.base.watermark import is_automatic
from rameau.cache.digests import digest, of_core, of_extension
from rameau.inputs.input import Input
from rameau.inputs.loading import LoadedScore
from rameau.inputs.tunebooks import as_flaw
from rameau.model import duplicates
from rameau.model.layers import Layer, Line
from rameau.model.piece import Piece
from rameau.plugin.extensions import Query
from rameau.plugin.registry import Installed, plugin_errors
from rameau.store import rows
from rameau.store.filters import FilterShape
from rameau.store.json_text import json_text
from rameau.store.rows import Row
from rameau.store.schema import LINE_COLUMNS, TOP_DEGREE

_LABELLED = 1_000_000_000

Rows = Iterator[tuple[str, Iterable[Row]]]
Payload = dict[str, str]
"""For each stored table, a unit's rows as one JSON list of columns, which DuckDB loads in bulk."""
_Tables = dict[str, list[tuple[int, list[Row]]]]
"""For each stored table, the place in the file and the rows of each piece."""


class Stage(ABC):
    """A step that turns each piece of a file into rows."""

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

    @abstractmethod
    def rows(self, score: LoadedScore, piece: Piece) -> Rows: ...


def _detail(score: LoadedScore, piece: Piece) -> int:
    """Return the measure by which a copy is preferred. Labels outweigh any other marks."""
    labelled = bool(score.labels(piece, "numeral")) and not is_automatic(score.input.path)
    return duplicates.detail(piece) + (_LABELLED if labelled else 0)


@dataclass(frozen=True)
class Reading(Stage):
    """Which pieces a file holds, and what is wrong with it. Every command needs this."""

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        yield "pieces", [rows.piece_row(piece)]
        yield "digests", [(duplicates.notes_digest(piece), _detail(score, piece))]
        yield "problems", map(rows.problem_row, piece.problems)


@dataclass(frozen=True)
class Passages(Stage):
    """Hashes for matching a MIDI file to its score. Only a command with both kinds needs them."""

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        passages = duplicates.played_passages(piece)
        tolerance, detail = duplicates.tolerances(piece, len(passages)), _detail(score, piece)
        played = score.input.is_performance
        attacks = duplicates.attacks_by_pitch(piece, played)
        if piece.notes:
            yield "passages", [(played, passages, *tolerance, attacks, detail)]


@dataclass(frozen=True)
class Segments(Stage):
    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        yield "segments", rows.segment_rows(piece)


@dataclass(frozen=True)
class _FromLayers(Stage):
    """A step whose rows are made from layers."""

    sources: Sources

    def variant(self, item: Input) -> str:
        return f"{super().variant(item)} {self.sources.variant(self.layers, item)}"

    def depends_on(self, item: Input) -> list[str]:
        sheets = item.sheets if "harmony" in self.sources.needs(self.layers) else ()
        return [self.sources.key(self.layers, item), *(str(sheet.path) for sheet in sheets)]


@dataclass(frozen=True)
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

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        layers = Layers(piece, self.sources, score)
        analysis = layers.harmony() if self.analysed else None
        lines = layers["lines"] if self.lined else None
        if self.analysed:
            roles = layers["roles"] if analysis and lines else None
            yield "notes_analysed", rows.analysed_note_rows(piece, lines, analysis, roles)
        else:
            yield "notes", rows.note_rows(piece, lines)


@dataclass(frozen=True)
class Labelling(_FromLayers):
    """Each piece's main key and the source of its labels."""

    layers = frozenset[Layer]({"harmony"})

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        layers = Layers(piece, self.sources, score)
        analysis, sheet = layers.harmony(), layers.sheet()
        fit = sheet.fit if sheet else None
        yield "pieces_analysed", [rows.analysed_piece_row(piece, analysis, fit)]


@dataclass(frozen=True)
class PhraseLabelling(Labelling):
    """For a question about phrases alone, in which modal polyphony needs no harmony."""

    layers = frozenset[Layer]({"harmony", "phrases"})

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        layers = Layers(piece, self.sources, score)
        if (modal := layers.modal_analyzer()) and not has_cadences(layers.peoples_phrases()):
            yield "pieces_analysed", [(*rows.piece_row(piece), None, None, modal.name, None)]
        else:
            yield from super().rows(score, piece)


@dataclass(frozen=True)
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

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        layers = Layers(piece, self.sources, score)
        if analysis := layers.harmony():
            top = layers["lines"].top if self.with_top_line else Line()
            yield "chords", rows.chord_rows(analysis, top)


@dataclass(frozen=True)
class SegmentLabels(_FromLayers):
    layers = frozenset[Layer]({"harmony"})

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        if analysis := Layers(piece, self.sources, score).harmony():
            yield "labels", rows.label_rows(analysis)


@dataclass(frozen=True)
class Phrasing(_FromLayers):
    """The notes of each phrase."""

    layers = frozenset[Layer]({"phrases"})

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        with suppress(LeftOut):  # Without the sheet that is demanded, its notes have no phrase.
            phrases = Layers(piece, self.sources, score)["phrases"]
            yield "phrase_notes", rows.phrase_note_rows(piece, phrases)


@dataclass(frozen=True)
class Parsing(_FromLayers):
    layers = frozenset[Layer]({"lines", "tree"})

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        yield "tree_nodes", rows.tree_rows(Layers(piece, self.sources, score).tree())


@dataclass(frozen=True)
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

    def rows(self, score: LoadedScore, piece: Piece) -> Rows:
        options: dict[str, object] = dict(self.settings)
        for name, other in zip(self.shape.other_sources, self.others, strict=True):
            options[name] = Layers(piece, other.sources, score).harmony()
            if not options[name]:
                raise LeftOut("no sheet fits it", hint="name an analyzer in the sheet's place")
        layers = Layers(piece, self.sources, score)
        with layers.in_use(), plugin_errors(self.query):
            hits = list(self.shape.rows(layers, options))
        yield "hits", hits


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


def compute(stages: Sequence[Stage], score: LoadedScore) -> list[Payload | None]:
    """Return the rows of each stage, or `None` for one that failed and should be retried.

    A file that its reader refuses has no rows but its error, and stays refused until it changes.
    """
    try:
        pieces = score.numbered
    except (PluginError, UnreadableError):
        raise
    except RameauError as error:
        refusal = _payload({"problems": [(1, [rows.problem_row(error.problem)])]})
        return [refusal if isinstance(stage, Reading) else {} for stage in stages]
    with collector_paused():
        return [_compute(stage, score, pieces) for stage in stages]


def _compute(stage: Stage, score: LoadedScore, pieces: dict[int, Piece]) -> Payload | None:
    tables: _Tables = defaultdict(list)
    if isinstance(stage, Reading):
        for index, refusal in score.refused.items():
            problem = as_flaw(refusal) if score.input.member else refusal
            tables["problems"].append((index, [rows.problem_row(problem)]))
    for index, piece in pieces.items():
        try:
            with collecting() as problems:
                results = [(table, list(found)) for table, found in stage.rows(score, piece)]
        except LeftOut as lack:
            results = []
            problems.append(left_out(lack.problem.message, lack.problem.hint))
        except RameauError as error:
            warn(replace(error.problem, piece=piece.name))
            return None
        distinct = dict.fromkeys(replace(problem, piece=None) for problem in problems)
        results.append(("problems", list(map(rows.problem_row, distinct))))
        for table, found in results:
            if found:
                tables[table].append((index, found))
    return _payload(tables)


def _payload(tables: _Tables) -> Payload:
    payload = {}
    for table, by_piece in tables.items():
        scores, numbers, found = list[int](), list[int](), list[Row]()
        for index, its_rows in by_piece:
            scores += [index] * len(its_rows)
            numbers += range(1, len(its_rows) + 1)
            found += its_rows
        # DuckDB fills up a column that is too short with NULL.
        columns = (
            c if c[0] is not None or c.count(None) < len(c) else ()
            for c in zip(*found, strict=True)
        )
        payload[table] = json_text(dict(enumerate([scores, numbers, *columns])))
    return payload

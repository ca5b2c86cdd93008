"""The layers of one piece: each is computed once, stored, and read back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.analyzers.marked_phrases import labelled_phrases, marked_phrases, marked_spans
from rameau.analyzers.melodies import declared_keys, is_lone_melody, likeliest_key, voice_line
from rameau.analyzers.running import harmony_by, joins_by, layer_by, phrases_by
from rameau.analyzers.sources import Sources
from rameau.analyzers.style import style_of
from rameau.base.lazy import lazy
from rameau.base.problems import LeftOut, Place, Problem, RameauError, collecting
from rameau.cache.digests import digest
from rameau.inputs.loading import LoadedScore, cached, report
from rameau.inputs.tree_files import WHERE_TREES_GO
from rameau.model.analysis import Analysis
from rameau.model.draft import NO_CADENCES
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.layers import Phrases
from rameau.model.melody import Melody
from rameau.model.note import Note
from rameau.model.piece import Piece, provider
from rameau.model.sheet import OPEN, Sheet
from rameau.model.terms import DECLARED, Layer, Style
from rameau.model.tree import Tree

T = TypeVar("T")

read_groups = lazy("rameau.formats.sheets.gttm:read_groups")
read_tree = lazy("rameau.formats.sheets.gttm:read_tree")


class Layers:
    """A piece's layers from some sources. Without its `score`, it has no sheet and no trees."""

    def __init__(
        self, piece: Piece, sources: Sources | None = None, score: LoadedScore | None = None
    ) -> None:
        self.piece, self.sources, self.score = piece, sources or Sources(), score
        self._harmony: Analysis | None = None

    def __getitem__(self, layer: Layer) -> Any:
        """Return a layer and report its problems. Raise `LeftOut` if a sheet or tree is missing."""
        if layer == "tree":
            return self.tree()
        if layer == "phrases":
            return self.phrases()
        if layer != "harmony":
            analyzer = self.sources.analyzer(layer)
            assert analyzer
            return self._run(analyzer, "", partial(layer_by, analyzer, self.piece))
        if analysis := self.harmony():
            return analysis
        raise LeftOut("no sheet fits it", hint="leave out --source sheet to analyse it")

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Make `piece.in_parts`, `piece.style` and `analysis.role` follow these sources."""
        outer = provider.set(self._provide)
        try:
            yield
        finally:
            provider.reset(outer)

    def sheet(self) -> Sheet | None:
        """Return the first sheet that fits. In place of an analyzer it must be whole, with keys."""
        if not self.score or self.sources.sheets == "never":
            return None
        for file in self.score.sheet_files(self.piece):
            sheet = self.score.sheet(file, self.piece)
            if sheet.analysis and self.sources.sheets == "only":
                return sheet
            if sheet.analysis and not sheet.analysis.key:
                message = "the sheet names chords but no keys, so the analyzer is used"
                report(self.piece, Problem(message, hint="--source sheet uses the sheet"))
            elif sheet.analysis and sheet.complete:
                return sheet
        return None

    def harmony(self) -> Analysis | None:
        """Return the analysis, or `None` where a sheet is demanded and none fits."""
        sheet, analyzer = self.sheet(), self.sources.analyzer("harmony")
        if sheet:
            self._harmony = sheet.analysis
        elif analyzer:
            self._harmony = self.labels(analyzer)
        return self._harmony

    def labels(self, analyzer: ConfiguredAnalyzer, finished: bool = True) -> Analysis:
        """Return one analyzer's harmony; see `Analyzer.finish`."""
        if analyzer.implicit and is_lone_melody(self.piece):
            return self._memoized("keys", partial(self._keys_alone, analyzer))
        finished = finished or not analyzer.analyzer.item.finish
        compute = partial(harmony_by, analyzer, self.piece, finished=finished)
        return self._run(analyzer, str(finished), compute)

    def melody(self, voice: str | None = None, grouping: Path | None = None) -> Melody:
        """Return the top line, or a voice by its name or its number, with the key of each note."""
        piece = self.piece
        if not piece.notes:
            place = Place(piece.path) if piece.path else None
            raise RameauError("there is no melody: the score has no notes", place, "check the file")
        with self.in_use():
            lines = self["lines"]
            notes = tuple(lines.top if voice is None else voice_line(lines, voice.strip()))
        melody = Melody(piece, notes, declared_keys(piece, notes) or self._estimated_keys(notes))
        return replace(melody, groups=read_groups(grouping, melody)) if grouping else melody

    def tree(self, voice: str | None = None) -> Tree:
        """Return the time-span tree. Analysts' files go with the first piece of a score."""
        item = self.score.input if self.score and self.piece is self.score.numbered.get(1) else None
        if analyzer := self.sources.analyzer("tree"):
            return self.parse(analyzer, self.melody(voice, item.grouping if item else None))
        if not (item and item.trees):
            raise LeftOut("it has no analyst's tree", hint=WHERE_TREES_GO)
        tree: Tree = read_tree(item.trees[0], self.melody(voice))
        return tree

    def parse(self, analyzer: ConfiguredAnalyzer, melody: Melody) -> Tree:
        """Return one analyzer's tree of a melody of the piece."""
        given = digest([note.number for note in melody.notes], melody.keys, melody.groups)
        joins = self._run(analyzer, given, partial(joins_by, analyzer, melody))
        return Tree(melody, analyzer.name, joins)

    def phrases(self) -> Phrases:
        """Return people's phrases, or the analyzer's. It also finds the cadences they left out."""
        marked, analyzer = self.peoples_phrases(), self.sources.analyzer("phrases")
        if has_cadences(marked) or self._denies_cadences():
            return marked
        if modal := self.modal_analyzer():
            analyzer = modal
        elif marked and not any(span.label.chord for span in self["harmony"].spans):
            return marked
        assert analyzer
        compute = partial(phrases_by, analyzer, self.piece, marked)
        return self._run(analyzer, "marked" if marked else "", compute)

    def _denies_cadences(self) -> bool:
        """Return whether the sheet says that the piece has no cadences."""
        with collecting():  # Its flaws have been reported with its phrases.
            sheet = self.sheet() if self.sources.takes_marked_phrases else None
        return bool(sheet and any(mark.text == NO_CADENCES for mark in sheet.marks))

    def style(self) -> Style:
        return self.sources.style or self._memoized("style", partial(style_of, self.piece))

    def modal_analyzer(self) -> ConfiguredAnalyzer | None:
        """Return the analyzer of phrases that replaces the default one, if the piece is modal."""
        if self.style() != "modal" or (self.sources.sheets == "only" and not self.sheet()):
            return None
        return self.sources.modal_analyzer()

    def phrases_of(self, analysis: Analysis, analyzer: ConfiguredAnalyzer) -> Phrases:
        """Return one analyzer's phrases, given any analysis of the piece."""
        with self.in_use():
            return phrases_by(analyzer, self.piece, Phrases(), self._given(analyzer, analysis))

    def peoples_phrases(self) -> Phrases:
        """Return the phrases that the sheet labels, or else those that the score marks, if any."""
        if not (self.score and self.sources.takes_marked_phrases):
            return Phrases()
        sheet, item = self.sheet(), self.score.input
        labels = sheet.marks if sheet and any(mark.text != OPEN for mark in sheet.marks) else ()
        spans = marked_spans(self.score.labels(self.piece, "phrase"), self.piece)
        if not (labels or spans):
            return Phrases()

        def made() -> Phrases:
            if sheet and labels:
                return labelled_phrases(
                    labels, self["lines"], self["harmony"], sheet.checked_cadences
                )
            return marked_phrases(spans, self["harmony"])

        name, key = self.sources.variant(["phrases"], item), self.sources.key(["phrases"], item)
        with self.in_use():
            return cached(self.piece, "phrases", name, key, made)

    def _run(self, analyzer: ConfiguredAnalyzer, given: str, compute: Callable[..., T]) -> T:
        """Return the cached result of `compute`, which is given the layers the analyzer needs."""
        item = self.score.input if self.score else None
        needs = self.sources.needed_by(analyzer)
        name = f"{analyzer.variant} {given} {self.sources.variant(needs, item)}"

        def computed() -> T:
            with collecting():  # Each layer reports its own problems.
                layers = {parameter: self[layer] for parameter, layer in analyzer.needs.items()}
            return compute(layers=layers)

        def fetched() -> T:
            key = digest(analyzer.key(), self.sources.key(needs, item))
            with self.in_use():
                return cached(self.piece, analyzer.layer, name, key, computed)

        return self._memoized((name, analyzer.model), fetched)

    def _memoized(self, name: object, compute: Callable[[], T]) -> T:
        """Return a value that is memoized on the piece, and report its problems each time."""
        memo: dict[object, tuple[T, list[Problem]]] = self.piece.memo.setdefault("layers", {})
        if name not in memo:
            with collecting() as problems:
                memo[name] = compute(), problems
        value, problems = memo[name]
        report(self.piece, *problems)
        return value

    def _provide(self, layer: str, subject: Any) -> Any:
        """Return the lines or the style of any piece, or the roles of any analysis."""
        piece = subject.piece if layer == "roles" else subject
        layers = self if piece is self.piece else Layers(piece, self.sources)
        if layer == "style":  # A piece in other voices has the style of the one that it is made of.
            return (self if piece.name == self.piece.name else layers).style()
        if layer == "lines":
            return layers["lines"]
        analyzer = self.sources.analyzer("roles")
        if subject is self._harmony or not analyzer:
            return layers["roles"]
        return layer_by(analyzer, piece, layers._given(analyzer, subject))

    def _given(self, analyzer: ConfiguredAnalyzer, analysis: Analysis) -> dict[str, Any]:
        """Return the layers that an analyzer takes, with an analysis in place of the harmony."""

        def value(layer: Layer) -> Any:
            if layer == "roles":
                return self._provide(layer, analysis)
            return analysis if layer == "harmony" else self[layer]

        return {parameter: value(layer) for parameter, layer in analyzer.needs.items()}

    def _keys_alone(self, analyzer: ConfiguredAnalyzer) -> Analysis:
        """Return an analysis with only keys: those that the file declares, or an estimate."""
        piece = self.piece
        message = "a lone melody gets a key and no chords, unless an analyzer is named"
        report(piece, Problem(message, severity="note", kind="melody"))
        if keys := declared_keys(piece, piece.notes):
            starts = (note.start for note in piece.notes)
            return Analysis.of_changes(piece, DECLARED, zip(starts, map(Label, keys), strict=True))
        key = likeliest_key(self.labels(replace(analyzer, implicit=False)))
        return Analysis.of_changes(piece, analyzer.name, [(piece.notes[0].start, Label(key))])

    def _estimated_keys(self, notes: tuple[Note, ...]) -> tuple[Key, ...]:
        with collecting():  # Only the keys are wanted, so missing chords are not reported.
            analysis = Layers(self.piece)["harmony"]
        labels = [analysis.label_of(note) for note in notes]
        if not all(label and label.key for label in labels):
            hint = "give the score a key and a mode"
            raise RameauError("the melody's key cannot be told", hint=hint)
        return tuple(label.key for label in labels)


def default_layer(layer: str, subject: Any) -> Any:
    """Return a piece's lines or style, or an analysis's roles, by the default analyzers."""
    return Layers(subject.piece if layer == "roles" else subject)._provide(layer, subject)


def has_cadences(phrases: Phrases) -> bool:
    return any(phrase.cadence or phrase.other_cadences for phrase in phrases)

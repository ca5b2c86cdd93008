"""Several analyses of each piece, to be shown together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rameau.analyzers.choosing import GivenModel, choose
from rameau.analyzers.layers import Layers
from rameau.analyzers.sources import Sources
from rameau.base.problems import LeftOut, collecting
from rameau.inputs.loading import LoadedScore
from rameau.model.analysis import Analysis
from rameau.model.layers import Phrases
from rameau.model.piece import Piece
from rameau.model.report import AnalysedPiece
from rameau.model.terms import DECLARED, SHEET, Style
from rameau.plugin.extensions import Task


@dataclass(frozen=True)
class Comparison:
    """Which harmonies to show side by side."""

    sources: tuple[Sources, ...]
    sheets: bool = False
    """Whether every sheet that fits comes first, as `sheet`, `sheet_2` and so on."""
    sheets_convention: bool = False
    """Whether the analyzers follow the convention of the first sheet, unless told another."""
    drawn: bool = False
    """Whether the pieces are to be engraved, and so need their phrases."""
    style: Style | None = None
    """That of every piece, for its phrases."""
    modal_numerals: bool = True
    """Whether modal polyphony is shown with its harmony too."""

    @staticmethod
    def of(
        names: Sequence[str], models: Sequence[GivenModel], task: Task | None, sheets: bool
    ) -> "Comparison":
        """Return the comparison of some analyzers or "sheet". By default, the default analyzer."""
        analyzers = [name for name in names if name != SHEET]
        chosen = choose(analyzers, models, task) if analyzers or models or not names else []
        phrasing = [
            analyzer.checked("phrases") for analyzer in chosen if analyzer.task == "phrases"
        ]
        if len(phrasing) == 1:
            chosen = [analyzer for analyzer in chosen if analyzer.task != "phrases"] or choose([])
        sources = tuple(Sources((analyzer.checked(), *phrasing), "never") for analyzer in chosen)
        return Comparison(sources, sheets or SHEET in names)

    @property
    def names(self) -> list[str]:
        return [sources.name("harmony") for sources in self.sources]

    def analysed(self, score: LoadedScore, piece: Piece) -> AnalysedPiece:
        """Return a piece with its analyses by name."""
        layers = Layers(piece, self.sources[-1], score) if not self.modal_numerals else None
        if layers and layers.style() == "modal":
            with suppress(LeftOut):
                return AnalysedPiece(piece, {}, {layers.sources.name("phrases"): layers.phrases()})
        analyses: dict[str, Analysis] = {}
        for file in score.sheet_files(piece) if self.sheets else ():
            if analysis := score.sheet(file, piece).analysis:
                taken = sum(other.source == analysis.source for other in analyses.values())
                analyses[analysis.source + (f"_{taken + 1}" if taken else "")] = analysis
        for name, sources in zip(self.names, self.sources, strict=True):
            if self.sheets_convention and SHEET in analyses:
                chosen = tuple(each.in_convention_of(analyses[SHEET]) for each in sources.chosen)
                sources = replace(sources, chosen=chosen)
            if analysis := Layers(piece, sources, score).harmony():
                # Keys that a file declares stand in the column of the analyzer that gave them.
                analyses[name if analysis.source == DECLARED else analysis.source] = analysis
        return AnalysedPiece(piece, analyses, self._phrases(score, piece) if self.drawn else {})

    def _phrases(self, score: LoadedScore, piece: Piece) -> dict[str, Phrases]:
        """Return the phrases by people's files, if sheets are shown, and by the first source."""
        found: dict[str, Phrases] = {}
        by_people = Layers(piece, Sources(style=self.style), score)
        with collecting():  # The sheets' flaws are reported with their harmony.
            if self.sheets and (by_people.sheet() or by_people.peoples_phrases()):
                found[SHEET if by_people.sheet() else DECLARED] = by_people.phrases()
            for name, sources in zip(self.names[:1], self.sources, strict=False):
                layers = Layers(piece, replace(sources, style=self.style or sources.style), score)
                if layers.harmony():
                    found[name] = layers.phrases()
        return found

    def each(self, score: LoadedScore) -> dict[str, AnalysedPiece]:
        """Return every piece of a score by name, with its analyses."""
        return {piece.name: self.analysed(score, piece) for piece in score.reported_pieces()}

"""How well an analysis agrees with the notes."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rameau.model.analysis import Analysis, Span
from rameau.model.bars import Bar
from rameau.problems import Place, Problem, counted

# A sheet that fits has about nine tenths of the notes in its chords, and one that has slipped by a
# bar has about half. A stretch has drifted when its bars' shortfalls from _POOR add up to _DRIFT.
_POOR = 0.62
_DRIFT = 1.0
_LISTED = 5


class Agreement:
    """The time that notes spend inside and outside the analyst's chords, bar by bar."""

    def __init__(self, analysis: Analysis) -> None:
        self.inside: Counter[Bar] = Counter()
        self.total: Counter[Bar] = Counter()
        piece = analysis.piece
        for span in analysis.spans:
            tones = _chord_tones(span)
            for segment in piece.segments_between(span.start, span.end) if tones else ():
                start, end = max(segment.start, span.start), min(segment.end, span.end)
                bar = piece.bars.bar_at(start)
                belonging = sum(note.pitch.midi % 12 in tones for note in segment.notes)
                self.inside[bar] += belonging * (end - start)
                self.total[bar] += len(segment.notes) * (end - start)

    @property
    def fit(self) -> float | None:
        return self.inside.total() / self.total.total() if self.total else None

    def of_bar(self, bar: Bar) -> float | None:
        return self.inside[bar] / self.total[bar] if self.total[bar] else None

    def drift(self) -> tuple[Bar, Bar] | None:
        """The first and last bar of the first stretch that agrees no better than chance."""
        stretch: list[Bar] = []
        shortfall = worst = 0.0
        found = None
        for bar in self.total:
            shortfall += _POOR - self.inside[bar] / self.total[bar]
            stretch.append(bar)
            if shortfall <= 0:
                if found:
                    break
                stretch, shortfall = [], 0.0
            elif shortfall > max(worst, _DRIFT):
                worst, found = shortfall, (stretch[0], bar)
        bars = list(self.total)
        hopeless = bars and self.inside.total() < 0.5 * self.total.total()
        return found or ((bars[0], bars[-1]) if hopeless else None)


def _chord_tones(span: Span) -> set[int]:
    """By sound, since analysts often respell a key or a diminished seventh."""
    chords = (label.chord for label in (span.label, *span.label.alternatives) if label.chord)
    return {note.tempered for chord in chords for note in chord.members}


def _contradicted(analysis: Analysis) -> Iterator[Span]:
    """Chords of which at most one note sounds, while two or more foreign ones do."""
    for span in analysis.spans:
        tones = _chord_tones(span)
        segments = analysis.piece.segments_between(span.start, span.end)
        sounding = {note.pitch.midi % 12 for segment in segments for note in segment.notes}
        elaborate = span.label.numeral and span.label.numeral.figures
        if tones and not elaborate and len(sounding & tones) <= 1 < len(sounding - tones):
            yield span


def contradictions(analysis: Analysis, path: Path) -> tuple[Problem, ...]:
    """A warning that lists the labels which the notes do not bear out, if there are any."""
    spans = list(_contradicted(analysis))
    if not spans:
        return ()
    places = [f"{s.label} at {analysis.piece.bars.position(s.start)}" for s in spans[:_LISTED]]
    listed = "; ".join(places + ["…"] * (len(spans) > _LISTED))
    message = f"the notes contradict {counted(len(spans), 'label')}: {listed}"
    return (Problem(message, Place(path), "the sheet is used as it stands; check those places"),)

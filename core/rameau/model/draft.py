"""An analysis that a person is writing or correcting, which knows what they have checked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rameau.base.problems import UsageError
from rameau.model.analysis import Analysis, Span
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.layers import Phrases
from rameau.model.piece import Piece
from rameau.model.sheet import CLOSE, OPEN, PhraseMark
from rameau.model.terms import PARTLY_CHECKED, SHEET

NO_CADENCES = "no cadences"
"""A `PhraseMark` at the end of a piece, which says that its analyst hears none."""


class DraftLabel(NamedTuple):
    label: Label | None
    checked: bool


class DraftCadence(NamedTuple):
    type: str
    checked: bool


@dataclass(frozen=True, eq=False)
class Draft:
    """Labels and cadences by tick. Each method that changes something returns a new draft."""

    piece: Piece
    labels: Mapping[int, DraftLabel]
    cadences: Mapping[int, DraftCadence] | None = None
    """`None` leaves them to the analyzer of phrases."""
    phrase_marks: tuple[PhraseMark, ...] = ()
    """Where a person's phrases open and close. Without any, phrases end at the cadences."""
    analyst: str | None = None
    """Whose sheet it began as."""
    typed: str = ""
    """The text that it was read from, until it is changed."""

    @staticmethod
    def of(
        analysis: Analysis, marks: Iterable[PhraseMark] = (), analyst: str | None = None
    ) -> "Draft":
        """Return the draft of an analysis, which counts as checked if it is wholly a person's."""
        checked, labels = analysis.source == SHEET, dict[int, DraftLabel]()
        for start, end, label in analysis.spans:
            labels |= {start: DraftLabel(label, checked), end: DraftLabel(None, True)}
        if analysis.spans and analysis.spans[-1].end >= analysis.piece.segments[-1].end:
            del labels[analysis.spans[-1].end]
        return Draft(analysis.piece, labels, analyst=analyst).with_marks(marks, checked)

    def with_marks(self, marks: Iterable[PhraseMark], checked: bool) -> "Draft":
        """Return the draft with the cadences and the phrases of a sheet."""
        listed = list(marks)
        named = [mark for mark in listed if mark.text not in (OPEN, CLOSE)]
        cadences = {t: DraftCadence(text, checked) for t, text in named if text != NO_CADENCES}
        phrase_marks = tuple(mark for mark in listed if mark.text in (OPEN, CLOSE))
        return replace(self, cadences=cadences if named else None, phrase_marks=phrase_marks)

    @cached_property
    def is_checked(self) -> bool:
        """Whether a person has written or checked every label and every cadence in it."""
        cadences = (self.cadences or {}).values()
        return all(x.checked for x in self.labels.values()) and all(x.checked for x in cadences)

    @cached_property
    def analysis(self) -> Analysis:
        changes = ((tick, self.labels[tick].label) for tick in sorted(self.labels))
        return Analysis.of_changes(
            self.piece, SHEET if self.is_checked else PARTLY_CHECKED, changes
        )

    @cached_property
    def unchecked(self) -> frozenset[int]:
        """The start of each span of the analysis that has not been checked in full."""
        ticks = (tick for tick, entry in self.labels.items() if not entry.checked)
        return frozenset(span.start for span in map(self.analysis.span_at, ticks) if span)

    @property
    def marks(self) -> tuple[PhraseMark, ...]:
        """Its phrases and cadences, as a `Sheet` holds them."""
        marks = [PhraseMark(tick, each.type) for tick, each in (self.cadences or {}).items()]
        if self.cadences == {}:
            marks.append(PhraseMark(self.piece.bars.bars[-1].end, NO_CADENCES))
        return tuple(sorted([*marks, *self.phrase_marks], key=lambda mark: mark.tick))

    def with_label(self, tick: int, label: Label) -> "Draft":
        """Return the draft with a checked label, from a tick to the next change of chord."""
        return self._changed(self._cleared(tick) | {tick: DraftLabel(label, True)})

    def confirmed(self, tick: int) -> "Draft":
        """Return the draft with the label that is in force at a tick marked as checked."""
        span = self._span(tick)
        return self.with_label(span.start, span.label)

    def without_label(self, tick: int) -> "Draft":
        """Return the draft in which the chord before goes on in place of the one at a tick."""
        start = self._span(tick).start
        if start == self.analysis.spans[0].start:
            raise UsageError("there is no chord before this one", hint="give it another numeral")
        return self._changed(self._cleared(start))

    def with_key(self, tick: int, key: Key) -> "Draft":
        """Return the same chords read in another key, from a tick to the next change of key."""
        span = self._span(tick)
        labels = {tick: DraftLabel(span.label, span.start not in self.unchecked), **self.labels}
        for start in sorted(start for start in labels if start >= tick):
            label, checked = labels[start]
            if label and label.key != span.label.key:
                break
            if label:
                plain = Label(label.key, label.numeral).in_key(key) if label.numeral else Label(key)
                labels[start] = DraftLabel(plain, checked)
        return self._changed(labels)

    def with_cadence(self, tick: int, type: str | None, found: Phrases) -> "Draft":
        """Return the draft with a cadence at a tick, or none. It begins with those `found`."""
        cadences = dict(self.cadences or {})
        if self.cadences is None:
            every = (each for phrase in found for each in (phrase.cadence, *phrase.other_cadences))
            cadences = {each.start: DraftCadence(each.type, False) for each in every if each}
        cadences.pop(tick, None)
        if type:
            cadences[tick] = DraftCadence(type, True)
        return replace(self, cadences=cadences, typed="")

    def _span(self, tick: int) -> Span:
        if not (span := self.analysis.span_at(tick)):
            raise UsageError("there is no chord here yet", hint="type one first, such as C: V7")
        return span

    def _cleared(self, tick: int) -> dict[int, DraftLabel]:
        """Return the labels without those from a tick to the end of its span."""
        span = self.analysis.span_at(tick)
        end = span.end if span else tick
        return {start: entry for start, entry in self.labels.items() if not tick <= start < end}

    def _changed(self, labels: Mapping[int, DraftLabel]) -> "Draft":
        return replace(self, labels=labels, typed="")

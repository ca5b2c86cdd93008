"""An analysis: labelled spans of one piece, and who made them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from rameau.model.display import Previewed
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.label_equivalence import dominant_of
from rameau.model.note import Note
from rameau.model.piece import Piece, provider
from rameau.model.segment import Segment


class Span(NamedTuple):
    """A label, from one tick up to another."""

    start: int
    end: int
    label: Label


@dataclass(frozen=True, repr=False)
class Analysis(Previewed):
    """Labelled spans in order. Adjacent spans differ in label, unless there is a gap between."""

    piece: Piece
    source: str
    spans: tuple[Span, ...]
    original: "Analysis | None" = field(default=None, compare=False)
    """The analysis whose roles it shares, if it was made by `of`."""
    convention: str = ""
    """The school whose habits a sheet follows, if its format tells: `DCML`."""

    @staticmethod
    def of_changes(
        piece: Piece, source: str, changes: Iterable[tuple[int, Label | None]]
    ) -> "Analysis":
        """Return an analysis from labels by tick, in order. Each lasts to the next, or the end."""
        finish = piece.segments[-1].end if piece.segments else 0
        spans: list[Span] = []
        start, current = 0, None
        for tick, label in [*changes, (finish, None)]:
            if label is not current and label != current:
                if current and start < min(tick, finish):
                    spans.append(Span(start, min(tick, finish), current))
                start, current = tick, label
        return Analysis(piece, source, tuple(spans))

    @staticmethod
    def of_segments(piece: Piece, source: str, labels: Sequence[Label | None]) -> "Analysis":
        """Return an analysis from one label for each minimal segment."""
        starts = (segment.start for segment in piece.segments)
        return Analysis.of_changes(piece, source, zip(starts, labels, strict=True))

    @cached_property
    def _starts(self) -> list[int]:
        return [span.start for span in self.spans]

    def span_at(self, tick: int) -> Span | None:
        index = bisect_right(self._starts, tick) - 1
        return self.spans[index] if index >= 0 and tick < self.spans[index].end else None

    def label_of(self, item: Note | Segment) -> Label | None:
        """Return the label in force when a note or segment begins."""
        span = self.span_at(item.start)
        return span.label if span else None

    @cached_property
    def labels(self) -> tuple[Label | None, ...]:
        """The label of each minimal segment."""
        return tuple(map(self.label_of, self.piece.segments))

    @cached_property
    def harmonies(self) -> tuple[Label, ...]:
        """For each span, its label; but for a cadential six-four, that of its dominant.

        A tonic six-four is cadential if it goes to V over the same bass, or is labelled `Cad64`.
        """
        harmonies: list[Label] = []
        next_start = None
        for start, end, label in reversed(self.spans):
            joined = end == next_start and end not in self.piece.bars.jumps
            harmonies.append(dominant_of(label, harmonies[-1] if joined else None) or label)
            next_start = start
        return tuple(reversed(harmonies))

    def of(self, voicing: Piece) -> "Analysis":
        """Return the same labels and roles for another voicing of the piece, or part of one."""
        return self if voicing is self.piece else replace(self, piece=voicing, original=self)

    @cached_property
    def in_parts(self) -> "Analysis":
        """The same analysis, for `piece.in_parts`."""
        return self.of(self.piece.in_parts)

    @cached_property
    def _roles(self) -> Any:
        return self.original._roles if self.original else provider.get()("roles", self)

    def role(self, note: Note) -> str | None:
        """Return a note's member of the chord when it is struck, or its kind of non-chord tone."""
        role: str | None = self._roles[note]
        return role

    def degree(self, note: Note) -> str | None:
        """Return a note's degree in the key at its onset, such as `b3`."""
        label = self.label_of(note)
        return label.key.degree(note.pitch.pitch_class) if label and label.key else None

    @cached_property
    def key(self) -> Key | None:
        """The key of the whole piece: of the first and the last, the one that is held longer."""
        keyed = [(span.label.key, span.end - span.start) for span in self.spans if span.label.key]
        time: Counter[Key] = Counter()
        for key, ticks in keyed:
            time[key] += ticks
        return max(keyed[-1][0], keyed[0][0], key=time.__getitem__) if keyed else None

    def __str__(self) -> str:
        """Return the labels in a row, with the key where it changes: `G: I IV6 V6 I e: V i`."""
        words, key = [], None
        for _, _, label in self.spans:
            words.append(label.figure if label.figure and label.key == key else str(label))
            key = label.key
        return " ".join(words)

    def __repr__(self) -> str:
        text = str(self)
        shown = text if len(text) < 60 else f"{text[:60].rpartition(' ')[0]} …"
        return f"<Analysis of {self.piece.name} by {self.source}: {shown}>"

"""A passage that matches a pattern, and the rule that overlapping matches are one hit."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rameau_queries.search.music import LineNote, SungWord


class Hit(NamedTuple):
    measure: int
    beat: float
    onset: float
    release: float
    key: str | None
    chords: str
    """The numerals in that key. Those of one stage are joined by hyphens."""
    score: float
    extent: tuple[float, float]
    """Where its first and its last stage begin. Two hits may share that stage."""
    top: Sequence[LineNote] = ()
    bass: Sequence[LineNote] = ()
    words: Sequence[SungWord] = ()

    @property
    def notes(self) -> list[int]:
        """The numbers of the notes that were matched."""
        numbers = [note.number for note in (*self.top, *self.bass)]
        return sorted({*numbers, *(number for word in self.words for number in word.notes)})


def one_for_each_passage(matches: Iterable[Hit]) -> list[Hit]:
    """Return in order the hits that overlap no better one. Of equal ones the first is better."""
    ordered = sorted(matches, key=lambda hit: hit.extent)
    beaten: set[int] = set()
    earlier: list[tuple[int, Hit]] = []
    for index, hit in enumerate(ordered):
        start = hit.extent[0]
        earlier = [(i, h) for i, h in earlier if start < h.extent[1] or start == h.extent[0]]
        beaten.update(index if other.score >= hit.score else i for i, other in earlier)
        earlier.append((index, hit))
    return [hit for index, hit in enumerate(ordered) if index not in beaten]

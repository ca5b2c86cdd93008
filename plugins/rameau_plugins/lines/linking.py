"""From the network's scores to links between notes, or to a fixed number of parts."""

from collections.abc import Sequence
from itertools import groupby
from math import inf, log

import numpy as np

from rameau import BarMap, Note
from rameau_plugins.lines.features import graph_of
from rameau_plugins.lines.network import MOST_PARTS, Scores, scores_of
from rameau_plugins.lines.thickness import number_of_parts

_LIKELY, _SHARED = log(0.3), log(0.5)
_PART = 0.5  # The weight of a note's likely part, beside that of its links.
_LEAP = 0.15  # The cost of a semitone after a long rest.
_SMALLEST_PART = 0.04  # As a share of the notes.
_NONE = -2  # Unlike any candidate, and unlike their padding of -1.


class Linker:
    """The network's view of one player's notes, which are in order of onset."""

    def __init__(self, notes: Sequence[Note], bars: BarMap, with_voices: bool) -> None:
        self.notes, self.bars, self._thickness = notes, bars, number_of_parts(notes)
        self._scores = scores_of(graph_of(notes, bars, self._thickness, with_voices))

    @property
    def in_parts(self) -> bool:
        """Whether the notes are more like an ensemble's parts than a keyboard's texture."""
        return self._scores.in_parts > 0.5 and self._thickness > 1

    def links(self) -> dict[int, Note]:
        """Return by note number each note's predecessor. No two notes have the same."""
        scores, notes = self._scores, self.notes
        both = (scores.backward + scores.forward) / 2
        later, column = np.nonzero(both > _LIKELY)
        order = np.argsort(-both[later, column], kind="stable")
        earlier = scores.candidates[later, column]
        preceding: dict[int, Note] = {}
        continued = set()
        for before, after in zip(earlier[order].tolist(), later[order].tolist(), strict=True):
            if before not in continued and notes[after].number not in preceding:
                continued.add(before)
                preceding[notes[after].number] = notes[before]
        return preceding

    def _count(self) -> int:
        """Return the number of parts. A string quartet's double stops add none."""
        shares = np.exp(self._scores.parts).mean(0)
        likely = int(np.flatnonzero(shares >= _SMALLEST_PART)[-1]) + 1
        if self._thickness > MOST_PARTS or not self.in_parts:
            return self._thickness
        return max(2, min(likely, self._thickness + 1))

    def parts(self) -> tuple[list[list[Note]], list[Note]]:
        """Return the notes of each part from the top down, and the notes that none can take."""
        dealer = _Dealer(self.notes, self._scores, self._count())
        onsets = groupby(range(len(self.notes)), lambda index: self.notes[index].start)
        left = [self.notes[index] for _, struck in onsets for index in dealer.deal(list(struck))]
        return dealer.parts, left


class _Dealer:
    """Deals notes to parts, one onset after another. Notes are named by their index."""

    def __init__(self, notes: Sequence[Note], scores: Scores, count: int) -> None:
        self.parts: list[list[Note]] = [[] for _ in range(count)]
        self._notes, self._last = notes, [_NONE] * count
        self._of_part = (_PART * scores.parts[:, np.minimum(range(count), MOST_PARTS - 1)]).tolist()
        self._candidates, self._onward = scores.candidates.tolist(), scores.forward.tolist()
        self._linked = (scores.backward + scores.forward).tolist()
        self._opens, self._closes = scores.opens.tolist(), scores.closes.tolist()

    def deal(self, struck: list[int]) -> list[int]:
        """Give notes to the free parts, the surest pairs first, and return those left over.

        A part that gets no note shares one, if it likely goes there. If it is needed before that
        note ends, it gives the note up.
        """
        start = self._notes[struck[0]].start
        free = [part for part in range(len(self.parts)) if self._is_free(part, start)]
        choices = sorted([self._choice(i, part) for i in struck for part in free], reverse=True)
        for sharing in False, True:
            for _, onward, part, index in choices:
                wanted = onward > _SHARED if sharing else index in struck
                if wanted and part in free and self._is_free(part, start):
                    line = self.parts[part]
                    if line and line[-1].end > start:
                        line.pop()
                    line.append(self._notes[index])
                    self._last[part] = index
                    free.remove(part)
                    struck = [other for other in struck if other != index]
        return struck

    def _is_free(self, part: int, start: int) -> bool:
        last = self._last[part]
        return last == _NONE or self._notes[last].end <= start or self._last.count(last) > 1

    def _choice(self, index: int, part: int) -> tuple[float, float, int, int]:
        """Return how well a note continues a part, and how likely it is the part's very next."""
        before, fit, note = self._last[part], self._of_part[index][part], self._notes[index]
        if before in self._candidates[index]:
            column = self._candidates[index].index(before)
            onward = self._onward[index][column] if self._notes[before].end == note.start else -inf
            return fit + self._linked[index][column], onward, part, index
        if before != _NONE:
            fit -= _LEAP * abs(note.pitch.midi - self._notes[before].pitch.midi)
            fit += self._closes[before] if self._notes[before].end <= note.start else _SHARED
        return fit + self._opens[index], -inf, part, index

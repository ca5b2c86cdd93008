"""Turn the networks' probabilities for each beat into cadences and phrases."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import pairwise
from operator import attrgetter

import numpy as np

from rameau import Analysis, Cadence, Lines, Phrase, Phrases
from rameau.theory import (
    CADENCE_TYPES,
    CadenceNamer,
    CadenceReader,
    fermatas,
    has_fermata,
    main_type,
    moves_like_a_hymn,
    phrases_between,
)
from rameau_plugins.phrases.chorales import by_chords, is_chorale, named_cadence
from rameau_plugins.phrases.decoding import beat_probabilities, peaks, with_neighbours
from rameau_plugins.phrases.network import CADENCE, CLOSE, OFF_BEAT, OPEN, TYPES, Ensemble, Kind

# The probability of any cadence that each type needs, so that their shares are near the experts'.
_THRESHOLDS = {"perfect authentic": 0.3, "imperfect authentic": 0.45}
_LEAST_THRESHOLD = 0.25
_PHRASE_THRESHOLD = 0.35
_CALIBRATION = 0.88  # The power that makes up for the caution of averaged networks.
_LEAST_SHARE = 0.05  # A type that is less likely than this is not tried against the chords.
_LONGEST_CODETTA = 8  # Bars after the last phrase that need not make another.
_SHORT = 16  # Bars in an exercise or an excerpt, which ends in a cadence.


class Predictions:
    """What the networks make of a piece that has chords, and perhaps people's phrases."""

    def __init__(
        self, networks: Mapping[Kind, Ensemble], lines: Lines, analysis: Analysis, marked: Phrases
    ) -> None:
        self._piece, self._lines, self._analysis = lines.piece, lines, analysis
        self._reader = CadenceReader(lines, analysis)
        self._beats, self._probs = beat_probabilities(networks, analysis, marked)
        self._short = len(self._piece.bars) <= _SHORT
        self._exercise = self._short and moves_like_a_hymn(self._piece)
        self._any_cadence = with_neighbours(self._probs[:, CADENCE])

    def cadences(self) -> list[Cadence]:
        """Return the cadences that are likely, and that the chords and the melody bear out."""
        found: list[Cadence] = []
        for row in peaks(self._probs[:, CADENCE], _LEAST_THRESHOLD):
            cadence = self._cadence(row)
            if cadence and self._any_cadence[row] > _THRESHOLDS.get(cadence.type, _LEAST_THRESHOLD):
                if found and self._are_rivals(found[-1], cadence):
                    cadence = _preferred(found.pop(), cadence)
                found.append(cadence)
        return found

    def phrases(self) -> Phrases:
        """Return the phrases, with all the cadences."""
        cadences = {self._row(cadence.start): cadence for cadence in self.cadences()}
        closes: dict[int, int] = {}
        for row in peaks(self._probs[:, CLOSE], _PHRASE_THRESHOLD):
            near = [cadences[r].start for r in (row, row - 1, row + 1) if r in cadences]
            tick, last = (near or self._arrivals(row))[0], next(reversed(closes.values()), 0)
            # The chord after a cadence's is where the next phrase begins, and no close of its own.
            if near or not (self._row(last) in cadences and self._one_harmony(last, tick)):
                closes[row] = tick
        self._add_final(closes, cadences)
        held = self._add_fermatas(closes, cadences)
        ticks = sorted(set(closes.values()))
        opens = [self._piece.segments[0].start, *(self._opening(*pair) for pair in pairwise(ticks))]
        listed = [cadences[row] for row in sorted(cadences)]
        found = map(self._trimmed, phrases_between(opens, ticks, listed, self._analysis))
        return Phrases(x._replace(end=held.get(x.arrival or 0, x.end)) for x in found)

    def _are_rivals(self, first: Cadence, second: Cadence) -> bool:
        """Return whether two cadences arrive at one harmony, or on one dominant and after it."""
        kinds = "half", main_type(second.type)
        return main_type(first.type) in kinds and self._one_harmony(first.start, second.start)

    def _one_harmony(self, start: int, end: int) -> bool:
        """Return whether one root lasts from a tick to another, which is at most two bars on."""
        if not start < end <= start + 2 * self._piece.bars.full_bar_at(start):
            return False
        spans, begins = self._analysis.spans, attrgetter("start")
        first = max(0, bisect_right(spans, start, key=begins) - 1)
        labels = self._analysis.harmonies[first : bisect_left(spans, end, key=begins)]
        return len({label.chord.root for label in labels if label.chord}) == 1

    def _row(self, tick: int) -> int:
        return int(self._beats.row_at([tick])[0])

    def _onsets(self, row: int) -> list[int]:
        """Return the ticks in a beat at which a segment begins, or else the beat's own."""
        start, end = map(int, np.ceil(self._beats.edges[row : row + 2]))
        segments = self._piece.segments_between(start, end)
        return [segment.start for segment in segments if segment.start >= start] or [start]

    def _arrivals(self, row: int) -> list[int]:
        """Return the ticks in a beat at which a chord may arrive: its first, and any change."""
        onsets = self._onsets(row)
        changes = [t for t in onsets if (span := self._analysis.span_at(t)) and span.start == t]
        return sorted({onsets[0], *changes})

    def _cadence(self, row: int) -> Cadence | None:
        """Return the likeliest type of cadence in a beat that the music there can be."""
        shares, ticks = self._probs[row, TYPES], self._arrivals(row)
        for index in np.argsort(-shares)[: np.count_nonzero(shares >= _LEAST_SHARE)]:
            for tick in ticks:
                if cadence := self._reader.reading(tick, CADENCE_TYPES[index]):
                    return self._rated(cadence, row, shares[index])
        return None

    def _rated(self, cadence: Cadence, row: int, share: float) -> Cadence:
        """Return a cadence with its sign and its confidence, given the share of its type."""
        at_end = (
            cadence.start + self._piece.bars.full_bar_at(cadence.start)
            >= self._piece.segments[-1].end
        )
        sign = "final bar" if at_end else "context"
        return cadence._replace(
            sign="fermata" if has_fermata(self._piece, cadence.start) else sign,
            confidence=round(float(self._any_cadence[row] * share) ** _CALIBRATION, 3),
        )

    def _add_fermatas(self, closes: dict[int, int], cadences: dict[int, Cadence]) -> dict[int, int]:
        """Close a phrase at each fermata of an exercise or a chorale; return its end by start."""
        piece, ends = self._piece, fermatas(self._piece)
        if not (ends and (self._exercise or is_chorale(piece))):
            return {}
        namer = CadenceNamer(self._lines, self._analysis)
        for end in ends:
            row = self._row(end.start)
            _clear(range(row - 1, self._row(end.end - 1) + 1), closes, cadences)
            closes[row] = end.start
            if cadence := named_cadence(namer, end):
                cadences[row] = cadence
        return {end.start: end.end for end in ends}

    def _add_final(self, closes: dict[int, int], cadences: dict[int, Cadence]) -> None:
        """Close a phrase at the last harmony, unless one has closed there or just before."""
        spans = [span for span in self._analysis.spans if span.label.chord]
        roots = [span.label.chord and span.label.chord.root for span in spans]
        first = len(spans) - 1
        while first and roots[first - 1] == roots[-1]:
            first -= 1
        tick = spans[first].start
        row, last = self._row(tick), max(closes.values(), default=None)
        codetta = 0 if self._short else _LONGEST_CODETTA * self._piece.bars.full_bar_at(tick)
        if self._exercise and (cadence := self._final(row, tick)):
            _clear(range(row - 1, len(self._beats)), closes, cadences)
            closes[row], cadences[row] = tick, cadence
        elif last is None or self._row(last + codetta) < row - 1:
            closes[row] = tick
            latest = max(cadences, default=-2)
            lacking = self._short and latest < row - 1
            cadence = self._cadence(row) if lacking else None
            if cadence and not (cadences and self._are_rivals(cadences[latest], cadence)):
                cadences[row] = cadence

    def _final(self, row: int, tick: int) -> Cadence | None:
        """Return the cadence that ends an exercise, in the analysis's own key if it makes one."""
        plain = self._reader.plain(tick, "other")
        if not (plain and " " in plain.chords):
            return None
        likeliest = (CADENCE_TYPES[index] for index in np.argsort(-self._probs[row, TYPES]))
        found = [self._reader.reading(tick, kind) for kind in likeliest if kind != "evaded"]
        cadence = max(filter(None, found), key=lambda each: each.key == plain.key, default=plain)
        confidence = by_chords(self._analysis, tick, tick + 1)
        return self._rated(cadence, row, 1)._replace(confidence=confidence)

    def _opening(self, close: int, next_close: int) -> int:
        """Return the tick at which the phrase between two closes most likely opens."""
        first, last = self._row(close), self._row(next_close)
        row = first + int(self._probs[first : max(first + 1, last - 1), OPEN].argmax())
        onsets = self._onsets(row)
        if self._probs[row, OFF_BEAT] > 0.5:
            top = self._lines.top
            index = bisect_left(top, int(self._beats.edges[row]) + 1, key=lambda note: note.start)
            onsets = [n.start for n in top[index : index + 1] if n.start in onsets] or onsets[-1:]
        return max(close, onsets[0])

    def _trimmed(self, phrase: Phrase) -> Phrase:
        """Return a phrase without the codetta, if its last chord is prolonged for over two bars."""
        arrival = max(phrase.arrival or 0, phrase.cadence.start if phrase.cadence else 0)
        if phrase.end <= arrival + 2 * self._piece.bars.full_bar_at(arrival):
            return phrase
        held = [n.end for s in self._piece.segments_between(arrival, arrival + 1) for n in s.notes]
        return phrase._replace(
            end=min(phrase.end, max([self._piece.bars.bar_at(arrival).end, *held]))
        )


def _preferred(first: Cadence, second: Cadence) -> Cadence:
    """Return the likelier of two rivals or, if they are of one type, the first arrival."""
    likelier = max(first, second, key=lambda each: each.confidence or 0)
    if main_type(first.type) == main_type(second.type):
        return first._replace(confidence=likelier.confidence)
    return likelier


def _clear(rows: range, closes: dict[int, int], cadences: dict[int, Cadence]) -> None:
    for row in rows:
        closes.pop(row, None)
        cadences.pop(row, None)

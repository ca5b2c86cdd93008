"""Scoring phrase ends and cadences against people's marks."""

from collections.abc import Iterable, Sequence

from rameau.analyzers.cadence_readings import main_type
from rameau.evaluation.scoring import Tally
from rameau.model.bars import BarMap
from rameau.model.layers import Phrase, Phrases
from rameau.model.sheet import CLOSE, OPEN, PhraseLesson


def add_phrases(tally: Tally, phrases: Phrases, lesson: PhraseLesson) -> None:
    """Add phrases to the tally, in each kind of label that the piece has.

    A Phrygian cadence counts as a half cadence, and one of the type `other` not at all.
    """
    bars = lesson.piece.bars

    def add(names: Iterable[str], marked: Sequence[int], found: Sequence[int]) -> set[int]:
        hits = _matched(marked, found, bars)
        for name in names:
            tally.events[name, "marked"] += len(marked)
            tally.events[name, "found"] += len(found)
            tally.events[name, "hits"] += len(hits)
        return hits

    if closes := {tick for tick, text in lesson.marks if text == CLOSE}:
        add(["phrases"], list(closes), [_arrival(phrase, lesson) for phrase in phrases])
    labels = [
        (t, main_type(text)) for t, text in lesson.marks if text not in (OPEN, CLOSE, "other")
    ]
    if not labels:
        return
    every = (each for phrase in phrases for each in (phrase.cadence, *phrase.other_cadences))
    cadences = [each for each in every if each and each.type != "other"]
    tally.total += len(cadences)
    add(["cadences"], [tick for tick, _ in labels], [each.start for each in cadences])
    for kind in {*(name for _, name in labels), *(main_type(each.type) for each in cadences)}:
        alike = [each for each in cadences if main_type(each.type) == kind]
        marked = [tick for tick, name in labels if name == kind]
        hits = add(["typed", kind], marked, [each.start for each in alike])
        for index, cadence in enumerate(alike):
            if cadence.confidence is not None:
                tally.add_confidence(cadence.confidence, index in hits)


def _arrival(phrase: Phrase, lesson: PhraseLesson) -> int:
    if phrase.arrival is not None:
        return phrase.arrival
    if phrase.cadence:
        return phrase.cadence.start
    sounding = lesson.piece.segments_between(phrase.start, phrase.end)
    return max((note.start for last in sounding[-1:] for note in last.notes), default=phrase.start)


def _matched(marked: Sequence[int], found: Sequence[int], bars: BarMap) -> set[int]:
    """Return the indices of the ticks found that pair off with marks at most a beat away."""
    free = sorted(range(len(found)), key=found.__getitem__, reverse=True)
    hits = set()
    for tick in sorted(marked):
        meter = bars.bar_at(tick).meter
        beat = meter.length / meter.beats * bars.resolution
        while free and found[free[-1]] < tick - beat:
            free.pop()
        if free and found[free[-1]] <= tick + beat:
            hits.add(free.pop())
    return hits

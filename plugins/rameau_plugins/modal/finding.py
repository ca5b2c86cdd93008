"""Choosing the cadences among the arrivals, and the phrases that they end."""

import json
from collections.abc import Mapping
from functools import cache
from math import exp
from pathlib import Path

from rameau import Cadence, Note, Phrase, Phrases, Piece
from rameau.theory import with_cadences
from rameau_plugins.modal.arrivals import EVADED, Arrival, arrivals, struck_bass
from rameau_plugins.modal.features import Describer, Features
from rameau_plugins.modal.words import syllables

Weights = Mapping[str, Mapping[str, float]]
"""Two logistic regressions, `with text` and `without text`, each with a `bias`."""

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

_THRESHOLD = 0.42


@cache
def installed_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def find_phrases(piece: Piece, marked: Phrases, weights: Weights) -> Phrases:
    """Return the phrases of a piece in lines. If some are `marked`, only the cadences are found."""
    chosen = _chosen(piece, weights)
    if marked:
        return with_cadences(marked, [cadence for _, cadence in chosen], piece)
    phrases: list[Phrase] = []
    start, end, evaded = piece.segments[0].start, piece.segments[-1].end, list[Cadence]()
    for index, (arrival, cadence) in enumerate(chosen):
        if cadence.type == EVADED and cadence.sign == "context":
            evaded.append(cadence)
            continue
        later = [each.start for _, each in chosen[index + 1 : index + 2]]
        stop = min([_phrase_end(arrival, piece), *later])
        phrases.append(Phrase(start, stop, cadence, None, tuple(evaded)))
        start, evaded = _next_onset(piece, stop), []
    if start < end or evaded:
        phrases.append(Phrase(min(start, end - 1), end, None, None, tuple(evaded)))
    return Phrases(phrases)


def _chosen(piece: Piece, weights: Weights) -> list[tuple[Arrival, Cadence]]:
    """Return the arrivals that close a section, and those that an analyst would likely mark."""
    found = arrivals(piece)
    describer, text = Describer(piece, found), syllables(piece)
    regression = weights["with text" if text else "without text"]
    chosen: list[tuple[Arrival, Cadence]] = []
    for arrival in found:
        features = describer.of_notes(arrival) | (describer.of_words(arrival, text) if text else {})
        sign, start = _sign(arrival, piece), arrival.segment.start
        confidence = _probability(features, regression) if sign == "context" else 1.0
        if confidence < _THRESHOLD:
            continue
        roles = tuple((role, note.voice.name) for role, note in arrival.roles.items())
        cadence = Cadence(start, arrival.type, None, sign=sign, confidence=round(confidence, 3))
        chosen.append((arrival, cadence._replace(final=arrival.final, roles=roles)))
    return chosen


def _probability(features: Features, weights: Mapping[str, float]) -> float:
    score = weights["bias"] + sum(weights[name] * value for name, value in features.items())
    return 1 / (1 + exp(-score))


def _sign(arrival: Arrival, piece: Piece) -> str:
    """Return what shows that a section ends on the bass note of an arrival, or else `context`."""
    bass = struck_bass(arrival.segment)
    before = bass and piece.joined_note(bass)
    if not bass or (before and before.pitch.fifths == bass.pitch.fifths):
        return "context"
    last = _last_of_its_name(bass, piece)
    bar = piece.bars.bar_at(last.end - 1)
    if last.end >= piece.segments[-1].end:
        return "final bar"
    if last.fermata:
        return "fermata"
    closed = last.end == bar.end and (bar.barline in ("double", "final") or bar.repeat_end)
    return "double bar" if closed else "context"


def _last_of_its_name(note: Note, piece: Piece) -> Note:
    """Return a note's last repetition, at any octave, before a rest or a fermata."""
    while (after := piece.next_note(note)) and not note.fermata:
        if after.start != note.end or after.pitch.fifths != note.pitch.fifths:
            break
        note = after
    return note


def _phrase_end(arrival: Arrival, piece: Piece) -> int:
    """Return where the first line with a role moves on; at a section's end, the bass."""
    if (bass := struck_bass(arrival.segment)) and _sign(arrival, piece) != "context":
        return _last_of_its_name(bass, piece).end
    return min(note.end for note in arrival.roles.values())


def _next_onset(piece: Piece, tick: int) -> int:
    """Return the first tick, from this one on, at which something sounds; or else the end."""
    end = piece.segments[-1].end
    return next((max(tick, s.start) for s in piece.segments_between(tick, end)[:1]), end)

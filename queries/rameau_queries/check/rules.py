"""The rules of `rameau check`, and applying them to an exercise."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rameau import LeftOut, Voice
from rameau_queries.check import (
    of_chords,
    of_figures,
    of_given,
    of_notes,
    of_numerals,
    of_progressions,
    of_voices,
)
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding


class Rule(NamedTuple):
    finds: Callable[[Exercise], Iterator[Finding]]
    """Its docstring states the rule."""
    kinds: tuple[str, ...] = ()
    """The kinds of its findings besides `plain`, which a rubric can treat apart."""
    in_bach: bool = True
    """False if how often Bach breaks it says nothing: he has no numerals, and no wrong notes."""


_PARALLELS = "contrary", "ornament", "rest", "fermata"

RULES = {
    "parallel-fifths": Rule(of_voices.fifths, _PARALLELS),
    "parallel-octaves": Rule(of_voices.octaves, _PARALLELS),
    "unequal-fifths": Rule(of_voices.unequal_fifths),
    "hidden-intervals": Rule(of_voices.hidden),
    "range": Rule(of_voices.ranges),
    "crossing": Rule(of_voices.crossings),
    "overlap": Rule(of_voices.overlaps),
    "spacing": Rule(of_voices.gaps),
    "leaps": Rule(of_voices.awkward_leaps),
    "sevenths": Rule(of_chords.sevenths),
    "leading-notes": Rule(of_chords.leading_notes, ("inner",)),
    "doubled-leading-notes": Rule(of_chords.doubled_leading_notes),
    "doubled-sevenths": Rule(of_chords.doubled_sevenths),
    "missing-thirds": Rule(of_chords.missing_thirds),
    "cross-relations": Rule(of_chords.false_relations),
    "wrong-notes": Rule(of_notes.wrong_notes, ("accidental",), in_bach=False),
    "six-fours": Rule(of_progressions.six_fours, ("weak",)),
    "retrogressions": Rule(of_progressions.retrogressions, ("ii-I",)),
    "numerals": Rule(of_numerals.numerals, ("key", "missing", "unreadable"), in_bach=False),
    "figures": Rule(of_figures.figures, ("accidental", "unfigured"), in_bach=False),
    "given": Rule(of_given.given, in_bach=False),
}

_OF_WHOLE_CHORDS = "wrong-notes", "six-fours", "retrogressions", "numerals", "figures", "given"
"""The rules that also apply where a voice divides."""
_OF_SLIPS = "wrong-notes", "figures"
_OF_ACCIDENTALS = "parallel-fifths", "unequal-fifths", "leaps", "sevenths", "cross-relations"
"""The rules that a wrong accidental can break by itself."""


def findings_of(exercise: Exercise, rules: Iterable[str] = RULES) -> list[Finding]:
    """Return the breaches of some rules, in order of time."""
    found: list[Finding] = []
    with exercise.layers.in_use():
        for name in rules:
            with suppress(LeftOut):  # A rule for singers, or for three voices, does not apply.
                found += (finding._replace(rule=name) for finding in RULES[name].finds(exercise))
    divided = {(note.voice, note.start) for note in exercise.divided}
    slips = _Slips([finding for finding in found if finding.rule in _OF_SLIPS])
    kept = [
        finding
        for finding in found
        if finding.rule in _OF_WHOLE_CHORDS or divided.isdisjoint(_sounds(finding))
        if not slips.cause(finding)
    ]
    return sorted(kept, key=lambda finding: finding.start)


def _sounds(finding: Finding) -> set[tuple[Voice, int]]:
    return {(note.voice, note.start) for note in finding.notes}


class _Slips:
    """The wrong notes of an exercise."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self._starts = sorted(slip.start for slip in findings)
        self._sounds = {sound for slip in findings for sound in _sounds(slip)}
        accidentals = (slip for slip in findings if slip.kind == "accidental")
        self._accidentals = {sound for slip in accidentals for sound in _sounds(slip)}

    def cause(self, finding: Finding) -> bool:
        """Return whether one of them makes another finding, so that the two are one fault."""
        if finding.rule == "missing-thirds":
            during = finding.ticks and self._any_starts(*finding.ticks)
            return during or not self._sounds.isdisjoint(_sounds(finding))
        if finding.rule == "six-fours":
            return bool(finding.ticks and self._any_starts(finding.ticks[1], finding.ticks[1] + 1))
        by_accidental = finding.rule in _OF_ACCIDENTALS
        return by_accidental and not self._accidentals.isdisjoint(_sounds(finding))

    def _any_starts(self, start: int, end: int) -> bool:
        return bisect_left(self._starts, start) < bisect_left(self._starts, end)

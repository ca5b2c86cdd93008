"""The rules of `rameau check`, and applying them to an exercise."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from rameau import LeftOut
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
    """False if it compares the notes with something that Bach's chorales lack."""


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
    "wrong-notes": Rule(of_notes.wrong_notes, ("accidental",)),
    "six-fours": Rule(of_progressions.six_fours),
    "retrogressions": Rule(of_progressions.retrogressions, ("ii-I",)),
    "numerals": Rule(of_numerals.numerals, ("key", "missing", "unreadable"), in_bach=False),
    "figures": Rule(of_figures.figures, ("accidental", "unfigured"), in_bach=False),
    "given": Rule(of_given.given, in_bach=False),
}

_OF_WHOLE_CHORDS = "wrong-notes", "six-fours", "retrogressions", "numerals", "figures", "given"
"""The rules that also apply where a voice divides."""
_OF_SLIPS = "wrong-notes", "figures"
_FOLLOW_FROM_SLIPS = "missing-thirds", "cross-relations"


def findings_of(exercise: Exercise, rules: Iterable[str] = RULES) -> list[Finding]:
    """Return the breaches of some rules, in order of time.

    A wrong note is one fault. The missing third, the cross relation or the unresolved six-four that
    it makes is not another.
    """
    found: list[Finding] = []
    with exercise.layers.in_use():
        for name in rules:
            with suppress(LeftOut):  # A rule for singers, or for three voices, does not apply.
                found += (finding._replace(rule=name) for finding in RULES[name].finds(exercise))
    divided = {(note.voice, note.start) for note in exercise.divided}
    slips = [note for finding in found if finding.rule in _OF_SLIPS for note in finding.notes]
    wrong, starts = {(note.voice, note.start) for note in slips}, {note.start for note in slips}

    def stands(finding: Finding) -> bool:
        notes = {(note.voice, note.start) for note in finding.notes}
        if finding.rule in _FOLLOW_FROM_SLIPS and notes & wrong:
            return False
        if finding.rule == "six-fours" and finding.ticks and finding.ticks[1] in starts:
            return False
        return finding.rule in _OF_WHOLE_CHORDS or not notes & divided

    return sorted(filter(stands, found), key=lambda finding: finding.start)

"""Whether a moment fits one stage of a pattern."""

from collections.abc import Callable
from functools import cache, reduce
from math import isclose

from rameau_queries.search.moments import Moment
from rameau_queries.search.music import LineNote
from rameau_queries.search.patterns import Element, Pattern
from rameau_queries.search.vocabulary import (
    ANY,
    RUN,
    is_degree,
    is_interval,
    is_numeral,
    is_word,
    quarter_notes,
)

Test = Callable[[Moment, Moment], bool]
"""Takes the moment of the stage before and a moment, and says whether that fits."""


def stage_test(pattern: Pattern, stage: int, key: str, inversions: bool) -> Test | None:
    """Return the test of all parts at one stage in a key, or `None` for `*`."""
    tests = []
    for name, part in pattern.parts.items():
        words = part.stages[stage]
        if RUN in words:
            return None
        if part.kind in ("degree", "interval"):
            tests.append(_line_test(name, words, key if part.kind == "degree" else None))
        elif part.kind == "numeral":
            tests.append(_chord_test(words, key, inversions))
        else:
            tests.append(_rhythm_test(words) if name == "rhythm" else _word_test(words))
    return reduce(_both, tests)


def _both(one: Test, two: Test) -> Test:
    return lambda before, moment: one(before, moment) and two(before, moment)


def _line_test(name: str, words: Element, key: str | None) -> Test:
    """Return the test of a line's degree in a key, or with no key of its interval."""
    wild = ANY in words

    @cache
    def fits(before: str | None, pitch: str) -> bool:
        if key:
            return any(is_degree(word, pitch, key) for word in words)
        return before is not None and any(is_interval(word, before, pitch) for word in words)

    def test(before: Moment, moment: Moment) -> bool:
        note: LineNote | None = getattr(moment, name)
        previous: LineNote | None = None if key else getattr(before, name)
        return note is not None and (wild or fits(previous and previous.pitch, note.pitch))

    return test


def _chord_test(words: Element, key: str, inversions: bool) -> Test:
    wanted = [word if inversions else word.removesuffix(RUN) + RUN for word in words]

    @cache
    def fits(chord_key: str, numeral: str, harmony: str) -> bool:
        return ANY in words or any(is_numeral(w, key, chord_key, numeral, harmony) for w in wanted)

    return lambda _, m: m.chord is not None and fits(m.chord.key, m.chord.numeral, m.chord.harmony)


def _rhythm_test(words: Element) -> Test:
    def test(before: Moment, moment: Moment) -> bool:
        if not (moment.notes and before.notes):
            return False
        note, previous = moment.notes[0], before.notes[0]
        after_rest = not moment.word and previous.release < note.onset
        length = note.release - note.onset
        return not after_rest and any(
            word == ANY or isclose(length, quarter_notes(word), abs_tol=1e-6) for word in words
        )

    return test


def _word_test(words: Element) -> Test:
    return lambda _, m: (
        m.word is not None and any(w == ANY or is_word(w, m.word.text) for w in words)
    )

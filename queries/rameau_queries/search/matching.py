"""Find a pattern in the music of one piece. `rameau search` and the query `schemata` share this."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from math import isclose
from typing import NamedTuple

from rameau import Key, Triad
from rameau_queries.search.hits import Hit, one_for_each_passage
from rameau_queries.search.moments import Moment, Moments
from rameau_queries.search.music import (
    ChordSpan,
    LineNote,
    Music,
    SungWord,
    parse_label,
    parse_pitch,
)
from rameau_queries.search.patterns import LONGEST_RUN, Element, Pattern
from rameau_queries.search.progressions import progressions
from rameau_queries.search.vocabulary import (
    ANY,
    RUN,
    is_degree,
    is_interval,
    is_numeral,
    is_word,
    quarter_notes,
)

_SKIPPED, _OCTAVE_CHANGE, _UNEVEN = 0.95, 0.85, 0.3
"""Factors of the score, for what a `*` passes over and for a leap of the top line past a sixth;
and the share of the score that stages of equal length earn."""

_Test = Callable[[Moment, Moment], bool]
"""Says whether a moment fits a stage, given the moment before."""


class _Path(NamedTuple):
    """A match up to some moment."""

    score: float
    index: int
    before: "_Path | None"


class Matcher:
    """Finds patterns in one piece. `Options` in `asking` describes the settings."""

    def __init__(
        self,
        music: Music,
        all_notes: bool = False,
        repeats: bool | None = None,
        inversions: bool = True,
    ) -> None:
        self._music, self._inversions = music, inversions
        self._moments = cache(lambda parts: Moments(music, parts, all_notes, repeats))

    def hits(self, pattern: Pattern) -> list[Hit]:
        """Return the passages that match, in order."""
        if pattern.is_progression:
            stages = pattern.parts["chords"].stages
            matches = list(progressions(stages, self._music.chords, self._inversions))
        else:
            matches = list(self._matches(pattern, self._moments(frozenset(pattern.parts))))
        # Lines of text that set in at different times are different passages.
        by_voice: dict[tuple[str, int] | None, list[Hit]] = {}
        for hit in matches:
            verse = (hit.words[0].voice, hit.words[0].verse) if hit.words else None
            by_voice.setdefault(verse, []).append(hit)
        hits: dict[float, Hit] = {}
        for each in by_voice.values():
            for hit in one_for_each_passage(each):
                hits.setdefault(hit.extent[0], hit)
        return [hits[start] for start in sorted(hits)]

    def _matches(self, pattern: Pattern, moments: Moments) -> Iterator[Hit]:
        for key, ends in _endings(pattern, moments).items():
            for path in self._paths(pattern, moments, key or "", ends):
                indices: list[int] = []
                step: _Path | None = path
                while step:
                    indices.append(step.index)
                    step = step.before
                yield self._hit(indices[::-1], path.score, key, moments)

    def _paths(self, pattern: Pattern, moments: Moments, key: str, ends: set[int]) -> list[_Path]:
        """Return the best match that ends at each moment. The time is linear in the moments."""
        every, length = moments.all, len(next(iter(pattern.parts.values())).stages)
        tests = [self._test(pattern, stage, key) for stage in range(length)]
        last = tests[-1]
        assert tests[0] and last
        if all(
            part.kind != "interval" and name != "rhythm" for name, part in pattern.parts.items()
        ):
            ends = {index for index in ends if last(every[index], every[index])}
        if not ends:
            return []
        starts = enumerate(every[: max(ends) + 1])
        paths = {i: _Path(m.weight, i, None) for i, m in starts if tests[0](m, m)}
        for test in tests[1:]:
            if test:
                paths = _advanced(paths, moments, test, 1)
                continue
            fresh = paths
            for _ in range(LONGEST_RUN):
                further = _advanced(fresh, moments, lambda *_: True, _SKIPPED).items()
                fresh = {i: p for i, p in further if i not in paths or p.score > paths[i].score}
                paths = paths | fresh
        return [path for index, path in paths.items() if index in ends]

    def _test(self, pattern: Pattern, stage: int, key: str) -> _Test | None:
        """Return the test of all parts at one stage, or `None` for `*`."""
        tests = []
        for name, part in pattern.parts.items():
            words = part.stages[stage]
            if RUN in words:
                return None
            if part.kind in ("degree", "interval"):
                tests.append(_line_test(name, words, key if part.kind == "degree" else None))
            elif part.kind == "numeral":
                tests.append(_chord_test(words, key, self._inversions))
            else:
                tests.append(_rhythm_test(words) if name == "rhythm" else _word_test(words))

        def passes_all(before: Moment, moment: Moment) -> bool:
            for test in tests:  # noqa: SIM110. A generator takes twice as long.
                if not test(before, moment):
                    return False
            return True

        return passes_all

    def _hit(self, indices: list[int], score: float, key: str | None, moments: Moments) -> Hit:
        stages = [moments.all[index] for index in indices]
        first, last = stages[0], stages[-1]
        key, extent = key or last.key, (first.start, last.start)
        struck: list[LineNote | ChordSpan | SungWord] = [*first.notes]
        struck += filter(None, [first.word, first.chord if moments.has_chords else None])
        place = max(struck, key=lambda item: item.onset)
        release = last.end
        if moments.figured:
            place = min(struck, key=lambda item: item.onset)
            if first.chord and place.onset < first.chord.onset:
                place = first.chord
            releases = [note.release for note in last.notes if note.release > last.start]
            release = min(max(releases), last.chord.release) if releases and last.chord else release
            if first.chord and last.chord and first.chord != last.chord:
                extent = first.chord.onset, last.chord.onset
            score *= 1 - _UNEVEN + _UNEVEN * _evenness(stages)
        ends = [moments.all[index - 1].end for index in indices[1:]] + [last.end]
        chords = " ".join(
            _numerals(self._music.chords, stage.start, end, key)
            for stage, end in zip(stages, ends, strict=True)
        )
        top, bass, words = ([x for s in stages if (x := getattr(s, n))] for n in _LISTED)
        return Hit(*place[:3], release, key, chords, score, extent, top, bass, words)


_LISTED = "top", "bass", "word"


def _endings(pattern: Pattern, moments: Moments) -> dict[str | None, set[int]]:
    """Return the moments at which a match can end in each key; under `None` if it needs no key."""
    if not any(part.kind in ("degree", "numeral") for part in pattern.parts.values()):
        return {None: set(range(len(moments.all)))}
    endings: dict[str | None, set[int]] = {}
    for index, moment in enumerate(moments.all):
        chord = moment.chord if pattern.any_key else None
        for key in filter(None, (moment.key, chord and _as_tonic(chord.key, chord.harmony))):
            endings.setdefault(key, set()).add(index)
    return endings


@cache
def _as_tonic(key: str, numeral: str) -> str | None:
    """Return the key whose tonic triad a chord has."""
    chord = parse_label(key, numeral).chord
    if chord and chord.root and chord.triad in (Triad.MAJOR, Triad.MINOR):
        return str(Key(chord.root, "major" if chord.triad is Triad.MAJOR else "minor"))
    return None


def _advanced(
    paths: dict[int, _Path], moments: Moments, test: _Test, factor: float
) -> dict[int, _Path]:
    """Return the paths one stage further: the best that reaches each moment."""
    further: dict[int, _Path] = {}
    for path in paths.values():
        before = moments.all[path.index]
        for index, step in moments.following(path.index):
            moment = moments.all[index]
            if test(before, moment):
                score = path.score * step * factor * moment.weight
                if moments.figured and before.top and moment.top:
                    leap = parse_pitch(moment.top.pitch).midi - parse_pitch(before.top.pitch).midi
                    score *= _OCTAVE_CHANGE if abs(leap) > 9 else 1
                if index not in further or score > further[index].score:
                    further[index] = _Path(score, index, path)
    return further


def _line_test(name: str, words: Element, key: str | None) -> _Test:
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


def _chord_test(words: Element, key: str, inversions: bool) -> _Test:
    wanted = [word if inversions else word.removesuffix(RUN) + RUN for word in words]

    @cache
    def fits(chord_key: str, numeral: str, harmony: str) -> bool:
        return ANY in words or any(is_numeral(w, key, chord_key, numeral, harmony) for w in wanted)

    return lambda _, m: m.chord is not None and fits(m.chord.key, m.chord.numeral, m.chord.harmony)


def _rhythm_test(words: Element) -> _Test:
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


def _word_test(words: Element) -> _Test:
    return lambda _, m: (
        m.word is not None and any(w == ANY or is_word(w, m.word.text) for w in words)
    )


def _evenness(stages: Sequence[Moment]) -> float:
    """Return the ratio of the shorter to the longer, of the time from each stage to the next but one.

    It is 1 for stages that come at a steady pace, or in like pairs.
    """
    starts = [stage.chord.onset if stage.chord else stage.start for stage in stages]
    if len(set(starts)) < len(starts):
        starts = [stage.start for stage in stages]
    step = 2 if len(starts) > 3 else 1
    lengths = [later - start for start, later in zip(starts, starts[step:], strict=False)]
    return min((min(pair) / max(pair) for pair in pairwise(lengths)), default=1)


def _numerals(chords: Sequence[ChordSpan], start: float, end: float, key: str | None) -> str:
    """Return the numerals of the chords in some time, in a key, joined by hyphens."""
    first = bisect_right(chords, start, key=lambda chord: chord.release)
    stop = max(first, bisect_right(chords, end - 1e-6, key=lambda chord: chord.onset))
    numerals = (_in_key(c.key, c.numeral, key) for c in chords[first:stop]) if key else ()
    return "-".join(numeral for numeral, _ in groupby(numerals)) or "?"


@cache
def _in_key(key: str, numeral: str, other: str) -> str:
    return parse_label(key, numeral).in_key(Key.parse(other)).figure or "?"

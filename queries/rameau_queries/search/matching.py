"""Find a pattern in the music of one piece. `rameau search` and the query `schemata` share this."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rameau import Key, Triad
from rameau_queries.search.describing import hit_at
from rameau_queries.search.hits import Hit, one_for_each_passage
from rameau_queries.search.moments import Moments
from rameau_queries.search.music import (
    Music,
    parse_label,
    parse_pitch,
)
from rameau_queries.search.patterns import LONGEST_RUN, Pattern
from rameau_queries.search.pedals import bass_over_pedals, may_lie_over_a_pedal
from rameau_queries.search.progressions import progressions
from rameau_queries.search.stages import Test, stage_test

_SKIPPED, _OCTAVE_CHANGE, _OVER_A_PEDAL = 0.95, 0.85, 0.8
"""Factors of the score: for what a `*` passes over, a leap past a sixth, and a pedal."""


class _Path(NamedTuple):
    """A match up to some moment."""

    score: float
    moment: int
    before: "_Path | None"

    def indices(self) -> list[int]:
        """Return the index of each of its moments, from the first."""
        indices, path = [self.moment], self
        while path.before:
            path = path.before
            indices.append(path.moment)
        return indices[::-1]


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

        @cache
        def over_pedals(parts: frozenset[str]) -> Moments | None:
            bass = bass_over_pedals(music) if self._moments(parts).figured else None
            return Moments(music._replace(bass=bass), parts, all_notes, repeats) if bass else None

        self._over_pedals = over_pedals

    def hits(self, pattern: Pattern) -> list[Hit]:
        """Return the passages that match, in order."""
        if pattern.is_progression:
            stages = pattern.parts["chords"].stages
            matches = list(progressions(stages, self._music.chords, self._inversions))
        else:
            matches = list(self._matches(pattern, self._moments(frozenset(pattern.parts))))
        if may_lie_over_a_pedal(pattern) and (other := self._over_pedals(frozenset(pattern.parts))):
            found = self._matches(pattern, other)
            matches += (hit._replace(score=_OVER_A_PEDAL * hit.score) for hit in found)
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
                yield hit_at(path.indices(), path.score, key, moments)

    def _paths(self, pattern: Pattern, moments: Moments, key: str, ends: set[int]) -> list[_Path]:
        """Return the best match that ends at each moment. The time is linear in the moments."""
        every, length = moments.all, len(next(iter(pattern.parts.values())).stages)
        tests = [stage_test(pattern, stage, key, self._inversions) for stage in range(length)]
        last = tests[-1]
        assert tests[0] and last
        if all(part.kind != "interval" for part in pattern.parts.values()):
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


def _endings(pattern: Pattern, moments: Moments) -> dict[str | None, set[int]]:
    """Return the moments at which a match can end in each key; under `None` if it needs no key."""
    if not any(part.kind in ("degree", "numeral") for part in pattern.parts.values()):
        return {None: set(range(len(moments.all)))}
    endings: dict[str | None, set[int]] = {}
    for index, moment in enumerate(moments.all):
        chord = moment.chord if pattern.any_key else None
        for key in filter(None, (moment.key, chord and _as_tonic(chord.key, chord.numeral))):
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
    paths: dict[int, _Path], moments: Moments, test: Test, factor: float
) -> dict[int, _Path]:
    """Return the paths one stage further: the best that reaches each moment."""
    further: dict[int, _Path] = {}
    for path in paths.values():
        before = moments.all[path.moment]
        for index, step in moments.following(path.moment):
            moment = moments.all[index]
            if test(before, moment):
                score = path.score * step * factor * moment.weight
                if moments.figured and before.top and moment.top:
                    leap = parse_pitch(moment.top.pitch).midi - parse_pitch(before.top.pitch).midi
                    score *= _OCTAVE_CHANGE if abs(leap) > 9 else 1
                if index not in further or score > further[index].score:
                    further[index] = _Path(score, index, path)
    return further

"""Progressions that match a pattern of numerals alone, within one key."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rameau.theory import Function, function_of
from rameau_queries.search.hits import Hit
from rameau_queries.search.music import ChordSpan, parse_key, parse_label
from rameau_queries.search.patterns import LONGEST_RUN, Element
from rameau_queries.search.vocabulary import ANY, RUN


@cache
def _function(mode: str, numeral: str) -> Function:
    function = function_of(parse_label("C" if mode == "major" else "c", numeral))
    assert function
    return function


def _triad(function: Function) -> tuple[object, ...]:
    return function.root, function.quality[:3], function.tonicised


class _Chord(NamedTuple):
    function: Function
    harmony: Function
    """The same; but for a cadential six-four, its dominant."""

    @property
    def is_cadential(self) -> bool:
        return self.function.root != self.harmony.root


def _ends(chords: Sequence[_Chord], inversions: bool, start: int, word: str, at: int) -> list[int]:
    """Return where a word can end if it begins `at` a chord, in a match from `start`."""
    chord, harmony = chords[at]
    any_position = word.endswith(RUN) or not inversions
    if word == ANY:
        wanted = harmony if any_position else chord
    else:
        wanted = _function(chord.mode, word.removesuffix(RUN))
    if wanted == chord and (chords[at].is_cadential or not any_position):
        return [at + 1, at + 2] if _gains_seventh(chords[at : at + 2]) else [at + 1]
    if not any_position or _triad(wanted) != _triad(harmony):
        return []
    # A harmony is matched whole, unless the pattern has just named its six-four.
    continues = at > 0 and _triad(chords[at - 1].harmony) == _triad(harmony)
    if continues and not (at > start and chords[at - 1].is_cadential):
        return []
    stop = at + 1
    while stop < len(chords) and _triad(chords[stop].harmony) == _triad(harmony):
        stop += 1
    heard = {other.harmony.quality for other in chords[at:stop]}
    return [stop] if len(wanted.quality) < 4 or wanted.quality in heard else []


def _gains_seventh(pair: Sequence[_Chord]) -> bool:
    """Return whether two chords are one that gains a seventh over the same bass, as in V V7."""
    chord, after = pair[0].function, pair[-1].function
    same = _triad(chord) == _triad(after) and chord.inversion == after.inversion
    return same and len(after.quality) > len(chord.quality)


def progressions(
    stages: Sequence[Element], chords: Sequence[ChordSpan], inversions: bool
) -> Iterator[Hit]:
    """Yield the shortest match that starts at each chord."""
    for stay in _stays(chords):
        key = stay[0].key
        mode = parse_key(key).mode
        functions = [_Chord(_function(mode, c.numeral), _function(mode, c.harmony)) for c in stay]
        for start, first in enumerate(stay):
            if ends := _shortest_match(stages, functions, inversions, start):
                last, stop = ends
                numerals = " ".join(chord.numeral for chord in stay[start:stop])
                extent = first.onset, stay[last].onset
                score = 1 if (RUN,) not in stages else 1 / (stop - start)
                yield Hit(*first[:3], stay[stop - 1].release, key, numerals, score, extent)


def _shortest_match(
    stages: Sequence[Element], chords: Sequence[_Chord], inversions: bool, start: int
) -> tuple[int, int] | None:
    """Return where the last stage of the shortest match begins, and where it ends."""

    def advanced(positions: dict[int, int], words: Element) -> dict[int, int]:
        """Return where a stage can end, each with where it then begins."""
        return {
            end: at
            for at in positions
            for word in (words if at < len(chords) else ())
            for end in _ends(chords, inversions, start, word, at)
        }

    positions = {start: start}
    for words in stages:
        if words == (RUN,):
            fresh = positions
            for _ in range(LONGEST_RUN):
                fresh = {i: at for i, at in advanced(fresh, (ANY,)).items() if i not in positions}
                positions = positions | fresh
        elif not (positions := advanced(positions, words)):
            return None
    return positions[min(positions)], min(positions)


def _stays(chords: Sequence[ChordSpan]) -> list[list[ChordSpan]]:
    """Return the runs of chords in one key. A pivot chord is in both its keys."""
    stays: list[list[ChordSpan]] = []
    for chord in chords:
        for reading in filter(None, (_in_old_key(chord), chord)):
            if stays and chord.follows and stays[-1][-1].key == reading.key:
                stays[-1].append(reading)
            else:
                stays.append([reading])
    return stays


def _in_old_key(chord: ChordSpan) -> ChordSpan | None:
    if not (chord.pivot_key and chord.pivot_numeral):
        return None
    harmony = chord.pivot_numeral
    mode = parse_key(chord.key).mode
    if _Chord(_function(mode, chord.numeral), _function(mode, chord.harmony)).is_cadential:
        dominant = parse_label(chord.key, chord.harmony).in_key(parse_key(chord.pivot_key))
        harmony = dominant.figure or harmony
    return chord._replace(key=chord.pivot_key, numeral=chord.pivot_numeral, harmony=harmony)

"""Progressions that match a pattern of numerals."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby

import rameau
from rameau.model.likeness import Function, function_of
from rameau_queries.search.patterns import ANY, RUN, Pattern, Row, shortest_match

SQL = "SELECT piece, measure, beat, onset, release, key, mode, numeral, stay FROM chords_in_key"
COLUMNS = "piece", "measure", "beat", "onset", "duration", "key", "mode", "chords"


@cache
def _function(mode: str, numeral: str) -> Function:
    function = function_of(rameau.label(f"{'C' if mode == 'major' else 'c'}: {numeral}"))
    assert function
    return function


def _triad(function: Function) -> tuple[object, ...]:
    return function.root, function.quality[:3], function.tonicised


def _ends(chords: Sequence[Function], inversions: bool, word: str, at: int) -> Iterator[int]:
    """A chord that gains a seventh over the same bass may count as one, as in V V7."""
    chord, stop = chords[at], at + 1
    while stop < len(chords) and _triad(chords[stop]) == _triad(chord):
        stop += 1
    wanted = chord if word == ANY else _function(chord.mode, word.removesuffix(RUN))
    if inversions and not word.endswith(RUN):
        if wanted == chord:
            yield at + 1
            seventh = stop > at + 1 and len(chords[at + 1].quality) > len(chord.quality)
            yield from [at + 2] * (seventh and chords[at + 1].inversion == chord.inversion)
    elif _triad(wanted) == _triad(chord) and (not at or _triad(chords[at - 1]) != _triad(chord)):
        heard = {own.quality for own in chords[at:stop]}
        yield from [stop] * (len(wanted.quality) < 4 or wanted.quality in heard)


def progressions(pattern: Pattern, inversions: bool, chords: Iterator[Row]) -> list[Row]:
    rows: list[Row] = []
    for _, stay in groupby(chords, lambda row: row[-1]):
        own = list(stay)
        piece, *_, key, mode, _, _ = own[0]
        numerals = [row[-2] for row in own]
        ends = partial(_ends, [_function(mode, numeral) for numeral in numerals], inversions)
        for start, (_, measure, beat, onset, *_) in enumerate(own):
            if stop := shortest_match(pattern.elements, start, len(own), ends):
                found, release = " ".join(numerals[start:stop]), own[stop - 1][4]
                rows.append((piece, measure, beat, onset, release - onset, key, mode, found))
    return rows

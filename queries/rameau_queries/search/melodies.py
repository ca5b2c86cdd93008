"""Melodies that match a pattern of degrees or intervals, and their harmonisations."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import rameau
from rameau import Interval, Key, Pitch, left_out, warn
from rameau.commands import text_literal
from rameau_queries.search.patterns import ANY, DEGREE, GENERIC, Pattern, Row, shortest_match

COLUMNS = "voice", "key", "mode", "pitches", "harmonisation"
"""The columns of a match, after those of its place."""
_IN_MINOR = {"3": ("b3",), "6": ("b6", "6"), "7": ("b7", "7")}


class _Note(NamedTuple):
    piece: str
    voice: str
    measure: int
    beat: float
    onset: float
    release: float
    pitch: str
    key: str | None
    chords: str | None
    ends_line: bool


def _chosen(voice: str | None) -> str:
    """Return SQL for the numbers of the notes that `--voice` names, with a name and a rank.

    A line of that name comes first; then a written voice; then the top line or the bass.
    """
    word = (voice or "top").strip().lower()
    name = text_literal(word)
    outer = f"""
        SELECT piece, note, mode(line) OVER (PARTITION BY piece) AS voice, 0 AS rank, 3 AS choice
        FROM notes WHERE {f"in_{word}" if word in ("top", "bass") else "false"}
    """
    if not voice:
        return outer
    names = "lower(voice), rtrim(lower(voice), ' 0123456789')"
    return f"""
        SELECT piece, note, voice, rank FROM (
            SELECT piece, note, voice, rank, 1 AS choice
            FROM (SELECT piece, note, unnest([line, shared_with]) AS voice FROM notes)
            JOIN (SELECT piece, voice, singer, row_number() OVER () AS rank FROM voice_ranges)
            USING (piece, voice) WHERE {name} IN ('all', lower(singer), {names})
            UNION ALL SELECT piece, note, voice, list_position(voices, voice), 2
            FROM notes JOIN pieces USING (piece) WHERE {name} IN ({names})
            UNION ALL {outer}
        ) QUALIFY choice = min(choice) OVER (PARTITION BY piece)
    """


def notes_sql(voice: str | None) -> str:
    """Return SQL for a line's outer note at each onset. A piece without it gets one empty row."""
    return f"""
        WITH tune AS (
            SELECT piece, c.voice, rank, measure, beat, onset, release, pitch, key,
                next_note IS NULL AND count(*) OVER chord = 1 AS ends_line
            FROM notes JOIN ({_chosen(voice)}) c USING (piece, note)
            WINDOW chord AS (PARTITION BY piece, c.voice, onset)
            QUALIFY 1 = row_number() OVER (chord ORDER BY in_bass AND line = c.voice DESC, -midi)
        )
        SELECT p.piece, voice, t.measure, t.beat, t.onset, t.release, pitch, t.key,
            string_agg(c.key || ':' || c.numeral, ' ' ORDER BY c.onset), ends_line
        FROM (SELECT piece, row_number() OVER () AS turn FROM pieces) p
        LEFT JOIN tune t USING (piece)
        LEFT JOIN chords c ON c.piece = p.piece AND c.onset < t.release AND c.release > t.onset
        GROUP BY turn, p.piece, rank, voice, t.measure, t.beat, t.onset, t.release, pitch, t.key,
            ends_line
        ORDER BY turn, rank, t.onset
    """


_pitch, _key = cache(Pitch.parse), cache(Key.parse)


@cache
def _is_degree(word: str, pitch: str, key: str) -> bool:
    """Return whether a pitch is a degree of a key. In minor, a plain 6 or 7 is either form."""
    degree, match = _key(key).degree(_pitch(pitch).pitch_class), DEGREE.fullmatch(word)
    sign, number = match.groups() if match else ("", "")
    if not sign and _key(key).mode == "minor":
        return degree in _IN_MINOR.get(number, (number,))
    return degree == sign.replace("n", "") + number


@cache
def _is_interval(word: str, before: str, after: str) -> bool:
    move = _pitch(after) - _pitch(before)
    if GENERIC.fullmatch(word):
        return move.steps == int(word) - int(word[0] + "1")
    return move == Interval.parse(word.removeprefix("+"))


def _degree_ends(line: Sequence[_Note], key: str, word: str, at: int) -> list[int]:
    return [at + 1] if word == ANY or _is_degree(word, line[at].pitch, key) else []


def _interval_ends(line: Sequence[_Note], word: str, at: int) -> list[int]:
    return [at + 1] if word == ANY or _is_interval(word, line[at].pitch, line[at + 1].pitch) else []


def _matches(pattern: Pattern, line: list[_Note]) -> Iterator[list[_Note]]:
    """Yield the matches. Degrees are read in the last note's key, so they are matched backwards."""
    if pattern.kind == "interval":
        ends = partial(_interval_ends, line)
        for start in range(len(line)):
            if stop := shortest_match(pattern.elements, start, len(line) - 1, ends):
                yield line[start : stop + 1]
        return
    backwards, elements = line[::-1], pattern.elements[::-1]
    for start in reversed(range(len(line))):
        if key := backwards[start].key:
            ends = partial(_degree_ends, backwards, key)
            if stop := shortest_match(elements, start, len(line), ends):
                yield backwards[start:stop][::-1]


def _lines(notes: Iterator[_Note], repeats: bool) -> Iterator[list[_Note]]:
    for _, voice in groupby(notes, lambda note: note[:2]):
        line: list[_Note] = []
        for note in voice:
            if repeats or not line or line[-1].pitch != note.pitch:
                line.append(note)
            else:
                chords = " ".join(filter(None, [line[-1].chords, note.chords]))
                line[-1] = line[-1]._replace(release=note.release, chords=chords)
            if note.ends_line:
                yield line
                line = []
        yield line


@cache
def _figures(chords: str | None, key: str | None) -> str:
    """Return the numerals of the chords under one note, in a key, joined by hyphens."""
    if not (chords and key):
        return "?"
    figures = (rameau.label(chord).in_key(_key(key)).figure or "?" for chord in chords.split())
    return "-".join(figure for figure, _ in groupby(figures))


def melodies(pattern: Pattern, repeats: bool, lacking: set[str], notes: Iterator[Row]) -> list[Row]:
    """Return a row for each match, and add the pieces without the voice to `lacking`."""
    rows: list[Row] = []
    for line in _lines(map(_Note._make, notes), repeats):
        if line and not line[0].voice:
            lacking.add(line[0].piece)
            hint = "to see their names, run rameau query voice-ranges"
            warn(left_out("it has no such voice", hint, line[0].piece))
            continue
        for found in _matches(pattern, line):
            first, key = found[0], found[-1].key
            duration = found[-1].release - first.onset
            place = first.piece, first.measure, first.beat, first.onset, duration
            pitches = " ".join(note.pitch for note in found)
            chords = " ".join(_figures(note.chords, key) for note in found)
            rows.append((*place, first.voice, key, key and _key(key).mode, pitches, chords))
    return rows

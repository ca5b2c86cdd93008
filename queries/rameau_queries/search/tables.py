"""Read the music that a pattern needs from the tables, which an export has too."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from rameau.commands import text_literal
from rameau_queries.search.moments import line_names
from rameau_queries.search.music import ChordSpan, LineNote, Music, SungWord
from rameau_queries.search.patterns import Pattern
from rameau_queries.search.pedals import may_lie_over_a_pedal

Row = tuple[Any, ...]

_PLACE = "piece, measure, beat, onset, release"
_COLUMNS = """
    piece, part, voice, measure, beat, onset, release, number, text, key, detail, pivot_key,
    pivot_numeral, flag, numbers
"""
_PIECES = "SELECT piece, 'piece' AS part, NULL::INTEGER AS rank FROM pieces"
_ATTACKS = "SELECT piece, 'attacks' AS part, count(DISTINCT onset) AS number FROM notes GROUP BY 1"
_CHORDS = f"""
    SELECT {_PLACE}, 'chords' AS part, numeral AS text, key, harmony AS detail, pivot_key,
        pivot_numeral, follows AND lag(numeral) OVER (PARTITION BY piece ORDER BY onset) NOTNULL
        AS flag
    FROM chords QUALIFY numeral IS NOT NULL
"""
_INNER = f"""
    SELECT {_PLACE}, 'inner' AS part, note AS number, pitch AS text, key, role AS detail,
        false AS flag
    FROM notes WHERE NOT (in_top OR in_bass)
"""
_WORDS = f"""
    SELECT {_PLACE}, 'words' AS part, voice AS detail, verse AS number, word AS text,
        notes AS numbers
    FROM lyrics
"""
_EMPTY = """
    SELECT NULL::VARCHAR AS voice, NULL::INTEGER AS measure, NULL::DOUBLE AS beat,
        NULL::DOUBLE AS onset, NULL::DOUBLE AS release, NULL::INTEGER AS number,
        NULL::VARCHAR AS text, NULL::VARCHAR AS key, NULL::VARCHAR AS detail,
        NULL::VARCHAR AS pivot_key, NULL::VARCHAR AS pivot_numeral, NULL::BOOLEAN AS flag,
        NULL::INTEGER[] AS numbers
    WHERE false
"""


class Voiced(NamedTuple):
    """A piece's music, with one of its lines in the place of the pattern's first line."""

    piece: str
    voice: str | None
    music: Music


def music_sql(pattern: Pattern, voice: str | None, singers: bool) -> str:
    """Return SQL for the rows that `read_music` takes.

    `singers` says whether the table `voice_ranges` is there, to tell which line is the alto.
    """
    selects = [_PIECES, _EMPTY]
    if "lyrics" in pattern.parts:
        selects.append(_WORDS)
    if set(pattern.parts) != {"lyrics"}:
        selects.append(_CHORDS)
    if not (pattern.is_progression or "lyrics" in pattern.parts):
        selects.append(_ATTACKS)
    if may_lie_over_a_pedal(pattern):
        selects.append(_INNER)
    for part, name in zip(("first", "bass"), line_names(pattern.parts), strict=False):
        chosen = _named(voice, singers) if voice and part == "first" else _outer(name)
        selects.append(_line(part, chosen))
    return f"""
        SELECT {_COLUMNS} FROM ({" UNION ALL BY NAME ".join(f"({each})" for each in selects)})
        JOIN (SELECT piece, row_number() OVER () AS turn FROM pieces) USING (piece)
        ORDER BY turn, part, rank, voice, onset, detail, number
    """


def _outer(name: str) -> str:
    """Return SQL for the notes of the top line or the bass, with a name and a rank.

    The first exports have no lines, so there it is the first or the last written voice.
    """
    is_bass = name == "bass"
    return f"""
        SELECT piece, note, mode(line) OVER (PARTITION BY piece) AS voice, 0 AS rank,
            {is_bass} AS lowest, 3 AS choice
        FROM notes JOIN (SELECT piece, voices[{-1 if is_bass else 1}] AS written FROM pieces)
        USING (piece) WHERE coalesce(in_{name}, voice = written)
    """


def _named(voice: str, singers: bool) -> str:
    """Return SQL for the notes that `--voice` names.

    A line of that name comes first; then a written voice; then the top line or the bass.
    """
    word = voice.strip().lower()
    name, names = text_literal(word), "lower(voice), rtrim(lower(voice), ' 0123456789')"
    lines = "SELECT piece, voice, singer, row_number() OVER () AS rank FROM voice_ranges"
    if not singers:
        lines = """
            SELECT piece, line AS voice, '' AS singer, -round(avg(midi)) AS rank
            FROM notes GROUP BY piece, line
        """
    outer = f"UNION ALL {_outer(word)}" if word in ("top", "bass") else ""
    return f"""
        SELECT piece, note, voice, rank, lowest FROM (
            SELECT piece, note, voice, rank, false AS lowest, 1 AS choice
            FROM (SELECT piece, note, unnest([line, shared_with]) AS voice FROM notes)
            JOIN ({lines}) USING (piece, voice) WHERE {name} IN ('all', lower(singer), {names})
            UNION ALL SELECT piece, note, voice, list_position(voices, voice), false, 2
            FROM notes JOIN pieces USING (piece) WHERE {name} IN ({names})
            {outer}
        ) QUALIFY choice = min(choice) OVER (PARTITION BY piece)
    """


def _line(part: str, chosen: str) -> str:
    """Return SQL for the outer note at each onset of the chosen lines."""
    return f"""
        SELECT {_PLACE}, '{part}' AS part, c.voice, rank, note AS number, pitch AS text, key,
            role AS detail, next_note IS NULL AND count(*) OVER chord = 1 AS flag
        FROM notes JOIN ({chosen}) c USING (piece, note)
        WINDOW chord AS (PARTITION BY piece, c.voice, onset)
        QUALIFY 1 = row_number() OVER (
            chord ORDER BY (in_bass AND line = c.voice) IS true DESC, if(lowest, midi, -midi)
        )
    """


def read_music(rows: Iterator[Row], pattern: Pattern) -> Iterator[Voiced]:
    """Yield the music of each piece, once for each voice that is searched."""
    is_bass = line_names(pattern.parts) == ["bass"]
    for piece, of_piece in groupby(rows, itemgetter(0)):
        music, lines = Music(), {}
        for (part, voice), group in groupby(of_piece, itemgetter(1, 2)):
            if part == "first":
                lines[voice] = list(map(_note, group))
            elif part == "bass":
                music = music._replace(bass=list(map(_note, group)))
            elif part == "inner":
                music = music._replace(inner=list(map(_note, group)))
            elif part == "chords":
                music = music._replace(chords=list(map(_chord, group)))
            elif part == "words":
                music = music._replace(words=list(map(_word, group)))
            elif part == "attacks":
                music = music._replace(attacks=next(group)[7])
        for voice, line in (lines or {None: []}).items():
            voiced = music._replace(bass=line) if is_bass else music._replace(top=line)
            yield Voiced(piece, voice, voiced)


def _note(row: Row) -> LineNote:
    return LineNote._make((*row[3:11], row[13]))


def _chord(row: Row) -> ChordSpan:
    return ChordSpan._make((*row[3:7], row[9], row[8], *row[10:14]))


def _word(row: Row) -> SungWord:
    return SungWord._make((*row[3:7], row[10], row[7], row[8], row[14]))

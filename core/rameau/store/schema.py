"""The tables, with a comment for every column."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from rameau.base.problems import Problem

SQL_TYPES: dict[object, str] = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", Fraction: "DOUBLE"}
MAP = "MAP(VARCHAR, VARCHAR)"

Row = tuple[object, ...]
RowReducer = Callable[[Iterator[Row]], list[Row]]
"""Makes a result of the rows as they come, so that they need not all be in memory."""


class Column(NamedTuple):
    name: str
    type: str
    comment: str


class TableSchema(NamedTuple):
    """A table as users see it. Its first column, `piece`, comes from the command."""

    comment: str
    stored: tuple[Column, ...]
    analysed: tuple[Column, ...] = ()
    """Columns that need an analysis, which is only made if the SQL can reach them."""
    phrased: tuple[Column, ...] = ()
    """Columns that need the phrases, likewise."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _columns(text: str) -> tuple[Column, ...]:
    lines = (line.split(maxsplit=2) for line in text.strip().splitlines())
    return tuple(Column(name, MAP if type == "MAP" else type, about) for name, type, about in lines)


PIECE = Column("piece", "VARCHAR", "The piece's name, such as chorales:130")
PLACE = _columns("""
    measure       INTEGER  The bar's printed number; a pickup is usually 0
    beat          DOUBLE   The beat in the bar, from 1; dotted beats in 6/8, 9/8 and 12/8
    onset         DOUBLE   Quarter notes from the start of the piece
    duration      DOUBLE   Length in quarter notes
""")
PLACE_DETAILS = _columns("""
    release       DOUBLE   Where it ends: equal to the onset of what follows, even in triplets
    measure_name  VARCHAR  The bar as the score names it: 8a for the rest of a split bar 8
""")
_KEY = _columns("""
    key           VARCHAR  The local key: G for G major, g for G minor
    mode          VARCHAR  The local key's mode: major or minor
""")
_NUMERAL = _columns("""
    numeral       VARCHAR  The Roman numeral with its figures, as in RomanText: V65/V
""")
_SOURCE = _columns("""
    source        VARCHAR  Where it is from: sheet, partly checked, an analyzer, or file for a tune
""")
LABEL = (
    _KEY
    + _NUMERAL
    + _columns("""
    root          VARCHAR  The chord's root, such as F#
    quality       VARCHAR  The kind of chord: major, minor, dominant seventh, German sixth and so on
    inversion     INTEGER  0 for root position, up to 3 for a seventh in the bass
    applied_to    VARCHAR  The chord that this one is applied to: V in V65/V
    confidence    DOUBLE   The analyzer's estimate of the chance that the label is right, 0 to 1
    runners_up    VARCHAR[] The next most likely readings, the likeliest first: G: ii6
    runner_up_confidences DOUBLE[] The confidence of each of those
""")
)

PIECE_DETAILS = _columns("""
    collection    VARCHAR  The collection that it was taken from, if any
    path          VARCHAR  Its file
    duplicate_of  VARCHAR  Where copies are kept, the piece that this one is a copy of
    folder        VARCHAR  The name of the folder that it is in; for a corpus's MS3, of the corpus
""")
"""Like `piece`, these come from the command."""

LINE_COLUMNS = frozenset(
    {
        "next_note",
        "next_interval",
        "next_semitones",
        "line",
        "shared_with",
        "in_top",
        "in_bass",
        "role",
    }
)
"""The columns of `notes` that need the lines, which are only found if the SQL can reach one."""
TOP_DEGREE = "top_degree"
"""The one such column of `chords`."""

DESCRIBED_COLUMNS = "title", "composer", "year", "genre", "region", "metadata"
"""The columns of `pieces` that a table of metadata can change."""

TABLES = {
    "pieces": TableSchema(
        "One row for each piece",
        _columns("""
    title         VARCHAR  Its title
    composer      VARCHAR  Its composer
    voices        VARCHAR[] The names of its voices, from the top down
    meter         VARCHAR  Its first time signature, such as 3/4
    ticks         BIGINT   Ticks in a quarter note: round(onset * ticks) is an exact whole number
    year          INTEGER  The year in which it was composed; of a range of years, the last
    genre         VARCHAR  Its genre, in the words of its file
    region        VARCHAR  Where it comes from, in the words of its file
    declared_key  VARCHAR  The opening key that its file declares; NULL for a bare signature
    metadata      MAP      All that its file and its corpus say of it, by name: metadata['date']
    bar_count     INTEGER  How many different bar numbers it has
"""),
        _columns("""
    key           VARCHAR  Its main key: of the first and the last, the one that is held longer
    mode          VARCHAR  The main key's mode: major or minor
""")
        + _SOURCE
        + _columns("""
    fit           DOUBLE   For a sheet, the share of the notes, by duration, that are in its chords
"""),
    ),
    "notes": TableSchema(
        "One row for each note, with ties merged, at concert pitch; no grace notes",
        PLACE
        + _columns("""
    note          INTEGER  Its number in the piece, from 1
    voice         VARCHAR  The name of the voice that it is written in
    pitch         VARCHAR  Its spelled pitch; middle C is C4
    pitch_class   VARCHAR  Its name without the octave, such as F#
    midi          INTEGER  Its MIDI number; middle C is 60
    segment       INTEGER  The segment at which it is struck
    beat_strength DOUBLE   1 on a downbeat, and half as much at each lower level of the metre
    fermata       BOOLEAN  Whether it has a fermata
    next_note     INTEGER  The number of the next note in its line, even after a rest
    next_interval VARCHAR  The interval to that note: M2 is a tone up and M-2 a tone down
    next_semitones INTEGER That interval in semitones, negative downwards
    line          VARCHAR  The name of its line: a real voice, or Top, Inner 1, Bass and so on
    shared_with   VARCHAR  A lower line that has the same note, where one head serves two
    in_top        BOOLEAN  Whether it is a note of the top line: the melody
    in_bass       BOOLEAN  Whether it is a note of the bass line
""")
        + PLACE_DETAILS,
        _KEY
        + _columns("""
    degree        VARCHAR  Its degree against the major scale of the local tonic: 1, b3, #4, 7
""")
        + _NUMERAL
        + _columns("""
    role          VARCHAR  root, third, fifth or seventh, or its kind of non-chord tone
    quality       VARCHAR  The kind of chord at its onset
    above_root    VARCHAR  The interval from that chord's root up to it, within an octave
    confidence    DOUBLE   The analyzer's confidence in the key and the numeral, from 0 to 1
""")
        + _SOURCE,
        _columns("""
    phrase        INTEGER  The phrase in which it is struck, as in phrases.phrase; NULL between two
"""),
    ),
    "segments": TableSchema(
        "One row for each minimal segment: a stretch in which no written note starts or ends",
        PLACE
        + _columns("""
    segment       INTEGER  Its number in the piece, from 1
    bass          VARCHAR  Its lowest pitch
    pitches       VARCHAR[] All its pitches from the lowest up, with held notes and doublings
    beat_strength DOUBLE   1 on a downbeat, and half as much at each lower level of the metre
    fermata       BOOLEAN  Whether one of its notes has a fermata
""")
        + PLACE_DETAILS,
    ),
    "chords": TableSchema(
        "One row for each run of equal labels, from one source for each piece",
        PLACE
        + LABEL
        + _columns("""
    next_numeral  VARCHAR  The numeral of the next row, which is in next_key
    next_key      VARCHAR  The key of the next row
    harmony       VARCHAR  The numeral in root position: V7/V for V65/V, V for a cadential six-four
    pivot_key     VARCHAR  Where a sheet reads a pivot chord in two keys, the key that is left
    pivot_numeral VARCHAR  The numeral in that key
    pivot_harmony VARCHAR  That numeral in root position
    follows       BOOLEAN  Whether it follows the row before: not after a gap or a first ending
""")
        + _SOURCE
        + PLACE_DETAILS
        + _columns("""
    harmony_root  VARCHAR  The root of that harmony: G for a cadential six-four in C
    harmony_quality VARCHAR The kind of chord that the harmony is
    is_cadential  BOOLEAN  Whether it is a cadential six-four
    bass_degree   VARCHAR  The degree of the chord's bass note in the local key: 7 for V65
    top_degree    VARCHAR  That of the top line's first note in it that is no non-chord tone
    figures       VARCHAR  Its figured bass, without accidentals: 5 3, 6, 6 4, 7, 6 5, 4 3 or 4 2
    is_chromatic  BOOLEAN  Whether a member is outside its key; minor has both forms of 6 and 7
"""),
    ),
    "labels": TableSchema(
        "One row for each segment and source: the sheet, the default analyzer and --source",
        PLACE
        + _columns("""
    segment       INTEGER  The segment's number in the piece, from 1
""")
        + LABEL
        + _SOURCE
        + PLACE_DETAILS,
    ),
    "tree_nodes": TableSchema(
        "One row for each node of the time-span tree of a piece's top line, single notes included",
        _columns("""
    node          INTEGER  Its number in the piece; the root is 1, and a node precedes its children
    parent        INTEGER  The node that it is one half of
    head_note     INTEGER  Its most important note, as in notes.note
    pitch         VARCHAR  That note's pitch
    is_primary    BOOLEAN  Whether its head is also its parent's; true for the root
    height        INTEGER  The longest way down to a single note, which has 0
    depth         INTEGER  The way up to the root, which has 0
    level         INTEGER  The first reduction in which it is one note; 0 is the melody itself
""")
        + PLACE
        + _SOURCE
        + PLACE_DETAILS,
    ),
    "problems": TableSchema(
        "One row for each failure, warning and note",
        _columns("""
    path          VARCHAR  The file that it is in
    line          INTEGER  The line in that file
    severity      VARCHAR  error if the input could not be used; warning; note if it was put right
    message       VARCHAR  What is wrong
    hint          VARCHAR  What to do about it
    kind          VARCHAR  left out, duplicate, edition, unused sheet, correction, melody or other
"""),
    ),
}

HIT_NOTES = Column("notes", "INTEGER[]", "The numbers of the notes concerned, as in notes.note")

STORED: dict[str, tuple[Column, ...]] = {
    **{name: TABLES[name].stored for name in TABLES},
    # These repeat the plain columns, since a join would need memory for every note.
    **{f"{name}_analysed": t.stored + t.analysed for name, t in TABLES.items() if t.analysed},
    "digests": _columns("""
    digest        VARCHAR  A hash of the notes
    detail        INTEGER  How much the score writes out
"""),
    "passages": _columns("""
    performance   BOOLEAN  Whether the file records playing
    passages      BIGINT[] A hash of every few attacks in a row
    may_lack      INTEGER  How many of them a performance may lack
    may_add       INTEGER  How many others it may have
    attacks       INTEGER[] How often each MIDI pitch is struck
    detail        INTEGER  How much the score writes out
"""),
    "phrase_notes": _columns("""
    phrase        INTEGER  Its number in the piece
    first_note    INTEGER  The first note that is struck in it
    last_note     INTEGER  The last, short of the next phrase
"""),
    "hits": (*PLACE, *PLACE_DETAILS, HIT_NOTES, Column("fields", "VARCHAR[]", "The filter's own")),
    "problems": (
        *TABLES["problems"].stored,
        Column("col", "INTEGER", "The column in that line"),
        Column("excerpt", "VARCHAR", "That line, with carets"),
    ),
}
"""What the store holds. Each row also has its unit, its piece's place in the file and a number."""


def visible_columns(table: str) -> tuple[Column, ...]:
    details = PIECE_DETAILS if table == "pieces" else ()
    schema = TABLES[table]
    return PIECE, *details, *schema.stored, *schema.analysed, *schema.phrased


def problem_row(problem: Problem) -> Row:
    path, line, column, _ = problem.place or (None,) * 4
    text = problem.severity, problem.message, problem.hint
    return path and str(path), line, *text, problem.kind, column, problem.excerpt

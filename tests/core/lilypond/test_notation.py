"""Voices, staves and the signs on and between notes."""

from fractions import Fraction

import pytest

from rameau.model.notation import Clef, KeySignature, Value


def lines(piece):
    found = {voice.name: [] for voice in piece.voices}
    for note in piece.notes:
        found[note.voice.name].append(note.pitch.name[0].lower())
    return {name: "".join(letters) for name, letters in found.items()}


def sounds(piece):
    return [(str(note.pitch), note.duration) for note in piece.notes]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r'x = { c } \new Staff \new Voice = "Canto" \x', {"Canto": "c"}),
        (r"sop = { c } alt = { d } \new Staff << \sop \alt >>", {"sop": "c", "alt": "d"}),
        (r"sop = { c } alt = { d } up = << \sop \\ \alt >> \up", {"sop": "c", "alt": "d"}),
        (r"one = { c } two = { d } tune = { \one \two } \new Staff \tune", {"tune": "cd"}),
        (r'\new Staff \with { instrumentName = "Oboe" } { c }', {"Oboe": "c"}),
        (r'\new Staff { \set Staff.instrumentName = \markup \bold "Viola" c }', {"Viola": "c"}),
        (r'<< \new Staff = "up" { c } \new Staff { d } >>', {"up": "c", "Staff 2": "d"}),
        (r"x = { c } << \new Staff \x \new Staff \x >>", {"x": "c", "x 2": "c"}),
        (r"all = { \key g \major R1 } x = { c } \new Staff << \all \x >>", {"x": "c"}),
    ],
)
def test_voice_names(text, expected, piece):
    assert lines(piece(text)) == expected


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        (r"c << d \\ e >> f << g \\ a \\ b >> c", ["cdfgc", "ea", "b"]),
        (r"c << { d } \new Voice { e } >> f << g \\ a >>", ["cdfg", "ea"]),
        (r"c << s \\ e >> f", ["cf", "e"]),
        (r"<< { c << d \\ e >> } \\ { f g } >>", ["cd", "e", "fg"]),
        (r'c << \context Voice = "1" d \context Voice = "2" e >> f', ["cdf", "e"]),
        (r"c << { s\p } d >> \new Voice { e }", ["cde"]),
        (r"\partCombine { c d } { e f }", ["cd", "ef"]),
    ],
)
def test_lines_run_through_splits(music, expected, piece):
    assert list(lines(piece(f"\\new Staff {{ {music} }}")).values()) == expected


def test_a_line_keeps_its_voice_on_another_staff(piece):
    notation = piece(r"""\new PianoStaff <<
        \new Staff = "up" { c4 \change Staff = "down" d \change Staff = "up" e }
        \new Staff = "down" { \clef bass f2. } >>""").notation
    assert [(head.voice, head.staff) for head in notation.written] == [
        (0, 0),
        (0, 1),
        (0, 0),
        (1, 1),
    ]
    assert [staff.part for staff in notation.staves] == ["Piano", "Piano"]


def test_clefs_and_keys(piece):
    notation = piece(r"""\transpose c d {
        \clef "treble_8" \key c \minor c1 \clef alto \key g \mixolydian c1
        \clef alto c1 }""").notation
    bar = 4 * notation.bars.resolution
    assert notation.clefs == (Clef(0, 0, "G", 2, -1), Clef(bar, 0, "C", 3))
    assert notation.key_signatures == (
        KeySignature(0, 0, -1, "minor"),
        KeySignature(bar, 0, 2, "mixolydian"),
    )


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("c4~ c~ c d~ e", [("C3", 3), ("D3", 1), ("E3", 1)]),
        ("<c e>4~ <c f>", [("E3", 1), ("C3", 2), ("F3", 1)]),
        ("<c~ e>4 <c e>", [("E3", 1), ("C3", 2), ("E3", 1)]),
        ("<c e>4~ q", [("E3", 2), ("C3", 2)]),
        ("c4~ r c", [("C3", 1), ("C3", 1)]),
        ("c2~ 8", [("C3", Fraction(5, 2))]),
        (r"c4~ \grace d8 c4", [("C3", 2)]),
        (r"c4~ << c \\ e >>", [("C3", 2), ("E3", 1)]),
        (r"c4 \tweak color #red ~ c", [("C3", 2)]),
    ],
)
def test_ties(music, expected, piece):
    assert sounds(piece(f"{{ {music} }}")) == expected


def test_slurs_graces_and_rests(piece):
    written = piece(r"{ \grace { d16 e } <c g>4( r d) s b\rest }").notation.written
    assert [(str(h.pitch), h.grace, h.slur_starts, h.slur_stops) for h in written] == [
        ("D3", True, 0, 0),
        ("E3", True, 0, 0),
        ("C3", False, 1, 0),
        ("G3", False, 0, 0),
        ("None", False, 0, 0),
        ("D3", False, 0, 1),
        ("None", False, 0, 0),
    ]


def test_fermatas_on_notes_chords_and_skips(piece):
    found = piece(r"\new Staff << { c4\fermata d <e g>^\fermata f } { s2. s4\fermata } >>")
    assert [note.fermata for note in found.notes] == [True, False, True, True, True]


def test_tuplets_keep_their_written_values_and_brackets(piece):
    written = piece(r"{ \tuplet 3/2 4 { c8 d e f4 g8 } a4.*2 }").notation.written
    assert written[0].value == Value(Fraction(1, 2), 0, (3, 2))
    assert written[-1].value == Value(Fraction(1), 1)
    assert [i for i, head in enumerate(written) if head.tuplet_start] == [0, 3]
    assert [i for i, head in enumerate(written) if head.tuplet_stop] == [2, 4]


def test_a_rest_of_several_bars_is_one_rest_in_each(piece):
    found = piece(r"{ \time 3/4 R2.*2 c2. }")
    assert [head.start for head in found.notation.written] == [bar.start for bar in found.bars]


def test_each_head_has_its_place(piece):
    written = piece("tune = { c4\n  <e g> }\n\\tune").notation.written
    assert [str(head.place).rpartition(".ly")[2] for head in written] == [":1:10", ":2:4", ":2:6"]


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        (r"\transposition bes c'' \transposition a c''", ["Bb4", "A4"]),
        (r"\transpose c d { \transposition bes c'' }", ["C5"]),
        (r"\clef bass \transposition c e,", ["E1"]),
        (r'\clef "treble_8" e,', ["E2"]),
        (r'\clef "treble_8" \transposition c e,', ["E2"]),
    ],
)
def test_sounding_pitch(music, expected, piece):
    assert [pitch for pitch, _ in sounds(piece(f"\\new Staff {{ {music} }}"))] == expected


def test_a_tablature_is_silent_only_beside_its_staff(piece):
    both = piece(r"x = { c d } << \new Staff \x \new TabStaff \transpose c c, \x >>")
    assert [head.silent for head in both.notation.written] == [False, False, True, True]
    assert len(piece(r"<< \new Staff { e f } \new TabStaff { c d } >>").notes) == 4

"""The default lines: which voices stand, and how the others are taken apart."""

import random
from collections import defaultdict
from itertools import pairwise

import music21
import pytest

import rameau
from helpers import CASES, DATA, MUSIC21_CORPUS, ROOT, lilypond, needs_data, rows

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")

TUNE = "e''2 d'' | c'' b' | c''1"
ALBERTI = "c8 g e g c a f a | c g e g b, g d g | c g e g c2"
CELLO = (
    "g,16 d b a b d b d g, d b a b d b d | g, e c' b c' e c' e g, e c' b c' e c' e |"
    "g, fis c' b c' fis c' fis g, fis c' b c' fis c' fis"
)


def piano(folder, right, left, opening="", voice=""):
    staves = "".join(f"\\new Staff {{ {opening} {hand} }}" for hand in (right, left))
    path = folder / "piano.ly"
    path.write_text(
        f'<< {voice} \\new PianoStaff \\with {{ instrumentName = "Piano" }} << {staves} >> >>'
    )
    return path


def lines_of(score, where="true"):
    sql = f"SELECT line, string_agg(pitch, ' ' ORDER BY note) FROM notes WHERE {where} GROUP BY ALL"
    return dict(rameau.sql(sql, score).rows)


def test_an_alberti_bass_is_three_lines(tmp_path):
    assert lines_of(piano(tmp_path, TUNE, ALBERTI)) == {
        "Top": "E5 D5 C5 B4 C5",
        "Inner 1": "G3 G3 A3 A3 G3 G3 G3 G3 G3 G3",
        "Inner 2": "E3 F3 E3 D3 E3",
        "Bass": "C3 C3 C3 B2 C3 C3",
    }


def test_a_note_of_a_broken_chord_is_held_until_the_next_in_its_line(tmp_path):
    score = piano(tmp_path, TUNE, ALBERTI)
    assert max(abs(row["semitones"]) for row in rameau.query("leaps", score, places=True)) == 2
    motions = rameau.read(score).in_parts.motions()
    outer = [m for m in motions if (m.upper.name, m.lower.name) == ("Top", "Bass")]
    assert [m.direction for m in outer[:4]] == ["oblique", "oblique", "similar", "similar"]


def test_a_seventh_resolves_inside_a_broken_chord():
    table = rameau.query("seventh-resolution", CASES / "harmony-seventh-in-figuration" / "input.ly")
    assert [(r["pitch"], r["resolution"], r["next_pitch"]) for r in table] == [
        ("F3", "step down", "E3")
    ]


def test_the_bass_of_a_waltz_is_not_its_chords(tmp_path):
    left = "c4 <g c' e'> q | g, <g b f'> q | <c, c> <g c' e'> r"
    score = piano(tmp_path, "g''2. | f''2 d''4 | e''2.", left, "\\time 3/4")
    assert lines_of(score, "in_bass") == {"Bass": "C3 G2 C2"}
    assert lines_of(score, "pitch IN ('E4', 'F4')") == {"Inner 1": "E4 E4 F4 F4 E4"}


def test_chords_over_an_alberti_bass_are_no_hymn(tmp_path):
    right = "<g' c'' e''>2 <a' c'' f''> | <g' c'' e''> <g' b' d''> | <e' g' c''>1"
    assert lines_of(piano(tmp_path, right, ALBERTI), "in_bass") == {"Bass": "C3 C3 C3 B2 C3 C3"}


def test_octaves_are_one_line(tmp_path):
    right = "<e'' e'''>4 <d'' d'''> <c'' c'''> <b' b''> <c'' c'''>1"
    score = piano(tmp_path, right, "<c, c>4 <f, f> <a, a> <g, g> <c, c>1")
    assert lines_of(score).keys() == {"Top", "Bass"}
    assert rameau.query("parallel-octaves", score).rows == []
    assert len(rameau.query("leaps", score, places=True).rows) == 8


def test_in_a_song_the_top_line_is_the_singers(tmp_path):
    singer = "\\new Staff \\with { instrumentName = \"Voice\" } { e'2 f' e' d' c'1 }"
    score = piano(tmp_path, TUNE, ALBERTI, voice=singer + " \\addlyrics { a b c d e }")
    assert lines_of(score, "in_top") == {"Voice": "E4 F4 E4 D4 C4"}
    assert lines_of(score, "in_bass").keys() == {"Piano bass"}
    assert [row["voice"] for row in rows("search", "3 2 1", score, "--places")] == ["Voice"]


def test_an_accompaniment_that_doubles_the_singer_makes_no_octaves(tmp_path):
    singer = "\\new Staff { e'2 d' e'4 a' g' d' e'1 } \\addlyrics { a b c d e f g }"
    score = piano(tmp_path, TUNE, ALBERTI, voice=singer)
    assert set(rameau.query("parallel-octaves", score).column("lower")) == {"Piano bass"}
    assert rameau.query("parallel-octaves", score, doublings=True).column("lower")[0] == "Piano top"


def test_search_and_trees_follow_the_lines(tmp_path):
    score = piano(tmp_path, TUNE, ALBERTI)
    [bass] = rows("search", "1 7 1", score, "--voice", "bass", "--places")
    [inner] = rows("search", "4 3 2", score, "--voice", "inner", "--places")
    assert (bass["pitches"], inner["voice"]) == ("C3 B2 C3", "Inner 2")
    melody = rameau.tree(rameau.read(score), voice="bass").melody
    assert " ".join(note.pitch.name for note in melody.notes) == "C3 C3 C3 B2 C3 C3"


def test_compound_melody_is_taken_apart_but_not_a_tune_that_leaps(tmp_path):
    (tmp_path / "cello.ly").write_text(f"{{ {CELLO} }}")
    (tmp_path / "tune.ly").write_text("{ c'8 e' g' c'' g'4 e' | f'8 a' c'' a' g'4 c' | d' b c'2 }")
    found = lines_of(tmp_path / "cello.ly")
    assert set(found["Bass"].split()) == {"G2"}
    assert list(dict.fromkeys(found["Inner 1"].split())) == ["D3", "E3", "F#3"]
    assert len(lines_of(tmp_path / "tune.ly")) == 1


def test_a_singers_arpeggios_and_a_fugues_voices_stand(tmp_path):
    assert lines_of(lilypond(tmp_path, TUNE, ALBERTI)).keys() == {"Soprano", "Bass"}
    voices = "<< { r2 g'4 a' | b' c'' d''2 | e''1 } \\\\ { c'4 d' e' f' | g'2. f'4 | g'1 } >>"
    score = piano(tmp_path, voices, "r1 | g4 a b g | c'1")
    assert rameau.sql("SELECT bool_and(line = voice) FROM notes", score).rows == [(True,)]


def test_the_columns_of_the_lines_and_the_outer_voices(tmp_path):
    score = lilypond(tmp_path, "<g' e''>2 <g' e''>4 <g' d''> <e' c''>1", "<c c'>2 <b, f'> c1")
    score.with_suffix(".rntxt").write_text("m1 C: I b3 V65\nm2 I\n")
    sql = "SELECT bass_degree, top_degree, figures FROM chords"
    assert rameau.sql(sql, score).rows == [("1", "3", "5 3"), ("7", "2", "6 5"), ("1", "1", "5 3")]
    sql = "SELECT next_semitones FROM notes WHERE in_top ORDER BY note"
    assert rameau.sql(sql, score).column("next_semitones") == [0, -2, -2, None]
    sql = "SELECT line, shared_with FROM notes WHERE shared_with IS NOT NULL"
    assert rameau.sql(sql, score).rows == [("Tenor", "Bass")]


def test_an_export_from_before_the_lines_has_its_voices_for_them():
    sql = "SELECT line, next_interval, next_semitones FROM notes ORDER BY note LIMIT 2"
    table = rameau.sql(sql, db=ROOT / "tests" / "formats" / "1" / "export.duckdb")
    assert table.rows == [("Soprano", "M2", 2), ("Alto", "m2", 1)]


def test_roles_in_a_piano_texture(tmp_path):
    right = "c''8 c'' d'' d'' e'' f'' d'' e'' | d''2 b' | c''1"
    score = piano(tmp_path, right, "c8 g e g c g e g | c b f b c b f b | c g e g c2")
    score.with_suffix(".rntxt").write_text("m1 C: I\nm2 V7\nm3 I\n")
    found = [f"{row['pitch']} {row['kind']}" for row in rameau.query("non-chord-tones", score)]
    assert found == [*["D5 passing"] * 2, "F5 neighbour", "D5 neighbour", *["C3 pedal"] * 2]


def test_check_follows_chords_of_changing_size():
    found = rameau.query("part-writing", CASES / "harmony-fifths-in-changing-chords" / "input.ly")
    assert found.column("rule").count("parallel-fifths") == 3


def links(score, column):
    lines = defaultdict(list)
    for name, *note in rameau.sql(f"SELECT {column}, onset, midi FROM notes", score).rows:
        lines[name].append(tuple(note))
    return {pair for notes in lines.values() for pair in pairwise(sorted(notes))}


@pytest.mark.parametrize(
    ("name", "least"), [("bach/bwv66.6.mxl", 0.95), ("palestrina/Agnus_I_79.krn", 0.92)]
)
def test_voices_are_recovered_from_chords_on_two_staves(tmp_path, name, least):
    parts = list(music21.converter.parse(MUSIC21_CORPUS / name).parts)
    staves = [
        music21.stream.Score(pair).chordify(removeRedundantPitches=False)
        for pair in (parts[:2], parts[2:])
    ]
    for staff in staves:
        staff.remove(list(staff[music21.instrument.Instrument]), recurse=True)
    path = music21.stream.Score(staves).write("musicxml", tmp_path / "merged.musicxml")
    true, found = links(MUSIC21_CORPUS / name, "voice"), links(path, "line")
    assert 2 * len(true & found) / (len(true) + len(found)) > least
    assert lines_of(path).keys() == {"Soprano", "Alto", "Tenor", "Bass"}


@pytest.mark.parametrize("seed", range(8))
def test_every_note_is_in_a_line_that_has_one_name_at_a_time(tmp_path, seed):
    choose = random.Random(seed)

    def hand(octaves):
        names = [letter + octave for letter in "cdefgab" for octave in octaves]
        chords = (choose.sample(names, choose.choice([0, 1, 1, 1, 2, 4])) for _ in range(80))
        values = choose.choices(["8", "8", "8~", "4", "16"], k=80)
        return " ".join(
            f"<{' '.join(c)}>{v}" if c else "r8" for c, v in zip(chords, values, strict=True)
        )

    right = f"<< {{ {hand(['', chr(39)])} }} \\\\ {{ {hand([chr(39) * 2])} }} >>"
    piece = rameau.read(piano(tmp_path, right, hand([",", ""])))
    parts = piece.in_parts
    assert {(n.start, n.end, n.pitch) for n in parts.notes} == {
        (n.start, n.end, n.pitch) for n in piece.notes
    }
    for notes in parts.notes_by_voice.values():
        for before, after in pairwise(notes):
            doubles = (before.start, before.pitch.midi % 12) == (after.start, after.pitch.midi % 12)
            assert before.end <= after.start or doubles


@needs_data
def test_in_mozart_the_bass_is_the_analysts_and_sevenths_fall():
    score = DATA / "dcml" / "mozart_piano_sonatas" / "mozart-k545-2" / "score.mscz"
    sql = """SELECT avg((degree = bass_degree)::INT) FROM chords c
        JOIN notes n ON n.piece = c.piece AND n.onset = c.onset WHERE in_bass"""
    assert rameau.sql(sql, score).rows[0][0] > 0.85
    resolutions = rameau.query("seventh-resolution", score).column("resolution")
    assert resolutions.count("leap") < 0.05 * len(resolutions)

"""Joined parts, structural notes, and searching an export."""

import pytest

import rameau
from helpers import MUSIC21_CORPUS, ROOT, lilypond, rows
from helpers import rameau as run
from rameau.commands import Request
from rameau_queries.search.asking import Options, search
from rameau_queries.search.patterns import parse_pattern

K545 = MUSIC21_CORPUS / "mozart" / "k545" / "movement1_exposition.mxl"

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")


def hits(pattern, *scores, db=None, **options):
    request = Request(scores, jobs=1, db=db)
    return list(search(pattern, Options(places=True, **options), request).table)


def test_the_prinners_of_k545_are_found_and_its_scales_are_not():
    found = hits("6 5 4 3", K545)
    assert [(hit["measure"], hit["duration"]) for hit in found] == [(3, 7), (5, 12.5)]
    scales = hits("6 5 4 3", K545, all_notes=True)
    assert len(scales) > 2
    assert all(hit["duration"] < 2 for hit in scales)


def test_a_joined_pattern_names_the_notes_of_both_lines():
    over_a_pedal, found = rows("search", "top: 6 5 4 3; bass: 4 3 2 1", K545)
    assert (over_a_pedal["measure"], over_a_pedal["bass"]) == ("3", "F4 E4 D4 C4")
    notes = rameau.read(K545).notes
    pitches = [notes[int(number) - 1].pitch.name for number in found["notes"].split()]
    assert pitches == ["A4", "F4", "G4", "E3", "F4", "D3", "E4", "C3"]


def test_the_bass_of_piano_music():
    [found] = hits("bass: 4 3 2 1", K545)
    assert found["pitches"] == "F4 E3 D3 C3"
    assert hits("4 3 2 1", K545, voice="bass") == [found]


@pytest.mark.parametrize(
    ("top", "passing_note_counts"),
    [
        ("e''4. d''8 c''2 | d''2 b' | c''1", False),
        ("e''4 d'' c'' e'' | d'' c'' b' d'' | c''1", True),
    ],
)
def test_a_plain_line_is_read_without_its_short_ornaments(tmp_path, top, passing_note_counts):
    score = lilypond(tmp_path, top, "c2 e | f g | c1")
    score.with_suffix(".rntxt").write_text("m1 C: I b3 I6\nm2 ii6 b3 V\nm3 I")
    assert [hit["pitches"] for hit in hits("top: 3 1; bass: 1 3", score)] == ["E5 C5"]
    assert bool(hits("3 2 1 ?", score, where="onset = 0")) == passing_note_counts
    assert hits("3 2 1 ?", score, where="onset = 0", all_notes=True)


def test_a_lone_tune_is_read_note_by_note_and_a_scale_is_one_hit(tmp_path):
    tune = tmp_path / "tune.abc"
    tune.write_text("X:1\nM:4/4\nL:1/8\nK:C\ncBAG FEDC | G3F E2 z2 | D2 z2 C4 |]\n")
    assert [hit["pitches"] for hit in hits("-2 -2", tune)] == ["C5 B4 A4", "G4 F4 E4"]
    assert [hit["measure"] for hit in hits("5 4 3 2 1", tune)] == [1, 2]
    assert not hits("5 3 1", tune)
    assert [hit["pitches"] for hit in hits("rhythm: 4. 8 4", tune)] == ["G4 F4 E4"]
    assert not hits("rhythm: 4 2", tune)
    assert "only one line" in run("search", "top: 2 1; bass: 5 1", tune).stderr


def test_any_key_takes_the_last_chord_as_the_tonic(tmp_path):
    score = lilypond(tmp_path, "e''4 d'' c'' b'", "c'4 b a g")
    score.with_suffix(".rntxt").write_text("m1 C: I b2 V6 b3 viio6/V b4 V")
    assert not hits("top: 6 5 4 3; bass: 4 3 2 1", score)
    [found] = hits("top: 6 5 4 3; bass: 4 3 2 1; key: any", score)
    assert (found["key"], found["harmonisation"]) == ("G", "IV I6 viio6 I")


def test_words_alone_and_with_their_notes(tmp_path):
    tune = tmp_path / "tune.abc"
    music = "G2 FE D2 C2 | E2 DC D2 C2 |]\nw: Ký-ri-e, e-lei! Ky-ri-e e-lei\n"
    tune.write_text(f"X:1\nM:4/4\nL:1/8\nK:C\n{music}", encoding="utf-8")
    assert [hit["words"] for hit in hits("lyrics: kyrie el*", tune)] == ["Kýrie elei", "Kyrie elei"]
    assert [hit["measure"] for hit in hits("lyrics: Ky-ri-e ?; top: 3 2", tune)] == [2]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("V*/ii ii", "V/ii* ii"),
        ("Sop : 6,5,4,3 ;BASS: 4-3-2-1;", "top: 6 5 4 3; bass: 4 3 2 1"),
        ("“top: ^♭7 – ^6 – ♮7, bass: 1 1 ♯1”", "top: b7 6 n7; bass: 1 1 #1"),
        ("ii⁶ → V⁷ → I", "chords: ii6 V7 I"),
        ("−2 M-2", "top: -2 M-2"),
        ("rhythm: quarter. e minim", "rhythm: 4. 8 2"),
    ],
)
def test_patterns_as_people_type_them(typed, plain):
    assert parse_pattern(typed).parts == parse_pattern(plain).parts


def test_wildcards_do_not_multiply_the_work(tmp_path):
    tune = tmp_path / "tune.abc"
    tune.write_text("X:1\nM:4/4\nL:1/4\nK:C\n" + "CCCC|" * 100 + "D4|]\n")
    assert len(hits("1 * " * 31 + "2", tune)) == 1


def test_where_takes_places_other_tables_or_counts():
    def counts(where):
        options = Options(where=where, count_by=["measure"])
        return search("6 5 4 3", options, Request([K545])).table.column("measure")

    assert counts("score < 1 AND piece IN (SELECT piece FROM pieces WHERE key = 'C')") == [3]
    assert counts("percent = 50") == [3, 5]
    with pytest.raises(rameau.UsageError, match='did you mean "key"'):
        counts("kye = 'C'")


def test_an_export_gives_the_hits_of_its_scores(tmp_path):
    export = tmp_path / "x.duckdb"
    rameau.export(export, K545, tables=["notes", "chords"], jobs=1)
    for pattern, voice in ("top: 6 5 4 3; bass: 4 3 2 1", None), ("IV* I*", None), ("7 1", "all"):
        exported, read = hits(pattern, db=export, voice=voice), hits(pattern, K545, voice=voice)
        assert sorted(exported, key=str) == sorted(read, key=str) != []


@pytest.mark.parametrize("name", ["export.duckdb", "parquet"])
def test_the_first_format_of_exports_is_searched_by_its_written_voices(name):
    export = ROOT / "tests" / "formats" / "1" / name
    [found] = hits("top: 7 1; bass: 5 1; chords: V7 I", db=export)
    assert (found["pitches"], found["bass"]) == ("B4 C5", "G3 C3")
    with pytest.raises(rameau.UsageError, match="no table lyrics"):
        hits("lyrics: amen", db=export)

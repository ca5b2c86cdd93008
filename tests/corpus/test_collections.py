from fractions import Fraction

import pytest
from music21 import converter, corpus

import rameau
from helpers import rameau as run
from helpers import rows
from rameau_corpus.chorales import chorales


def test_the_numbers_name_the_files_that_music21_lists():
    listed = corpus.chorales.ChoraleListRKBWV().byRiemenschneider
    members = chorales()
    assert [member.name for member in members] == [str(n) for n in range(1, 372)]
    for member in members:
        expected = "18.5-lz" if member.name == "126" else listed[int(member.name)]["bwv"]
        assert member.path.stem == f"bwv{expected}"
        assert member.path.suffix in (".mxl", ".xml")
        assert member.path.is_file()


def test_duplicates_are_marked():
    assert sum(member.duplicate_of is None for member in chorales()) == 350
    found = rows("sql", "SELECT duplicate_of AS first FROM pieces", "chorales:5,309")
    assert found == [{"first": ""}, {"first": "chorales:5"}]
    assert rows("sql", "SELECT count(*) AS n FROM pieces", "chorales:distinct") == [{"n": "350"}]


@pytest.mark.parametrize("number", [1, 11, 126, 150, 270, 329, 333])
def test_the_written_notes_are_those_of_music21s_singers(number):
    score = converter.parseFile(chorales()[number - 1].path, forceSource=True)
    singers = [
        p for p in score.parts if p.partName.split()[0] in ("Soprano", "Alto", "Tenor", "Bass")
    ]
    expected = [
        (Fraction(n.offset), Fraction(n.quarterLength), n.nameWithOctave.replace("-", "b"))
        for part in singers
        for n in part.flatten().notes
        if n.quarterLength
    ]
    found = rows("notes", f"chorales:{number}", "--written")
    ours = [(Fraction(r["onset"]), Fraction(r["duration"]), r["pitch"]) for r in found]
    assert sorted(ours) == sorted(expected)


def test_only_the_singers_are_kept():
    found = rows("sql", "SELECT voices, count(*) AS n FROM pieces GROUP BY ALL ORDER BY n")
    assert found == [
        {"voices": "Soprano 1 Soprano 2 Alto Tenor Bass", "n": "1"},
        {"voices": "Soprano Alto Tenor Bass", "n": "370"},
    ]


def test_known_flaws_are_warnings():
    done = run("query", "parallel-fifths", "chorales:123-124,170")
    assert done.returncode == 0
    assert "chorales:124: music21's file has three wrong bass notes" in done.stderr
    assert "chorales:170: music21's file holds other music" in done.stderr
    assert "chorales:123" not in done.stderr


def test_the_first_twenty_have_sheets_and_all_but_one_fit():
    sheets = {piece.name: rameau.find_sheet(piece) for piece in rameau.read_all("chorales:1-21")}
    assert sheets.pop("chorales:21") is None
    assert sheets.pop("chorales:11").analysis is None
    assert all(sheet.analysis and sheet.fit > 0.85 for sheet in sheets.values())


def test_the_examples_are_sound():
    pieces = rameau.read_all("examples:all")
    assert len(pieces) == 4
    for piece in pieces:
        sheet = rameau.find_sheet(piece)
        assert (piece.problems, sheet.problems) == ((), ())
        assert sheet.fit > 0.9

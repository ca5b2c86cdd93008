from fractions import Fraction

import pytest
from music21 import converter, corpus

import rameau
from helpers import rameau as run
from helpers import rows
from rameau.commands import select
from rameau_corpus.chorales import chorales
from rameau_corpus.essen import essen
from rameau_corpus.monteverdi import monteverdi
from rameau_corpus.palestrina import palestrina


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
    assert rows("sql", "SELECT count(*) AS n FROM pieces", "chorales:distinct") == [{"n": "349"}]
    assert rows("sql", "SELECT count(*) AS n FROM pieces", "chorales:all") == [{"n": "371"}]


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
        {"voices": "Soprano Alto Tenor Bass", "n": "348"},
    ]


def test_a_file_of_other_music_is_not_among_the_distinct_and_is_a_warning_elsewhere():
    assert rows("sql", "SELECT piece FROM pieces WHERE piece = 'chorales:170'") == []
    done = run("query", "parallel-fifths", "chorales:169-170")
    assert done.returncode == 0
    assert done.stderr.startswith("warning: chorales:170: music21's file holds other music")


def test_the_wrong_bass_notes_are_corrected():
    sql = "SELECT pitch FROM notes WHERE voice = 'Bass' AND measure = 4 AND beat < 3"
    done = run("sql", sql, "chorales:124", "-f", "csv")
    assert done.stdout.split() == ["pitch", "G3", "F#3", "E3"]
    assert done.stderr.startswith("note: chorales:124: the bass of music21's file is corrected")
    assert rows("query", "parallel-fifths", "chorales:124") == []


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


def test_each_collection_from_music21_has_its_metadata():
    scores = "palestrina:Credo_11_b", "monteverdi:madrigal.5.1", "essen:erk5#27"
    sql = "SELECT piece, composer, title, genre, region, year, metadata['book'] FROM pieces"
    mass, madrigal, tune = rameau.sql(sql, *scores).rows
    assert mass[1:6] == (
        "Giovanni Pierluigi da Palestrina",
        "Missa Ave regina coelorum: Credo, Crucifixus",
        "Mass (Paraphrase)",
        "Italia",
        None,  # The file's dates are of his life, and of its encoding.
    )
    assert (madrigal[1], madrigal[2][:5], madrigal[3]) == (
        "Claudio Monteverdi",
        "Cruda",
        "Madrigal",
    )
    assert (tune[0], tune[4][:6], tune[6]) == ("essen:erk5#27", "Europa", "erk5")


@pytest.mark.parametrize(("members", "counts"), [(palestrina, (1318, 22)), (monteverdi, (49, 1))])
def test_the_copies_that_distinct_leaves_out_have_the_same_notes(members, counts):
    copies = {member.name: member.duplicate_of for member in members() if member.duplicate_of}
    assert (len(members()), len(copies)) == counts
    named = f"{members.__name__}:{','.join([*copies.values(), *copies])}"
    notes = {
        piece.name.partition(":")[2]: {(n.onset, n.duration, n.pitch) for n in piece.notes}
        for piece in rameau.read_all(named)
    }
    assert all(notes[copy] == notes[original] for copy, original in copies.items())


def test_monteverdis_analyses_are_his_sheets():
    assert all(member.sheets for member in monteverdi())
    assert rameau.find_sheet(rameau.read("monteverdi:madrigal.3.15")).fit > 0.9


def test_a_book_of_essen_or_one_of_its_tunes():
    assert len(essen()) == 27 and not any("test" in member.name for member in essen())
    book, tune = rameau.read_all("essen:erk5", "essen:erk5#5"), rameau.read("essen:erk5#5")
    assert len(book) == 27
    assert (tune.name, tune.title, tune.notes) == (book[4].name, book[4].title, book[4].notes)
    found = rows("sql", "SELECT piece FROM pieces", "essen:erk5#5,erk5#6", "-j", "2")
    assert [row["piece"] for row in found] == ["essen:erk5#5", "essen:erk5#6"]
    with pytest.raises(rameau.RameauError, match="the file has 27 pieces"):
        rameau.read("essen:erk5#28")


def test_essens_european_books_are_a_group_without_duplicates():
    europe, china = (select([f"essen:{group}"]) for group in ("europe", "china"))
    assert [item.name for item in china] == ["essen:han1", "essen:han2"]
    assert len(europe) == 25 and not any(item.always_counted for item in europe)
    assert "did you mean" in run("sql", "FROM pieces", "essen:europa").stderr.lower()


def test_essens_regions_begin_with_the_continent():
    found = rameau.sql(
        "SELECT DISTINCT split_part(region, ',', 1) FROM pieces", "essen:irl,ballad80"
    )
    assert found.rows == [("Europa",)]


@pytest.mark.parametrize("command", [["notes"], ["sql", "SELECT piece FROM pieces"]])
def test_a_tune_that_a_book_mistypes_is_a_warning(command):
    done = run(*command, "essen:dva0")
    assert done.returncode == 0 and "essen:dva0#28" in done.stdout
    assert done.stderr.startswith("warning: essen:dva0#27: left out")

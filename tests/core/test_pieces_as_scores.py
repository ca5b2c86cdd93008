"""Pieces wherever scores are taken. What counts is the value, and never the file it was from."""

import pickle
import sqlite3
from dataclasses import replace

import duckdb
import pytest

import rameau
from helpers import lilypond
from rameau.cache import slots

FIRST = "SELECT piece, pitch FROM notes WHERE note = 1 AND in_top"
SOURCES = "SELECT piece, source FROM pieces"


def up(piece, interval="M2"):
    return piece.transposed(rameau.Interval.parse(interval))


@pytest.mark.parametrize("jobs", [0, 1])
def test_a_changed_piece_gives_its_own_result_on_a_warm_cache(jobs):
    hymn = rameau.read("examples:hymn")
    assert rameau.sql(FIRST, hymn, jobs=jobs).rows == [("examples:hymn", "C5")]
    assert rameau.sql(FIRST, up(hymn), jobs=0).rows == [("examples:hymn", "D5")]
    bass = hymn.with_voices(lambda voice: voice.name == "Bass")
    pieces = (piece for piece in [up(hymn, "M3"), "examples:hymn", hymn, bass])
    assert rameau.sql(FIRST, pieces, jobs=jobs).rows == [
        ("examples:hymn (2)", "E5"),
        ("examples:hymn", "C5"),
        ("examples:hymn (3)", str(bass.notes[0].pitch)),
    ]


def test_only_an_unchanged_piece_keeps_its_sheet(scores):
    hymn = rameau.read(next(scores.glob("hymn.ly")))
    table = rameau.sql(
        "SELECT piece, source, key, path IS NULL FROM pieces", up(hymn), hymn, jobs=0
    )
    assert table.rows == [("hymn (2)", "default", "D", True), ("hymn", "sheet", "C", False)]
    assert rameau.sql(SOURCES, pickle.loads(pickle.dumps(hymn))).rows == [("hymn", "sheet")]
    with pytest.warns(rameau.RameauWarning, match="may be for other notes"):
        assert rameau.sql(SOURCES, replace(hymn, title="x"), sheets=scores).rows[0][1] == "sheet"
    with pytest.warns(rameau.RameauWarning, match="may be for other notes"):
        assert rameau.find_sheet(up(hymn))


def test_a_piece_outlives_its_file_with_its_labels(tmp_path):
    path = tmp_path / "tune.abc"
    tune = "X:{}\nL:1/4\nK:C\nV:1\n{}2 d2|c4|]\nV:2\nC,2 G,2|C,4|]\nw: C:I V I\n\n"
    path.write_text(tune.format(1, "e") + tune.format(2, "g"))
    first, second = rameau.read_all(path)
    assert rameau.sql(FIRST, second, path, jobs=0).rows == [("tune", "E5"), ("tune#2", "G5")]
    path.write_text(tune.format(1, "c"))
    assert rameau.sql(FIRST, second, first, jobs=0).rows == [("tune#2", "G5"), ("tune", "E5")]
    path.unlink()
    assert rameau.sql(SOURCES, second).rows == [("tune#2", "sheet")]


def test_one_tune_of_a_book_counts_once_however_it_is_given():
    tunes = rameau.read_all("essen:erk5")[1:3]
    with pytest.warns(rameau.RameauWarning, match="a key and no chords"):
        table = rameau.sql(SOURCES, tunes, "essen:erk5#3", jobs=0)
    assert table.rows == [("essen:erk5#2", "file"), ("essen:erk5#3", "file")]


def test_namesakes_stay_apart(tmp_path):
    pieces = []
    for folder, music in ("a", "c'1"), ("b", "d'1"):
        (tmp_path / folder).mkdir()
        pieces.append(rameau.read(lilypond(tmp_path / folder, music)))
    unnamed = [rameau.Piece(up(piece, "P8").notation) for piece in pieces]
    assert rameau.sql(FIRST, pieces, unnamed, jobs=0).rows == [
        ("piece", "C4"),
        ("piece (2)", "D4"),
        ("untitled", "C5"),
        ("untitled (2)", "D5"),
    ]


def test_pieces_are_trained_on_evaluated_and_exported(tmp_path):
    pieces = rameau.read_all("chorales:1-2")
    model = rameau.train("knn", pieces, jobs=0)
    scored = [
        rameau.evaluate(s, models=[model]) for s in (rameau.read("examples:hymn"), "examples:hymn")
    ]
    assert scored[0].rows == scored[1].rows
    rameau.export(tmp_path / "x.duckdb", up(pieces[0]), tables=["segments"])
    exported = rameau.sql("SELECT piece, path, declared_key FROM pieces", db=tmp_path / "x.duckdb")
    assert exported.rows == [("chorales:1", None, "A")]


def test_the_cache_keeps_only_the_latest_pieces(cache, monkeypatch):
    monkeypatch.setattr(slots, "SLOTS", 2)
    hymn = rameau.read("examples:hymn")
    for interval, pitch in ("M2", "D5"), ("M3", "E5"), ("P4", "F5"), ("M2", "D5"):
        assert rameau.sql(FIRST, up(hymn, interval)).rows[0][1] == pitch
    with duckdb.connect(cache / "rameau-store.duckdb", read_only=True) as store:
        [(schema,)] = store.sql("SELECT DISTINCT schema_name FROM duckdb_tables()").fetchall()
        assert store.sql(f"SELECT count(*) FROM {schema}.all_pieces").fetchall() == [(2,)]
    layers = sqlite3.connect(cache / "rameau-layers.sqlite")
    assert layers.execute("SELECT count(DISTINCT score) FROM entries").fetchall() == [(3,)]
    more = [up(hymn, interval) for interval in ("M2", "M3", "P4")]
    assert rameau.sql(FIRST, more, jobs=0).column("pitch") == ["D5", "E5", "F5"]

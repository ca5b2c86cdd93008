import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import rameau
from helpers import lilypond, rows
from helpers import rameau as run

EVERYTHING = [f"FROM {table}" for table in ("pieces", "notes", "chords", "seventh_resolution")]


def everything(*scores):
    return [rameau.sql(statement, *scores, jobs=0).rows for statement in EVERYTHING]


def edit(path, old, new):
    """Keeps the size and the time, as a careless cache would not notice."""
    before = path.stat()
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: edit(folder / "exercise.ly", "g g | c1", "g b | c1"),
        lambda folder: edit(folder / "tune.ily", "e f", "f e"),
        lambda folder: edit(folder / "hymn.rntxt", "ii6 ", "IV6 "),
        lambda folder: (folder / "hymn.rntxt").unlink(),
        lambda folder: (folder / "tune.fun").write_text("C: I - - -"),
        lambda folder: (folder / "hymn.ly").rename(folder / "psalm.ly"),
        lambda folder: (folder / "hymn.ly").unlink(),
    ],
    ids=["score", "include", "sheet", "sheet gone", "sheet added", "rename", "deletion"],
)
def test_a_refresh_equals_a_rebuild(scores, cache, change):
    (scores / "tune.ly").write_text('{ \\include "tune.ily" }')
    (scores / "tune.ily").write_text("c d e f")
    before = everything(scores)
    change(scores)
    refreshed = everything(scores)
    shutil.rmtree(cache)
    assert before != refreshed == everything(scores)


def test_a_command_sees_only_its_own_scores(scores):
    count = "SELECT count(*) FROM notes"
    alone = rameau.sql(count, "chorales:1").rows
    everything(scores, "chorales:2")
    assert (
        rameau.sql(count, "chorales:1").rows == alone == [(len(rameau.read("chorales:1").notes),)]
    )


def test_a_warm_query_writes_nothing(scores, cache):
    first = rows("query", "count-minor-notes", scores)
    written = {file: file.stat().st_mtime_ns for file in cache.iterdir()}
    assert rows("query", "count-minor-notes", scores) == first
    assert {file: file.stat().st_mtime_ns for file in cache.iterdir()} == written


@pytest.mark.parametrize(
    ("statement", "analysed"),
    [
        ("FROM parallel_fifths", False),
        ("SELECT pitch, count(*) FROM notes GROUP BY ALL -- in no key", False),
        ("SELECT title FROM pieces", False),
        ("SELECT * FROM notes", True),
        ("FROM notes", True),
        ("FROM notes WHERE midi = (SELECT 72)", True),
        ("SELECT to_json(n) FROM notes AS n", True),
        ("SELECT n.pitch FROM notes n JOIN pieces p USING (piece)", False),
        ("FROM query_table('notes')", True),
        ('SELECT "Degree" FROM notes', True),
        ("SELECT COLUMNS('deg.*') FROM notes", True),
        ("FROM count_minor_notes", True),
        ("SELECT count(*) AS chords FROM pieces WHERE title != 'cadences' ORDER BY chords", False),
        ("SELECT title FROM pieces WHERE piece IN (SELECT c.piece FROM segments, chords c)", True),
    ],
)
def test_an_analysis_is_made_only_if_the_sql_can_reach_it(statement, analysed):
    assert ("labels from" in rameau.sql(statement, "chorales:30").basis) == analysed


def test_labels_have_a_row_for_each_source_and_other_tables_do_not():
    statement = "SELECT source, count(*) FROM labels GROUP BY ALL ORDER BY ALL"
    assert rameau.sql(statement, "examples:hymn").rows == [("default", 15), ("sheet", 15)]
    assert rameau.sql("SELECT DISTINCT source FROM chords", "examples:hymn").rows == [("sheet",)]


def test_triplets_join_exactly_in_sql(tmp_path):
    score = lilypond(tmp_path, "\\tuplet 3/2 { c8 d e } " * 30)
    joined = "SELECT count(*) FROM notes a JOIN notes b ON a.release = b.onset"
    assert rameau.sql(joined, score).rows == [(89,)]


def test_a_title_or_a_file_name_stays_text(tmp_path):
    title = "x'); DROP TABLE notes; -- ♭"
    score = tmp_path / "it's #1.ly"
    score.write_text(f'\\header {{ title = "{title}" }} {{ c }}', encoding="utf-8")
    assert rameau.sql("SELECT piece, title FROM pieces", score).rows == [("it's #1", title)]


@pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
def test_workers_give_the_same_rows_as_one_process(cache):
    alone = rameau.sql("FROM notes", "chorales:10-35", jobs=0).rows
    for jobs in 1, 3:
        shutil.rmtree(cache)
        assert rameau.sql("FROM notes", "chorales:10-35", jobs=jobs).rows == alone


def test_threads_do_not_mix_their_rows():
    scores = [f"chorales:{number}" for number in range(21, 27)]
    with ThreadPoolExecutor(6) as pool:
        tables = pool.map(lambda own: rameau.sql("SELECT note FROM notes", own), scores)
        assert list(map(len, tables)) == [len(rameau.read(own).notes) for own in scores]


def test_a_value_that_does_not_fit_costs_only_its_piece(scores):
    clean = run("sql", "SELECT count(*) FROM notes", scores)
    (scores / "odd.ly").write_text("{ \\set Score.currentBarNumber = #9999999999 c1 d1 }")
    for folder in {}, {"RAMEAU_CACHE": str(scores / ".cache")}:
        done = run("sql", "SELECT count(*) FROM notes", scores, env=folder)
        assert (done.returncode, done.stdout) == (1, clean.stdout)
        assert "odd.ly: a value does not fit" in done.stderr


def test_a_file_that_changes_and_changes_back_meanwhile_is_not_misremembered(install, tmp_path):
    install("""
        import os, rameau.formats.lilypond as own

        def read(path):
            text, marker = path.read_text(), path.with_name("once")
            if not marker.exists():
                marker.touch()
                path.write_text("{ c }")
            pieces = own.rameau_readers()[0].read(path)
            path.read_text() == text or path.write_text(text)
            return pieces

        @hookimpl
        def rameau_readers():
            return [Reader("unsteady", (".unsteady",), read)]
    """)
    (tmp_path / "x.unsteady").write_text("{ c d e }")
    assert len(rows("sql", "SELECT pitch FROM notes", tmp_path / "x.unsteady")) == 3


def test_clearing_the_cache_leaves_other_files_alone(cache):
    rows("query", "parallel-fifths", "examples:all")
    (cache / "mine.txt").touch()
    assert rows("cache")[0]["path"].startswith(str(cache))
    assert run("cache", "clear").returncode == 0
    assert [path.name for path in cache.iterdir()] == ["mine.txt"]

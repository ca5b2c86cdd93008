"""Exports hold what the scores give, need no Rameau, and are never written over by accident."""

import os
import shutil
import subprocess
import sys

import duckdb
import pytest

import rameau
from helpers import EXAMPLES, rows
from helpers import rameau as run

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
SCORES = "examples:all", "chorales:30"
each_kind = pytest.mark.parametrize("name", ["study.duckdb", "it's [a] folder"])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAMEAU_CACHE", str(folder / "cache"))
        for name in each_kind.args[1]:
            rameau.export(folder / name, *SCORES)
    return folder


def test_every_query_and_table_is_as_from_the_scores(made, monkeypatch):
    monkeypatch.setenv("RAMEAU_CACHE", str(made / "cache"))
    asked = [(rameau.query, row["name"], {}) for row in rows("query")]
    asked += [(rameau.sql, f"FROM {t}", {}) for t in ("notes", "labels", "tree_nodes")]
    asked += [(rameau.sql, "SELECT * EXCLUDE (path) FROM pieces", {})]
    asked += [(rameau.query, "progressions", {"length": 3, "where": "mode = 'major'"})]
    for ask, what, options in asked:
        live = ask(what, *SCORES, **options)
        for name in each_kind.args[1]:
            kept = ask(what, db=made / name, **options)
            assert (kept.columns, repr(kept.rows)) == (live.columns, repr(live.rows)), what


def test_it_opens_in_plain_duckdb_and_says_what_made_it(made):
    with duckdb.connect(made / "study.duckdb", read_only=True) as connection:
        ask = lambda sql: connection.execute(sql).fetchall()  # noqa: E731
        assert dict(ask("FROM export_info"))["format_version"] == "1"
        [(model,)] = ask("SELECT model FROM export_plugins WHERE task = 'functional'")
        assert len(model) == 32
        assert ask("FROM duckdb_views() WHERE NOT internal") == []
        assert ask("FROM duckdb_columns() WHERE NOT internal AND comment IS NULL") == []
        [(tags,)] = ask("SELECT tags FROM duckdb_databases() WHERE database_name = 'study'")
        assert tags["storage_version"].startswith("v1.0.0")


def test_it_needs_neither_the_scores_nor_the_cache_and_tells_what_it_lacks(scores, cache, tmp_path):
    (scores / "cut.ly").write_text("{ c d")
    (scores / "solo.ly").write_text("{ c d e }")
    done = run("export", tmp_path / "x.duckdb", scores, "--tables", "notes,part-writing")
    assert done.returncode == 1 and "cut.ly" in done.stderr
    shutil.rmtree(scores)
    shutil.rmtree(cache)
    done = run("query", "part-writing", "--db", tmp_path / "x.duckdb")
    assert done.returncode == 0 and "parallel-fifths" in done.stdout
    assert "made with 1 error" in done.stderr and "solo" in done.stderr
    assert rows("query", "count-minor-notes", "--db", tmp_path / "x.duckdb")
    assert "the export has" in run("sql", "FROM chords", "--db", tmp_path / "x.duckdb").stderr
    assert not cache.exists()


@each_kind
def test_it_replaces_an_export_only_if_asked(tmp_path, name):
    target, count = tmp_path / name, "SELECT count(*) FROM pieces"
    rameau.export(target, "examples:all", tables="segments")
    with pytest.raises(rameau.RameauError, match="force=True"):
        rameau.export(target, "examples:hymn", tables="pieces")
    assert rameau.sql(count, db=target).rows == [(4,)]
    rameau.export(target, "examples:hymn", tables="pieces", force=True)
    assert rameau.sql(count, db=target).rows == [(1,)]
    assert list(tmp_path.iterdir()) == [target]


def test_it_never_replaces_anything_else(made, scores, tmp_path):
    mixed = shutil.copytree(made / "it's [a] folder", tmp_path / "mixed")
    (mixed / "mine.parquet").touch()
    before = sorted(tmp_path.rglob("*"))
    for target in scores, scores / "hymn.ly", mixed, tmp_path / "chorales:1":
        with pytest.raises(rameau.RameauError):
            rameau.export(target, "examples:hymn", force=True)
    assert sorted(tmp_path.rglob("*")) == before


@each_kind
@pytest.mark.skipif(os.name != "posix", reason="it needs a limit on the size of files")
def test_a_failed_export_leaves_the_old_one(made, tmp_path, name):
    import resource

    rameau.export(tmp_path / name, "examples:hymn", tables="pieces")
    done = subprocess.run(
        [sys.executable, "-m", "rameau", "export", tmp_path / name, *SCORES, "--force"],
        env=os.environ | {"RAMEAU_CACHE": str(made / "cache")},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "the export cannot be written" in done.stderr
    assert len(rameau.sql("FROM pieces", db=tmp_path / name)) == len(list(tmp_path.iterdir())) == 1


def test_what_an_export_cannot_answer_is_refused(made, tmp_path):
    later = shutil.copy(made / "study.duckdb", tmp_path)
    with duckdb.connect(later) as connection:
        connection.execute("UPDATE export_info SET value = '99' WHERE name = 'format_version'")
    lacking = shutil.copytree(made / "it's [a] folder", tmp_path / "lacking")
    (lacking / "chords.parquet").unlink()
    for options, said in [
        ({"db": later}, "upgrade Rameau"),
        ({"db": lacking}, "lacks chords"),
        ({"db": EXAMPLES / "hymn.ly"}, "not an export"),
        ({"db": EXAMPLES}, "not an export"),
        ({"db": tmp_path / "none"}, "no such export"),
        ({"db": made / "study.duckdb", "source": "hmm"}, "its own scores"),
        ({"db": made / "study.duckdb", "smallest": 9}, "only with its default options"),
    ]:
        with pytest.raises(rameau.RameauError, match=said):
            rameau.query("leaps", **options)

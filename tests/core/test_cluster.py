"""`--scheduler`, against a real Dask scheduler and workers on loopback."""

import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from distributed import Client

import rameau as api
from helpers import ROOT, lilypond, rameau, rows
from rameau.cache.location import layers_path

FILTER = """
import os
from collections.abc import Iterator
from typing import NamedTuple

class Row(NamedTuple):
    on_cluster: bool
    a_copy: bool

def where(piece) -> Iterator[Row]:
    if piece.name == "crash":
        os._exit(1)
    yield Row("ON_CLUSTER" in os.environ, not piece.path.with_suffix(".txt").exists())
"""


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"tcp://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    address, folder = free_address(), tmp_path_factory.mktemp("dask")
    quiet = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    commands = (
        ["scheduler", "--host", address, *quiet],
        ["worker", address, "--host", "127.0.0.1", "--nworkers", "2", "--nthreads", "1", *quiet],
    )
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ON_CLUSTER", "1")
        for command in commands:
            process = subprocess.Popen([sys.executable, "-m", "dask", *command], cwd=folder)
            stack.enter_context(process)
            stack.callback(process.terminate)
        patch.undo()
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, 120)
        yield address


@pytest.mark.parametrize(
    "command",
    [
        ["sql", "FROM notes JOIN pieces USING (piece) ORDER BY piece, note"],
        ["sql", "FROM problems"],
        ["analyze", "-a", "hmm"],
        ["sql", "FROM (SELECT piece, line, role FROM notes) POSITIONAL JOIN phrases"],
    ],
    ids=["notes", "problems", "analyze", "lines, roles and phrases"],
)
def test_the_output_is_the_same(address, scores, cache, command):
    (scores / "parts").mkdir()
    (scores / "parts/tune.ily").write_text("c d e f")
    (scores / "near.ly").write_text('{ \\include "parts/tune.ily" }')
    (scores / "far.ly").write_text(f'{{ \\include "{scores.as_posix()}/parts/tune.ily" }}')
    (scores / "cut.ly").write_text("{ c d")
    (scores / "near.rntxt").write_text("m1 C: nonsense")
    here = rameau(*command, scores, "chorales:9-14")
    shutil.rmtree(cache)
    there = rameau(*command, scores, "chorales:9-14", "--scheduler", address)
    assert (there.returncode, there.stdout, there.stderr) == (1, here.stdout, here.stderr)
    assert "near" in here.stdout and "cut.ly" in here.stderr


def test_a_zip_and_one_tune_of_a_book(address, scores, tmp_path):
    (scores / "cut.ly").write_text("{ c d")
    shutil.make_archive(tmp_path / "x", "zip", scores)
    asked = "sql", "SELECT piece, source FROM pieces", "x.zip", "essen:erk5#2", "-f", "csv"
    done = rameau(*asked, "--scheduler", address, cwd=tmp_path)
    assert {"hymn,sheet", "essen:erk5#2,file"} < set(done.stdout.split())
    assert done.stderr.startswith(f"error: {Path('x.zip/cut.ly')}:1:1")


def test_layers_that_the_cluster_computed_come_home(address, scores):
    rows("sql", "SELECT role FROM notes", scores, "--source", "default", "--scheduler", address)
    names = "SELECT DISTINCT substr(name, 1, instr(name, ' ') - 1) FROM entries"
    with closing(sqlite3.connect(layers_path())) as connection:
        assert {"pieces", "harmony", "roles"} <= {name for (name,) in connection.execute(names)}


def test_workers_read_copies_and_a_crash_costs_only_itself(address, tmp_path):
    (tmp_path / "where.py").write_text(FILTER)
    tunes = {"a": "c d", "crash": "c e", "z": "c f"}
    scores = [lilypond(tmp_path, music, name=name) for name, music in tunes.items()]
    (tmp_path / "a.txt").touch()
    done = rameau("query", tmp_path / "where.py", *scores, "--scheduler", address, "-f", "csv")
    assert done.stdout.split()[1:] == ["a,true,true", "z,true,true"]
    assert f"{scores[1]}: the work on it crashed" in done.stderr


def test_workers_with_other_code_are_refused(address, tmp_path):
    other = shutil.copytree(ROOT / "queries/rameau_queries", tmp_path / "rameau_queries")
    (other / "later.py").touch()
    arguments = "query", "parallel-fifths", "examples:all", "--scheduler", address
    done = rameau(*arguments, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1 and "has another rameau_queries" in done.stderr
    assert rows(*arguments)


def test_workers_that_lack_a_plugin_are_refused(address, install):
    install("@hookimpl\ndef rameau_writers(): return [Writer('x', ('.x',), str)]")
    done = rameau("notes", "examples:all", "--scheduler", address)
    assert done.returncode == 1 and "has no trial" in done.stderr


def test_a_scheduler_that_does_not_answer_is_a_clear_error():
    done = rameau("notes", "examples:all", "--scheduler", free_address())
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 2)
    assert "no Dask scheduler answers" in done.stderr


def test_a_changed_piece_is_sent_as_it_is(address, tmp_path):
    (tmp_path / "where.py").write_text(FILTER)
    piece = api.read(lilypond(tmp_path, "c'1"))
    pieces = [piece.transposed(api.Interval.parse(name)) for name in ("M2", "M3")]
    piece.path.unlink()
    table = api.sql("SELECT pitch FROM notes", piece, pieces, scheduler=address)
    assert table.column("pitch") == ["C4", "D4", "E4"]
    assert api.query(tmp_path / "where.py", pieces[0], scheduler=address)[0]["on_cluster"]

"""Kills, crashes, hangs, rivals and bad disks: each costs as little as it can."""

import os
import random
import signal
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import duckdb
import psutil
import pytest

import rameau as api
from helpers import lilypond, rameau, rows

posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals or limits")
QUERY = "query", "parallel-fifths", "chorales:21-70", "-f", "csv"

TROUBLE = """
    import ctypes, os, time

    class Seen(NamedTuple):
        size: int

    def seen(piece) -> Iterator[Seen]:
        with open(os.environ["LOG"], "a") as log:
            print(piece.name, file=log)
        if piece.name == "crash":
            ctypes.string_at(0)
        if piece.name == "exit":
            os._exit(3)
        if piece.name == "hang":
            time.sleep(600)
        time.sleep(float(os.environ.get("PAUSE", 0)))
        yield Seen(len(piece.notes))

    @hookimpl
    def rameau_queries():
        return [Query("seen", seen)]
"""

BUSY = """
from collections.abc import Iterator
from typing import NamedTuple

class Row(NamedTuple):
    size: int

def busy(piece) -> Iterator[Row]:
    yield Row(sum(1 for _ in range(10**10)))
"""


@pytest.fixture
def log(install, tmp_path, monkeypatch):
    """Installs the query `seen`, and gives the pieces that it has worked on."""
    install(TROUBLE)
    (tmp_path / "log").touch()
    monkeypatch.setenv("LOG", str(tmp_path / "log"))
    return lambda: (tmp_path / "log").read_text().split()


def tunes(folder, *names):
    (folder / "tunes").mkdir(exist_ok=True)
    for name in names:
        length = zlib.crc32(name.encode()) % 9_973 + 1  # So that none is a copy of another.
        lilypond(folder / "tunes", f"c d e4*{length}/9973", name=name)
    return folder / "tunes"


@pytest.fixture
def started():
    """Starts commands, and sees that none outlives the test."""
    processes = []

    def start(*arguments, **options):
        command, pipe = [sys.executable, "-m", "rameau", *map(str, arguments)], subprocess.PIPE
        # If the tests were told to ignore Ctrl-C, the command would be too.
        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        processes.append(psutil.Popen(command, stdout=pipe, stderr=pipe, text=True, **options))
        signal.signal(signal.SIGINT, usual)
        return processes[-1]

    yield start
    for process in (process for process in processes if process.poll() is None):
        process.kill()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_piece_that_crashes_costs_only_itself(log, tmp_path, jobs):
    folder = tunes(tmp_path, "a", "crash", "d", "exit", "z")
    for _ in "empty cache", "warm":
        done = rameau("query", "seen", folder, "-f", "csv", "--jobs", jobs)
        assert (done.returncode, done.stdout) == (1, "piece,size\na,3\nd,3\nz,3\n")
        assert "crash.ly: the work on it crashed" in done.stderr
        assert "exit.ly: the work on it crashed" in done.stderr
        assert len(done.stderr.splitlines()) == 5


def test_a_piece_that_hangs_costs_only_itself(log, tmp_path):
    folder = tunes(tmp_path, "a", "hang", "z")
    done = rameau("query", "seen", folder, "-f", "csv", env={"RAMEAU_TIMEOUT": "6"})
    assert (done.returncode, done.stdout) == (1, "piece,size\na,3\nz,3\n")
    assert "hang.ly: the work on it took more than 6 seconds" in done.stderr


def test_a_lone_piece_has_the_same_time_limit(log, tmp_path):
    done = rameau("query", "seen", tunes(tmp_path, "hang") / "hang.ly", env={"RAMEAU_TIMEOUT": "2"})
    assert done.returncode == 1
    assert "hang.ly: the work on it took more than 2 seconds" in done.stderr


def test_the_time_limit_also_holds_in_a_thread(tmp_path, monkeypatch):
    (tmp_path / "busy.py").write_text(BUSY)
    monkeypatch.setenv("RAMEAU_TIMEOUT", "1")
    with ThreadPoolExecutor() as pool, pytest.raises(api.RameauError, match="more than 1 second"):
        pool.submit(api.query, tmp_path / "busy.py", tunes(tmp_path, "a") / "a.ly").result(60)


def test_a_killed_run_leaves_no_worker_and_resumes(started, log, tmp_path, cache):
    folder = tunes(tmp_path, *(f"t{number}" for number in range(80)))
    process = started("query", "seen", folder, "--jobs", 1, env=os.environ | {"PAUSE": "0.1"})
    until(lambda: len(log()) > 50)
    process.kill()
    process.communicate(timeout=60)  # The pipes stay open while any worker lives.
    before = len(log())
    assert len(rows("query", "seen", folder)) == 80
    assert log()[0] not in log()[before:]


def test_after_a_kill_at_any_moment_the_answer_is_the_same(started, tmp_path, cache):
    """Half of the kills come while the store is being written."""
    began, dice = time.monotonic(), random.Random(0)
    clean = rameau(*QUERY, env={"RAMEAU_CACHE": str(tmp_path)}).stdout
    length = time.monotonic() - began
    for turn in range(4):
        rameau("cache", "clear")
        process = started(*QUERY)
        if turn % 2:
            until(lambda: any(cache.iterdir()))
        time.sleep(dice.random() * (0.06 if turn % 2 else length))
        process.kill()
        done = rameau(*QUERY)
        assert (done.returncode, done.stdout) == (0, clean)
        process.communicate()


@posix
@pytest.mark.parametrize("moment", ["starting", "hiring", "working"])
def test_ctrl_c_ends_cleanly(started, log, tmp_path, moment):
    process = started("query", "seen", tunes(tmp_path, "a", "hang"), start_new_session=True)
    until(
        {
            "starting": lambda: process.memory_info().rss > 25e6,
            "hiring": process.children,
            "working": lambda: "hang" in log(),
        }[moment]
    )
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60) == ("", "")
    assert process.returncode in (130, -signal.SIGINT)


def test_a_closed_pipe_ends_cleanly(started):
    process = started("notes", "chorales:21-60")
    process.stdout.readline()
    process.stdout.close()
    assert "Error" not in process.stderr.read()
    assert process.wait() in (0, 1)


def test_four_commands_at_once_all_succeed(scores):
    names = ["count-minor-notes", "parallel-fifths", "seventh-resolution", "count-minor-notes"]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda name: rows("query", name, scores), names))
    assert together == [rows("query", name, scores) for name in names]


@pytest.mark.parametrize(
    "damage", ["garbage", "empty", "cut short", "one block", "log", "another schema"]
)
def test_an_unusable_store_rebuilds_itself(cache, damage):
    question = "sql", "FROM notes", "examples:all"
    expected = rows(*question)
    [store] = cache.glob("*.duckdb")
    data = store.read_bytes()
    if damage == "another schema":
        store.unlink()
        with duckdb.connect(store) as connection:
            connection.execute("CREATE SCHEMA stored_old; CREATE TABLE stored_old.x (y INT)")
    elif damage == "log":
        store.with_suffix(".duckdb.wal").write_bytes(random.Random(0).randbytes(5000))
    else:
        spoilt = data.replace(b"Soprano", b"Sopraxo")
        assert spoilt != data
        own = {"garbage": b"x" * 20000, "empty": b"", "cut short": data[:-9999]}
        store.write_bytes(own.get(damage, spoilt))
    assert rows(*question) == expected
    assert rows("query", "parallel-fifths", "examples:exercise")


def test_a_cache_that_cannot_be_written_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    done = rameau(*QUERY[:2], "examples:all", env={"RAMEAU_CACHE": f"{tmp_path}/file"})
    assert done.returncode == 1
    assert "set RAMEAU_CACHE" in done.stderr


@posix
def test_a_full_disk_is_a_clear_error_and_loses_nothing(started, log, tmp_path):
    import resource

    folder = tunes(tmp_path, "a", "b")
    rows("query", "seen", folder)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))  # noqa: E731
    process = started(*QUERY, preexec_fn=limit)
    output, said = process.communicate()
    assert (process.returncode, output, len(said.splitlines())) == (1, "", 2)
    assert "the cache cannot be written" in said
    assert len(rows("query", "seen", folder)) == len(log()) == 2


@posix
def test_ctrl_c_stops_endless_sql(started):
    process = started(
        "sql", "SELECT sum(hash(range)) FROM pieces, range(1e15::BIGINT)", "chorales:1"
    )
    until(lambda: process.cpu_times().user > 2)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60) == ("", "")
    assert process.returncode == 130

"""Rameau on large corpora, in wall time and in the memory of all its processes.

    python benchmarks/scale.py chorales
        Ten times as many, one more piece, and SQL on ten million notes.
    python benchmarks/scale.py files FOLDER
        250,000 files, beside the released version.
    python benchmarks/scale.py dcml [TIMES]
        Every layer but trees, of so many copies of the reference data's DCML corpus.

FOLDER keeps the files and both caches, which take a quarter of an hour to fill, for the next run.
"""

import random
import shutil
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import median

import duckdb
from commands import RAMEAU, measured
from reference import data
from released import released_command

import rameau

NOTES = 10_000_000
KEEP = "--keep-duplicates"
QUESTIONS = {
    "count-minor-notes": ["query", "count-minor-notes"],
    "ranges of the voices": ["sql", "SELECT voice, min(midi), max(midi) FROM notes GROUP BY ALL"],
    "notes with the next": [
        "sql",
        "SELECT a.degree, b.degree, count(*) FROM notes a JOIN notes b"
        " ON a.piece = b.piece AND a.next_note = b.note GROUP BY ALL",
    ],
}


def copies(folder, times):
    """Of the chorales. Each is a file of its own, and is read and analysed like any other."""
    folder.mkdir(exist_ok=True)
    for number, path in enumerate(
        rameau.sql("SELECT path FROM pieces", "chorales:all").column("path")
    ):
        for copy in range(times):
            shutil.copy(path, folder / f"{number}-{copy}{Path(path).suffix}")
    return folder


def growth(scratch):
    """Gives the cache of the larger corpus."""
    once, tenfold = (
        measured(
            [*RAMEAU, "query", "count-minor-notes", copies(scratch / name, times), KEEP], cache
        )
        for name, times, cache in [("1", 1, scratch / "small"), ("10", 10, scratch / "large")]
    )
    print(f"the chorales    {once.seconds:6.1f} s {once.megabytes:5.0f} MB")
    ratio = tenfold.seconds / once.seconds
    print(f"ten times those {tenfold.seconds:6.1f} s {tenfold.megabytes:5.0f} MB  {ratio:.1f}x")
    return scratch / "large"


def one_more(scratch, large):
    times = []
    for turn in range(7):
        piece = shutil.copy(rameau.read("chorales:30").path, scratch / f"new-{turn}.mxl")
        command = [*RAMEAU, "query", "count-minor-notes", piece]
        times.append([measured(command, own).seconds for own in (scratch / f"empty-{turn}", large)])
    empty, full = map(median, zip(*times, strict=True))
    print(f"one more piece  {full:6.2f} s, in an empty store {empty:.2f} s  {full / empty:.2f}x")


def many_notes(scratch, large):
    """The export of the larger corpus, with its pieces repeated under other names."""
    export = scratch / "many.duckdb"
    measured([*RAMEAU, "export", export, scratch / "10", "--tables", "notes", KEEP], large)
    with duckdb.connect(export) as connection:
        [(count,)] = connection.execute("SELECT count(*) FROM notes").fetchall()
        for copy in range(NOTES // count):
            own = f"SELECT * REPLACE (piece || '/{copy}' AS piece) FROM notes LIMIT {count}"
            connection.execute(f"INSERT INTO notes {own}")
    for name, question in QUESTIONS.items():
        _, cached = (measured([*RAMEAU, *question, scratch / "10", KEEP], large) for _ in range(2))
        kept = measured([*RAMEAU, *question, "--db", export], large)
        print(
            f"{name:21} {count:,} notes in the cache {cached.seconds:5.2f} s;"
            f" {(NOTES // count + 1) * count:,} in an export {kept.seconds:5.2f} s"
        )


def many_files(folder):
    """Of 40 random notes each, in folders of a thousand, and with no analysis."""
    dice, pitches, scores = random.Random(0), "CDEFGABcdefgab", Path(folder, "many")
    for number in range(0 if scores.exists() else NOTES // 40):
        chords = ("\t".join(f"4{p}" for p in dice.choices(pitches, k=4)) for _ in range(10))
        file = scores / str(number // 1000) / f"{number}.krn"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(["\t".join(["**kern"] * 4), *chords, "\t".join(["*-"] * 4)]))
    for turn in "first", "second", "third":
        for name, program in ("new", RAMEAU), ("released", released_command()):
            cost = measured(
                [*program, *QUESTIONS["ranges of the voices"], scores], Path(folder, name)
            )
            print(f"{name:9} {turn:7} {cost.seconds:6.1f} s {cost.megabytes:5.0f} MB", flush=True)


def dcml(times="1"):
    """Each copy is read and analysed like any other file."""
    sql = (
        "SELECT (SELECT count(*) FROM (SELECT DISTINCT line, role, degree FROM notes)),"
        " (SELECT count(*) FROM chords), (SELECT count(*) FROM cadences)"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for copy in range(int(times)):
            for score in data("dcml").glob("*/*/score.mscz"):
                file = Path(scratch, "scores", str(copy), f"{score.parent.name}.mscz")
                file.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(score, file)
        command = [*RAMEAU, "sql", sql, Path(scratch, "scores"), "--source", "default", KEEP]
        for state in "cold", "warm":
            cost = measured(command, scratch)
            print(
                f"{times} times, {state} {cost.seconds:6.1f} s {cost.megabytes:5.0f} MB", flush=True
            )


def chorales():
    with tempfile.TemporaryDirectory() as folder:
        large = growth(Path(folder))
        one_more(Path(folder), large)
        many_notes(Path(folder), large)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {"chorales": chorales, "files": many_files, "dcml": dcml}
    if not sys.argv[1:] or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])

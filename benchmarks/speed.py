"""Whole commands beside a music21 script, the released version and bare DuckDB, in wall time.

    python benchmarks/speed.py [music21] [study] [warm] [movement]

With no part named it runs all four, in about a quarter of an hour. `study` and `movement` need the
reference data. The two sides of a ratio take turns, so that a busy minute slows both.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import duckdb
from commands import RAMEAU, measured
from reference import data
from released import released_command

MUSIC21 = [sys.executable, Path(__file__).with_name("music21_baseline.py")]
STUDY = (
    "count-minor-notes",
    "cadences",
    "seventh-resolution",
    "doublings",
    "non-chord-tones",
    "modulations",
    "parallel-fifths",
    "leaps",
)
BARE = """
import duckdb, sys
with duckdb.connect(sys.argv[1], read_only=True) as connection:
    print(connection.execute("SELECT degree, count(*) FROM notes GROUP BY ALL").fetchall())
"""


def seconds(commands, cache=None):
    """Return the time of some commands in turn, by default from an empty cache."""
    with tempfile.TemporaryDirectory() as empty:
        return sum(measured(command, cache or empty).seconds for command in commands)


def compare(name, ours, peer, theirs, rounds=3):
    """Print the medians of two functions that each return a time."""
    own, other = map(median, zip(*((ours(), theirs()) for _ in range(rounds)), strict=True))
    verdict = (
        f"{other / own:.1f} times as fast" if own < other else f"{own / other:.2f} times as long"
    )
    print(f"{name:38} {own:6.2f} s  {peer:8} {other:6.2f} s  {verdict}", flush=True)


def music21(scratch):
    def query_beside(query, job):
        ours, theirs = [[*RAMEAU, "query", query, "chorales:all"]], [*MUSIC21, job]
        cold = [[*theirs, "--cold"]]
        compare(f"{query}, cold", lambda: seconds(ours), "music21", lambda: seconds(cold))
        seconds([*ours, theirs], scratch)
        warm = lambda: median(seconds(ours, scratch) for _ in range(5))  # noqa: E731
        compare(f"{query}, warm", warm, "music21", lambda: seconds([theirs]), rounds=1)

    query_beside("parallel-fifths", "parallels")
    query_beside("count-minor-notes", "degrees")


def sonatas():
    """Return a dozen movements by Beethoven and Mozart, each a folder with a score and a sheet."""
    return sorted(data("harmony", "sonatas").iterdir())[::7][:12]


def beside_release(name, arguments, rounds, cache=None):
    def timer(program, folder):
        commands = [[*program, *each] for each in arguments]
        if cache:
            seconds(commands, cache / folder)
        return lambda: seconds(commands, cache and cache / folder)

    compare(name, timer(RAMEAU, "new"), "0.1.0", timer(released_command(), "old"), rounds)


def study(_):
    for name, scores in ("the chorales", ["chorales:all"]), ("12 sonata movements", sonatas()):
        queries = [["query", query, *scores, "--source", "default"] for query in STUDY]
        beside_release(f"Eight queries of {name}", queries, rounds=1)


def warm(scratch):
    with duckdb.connect(scratch / "bare.duckdb") as connection:
        connection.execute("CREATE TABLE notes AS SELECT range % 12 AS degree FROM range(100000)")
    bare, numbers = [[sys.executable, "-c", BARE, scratch / "bare.duckdb"]], iter(range(100))

    def new_question():
        sql = f"SELECT degree, count(*) FROM notes WHERE midi > {next(numbers)} GROUP BY ALL"
        return seconds([[*RAMEAU, "sql", sql, "chorales:all"]], scratch)

    new_question()
    compare("A new question in SQL, warm", new_question, "DuckDB", lambda: seconds(bare), 21)


def movement(scratch):
    score = shutil.copy(sonatas()[8] / "score.mxl", scratch / "movement.mxl")
    commands = {
        "show": ["show", score, "-o", scratch / "x.html"],
        "export": ["export", scratch / "x.duckdb", score, "--force"],
    }
    for name, command in commands.items():
        beside_release(f"{name} of a movement, cold", [command], 5)
        beside_release(f"{name} of a movement, warm", [command], 5, scratch)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (music21, study, warm, movement)}
    if not parts.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))

"""What the tests share: the reference data, the small cases and the command line."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

import pytest

import forked

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
EXAMPLES = ROOT / "corpus" / "rameau_corpus" / "examples"
MUSIC21_CORPUS = Path(find_spec("music21").origin).parent / "corpus"
DATA = (
    Path(os.environ.get("RAMEAU_DATA") or ROOT.parent / "shared" / "data").expanduser().absolute()
)
SCORERS = DATA.with_name("tools")

HEADER = """
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from rameau import *
"""
"""The imports of a plugin that a test writes."""

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="RAMEAU_DATA names no reference data")
needs_scorers = pytest.mark.skipif(not SCORERS.is_dir(), reason="the data has no scoring programs")
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="only training needs PyTorch")
needs_musescore = pytest.mark.skipif(not shutil.which("musescore3"), reason="it needs MuseScore 3")


def by_musescore(conversions, folder):
    """Have MuseScore itself convert each file to the path that it is mapped to."""
    jobs = [{"in": str(source), "out": str(target)} for source, target in conversions.items()]
    (folder / ".jobs.json").write_text(json.dumps(jobs))
    apart = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(folder / ".home"))
    env = os.environ | apart | {"QT_QPA_PLATFORM": "offscreen"}
    command = ["musescore3", "--job", str(folder / ".jobs.json")]
    subprocess.run(command, env=env, capture_output=True, check=True, timeout=120)


def written_rows(notation):
    """The sorted (onset, duration, pitch) of a score's written notes, without graces."""
    ticks = notation.bars.resolution
    return sorted(
        (Fraction(head.start, ticks), Fraction(head.end - head.start, ticks), str(head.pitch))
        for head in notation.written
        if head.pitch and not head.grace
    )


def lilypond(folder, *voices, name="piece", opening=""):
    """Write a score with a staff for each voice, top down, in absolute pitch."""
    names = [*["Soprano", "Alto", "Tenor"][: len(voices) - 1], "Bass"]
    staves = (
        f'\\new Staff \\new Voice = "{voice}" {{ {opening} {music} }}'
        for voice, music in zip(names, voices, strict=True)
    )
    path = folder / f"{name}.ly"
    path.write_text("<<\n" + "\n".join(staves) + "\n>>\n", encoding="utf-8")
    return path


def rameau(*arguments, stdin=None, env=None, cwd=None):
    """Run the command line in a process of its own."""
    command, env = [sys.executable, "-m", "rameau", *map(str, arguments)], os.environ | (env or {})
    if forked.suits(env):
        return forked.run(command, stdin, env, cwd)
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", env=env, cwd=cwd, check=False
    )


def rows(*arguments, **options):
    """The rows that a successful command prints, as dictionaries."""
    done = rameau(*arguments, "--format", "csv", **options)
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def harmony(repertoire, split):
    """The folders of one repertoire's pieces in the When in Rome reference data."""
    with (DATA / "harmony" / "index.csv").open(encoding="utf-8") as index:
        listed = [r for r in csv.DictReader(index) if (r["set"], r["split"]) == (repertoire, split)]
    return [DATA / "harmony" / repertoire / row["piece"] for row in listed]


def genos(*numbers):
    """Some of the Genos chorales, and the option that finds their sheets."""
    scores = (DATA / "genos" / "music" / "bach-chorales" / f"{int(n):03}.ly" for n in numbers)
    return [*scores, "--sheets", DATA / "genos" / "answer-sheets"]

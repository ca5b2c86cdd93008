"""How fast the MusicXML and kern readers are beside music21, and how they scale.

    python benchmarks/readers.py

Everything runs in one process on scores that come with music21, so the ratios can be compared
between machines. Times are CPU time, from the file to the list of its notes.
"""

import gc
import re
import time
import tracemalloc
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from music21 import converter

from rameau import Reader
from rameau.base.memory import collector_paused
from rameau_plugins.readers import rameau_readers

CORPUS = Path(find_spec("music21").origin).parent / "corpus"
READERS = {
    suffix: reader.read
    for reader in rameau_readers()
    if isinstance(reader, Reader)
    for suffix in reader.suffixes
}

SETS = {
    "MusicXML chorales": sorted(CORPUS.glob("bach/*.mxl"))[::10],
    "MusicXML quartets": sorted(CORPUS.glob("haydn/opus74no1/*.mxl")),
    "kern masses": sorted(CORPUS.glob("palestrina/*.krn"))[::70],
    "kern quartets": sorted(CORPUS.glob("beethoven/opus18no1/*.krn"))[:2],
}
MOVEMENT = CORPUS / "beethoven" / "opus18no1" / "movement1"
SYMPHONY = 4
"""This many times the quartet movement has the notes of a long symphony movement."""


def with_rameau(path: Path) -> int:
    with collector_paused():
        pieces = READERS[path.suffix](path)
    return sum(len(piece.notes) for piece in pieces)


def with_music21(path: Path) -> int:
    return len(converter.parseFile(path, forceSource=True).flatten().notes)


def seconds(read: Callable[[Path], int], paths: Sequence[Path]) -> float:
    gc.collect()
    start = time.process_time()
    for path in paths:
        read(path)
    return time.process_time() - start


def megabytes(path: Path) -> float:
    tracemalloc.start()
    with_rameau(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def longer_musicxml(times: int) -> str:
    with ZipFile(MOVEMENT.with_suffix(".mxl")) as archive:
        name = next(name for name in archive.namelist() if not name.startswith("META-INF"))
        text = archive.read(name).decode()
    return re.sub(r"(?s)<measure .*?(?=</part>)", lambda bars: bars[0] * times, text)


def longer_kern(times: int) -> str:
    text = MOVEMENT.with_suffix(".krn").read_text(encoding="latin-1")
    start, end = text.index("\n=") + 1, text.rindex("\n*-") + 1
    return text[:start] + text[start:end] * times + text[end:]


def compare() -> None:
    print(f"{'':20}{'files':>6}{'Rameau ms':>11}{'music21 ms':>12}{'ratio':>7}")
    for name, paths in SETS.items():
        with_rameau(paths[0])  # Imports are not what is measured.
        ours, theirs = (
            1000 * seconds(read, paths) / len(paths) for read in (with_rameau, with_music21)
        )
        print(f"{name:20}{len(paths):6}{ours:11.1f}{theirs:12.1f}{theirs / ours:7.1f}")


def scale(folder: Path) -> None:
    print(f"\n{'':20}{'notes':>8}{'seconds':>9}{'µs a note':>11}{'MB':>7}{'kB a note':>11}")
    for suffix, lengthen in (".musicxml", longer_musicxml), (".krn", longer_kern):
        for movements in 1, 3, 10:
            path = folder / f"score{suffix}"
            path.write_text(lengthen(SYMPHONY * movements), encoding="utf-8")
            notes, took, peak = with_rameau(path), seconds(with_rameau, [path]), megabytes(path)
            print(
                f"{f'{suffix} × {movements}':20}{notes:8}{took:9.2f}{1e6 * took / notes:11.1f}"
                f"{peak:7.0f}{1000 * peak / notes:11.2f}"
            )


if __name__ == "__main__":
    compare()
    with TemporaryDirectory() as scratch:
        scale(Path(scratch))

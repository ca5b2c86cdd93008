"""A class of 30 exercises of 16 bars beside one, each from an empty cache and with its reports.

python benchmarks/marking.py
"""

import random
import tempfile
from pathlib import Path
from statistics import median

from commands import RAMEAU, measured
from exercises import musicxml, numerals, realised

import rameau

ROUNDS, CLASS = 5, 30
KEYS = ["C", "G", "D", "F", "Bb", "Eb", "a", "e", "d", "g"]


def write_class(folder, size):
    folder.mkdir()
    chance = random.Random(0)
    for number in range(size):
        key = rameau.Key.parse(chance.choice(KEYS))
        texts = numerals(chance, key)
        chords = realised(key, texts)
        texts[chance.randrange(len(texts))] = "iii"
        (folder / f"student-{number}.musicxml").write_text(musicxml(key, chords, texts))
    return folder


def main(work):
    folders = [write_class(work / str(size), size) for size in (1, CLASS)]
    for name, options in ("reports", []), ("MusicXML", ["--format", "musicxml"]):
        rounds = []
        for turn in range(ROUNDS):
            outputs = [work / f"{name}-{turn}-{folder.name}" for folder in folders]
            commands = (
                ([*RAMEAU, "check", folder, "-o", output, *options], f"{output}-cache")
                for folder, output in zip(folders, outputs, strict=True)
            )
            rounds.append([measured(*command).seconds for command in commands])
        one, all_of_them = map(median, zip(*rounds, strict=True))
        print(
            f"{name}: one {one:.2f} s, {CLASS} {all_of_them:.2f} s, {all_of_them / one:.1f} times"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

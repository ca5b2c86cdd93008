"""False alarms of `rameau check` on music that is right, and how many planted faults it finds.

    python benchmarks/marking_accuracy.py [SPLIT]

It reads When in Rome's analyses and the Bach Chorales Figured Bass dataset from the reference data.
SPLIT is `dev` by default.
"""

import csv
import random
import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

from reference import data

import rameau
from rameau.commands import registry

FAULTS = 100  # Of each kind.
NUMERALS = {
    "major": "I I6 ii ii6 ii65 iii IV IV6 V V6 V7 V65 V43 V42 vi viio6 I64 V/V",
    "minor": "i i6 iio6 iiø65 III iv iv6 V V6 V7 V65 V43 V42 VI viio6 i64 V/V",
}
FIGURES = "6", "6 4", "6 5", "7", "4 3", "4 2", "5 3", "#", "6 #", "9", "4"


def numbered(piece, number):
    """Return a copy that is no longer its file's, so that only a sheet of its name goes with it."""
    return replace(piece, name=f"trial{number}", path=None)


def without_figures(piece):
    return replace(piece, notation=replace(piece.notation, annotations=()))


def with_sheet(piece, analysis, folder):
    text = registry().get(rameau.Writer, "rntxt").item.analysis(analysis)
    lines = (line for line in text.splitlines() if "Automatic" not in line)
    (folder / f"{piece.name}.rntxt").write_text("\n".join(lines), encoding="utf-8")
    return piece


def wrong_numeral(analysis, chance):
    """Return an analysis with another chord in place of one label, and the tick of that."""
    index = chance.choice([n for n, span in enumerate(analysis.spans) if span.label.chord])
    spans, old = list(analysis.spans), analysis.spans[index].label
    near = [span.label.chord for span in spans[max(0, index - 1) : index + 2]]
    labels = [rameau.label(f"{old.key}: {text}") for text in NUMERALS[old.key.mode].split()]
    new = chance.choice([label for label in labels if label.chord not in near])
    spans[index] = spans[index]._replace(label=new)
    return replace(analysis, spans=tuple(spans)), spans[index].start


def wrong_figure(piece, chance):
    """Return a piece with a figure that asks for other notes in place of one, and its tick."""
    marks = list(piece.notation.annotations)
    index = chance.choice([n for n, mark in enumerate(marks) if mark.kind == "figure"])
    old = set(marks[index].text.split())
    marks[index] = marks[index]._replace(
        text=chance.choice([text for text in FIGURES if not set(text.split()) <= old | {"3", "5"}])
    )
    notation = replace(piece.notation, annotations=tuple(marks))
    return replace(piece, notation=notation), marks[index].start


def wrong_accidental(piece, chance):
    """Return a piece with any one note a semitone off, on the same line, and the tick of that."""
    note = chance.choice(piece.notes)
    sharps = note.pitch.pitch_class.alteration
    up = chance.random() < 0.5 if not sharps else sharps < 0
    change = rameau.Interval.parse("A1" if up else "A-1")
    heads = tuple(
        head._replace(pitch=head.pitch + change) if head in note.written else head
        for head in piece.notation.written
    )
    return replace(piece, notation=replace(piece.notation, written=heads)), note.start


def beat_of(piece, tick):
    bar, beat = piece.bars.position(tick)
    return bar.number, int(beat)


def found(trials, rules, folder, clean):
    """Return how many of the trials have a new finding of some rules on the beat of their fault."""
    table = rameau.check([piece for piece, *_ in trials], only=rules, sheets=folder)
    findings = {(r["piece"], r["measure"], int(r["beat"]), r["finding"]) for r in table}
    hits = 0
    for piece, tick, original in trials:
        here = {f[3] for f in findings if f[:3] == (piece.name, *beat_of(piece, tick))}
        hits += bool(here - clean.get((original, *beat_of(piece, tick)), set()))
    return hits


def false_alarms(name, scores, rule, total):
    """Print the share that is accepted, and return the findings of all rules by their beat.

    A wrong note counts against a label or a figure unless it is also found without them.
    """
    table = rameau.check(scores)
    bare = [numbered(without_figures(piece), piece.name) for piece in rameau.read_all(scores)]
    anyway = rameau.check(bare, only="wrong-notes")
    anyway = {(row["piece"].removeprefix("trial"), row["onset"], row["kind"]) for row in anyway}
    slips = {(r["piece"], r["onset"], r["kind"]) for r in table if r["rule"] == "wrong-notes"}
    count = table.column("rule").count(rule) + len(slips - anyway)
    print(f"{name}: {total - count} of {total} accepted, {1 - count / total:.1%}")
    by_beat = {}
    for row in table:
        key = row["piece"], row["measure"], int(row["beat"])
        by_beat.setdefault(key, set()).add(row["finding"])
    return by_beat


def main(harmony, figured, split="dev"):
    with (Path(harmony) / "index.csv").open(encoding="utf-8") as index:
        listed = [row for row in csv.DictReader(index) if row["split"] == split]
    analyses, florid, clean, chance = [], [], {}, random.Random(0)
    for name in "chorales", "textbooks":
        folders = [Path(harmony, name, row["piece"]) for row in listed if row["set"] == name]
        own = [rameau.find_sheet(piece).analysis for piece in rameau.read_all(folders)]
        labels = sum(bool(span.label.chord) for analysis in own for span in analysis.spans)
        clean |= false_alarms(f"Numerals of {name}", folders, "numerals", labels)
        analyses += own
    for name in "sonatas", "lieder", "quartets":
        folders = [Path(harmony, name, row["piece"]) for row in listed if row["set"] == name][:12]
        own = [rameau.find_sheet(piece).analysis for piece in rameau.read_all(folders)]
        labels = sum(bool(span.label.chord) for analysis in own for span in analysis.spans)
        clean |= false_alarms(f"Numerals of {name}", folders, "numerals", labels)
        florid += own
    scores = sorted(Path(figured).glob("*.musicxml"))
    basses = rameau.read_all(scores)
    clean |= false_alarms("Figures", scores, "figures", len(rameau.query("figures", scores)))
    with tempfile.TemporaryDirectory() as name:
        folder, trials = Path(name), {"numeral": [], "figure": [], "accidental": []}
        for number in range(FAULTS):
            analysis = chance.choice(analyses)
            wrong, tick = wrong_numeral(analysis, chance)
            piece = with_sheet(numbered(analysis.piece, number), wrong, folder)
            trials["numeral"].append((piece, tick, analysis.piece.name))
            wrong, tick = wrong_figure(original := chance.choice(basses), chance)
            trials["figure"].append((numbered(wrong, FAULTS + number), tick, original.name))
            analysis = chance.choice(analyses)
            wrong, tick = wrong_accidental(analysis.piece, chance)
            piece = with_sheet(numbered(wrong, 2 * FAULTS + number), analysis, folder)
            trials["accidental"].append((piece, tick, analysis.piece.name))
        for number in range(3 * FAULTS, 4 * FAULTS):
            analysis = chance.choice(florid)
            wrong, tick = wrong_numeral(analysis, chance)
            piece = with_sheet(numbered(analysis.piece, number), wrong, folder)
            trials.setdefault("numeral in those", []).append((piece, tick, analysis.piece.name))
        for kind, own in trials.items():
            hits = found(own, ["numerals", "figures", "wrong-notes"], folder, clean)
            print(f"A wrong {kind}: {hits} of {FAULTS} found on its beat")
        unlabelled = found(trials["accidental"], ["wrong-notes"], None, clean)
        print(f"The same accidentals with no numerals: {unlabelled} of {FAULTS}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", rameau.RameauWarning)
    main(data("harmony"), data("figured-bass", "scores"), *sys.argv[1:])

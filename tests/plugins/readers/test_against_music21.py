"""Real scores, with music21 as the oracle."""

import csv
from fractions import Fraction

import pytest
from music21 import converter, stream

from helpers import DATA, MUSIC21_CORPUS, needs_data, written_rows

CHORALES = sorted((MUSIC21_CORPUS / "bach").glob("*.mxl"))
OTHER_BEATS = {"bwv4.8", "bwv48.3", "bwv41.6", "bwv261", "bwv276", "bwv304"}
"""music21 takes the wrong bar of these for an upbeat, or misses one; see docs/formats.md."""

OTHERS = [
    "bach/bwv281.krn",
    "palestrina/Agnus_01.krn",
    "chopin/mazurka06-2.krn",
    "luca/gloria.xml",
    "schumann_clara/polonaise_op1n1.mxl",
    "ryansMammoth/AcaciaReel.abc",
]


def oracle(path):
    """Onset, duration, pitch, bar number and quarters into the bar, of each written note."""
    return sorted(
        (
            Fraction(bar.offset) + Fraction(note.getOffsetInHierarchy(bar)),
            Fraction(note.quarterLength),
            pitch.name.replace("-", "b") + str(pitch.octave),
            bar.number,
            Fraction(bar.paddingLeft) + Fraction(note.getOffsetInHierarchy(bar)),
        )
        for bar in converter.parseFile(path, forceSource=True)[stream.Measure]
        for note in bar.recurse().notes
        if note.quarterLength
        for pitch in note.pitches
    )


@pytest.mark.parametrize("path", CHORALES[::12], ids=lambda path: path.stem)
def test_chorales_agree_in_notes_bars_and_beats(scores, path):
    [piece] = scores.open(path)
    expected = oracle(path)
    assert written_rows(piece.notation) == [row[:3] for row in expected]
    for onset, _, _, number, into in expected:
        bar, beat = piece.bars.position(int(onset * piece.bars.resolution))
        assert bar.number == number
        if path.stem not in OTHER_BEATS:
            assert (beat - 1) * bar.meter.length / bar.meter.beats == into


@pytest.mark.parametrize("name", OTHERS)
def test_other_scores_agree_in_notes(scores, name):
    [piece] = scores.open(MUSIC21_CORPUS / name)
    assert written_rows(piece.notation) == [row[:3] for row in oracle(MUSIC21_CORPUS / name)]


@needs_data
def test_analysed_scores_of_every_set_load_with_bars_in_order(scores):
    with (DATA / "harmony" / "index.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows[::15]:
        [piece] = scores.open(DATA / "harmony" / row["set"] / row["piece"] / row["score"])
        numbers = [bar.number for bar in piece.bars]
        assert piece.notes and numbers == sorted(numbers), row["piece"]

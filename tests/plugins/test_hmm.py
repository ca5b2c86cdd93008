import csv
import random
import subprocess
import sys

import numpy as np
import pytest

import rameau
from helpers import DATA, REFERENCE, lilypond, needs_data
from helpers import rameau as run
from rameau_plugins.hmm.counts import SHIPPED, Counts
from rameau_plugins.hmm.decoding import shipped_decoder
from rameau_plugins.hmm.folding import folded
from rameau_plugins.hmm.smoothing import good_turing


def test_an_applied_dominant_is_no_new_key_and_has_its_figures():
    text = str(rameau.analyze(rameau.read("examples:hymn"), "hmm"))
    assert text.startswith("C: I I6 ii65 V V42 I6 V65/V V I")
    assert text.count(":") == 1


def test_a_seventh_that_fails_to_fall_is_still_a_seventh():
    assert str(rameau.analyze(rameau.read("examples:exercise"))) == "C: I IV V V7 I"


@pytest.mark.parametrize(
    ("heard", "pause", "expected"),
    [
        ("C:I C:IV G:V C:V C:I", None, "C: I IV V/V V I"),
        ("C:I C:IV D:V7 d:i C:V C:I", None, "C: I IV V7/ii ii V I"),
        ("C:I C:IV G:V G:I C:IV C:I", None, "C: I IV V/V V IV I"),
        ("C:I C:IV G:V G:I C:IV C:I", 3, "C: I IV G: V I C: IV I"),
        ("C:I C:IV G:ii G:V G:I C:IV C:I", None, "C: I IV G: ii V I C: IV I"),
        ("d:V a:iv a:V a:i", None, "a: V/iv iv V i"),
    ],
)
def test_brief_keys_are_folded_and_cadences_are_not(tmp_path, heard, pause, expected):
    labels = list(map(rameau.label, heard.split()))
    notes = ("c\\fermata" if index == pause else "c" for index in range(len(labels)))
    piece = rameau.read(lilypond(tmp_path, " ".join(notes)))
    assert str(rameau.Analysis.of_segments(piece, "x", folded(labels, piece))) == expected


def test_a_transposed_piece_gets_the_transposed_analysis():
    rng = random.Random(5)
    for piece in rameau.read_all("chorales:30-37"):
        interval = rameau.Interval.of_fifths(rng.randint(-12, 12))
        moved = rameau.analyze(piece.transposed(interval)).labels
        expected = [rameau.Label(x.key + interval, x.numeral) for x in rameau.analyze(piece).labels]
        assert list(moved) == expected


def test_dropping_states_never_changes_the_best_score():
    decoder = shipped_decoder()
    for piece in rameau.read_all("chorales:130", "examples:minuet"):
        emissions = list(decoder.emissions(piece))
        best = decoder.start + emissions[0]
        for emission in emissions[1:]:
            best = (best[:, None] + decoder.transition).max(axis=0) + emission
        path = decoder.best_path(iter(emissions))
        score = decoder.start[path[0]] + decoder.end[path[-1]]
        score += decoder.transition[path[:-1], path[1:]].sum()
        score += np.array(emissions)[range(len(path)), path].sum()
        assert score == pytest.approx((best + decoder.end).max())


@pytest.mark.parametrize(
    ("counts", "reserve"),
    [([], 1), ([1, 1], 0.5), ([4, 6], 0.1), ([1] * 12 + [2] * 4 + [3, 3, 5, 9], 0.3)],
)
def test_good_turing_gives_a_distribution_with_the_right_reserve(counts, reserve):
    seen, unseen = good_turing(dict(enumerate(counts)), 96)
    assert unseen * (96 - len(counts)) == pytest.approx(reserve)
    assert sum(seen.values()) == pytest.approx(1 - reserve)
    assert list(seen.values()) == sorted(seen.values())


@pytest.mark.parametrize("music", ["c1", "<c cis d dis e f fis>1", "c4 fisis beses eis gis' des,"])
def test_any_notes_get_an_answer_for_each_segment(tmp_path, music):
    piece = rameau.read(lilypond(tmp_path, music))
    assert len(rameau.analyze(piece).labels) == len(piece.segments) > 0


def chorales(split):
    with (DATA / "harmony" / "index.csv").open(encoding="utf-8") as index:
        listed = [r for r in csv.DictReader(index) if (r["set"], r["split"]) == ("chorales", split)]
    return [DATA / "harmony" / "chorales" / row["piece"] for row in listed]


@needs_data
def test_the_shipped_model_is_what_training_gives(tmp_path):
    command = [sys.executable, "-m", "rameau_plugins.hmm.training", tmp_path / "model.npz"]
    subprocess.run([*command, *chorales("train")], check=True, capture_output=True)
    assert Counts.load(tmp_path / "model.npz") == Counts.load(SHIPPED)


@needs_data
def test_accuracy_on_chorales_that_it_has_not_seen(tmp_path):
    assert run("analyze", *chorales("dev"), "--format", "rntxt", "-o", tmp_path).returncode == 0
    scorer = [sys.executable, REFERENCE / "tools" / "score_harmony.py", DATA / "harmony", tmp_path]
    report = subprocess.check_output([*scorer, "--split", "dev", "--set", "chorales"], text=True)
    _, pieces, unread, key, chord, full = report.splitlines()[-1].split()
    assert (pieces, unread) == ("44", "0")
    assert float(key) > 86
    assert float(chord) > 87
    assert float(full) > 75

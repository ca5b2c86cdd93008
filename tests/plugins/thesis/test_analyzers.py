import os
import random
import subprocess
import sys

import pytest

import rameau
from helpers import DATA, ROOT, genos, lilypond, needs_data, rows

FUNCTIONAL = ["hmm", "pardo", "knn", "tsui"]
NAMERS = ["chords-pardo", "chords-knn", "chords-net", "chords-hmm", "chords-tree"]

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")


def names(path, analyzer):
    return " ".join(map(str, rameau.analyze(rameau.read(path), analyzer).labels))


@pytest.mark.parametrize("analyzer", FUNCTIONAL + NAMERS)
def test_each_works_with_no_training_and_is_mostly_right(analyzer):
    [row] = rameau.evaluate("examples:hymn", "examples:lament", analyzers=analyzer)
    assert row["chord"] > 70


@pytest.mark.parametrize("analyzer", [*FUNCTIONAL, *NAMERS, "knn:spelled=no", "pardo:spelled=no"])
def test_a_transposed_piece_gets_the_transposed_analysis(analyzer):
    rng = random.Random(5)
    for piece in rameau.read_all("chorales:30-33"):
        interval = rameau.Interval.of_fifths(rng.randint(-12, 12))
        moved = rameau.analyze(piece.transposed(interval), analyzer).labels
        for there, here in zip(moved, rameau.analyze(piece, analyzer).labels, strict=True):
            assert (there.key, there.numeral) == (here.key and here.key + interval, here.numeral)
            assert list(there.non_chord_tones) == [n + interval for n in here.non_chord_tones]
            if here.chord and here.chord.root:
                assert there.chord.root == here.chord.root + interval
                assert there.chord.quality == here.chord.quality


@pytest.mark.parametrize("analyzer", FUNCTIONAL + NAMERS)
@pytest.mark.parametrize("music", ["c1", "<c cis d dis e f fis>1", "c4 fisis beses eis gis' des,"])
def test_any_notes_get_an_answer_for_each_segment(tmp_path, analyzer, music):
    piece = rameau.read(lilypond(tmp_path, music))
    assert len(rameau.analyze(piece, analyzer).labels) == len(piece.segments) > 0


def test_templates_tell_spellings_apart_unless_told_not_to(tmp_path):
    path = lilypond(tmp_path, "<aes c' ees' fis'> <aes c' ees' ges'> <c e gis> <c g> <d f a c'>")
    assert names(path, "chords-pardo") == "Ger+6 Ab7 C+ C! Dm7"
    assert names(path, "chords-pardo:spelled=false").startswith("Ab7 Ab7 C C")


def test_a_tempered_diminished_seventh_leads_to_the_next_root(tmp_path):
    path = lilypond(tmp_path, "<d f aes b> <c e g> <d f gis b> <a c' e'>")
    assert names(path, "chords-pardo:spelled=false") == "B°7/D C G#°7/D Am"


def test_pardo_hears_the_whole_piece_in_the_key_of_its_first_chord(tmp_path):
    path = lilypond(tmp_path, "<g b d'> <c e g> <f a c'>")
    assert str(rameau.analyze(rameau.read(path), "pardo")) == "G: I IV bVII"


def test_a_non_chord_names_the_note_to_blame():
    assert "Bø7/D [A] E E7" in names("examples:lament", "chords-net")


@pytest.mark.parametrize("analyzer", ["knn:k=1", "chords-knn:before=2", "chords-tree:after=1"])
def test_those_that_store_examples_give_them_back(analyzer):
    table = rameau.evaluate(
        "examples:lament", analyzers=analyzer, train_on=["examples:lament"], metric="thesis"
    )
    assert table.column("hits") == table.column("total") == [10]


@pytest.mark.parametrize("analyzer", ["hmm", "tsui", "chords-net", "chords-hmm", "chords-tree"])
def test_tempered_models_learn_too(analyzer):
    scores = ["examples:hymn", "examples:lament"]
    [row] = rameau.evaluate(scores, analyzers=f"{analyzer}:spelled=no", train_on=scores)
    assert row["chord"] > 80


@needs_data
def test_the_figures_of_the_thesis_through_the_commands(tmp_path):
    models = []
    for name in "hmm", "knn", "tsui":
        models += ["--model", tmp_path / f"{name}.npz"]
        rameau.train(name, genos(1, 2, 3, 6, 42)[:-2], sheets=genos()[-1]).save(models[-1])
    chosen = [part for name in FUNCTIONAL for part in ("-a", name)]
    table = rows("evaluate", *genos(72, 94, 95, 130, 149), *chosen, *models, "--metric", "thesis")
    hits = {row["analyzer"]: int(row["hits"]) for row in table}
    assert {(row["total"], row["seen"]) for row in table} == {("251", "0")}
    assert 102 <= hits["pardo"] <= 109
    assert hits["hmm"] >= 132
    assert hits["tsui"] >= 60
    assert (hits["knn"], table[2]["low"], table[2]["high"]) == (101, "37.2", "49.4")


@needs_data
def test_learning_names_chords_ten_points_better_than_templates():
    sheets = sorted((DATA / "genos" / "answer-sheets" / "bach-chorales").glob("*.pop"))
    scores = genos(*(sheet.stem for sheet in sheets))
    pardo, knn = rows("evaluate", *scores, "-a", "chords-pardo", "-a", "chords-knn", "--folds", 5)
    assert (pardo["pieces"], pardo["hits"]) == ("77", "4372")
    assert float(knn["chord"]) > float(pardo["chord"]) + 10


@needs_data
def test_the_benchmark_prints_every_table(tmp_path):
    command = [sys.executable, ROOT / "benchmarks" / "thesis.py", tmp_path / "f.svg"]
    report = subprocess.check_output(
        command, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"}
    )
    for part in "Table 6.1", "Table 6.4", "Figure 3.1", "138/235: 49.7–62.3", "179/201":
        assert part in report
    assert "<svg" in (tmp_path / "f.svg").read_text(encoding="utf-8")

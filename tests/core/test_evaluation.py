import re
import shutil
import subprocess
import sys

import pytest

import rameau
from helpers import DATA, SCORERS, genos, harmony, lilypond, needs_data, needs_scorers, rows
from helpers import rameau as run

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")

# `pardo` hears C: I IV6 V7 I.
CADENCE = "<c e g>2 <a, c f>4 <g, b, d f>4 <c e g>1"


@pytest.fixture
def cadence(tmp_path):
    def with_sheets(first, **others):
        score = lilypond(tmp_path, CADENCE)
        score.with_suffix(".fun").write_text(first, encoding="utf-8")
        for analyst, text in others.items():
            (tmp_path / f"piece-{analyst}.fun").write_text(text, encoding="utf-8")
        return score

    return with_sheets


def accuracy(score, analyzers="pardo", **options):
    [row] = rameau.evaluate(score, analyzers=analyzers, **options)
    return row["full"], row["key"], row["chord"]


@pytest.mark.parametrize(
    ("sheet", "modern", "thesis"),
    [
        ("C: I IV6 V7 I", (100, 100, 100), (100, 100, 100)),
        ("C: I IV V I", (75, 100, 87.5), (100, 100, 100)),
        ("F: V I6 C: V7 I", (62.5, 62.5, 100), (50, 50, 100)),
        ("C: V/IV IV6 V7 I", (75, 100, 100), (75, 75, 100)),
        ("C: I IV6 V7/I I/I", (100, 100, 100), (100, 100, 100)),
        ("B#: I IV6 V7 I", (100, 100, 100), (0, 0, 0)),
        ("C: vi6 mistyped V7 I", (71.4, 100, 71.4), (66.7, 100, 66.7)),
    ],
)
def test_what_each_metric_counts(cadence, sheet, modern, thesis):
    assert accuracy(cadence(sheet)) == modern
    assert accuracy(cadence(sheet), metric="thesis") == thesis


def test_either_reading_of_a_pivot_is_right(tmp_path):
    score = lilypond(tmp_path, CADENCE)
    score.with_suffix(".rntxt").write_text("m1 C: I b3 IV6 F: I6 b4 V7/V\nm2 V")
    assert accuracy(score) == (37.5, 37.5, 100)


def test_the_thesis_metric_scores_the_models_own_labels(tmp_path):
    score = lilypond(tmp_path, "<c e g> <f a c'> <g b d'> <c e g> <e g b> <f a c'> <c e g>")
    score.with_suffix(".fun").write_text("C: I IV V I e: i C: IV I")
    options = {"analyzers": "knn:k=1", "train_on": [score]}
    assert accuracy(score, **options, metric="thesis")[0] == 100
    assert accuracy(score, **options)[0] == 85.7  # The lone chord in E minor is folded into C.


def test_a_change_of_key_may_be_a_little_early_or_late(tmp_path):
    music = "<c e g> <f a c'> <g b d'> <c e g> <a c' e'> <d fis a> <g b d'>"
    taught, judged = (lilypond(tmp_path, music, name=name) for name in ("taught", "judged"))
    taught.with_suffix(".fun").write_text("C: I IV V G: IV ii V I")

    def hits(sheet, tolerance):
        judged.with_suffix(".fun").write_text(sheet)
        options = {"train_on": [taught], "metric": "thesis", "tolerance": tolerance}
        return rameau.evaluate(judged, analyzers="knn:k=1", **options).column("hits")[0]

    assert [hits("C: I IV V I G: ii V I", n) for n in (0, 1)] == [6, 7]
    assert [hits("C: I IV G: I IV ii V I", n) for n in (0, 1)] == [6, 7]
    assert [hits("C: I IV V I vi G: V I", n) for n in (0, 1, 2)] == [5, 5, 7]
    assert hits("C: I IV V vi6 G: ii V I", 1) == 6  # A wrong chord is not forgiven.
    assert hits("C: I IV V I vi II V", 1) == 3  # Nor is a change that the sheet lacks.


def test_several_sheets(cadence):
    score = cadence("C: I ii V7 vi", ann="C: I ii V7 I", bo="C: iii IV6 V7 I")
    thesis = {"metric": "thesis"}
    assert accuracy(score, **thesis)[0] == 50
    assert accuracy(score, **thesis, analysts=["Bo"])[0] == 75
    assert accuracy(score, **thesis, analysts=["all"])[0] == 75
    assert accuracy(score, **thesis, analysts=["all"], accept="any")[0] == 100
    [row] = rows("evaluate", score, "-a", "pardo", "--sheet", score.with_name("piece-ann.fun"))
    assert row["full"] == "87.5"
    with pytest.raises(rameau.RameauError, match="there are ann, bo, first"):
        accuracy(score, analysts=["cy"])


def test_another_scores_sheet_is_no_further_analyst(cadence, tmp_path):
    score = cadence("C: I IV6 V7 I", minor="c: i iv6 V7 i")
    shutil.copy(score, tmp_path / "piece-minor.ly")
    with pytest.raises(rameau.RameauError, match="only one analyst"):
        rameau.agreement(score)


def test_types_of_chord(cadence):
    options = {"analyzers": "pardo", "metric": "thesis"}
    score = cadence("C: I ii V7 IV")
    types = {row["type"]: row for row in rameau.evaluate(score, **options, by="type")}
    assert [types["major"][name] for name in ("precision", "recall", "f")] == [50, 66.7, 57.1]
    assert (types["minor"]["precision"], types["minor"]["recall"]) == (None, 0)
    confusion = rameau.evaluate(score, **options, by="confusion")
    assert confusion.columns == ("analyzer", "sheet", "major", "other root")
    assert confusion.rows == [("pardo", "major", 2, 1), ("pardo", "minor", 1, None)]


def test_chord_names_with_non_chords_and_alternatives(cadence):
    score = cadence("C: I IV6 V7 I")
    score.with_suffix(".pop").write_text("c/g (dm f) [f] c7")
    [row] = rameau.evaluate(score, analyzers="chords-pardo")
    assert (row["hits"], row["total"], "key" in row) == (2, 4, False)
    [row] = rameau.evaluate(score, analyzers="chords-pardo", metric="modern")
    assert row["chord"] == 37.5


def test_intervals(cadence):
    [row] = rameau.evaluate(
        cadence("C: I IV V I"), analyzers="pardo", metric="thesis", expert_error=0
    )
    assert (row["low"], row["high"]) == (round(100 * 0.025**0.2, 1), round(100 * 0.975**0.2, 1))
    [pooled] = rameau.evaluate("chorales:1-8", analyzers="pardo")
    each = rameau.evaluate("chorales:1-8", analyzers="pardo", by="piece").column("full")
    assert min(each) < pooled["low"] < pooled["full"] < pooled["high"] < max(each)
    assert list(rameau.evaluate("chorales:1-8", analyzers="pardo")) == [pooled]


def test_it_knows_its_training_music_in_another_key_and_under_another_name(tmp_path, scores):
    text = (scores / "hymn.ly").read_text(encoding="utf-8")
    (tmp_path / "other.ly").write_text(text.replace("\\relative", "\\transpose c d \\relative"))
    sheet = (scores / "hymn.rntxt").read_text(encoding="utf-8")
    (tmp_path / "other.rntxt").write_text(sheet.replace("C:", "D:"), encoding="utf-8")
    rameau.train("hmm", "examples:hymn").save(tmp_path / "m.npz")
    done = run("evaluate", tmp_path / "other.ly", "examples:lament", "--model", tmp_path / "m.npz")
    assert "hmm was trained on the music of 1 of the 2 pieces (other)" in done.stderr


def test_calibration_compares_confidence_with_accuracy():
    table = rameau.evaluate("chorales:1-5", analyzers=["default", "pardo"], by="confidence")
    gap = sum(row["share"] * abs(row["confidence"] - row["full"]) for row in table) / 1e4
    stated = re.search(r"error of default is (0.\d+); pardo gives no confidence", table.basis)
    assert float(stated[1]) == pytest.approx(gap, abs=0.003)
    assert table.column("full")[-1] > 90 > min(table.column("full"))


def test_folds_keep_copies_together(scores):
    for suffix in ".ly", ".rntxt":
        shutil.copy(scores / f"hymn{suffix}", scores / f"copy{suffix}")
    for seed in range(4):
        table = rameau.evaluate(scores, analyzers="knn", folds=4, by="piece", seed=seed)
        assert table.column("seen") == [0] * 5
    with pytest.raises(rameau.RameauError, match="4 distinct pieces cannot make 5 folds"):
        rameau.evaluate(scores, analyzers="knn", folds=5)


def test_a_learning_curve_and_its_plot(tmp_path):
    plot = tmp_path / "curve.svg"
    table = rows(
        "evaluate",
        "chorales:18-20",
        "-a",
        "knn",
        "-a",
        "pardo",
        "--train",
        "chorales:1-13",
        "--plot",
        plot,
    )
    learner, rules = (
        [float(r["full"]) for r in table if r["analyzer"] == a] for a in ("knn", "pardo")
    )
    assert [row["trained_on"] for row in table[:5]] == ["1", "2", "4", "8", "12"]
    assert learner[-1] > learner[0] + 10
    assert len(set(rules)) == 1
    assert "Pieces trained on" in plot.read_text(encoding="utf-8")


def test_with_no_analyzer_named_all_are_compared_and_latex_is_a_format():
    text = run("evaluate", "examples:all", "--task", "chords", "--format", "latex").stdout
    assert len(re.findall(r"(?m)^chords-\w+ & 4 & ", text)) == 5


def test_an_automatic_analysis_is_no_reference(scores):
    run("analyze", scores / "hymn.ly", "-a", "hmm", "-o", scores / "own.rntxt")
    done = run("evaluate", scores / "hymn.ly", "-a", "hmm", "--sheet", scores / "own.rntxt")
    assert (done.returncode, done.stdout) == (1, "")
    assert "not taken for a sheet" in done.stderr


def test_agreement(cadence):
    score = cadence("C: I IV6 V7 I", ann="C: I IV V vi", bo="C: I ii iii iii")
    labels = rows("agreement", score)
    assert [row["majority"] for row in labels] == ["C: I", "C: IV6", "C: V7", ""]
    assert [row["votes"] for row in labels] == ["3", "2", "2", "1"]
    pairs = rows("agreement", score, "--show", "pairs")
    assert [row["agreed"] for row in pairs] == ["3", "1", "1"]
    assert rows("agreement", score, "--show", "pairs", "--metric", "modern")[0]["agreed"] == "1"
    pooled = rows("agreement", score, "--show", "errors")[-1]
    assert (pooled["with_majority"], pooled["total"], pooled["error"]) == ("8", "12", "35.7")
    assert (pooled["low"], pooled["high"]) == ("13.9", "61.4")  # Of Beta(5, 9).
    assert run("agreement", score, "--format", "latex").stdout.count("\\begin{tabular}") == 3


def test_analyze_marks_disagreements(cadence):
    call = "analyze", cadence("C: I IV iii I"), "-a", "pardo"
    assert [row["differs"] for row in rows(*call)] == ["", "pardo", "pardo", ""]
    coloured = run(*call, env={"FORCE_COLOR": "1", "NO_COLOR": ""}).stdout
    assert re.findall(r"\x1b\[(3\d)m(.*?)\x1b", coloured) == [("33", "C: IV6"), ("31", "C: V7")]
    assert "\x1b" not in run(*call, env={"FORCE_COLOR": ""}).stdout
    assert "\\textbf{C: V7}" in run(*call, "--format", "latex").stdout
    assert "| *C: IV6* " in run(*call, "--format", "markdown").stdout


@needs_data
def test_the_experts_of_the_thesis():
    sheets = sorted((DATA / "genos" / "answer-sheets" / "bach-chorales").glob("019-*.fun"))
    pooled = rows("agreement", genos(19)[0], *sheets, "--show", "errors")[-1]
    assert (pooled["with_majority"], pooled["total"]) == ("179", "201")


@needs_data
def test_another_edition_of_a_training_chorale_is_known():
    table = rows("evaluate", *genos(1, 2, 3, 6), "-a", "hmm")
    assert table[0]["seen"] == "4"


@needs_scorers
@needs_data
@pytest.mark.parametrize("analyzer", ["hmm", "pardo"])
def test_the_default_metric_agrees_with_the_independent_scorer(tmp_path, analyzer):
    scores = harmony("chorales", "dev")
    assert run("analyze", *scores, "-a", analyzer, "-f", "rntxt", "-o", tmp_path).returncode == 0
    scorer = [sys.executable, SCORERS / "score_harmony.py", DATA / "harmony", tmp_path]
    report = subprocess.check_output([*scorer, "--split", "dev", "--set", "chorales"], text=True)
    _, pieces, unread, *theirs = report.splitlines()[-1].split()
    [ours] = rows("evaluate", *scores, "-a", analyzer)
    assert (pieces, unread) == (ours["pieces"], "0")
    for measure, figure in zip(("key", "chord", "full"), theirs, strict=True):
        assert float(ours[measure]) == pytest.approx(float(figure), abs=0.5)

"""`rameau tree`, trees in SQL, and the training and scoring of their analyzers."""

import json
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

import rameau
import rameau.formats.sheets.gttm
from helpers import DATA, ROOT, SCORERS, lilypond, needs_data, needs_scorers, rows
from helpers import rameau as run

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
both = pytest.mark.parametrize("analyzer", ["default", "pcfg"])
TUNE = "\\key c \\major e'4 d' c' d' | e' e' e'2 | d'4 d' e' d' | c'1"


def database(first, last):
    return sorted((DATA / "gttm").glob("*/score.xml"))[first:last]


def group_file(path, *groups):
    notes = ("".join(f'<note id="P1-{name}"/>' for name in group.split()) for group in groups)
    path.write_text(f"<GPR><part>{''.join(f'<group>{own}</group>' for own in notes)}</part></GPR>")
    return path


@both
@pytest.mark.parametrize("score", ["examples:minuet", "examples:hymn", "chorales:1"])
def test_a_tree_is_whole_and_the_same_in_any_key(analyzer, score):
    piece = rameau.read(score)
    tree = rameau.tree(piece, analyzer)
    assert tree.is_nested
    assert tree.reduction(0) == tree.melody.notes
    assert tree.reduction(tree.levels) == (tree.head,)
    for level in range(tree.levels):
        assert set(tree.reduction(level + 1)) < set(tree.reduction(level))
    for interval in "M2", "-m3":
        moved = piece.transposed(rameau.Interval.parse(interval))
        assert rameau.tree(moved, analyzer).joins == tree.joins


def test_a_tune_reduces_to_its_last_tonic_through_its_opening_third(tmp_path):
    tree = rameau.tree(rameau.read(lilypond(tmp_path, TUNE)))
    assert tree.head == tree.melody.notes[-1]
    assert [note.pitch.name for note in tree.reduction(tree.levels - 1)] == ["E4", "C4"]


@both
def test_every_format_gives_one_tree(analyzer):
    samples = sorted((ROOT / "tests/plugins/readers/samples").glob("song.*"))
    assert len({str(rameau.tree(rameau.read(path), analyzer)) for path in samples}) == 1


def test_the_voice_is_the_top_one_unless_another_is_named():
    piece = rameau.read("chorales:1")
    assert rameau.tree(piece).melody.voice.name == "Soprano"
    assert rameau.tree(piece, voice="bass").joins == rameau.tree(piece, voice="4").joins
    done = run("tree", "chorales:1", "--voice", "Tenr")
    assert done.returncode == 1
    assert "Tenor" in done.stderr


def test_the_key_comes_from_the_analysis_if_the_score_has_none(tmp_path):
    piece = rameau.read(lilypond(tmp_path, "a'4 b' cis'' d'' e''2 gis' a'1", "a1 e a,"))
    assert str(rameau.tree(piece).melody.key) == "A"


def test_the_terminal_json_and_reductions_tell_the_same(tmp_path):
    score = lilypond(tmp_path, TUNE)
    drawing = run("tree", score).stdout
    [record] = json.loads(run("tree", score, "-f", "json").stdout)
    names = {note["note"]: note["pitch"] for note in record["notes"]}
    assert len(record["nodes"]) == 2 * len(names) - 1 == 23
    listed = rows("tree", score, "--reductions")
    for level, kept in list(enumerate(record["reductions"]))[1:]:
        assert re.search(rf"level {level} +{' '.join(names[n] for n in kept)}\n", drawing)
        own = [row for row in listed if row["level"] == str(level)]
        assert [int(row["note"]) for row in own] == kept
        assert sum(float(row["span_duration"]) for row in own) == 16


@pytest.mark.parametrize(
    "saved", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_written_xml_reads_back(tmp_path, saved):
    piece, path = rameau.read("chorales:2"), tmp_path / "tree.xml"
    path.write_bytes(saved(run("tree", "chorales:2", "-f", "xml").stdout))
    assert str(rameau.read_tree(path, piece)) == str(rameau.tree(piece))
    with pytest.raises(rameau.RameauError, match=r"the tree has \d+ notes, and the melody"):
        rameau.read_tree(path, rameau.read("chorales:1"))


@both
def test_a_grouping_is_used(tmp_path, analyzer):
    piece = rameau.read(lilypond(tmp_path, TUNE))
    grouping = group_file(tmp_path / "g.xml", "1-1 2-3", "3-1 3-2", "3-3 4-1", "3-1 4-1")
    spans = [
        {(n.first, n.last) for n in rameau.tree(piece, analyzer, grouping=given).nodes}
        for given in (None, grouping)
    ]
    assert (9, 11) in spans[1] - spans[0]


@both
def test_one_note_and_none(tmp_path, analyzer):
    [node] = rameau.tree(rameau.read(lilypond(tmp_path, "r2 c'2")), analyzer).nodes
    assert (node.head, node.height) == (0, 0)
    done = run("tree", lilypond(tmp_path, "r1 r1"), "-a", analyzer)
    assert done.returncode == 1
    assert "no score with notes" in done.stderr
    assert "Traceback" not in done.stderr


@both
def test_a_long_melody_is_cut_where_its_phrases_end(tmp_path, analyzer):
    phrase = "e'8 f' g'4 a' g' | f'8 e' d'4 e' f' | e' d'8 c' b4 d' | c'2 r |"
    piece = rameau.read(lilypond(tmp_path, f"\\key c \\major \\repeat unfold 125 {{ {phrase} }}"))
    tree = rameau.tree(piece, analyzer)
    assert len(tree.melody.notes) == 2000
    assert tree.is_nested
    wide = [node for node in tree.nodes if node.last - node.first >= 64]
    assert all(child.first % 16 == 0 for node in wide for child in tree.children(node))


def test_sql_has_the_nodes_of_the_tree():
    tree = rameau.tree(rameau.read("examples:minuet"), "pcfg")
    sql = "SELECT pitch FROM tree_nodes WHERE height = 0 ORDER BY onset"
    assert rameau.sql(sql, "examples:minuet", trees="pcfg").column("pitch") == [
        note.pitch.name for note in tree.melody.notes
    ]
    kept = rows("query", "surviving-degrees", "chorales:1-10")
    assert kept[0]["degree"] == "1"


@pytest.fixture
def analysed(scores):
    """The examples, with the default model's trees as if an analyst had made them."""
    for score in scores.glob("*.ly"):
        text = rameau.formats.sheets.gttm.tree_xml(rameau.tree(rameau.read(score)))
        score.with_name(f"{score.stem}-time-span.xml").write_text(re.sub("<!--.*-->", "", text))
    return scores


def test_the_grammar_learns_trees_and_both_tables_are_printed(analysed, tmp_path):
    model = tmp_path / "mine.npz"
    assert run("train", "pcfg:smoothing=0.01", analysed, "-o", model).returncode == 0
    shipped, own, source = rows(
        "evaluate", analysed, "-a", "pcfg", "-a", model, "--task", "trees", "-a", "default"
    )
    assert float(shipped["node"]) < float(own["node"]) < float(source["node"]) == 100
    assert "height" in run("evaluate", analysed, "-a", "pcfg").stdout


@pytest.mark.parametrize("learning", ["em", "gibbs"])
def test_the_grammar_learns_without_trees(learning):
    name = f"pcfg:learning={learning},iterations=2"
    model = rameau.train(name, "examples:all", jobs=0)
    assert model == rameau.train(name, "examples:all", jobs=0)
    assert rameau.tree(rameau.read("chorales:1"), model=model).is_nested


@pytest.mark.skipif(not find_spec("torch"), reason="only training needs PyTorch")
def test_training_the_network_learns_its_trees(analysed):
    model = rameau.train("default:networks=1,passes=40", analysed, task="trees", jobs=0)
    [row] = rameau.evaluate(analysed, models=[model], jobs=0)
    assert row["node"] > 80


@needs_scorers
@needs_data
def test_an_independent_scorer_agrees(tmp_path):
    scores = database(0, 20)
    for score in scores:
        shutil.copytree(score.parent, tmp_path / "truth" / score.parent.name)
    assert run("tree", *scores, "-f", "xml", "-o", tmp_path / "ours").returncode == 0
    scorer = [sys.executable, SCORERS / "score_trees.py", "truth", "ours"]
    printed = subprocess.check_output(scorer, cwd=tmp_path, text=True)
    [row] = rameau.evaluate(scores, analyzers=["default"], task="trees")
    for measure in "node", "span", "strict":
        theirs = float(re.search(rf"{measure} accuracy: (\d+\.\d)", printed)[1])
        assert row[measure] == pytest.approx(theirs, abs=0.11)
    assert row["span"] > 77


@needs_data
def test_the_grammar_reaches_the_papers_accuracy_on_unseen_melodies():
    [row] = rameau.evaluate(database(180, 240), analyzers=["pcfg"], train_on=database(0, 180))
    assert row["node"] > 42

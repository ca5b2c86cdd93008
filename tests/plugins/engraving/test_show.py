"""`rameau show`, drawn trees and reports, by what is in their files."""

import json
import re
from collections import Counter
from xml.etree.ElementTree import fromstring

import pytest

import rameau
from helpers import MUSIC21_CORPUS, ROOT, lilypond
from helpers import rameau as run_apart

from .in_process import run

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
HIT = 'color="#d1007a"'


def written(tmp_path, *arguments, suffix="html"):
    done = run(*arguments, "-o", tmp_path / f"out.{suffix}")
    assert done.returncode == 0, done.stderr
    return (tmp_path / f"out.{suffix}").read_text("utf-8")


def groups(svg, kind):
    return [node for node in fromstring(svg).iter() if node.get("class", "").split()[:1] == [kind]]


def drawn(svg):
    return Counter(node.get("class", "").split(" ")[0] for node in fromstring(svg).iter())


def test_a_chorale_has_every_note_and_label_on_two_staves(tmp_path):
    svg, piece = run_apart("show", "chorales:1", "-f", "svg").stdout, rameau.read("chorales:1")
    found = drawn(svg)
    assert found["note"] == sum(len(note.written) for note in piece.notes)
    assert found["staff"] == 2 * found["measure"] == 2 * len(piece.bars.bars)
    assert all(found[sign] for sign in ("beam", "tie", "fermata", "clef", "keySig", "meterSig"))
    shown = [label for label in groups(svg, "harm") if label.get("data-source") == "sheet"]
    assert [json.loads(label.get("data-readings"))[0][0] for label in shown] == [
        str(span.label) for span in rameau.find_sheet(piece).analysis.spans
    ]
    assert {label.get("data-source") for label in groups(svg, "harm")} == {"sheet", "default"}


def test_only_disagreements_are_coloured(tmp_path):
    score = lilypond(tmp_path, "e'4 f' d' e'", "c'4 c' b c'", "g4 a g g", "c4 f, g, c")
    score.with_suffix(".fun").write_text("C: I ii V I")
    labels = groups(written(tmp_path, "show", score, suffix="svg"), "harm")
    [coloured] = [label for label in labels if label.get("fill") != "black"]
    assert (coloured.get("data-source"), coloured.get("data-place")) == ("default", "bar 1, beat 2")


def test_an_excerpt_has_its_bars_and_opens_with_the_key(tmp_path):
    svg = written(tmp_path, "show", "chorales:2", "--bars", "5-8", "-a", "default", suffix="svg")
    labels = groups(svg, "harm")
    assert {re.search(r"\d+", label.get("data-place"))[0] for label in labels} == set("5678")
    assert re.search("[A-G]:", "".join(labels[0].itertext()).rpartition(" ")[2])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--bars", "90-99", "-o", "x.svg"], "it has bars 0 to"),
        (["--bars", "8-5", "-o", "x.svg"], "not a range of bars"),
        (["-o", "x.pdf"], "use html or svg"),
        ([], "add -o"),
    ],
)
def test_a_wrong_call_is_explained(tmp_path, options, said):
    done = run("show", "examples:hymn", *options, cwd=tmp_path)
    assert done.returncode and said in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "score", ["chopin/mazurka06-2.krn", "schumann_robert/dichterliebe_no2.xml", "bach/bwv1.6.mxl"]
)
def test_no_note_of_other_music_is_lost(tmp_path, score):
    heads = rameau.read(MUSIC21_CORPUS / score).notation.written
    found = drawn(written(tmp_path, "show", MUSIC21_CORPUS / score, suffix="svg"))
    assert found["note"] == sum(bool(head.pitch) for head in heads if not head.silent)


def test_words_stay_text_and_the_page_fetches_nothing(tmp_path):
    mischief = "&lt;/svg&gt;&lt;script&gt;alert(1)&lt;/script&gt;"
    text = (ROOT / "tests/plugins/readers/samples/song.musicxml").read_text("utf-8")
    text = re.sub("(<(work-title|movement-title|part-name)>)", rf"\1{mischief}", text)
    text = text.replace("</note>", f"<lyric><text>{mischief}</text></lyric></note>", 3)
    (tmp_path / "x.musicxml").write_text(text, "utf-8")
    for command in ["show"], ["tree"], ["query", "leaps", "--smallest", "1"]:
        page = written(tmp_path, *command, tmp_path / "x.musicxml")
        assert "<script>alert" not in page
        assert not re.search(r"""(src|href)=["'](?!#)|url\((?!#)""", page)
    svg = written(tmp_path, "show", tmp_path / "x.musicxml", suffix="svg")
    assert "".join(fromstring(svg).itertext()).count("<script>alert(1)") > 1


def test_a_tree_has_a_line_for_each_note_and_a_staff_for_each_level(tmp_path):
    svg = written(tmp_path, "tree", "examples:lament", suffix="svg")
    tree = rameau.tree(rameau.read("examples:lament"))
    [branches] = groups(svg, "tree")
    assert len(branches) == len(tree.melody.notes)
    assert drawn(svg)["staff"] == drawn(svg)["measure"] * (tree.levels + 1)
    assert drawn(svg)["note"] == sum(len(tree.reduction(n)) for n in range(tree.levels + 1))


@pytest.mark.parametrize(
    "command",
    [
        ["query", "parallel-fifths", "chorales:1-10"],
        ["query", "part-writing", "examples:exercise"],
        ["search", "ii65 V I", "chorales:1-5"],
        ["sql", "SELECT piece, measure, beat FROM chords WHERE numeral = 'IV'", "examples:all"],
    ],
    ids=lambda command: command[1][:15],
)
def test_a_report_engraves_each_hit_in_colour(tmp_path, command):
    page = written(tmp_path, *command)
    excerpts = re.findall(r"(?s)<article.*?</article>", page)
    assert len(excerpts) == len(json.loads(run(*command, "--format", "json").stdout)) > 0
    assert all(HIT in excerpt for excerpt in excerpts)
    assert "<table>" in page
    assert ('class="chart"' in page) == (command[0] != "sql")


def test_a_users_own_filter_gets_a_report_with_just_its_notes_coloured(tmp_path):
    (tmp_path / "last.py").write_text(
        "from collections.abc import Iterator\nfrom typing import NamedTuple\n"
        "class Hit(NamedTuple):\n    notes: tuple\n"
        "def last(piece) -> Iterator[Hit]:\n    yield Hit(piece.notes[-3:])\n"
    )
    assert written(tmp_path, "query", tmp_path / "last.py", "examples:hymn").count(HIT) == 3


def test_the_report_of_an_evaluation_shows_where_the_analyzer_is_wrong(tmp_path):
    page = written(tmp_path, "evaluate", "examples:all", "-a", "pardo")
    assert "Lines are 95% intervals" in page
    assert 'class="harm grave"' in page or 'class="harm slight"' in page


def test_each_student_gets_a_report_with_their_own_warnings(scores, tmp_path):
    lilypond(scores, "e'1 f' e'", "c1", name="unfinished")
    assert run_apart(
        "check", scores / "exercise.ly", scores / "unfinished.ly", "-o", tmp_path / "each"
    ).stderr
    pages = {path.stem: path.read_text("utf-8") for path in (tmp_path / "each").iterdir()}
    assert "stops early" in pages["unfinished"] and "unfinished" not in pages["exercise"]
    assert pages["exercise"].count("<li data-number") == 3


def test_a_long_tree_is_drawn_phrase_by_phrase(tmp_path):
    score = MUSIC21_CORPUS / "chopin/mazurka06-2.krn"
    lines = groups(written(tmp_path, "tree", score, suffix="svg"), "tree")
    assert sum(map(len, lines)) == len(rameau.tree(rameau.read(score)).melody.notes)
    assert max(map(len, lines)) <= 48

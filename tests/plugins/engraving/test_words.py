"""Lyrics, figured bass and chord symbols in SVG, LilyPond and MusicXML."""

import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

import rameau
from helpers import lilypond

from .in_process import run

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
SCORE = Path(__file__).with_name("lead_sheet.ly")
CONTINUO = """**kern\t**fb\t**kern
*clefF4\t*\t*clefG2
*M4/4\t*\t*M4/4
4C\t6 5\t1cc
4D\t_ 4\t.
2E\t6\t.
*-\t*-\t*-
"""


def write(target, *arguments):
    done = run(*arguments, "-o", target)
    assert done.returncode == 0, done.stderr
    return target


def shown(tmp_path, *arguments):
    return fromstring(write(tmp_path / "out.svg", "show", *arguments).read_text("utf-8"))


def groups(svg, kind):
    return [node for node in svg.iter() if node.get("class", "").split()[:1] == [kind]]


def texts(*nodes):
    return [text for node in nodes for text in node.findall("{*}text")]


def words(*nodes):
    return [text.text for text in texts(*nodes)]


@pytest.fixture(scope="module")
def svg(tmp_path_factory):
    return shown(tmp_path_factory.mktemp("words"), SCORE, "-a", "default", "-a", "pardo")


def test_symbols_figures_and_every_verse_are_drawn_as_text(svg):
    assert words(*groups(svg, "chord-symbol"))[:4] == ["Cmaj7", "F♯m7♭5/A", "B♭7♭9", "G7sus4"]
    stacks = groups(svg, "bass-figure")
    assert [" ".join(words(stack)) for stack in stacks[2:6]] == ["6 4+ 2", "7 ♯", "5", "6♭ ♮"]
    assert [len(stack.findall("{*}path")) for stack in stacks[2:6]] == [1, 0, 1, 0]
    syllables = groups(svg, "syl")
    assert words(*syllables)[:5] == ["1. Glo", "2. Through", "ri", "a,", "strengths"]
    assert "</text><b>&amp;" in words(*syllables)
    assert [bool(s.findall("{*}rect")) for s in syllables[:2]] == [True, False]


def test_no_two_texts_overlap(svg):
    kinds = "syl", "bass-figure", "chord-symbol", "harm"
    boxes = []
    for group in (group for kind in kinds for group in groups(svg, kind)):
        for text in texts(group):
            x, y, width, size = (float(text.get(n)) for n in ("x", "y", "textLength", "font-size"))
            boxes.append((group, x, x + width, y - 0.75 * size, y + 0.2 * size))
    assert len(boxes) > 60
    for (one, left, right, top, bottom), (other, *box) in combinations(boxes, 2):
        apart = right <= box[0] or box[1] <= left or bottom <= box[2] or box[3] <= top
        assert one is other or apart, words(one, other)


def test_an_excerpt_marks_the_words_that_it_cuts_and_the_symbol_in_force(tmp_path):
    (tmp_path / "x.abc").write_text('X:1\nM:2/4\nL:1/4\nK:C\n"C"CD|E"G"F|G2|\nw:Glo-ri-a De-o\n')
    excerpt = shown(tmp_path, tmp_path / "x.abc", "--bars", "2")
    assert words(*groups(excerpt, "syl")) == ["-a", "De-"]
    assert words(*groups(excerpt, "chord-symbol")) == ["(C)", "G"]


@pytest.mark.parametrize(("bass", "staves", "syllables"), [("A -- men", 2, 2), ("O Lord", 4, 8)])
def test_a_choir_is_on_two_staves_only_if_it_shares_its_words(tmp_path, bass, staves, syllables):
    score = lilypond(tmp_path, "a'2 g'", "f'2 e'", "c'2 c'", "f2 c")
    verses = dict.fromkeys(["Soprano", "Alto", "Tenor"], "A -- men") | {"Bass": bass}
    lyrics = (rf'\new Lyrics \lyricsto "{voice}" {{ {text} }}' for voice, text in verses.items())
    score.write_text(score.read_text().replace(">>", f"{' '.join(lyrics)} >>"))
    drawn = shown(tmp_path, score)
    assert (len(groups(drawn, "staff")), len(groups(drawn, "syl"))) == (staves, syllables)
    lowest_word = max(float(text.get("y")) for text in texts(*groups(drawn, "syl")))
    assert all(float(text.get("y")) > lowest_word for text in texts(*groups(drawn, "harm")))


def test_a_figure_is_continued_by_a_line(tmp_path):
    score = tmp_path / "x.krn"
    score.write_text(CONTINUO)
    continued = groups(shown(tmp_path, score), "bass-figure")[1]
    assert (words(continued), len(continued.findall("{*}path"))) == (["4"], 1)
    as_xml = write(tmp_path / "out.musicxml", "analyze", score)
    assert rameau.query("figures", as_xml).column("figure") == ["6 5", "_ 4", "6"]
    as_lilypond = write(tmp_path / "out.ly", "analyze", score)
    assert r"ExtendersOn <6 4\!>" in as_lilypond.read_text()
    assert rameau.query("figures", as_lilypond).column("figure") == ["6 5", "_ 4", "6"]


@pytest.mark.parametrize("suffix", ["ly", "musicxml"])
def test_they_read_back_the_same(tmp_path, suffix):
    written = write(tmp_path / f"out.{suffix}", "analyze", SCORE)
    for columns in "verse, word FROM lyrics", "figure FROM figures", "symbol FROM symbols":
        before, after = (rameau.sql(f"SELECT onset, {columns}", x).rows for x in (SCORE, written))
        assert after == before and len(before) > 8


@pytest.mark.skipif(not shutil.which("lilypond"), reason="LilyPond is not installed")
def test_lilypond_compiles_them_without_a_warning(tmp_path):
    command = ["lilypond", "-s", "-dno-print-pages", write(tmp_path / "out.ly", "analyze", SCORE)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_each_numeral_in_musicxml_stands_before_its_note(tmp_path):
    written = fromstring(write(tmp_path / "out.musicxml", "analyze", "examples:hymn").read_bytes())
    assert len(written.findall(".//direction")) > len(written.findall("part[1]/measure"))
    assert not written.findall(".//direction/offset")

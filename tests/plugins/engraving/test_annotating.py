"""Annotated LilyPond and MusicXML hold the same notes, and other programs open them."""

import re
import shutil
import subprocess
import zipfile
from xml.etree.ElementTree import fromstring, tostring

import music21
import pytest

import rameau
from helpers import CASES, MUSIC21_CORPUS, ROOT, lilypond, written_rows

from .in_process import run

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
SCORES = {
    "hymn": "examples:hymn",
    "minuet": "examples:minuet",
    "split bar": "chorales:1",
    "song": ROOT / "tests/plugins/readers/samples/song.krn",
    "splits": CASES / "kern-nested-splits/input.krn",
    "septuplet": CASES / "xml-rounded-septuplet/input.musicxml",
    "tie across staves": CASES / "xml-tie-across-staves/input.musicxml",
    "transposing": CASES / "xml-transposing-parts/input.musicxml",
    "mazurka": MUSIC21_CORPUS / "chopin/mazurka06-2.krn",
}
each_score = pytest.mark.parametrize("score", SCORES.values(), ids=SCORES)
MISCHIEF = r"""\" } #(system \"touch run\") <b>&amp; \\"""


def annotate(score, target, *options):
    done = run("analyze", score, "-o", target, *options)
    assert done.returncode == 0, done.stderr
    return target


def sounding(piece):
    return sorted((note.onset, note.duration, note.pitch.name) for note in piece.notes)


def places(piece):
    return [(bar.number, beat) for bar, beat in map(piece.position, piece.segments)]


def compile_with_lilypond(path):
    command = ["lilypond", "-dno-print-pages", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stderr


@each_score
@pytest.mark.parametrize("suffix", ["ly", "musicxml"])
def test_it_reads_back_to_the_same_notes_and_bars(tmp_path, score, suffix):
    before, after = map(rameau.read, [score, annotate(score, tmp_path / f"out.{suffix}")])
    assert sounding(after) == sounding(before)
    assert places(after) == places(before)


@pytest.mark.skipif(not shutil.which("lilypond"), reason="LilyPond is not installed")
@pytest.mark.parametrize("name", ["split bar", "minuet", "transposing", "mazurka"])
def test_lilypond_compiles_it(tmp_path, name):
    said = compile_with_lilypond(annotate(SCORES[name], tmp_path / "out.ly"))
    assert not re.search("barcheck|error|unterminated", said), said


@pytest.mark.parametrize("score", ["examples:hymn", "chorales:1", SCORES["mazurka"]])
def test_music21_reads_the_notes_and_the_numerals(tmp_path, score):
    path = annotate(score, tmp_path / "out.musicxml", "-a", "default")
    theirs = music21.converter.parseFile(path, forceSource=True).flatten()
    labels = theirs.getElementsByClass(music21.expressions.TextExpression)
    notes = [n for n in theirs.notes if n.quarterLength]
    found = [(n.offset, n.quarterLength, p.nameWithOctave) for n in notes for p in n.pitches]
    own = written_rows(rameau.read(path).notation)
    assert sorted((*times, name.replace("-", "b")) for *times, name in found) == own
    piece = rameau.read(score)
    starts = {span.start / piece.bars.resolution for span in rameau.analyze(piece).spans}
    assert starts <= {label.offset for label in labels}
    assert labels[0].content == str(rameau.analyze(piece).spans[0].label)


def test_a_users_musicxml_keeps_all_but_gains_the_numerals_once(tmp_path):
    score = MUSIC21_CORPUS / "schumann_robert/dichterliebe_no2.xml"
    once = annotate(score, tmp_path / "once.musicxml")
    twice = annotate(once, tmp_path / "twice.musicxml")
    assert once.read_text("utf-8").count("rameau-") > 20
    assert twice.read_text("utf-8") == once.read_text("utf-8")
    without = re.sub(r'<direction id="rameau-.*?</direction>', "", once.read_text("utf-8"))
    original = fromstring(score.read_bytes())
    original.set("version", "3.1")
    assert tostring(fromstring(without)) == tostring(original)


def test_a_compressed_score_keeps_its_parts_and_lyrics(tmp_path):
    score = MUSIC21_CORPUS / "bach/bwv269.mxl"
    with zipfile.ZipFile(score) as archive:
        own = archive.read("bwv269.xml").decode()
    written = annotate(score, tmp_path / "out.musicxml").read_text("utf-8")
    for tag in "<lyric", "<part-name", "<note":
        assert written.count(tag) == own.count(tag) > 0


@pytest.mark.parametrize("suffix", ["ly", "musicxml"])
def test_a_title_stays_text(tmp_path, suffix):
    score = lilypond(tmp_path, "e'1", "c1")
    score.write_text(f'\\header {{ title = "{MISCHIEF}" }}\n{score.read_text()}')
    written = annotate(score, tmp_path / f"out.{suffix}")
    assert rameau.read(written).title == rameau.read(score).title
    assert "#(system" in rameau.read(score).title


def test_it_never_replaces_a_score(scores):
    before = (scores / "hymn.ly").read_bytes()
    assert run("analyze", scores / "hymn.ly", "-f", "ly", "-o", scores).returncode == 1
    assert (scores / "hymn.ly").read_bytes() == before


@pytest.mark.parametrize(("old", "new"), [("3.0", "3.1"), ("1.1", "3.1"), ("4.0", "4.0")])
def test_a_users_musicxml_declares_a_version_that_allows_the_labels(tmp_path, old, new):
    text = (CASES / "xml-written-id-in-old-version" / "input.musicxml").read_text()
    doctype = (
        f'<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML {old} Partwise//EN" "x">'
    )
    source, target = tmp_path / "old.musicxml", tmp_path / "new.musicxml"
    source.write_text(
        text.replace('<score-partwise version="3.0"', f'{doctype}<score-partwise version="{old}"')
    )
    assert run("analyze", source, "-a", "pardo", "-o", target).returncode == 0
    written = target.read_text()
    assert f'<score-partwise version="{new}">' in written
    assert f"MusicXML {new} Partwise" in written
    assert 'id="rameau-1"' in written

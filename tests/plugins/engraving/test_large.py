"""Long scores, endless bars and the limits of the engraver."""

import re
from collections import Counter
from xml.etree.ElementTree import fromstring

import pytest

import rameau
from helpers import CASES, MUSIC21_CORPUS, lilypond
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.svg import groups_of

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
SLOW = CASES / "slow-inputs"


def engraved(score, **options):
    return list(EngravedScore(rameau.AnalysedPiece(rameau.read(score), {})).pages(**options))


def groups(pages, kind):
    return [group for page in pages for group in groups_of(page, kind)]


def signs(parent, kind):
    return [use for group in groups_of(parent, kind) for use in group.iter("use")]


def x_of(use):
    return float(re.search(r"-?[\d.]+", use.get("transform"))[0])


@pytest.mark.parametrize(
    ("voices", "heads"),
    [
        ((r"\repeat unfold 60 { c''8 d'' }", r"\repeat unfold 30 { <c e>4 g }"), 210),
        ((r"\repeat unfold 450 { c''8 d'' }", r"\repeat unfold 225 c2"), 1125),
    ],
    ids=["short", "long"],
)
def test_an_endless_bar_is_broken_into_lines(tmp_path, voices, heads):
    lines = groups(engraved(lilypond(tmp_path, *voices, opening=r"\cadenzaOn")), "system")
    assert len(lines) > 2
    assert sum(len(signs(line, "notehead")) for line in lines) == heads
    assert all(x_of(head) < 22_000 for line in lines for head in signs(line, "notehead"))
    assert sum(len(list(group.iter("path"))) > 0 for group in groups(lines[:-1], "barLine")) == 0


def test_a_very_long_note_is_tied_over_many_lines(tmp_path):
    lines = groups(engraved(lilypond(tmp_path, "c''1*150", "c1*150")), "system")
    assert len(lines) > 2 and all(groups_of(line, "tie") for line in lines)


def test_an_accidental_holds_through_an_endless_bar(tmp_path):
    score = lilypond(tmp_path, r"\cadenzaOn fis'4 \repeat unfold 120 g' f'")
    assert sum(len(signs(page, "accid")) for page in engraved(score)) == 2


def test_an_excerpt_of_an_endless_bar_has_only_the_notes_near_it(tmp_path):
    score = lilypond(tmp_path, r"\cadenzaOn \repeat unfold 200 c'4 \repeat unfold 200 c''")
    row = rameau.query("leaps", score, places=True)[0]
    html = rameau.show(row)._repr_html_()
    assert html.count("#d1007a") and html.count('class="notehead"') < 50


def test_a_long_score_has_all_its_signs_once_and_lines_that_fit(tmp_path):
    score = MUSIC21_CORPUS / "joplin/maple_leaf_rag.mxl"
    piece = rameau.read(score)
    rameau.show(score).save(tmp_path / "rag.svg")
    svg = fromstring(re.sub(r' xmlns="[^"]*"', "", (tmp_path / "rag.svg").read_text("utf-8")))
    found = Counter(group.get("class", "").split(" ")[0] for group in svg.iter("g"))
    assert len(svg.findall("svg")) > 1
    assert found["note"] == sum(bool(head.pitch) for head in piece.notation.written)
    assert found["measure"] == len(piece.bars)
    assert found["harm"] >= len(rameau.analyze(piece).spans)
    assert len(signs(svg, "meterSig")) == 2 * 2  # Two figures on each staff.
    for line in groups_of(svg, "system")[:-1]:
        assert 18_000 < max(map(x_of, signs(line, "notehead"))) < 20_600


@pytest.mark.parametrize(
    ("music", "said"),
    [
        (SLOW / "chord250.ly", "bar 1 of x has 250 notes in one chord, and at most 50 can"),
        (SLOW / "tiny.ly", "bar 1 of x has 997,210,243 divisions of a quarter note"),
        (SLOW / "unison500.ly", "x has 500 staves, and at most 100 can"),
        (r"{ c1 \grace { \repeat unfold 501 d16 } c1 }", "bar 2 of x has 501 grace notes in a row"),
        (r"\new Staff << " + r" \\ ".join(["{ c1 }"] * 101) + " >>", "101 voices on one staff"),
    ],
    ids=["chord", "rhythm", "staves", "grace notes", "voices"],
)
def test_a_limit_is_named_with_its_bar(tmp_path, music, said):
    (tmp_path / "x.ly").write_text(music if isinstance(music, str) else music.read_text())
    with pytest.raises(rameau.RameauError, match=said):
        engraved(tmp_path / "x.ly")


def test_other_bars_of_a_piece_that_passes_a_limit_are_shown(tmp_path):
    score = lilypond(tmp_path, r"\grace { \repeat unfold 501 d'16 } e'1 f' g' a'", "c1 d e f")
    assert groups(engraved(score, bars=range(3, 4)), "note")

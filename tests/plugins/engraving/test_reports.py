"""A report says how it was made, and leads from each count to its examples."""

import re

import pytest
from bs4 import BeautifulSoup

import rameau
from helpers import lilypond
from helpers import rameau as run
from rameau.commands import Question, Request
from rameau_plugins.engraving import excerpts
from rameau_plugins.engraving.reports import html_report

pytestmark = [
    pytest.mark.filterwarnings("ignore::rameau.RameauWarning"),
]


def parsed(report):
    return BeautifulSoup(html_report(report), "html.parser")


def facts(page):
    return {term.text: term.find_next("dd").text for term in page.select(".asked dt")}


def examples(page):
    """Each row of the result, with the text of the excerpts that it links to."""
    found = []
    for row in page.select_one(".rows").select("tbody tr"):
        target = row.a and page.find(id=row.a["href"][1:]).find_next("div")
        articles = target.select("article") if target else []
        found.append(([cell.text for cell in row.select("td")[1:]], articles))
    return found


@pytest.fixture
def few_excerpts(monkeypatch):
    monkeypatch.setattr(excerpts, "MAX_EXCERPTS", 6)


def test_a_report_states_its_question_pieces_caveats_and_versions(few_excerpts):
    question = Question.named("cadences", {"fermatas": True}, "mode = 'minor'", by="mode")
    page = parsed(Request(["examples:all"], jobs=0).report(question))
    stated = facts(page)
    assert stated["Filter"] == "mode = 'minor'" and stated["Options"] == "fermatas: true"
    assert stated["Pieces grouped by"] == "mode" and "labels from sheet (4)" in stated["Rests on"]
    assert "too small to judge" in page.select_one(".warnings").text
    origin = page.find(id="origin").text
    assert "examples:lament" in origin and re.search(r"Rameau \d.*, on 20\d\d-", origin)


def test_an_exports_report_has_the_same_checksums_and_names_its_places(tmp_path, few_excerpts):
    question, export = Question.named("cadences", count_by="type"), tmp_path / "x.duckdb"
    rameau.export(export, "examples:hymn", tables=["cadences"], jobs=0)
    fresh, stored = (
        parsed(r.report(question)) for r in (Request(["examples:hymn"], jobs=0), Request(db=export))
    )
    checksums = [
        re.findall(r"[0-9a-f]{32}", page.find(id="origin").get_text(" "))
        for page in (fresh, stored)
    ]
    assert checksums[0] == checksums[1] != []
    assert all(articles for _, articles in examples(stored)) and not stored.select("article svg")


def test_the_command_is_as_typed_and_no_other_path_is_given(scores):
    (scores / "hymn.rntxt").write_text("m1 C: I b9 nonsense")
    sql = "SELECT key, count(*) FROM chords WHERE numeral != '<script>' GROUP BY ALL"
    run("sql", sql, "hymn.ly", "-j", "0", "-o", "x.html", cwd=scores)
    text = (scores / "x.html").read_text("utf-8")
    page = BeautifulSoup(text, "html.parser")
    assert [pre.text for pre in page.select("pre")] == [
        sql,
        f'rameau sql "{sql}" hymn.ly -j 0 -o x.html',
    ]
    assert "hymn" in page.select_one(".warnings").text
    assert scores.parent.name not in text and len(page.select("script")) == 1


def test_a_search_and_a_check_state_their_own_questions(few_excerpts):
    page = parsed(rameau.search("V I", "examples:all", mode="minor", jobs=0).report)
    assert (facts(page)["Pattern"], facts(page)["Options"]) == ("V I", "mode: minor")
    assert not page.select("pre") and "examples:hymn" in page.find(id="origin").text
    page = parsed(rameau.check("examples:exercise", only="parallel-fifths", jobs=0).report)
    assert facts(page)["Rules"] == "parallel-fifths" and not page.select("pre")


def test_an_evaluation_keeps_its_warning_about_training(tmp_path):
    run("evaluate", "chorales:6", "-a", "default", "-j", "0", "-o", tmp_path / "x.html")
    page = BeautifulSoup((tmp_path / "x.html").read_text("utf-8"), "html.parser")
    assert "trained on the music of 1" in page.select_one(".warnings").text
    assert "metric: modern" in facts(page)["Options"]


@pytest.mark.parametrize(
    "question",
    [
        Question.named("cadences", count_by="type"),
        Question.named("cadences", by="mode"),
        Question.named("chord-frequencies", where="chord IN ('V', 'I')"),
    ],
    ids=["counted", "compared", "summary"],
)
def test_each_count_leads_to_its_own_examples(question, few_excerpts):
    report = Request(["examples:hymn", "examples:lament"], jobs=0).report(question)
    chart = report.table.chart
    for row, (_, articles) in zip(report.table, examples(parsed(report)), strict=True):
        assert bool(articles) == (row[chart.amount] > 0)
        for article in articles:
            stated = {f.text.split()[0]: f.b.text for f in article.select(".fact")}
            assert all(stated[column] == str(row[column]) for column in chart.labels)
            assert article.svg


def test_a_group_has_the_places_of_its_pieces_whatever_their_own_mode():
    report = Request(["chorales:8"], jobs=0).report(Question.named("cadences", by="mode"))
    assert len(set(report.places().column("mode"))) == 2
    sections = excerpts.counted_places(report.table, report.places())
    assert [len(section.places) for section in sections] == report.table.column("count")


def test_rows_beyond_the_limit_are_said_to_have_no_example(few_excerpts):
    report = Request(["examples:hymn"], jobs=0).report(Question.named("progressions"))
    page = parsed(report)
    assert [len(articles) for _, articles in examples(page)][:7] == [1] * 6 + [0]
    assert f"the {len(report.table) - 6} rarest rows have none" in page.text


@pytest.mark.parametrize("voice", ["Soprano", "Alto"])
def test_a_coloured_note_in_unison_is_drawn_last(tmp_path, voice):
    score = lilypond(tmp_path, "g'4 a' b'2", "g'4 f' d'2", "c'4 c' b2", "c4 f g2")
    sql = f"SELECT piece, measure, note FROM notes WHERE onset = 0 AND voice = '{voice}'"
    page = parsed(Request([score], jobs=0).report(sql))
    head = page.select_one('g.note[color="#d1007a"] .notehead use')
    same_place = page.select_one("article").find_all("use", transform=head["transform"])
    colour = same_place[-1].find_parent(fill=True)["fill"]
    assert len(same_place) > 1 and colour == "#d1007a"

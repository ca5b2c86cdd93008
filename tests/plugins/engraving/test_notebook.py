"""`rameau.search`, `check` and `show`, and values that show themselves."""

import inspect
import json
import pickle
import re
from dataclasses import replace

import pytest

import rameau
from helpers import lilypond, rows
from rameau.base.lazy import resolved
from rameau.commands import registry

HYMN = "examples:hymn"
COLOUR = "#d1007a"


@pytest.mark.parametrize("name", ["search", "check", "show"])
def test_a_function_has_the_options_of_its_command(name):
    command = inspect.signature(resolved(registry().get(rameau.Command, name).item.run)).parameters
    function = inspect.signature(getattr(rameau, name)).parameters
    assert set(command) - {"format", "output", "force", "scores"} <= set(function)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (["search", "V I", HYMN], {"count_by": "key"}),
        (["check", "examples:exercise"], {"skip": "spacing"}),
    ],
)
def test_a_function_answers_as_its_command(arguments, options):
    table = getattr(rameau, arguments[0])(*arguments[1:], **options)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    as_text = [{name: rameau.cell_text(value) for name, value in row.items()} for row in table]
    assert as_text and as_text == rows(*arguments, *flags)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: rameau.search("V I", HYMN, all_notes=True), "all_notes= is for lines"),
        (lambda: rameau.search("G: V I", HYMN), "where=\"key = 'C'\""),
        (lambda: rameau.show(HYMN, bars="x"), 'bars="5-8"'),
        (lambda: rameau.evaluate(HYMN, by="height"), 'task="trees"'),
    ],
)
def test_an_error_names_keywords(call, said):
    with pytest.raises(rameau.UsageError) as raised:
        call()
    assert said in str(raised.value) and "--" not in str(raised.value)


def test_a_warning_points_to_the_callers_line():
    with pytest.warns(rameau.RameauWarning) as caught:
        rameau.read_all(HYMN, "missing.ly")
    assert caught[0].filename == __file__


def test_a_piece_shows_itself_safely_and_with_no_analysis():
    piece = replace(rameau.read(HYMN), title="<script>alert(1)</script>")
    first, second = piece._repr_html_(), piece._repr_html_()
    assert "<svg" in first and "<script" not in first and "&lt;script&gt;" in first
    assert 'class="harm' not in first and "layers" not in piece.memo
    ids = [re.findall(r' id="([^"]+)"', html) for html in (first, second)]
    assert len({*ids[0], *ids[1]}) == 2 * len(ids[0])
    assert set(re.findall(r'href="#([^"]+)"', first)) <= set(ids[0])
    for style in re.findall(r"<style[^>]*>(.*?)</style>", first):
        assert set(re.findall(r"(?:^|[},] ?)#?([^ {]+) ", style)) <= set(ids[0])
    assert 'class="harm' in rameau.find_sheet(rameau.read(HYMN)).analysis._repr_html_()


def test_a_long_piece_shows_its_first_bars(tmp_path):
    piece = rameau.read(lilypond(tmp_path, "c'1~ " * 59 + "c'1"))
    html = piece._repr_html_()
    assert "The first 24 of 60 bars" in html and html.count('class="measure"') == 24
    assert rameau.show(piece, analyzers=[])._repr_html_().count('class="measure"') == 60


def test_a_hit_is_a_dictionary_that_shows_its_notes():
    piece = rameau.read(HYMN).transposed(rameau.Interval.parse("M2"))
    hits = rameau.search("V I", piece)
    hit = hits[-1]
    assert hit["key"] == "D" and json.loads(json.dumps(hit)) == hit == list(hits)[-1]
    for html in hit._repr_html_(), rameau.show(hit)._repr_html_(), rameau.show(hits)._repr_html_():
        assert COLOUR in html and f"bar {hit['measure']}," in html
    assert hits[[len(hits) - 1]].rows == hits[-1:].rows == hits.rows[-1:]
    assert pickle.loads(pickle.dumps(hits)) == hits
    assert type(pickle.loads(pickle.dumps(hit))) is dict
    with pytest.raises(rameau.UsageError, match=r"table\[0\]"):
        rameau.show(dict(hit))


def test_a_count_leads_to_its_own_examples():
    counts = rameau.query("cadences", HYMN, count_by="type")
    for row in counts:
        assert f"The first of {row['count']}" in row._repr_html_()
    assert rameau.sql("SELECT 1 AS one", HYMN)[0]._repr_html_() is None


def test_a_hit_is_not_shown_in_a_file_that_has_changed(tmp_path):
    path = lilypond(tmp_path, "c'1")
    [row] = rameau.sql("SELECT piece, measure FROM notes", path)
    lilypond(tmp_path, "d'1 e'1")
    with pytest.raises(rameau.RameauError, match="has changed"):
        rameau.show(row)


def test_saving_follows_the_rules_of_output(tmp_path):
    shown = rameau.show(HYMN, analyzers="sheet", bars=(1, 2))
    for name in "x.html", "x.svg", "x.svg":
        shown.save(tmp_path / name)
        assert 'class="harm' in (tmp_path / name).read_text("utf-8")
    (tmp_path / "mine.html").write_text("<p>mine</p>")
    with pytest.raises(rameau.RameauError, match="force=True"):
        shown.save(tmp_path / "mine.html")
    shown.save(tmp_path / "mine.html", force=True)
    with pytest.raises(rameau.UsageError, match="cannot be shown"):
        shown.save(tmp_path / "x.ly")
    rameau.show(rameau.search("V I", HYMN), output=tmp_path / "report.html")
    assert COLOUR in (tmp_path / "report.html").read_text("utf-8")

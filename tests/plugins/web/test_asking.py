"""Questions on the page: their rows, filters, examples and downloads."""

import csv
import html
import io
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from helpers import EXAMPLES
from rameau import Query
from rameau.commands import registry

SCORES = "chorales:1-3"


def table(server, **arguments):
    status, text = server.get("/ask", format="csv", **arguments)
    assert status == 200, text
    return list(csv.DictReader(io.StringIO(text)))


def test_a_count_leads_to_its_examples_and_downloads(page, server, download, rows, terminal):
    page.goto(f"{server.address}/ask?scores={SCORES}")
    page.get_by_label("Question").select_option("chord-frequencies")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator("#answer h2")).to_have_text(f"Chord frequencies in {SCORES}")
    page.get_by_text("Filter, count or compare").click()
    page.get_by_label("Column").select_option("mode")
    page.locator("[data-column=mode]").select_option(label="minor")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".chips")).to_contain_text("mode = 'minor'")
    asked = "query", "chord-frequencies", SCORES, "--where", "mode = 'minor'"
    first = rows(*asked)[0]
    page.locator(".chart [data-row='0']").click()
    expect(page.locator("#position")).to_have_text(f"1 of {first['chords']}")
    page.get_by_label("Next example").click()
    expect(page.locator("#position")).to_contain_text("2 of")
    page.reload()
    expect(page.locator("#position")).to_contain_text("2 of")
    expect(page.locator("#example h3")).to_contain_text(f"minor, {first['chord']}")
    expect(page.locator("#example .note[color]").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#example")).to_be_hidden()
    saved = download(page.get_by_role("link", name="all rows"))
    assert saved.read_text("utf-8") == terminal(*asked)
    assert download(page.get_by_role("link", name="PDF")).read_bytes().startswith(b"%PDF")


def test_the_keyboard_searches_and_steps_through_the_hits(tab, server, press):
    tab.goto(f"{server.address}/ask?scores={SCORES}")
    press(tab.get_by_role("link", name="Search"))
    press(tab.get_by_label("Pattern"), None)
    tab.keyboard.type("V7 I\n")
    press(tab.locator("#answer tbody button").first)
    expect(tab.locator("#position")).to_contain_text("1 of")
    tab.keyboard.press("ArrowRight")
    second = table(server, search="V7 I", scores=SCORES)[1]
    expect(tab.locator("#example h3")).to_contain_text(
        f"{second['piece']}, bar {second['measure']}"
    )
    press(tab.get_by_role("link", name="Open the whole score"))
    expect(tab.locator("#label")).to_contain_text("V7")


def test_an_answer_never_stands_under_another_question(tab, server):
    tab.goto(f"{server.address}/ask?query=cadences&scores={SCORES}")
    expect(tab.locator("#answer h2")).to_be_visible()
    tab.get_by_label("Question").select_option("progressions")
    expect(tab.locator("#answer")).to_be_hidden()
    tab.get_by_label("length").fill("3")
    tab.reload()
    expect(tab.get_by_label("length")).to_have_value("3")
    expect(tab.locator("#answer")).to_be_hidden()
    tab.get_by_role("button", name="Ask", exact=True).click()
    expect(tab.locator("#basis")).to_contain_text("length: 3")
    tab.go_back()
    expect(tab.locator("#answer h2")).to_contain_text("Cadences")
    expect(tab.get_by_label("Question")).to_have_value("cadences")


def test_long_work_shows_its_progress_and_can_be_cancelled(tab, start_server, tmp_path):
    cold = start_server("--jobs", "1", cache=tmp_path)
    tab.goto(f"{cold.address}/ask?query=cadences&scores=palestrina:all")
    with tab.expect_request("**/progress?*") as polled:
        expect(tab.locator(".working")).to_contain_text(re.compile(r"scores: [1-9]\d* of 1\d{3}"))
    tab.get_by_role("button", name="Cancel").click()
    expect(tab.get_by_role("alert")).to_contain_text("Cancelled")
    has_ended = "async (url) => (await (await fetch(url)).text()).trim() === '{}'"
    assert any(tab.evaluate(has_ended, polled.value.url) for _ in range(5000))
    assert table(cold, sql="SELECT piece FROM pieces", scores="chorales:1")


def test_the_rows_of_every_query_are_the_command_lines(server, terminal):
    scores, filled = ["chorales:3", "examples:exercise"], 0
    for name in (query.item.name for query in registry().all(Query)):
        printed = terminal("query", name, *scores)
        assert server.get("/ask", query=name, scores=scores, format="csv") == (200, printed), name
        filled += printed.count("\n") > 1
    assert filled > 30


@pytest.mark.parametrize(
    ("arguments", "command"),
    [
        ({"query": "leaps", "by": "mode"}, ["query", "leaps", "--by", "mode"]),
        (
            {"query": "progressions", "length": "3", "count_by": "piece"},
            ["query", "progressions", "--length", "3", "--count-by", "piece"],
        ),
        (
            {"search": "3 2 1", "places": "yes", "all_notes": "yes", "where": "measure > 4"},
            ["search", "3 2 1", "--places", "--all-notes", "--where", "measure > 4"],
        ),
        ({"sql": "FROM notes", "source": "default"}, ["sql", "FROM notes", "--source", "default"]),
    ],
    ids=lambda value: next(iter(value)),
)
def test_options_are_the_command_lines(server, arguments, command, rows):
    scores = "chorales:1-6"
    assert table(server, scores=scores, **arguments) == rows(*command, scores) != []


def test_what_the_command_line_has_answered_is_not_worked_out_again(server, rows):
    asked = rows("query", "doublings", "chorales:40-41")
    [store] = Path(server.env["RAMEAU_CACHE"]).glob("*.duckdb")
    written = store.stat().st_mtime_ns
    assert table(server, query="doublings", scores="chorales:40-41") == asked
    assert store.stat().st_mtime_ns == written


def test_filters_may_be_typed_loosely(server):
    def kept(where):
        return table(server, query="cadences", scores=SCORES, where=where)

    assert kept("minor") == kept("mode = minor") == kept("mode = 'Minor'") == kept("mode = 'minor'")
    assert {row["mode"] for row in kept("minor")} == {"minor"}
    assert {row["type"] for row in kept("Perfect authentic and key = G")} == {"perfect authentic"}
    assert kept("key = 'g'") == []  # G minor is not G major.
    counts = table(server, sql="FROM chords", scores=SCORES, where="minor", count_by="mode")
    assert [row["mode"] for row in counts] == ["minor"]


def test_a_second_value_of_a_column_is_an_alternative(server):
    asked = {"query": "cadences", "scores": SCORES, "where": "type = 'half' AND mode = 'major'"}
    offered = html.unescape(server.get("/ask/choices", **asked)[1])
    assert "value=\"type = 'half' AND mode IN ('major', 'minor')\">minor<" in offered


def test_pieces_are_compared_by_a_dropped_table(server):
    files = {path.name: path.read_bytes() for path in EXAMPLES.glob("*.ly")}
    server.add(files | {"about.csv": b"piece,kind\nhymn,sung\nlament,sung\nminuet,played\n"})
    found = table(server, query="leaps", scores="mine", by="kind", metadata="about.csv")
    assert {row["kind"] for row in found} == {"sung", "played"}


def test_the_figure_and_the_file_of_a_long_answer_have_all_its_rows(server):
    asked = {"scores": SCORES, "query": "harmonic-intervals", "places": "yes"}
    text = server.get("/ask/answer", **asked)[1]
    total = re.search(r"The first 1,000 of ([\d,]+) rows", text)[1]
    drawn = re.findall(r"font-size: 7px[^>]*>([\d,]+)</text>", text)
    assert f"{sum(int(n.replace(',', '')) for n in drawn):,}" == total
    assert f"{len(table(server, **asked)):,}" == total


def test_a_report_has_its_question_and_its_excerpts(server):
    status, text = server.get("/ask", search="ii65 V I", scores=SCORES, format="html")
    assert status == 200 and "Search: ii65 V I" in text and SCORES in text
    assert text.count("<article") == len(table(server, search="ii65 V I", scores=SCORES)) > 0


def test_two_tabs_can_ask_at_once(server):
    questions = [{"query": name, "scores": "chorales:50-52"} for name in ("leaps", "cadences")]
    with ThreadPoolExecutor() as pool:
        together = list(pool.map(lambda asked: table(server, **asked), questions))
    assert together == [table(server, **asked) for asked in questions]

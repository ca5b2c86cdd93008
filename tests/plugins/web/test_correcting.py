"""Correcting an analysis in the score, and what questions and downloads then say of it."""

import csv
import io
import json

import pytest
from playwright.sync_api import expect

import rameau
from helpers import EXAMPLES

PIECE = "chorales:130"
CHORDS = "SELECT key, numeral, source FROM chords"


def asked(server, sql, scores=PIECE):
    text = server.get("/ask", sql=sql, scores=scores, format="csv")[1]
    return [tuple(row) for row in csv.reader(io.StringIO(text))][1:]


def correct(server, action, at=0, piece=PIECE, **fields):
    change = {"piece": piece, "action": action, "at": at, "first": 0, "stop": 1}
    status, text = server.post("/score/correct", **change, **fields)
    assert status == 200, text
    return json.loads(text)


def test_a_correction_is_the_pieces_sheet(page, server, download):
    before = asked(server, CHORDS)
    spans = rameau.analyze(rameau.read(PIECE)).spans
    index, other = next(
        (n, s.label.runners_up[0]) for n, s in enumerate(spans) if s.label.runners_up
    )
    page.goto(f"{server.address}/score?piece={PIECE}")
    page.locator(f".harm[data-start='{spans[index].start}']").click()
    page.locator(".readings button").nth(1).click()
    expect(page.locator("#label")).to_have_text(str(other))
    page.reload()
    expect(page.locator("#label")).to_have_text(str(other))
    expect(page.locator("#status")).to_contain_text("Partly checked: 1 of")
    expect(page.locator(".harm.checked.chosen")).to_have_count(1)
    page.get_by_label("Another numeral").fill("V⁶₅/x")
    page.get_by_role("button", name="Set", exact=True).click()
    expect(page.locator("#chord").get_by_role("alert")).to_contain_text("is not a numeral")
    expect(page.get_by_label("Another numeral")).to_have_value("V⁶₅/x")
    page.get_by_label("Another numeral").fill("D: vii°7")
    page.get_by_role("button", name="Set", exact=True).click()
    expect(page.locator("#label")).to_have_text("D: viio7")
    expect(page.locator("#about[aria-busy]")).to_have_count(0)
    assert asked(server, CHORDS)[index] == ("D", "viio7", "partly checked")

    page.keyboard.press("Escape")
    for name in "RomanText", "DCML table":
        page.get_by_text("Download", exact=True).click()
        saved = download(page.get_by_role("link", name=name).first)
        analysis = rameau.read_sheet(saved, rameau.read(PIECE)).analysis
        assert (analysis.source, str(analysis.spans[index].label)) == ("partly checked", "D: viio7")
        assert saved.name.startswith("chorales-130-partly-checked.")
    checked = [
        row["checked"] for row in csv.DictReader(io.StringIO(saved.read_text()), delimiter="\t")
    ]
    assert checked.count("1") == 1 and checked[index] == "1"

    for status in "Partly checked", "nobody has checked":
        with page.expect_navigation():
            page.get_by_role("button", name="Undo").click()
        expect(page.locator("#status")).to_contain_text(status)
    assert asked(server, CHORDS) == before


def test_the_keyboard_alone_corrects(tab, server, press):
    piece = "palestrina:Agnus"
    tab.goto(f"{server.address}/score?piece={piece}")
    press(tab.get_by_role("button", name="Correct the analysis"))
    expect(tab.locator("#label")).to_be_visible()
    for key in "ArrowRight", "c", "c":
        tab.keyboard.press(key)
    expect(tab.locator("#status")).to_contain_text("2 of")
    at = tab.locator("#chord .chord").get_attribute("data-at")
    tab.keyboard.press("n")
    expect(tab.locator("#chord .chord")).not_to_have_attribute("data-at", at)
    expect(tab.locator("#chord .tag")).to_have_text("doubtful")
    tab.keyboard.press("t")
    tab.keyboard.type("Bb: IV6\n")
    expect(tab.locator("#label")).to_have_text("Bb: IV6")
    press(tab.get_by_label("Key", exact=True), "E")
    press(tab.get_by_role("button", name="Key from here on"))
    expect(tab.locator("#label")).to_have_text("Eb: I6")
    tab.keyboard.press("u")
    expect(tab.locator("#label")).to_have_text("Bb: IV6")
    tab.keyboard.press("r")
    expect(tab.locator("#label")).to_have_text("Eb: I6")
    tab.keyboard.press("Escape")
    expect(tab.locator("#chord")).to_be_hidden()


@pytest.mark.parametrize(("early", "late"), [("G: vi", "io6\n"), ("G: viio6\n", "")])
def test_a_numeral_typed_before_the_next_panel_arrives_is_for_that_chord(tab, server, early, late):
    before, held = asked(server, CHORDS), []
    tab.goto(f"{server.address}/score?piece={PIECE}&at=0")
    expect(tab.locator("#label")).to_be_visible()
    tab.route("**/score/chord?*", lambda route: held.append(route))
    with tab.expect_request("**/score/chord?*"):
        tab.keyboard.press("ArrowRight")
    tab.keyboard.type(f"t{early}")
    held.pop().continue_()
    expect(tab.locator("#chord .chord")).not_to_have_attribute("data-at", "0")
    tab.keyboard.type(late)
    expect(tab.locator("#label")).to_have_text("G: viio6")
    expect(tab.get_by_label("Another numeral")).to_have_value("")
    assert [row[:2] for row in asked(server, CHORDS)[:2]] == [before[0][:2], ("G", "viio6")]


def test_a_key_holds_to_the_next_change_and_keeps_the_chords(server):
    sql = "SELECT key, root, quality, inversion FROM chords"
    before = asked(server, sql)
    correct(server, "key", key="G major")
    after, change = asked(server, sql), [row[0] for row in before].index("G")
    assert [row[1:] for row in after] == [row[1:] for row in before]
    assert {row[0] for row in after[:change]} == {"G"} and after[change:] == before[change:]


def test_a_chord_is_added_at_a_note_and_removed(server):
    analysis = rameau.analyze(piece := rameau.read(PIECE))
    inside = next(s.start for s in piece.segments if analysis.span_at(s.start).start < s.start)
    count = len(asked(server, CHORDS))
    correct(server, "label", inside, label="bII6")
    assert len(asked(server, CHORDS)) == count + 1
    correct(server, "remove", inside)
    assert len(asked(server, CHORDS)) == count


def test_cadences_are_added_and_removed_to_the_last(tab, server):
    sql, ticks = "SELECT onset, type, source FROM cadences", rameau.read(PIECE).bars.resolution
    found = asked(server, sql)
    tab.goto(f"{server.address}/score?piece={PIECE}&at={7 * ticks}")
    tab.get_by_label("Cadence").select_option("half")
    tab.get_by_role("button", name="Set the cadence").click()
    expect(tab.locator(".cadence").first).to_contain_text("HC")
    kept = [(onset, kind, "partly checked") for onset, kind, _ in found]
    assert asked(server, sql) == [("7", "half", "sheet"), *kept]
    for onset, *_ in asked(server, sql):
        correct(server, "cadence", int(onset) * ticks, cadence="")
    assert asked(server, sql) == []
    tab.reload()
    expect(tab.locator(".harm").first).to_be_visible()
    expect(tab.locator(".cadence")).to_have_count(0)


def test_only_a_wholly_checked_analysis_is_a_persons(server, rows):
    server.add({"exercise.ly": (EXAMPLES / "exercise.ly").read_bytes()})
    folder, sql = server.library / "scores", "SELECT source FROM pieces"
    *others, last = rameau.analyze(rameau.read(folder / "exercise.ly")).spans
    for span in others:
        answer = correct(server, "confirm", span.start, "exercise")
    assert answer["numerals"] == ""
    assert rows("sql", sql, folder) == [{"source": "partly checked"}]
    for format in "rntxt", "dcml", "musicxml", "ly", "svg", "html":
        assert "partly checked" in server.get("/score", piece="exercise", format=format)[1].lower()
    assert "none was found" in server.get("/score/feedback", piece="exercise")[1]
    assert correct(server, "confirm", last.start, "exercise")["numerals"].startswith("m")
    assert rows("sql", sql, folder) == [{"source": "sheet"}]


def test_rameaus_own_analysis_downloads_as_automatic(server):
    for format in "rntxt", "dcml":
        status, text, headers = server.send("GET", f"/score?piece={PIECE}&format={format}")
        assert status == 200 and "Automatic analysis by Rameau" in text
        assert "chorales-130-automatic." in headers["Content-Disposition"]
        assert "Rameau wrote this" in server.add({"x.rntxt": text.encode()}, piece=PIECE)


def test_one_tune_of_a_book_is_corrected_alone(server):
    server.add({"book.abc": b"X:1\nK:C\nCDEF|G4|\n\nX:2\nK:G\nGABc|d4|\n"})
    for name in "book#2", "essen:erk5#2":
        correct(server, "label", piece=name, label="I")
    sql = "SELECT DISTINCT piece FROM chords ORDER BY piece"
    assert asked(server, sql, ["mine", "essen:erk5"]) == [("book#2",), ("essen:erk5#2",)]


def test_a_corrected_sheet_of_another_analyst_says_so(server):
    sheet = (EXAMPLES / "hymn.rntxt").read_bytes() + b"\nAnalyst: A. Person\n"
    server.add({"hymn.ly": (EXAMPLES / "hymn.ly").read_bytes(), "hymn.rntxt": sheet})
    correct(server, "label", piece="hymn", label="vi")
    _, text, headers = server.send("GET", "/score?piece=hymn&format=rntxt")
    assert "Analyst: A. Person, with another person's corrections" in text
    assert "hymn-yours.rntxt" in headers["Content-Disposition"]


@pytest.mark.parametrize("is_in_the_score", [False, True])
def test_the_analysts_row_outlasts_a_correction_and_a_restart(server, is_in_the_score):
    files = {name: (EXAMPLES / name).read_bytes() for name in ("hymn.ly", "hymn.rntxt")}
    server.add(files)
    if is_in_the_score:
        correct(server, "confirm", piece="hymn")
        score = server.get("/score", piece="hymn", format="exercise")[1]
        server.post("/library/clear")
        server.add({"hymn.musicxml": score.encode()})
    address = {"piece": "hymn", "format": "rntxt", "of": "sheet"}
    before = server.get("/score", **address)[1].partition("\nm1 ")[2]
    correct(server, "label", piece="hymn", label="viio7/ii")
    server.restart()
    assert before and server.get("/score", **address)[1].partition("\nm1 ")[2] == before
    assert "viio7/ii" in server.get("/score", piece="hymn", format="rntxt")[1]


def test_an_answer_says_that_the_cadences_are_not_the_analysts(server):
    text = server.get("/ask/answer", query="cadences", scores="chorales:1")[1]
    assert "labels from sheet (1); phrases and cadences from default, unless marked" in text

"""The user's scores: adding, seeing, choosing and removing them."""

import shutil
import stat
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from helpers import EXAMPLES

HYMN, MINUET, EXERCISE, HYMN_SHEET, MINUET_SHEET = (
    (EXAMPLES / name).read_bytes()
    for name in ("hymn.ly", "minuet.ly", "exercise.ly", "hymn.rntxt", "minuet.rntxt")
)
SOURCES = "SELECT piece, source FROM pieces ORDER BY piece"


def zipped(files):
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def sources(server):
    text = server.get("/ask", sql=SOURCES, scores="mine", keep_duplicates="yes", format="csv")[1]
    return dict(line.split(",") for line in text.splitlines()[1:])


def test_drop_a_folder_then_choose_and_remove(page, server, drop, tmp_path, rows):
    songs = tmp_path / "songs"
    for name, score in {"first": HYMN, "second": MINUET, "third": EXERCISE}.items():
        (songs / name).mkdir(parents=True)
        (songs / name / "score.ly").write_bytes(score)
    (songs / "first/analysis.txt").write_bytes(HYMN_SHEET)
    (songs / "notes.pdf").write_bytes(b"%PDF")
    page.goto(server.address)
    drop(songs)
    expect(page.locator(".refused")).to_contain_text("songs/notes.pdf")
    expect(page.locator(".done")).to_contain_text("3 scores")
    page.reload()
    expect(page.locator(".scores a")).to_have_text(["first", "second", "third"])
    expect(page.locator(".scores li").first).to_contain_text("with an analysis")
    page.get_by_label("third").check()
    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".scores a")).to_have_text(["first", "second"])
    page.get_by_label("first").check()
    page.get_by_role("button", name="Ask about these").click()
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator("#basis")).to_contain_text("1 piece; labels from sheet (1)")
    in_terminal = rows("sql", SOURCES, server.library / "scores")
    assert [tuple(row.values()) for row in in_terminal] == [
        ("first", "sheet"),
        ("second", "default"),
    ]


def test_the_keyboard_adds_a_score_while_asking_and_removes_it(tab, server, press):
    tab.goto(f"{server.address}/ask?search=")
    tab.get_by_label("Pattern").fill("3 2 1")
    with tab.expect_file_chooser() as chooser:
        press(tab.get_by_role("button", name="Add files"))
    chooser.value.set_files([EXAMPLES / "minuet.ly", EXAMPLES / "minuet.rntxt"])
    expect(tab.locator(".done")).to_contain_text("minuet is among your scores, with an analysis")
    expect(tab.get_by_label("Pattern")).to_have_value("3 2 1")
    press(tab.get_by_role("link", name="Scores"))
    press(tab.get_by_label("minuet"), "Space")
    press(tab.get_by_role("button", name="Remove"))
    expect(tab.get_by_role("heading", name="Your scores", exact=True)).to_have_count(0)
    assert server.files() == []


def test_a_file_that_was_saved_again_is_added_beside_the_first(tab, server, tmp_path):
    tab.goto(server.address)
    for content, name in (HYMN, "draft"), (MINUET, "draft (2)"):
        (tmp_path / "draft.ly").write_bytes(content)
        tab.locator("#files").set_input_files(tmp_path / "draft.ly")
        expect(tab.locator(".byline")).to_contain_text(f"{name} ·")
    assert "was here already, as draft." in server.add({"draft.ly": HYMN})


def test_namesakes_each_keep_their_music(server):
    server.add([("score.ly", HYMN), ("SCORE.LY", MINUET), ("score.ly", b"{ c d e }")])
    server.add({"ann/ex.ly": HYMN, "bob/ex.ly": MINUET, "x.ly": HYMN, "x.abc": b"X:1\nK:C\nCDE|"})
    names = set(sources(server))
    assert len(names) == 7 and {"untitled", "ex (ann)", "ex (bob)", "x"} < names


def test_a_zip_brings_its_analyses_and_names_what_it_cannot(server):
    inside = {"a.ly": HYMN, "a.rntxt": b"\xef\xbb\xbf" + HYMN_SHEET.replace(b"\n", b"\r\n")}
    inside |= {
        "b.sib": b"x",
        "cut.ly": b"{ c",
        "in.zip": b"x",
        "../out.ly": HYMN,
        "__MACOSX/a": b"",
    }
    said = server.add({"Set.ZIP": zipped(inside), "bad.zip": b"no zip"})
    assert all(name in said for name in ("Set/b.sib", "Set/cut.ly", "in.zip", "out.ly", "bad.zip"))
    assert "MACOSX" not in said and server.files() == ["scores/Set/a.ly", "scores/Set/a.rntxt"]
    assert sources(server) == {"a": "sheet"}


def test_analyses_under_other_names_go_with_the_scores_beside_them(server):
    files = {"set/a.ly": HYMN, "set/b.ly": EXERCISE, "set/A.txt": HYMN_SHEET}
    server.add(files | {"set/more/c.ly": MINUET, "set/more/analysis.txt": MINUET_SHEET})
    assert sources(server) == {"a": "sheet", "b": "default", "c": "sheet"}


def test_an_analysis_that_comes_later_finds_its_score(server):
    server.add({"hymn.ly": HYMN, "dance.ly": MINUET})
    assert "open its score and drop it there" in server.add({"analysis.txt": MINUET_SHEET})
    server.add({"Hymn.RNTXT": HYMN_SHEET})
    server.add({"analysis.txt": MINUET_SHEET}, piece="dance")
    assert sources(server) == {"dance": "sheet", "hymn": "sheet"}
    table = server.get("/score", piece="dance", format="dcml")[1].encode()
    assert "Not added" in server.add({"harmonies.tsv": table}, piece="hymn")
    assert (server.library / "scores/hymn.rntxt").read_bytes() == HYMN_SHEET
    server.add({"harmonies.tsv": table}, piece="dance")
    assert (
        "scores/dance.harmonies.tsv" in server.files()
        and "scores/dance.rntxt" not in server.files()
    )
    server.post("/score/undo", piece="dance")
    assert (server.library / "scores/dance.rntxt").read_bytes() == MINUET_SHEET


def test_only_what_the_page_stored_is_deleted_or_replaced(server):
    server.add({"set/hymn.ly": HYMN})
    own = server.library / "scores/set/minuet.ly"
    own.write_bytes(b"{ c }")
    server.add({"set/minuet.ly": MINUET})
    server.post("/library/remove", scores=["mine:../set/minuet.ly", "mine:minuet"])
    server.post("/library/clear")
    assert server.files() == ["scores/set/minuet.ly"] and own.read_bytes() == b"{ c }"
    shutil.rmtree(own.parent)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_the_folder_is_private(server):
    folders = server.library, *server.library.iterdir()
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in folders} == {0o700}


def test_a_score_that_was_named_to_the_server_is_corrected_in_the_library(
    start_server, scores, rows
):
    before = {path: path.read_bytes() for path in scores.iterdir()}
    served = start_server(scores / "hymn.ly", "--jobs", "0")
    change = {"piece": "hymn", "action": "label", "label": "vi", "first": 0, "stop": 1}
    assert served.post("/score/correct", **change)[0] == 200
    sql = "SELECT numeral FROM chords LIMIT 1"
    assert served.get("/ask", sql=sql, scores="mine", format="csv")[1] == "numeral\nvi\n"
    options = "--sheets", served.library / "sheets"
    assert rows("sql", sql, scores / "hymn.ly", *options) == [{"numeral": "vi"}]
    served.post("/library/remove", scores="mine:hymn")
    assert before == {path: path.read_bytes() for path in scores.iterdir()}
    assert served.files() == ["questions/" + path.name for path in served.library.glob("q*/*")]


def test_a_score_is_found_by_words_of_its_title_or_by_its_name(page, server):
    firsts = {"marcelli  KYRIE": "Papae Marcelli: Kyrie", "folk": "essen:", "tian xin": "Tian xin"}
    for text, first in firsts.items():
        page.goto(server.address)
        page.get_by_label("Title or name").fill(text)
        page.get_by_role("button", name="Find").click()
        expect(page.locator(".scores a").first).to_contain_text(first)
    page.get_by_label("Title or name").fill("examples:hymn")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("#status")).to_be_visible()
    assert "essen:han1#3<" in server.get("/find", text="Tian xin shun")[1]
    assert "scores=essen:erk5%231" in server.get("/score", piece="essen:erk5")[1]
    assert "No name or title" in server.get("/find", text="<b>nowhere")[1]

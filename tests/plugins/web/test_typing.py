"""What is typed is understood, and never lost."""

import html
import re

import pytest
from playwright.sync_api import expect

VOICES = {
    "Soprano": "E5 F5 E5 D5 | C5/1",
    "Alto": "G4 A4 G4 G4 | E4/1",
    "Tenor": "C4 C4 C4 B3 | G3/1",
    "Bass": "C3 F3 G3 G3 | C3/1",
}
COMMAND_LINE = re.compile(
    r"(?<![\w-])--[a-z]|`rameau|rameau (?:query|sql|schema)|\.rntxt|\.ly\b|/tmp"
)


def type_voices(page):
    for voice, notes in VOICES.items():
        page.get_by_label(voice).fill(notes)


def test_typed_work_survives_everything(page, server, drop, tmp_path, rows):
    page.goto(f"{server.address}/type")
    type_voices(page)
    page.get_by_label("Your numerals").fill("C: I ii Cad64 V | I")
    page.reload()
    (wrong := tmp_path / "essay.pdf").write_bytes(b"%PDF")
    drop(wrong)
    expect(page.locator(".refused")).to_contain_text("essay.pdf")
    page.get_by_role("button", name="Save and check").click()
    expect(page.locator(".harm.grave")).to_have_attribute("data-place", "bar 1, beat 2")
    page.go_back()
    expect(page.get_by_label("Alto")).to_have_value(VOICES["Alto"])
    page.go_forward()
    page.get_by_label("Your numerals").fill("C: I IV Cad64 V I")
    page.get_by_role("button", name="Save and check").click()
    expect(page.locator(".harm")).to_have_count(5)
    expect(page.locator(".harm.grave")).to_have_count(0)
    page.get_by_label("Tenor").fill("C4 C4 half done")
    server.restart()
    page.reload()
    expect(page.get_by_label("Tenor")).to_have_value("C4 C4 half done")
    expect(page.get_by_label("Your numerals")).to_have_value("C: I IV Cad64 V I")
    assert server.files() == ["scores/exercise 1.ly", "scores/exercise 1.rntxt"]
    found = rows("sql", "SELECT numeral FROM chords", server.library / "scores")
    assert [row["numeral"] for row in found] == ["I", "IV", "Cad64", "V", "I"]
    page.goto(server.address)
    expect(page.locator(".where")).to_contain_text(str(server.library))
    page.get_by_role("button", name="Delete all my work").click()
    expect(page.locator(".scores")).to_have_count(0)
    assert server.files() == [] and page.evaluate("localStorage.length") == 0


def test_sql_is_kept_before_and_after_it_is_run(tab, server, press, rows):
    sql = "SELECT '<i>' || piece AS name\nFROM pieces"
    tab.goto(f"{server.address}/ask?sql=&scores=examples:hymn")
    tab.get_by_label("SQL", exact=True).fill(sql)
    press(tab.get_by_role("link", name="Scores"))
    expect(tab.get_by_text("Add your scores")).to_be_visible()
    tab.go_back()
    expect(tab.get_by_label("SQL", exact=True)).to_have_value(sql)
    tab.get_by_label("SQL", exact=True).press("Control+Enter")
    expect(tab.locator("#answer td")).to_have_text("<i>examples:hymn")
    [path] = server.files()
    found = rows("query", server.library / path, "examples:hymn")
    assert found == [{"name": "<i>examples:hymn"}]
    tab.reload()
    expect(tab.locator(".earlier")).to_contain_text("AS name")


def test_mistakes_and_failures_are_explained(page, server):
    page.goto(f"{server.address}/type")
    type_voices(page)
    for field, text, said in [
        ("Your numerals", "I IV V I V | I", "Bar 1 has 5 numerals"),
        ("Your numerals", "C: I <b>", 'Chord 2: "<b>" is not a numeral'),
        ("Alto", "G4 <b>H4", 'Alto, note 2: "<b>H4" is not a note'),
    ]:
        page.get_by_label(field).fill(text)
        page.get_by_role("button", name="Save and check").click()
        expect(page.get_by_role("alert")).to_contain_text(said)
    page.reload()
    expect(page.get_by_label("Alto")).to_have_value("G4 <b>H4")
    assert server.files() == []
    server.add({"tune.ly": b"{ c d e }"})
    page.goto(f"{server.address}/score?piece=tune")
    expect(page.locator("#status")).to_contain_text("A melody alone")
    server.post("/library/clear")
    page.get_by_text("Download", exact=True).click()
    page.get_by_role("link", name="MusicXML").click()
    expect(page.locator(".download")).to_contain_text("Nothing was downloaded. There is no score")


def test_what_the_page_prints_can_be_typed_back(tab, server):
    tab.goto(f"{server.address}/score?piece=examples:lament&compare=")
    labels = tab.locator(".harm[data-row='0']")
    expect(tab.locator(".line[data-stale]")).to_have_count(0)
    expect(labels.first).to_be_visible()
    read = "(all) => all.map(({ dataset }) => [dataset.start, JSON.parse(dataset.readings)[0][0]])"
    before = labels.evaluate_all(read)
    printed = ["".join(label.locator("text").all_text_contents()) for label in labels.all()]
    tab.get_by_text("Type your own analysis").click()
    tab.get_by_label("Your numerals").fill(" ".join(printed))
    tab.get_by_role("button", name="Put them in the score").click()
    expect(tab.locator("#status")).to_contain_text("Your analysis")
    expect(tab.locator(".line[data-stale]")).to_have_count(0)
    assert labels.evaluate_all(read) == before


@pytest.mark.parametrize(
    "asked",
    [
        {"query": "leaps", "by": "colour"},
        {"query": "leaps", "by": "region"},
        {"query": "progressions", "length": "many"},
        {"query": "cadences", "fermatas": "yes", "source": "sheet"},
        {"query": "doublings", "voices": "7"},
        {"query": "cadences", "where": "nonsense here"},
        {"sql": "FROM nowhere"},
        {"sql": "DELETE FROM notes"},
        {"search": "alto: 3 2 1"},
        {"search": "V I", "voice": "alto"},
        {"search": "3 2 1", "voice": "flute"},
    ],
    ids=lambda asked: " ".join(asked.values()),
)
def test_no_hint_speaks_of_the_command_line(server, asked):
    server.add({"tune.ly": b"{ c d e }", "tune.rntxt": b"m1 C: I b2 Q"})
    text = server.get("/ask/answer", scores=["mine", "examples:minuet"], **asked)[1]
    said = html.unescape(" ".join(re.findall(r'(?s)<div class="problem.*?</div>', text)))
    assert said and not COMMAND_LINE.search(said), said


def test_no_help_speaks_of_the_command_line(server):
    form = server.get("/ask")[1]
    names = re.findall(r'<option value="([a-z-]+)" title', form)
    texts = [
        form,
        server.get("/ask/tables")[1],
        *(server.get("/ask/options", query=n)[1] for n in names),
    ]
    shown = re.sub(r"data-limits='[^']*'", "", " ".join(texts))
    assert (
        len(names) > 40
        and re.findall(rf".{{0,40}}(?:{COMMAND_LINE.pattern}).{{0,40}}", shown) == []
    )


def test_back_leads_to_the_saved_exercise_and_type_to_a_new_one(tab, server):
    tab.goto(f"{server.address}/type")
    tab.get_by_label("Name").fill("Ada Byron")
    type_voices(tab)
    tab.get_by_label("Your numerals").fill("C: I ii Cad64 V I")
    tab.get_by_role("button", name="Save and check").click()
    expect(tab.locator(".harm.grave")).to_have_count(1)
    expect(hand_in := tab.get_by_role("link", name="to hand in")).to_be_visible()
    tab.get_by_label("Bass").fill(bass := "C3 F2 G2 G2 | C3/1")
    expect(hand_in).to_be_hidden()
    tab.get_by_label("Your numerals").fill("C: I IV Cad64 V I")
    tab.get_by_role("button", name="Save and check").click()
    expect(tab.locator(".harm.grave")).to_have_count(0)
    expect(tab.locator(".harm")).to_have_count(5)
    tab.go_back()
    expect(tab.get_by_role("heading", name="Ada Byron")).to_be_visible()
    expect(tab.get_by_label("Bass")).to_have_value(bass)
    assert "Undo" not in server.get("/score/about", piece="Ada Byron")[1]
    tab.get_by_role("link", name="start another").click()
    expect(tab.get_by_label("Name")).to_have_value("")
    expect(tab.get_by_label("Your numerals")).to_have_value("")


@pytest.mark.parametrize(("numerals", "faults"), [("C: I ii Cad64 V I", 1), ("", 0)])
def test_an_exercise_that_is_handed_in_is_marked_alike(server, rows, tmp_path, numerals, faults):
    fields = VOICES | {"key": "C major", "meter": "4/4", "pickup": "0", "numerals": numerals}
    assert server.post("/type", name="ada", **fields)[0] == 200
    (path := tmp_path / "ada.musicxml").write_text(
        server.get("/score", piece="ada", format="exercise")[1], encoding="utf-8"
    )
    handed_in, typed = (
        [(row["measure"], row["beat"], row["rule"], row["finding"]) for row in rows("check", file)]
        for file in (path, server.library / "scores/ada.ly")
    )
    assert handed_in == typed and [row[2] for row in typed].count("numerals") == faults
    assert ("<function>" in path.read_text() or "<words" in path.read_text()) == bool(numerals)


def test_a_link_asks_about_its_own_scores_whatever_was_ticked_before(tab, server):
    address = f"{server.address}/ask?sql=&scores=examples:hymn"
    tab.goto(address)
    tab.get_by_label("SQL", exact=True).fill("SELECT piece FROM pieces")
    tab.get_by_label("Scores", exact=True).click()
    tab.get_by_label("Or some by name").fill("examples:minuet")
    tab.reload()
    expect(tab.get_by_label("Or some by name")).to_have_value("examples:minuet")
    tab.goto(server.address)
    tab.goto(address)
    tab.get_by_label("SQL", exact=True).press("Control+Enter")
    expect(tab.locator("#answer td")).to_have_text("examples:hymn")


def test_an_exercise_is_typed_with_the_keyboard_alone(tab, server, press):
    tab.goto(f"{server.address}/type")
    for label, text in (VOICES | {"Your numerals": "C: I ii Cad64 V I"}).items():
        press(tab.get_by_label(label), "Control+a")
        tab.keyboard.type(text)
    press(tab.get_by_role("button", name="Save and check"))
    expect(tab.locator(".harm.grave")).to_have_attribute("data-place", "bar 1, beat 2")

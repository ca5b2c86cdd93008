"""The page, driven in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import rameau
from helpers import EXAMPLES, MUSIC21_CORPUS
from helpers import rameau as run

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=60_000)

COLLISIONS = """() => {
  const boxes = [...document.querySelectorAll(".harm")].map((label) => {
    const own = [...label.querySelectorAll("text")].map((text) => text.getBoundingClientRect());
    const ends = own.flatMap((box) => [box.left, box.right]);
    const top = label.querySelector("rect").getBoundingClientRect();
    return [Math.min(...ends), Math.max(...ends), top.top + 1, top.bottom - 1, label.dataset.place];
  });
  return boxes.flatMap((a, i) => boxes.slice(0, i)
    .filter((b) => a[0] < b[1] && b[0] < a[1] && a[2] < b[3] && b[2] < a[3]).map(() => a[4]));
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def page(tab, server):
    """It fails if a script does, or if anything is asked of another host."""
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda r: r.url.startswith((server.address, "data:")) or faults.append(r.url))
    tab.goto(server.address)
    expect(tab.locator("#engraved .harm").first).to_be_visible()
    yield tab
    assert not faults


def test_pick_a_chorale_and_click_a_chord(page):
    page.get_by_label("Score", exact=True).select_option("chorales:130")
    expect(page.locator("#engraved h2")).to_contain_text("chorales:130")
    page.evaluate("""() => {
      window.played = [];
      OscillatorNode.prototype.start = function () { played.push(this.frequency.value); };
      OscillatorNode.prototype.stop = () => {};
    }""")
    piece = rameau.read("chorales:130")
    spans = enumerate(rameau.analyze(piece).spans)
    index, (start, _, label) = next((i, span) for i, span in spans if span.label.runners_up)
    page.locator("#engraved .harm").nth(index).click()
    [segment] = piece.segments_between(start, start + 1)
    expect(page.locator("#readings")).to_contain_text(str(label))
    expect(page.locator("#readings")).to_contain_text(str(label.runners_up[0]))
    heard = {440 * 2 ** ((note.pitch.midi - 69) / 12) for note in segment.notes}
    assert sorted(page.evaluate("played")) == pytest.approx(sorted(heard))


def test_upload_a_file_follow_a_finding_and_download(page, tmp_path):
    page.get_by_label("Drop in a file").check()
    page.locator("input[type=file]").set_input_files(EXAMPLES / "exercise.ly")
    page.locator(".findings button").first.click()
    expect(page.locator("#excerpt .note[color]").first).to_be_visible()
    page.get_by_label("Close").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="MusicXML", exact=True).click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert len(rameau.read(saved).notes) == len(rameau.read("examples:exercise").notes)


def test_type_four_voices_and_compare_an_analysis(page):
    page.get_by_label("Type four voices").check()
    voices = {"Soprano": "E5 F5 D5 C5", "Alto": "G4 A4 G4 E4", "Tenor": "C4 C4 B3 G3"}
    for voice, notes in (voices | {"Bass": "C3 D3 G3 C3"}).items():
        page.get_by_label(voice).fill(notes)
    page.get_by_text("Compare your own analysis").click()
    page.get_by_label("Your analysis").fill("C: I vi V I")
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator(".harm[data-source=yours]")).to_have_count(4)
    expect(page.locator(".harm.grave")).to_have_attribute("data-place", "bar 1, beat 2")
    expect(page.locator(".findings")).to_contain_text("fifth")


def test_a_mistake_is_explained_and_can_be_mended(page):
    page.get_by_label("Type four voices").check()
    right = page.get_by_label("Alto").input_value()
    page.get_by_label("Alto").fill("G4 <b>H4")
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_role("alert")).to_contain_text('Alto, note 2: "<b>H4" is not a note')
    page.get_by_label("Alto").fill(right)
    page.get_by_label("Time-span tree").check()
    expect(page.locator("#engraved .tree")).to_be_visible()


def test_ask_by_name_and_in_sql_and_follow_a_hit(page):
    page.get_by_role("link", name="Ask a question").click()
    expect(page.locator("#schema")).to_contain_text("parallel_fifths")
    page.locator("[name=query]").select_option("parallel-fifths")
    page.locator("[name=scores]").fill("chorales:3")
    page.get_by_role("button", name="Run").click()
    page.locator("#answer").get_by_role("button", name="score").first.click()
    expect(page.locator("#excerpt .note[color]")).to_have_count(4)
    page.get_by_label("Close").click()
    page.locator("[name=query]").select_option("")
    page.get_by_label("SQL", exact=True).fill("SELECT piece, note, '<i>x' FROM notes LIMIT 1")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#answer td").last).to_have_text("<i>x")
    page.locator("#answer").get_by_role("button", name="score").click()
    expect(page.locator("#excerpt .note[color]")).to_have_count(1)


@pytest.mark.parametrize("width", [440, 1000])
def test_labels_never_collide(tab, tmp_path, width):
    scores = "chorales:1-3", MUSIC21_CORPUS / "chopin/mazurka06-2.krn"
    analyzers = "-a", "default", "-a", "pardo", "-a", "chords-pardo"
    done = run("show", *scores, *analyzers, "--width", width, "-o", tmp_path / "x.html")
    assert done.returncode == 0, done.stderr
    tab.goto((tmp_path / "x.html").as_uri())
    assert tab.evaluate(COLLISIONS) == []
    tab.locator(".harm").first.click()
    expect(tab.locator("#readings")).to_contain_text("pardo")

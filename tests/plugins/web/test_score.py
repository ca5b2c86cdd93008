"""A score on the page: its lines, its sound and its tree."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import rameau
from helpers import MUSIC21_CORPUS
from helpers import rameau as run

RATE = 8000
OFFLINE = f"""window.AudioContext = function () {{
  window.offline = new OfflineAudioContext(1, {RATE}, {RATE});
  offline.resume = () => {{}};
  return offline;
}};"""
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


def test_the_middle_of_a_half_note_sounds_its_chord(tab, server):
    tab.add_init_script(OFFLINE)
    tab.goto(f"{server.address}/score?piece=chorales:130")
    box = tab.locator(".note[data-start='0'] .notehead").first.bounding_box()
    tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(tab.locator("#chord h3")).to_contain_text("Bar 1, beat 1")
    sound = tab.evaluate("async () => [...(await offline.startRendering()).getChannelData(0)]")
    spectrum = np.abs(np.fft.rfft(np.array(sound) * np.hanning(RATE)))
    hertz = np.flatnonzero(spectrum > 0.4 * spectrum.max())
    heard = set(np.round(69 + 12 * np.log2(hertz / 440)))
    assert heard == {note.pitch.midi for note in rameau.read("chorales:130").segments[0].notes}


def test_lines_hold_every_note_and_are_broken_again(tab, server):
    path = MUSIC21_CORPUS / "chopin/mazurka06-2.krn"
    server.add({path.name: path.read_bytes()})
    tab.goto(f"{server.address}/score?piece={path.stem}")
    expect(tab.locator(".harm").first).to_be_visible()
    assert tab.locator(".line:empty").count() > 0
    lines = tab.locator(".line").count()
    tab.set_viewport_size({"width": 800, "height": 20_000})
    expect(tab.locator(".line")).not_to_have_count(lines)
    expect(tab.locator(".line[data-stale]")).to_have_count(0)
    assert tab.locator(".line").count() == tab.locator(".system").count() > lines
    heads = [head for head in rameau.read(path).notation.written if head.pitch and not head.silent]
    assert tab.locator("g.note").count() == len(heads)
    assert tab.evaluate(COLLISIONS) == []


def test_other_analyzers_are_compared(tab, server):
    tab.goto(server.address)
    tab.get_by_role("link", name="Examples").click()
    tab.get_by_role("link", name="examples:hymn").click()
    tab.get_by_text("Compare", exact=True).click()
    tab.get_by_label("pardo", exact=True).check()
    tab.get_by_role("button", name="Show").click()
    for source in "analyst", "Rameau", "pardo":
        expect(tab.locator(f".harm[data-source={source}]").first).to_be_visible()


def test_a_tree_on_a_phone_says_that_it_scrolls(tab, server, download):
    tab.set_viewport_size({"width": 390, "height": 760})
    tab.goto(f"{server.address}/score?piece=examples:minuet&view=tree")
    expect(tab.locator(".tree").first).to_be_visible()
    expect(tab.get_by_text("Scroll sideways")).to_be_visible()
    assert "<ts" in download(tab.get_by_role("link", name="GTTM XML")).read_text("utf-8")


def test_the_readings_of_a_chord_open_on_the_screen(tab, server):
    tab.set_viewport_size({"width": 390, "height": 500})
    tab.goto(f"{server.address}/score?piece=chorales:130&view=feedback")
    label = tab.locator(".harm").last
    label.evaluate("(label) => label.scrollIntoView({ block: 'end' })")
    label.click()
    expect(tab.locator("#readings")).to_be_in_viewport(ratio=1)
    tab.keyboard.press("Escape")
    expect(tab.locator("#readings")).to_have_count(0)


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


def test_a_slur_over_the_end_of_a_line_is_drawn_on_both_lines(server):
    server.add({"slurs.ly": b"{ c'4 d' e'( f' | g' a') b' c'' | d''1 }"})
    lines = (server.get("/score/line", piece="slurs", first=n, stop=n + 1)[1] for n in range(3))
    assert [len(re.findall(r'class="slur"[^>]*>\s*<path', line)) for line in lines] == [1, 1, 0]

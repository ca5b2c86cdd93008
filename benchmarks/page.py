"""What a user of the page waits for, in Chromium, beside the time of a whole chorale.

python benchmarks/page.py [MOVEMENT]

The movement, of about 300 bars, is by default the first of Beethoven's op. 18 no. 1.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

QUARTET = Path(find_spec("music21").origin).parent / "corpus/beethoven/opus18no1/movement1.mxl"
CHORALES = [f"chorales:{number}" for number in range(21, 371, 40)]
LATER_CHORALES = [f"chorales:{number}" for number in range(122, 371, 40)]
COPIES = 5
QUESTION = "cadences", "chorales:1-100"

# It notes the time of the first frame in which each event has happened.
WATCH = """const has = (selector) => document.querySelector(selector);
const events = {
  wholeAt: () => has(".line") && !has(".line[data-stale]"),
  firstAt: () => has(".line svg"),
  labelledAt: () => has(".line .harm"),
  answerAt: () => has("#basis"),
};
for (const [name, holds] of Object.entries(events)) {
  const look = () => (holds() ? (window[name] = performance.now()) : requestAnimationFrame(look));
  look();
}"""
CORRECT = """(numeral) => new Promise((done) => {
  const field = document.querySelector("#chord input");
  const start = performance.now();
  const shown = () => requestAnimationFrame(() => done(performance.now() - start));
  document.addEventListener("drawn", shown, { once: true });
  field.value = numeral;
  field.form.requestSubmit();
})"""


def opened(page, address, *events):
    """Return the milliseconds from the request for an address to each of some events."""
    page.goto(address)
    times = [page.wait_for_function(f"window.{e}At").json_value() for e in events]
    page.wait_for_load_state("networkidle")
    return times


def corrections(page):
    """Return the median time from entering a numeral to seeing it in the score."""
    page.get_by_role("button", name="Correct the analysis").click()
    times = []
    for numeral in "ii6", "V7", "vi", "IV", "iii", "I6", "V65":
        page.keyboard.press("ArrowRight")
        time.sleep(2)  # A person takes that long over a chord.
        times.append(page.evaluate(CORRECT, numeral))
    return median(times)


def cancelling(page, address):
    """Return the milliseconds from pressing Cancel in long work until the server has stopped it."""
    page.goto(f"{address}ask?query=cadences&scores=palestrina:all")
    page.get_by_text(re.compile(r"scores: [1-9]")).wait_for()
    with page.expect_request("**/progress?*") as polled:
        pass
    start = time.perf_counter()
    page.get_by_role("button", name="Cancel").click()
    while page.request.get(polled.value.url).json():
        time.sleep(0.02)
    return 1000 * (time.perf_counter() - start)


def measure(page, address, run):
    score, names = f"{address}score?piece=", [f"movement{n}" for n in range(COPIES)]
    for name in "chorales:2", "chorales:22":
        opened(page, score + name, "whole")
    chorale = median(opened(page, score + name, "whole")[0] for name in CHORALES)
    print(f"A whole chorale that has never been read: {chorale:.0f} ms")

    def report(work, milliseconds):
        print(f"{work}: {milliseconds:.0f} ms, {milliseconds / chorale:.2f} chorales")

    for state in "never read", "in the cache":
        times = [opened(page, score + name, "first", "labelled") for name in names]
        report(f"The movement's first line, {state}", median(first for first, _ in times))
        report("  with its numerals", median(labelled for _, labelled in times))
        again = median(opened(page, score + name, "whole")[0] for name in CHORALES)
    report("A whole chorale in the cache", again)
    opened(page, score + names[0], "labelled")
    corrected = corrections(page)
    chorale = median(opened(page, score + name, "whole")[0] for name in LATER_CHORALES)
    print(f"A whole chorale again, as the machine's speed varies: {chorale:.0f} ms")
    report("A correction in the movement", corrected)

    query, scores = QUESTION
    asking = f"{address}ask?query={query}&scores="
    opened(page, f"{asking}chorales:101", "answer")
    start = time.perf_counter()
    subprocess.run([*run, "query", *QUESTION], capture_output=True, check=True)
    cold = 1000 * (time.perf_counter() - start)
    [warm] = opened(page, asking + scores, "answer")
    print(f"{query} of {scores}: {cold:.0f} ms in the terminal, then {warm:.0f} ms on the page")
    report("Cancelling a question about 1,300 pieces", cancelling(page, address))


def main():
    movement, run = Path(sys.argv[1]) if sys.argv[1:] else QUARTET, [sys.executable, "-m", "rameau"]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ |= {"RAMEAU_CACHE": f"{folder}/cache", "RAMEAU_LIBRARY": f"{folder}/library"}
        paths = [f"{folder}/movement{n}{movement.suffix}" for n in range(COPIES)]
        copies = [shutil.copy(movement, path) for path in paths]
        command = [*run, "serve", *copies, "--port", "0"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 1000}, bypass_csp=True)
        page.add_init_script(WATCH)
        page.set_default_timeout(300_000)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                measure(page, server.stdout.readline().strip(), run)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()

"""Tables 6.1 to 6.4 and figure 3.1 of Passos (2008), and its experts, beside the published values.

    python benchmarks/thesis.py [FIGURE.svg]

It reads the `music` and `answer-sheets` folders of the repository mdsmus/rameau.
"""

import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

from reference import data

import rameau
from rameau_plugins.writers.tables import markdown

TRAINING = 1, 2, 3, 6, 42
TUNING = 42, 54
TEST = 72, 94, 95, 130, 149
TEST_OF_LATER_TABLES = 54, 72, 94, 130, 149  # What the published 6.3 and 6.4 fit.

FULL = {"hmm": "49.5–61.7", "pardo": "38.0–50.2", "knn": "37.7–49.9", "tsui": "30.8–42.6"}
KEY = {"hmm": "56.3–68.6", "pardo": "49.7–62.3", "knn": "43.5–56.2", "tsui": "42.9–55.6"}
CHORD = {"hmm": "63.3–75.0", "pardo": "65.2–76.7", "knn": "60.6–72.5", "tsui": "39.1–51.8"}
TABLES = [
    ("Table 6.1: full accuracy", "full", FULL, [TEST]),
    ("Table 6.2: the network on its training set", "full", {"tsui": "70.8–80.4"}, [TRAINING]),
    ("Table 6.3: keys", "key", KEY, [TEST, TEST_OF_LATER_TABLES]),
    ("Table 6.4: chords", "chord", CHORD, [TEST, TEST_OF_LATER_TABLES]),
]


def show(title, columns, rows):
    print(f"{title}\n\n{markdown(rameau.Table(tuple(columns), rows))}")


def three_chords(folder):
    """The thesis trains on this as well as on its five chorales."""
    (folder / "cadence.fun").write_text("C: I V I", encoding="utf-8")
    score = folder / "cadence.ly"
    score.write_text("{ <c e' g' c''>2 <g d' g' b'> <c e' g' c''>1 }", encoding="utf-8")
    return score


def reproduce(genos, example, figure):
    def chorales(numbers):
        return [genos / "music" / "bach-chorales" / f"{number:03}.ly" for number in numbers]

    sheets, training = genos / "answer-sheets", [example, *chorales(TRAINING)]
    evaluate = partial(rameau.evaluate, metric="thesis", sheets=sheets)
    models = {n: rameau.train(n, training, sheets=sheets) for n in ("hmm", "knn", "tsui")}
    for title, measure, published, sets in TABLES:
        used = {
            "analyzers": list(published),
            "models": [models[n] for n in published if n in models],
        }
        results = [evaluate(chorales(numbers), measure=measure, **used) for numbers in sets]
        rows = [
            (name, interval, *("{hits}/{total}: {low}–{high}".format(**row) for row in own))
            for (name, interval), *own in zip(published.items(), *results, strict=True)
        ]
        headings = (f"On {', '.join(map(str, numbers))}" for numbers in sets)
        show(title, ["Analyzer", "Published", *headings], rows)

    curve = evaluate(chorales(TUNING), analyzers="hmm", train_on=training, curve=True)
    rows = [(n, None if n else "about 40", full) for n, full in enumerate(curve.column("full"))]
    show("Figure 3.1: hmm on chorales 42 and 54", ["Chorales", "Published", "Measured"], rows)
    if figure:
        curve.plot().savefig(figure)

    experts = sorted((sheets / "bach-chorales").glob("019-*.fun"))
    *_, pooled = rameau.agreement(*chorales([19]), *experts).appendices["errors"]
    interval = f"{100 - pooled['high']:.1f}–{100 - pooled['low']:.1f}"
    measured = "{with_majority:.0f}/{total}: ".format(**pooled) + interval
    show("The experts' accuracy on chorale 19", ["Published", "Measured"], [("81–92", measured)])


def main():
    warnings.simplefilter("ignore", rameau.RameauWarning)  # The sheets are used uncorrected.
    figure = Path(sys.argv[1]) if sys.argv[1:] else None
    with tempfile.TemporaryDirectory() as scratch:
        reproduce(data("genos"), three_chords(Path(scratch)), figure)


if __name__ == "__main__":
    main()

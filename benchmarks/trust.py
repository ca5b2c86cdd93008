"""How closely each query on the analyzers' layers matches the same query on experts' sheets.

    python benchmarks/trust.py HARMONY.npz PHRASES.npz CHORALES OTHERS > accuracy.csv

CHORALES and OTHERS are folders of scores with sheets, which the models should not have been
trained on. OTHERS has the DCML's labels. The output is `queries/rameau_queries/accuracy.csv`.
"""

import csv
import sys
import warnings
from collections import Counter
from typing import NamedTuple

import rameau


class Comparison(NamedTuple):
    """The columns that identify a row, those that must be equal, and the one that is counted."""

    place: tuple[str, ...]
    values: tuple[str, ...]
    counted: str


NOTE, MOMENT, VOICE = ("note",), ("onset",), ("onset", "pitch")
QUERIES = {
    "count-major-notes": Comparison(NOTE, ("degree",), "degree"),
    "count-minor-notes": Comparison(NOTE, ("degree",), "degree"),
    "notes-by-key": Comparison(NOTE, ("key",), "key"),
    "notes-by-chord": Comparison(NOTE, ("quality", "above_root"), "above_root"),
    "chord-frequencies": Comparison(MOMENT, ("key", "chord"), "chord"),
    "chords-in-key": Comparison(MOMENT, ("key", "numeral"), "numeral"),
    "progressions": Comparison(MOMENT, ("progression",), "progression"),
    "schoenberg": Comparison(MOMENT, ("class",), "class"),
    "modulations": Comparison(("measure",), ("to_key",), "relation"),
    "cadences": Comparison(("measure",), ("type",), "type"),
    "phrases": Comparison(("arrival",), (), "cadence"),
    "contours": Comparison(MOMENT, ("contour",), "contour"),
    "melodic-ngrams": Comparison(MOMENT, ("ngram",), "ngram"),
    "rule-of-the-octave": Comparison(MOMENT, ("bass_degree", "direction", "figures"), "figures"),
    "transitions": Comparison(MOMENT, ("from_harmony", "to_harmony"), "to_harmony"),
    "schemata": Comparison(("measure",), ("schema",), "schema"),
    "seventh-resolution": Comparison(VOICE, ("resolution",), "resolution"),
    "leading-tones": Comparison(("onset", "voice"), ("motion",), "motion"),
    "non-chord-tones": Comparison(VOICE, ("kind",), "kind"),
    "doublings": Comparison(MOMENT, ("doubled", "omitted"), "doubled"),
    "part-writing": Comparison(("onset", "voices"), ("rule",), "rule"),
    "surviving-degrees": Comparison(NOTE, ("degree",), "degree"),
}
LABELLED = "cadences", "phrases", "contours"
"""These are compared only in the pieces where the experts labelled them, if there are any."""


def overlap(theirs, ours):
    """Return the F measure of two multisets, in percent."""
    return round(200 * (theirs & ours).total() / (theirs.total() + ours.total()))


def shares(rows, column):
    counts = Counter(row[column] for row in rows)
    return Counter({value: count / len(rows) for value, count in counts.items()})


def compare(query, scores, harmony, phrases, convention):
    """Return the agreement of the rows, and that of the shares of the counted column."""
    automatic = {"source": [f"default:convention={convention}", phrases], "model": harmony}
    theirs, ours = (
        list(rameau.query(query, scores, places=True, keep_duplicates=True, **sources))
        for sources in ({"source": "sheet"}, automatic)
    )
    theirs = [row for row in theirs if row.get("rule") != "numerals"]  # Only a sheet can break it.
    labelled = [row for row in theirs if query in LABELLED and row["source"] == "sheet"]
    if labelled:
        pieces = {row["piece"] for row in labelled}
        theirs, ours = labelled, [row for row in ours if row["piece"] in pieces]
    place, values, counted = QUERIES[query]
    columns = "piece", *place, *values
    found = (Counter(tuple(row[c] for c in columns) for row in rows) for rows in (theirs, ours))
    return overlap(*found), overlap(shares(theirs, counted), shares(ours, counted))


def main(harmony, phrases, chorales, others):
    output = csv.writer(sys.stdout, lineterminator="\n")
    figures = "chorales_rows", "other_rows", "chorales_shares", "other_shares"
    output.writerow(["query", "compared", "counted", *figures])
    for query, (place, values, counted) in QUERIES.items():
        compared = ", ".join([*place, *values])
        in_chorales = compare(query, chorales, harmony, phrases, "romantext")
        in_others = compare(query, others, harmony, phrases, "dcml")
        rows, agreeing = zip(in_chorales, in_others, strict=True)
        output.writerow([query, compared, counted, *rows, *agreeing])
        sys.stdout.flush()


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    warnings.simplefilter("ignore", rameau.RameauWarning)
    main(*sys.argv[1:])

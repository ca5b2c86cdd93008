"""How far `dissonances` agrees with humlib's labels, by onset and pitch.

python benchmarks/dissonances.py
"""

import csv
from collections import Counter
from fractions import Fraction

from counterpoint_pieces import masses_and_motets
from reference import data

import rameau

KINDS = "passing", "neighbour", "suspension", "cambiata", "anticipation"


def main(folder):
    ours = [
        (row["kind"], name, round(row["onset"], 3), row["pitch"])
        for name, score in masses_and_motets(folder).items()
        for row in rameau.query("dissonances", score)
    ]
    with (folder / "dissonances.csv").open(encoding="utf-8") as file:
        theirs = [
            (row["group"], row["piece"], round(float(Fraction(row["onset"])), 3), row["pitch"])
            for row in csv.DictReader(file)
        ]
    for kind in KINDS:
        found, expected = (Counter(x for x in rows if x[0] == kind) for rows in (ours, theirs))
        f = 200 * (found & expected).total() / (found.total() + expected.total())
        print(f"{kind:13} Rameau {found.total():5} humlib {expected.total():5} F {f:.1f}")


if __name__ == "__main__":
    main(data("counterpoint"))

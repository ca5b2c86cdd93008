"""How many of the experts' galant schemata in Mozart's sonatas `schemata` finds, in how many rows.

python benchmarks/schemata.py

The data has `schemata/` (index.csv and instances.csv, from DCMLab/schema_annotation_data) and
`dcml/mozart_piano_sonatas/`. An instance is found if a row of its schema covers at least half of
the time from its first stage to its last.
"""

import csv
import warnings
from collections import Counter, defaultdict
from fractions import Fraction

import reference

import rameau

MAIN = "prinner", "fonte", "quiescenza"
OTHER_MUSIC = "chorales:1-100", "monteverdi:distinct"


def instances(folder):
    """Return the movements' names, and each instance's movement, schema, first and last onset."""
    with (folder / "index.csv").open(encoding="utf-8") as file:
        pieces = {row["movement"]: row["piece"] for row in csv.DictReader(file)}
    stages = defaultdict(list)
    with (folder / "instances.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            name = row["instance"], pieces[row["movement"]], row["schema"]
            stages[name].append(float(Fraction(row["onset"])))
    marked = [(piece, schema, min(at), max(at)) for (_, piece, schema), at in stages.items()]
    return list(pieces.values()), marked


def covers(row, piece, schema, first, last):
    shared = min(row["onset"] + row["duration"], last) - max(row["onset"], first)
    return (row["piece"], row["schema"]) == (piece, schema) and 2 * shared >= last - first


def report(title, rows, marked):
    total = Counter(instance[1] for instance in marked)
    found = Counter(each[1] for each in marked if any(covers(row, *each) for row in rows))
    given = Counter(row["schema"] for row in rows)
    for counter in total, found, given:
        counter["the first three"] = sum(counter[name] for name in MAIN)
    print(title)
    for name in dict.fromkeys([*MAIN, "the first three", *sorted(given)]):
        share = f"{100 * found[name] / total[name]:.0f}%" if total[name] else ""
        print(f"  {name:16}{found[name]:4} of {total[name]:3} {share:>5} in {given[name]:3} rows")


def rows_per_hundred_bars(*scores):
    bars = "SELECT sum(n) FROM (SELECT max(measure) AS n FROM segments GROUP BY piece)"
    [(total,)] = rameau.sql(bars, *scores, jobs=1).rows
    return 100 * len(rameau.query("schemata", *scores, jobs=1)) / total


def main(data):
    warnings.simplefilter("ignore", rameau.RameauWarning)
    pieces, marked = instances(data / "schemata")
    scores = [data / "dcml" / "mozart_piano_sonatas" / piece for piece in pieces]
    for title, source in ("With the experts' harmony", None), ("With the analyzer's", "default"):
        report(title, list(rameau.query("schemata", *scores, source=source, jobs=1)), marked)
    print(f"Rows in 100 bars of these sonatas: {rows_per_hundred_bars(*scores):.1f}")
    for name in OTHER_MUSIC:
        print(f"Rows in 100 bars of {name}: {rows_per_hundred_bars(name):.1f}")


if __name__ == "__main__":
    main(reference.data())

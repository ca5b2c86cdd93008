"""How closely three queries on an analyzer's labels match the same queries on answer sheets.

    python benchmarks/trust.py MODEL SCORES...

The model should not have been trained on the scores.
"""

import sys
import warnings
from collections import Counter

import rameau

PLACE = "piece", "onset"
QUERIES = {
    "cadences": (PLACE, "type"),
    "seventh-resolution": ((*PLACE, "voice"), "resolution"),
    "schoenberg": (PLACE, "class"),
}


def compare(query, place, column, model, scores):
    tables = (
        rameau.query(query, scores, places=True, **s)
        for s in ({"source": "sheet"}, {"model": model})
    )
    theirs, ours = ({tuple(row[name] for name in place): row[column] for row in t} for t in tables)
    both = theirs.keys() & ours.keys()
    same = sum(theirs[where] == ours[where] for where in both)
    print(f"{query}: the sheets have {len(theirs)}, the analyzer {len(ours)}, both {len(both)}")
    print(f"  same {column}: {same / len(theirs):.1%} of theirs, {same / len(ours):.1%} of its own")
    counts = Counter(theirs.values()), Counter(ours.values())
    for value, _ in (counts[0] + counts[1]).most_common():
        print(f"  {value:20}", *(f"{own[value] / own.total():6.1%}" for own in counts))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    warnings.simplefilter("ignore", rameau.RameauWarning)
    for name, (where, what) in QUERIES.items():
        compare(name, where, what, sys.argv[1], sys.argv[2:])

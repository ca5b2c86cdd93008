"""How well each query's automatic result matches the experts', as measured in `accuracy.csv`."""

import csv
from functools import cache
from pathlib import Path

_SENTENCE = (
    "Accuracy: from an automatic analysis, {chorales_rows}% of its rows match those from an"
    " expert's in chorales, and {other_rows}% in other music (F measure, by {compared})."
    " The shares of each {counted} agree for {chorales_shares}% and {other_shares}%."
)
_MODAL = {
    "cadences": " In modal chansons it finds 87% of those that two analysts mark,"
    " and 75% of its own are marked."
}


@cache
def accuracy() -> dict[str, str]:
    """Return a sentence for each query that rests on an analysis, by its name."""
    lines = Path(__file__).with_name("accuracy.csv").read_text(encoding="utf-8").splitlines()
    return {
        row["query"]: _SENTENCE.format_map(row) + _MODAL.get(row["query"], "")
        for row in csv.DictReader(lines)
    }

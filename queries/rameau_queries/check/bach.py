"""How often Bach's chorales break each rule."""

import csv
from collections import Counter
from functools import cache
from pathlib import Path

from rameau_queries.check.rules import RULES

COUNTS = Path(__file__).with_name("bach.csv")
"""From `rameau query part-writing chorales:distinct --source default --count-by rule,kind`."""
_CHORALES = 349


@cache
def _counts() -> Counter[tuple[str, str]]:
    with COUNTS.open(encoding="utf-8", newline="") as file:
        return Counter({(r["rule"], r["kind"]): int(r["count"]) for r in csv.DictReader(file)})


def rate(rule: str, kind: str | None = None) -> str | None:
    """Return in words how often Bach breaks a rule, or one kind of it; `None` if he cannot."""
    if not RULES[rule].in_bach:
        return None
    count = sum(n for found, n in _counts().items() if found == (rule, kind or found[1]))
    if not count:
        return "never"
    if count < _CHORALES / 1.5:
        return f"once in {_CHORALES / count:.0f} chorales"
    return f"{count / _CHORALES:.1f} times a chorale"

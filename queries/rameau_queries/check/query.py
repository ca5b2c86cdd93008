"""The query `part-writing`."""

from collections.abc import Iterator

from rameau.commands import Layers
from rameau_queries.check.findings import Finding


def part_writing(layers: Layers) -> Iterator[Finding]:
    """Each breach of the textbook's rules, as `rameau check` reports it.

    `rameau check --rules` states the rules. Except for parallels, none applies across a fermata.

    Compared by rule.
    """
    from rameau_queries.check.exercise import Exercise
    from rameau_queries.check.rules import findings_of

    return iter(findings_of(Exercise.of(layers)))

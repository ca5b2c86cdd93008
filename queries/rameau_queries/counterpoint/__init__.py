"""Queries about counterpoint. They use no key and no Roman numeral."""

from rameau import Query, hookimpl
from rameau_queries import queries_of


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(
        __name__,
        "dissonances:dissonances",
        "harmonic_intervals:harmonic_intervals",
        "imitation:imitation",
        "tonal_types:tonal_types",
    )

"""Queries about how voices move."""

from rameau import Query, hookimpl
from rameau_queries import queries_of


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(
        __name__,
        "parallels:parallel_fifths",
        "parallels:parallel_octaves",
        "ranges:out_of_range",
        "ranges:voice_ranges",
        "sevenths:seventh_resolution",
        "cross_relations:cross_relations",
        "hidden_intervals:hidden_intervals",
        "leading_tones:leading_tones",
        "leaps:leaps",
        "spacing:spacing",
        "voice_crossings:voice_crossings",
        "voice_overlaps:voice_overlaps",
    )

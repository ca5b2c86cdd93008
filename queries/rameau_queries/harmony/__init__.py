"""Queries about chords, keys and cadences."""

from rameau import Query, hookimpl
from rameau_queries import queries_of


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(
        __name__,
        "cadences:cadences",
        "disagreements:disagreements",
        "doublings:doublings",
        "modulations:modulations",
        "non_chord_tones:non_chord_tones",
        "phrases:phrases",
    )

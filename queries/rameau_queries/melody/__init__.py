"""Queries about melody and rhythm."""

from rameau import Query, hookimpl
from rameau_queries import queries_of


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(__name__, "contours:contours", "ngrams:melodic_ngrams", "rhythms:rhythms")

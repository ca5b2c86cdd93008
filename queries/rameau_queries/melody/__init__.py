"""Queries about melody and rhythm."""

from rameau import Query, hookimpl
from rameau_queries import queries_of
from rameau_queries.melody import contours, ngrams, rhythms


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(__file__, contours.contours, ngrams.melodic_ngrams, rhythms.rhythms)

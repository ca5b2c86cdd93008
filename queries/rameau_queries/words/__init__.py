"""Queries about what is written beside the notes: lyrics, figured bass and chord symbols."""

from rameau import Query, hookimpl
from rameau_queries import queries_of


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(__name__, "figures:figures", "lyrics:lyrics", "symbols:symbols")

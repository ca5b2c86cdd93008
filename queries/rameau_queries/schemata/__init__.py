"""Queries about the outer voices and their harmony."""

from rameau import Query, hookimpl
from rameau_queries import queries_of
from rameau_queries.schemata import schemata


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(__file__, schemata.schemata)

"""Queries about the outer voices and their harmony."""

from rameau import Query, hookimpl
from rameau_queries import queries_of


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(__name__, "schemata:schemata")

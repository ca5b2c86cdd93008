"""`rameau check`: marking harmony exercises, and the query `part-writing`."""

from rameau import Command, Query, hookimpl, lazy
from rameau_queries import queries_of


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(__name__, "query:part_writing")


@hookimpl
def rameau_commands() -> list[Command]:
    answer = lazy(f"{__name__}.reports:answer")
    return [Command("check", lazy(f"{__name__}.command:check"), answer=answer)]

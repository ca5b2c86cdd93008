"""The table `GIVEN`: a command's inputs, each with its unit of every stage in the store."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from rameau.base.memory import collector_paused
from rameau.base.unpacked_paths import shown_file
from rameau.engine.views import GIVEN, Plan
from rameau.inputs.input import Input, input_keys
from rameau.model.folders import folder_name
from rameau.store.database import stored
from rameau.store.stages import Stage, stage_keys
from rameau.store.temporary import temporary_table

_DETAILS = "path", "folder", "collection", "duplicate_of"


class Keys(NamedTuple):
    """For each input, its own key and that of each stage."""

    inputs: list[str]
    stages: list[list[str]]

    @staticmethod
    @collector_paused()
    def of(inputs: Sequence[Input], stages: Sequence[Stage]) -> "Keys":
        return Keys(input_keys(inputs), list(stage_keys(inputs, stages)))


@collector_paused()
def create_given(
    connection: Connection, plan: Plan, inputs: Sequence[Input], keys: Keys, lost: Container[int]
) -> None:
    """Create the table. A unit is NULL if the store lacks it, or if its input is `lost`."""
    variants: dict[tuple[str, ...], int] = {}  # Most inputs have the same keys of their stages.
    columns = {"position": "INT", "named": "BOOLEAN", "name": "VARCHAR", "key": "VARCHAR"}
    values: list[Sequence[object]] = [
        range(len(inputs)),
        [item.named for item in inputs],
        [item.name for item in inputs],
        [None if number in lost else key for number, key in enumerate(keys.inputs)],
        [variants.setdefault(tuple(row), len(variants)) for row in keys.stages],
    ]
    columns["variant"] = "INT"
    if plan.shows_pieces:
        columns |= dict.fromkeys(_DETAILS, "VARCHAR")
        values += zip(*map(_details, inputs), strict=True)
    temporary_table(connection, "_inputs", columns, zip(*values, strict=True))
    stages = range(len(plan.stages))
    units = (f"max(id) FILTER (stage_key = stages[{n + 1}]) AS unit{n}" for n in stages)
    connection.execute(
        f"""CREATE TEMP TABLE {GIVEN} AS
        SELECT * EXCLUDE (key, variant) FROM _inputs LEFT JOIN (
            SELECT position, {", ".join(units)}
            FROM _inputs JOIN {stored("units")} ON input_key = key
            JOIN (
                SELECT unnest(range($count)) AS variant,
                    string_split(unnest(string_split($keys, ',')), ' ') AS stages
            ) USING (variant)
            GROUP BY position
        ) USING (position)""",
        {"count": len(variants), "keys": ",".join(map(" ".join, variants))},
    )


def missing_units(connection: Connection, plan: Plan) -> dict[int, list[int]]:
    """Return by the number of each input the indices of the stages that the store lacks."""
    units = [f"unit{index} IS NULL" for index in range(len(plan.stages))]
    query = f"SELECT position, {', '.join(units)} FROM {GIVEN} WHERE {' OR '.join(units)}"
    found = connection.execute(f"{query} ORDER BY position").fetchall()
    indices = {row[1:]: [n for n, lacks in enumerate(row[1:]) if lacks] for row in found}
    return {row[0]: indices[row[1:]] for row in found}


def _details(item: Input) -> tuple[str | None, ...]:
    """Return an input's values of `_DETAILS`."""
    file, collection = shown_file(item.file), item.collection.item.name if item.collection else None
    original = item.member.duplicate_of if item.member else None
    folder = folder_name(Path(file)) or None
    return (
        file if item.is_from_file else None,
        folder,
        collection,
        original and f"{collection}:{original}",
    )

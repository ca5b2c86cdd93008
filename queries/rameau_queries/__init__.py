"""The musicology queries, in a subpackage for each subject."""

import os
from pathlib import Path

from rameau import Query, lazy
from rameau_queries.accuracy import accuracy


def queries_of(package: str, *filters: str) -> list[Query]:
    """Return a query for each `.sql` file of a subpackage and for each filter, named after it.

    A filter is given as `module:function`, and is imported when it is used.
    """
    folder = Path(__file__).with_name(package.rpartition(".")[2])
    files = sorted(name for name in os.listdir(folder) if name.endswith(".sql"))
    definitions: dict[str, Path | lazy] = {
        **{name.removesuffix(".sql"): folder / name for name in files},
        **{name.partition(":")[2].replace("_", "-"): lazy(f"{package}.{name}") for name in filters},
    }
    return [Query(name, x, accuracy=accuracy().get(name, "")) for name, x in definitions.items()]

"""The musicology queries, in a subpackage for each subject."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rameau import Query
from rameau_queries.accuracy import accuracy


def queries_of(module_file: str, *filters: Callable[..., Any]) -> list[Query]:
    """Return a query for each `.sql` file beside a module and for each filter, named after it."""
    definitions: dict[str, Path | Callable[..., Any]] = {
        **{file.stem: file for file in sorted(Path(module_file).parent.glob("*.sql"))},
        **{function.__name__.replace("_", "-"): function for function in filters},
    }
    return [Query(name, x, accuracy=accuracy().get(name, "")) for name, x in definitions.items()]

"""The musicology queries. A `.sql` file in this folder is a query of the same name."""

from pathlib import Path

from rameau import Query, hookimpl
from rameau_queries.parallels import parallel_fifths, parallel_octaves
from rameau_queries.sevenths import seventh_resolution


@hookimpl
def rameau_queries() -> list[Query]:
    return [
        *(Query(path.stem, path) for path in sorted(Path(__file__).parent.glob("*.sql"))),
        Query("parallel-fifths", parallel_fifths),
        Query("parallel-octaves", parallel_octaves),
        Query("seventh-resolution", seventh_resolution),
    ]

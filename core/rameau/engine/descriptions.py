"""What tables of metadata say about the pieces: a corpus's own, and the user's.

They are read for each command that needs them, and are laid over the stored rows, so that editing
one computes nothing again.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rameau.inputs.corpus_metadata import CorpusMetadata
from rameau.inputs.input import Input, ScoreName
from rameau.inputs.matching import PieceId, match_rows
from rameau.inputs.user_metadata import read_user_metadata, stated_values, table_as_metadata
from rameau.inputs.user_table import UserMetadata
from rameau.model.table import Table
from rameau.store.schema import DESCRIBED_COLUMNS, visible_columns


def read_metadata(given: ScoreName | Table) -> UserMetadata:
    """Return the table of `--metadata`, with names that no column of `pieces` has."""
    taken = {column.name for column in visible_columns("pieces")}
    if isinstance(given, Table):
        return table_as_metadata(given, taken)
    return read_user_metadata(Path(given).expanduser().absolute(), taken)


def description_rows(
    inputs: Sequence[Input],
    pieces: Sequence[PieceId],
    counted: set[PieceId],
    table: UserMetadata | None,
) -> Iterator[tuple[object, ...]]:
    """Yield each piece that a table describes, with `DESCRIBED_COLUMNS` and the user's columns."""
    corpus = CorpusMetadata()
    rows = match_rows(table, inputs, pieces, counted) if table and pieces else {}
    names = [*DESCRIBED_COLUMNS, *(table.added if table else ())]
    for piece in pieces:
        item, values = inputs[piece[0]], dict[str, object]()
        if item.is_from_file and not item.member and (cells := corpus.of(item.path)):
            values = stated_values(cells) | {"metadata": cells}
        if piece in rows:
            values |= rows[piece].values
        if values:
            yield *piece, *map(values.get, names)

"""Answer sheets in the tables of the Digital and Cognitive Musicology Lab (DCML)."""

from pathlib import Path

from rameau import Piece, Sheet, SheetReader, hookimpl


def _read(path: Path, piece: Piece) -> Sheet:
    from rameau_plugins.dcml.table import read

    return read(path, piece)


@hookimpl
def rameau_readers() -> list[SheetReader]:
    return [
        SheetReader("dcml", (".harmonies.tsv",), _read, rank=30),
        SheetReader("dcml-table", (".tsv",), _read, rank=None),
    ]

"""MusicXML, plain or compressed, partwise or timewise."""

from pathlib import Path

from rameau.files import read_bytes
from rameau.model.piece import Piece
from rameau.problems import Place
from rameau_plugins.readers.draft import check_size
from rameau_plugins.readers.musicxml.archive import unpack
from rameau_plugins.readers.musicxml.score import read_score
from rameau_plugins.readers.xmlfile import Document


def read(path: Path) -> list[Piece]:
    data = read_bytes(path)
    packed = data.startswith(b"PK")
    document = Document(path, unpack(path, data) if packed else data, packed)
    if document.root_name(("score-partwise", "score-timewise", "mei")) == "mei":
        from rameau_plugins.readers.mei import read_document

        return read_document(document)
    check_size(Place(path), notes=document.data.count(b"</note>"))
    return [read_score(document)]

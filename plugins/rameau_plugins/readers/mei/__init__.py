"""MEI in common notation. Each `<score>`, which is usually a movement, is a piece.

music21 decodes each note. They are placed in time here, because its own translation drops endings,
tremolos, editorial markup and all movements but the first, and does not apply the key signature.
"""

from pathlib import Path
from xml.etree.ElementTree import Element

from rameau.files import read_bytes
from rameau.model.piece import Piece
from rameau.problems import NotAScoreError, Place, RameauError
from rameau.xmlfile import Document
from rameau_plugins.readers.mei.markup import resolve
from rameau_plugins.readers.mei.score import ScoreReader
from rameau_plugins.readers.names import title_of
from rameau_plugins.readers.quantities import NotationError


def read(path: Path) -> list[Piece]:
    document = Document(path, read_bytes(path))
    document.root_name(["mei"])
    return read_document(document)


def read_document(document: Document) -> list[Piece]:
    root = document.parse()
    scores = root.findall("music//score")
    if not scores:
        message = "this MEI file holds no <score>"
        raise NotAScoreError(message, Place(document.path), "export the music as a full score")
    title = title_of(document.path, _text(root, "titleStmt/title"))
    composer = _text(root, "composer") or _text(root, "persName[@role='composer']")
    elements = list(root.iter())
    numbers = {note: number for number, note in enumerate(root.iter("note"), 1)}
    pieces = []
    for score in scores:
        reader = ScoreReader(document.path, numbers)
        try:
            resolve(score)
            draft = reader.read(score)
        except NotationError as error:
            culprit = score if reader.measure is None else reader.measure
            place = document.place_of(elements.index(culprit))
            bar = culprit.get("n") if culprit is not score else None
            message = f"bar {bar[:20]}: {error.message}" if bar else error.message
            raise RameauError(message, place, error.hint) from None
        draft.title, draft.composer = title, composer
        pieces.append(draft.piece())
    return pieces


def _text(root: Element, path: str) -> str | None:
    element = root.find(f"meiHead//{path}")
    return None if element is None else " ".join(element.itertext())

"""MEI 3, 4 and 5 in common notation.

Each `<score>` or `<parts>`, which is usually a movement, is a piece. Verovio cannot supply the
times: it leaves out `<parts>`, repeat signs and the tuplets that only attributes mark, and takes
any event with no `dur` for a quarter note.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from rameau import Piece, Place, RameauError
from rameau.reading import NotationError, ScoreBuilder, XmlDocument, read_bytes
from rameau_plugins.readers.mei.copies import Copier
from rameau_plugins.readers.mei.header import Header
from rameau_plugins.readers.mei.markup import resolve_markup
from rameau_plugins.readers.mei.score import ScoreReader
from rameau_plugins.readers.mei.signs import clef_names


def read(path: Path) -> list[Piece | RameauError]:
    document = XmlDocument(path, read_bytes(path))
    document.root_name(["mei", "meiCorpus"])
    return read_document(document)


def read_document(document: XmlDocument) -> list[Piece | RameauError]:
    root = document.parse()
    indices = {element: index for index, element in enumerate(root.iter())}
    numbers = {note: number for number, note in enumerate(root.iter("note"), 1)}
    Copier(document.path, root, numbers).expand_all()
    pieces: list[Piece | RameauError] = []

    def locate(element: Element) -> Place:
        copied = element not in indices
        return Place(document.path) if copied else document.place_of(indices[element])

    for work in list(root.iter("mei")):
        header = Header(document.path, work)
        divisions = {child: division for division in work.iter("mdiv") for child in division}
        for movement in _movements(work):
            builder = header.builder(divisions.get(movement))
            _describe_clefs(builder, header.incipit_clefs(divisions.get(movement)), movement)
            pieces.append(_read_movement(movement, builder, numbers, locate))
    if not pieces:
        message = "this MEI file holds no <score> or <parts>"
        raise RameauError(message, Place(document.path), "export the music as a full score")
    return pieces


def _movements(work: Element) -> list[Element]:
    """Return each `<score>`, and each `<parts>` that has no score beside it."""
    copies = set(work.findall("music//score/../parts"))
    inside = (element for music in work.findall("music") for element in music.iter())
    return [e for e in inside if e.tag in ("score", "parts") and e not in copies]


def _describe_clefs(builder: ScoreBuilder, incipit: list[str], movement: Element) -> None:
    """Take an incipit's clefs for the source's, if it has the score's staves in other clefs."""
    definition = movement.find("scoreDef")
    printed = clef_names(definition) if incipit and definition is not None else []
    if len(printed) == len(incipit) and printed != incipit:
        builder.describe("original clefs", " ".join(incipit))


def _read_movement(
    movement: Element,
    builder: ScoreBuilder,
    numbers: Mapping[Element, int],
    locate: Callable[[Element], Place],
) -> Piece | RameauError:
    """Return the piece, or its error with the place of the bar or part that is at fault."""
    resolve_markup(movement)
    splitters = {}
    for count, part in enumerate(movement.findall("part") or [movement], 1):
        bars = ScoreReader(builder, part, numbers, locate).read()
        if isinstance(bars, RameauError):
            return bars
        splitters[f"part {count}"] = bars
    try:
        builder.merge_bars(splitters)
    except NotationError as error:
        return error.at(locate(movement))
    builder.mark_tuplets()
    return builder.piece_or_error()

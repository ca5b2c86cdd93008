"""The Essen Folksong Collection, read in place from music21."""

import re
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from rameau import Annotation, Member, Piece
from rameau_corpus.music21_corpus import corpus_files

_CHINESE_BOOKS = "han1", "han2"
_REGION_STARTS = {
    r"(?=(Mittel|Nord|Ost|Sued|Suedost|West)europa)": "Europa, ",
    r"(?=Lothringen|Luxemburg)": "Europa, Mitteleuropa, ",
    r"(?=Irland)": "Europa, Westeuropa, ",
    r"(?=China)": "Asien, Ostasien, ",
    r"(?=Yunnan)": "Asien, Ostasien, China, ",
    r"(?=(Nord|Sued) - Amerika)": "Amerika, ",
    r"(\d+Eur)?opa|\d+C .*": "Europa",  # Typing slips.
}
"""Most books name a region from its continent down. This replaces the start of the others."""


def essen() -> list[Member]:
    """The Essen Folksong Collection from music21: 8,462 tunes in 27 books.

    `essen:europe` has the 25 European books, and `essen:china` the other two.
    """
    paths = corpus_files("essenFolksong", ".abc", "Essen's folksongs")
    books = (path for path in paths if not path.stem.startswith("test"))
    return [
        Member(
            path.stem,
            path,
            prepare=partial(_prepare, path.stem),
            group="china" if path.stem in _CHINESE_BOOKS else "europe",
            titles=partial(_titles, path),
        )
        for path in books
    ]


def _titles(book: Path) -> list[str]:
    """Return the title of each tune of a book, without reading its notes."""
    tunes = re.split(r"(?m)^X:", book.read_text(encoding="utf-8", errors="replace"))[1:]
    return ["".join(re.findall(r"(?m)^T:(.*)", tune)[:1]).strip() for tune in tunes]


def _prepare(book: str, piece: Piece) -> Piece:
    """Return the tune with its book and full region, and each line of its file as a phrase."""
    marks = []
    heads = sorted(piece.notation.written, key=lambda head: head.start)
    for _, line in groupby(heads, lambda head: head.place and head.place.line):
        starts = [head.start for head in line]
        marks += [Annotation(starts[0], 0, "phrase", "{"), Annotation(starts[-1], 0, "phrase", "}")]
    notation = replace(piece.notation, annotations=tuple(marks))
    metadata = {**piece.metadata, "book": book}
    if "region" in metadata:
        metadata["region"] = _from_continent(metadata["region"])
    return replace(piece, notation=notation, metadata=metadata)


def _from_continent(region: str) -> str:
    """Return `Europa, Mitteleuropa, Luxemburg` for `Luxemburg`, and likewise for the others."""
    for pattern, start in _REGION_STARTS.items():
        if match := re.match(pattern, region):
            return start + region[match.end() :]
    return region

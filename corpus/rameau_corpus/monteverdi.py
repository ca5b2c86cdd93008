"""Monteverdi's madrigals with their analyses, read in place from music21."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from rameau import Member, Piece
from rameau_corpus.music21_corpus import corpus_files

_OLDER = "_old"
_TITLES = {"madrigal.3.8": "Vattene pur, crudel"}
"""Where an analysis has the title of another madrigal, the words that the score begins with."""


def monteverdi() -> list[Member]:
    """48 madrigals of Monteverdi's books 3 to 5, from music21, with sheets."""
    members = []
    for path in corpus_files("monteverdi", ".mxl", "Monteverdi's madrigals"):
        name = path.stem.removesuffix(_OLDER)
        sheet = path.with_name(f"{name}.rntxt")
        sheets = (sheet,) if sheet.exists() else ()
        title = _TITLES.get(name) or (_title(sheet) if sheets else "")
        original = name if name != path.stem else None
        prepare = partial(_prepare, name, title)
        members.append(Member(path.stem, path, sheets, original, prepare, title))
    return members


def _title(sheet: Path) -> str:
    text = sheet.read_text(encoding="utf-8", errors="replace")
    stated = re.search(r"(?m)^Title: *(.*\S)", text)
    return stated[1] if stated else ""


def _prepare(name: str, title: str, piece: Piece) -> Piece:
    """Return the piece with its title and composer, in place of the scanning errors in its file."""
    _, book, number = name.split(".")
    metadata = {**piece.metadata, "genre": "Madrigal", "book": book, "number": number}
    metadata["style"] = "Renaissance"
    return replace(piece, title=title or None, composer="Claudio Monteverdi", metadata=metadata)

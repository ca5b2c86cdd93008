"""Palestrina's masses, as John Miller encoded them, read in place from music21."""

import re
from dataclasses import replace
from pathlib import Path

from rameau import Member, Piece
from rameau_corpus.music21_corpus import corpus_files

_TITLE_RECORD = re.compile(r"(?m)^!!!(OPR|OMD|OTL): *(.*\S)")
_HEADER_BYTES = 400
_COPIES = {
    "Agnus_II_53": "Agnus_II_52",
    "Agnus_I_54": "Agnus_I_53",
    "Benedictus_63": "Benedictus_62",
    "Credo_27": "Credo_26",
    **{f"Credo_62_{section}": f"Credo_61_{section}" for section in "abc"},
    **{f"Gloria_15_{section}": f"Gloria_14_{section}" for section in "abcdefghi"},
    "Gloria_64": "Gloria_63",
    "Kyrie_68": "Kyrie_67",
    **{f"Sanctus_63_{section}": f"Sanctus_62_{section}" for section in "abc"},
    "Sanctus_rpt_c": "Benedictus_14_b",
}
"""Each file that has the same notes as an earlier one."""


def palestrina() -> list[Member]:
    """The 1,318 movements and sections of Palestrina's masses, from music21."""
    return [
        Member(path.stem, path, (), _COPIES.get(path.stem), _prepare, _title(path))
        for path in corpus_files("palestrina", ".krn", "Palestrina's masses")
    ]


def _title(path: Path) -> str:
    """Return the mass, the movement and the section: `Missa Brevis: Credo, Crucifixus`."""
    with path.open("rb") as file:
        records = dict(_TITLE_RECORD.findall(file.read(_HEADER_BYTES).decode(errors="replace")))
    section = ", ".join(records[name] for name in ("OMD", "OTL") if name in records)
    return ": ".join(filter(None, [records.get("OPR"), section]))


def _prepare(piece: Piece) -> Piece:
    """Return the piece with its mass in its title, and the composer's name spelled rightly."""
    title = _title(piece.path) if piece.path else piece.title
    composer, metadata = (
        "Giovanni Pierluigi da Palestrina",
        {**piece.metadata, "style": "Renaissance"},
    )
    return replace(piece, title=title, composer=composer, metadata=metadata)

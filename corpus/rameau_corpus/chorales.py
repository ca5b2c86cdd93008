"""Bach's chorales, read in place from the installed music21, which is never imported."""

import os
import re
from functools import partial
from pathlib import Path

from rameau import Member, lazy
from rameau_corpus.music21_corpus import corpus_folder, missing

_COUNT = 371
_INDEX_LINE = re.compile(r"(\d+)---\|\|---(.+?)---\|\|---(.+?)---\|\|---\d")
_RENAMED = {"18.5-l": "18.5-lz"}
_FLAWS = {170: "music21's file holds other music than this chorale"}
_prepare = lazy("rameau_corpus.chorale_edits:prepare")


def chorales() -> list[Member]:
    """Bach's 371 chorales by Riemenschneider number, from music21; the first 20 have sheets."""
    corpus = corpus_folder()
    index = _index(corpus) if corpus else {}
    if not corpus or len(index) != _COUNT:
        raise missing("the chorales")
    folder, analyses = corpus / "bach", corpus / "bach" / "choraleAnalyses"
    files, sheets = set(os.listdir(folder)), set(os.listdir(analyses) if analyses.is_dir() else ())
    first_use: dict[str, str] = {}
    members = []
    for number, (bwv, title) in sorted(index.items()):
        # The name must match exactly: a prefix finds other pieces, and copies in kern.
        stem = f"bwv{_RENAMED.get(bwv, bwv)}"
        path = folder / (f"{stem}.mxl" if f"{stem}.mxl" in files else f"{stem}.xml")
        sheet = f"riemenschneider{number:03}.rntxt"
        original = first_use.setdefault(bwv, str(number))
        members.append(
            Member(
                str(number),
                path,
                (analyses / sheet,) if sheet in sheets else (),
                original if original != str(number) else None,
                partial(_prepare, number, title),
                title,
                _FLAWS.get(number),
            )
        )
    return members


def _index(corpus: Path) -> dict[int, tuple[str, str]]:
    """Return each number's BWV name and title. As in music21, a number's last entry counts."""
    listing = corpus / "chorales.py"
    text = listing.read_text(encoding="utf-8") if listing.exists() else ""
    lines = (line for line in text.splitlines() if "---||---" in line and "#" not in line)
    return {int(m[1]): (m[2], m[3]) for line in lines if (m := _INDEX_LINE.search(line))}

"""What pieces are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rameau.model.piece import FOLDER_SCORE


def name_parts(path: Path) -> tuple[str, ...]:
    """The folders that lead to a piece, and then its own name."""
    folders = path.parent.parts[1:]
    return folders if path.stem.lower() == FOLDER_SCORE and folders else (*folders, path.stem)


def piece_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, with as much of its path in front as keeps the names apart.

    Files that differ only in their suffix keep it.
    """
    bare = [name_parts(path) for path in paths]
    alike = Counter(bare)
    parts = [
        own if alike[own] == 1 else path.parts[1:] for own, path in zip(bare, paths, strict=True)
    ]
    depths = [1] * len(paths)
    while True:
        names = ["/".join(own[-depth:]) for own, depth in zip(parts, depths, strict=True)]
        uses = Counter(names)
        longer = [i for i, name in enumerate(names) if uses[name] > 1 and depths[i] < len(parts[i])]
        if not longer:
            return [n if uses[n] == 1 else str(path) for n, path in zip(names, paths, strict=True)]
        for index in longer:
            depths[index] += 1


def score_name(name: str, score: int) -> str:
    """Further scores in one file add `#2`, `#3`."""
    return name if score == 1 else f"{name}#{score}"


def file_name(piece: str) -> str:
    """A piece's name, fit to be the stem of a file."""
    return re.sub(r"[:/\\#]", "-", piece)


def distinct_file_names(pieces: Iterable[str]) -> Iterator[str]:
    """Those that a file system would take for one are told apart by a mark."""
    taken: set[str] = set()
    for name in map(file_name, pieces):
        while folded(name) in taken:
            name += "_"
        taken.add(folded(name))
        yield name


def folded(name: str) -> str:
    """The same whatever its case, and whether accents are stored apart, as macOS does, or not."""
    return unicodedata.normalize("NFC", name).casefold()


def natural_order(name: str) -> list[str]:
    """A sort key that puts 2 before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]

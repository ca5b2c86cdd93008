"""What pieces are called."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from rameau.model.folders import FOLDER_SCORE

FURTHER_SCORE = re.compile(r"(.+)#(\d+)", re.DOTALL)
"""The name of a piece that is not the first in its file: the file's name, and the number."""
_NUMBERS = re.compile(r"(\d+)")


def split_suffix(name: str) -> tuple[str, str]:
    """Return the stem and the suffix of a file's name, as `Path` would."""
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix) if stem and suffix else (name, "")


def name_parts(path: Path | str) -> tuple[str, ...]:
    """Return the folders that lead to a piece, followed by the piece's name."""
    folder, separator, name = str(path).rpartition(os.sep)
    folders, stem = _folder_parts(folder + separator), split_suffix(name)[0]
    return folders if stem.lower() == FOLDER_SCORE and folders else (*folders, stem)


@lru_cache(maxsize=64)
def _folder_parts(folder: str) -> tuple[str, ...]:
    return Path(folder).parts[1:]


def piece_names(paths: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """Return a different name for each file: its stem, after as much of its path as that takes.

    A file keeps its suffix if only that tells it from another, if its name is `taken`, or if its
    name could be that of a further score in another file, as `Prelude#2` could.
    """
    names, reserved = _shortest_names(paths), set(taken)
    used = {*names, *reserved}
    for index, name in enumerate(names):
        further = "#" in name and FURTHER_SCORE.fullmatch(name)
        if name in reserved or (further and further[1] in used):
            while name in used:
                name += Path(paths[index]).suffix
            names[index] = name
            used.add(name)
    return names


def _shortest_names(paths: Sequence[str]) -> list[str]:
    bare = [name_parts(path) for path in paths]
    if len(set(names := [parts[-1] for parts in bare])) == len(names):
        return names
    alike = Counter(bare)
    parts = [
        b if alike[b] == 1 else Path(path).parts[1:] for b, path in zip(bare, paths, strict=True)
    ]
    depths = [1] * len(paths)
    while True:
        names = ["/".join(part[-depth:]) for part, depth in zip(parts, depths, strict=True)]
        uses = Counter(names)
        longer = [i for i, name in enumerate(names) if uses[name] > 1 and depths[i] < len(parts[i])]
        if not longer:
            return [n if uses[n] == 1 else path for n, path in zip(names, paths, strict=True)]
        for index in longer:
            depths[index] += 1


def score_name(name: str, score: int) -> str:
    """Return the name of a file's nth score. Those after the first add `#2`, `#3` and so on."""
    return name if score == 1 else f"{name}#{score}"


def file_name(piece: str) -> str:
    """Return a piece's name as the stem of a file."""
    return re.sub(r"[:/\\#]", "-", piece)


def unused_file_name(piece: str, taken: set[str]) -> str:
    """Return a stem that no file system takes for one of those `taken`, and add it to them."""
    name = file_name(piece)
    while folded(name) in taken:
        name += "_"
    taken.add(folded(name))
    return name


def folded(name: str) -> str:
    """Return a name in a form that ignores letter case and Unicode normalization."""
    return unicodedata.normalize("NFC", name).casefold()


def natural_order(name: str) -> list[str]:
    """Return a sort key that puts 2 before 10."""
    parts = _NUMBERS.split(name)
    for index in range(1, len(parts), 2):
        parts[index] = parts[index].zfill(20)
    return parts

"""Finding the time-span trees and the groupings that analysts have made of a score."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from rameau.base.files import names_in
from rameau.base.problems import Place, RameauError, UsageError
from rameau.base.watermark import is_automatic
from rameau.inputs.input import Input, ScoreName
from rameau.inputs.naming import file_name, folded, name_parts
from rameau.inputs.zips import through_zip
from rameau.model.folders import FOLDER_SCORE

WHERE_TREES_GO = "put x-time-span.xml beside each score x, or time-span.xml beside score.xml"

_Listing = Callable[[Path], dict[str, Path]]
_DATABASE_SCORE = "msc-"
_KINDS = {"time-span": "ts-", "time-span-2": None, "grouping": "gpr-"}
"""What such a file is called, and how its name begins in the GTTM database."""


def with_trees(inputs: Sequence[Input], folder: ScoreName | None = None) -> list[Input]:
    """Return the inputs with the trees and groupings beside them, or in `folder` by name."""
    listing, where = cache(_listing), through_zip(Path(folder).absolute()) if folder else None
    found = []
    for item in inputs:
        first, second, grouping = (_find(item, kind, where, listing) for kind in _KINDS)
        trees = tuple(path for path in (first, second) if path and not is_automatic(path))
        found.append(replace(item, trees=trees, grouping=grouping))
    return found


def with_groupings(inputs: Sequence[Input], given: ScoreName | None) -> list[Input]:
    """Return the inputs with the given grouping: a file for one score, or a folder to search."""
    path = Path(given).expanduser().absolute() if given else None
    if path and not path.exists():
        raise RameauError("there is no such file or folder", Place(path), "check the path")
    if path and path.is_dir():
        listing = cache(_listing)
        found = [replace(i, grouping=_find(i, "grouping", path, listing)) for i in inputs]
        if inputs and not any(item.grouping for item in found):
            hint = "for a score x, call it x-grouping.xml or x/grouping.xml"
            raise RameauError("no grouping here is named for these scores", Place(path), hint)
        return found
    if path and len(inputs) > 1:
        hint = "name the score's own file; or, for several, the folder of their groupings"
        raise UsageError("a grouping goes with one score", hint=hint)
    return [replace(item, grouping=path) for item in inputs]


def _find(item: Input, kind: str, folder: Path | None, listing: _Listing) -> Path | None:
    for where, name in _names(item, kind, folder):
        path = listing(where).get(folded(f"{name}.xml"))
        if path and path != item.path:
            return path
    return None


def _names(item: Input, kind: str, folder: Path | None) -> Iterator[tuple[Path, str]]:
    stem, beside = item.path.stem, item.path.parent
    if folder:
        stems = [name_parts(item.path)[-1]] if item.starts_file else []
        for name in file_name(item.name), *stems:
            yield from [(folder / name, kind), (folder, f"{name}-{kind}")]
            if kind == "time-span":
                yield folder, name  # As `rameau tree` names it.
    if not item.starts_file:
        return
    yield beside, kind if stem.lower() == FOLDER_SCORE else f"{stem}-{kind}"
    if stem.lower().startswith(_DATABASE_SCORE) and (prefix := _KINDS[kind]):
        yield beside, prefix + stem[len(_DATABASE_SCORE) :]


def _listing(folder: Path) -> dict[str, Path]:
    return {folded(name): folder / name for name in names_in(folder)}

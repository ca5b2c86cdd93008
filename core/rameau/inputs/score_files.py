"""The inputs that a path stands for: a file, a folder, a zip or a pattern."""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rameau.base.problems import Place, Problem, RameauError, did_you_mean, warn
from rameau.inputs.dcml_layout import is_reviewed_copy
from rameau.inputs.folders import Folder, walk
from rameau.inputs.input import Input
from rameau.inputs.naming import natural_order, split_suffix
from rameau.inputs.zips import EDITORS, ZIP, enclosing_zip, through_zip, unopened
from rameau.plugin.extensions import Collection, Reader
from rameau.plugin.registry import Installed, plugin_errors, registry


def path_inputs(score: str, zips: dict[Path, bool]) -> Iterator[Input]:
    """Yield the inputs that a path stands for. Note in `zips` each that is met, and if it opens."""
    path, pattern = Path(os.path.abspath(os.path.expanduser(score))), score
    if archive := enclosing_zip(path):
        zips[archive] = True
        path = through_zip(path)
        pattern = str(path)
    if not os.path.exists(path) and (matches := _matching(pattern)):
        for match in matches:
            try:
                yield from path_inputs(os.path.join(os.curdir, match), zips)
            except RameauError as error:
                warn(error.problem)
    elif not score or not os.path.exists(path):
        everything = [f"{each.item.name}:all" for each in registry().all(Collection)]
        hint = f"name a file, a folder or a collection ({', '.join(everything)})"
        message = "there is no such file or folder"
        raise RameauError(message, Place(Path(score)), did_you_mean(score, everything, hint))
    elif path.is_dir():
        yield from _folder(path, _base(score, path), zips)
    elif path.name.lower().endswith(score_suffixes()):
        yield _file(path, _base(score, path))
    elif path.suffix.lower() in (".duckdb", ".parquet"):
        hint = "`query` and `sql` take an export after --db"
        raise RameauError("this is no score", Place(path), hint)
    elif path.suffix.lower() == ZIP:
        raise RameauError.of(unopened([path]))
    elif editor := EDITORS.get(path.suffix.lower()):
        raise RameauError.of(_needs_export(path, editor))
    else:
        registry().reader_for(Reader, path)  # Its error lists the formats.


def score_suffixes() -> tuple[str, ...]:
    return tuple(suffix for reader in registry().all(Reader) for suffix in reader.item.suffixes)


def _matching(pattern: str) -> list[str]:
    """Return the paths that match `*` and `?`, which Windows's shells leave to the program.

    Square brackets stand for themselves or, if that finds nothing, for a choice of characters.
    """
    if not re.search("[*?]", pattern):
        return []
    pattern = os.path.expanduser(pattern)
    found = glob.glob(pattern.replace("[", "[[]"), recursive=True)
    found = found or glob.glob(pattern, recursive=True)
    return sorted(filter(os.path.exists, found), key=natural_order)


def _base(score: str, path: Path) -> Path:
    """Return the working folder for a name that stays inside it, and else the path's own folder."""
    typed = Path(os.path.expanduser(score))
    return path.parent if typed.is_absolute() or os.pardir in typed.parts else Path.cwd()


def _file(path: Path, base: Path) -> Input:
    reader, real = registry().reader_for(Reader, path), os.path.realpath(path)
    includes = includes_of(reader, path)
    return Input(path.stem, str(path), reader, includes=includes, base=base, real_file=real)


def includes_of(reader: Installed[Reader], path: Path) -> tuple[Path, ...]:
    with plugin_errors(reader):
        return tuple(reader.item.includes(path)) if reader.item.includes else ()


def _needs_export(path: Path, editor: str) -> Problem:
    message = f"Rameau does not read {editor}'s own files"
    return Problem(message, Place(path), f"export it from {editor} as MusicXML")


def _folder(top: Path, base: Path, zips: dict[Path, bool]) -> list[Input]:
    """Return the scores under a folder, without hidden files and those of unknown formats.

    A corpus's reviewed copies are skipped too, unless the folder has nothing else.
    """
    suffixes, found = score_suffixes(), list[tuple[Folder, list[str]]]()
    for folder in walk(top):
        scores = [name for name in folder.names if name.lower().endswith(suffixes)]
        if len(scores) < len(folder.names):
            _note_others(folder, scores, zips)
        found.append((folder, scores))
    if not any(scores for _, scores in found):
        hint = f"Rameau reads {', '.join(sorted(suffixes))}"
        kind = "zip" if top.suffix.lower() == ZIP else "folder"
        raise RameauError(f"there is no score in this {kind}", Place(top), hint)
    kept = [(f, [n for n in names if not is_reviewed_copy(f.path, n)]) for f, names in found]
    found = kept if any(names for _, names in kept) else found
    readers: dict[str, Installed[Reader]] = {}
    return [item for folder, names in found for item in _in_folder(folder, names, base, readers)]


def _note_others(folder: Folder, scores: list[str], zips: dict[Path, bool]) -> None:
    """Note a folder's zips, and warn of each editor's file that has not been exported."""
    stems = {split_suffix(name)[0] for name in scores}
    for name in folder.names:
        stem, suffix = split_suffix(name)
        if suffix.lower() == ZIP:
            zips.setdefault(folder.path / name, False)
        elif suffix.lower() in EDITORS and stem not in stems:
            warn(_needs_export(folder.path / name, EDITORS[suffix.lower()]))


def _in_folder(
    folder: Folder, names: list[str], base: Path, readers: dict[str, Installed[Reader]]
) -> Iterator[Input]:
    """Yield the inputs of some files. `readers` gathers the reader of each row of suffixes."""
    prefix, real_prefix = os.path.join(folder.path, ""), os.path.join(folder.real, "")
    for name in names:
        file, suffixes = prefix + name, name[name.find(".") :]
        real = real_prefix + name if real_prefix != prefix else None
        real = os.path.realpath(file) if name in folder.links else real
        try:
            if not (reader := readers.get(suffixes)):
                reader = readers[suffixes] = registry().reader_for(Reader, Path(file))
            includes = includes_of(reader, Path(file)) if reader.item.includes else ()
        except RameauError as error:
            warn(replace(error.problem, place=error.problem.place or Place(Path(file))))
        else:
            yield Input(
                split_suffix(name)[0], file, reader, False, includes, base=base, real_file=real
            )

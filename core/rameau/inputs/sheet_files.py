"""Finding the answer sheets of a score: beside it, or by name under a folder."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rameau.base.files import names_in
from rameau.base.problems import Place, Problem, RameauError, warn
from rameau.base.watermark import AUTOMATIC_MARK, is_automatic
from rameau.cache.digests import digest, of_extension, of_file
from rameau.inputs.dcml_layout import harmonies_folder
from rameau.inputs.folders import walk
from rameau.inputs.naming import file_name, folded, name_parts
from rameau.inputs.zips import through_zip
from rameau.model.folders import FOLDER_SCORE
from rameau.plugin.extensions import SheetReader
from rameau.plugin.registry import Installed, registry

FIRST_ANALYST = "first"
FOLDER_SHEET = "analysis"


class SheetFile(NamedTuple):
    path: Path
    reader: Installed[SheetReader] | None
    """`None` for the labels that are written in the score itself."""
    score: int = 1
    """Which piece of the score's file it is for: `x-2.fun` is the sheet of `x#2`."""
    analyst: str = FIRST_ANALYST
    bundled: bool = False
    """Whether it comes with a collection, so that the user can do nothing about it."""

    @property
    def chord_names(self) -> bool:
        """Whether it names chords and no keys."""
        return bool(self.reader and self.reader.item.chord_names)

    @property
    def rank(self) -> int:
        """Of a score's sheets, the one of lowest rank is preferred."""
        return (self.reader and self.reader.item.rank) or 0

    @staticmethod
    def at(path: Path) -> "SheetFile":
        return SheetFile(path, registry().reader_for(SheetReader, path))


def sheet_key(file: SheetFile) -> str:
    """Return a hash of a sheet's bytes, of its reader, and of which piece it is for."""
    return digest(of_file(file.path), file.reader and of_extension(file.reader), file.score)


class SheetFinder:
    """Lists each folder once, however many scores it holds."""

    def __init__(self, folder: Path | None) -> None:
        self._suffixes = [
            (suffix, reader)
            for reader in registry().all(SheetReader)
            for suffix in reader.item.suffixes
        ]
        self._endings = tuple(suffix[1:] for suffix, _ in self._suffixes)
        self._listed: dict[Path, dict[str, list[SheetFile]]] = {}
        self._under: dict[str, dict[tuple[str, ...], list[SheetFile]]] = defaultdict(dict)
        self._subfolders: set[str] = set()
        self._without_sheets: set[str] = set()
        self.found_any = False
        """Whether the folder has had a sheet with the name of any score."""
        if folder:
            self._index(through_zip(folder.absolute()))

    def for_file(self, name: str, file: str) -> tuple[SheetFile, ...]:
        if (folder := file.rpartition(os.sep)[0]) in self._without_sheets:
            return ()
        path = Path(file)
        beside, in_corpus = self._listing(path.parent), self._in_corpus(path)
        if not (beside or self._under or harmonies_folder(path.parent)):
            self._without_sheets.add(folder)
            return ()
        *folders, stem = name_parts(path)
        found = self._by_name(name, [file_name(name), stem], folders, Path(path.anchor, *folders))
        stems = (folded(key) for key in (path.name, path.stem, stem))
        return _without_automatic(
            name, found or next((beside[key] for key in stems if key in beside), in_corpus)
        )

    def for_member(self, name: str, bundled: Iterable[Path]) -> tuple[SheetFile, ...]:
        """Return the sheets of `chorales:7`: `chorales-7.fun`, `7.fun`, `007.fun` or `bundled`."""
        short = name.partition(":")[2]
        stems = [file_name(name), short, short.zfill(2), short.zfill(3)]
        fallback = (SheetFile.at(path)._replace(bundled=True) for path in bundled)
        return _without_automatic(name, self._by_name(name, stems, [], None) or fallback)

    def for_value(self, name: str) -> tuple[SheetFile, ...]:
        """Return the sheets under the folder that are named for a piece that no file holds."""
        found = self._by_name(name, [file_name(name)], [], None)
        sheets = _without_automatic(name, (sheet for sheet in found if sheet.score == 1))
        if sheets:
            warn(sheet_by_name_alone(name))
        return sheets

    def _in_corpus(self, score: Path) -> list[SheetFile]:
        """Return the sheets of `MS3/x.mscx`: `harmonies/x.harmonies.tsv`, or the older `x.tsv`."""
        if not (folder := harmonies_folder(score.parent)):
            return []
        listed = self._listing(folder).get(folded(score.stem), [])
        sheets, older = (
            [sheet for sheet in listed if sheet.score == 1],
            folder / f"{score.stem}.tsv",
        )
        return [SheetFile.at(older)] if not sheets and older.is_file() else sheets

    def _index(self, folder: Path) -> None:
        if not folder.is_dir():
            raise RameauError("there is no such folder", Place(folder), "check the path of sheets")
        for root, *_ in walk(folder):
            parts = root.relative_to(folder).parts
            self._subfolders.update(parts)
            for stem, sheets in self._listing(root).items():
                if stem == FOLDER_SCORE:
                    self._under[folded(root.name)][parts[:-1]] = sheets
                else:
                    self._under[stem][parts] = sheets

    def _by_name(
        self, piece: str, stems: Sequence[str], folders: Sequence[str], parent: Path | None
    ) -> list[SheetFile]:
        """Return the sheets of a stem, preferring subfolders that mirror the score's.

        Other subfolders only count if the sheets are plainly filed in another way than the scores.
        """
        keys = (folded(stem) for stem in stems)
        places = next((self._under[key] for key in keys if key in self._under), {})
        self.found_any |= bool(places)
        mirrored = [p for p in places if not p or tuple(folders[-len(p) :]) == p]
        if mirrored:
            return places[max(mirrored, key=len)]
        neighbours = parent and any((parent.parent / parts[-1]).is_dir() for parts in places)
        if neighbours or (folders and folders[-1] in self._subfolders):
            return []
        if len(places) > 1:
            message = "several subfolders have a sheet of this name, so none is used"
            warn(Problem(message, hint="give --sheets the right subfolder", piece=piece))
            return []
        return next(iter(places.values()), [])

    def _listing(self, folder: Path) -> dict[str, list[SheetFile]]:
        """Return the sheets in a folder by the stem of their score, the preferred one first."""
        if folder not in self._listed:
            names = names_in(folder)
            likely = sorted(name for name in names if name.lower().endswith(self._endings))
            sheets = {name: self._sheet(folder, name) for name in likely}
            others = (name for name in names if not sheets.get(name)) if sheets else ()
            stems = {folded(name.rpartition(".")[0]) for name in others}
            listing = self._listed[folder] = defaultdict(list)
            found = filter(None, sheets.values())
            for stem, sheet in sorted(found, key=lambda pair: pair[1].rank):
                listing[stem].append(sheet)
                further = re.fullmatch(r"(.+)-([2-9]|[1-9]\d+)", stem)
                if further and stem not in stems:
                    listing[further[1]].append(sheet._replace(score=int(further[2])))
        return self._listed[folder]

    def _sheet(self, folder: Path, name: str) -> tuple[str, SheetFile] | None:
        """Return the stem of a sheet's score and the sheet, or `None` for any other file."""
        lower = name.lower()
        for suffix, reader in self._suffixes:
            if lower == FOLDER_SHEET + suffix or (lower == suffix[1:] and "." in lower):
                return FOLDER_SCORE, SheetFile(folder / name, reader)
            if lower.endswith(suffix) and reader.item.rank is not None:
                return folded(name[: -len(suffix)]), SheetFile(folder / name, reader)
        return None


def _without_automatic(piece: str, sheets: Iterable[SheetFile]) -> tuple[SheetFile, ...]:
    listed = list(sheets)
    kept = tuple(sheet for sheet in listed if not is_automatic(sheet.path))
    if len(kept) < len(listed):
        warn(automatic_sheet(piece))
    return kept


def sheet_by_name_alone(piece: str) -> Problem:
    message = "the piece is not just as a file has it, so its sheet may be for other notes"
    return Problem(message, hint="check the sheet's fit", piece=piece)


def automatic_sheet(piece: str) -> Problem:
    hint = f'once you have corrected one, delete the line with "{AUTOMATIC_MARK}"'
    message = "an analysis that Rameau wrote is not taken for a sheet"
    return Problem(message, hint=hint, piece=piece)

"""Taking in dropped files, folders and zips. Each file is added, or refused by name."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from werkzeug.datastructures import FileStorage

from rameau import Piece, Problem, RameauError, Reader, SheetReader, read_sheet
from rameau.commands import (
    Input,
    LoadedScore,
    Workers,
    collecting,
    extract_zip,
    included_names,
    plugin_errors,
    registry,
    select,
)
from rameau.reading import AUTOMATIC_MARK, read_text
from rameau_plugins.web.file_names import FOLDER_SCORE, Names, safe_path, safe_stem
from rameau_plugins.web.library import SETTINGS, Entry, score_owner, sheet_suffixes
from rameau_plugins.web.workspace import Location, Workspace

MAX_UPLOAD_BYTES = 100_000_000
MAX_FILES = 5_000
TOO_MUCH = Problem(
    f"the page takes {MAX_UPLOAD_BYTES // 10**6} MB and {MAX_FILES:,} files at a time",
    hint="add them in several goes",
)
RULES, METADATA = ".toml", ".csv"

_MAX_FILE_BYTES = 20_000_000
_ZIP = ".zip"
_EDITORS = ".sib", ".musx", ".mus", ".dorico"
_OTHER_SHEETS = {".txt": ".rntxt", ".tsv": ".harmonies.tsv"}
_UNKNOWN = Problem(
    "this is no score or analysis that Rameau reads",
    hint="it reads MuseScore, MusicXML, LilyPond, kern, MEI, ABC and MIDI",
)
_NEEDS_EXPORT = Problem("Rameau cannot read this program's own files", hint="export as MusicXML")
_INCLUDES = Problem("a dropped score cannot include other files", hint="paste them into it")
_NO_SCORE = Problem(
    "there is no score without an analysis to go with this",
    hint="if it is an analysis, open its score and drop it there",
)
_AUTOMATIC = Problem(
    "Rameau wrote this analysis, so it is not taken for a person's",
    hint="open the score and correct the analysis there",
)


def _suffixes() -> tuple[str, ...]:
    """Return the suffixes of the files that may be of use, other than zips."""
    scores = (suffix for each in registry().all(Reader) for suffix in each.item.suffixes)
    sheets = (suffix for each in registry().all(SheetReader) for suffix in each.item.suffixes)
    return *scores, *sheets, RULES, METADATA


def limits() -> dict[str, object]:
    """Return what the browser needs to know before it sends files."""
    excess = f"{TOO_MUCH.message.capitalize()}: {TOO_MUCH.hint}.".replace(" mb", " MB")
    suffixes = *_suffixes(), _ZIP
    return {"suffixes": suffixes, "bytes": MAX_UPLOAD_BYTES, "files": MAX_FILES, "excess": excess}


class _Described(NamedTuple):
    path: Path
    title: str
    composer: str
    pieces: int


def _described(score: LoadedScore) -> _Described:
    """Read a score without the cache, in which a refused file must leave nothing."""
    path, reader = score.input.path, score.input.reader
    assert reader
    with plugin_errors(reader), collecting():
        found = reader.item.read(path)
    first = next((piece for piece in found if isinstance(piece, Piece) and piece.notes), None)
    if not first:
        errors = (error for error in found if isinstance(error, RameauError))
        raise next(errors, RameauError("the file has no notes", hint="check that it is whole"))
    return _Described(path, first.title or "", first.composer or "", len(found))


@dataclass
class Upload:
    """One drop, and what came of it."""

    workspace: Workspace
    into: str = ""
    """The folder of the library for files that come without one."""
    piece: str = ""
    """The piece that is open, which takes an analysis that comes without a score."""
    scores: list[Entry] = field(default_factory=list)
    """Those that were added, or were there already."""
    known: dict[str, str] = field(default_factory=dict)
    """The name that each file has which was there already."""
    analysed: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    refused: dict[Problem, list[str]] = field(default_factory=dict)
    """The names of the files, by the reason."""
    _waiting: dict[Path, PurePosixPath] = field(default_factory=dict)
    """The path that each file was dropped with, by where it lies until it is dealt with."""
    _added: list[tuple[PurePosixPath, str]] = field(default_factory=list)
    """The path that each score was dropped with, and its name."""

    def take(self, files: Sequence[FileStorage]) -> None:
        """Add some files to the library."""
        with self.workspace.library.scratch() as folder:
            self._receive(files, Path(folder))
            for path in list(self._waiting):
                self._screen(path)
            self._add_scores(Path(folder))
            for path in list(self._waiting):
                self._add_other(path)

    def _receive(self, files: Sequence[FileStorage], folder: Path) -> None:
        """Write the files under their relative paths. Namesakes go into different subfolders."""
        uses: Counter[str] = Counter()
        for file in files:
            given = safe_path(file.filename or "")
            uses[str(given).casefold()] += 1
            path = folder / str(uses[str(given).casefold()]) / given
            self._waiting[path] = given
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                file.save(path)
            except OSError as error:
                self._refuse(path, Problem(f"the file cannot be kept: {error.strerror}"))
        for number, path in enumerate([path for path in self._waiting if path.suffix == _ZIP]):
            self._unpack(path, folder / f"zip-{number}")

    def _unpack(self, archive: Path, folder: Path) -> None:
        given = self._waiting[archive]
        try:
            with collecting() as problems:
                others = extract_zip(archive, _suffixes(), folder)
        except RameauError as error:
            self._refuse(archive, error.problem)
            return
        for problem in problems:
            self._note_refused(given, problem)
        self._drop(archive)
        paths = sorted(
            {*(p for p in folder.rglob("*") if p.is_file()), *(folder / p for p in others)}
        )
        inside = [path.relative_to(folder) for path in paths if path.is_relative_to(folder)]
        has_folder = len({path.parts[0] for path in inside}) == 1 and len(inside[0].parts) > 1
        for path in inside:
            dropped = safe_path(f"{given.parent if has_folder else given.with_suffix('')}/{path}")
            if path in others:
                self._note_refused(dropped, _unreadable(path))
            else:
                self._waiting[folder / path] = dropped
        if not inside and not problems:
            self._note_refused(given, Problem("the zip is empty", hint="make it again"))

    def _screen(self, path: Path) -> None:
        """Refuse a file that is of no use, too large, or could reach outside the upload."""
        try:
            if path.suffix.lower() == _ZIP:
                self._refuse(
                    path, Problem("a zip in a zip is not opened", hint="drop it by itself")
                )
            elif not path.name.lower().endswith(_suffixes()):
                self._refuse(path, _unreadable(path))
            elif path.stat().st_size > _MAX_FILE_BYTES:
                message = f"the page takes files of up to {_MAX_FILE_BYTES // 10**6} MB"
                self._refuse(path, Problem(message, hint="save each movement by itself"))
            elif path.suffix.lower() in _including_suffixes():
                names = included_names(read_text(path))
                if any(PureWindowsPath(name).name != name for name in names):
                    self._refuse(path, _INCLUDES)
        except RameauError as error:
            self._refuse(path, error.problem)

    def _add_scores(self, folder: Path) -> None:
        with collecting() as problems:
            found = {item.path: replace(item, named=True) for item in select([folder])}
            for item in [item for item in found.values() if item.includes]:
                self._refuse(item.path, _INCLUDES)
            inputs = [item for item in found.values() if item.path in self._waiting]
            described = list(Workers(self.workspace.jobs).each(inputs, _described))
        with self.workspace.library.lock:
            self._store(described, found)
        by_name = {item.name: item.path for item in inputs}
        for problem in (problem for problem in problems if problem.severity == "error"):
            path = problem.place.path if problem.place else by_name.get(problem.piece or "")
            if path in self._waiting:
                self._refuse(path, problem)

    def _store(self, scores: Sequence[_Described], inputs: dict[Path, Input]) -> None:
        library, names = self.workspace.library, self.workspace.names()
        entries = library.entries()
        known, sheets = {entry.origin: entry for entry in entries.values()}, set[Path]()
        places = [self._folder_and_stem(self._waiting[x.path], x.title) for x in scores]
        stems = Counter(stem.casefold() for _, stem in set(places))
        for (path, title, composer, pieces), (folder, stem) in zip(scores, places, strict=True):
            given, content = self._waiting.pop(path), path.read_bytes()
            origin = hashlib.sha256(f"{folder}/{stem}\0".encode() + content).hexdigest()
            if entry := known.get(origin):
                self.known[given.name] = entry.name
            else:
                # Where every student's folder has an `exercise.mscz`, each is named for its own.
                if folder and stems[stem.casefold()] > 1:
                    stem = f"{stem} ({PurePosixPath(folder).name})"
                relative = str(PurePosixPath(folder, stem + given.suffix))
                wanted = Entry(stem, relative, title, composer, pieces, origin)
                entry = self._with_free_name(wanted, entries.get(stem), names)
                library.add(entry, content)
                entries[entry.name] = known[origin] = entry
            library.forget_refused(folder, given.name)
            self.scores.append(entry)
            self._added.append((given, entry.name))
            sheets |= self._store_sheets(entry, inputs[path])
        for path in sheets:
            self._waiting.pop(path, None)

    def _with_free_name(self, wanted: Entry, namesake: Entry | None, names: Names) -> Entry:
        """Return an entry whose name no score has, and whose path no file of the user's has."""
        path, entry = PurePosixPath(wanted.path), None
        marks = list(_marks(namesake, wanted.folder, path.suffix))
        while not entry or self.workspace.library.path(entry).exists():
            name = names.take(wanted.name, marks, wanted.pieces)
            entry = wanted._replace(name=name, path=str(path.with_stem(name)))
        if entry != wanted:
            remark = f"{path.name} is called {entry.name}, as its name was taken."
            if namesake and namesake.folder == wanted.folder:
                remark += f" If it is a new version, remove {namesake.name} under Scores."
            self.remarks.append(remark)
        return entry

    def _store_sheets(self, entry: Entry, item: Input) -> set[Path]:
        """Keep the sheets that came with a score, and return their paths."""
        library = self.workspace.library
        for number in {sheet.score for sheet in item.sheets}:
            paths = [sheet.path for sheet in reversed(item.sheets) if sheet.score == number]
            sheets = {_sheet_suffix(path): path.read_bytes() for path in paths}
            name = entry.name + (f"#{number}" if number > 1 else "")
            stem = self.workspace.locate(name).stem
            if library.sheets(stem) and not sheets.items() <= library.sheets(stem).items():
                self.remarks.append(f"{name} keeps its analysis. To replace it, drop one alone.")
            elif not library.sheets(stem):
                library.write_sheets(stem, sheets, score_owner(entry.name))
                self.analysed.append(name)
        return {sheet.path for sheet in item.sheets}

    def _folder_and_stem(self, given: PurePosixPath, title: str = "") -> tuple[str, str]:
        """Return where a file goes. `song/score.mxl` is called `song`, as on the command line."""
        folders, stem = [part for part in given.parent.parts if part != "MS3"], given.stem
        if stem.lower() == FOLDER_SCORE:
            stem = folders.pop() if folders else safe_stem(title.replace(": ", ", "))
        return "/".join(folders) or self.into, stem

    def _add_other(self, path: Path) -> None:
        """Keep a file that is no score: rules, metadata, or an analysis that came by itself."""
        name, library = self._waiting[path].name, self.workspace.library
        try:
            if path.suffix.lower() == RULES or (
                path.suffix.lower() == METADATA and _has_pieces(path)
            ):
                library.store(
                    library.folder / SETTINGS / name, path.read_bytes(), f"setting:{name}"
                )
                self.settings.append(name)
            elif path.suffix.lower() == METADATA:
                hint = "a table about your scores needs one with their names"
                raise RameauError("the table has no column “piece”", hint=hint)
            elif not (_sheet_suffix(path) and (piece := self._piece_of(path))):
                raise RameauError.of(_NO_SCORE if _sheet_suffix(path) else _UNKNOWN)
            else:
                self._attach(path, self.workspace.locate(piece))
                self.analysed.append(piece)
            self._drop(path)
        except RameauError as error:
            self._refuse(path, error.problem)

    def _piece_of(self, sheet: Path) -> str | None:
        """Return the piece of an analysis that the command line would not find by itself."""
        given = self._waiting[sheet]
        stem = given.name.removesuffix(_sheet_suffix(sheet)).removesuffix(given.suffix).casefold()
        if self.scores:
            beside = {
                p.stem.casefold(): name for p, name in self._added if p.parent == given.parent
            }
            name = beside.get(stem) or (next(iter(beside.values())) if len(beside) == 1 else None)
            has_one = name and self.workspace.library.sheet_paths(self.workspace.locate(name).stem)
            return None if has_one else name
        if self.piece and len(self._waiting) == 1 and not self.analysed:
            return self.piece
        names = *self.workspace.library.entries(), *self.workspace.given
        known = {name.casefold(): name for name in names}
        is_folders = stem in ("analysis", "harmonies")
        return known.get(given.parent.name.casefold() if is_folders else stem)

    def _attach(self, path: Path, location: Location) -> None:
        """Make a file the analysis of a piece, unless it is none or is of other music."""
        if AUTOMATIC_MARK in read_text(path):
            raise RameauError.of(_AUTOMATIC)
        with collecting():
            piece = LoadedScore(location.input).numbered[location.number]
            sheet = read_sheet(path, replace(piece))  # The copy is not cached.
        # A student's may fit badly, but a wrong file must not take the place of an analysis.
        is_first = not self.workspace.library.sheet_paths(location.stem)
        if not (sheet.analysis or (sheet.written and is_first)):
            raise RameauError.of(sheet.problems[-1])
        sheets = {_sheet_suffix(path): path.read_bytes()}
        self.workspace.library.replace_sheets(location.stem, sheets, location.owner)

    def _refuse(self, path: Path, problem: Problem) -> None:
        self._note_refused(self._waiting[path], problem)
        self._drop(path)

    def _drop(self, path: Path) -> None:
        del self._waiting[path]
        if path.is_file():
            path.unlink()

    def _note_refused(self, given: PurePosixPath, problem: Problem) -> None:
        line = f"line {problem.place.line}: " if problem.place and problem.place.line else ""
        reason = Problem(line + problem.message, None, problem.hint, problem.excerpt)
        self.refused.setdefault(reason, []).append(str(given))
        if folder := self._folder_and_stem(given)[0]:
            self.workspace.library.note_refused(folder, given.name, reason.message)


def _marks(namesake: Entry | None, folder: str, suffix: str) -> Iterator[str]:
    """Yield what tells a score from its namesake: its folder or its format."""
    if namesake and folder and namesake.folder != folder:
        yield PurePosixPath(folder).name
    if namesake and not namesake.path.endswith(suffix):
        yield suffix[1:]


def _including_suffixes() -> tuple[str, ...]:
    """Return the suffixes of the formats that can include other files."""
    readers = (each.item for each in registry().all(Reader) if each.item.includes)
    return tuple(suffix for reader in readers for suffix in reader.suffixes)


def _unreadable(path: Path) -> Problem:
    return _NEEDS_EXPORT if path.suffix.lower() in _EDITORS else _UNKNOWN


def _sheet_suffix(path: Path) -> str:
    """Return the suffix with which an analysis is found beside its score, or "" if it is none."""
    matching = (suffix for suffix in sheet_suffixes() if path.name.lower().endswith(suffix))
    return next(matching, _OTHER_SHEETS.get(path.suffix.lower(), ""))


def _has_pieces(table: Path) -> bool:
    return "piece" in read_text(table).partition("\n")[0].lower()

"""Turning files, folders and collections into the list of inputs that a command works on."""

import glob
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from rameau.base.problems import Place, Problem, RameauError, did_you_mean, warn
from rameau.base.unpacked_paths import shown_path
from rameau.cache.digests import digest, of_core, of_extension, of_file
from rameau.cache.entries import Entries
from rameau.cache.slots import slots_for
from rameau.inputs.dcml_layout import is_reviewed_copy
from rameau.inputs.folders import walk
from rameau.inputs.held import Held, free_names
from rameau.inputs.naming import FURTHER_SCORE, natural_order, piece_names
from rameau.inputs.sheet_files import SheetFile, SheetFinder
from rameau.inputs.tunebooks import one_piece_reader
from rameau.inputs.zips import EDITORS, ZIP, enclosing_zip, through_zip, unopened
from rameau.plugin.extensions import Collection, Member, Reader
from rameau.plugin.registry import Installed, plugin_errors, registry

ScoreName = str | os.PathLike[str]

DEFAULT_SCORES = ("chorales:distinct",)

_READING_CODE = "base", "model", "formats", "cache", "inputs"


@dataclass(frozen=True, slots=True)
class Input:
    """One score file or one piece, with all that is needed to read it in another process."""

    name: str
    path: Path
    reader: Installed[Reader] | None
    """`None` for a piece that is not as any file had it."""
    named: bool = True
    """False if it was only found in a folder, where a file that is no score is passed over."""
    includes: tuple[Path, ...] = ()
    sheets: tuple[SheetFile, ...] = ()
    collection: Installed[Collection] | None = None
    member: Member | None = None
    trees: tuple[Path, ...] = ()
    """Analysts' time-span trees. These and the grouping are only looked for when needed."""
    grouping: Path | None = None
    always_counted: bool = False
    """Whether it counts even if another input has the same music."""
    base: Path | None = None
    """The folder that holds what the user named. An export gives paths from there."""
    uses_own_labels: bool = True
    """Whether labels in the score are a sheet of a piece that has no other."""
    carried: tuple[str, Entries] | None = None
    """On a cluster, its `identity` on the client and the cache entries that came with it."""
    is_one_piece: bool = False
    """Whether it is one piece out of a collection's file, as `essen:altdeu10#5` is."""
    held: Held | None = None
    """A piece that was given as a value. The file at `path`, if there is one, is not read."""
    chosen_sheets: tuple[SheetFile, ...] = ()
    """Sheets that a program has given it. They come before those that are found."""

    def with_sheet(self, path: Path, number: int = 1) -> "Input":
        """Return the input with a preferred sheet for one of the pieces in its file."""
        sheet = SheetFile.at(path)._replace(score=number)
        chosen = *self.chosen_sheets, sheet
        return replace(self, sheets=(sheet, *self.sheets), chosen_sheets=chosen)

    @property
    def is_from_file(self) -> bool:
        """Whether its music is its file's, so that what lies beside the file is about it."""
        return self.reader is not None

    @property
    def starts_file(self) -> bool:
        """Whether it has the first piece of its file, which analysts' other files are about."""
        return self.is_from_file and not (self.held and self.held.number > 1)

    @property
    def is_performance(self) -> bool:
        return bool(self.reader and self.reader.item.performance)

    @property
    def identity(self) -> str:
        """The hash under which the cache stores this input."""
        if self.carried:
            return self.carried[0]
        if self.held:
            return f"slot {self.held.slot}"
        return digest(str(shown_path(self.path)), self.name if self.member else None)

    def key(self) -> str:
        """Return a hash of its bytes and its includes, and of the code that reads them."""
        plugins = [of_extension(plugin) for plugin in (self.reader, self.collection) if plugin]
        if self.held:
            contents = [self.held.content, self.name]
        else:
            contents = [of_file(file) for file in (self.path, *self.includes)]
        return digest(self.identity, of_core(*_READING_CODE), plugins, contents)

    @property
    def files(self) -> tuple[Path, ...]:
        analysts = *(sheet.path for sheet in self.sheets), *self.trees, self.grouping
        scores = () if self.held else (self.path, *self.includes)
        return *scores, *filter(None, analysts)


def files_of(inputs: Iterable[Input]) -> Iterator[Path]:
    return (file for item in inputs for file in item.files)


def select(scores: Sequence[ScoreName | Input], sheets: ScoreName | None = None) -> list[Input]:
    """Return the inputs, each once, in the order given. Report and skip unusable ones."""
    finder = SheetFinder(Path(sheets) if sheets else None)
    found: dict[str, Input] = {}
    zips: dict[Path, bool] = {}
    listing = cache(_listing)  # A collection is listed once, however often it is named.
    given = {id(score) for score in scores if isinstance(score, Input)}
    for score in scores:
        try:
            for item in [score] if isinstance(score, Input) else _named(score, zips, listing):
                identity = _identity(item)
                known = found.setdefault(identity, item)
                newly_counted = item.always_counted and not known.always_counted
                if newly_counted or (item.named and not known.named):
                    found[identity] = item
        except RameauError as error:
            warn(error.problem)
    if passed_over := [path for path, opened in zips.items() if not opened]:
        warn(unopened(passed_over))
    included = {os.path.realpath(path) for item in found.values() for path in item.includes}
    inputs = [item for identity, item in found.items() if item.named or identity not in included]
    inputs = [item for item in inputs if _whole_file(item) not in found]
    names = _names(inputs, given)
    sheet_files = [
        tuple(dict.fromkeys([*item.chosen_sheets, *_sheets(item, name, finder)]))
        for item, name in zip(inputs, names, strict=True)
    ]
    inputs = _with_slots(
        [replace(i, name=n, sheets=s) for i, n, s in zip(inputs, names, sheet_files, strict=True)]
    )
    if sheets and inputs and not finder.found_any:
        hint = "a sheet has its score's name, as x.rntxt for x.mxl"
        warn(Problem("no sheet here is named for these scores", Place(Path(sheets)), hint))
    return inputs


def _file_identity(item: Input) -> str:
    if item.collection and item.member:
        return f"{item.collection.item.name}:{item.member.name}"
    return os.path.realpath(item.path)


def _identity(item: Input) -> str:
    """Return what an input has in common with another way of naming the same."""
    if not item.held:
        return _file_identity(item)
    if item.held.one_of_many:
        return f"{_file_identity(item)}#{item.held.number}"
    return item.held.content if item.is_from_file else f"value {id(item)}"


def _whole_file(item: Input) -> str | None:
    """Return the identity of the file of several pieces that an input is one piece of."""
    if item.held and item.held.one_of_many:
        return _file_identity(item)
    return item.name.rpartition("#")[0] if item.is_one_piece else None


def _names(inputs: Sequence[Input], given: Container[int]) -> list[str]:
    """Return a different name for each input. A piece that was `given` keeps its own if it can."""
    names = {n: item.name for n, item in enumerate(inputs) if item.member and not item.held}
    files = [n for n, item in enumerate(inputs) if n not in names and id(item) not in given]
    paths = [shown_path(inputs[n].path) for n in files]
    names |= zip(files, piece_names(paths, names.values()), strict=True)
    pieces = [n for n in range(len(inputs)) if n not in names]
    pieces.sort(key=lambda n: not inputs[n].is_from_file)
    wanted = (inputs[n].name for n in pieces)
    names |= zip(pieces, free_names(wanted, set(names.values())), strict=True)
    return [names[n] for n in range(len(inputs))]


def _sheets(item: Input, name: str, finder: SheetFinder) -> tuple[SheetFile, ...]:
    """Return an input's sheets. A piece that is not as its file had it gets none from there."""
    if not item.is_from_file:
        return finder.for_value(name)
    if item.member:
        sheets = finder.for_member(_file_identity(item), item.member.sheets)
    else:
        sheets = finder.for_file(item.held.file_name if item.held else name, item.path)
    if item.held:
        return tuple(s._replace(score=1) for s in sheets if s.score == item.held.number)
    return sheets


def _with_slots(inputs: Sequence[Input]) -> list[Input]:
    slots = iter(slots_for([digest(i.held.content, i.name) for i in inputs if i.held]))
    return [replace(i, held=i.held._replace(slot=next(slots))) if i.held else i for i in inputs]


def _named(
    given: ScoreName, zips: dict[Path, bool], listing: Callable[[str], dict[str, Member]]
) -> Iterator[Input]:
    """Return the inputs that a name stands for: a collection's members, or files."""
    score = os.fspath(given)
    prefix, colon, selector = score.partition(":")
    if colon and any(each.item.name == prefix for each in registry().all(Collection)):
        return _members(registry().get(Collection, prefix), listing(prefix), selector)
    return _expand(score, zips)


def _listing(name: str) -> dict[str, Member]:
    collection = registry().get(Collection, name)
    with plugin_errors(collection):
        return {member.name: member for member in collection.item.members()}


def _expand(score: str, zips: dict[Path, bool]) -> Iterator[Input]:
    """Yield the inputs that a path stands for. Note in `zips` each that is met, and if it opens."""
    path, pattern = Path(os.path.abspath(os.path.expanduser(score))), score
    if archive := enclosing_zip(path):
        zips[archive] = True
        path = through_zip(path)
        pattern = str(path)
    if not os.path.exists(path) and (matches := _matching(pattern)):
        for match in matches:
            try:
                yield from _expand(os.path.join(os.curdir, match), zips)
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
        yield _file(path, True, _base(score, path))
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


def _file(path: Path, named: bool, base: Path) -> Input:
    reader = registry().reader_for(Reader, path)
    return Input(path.stem, path, reader, named, _includes(reader, path), base=base)


def _includes(reader: Installed[Reader], path: Path) -> tuple[Path, ...]:
    with plugin_errors(reader):
        return tuple(reader.item.includes(path)) if reader.item.includes else ()


def _needs_export(path: Path, editor: str) -> Problem:
    message = f"Rameau does not read {editor}'s own files"
    return Problem(message, Place(path), f"export it from {editor} as MusicXML")


def _folder(folder: Path, base: Path, zips: dict[Path, bool]) -> Iterator[Input]:
    """Yield the scores under a folder, skipping hidden files and those of unknown formats.

    A corpus's reviewed copies are skipped too, unless the folder has nothing else.
    """
    suffixes = score_suffixes()
    paths = []
    for root, names in walk(folder):
        visible = [root / name for name in names]
        scores = [path for path in visible if path.name.lower().endswith(suffixes)]
        stems = {path.stem for path in scores}
        for path in visible:
            if path.suffix.lower() == ZIP:
                zips.setdefault(path, False)
            elif path.suffix.lower() in EDITORS and path.stem not in stems:
                warn(_needs_export(path, EDITORS[path.suffix.lower()]))
        paths += scores
    if not paths:
        hint = f"Rameau reads {', '.join(sorted(suffixes))}"
        kind = "zip" if folder.suffix.lower() == ZIP else "folder"
        raise RameauError(f"there is no score in this {kind}", Place(folder), hint)
    for path in [path for path in paths if not is_reviewed_copy(path)] or paths:
        try:
            yield _file(path, False, base)
        except RameauError as error:
            warn(replace(error.problem, place=error.problem.place or Place(path)))


def _members(
    collection: Installed[Collection], members: dict[str, Member], selector: str
) -> Iterator[Input]:
    readers: dict[str, Installed[Reader]] = {}
    for part in selector.split(","):
        further = FURTHER_SCORE.fullmatch(part.strip())
        if further and further[0] not in members and further[1] in members:
            yield _one_piece(collection, members[further[1]], further[2])
            continue
        for member in _chosen(collection.item.name, members, part.strip()):
            suffix = member.path.suffix
            if suffix not in readers:
                readers[suffix] = registry().reader_for(Reader, member.path)
            yield Input(
                f"{collection.item.name}:{member.name}",
                member.path,
                readers[suffix],
                includes=_includes(readers[suffix], member.path),
                collection=collection,
                member=member,
                always_counted=part.strip() not in ("distinct", member.group),
            )


def _one_piece(collection: Installed[Collection], member: Member, digits: str) -> Input:
    """Return the input of `essen:altdeu10#5`."""
    number = int(digits) if len(digits) < 10 else 0
    if not number:
        raise RameauError(f'{member.name} has no piece "{digits}"', hint="its first is #1")
    reader = registry().reader_for(Reader, member.path)
    name = f"{member.name}#{number}"
    return Input(
        f"{collection.item.name}:{name}",
        member.path,
        one_piece_reader(reader, number),
        includes=_includes(reader, member.path),
        collection=collection,
        member=replace(member, name=name, sheets=member.sheets if number == 1 else ()),
        always_counted=True,
        is_one_piece=True,
    )


def _chosen(collection: str, members: dict[str, Member], part: str) -> list[Member]:
    if part == "all":
        return list(members.values())
    distinct = [member for member in members.values() if not (member.duplicate_of or member.flaw)]
    groups = list(dict.fromkeys(member.group for member in distinct if member.group))
    if part == "distinct" or part in groups:
        return [member for member in distinct if part in ("distinct", member.group)]
    if part in members:
        return [members[part]]
    numbers = re.fullmatch(r"(\d{1,9})(?:\s*-\s*(\d{1,9}))?", part)
    if numbers:
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if first <= last and str(first) in members and str(last) in members:
            return [m for n, m in members.items() if n.isdigit() and first <= int(n) <= last]
    names = list(members)
    listed = ", ".join(names) if len(names) <= 12 else f"{names[0]} to {names[-1]}"
    words = [name for name in names if not name.isdigit()]
    sets = ["all", "distinct", *groups]
    hint = did_you_mean(part, [*sets, *words], f"choose {', '.join(sets)} or from {listed}")
    raise RameauError(f'the collection {collection} has no "{part}"', hint=hint)

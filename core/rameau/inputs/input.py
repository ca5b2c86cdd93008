"""One score that a command works on, and the key under which its results are cached."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rameau.base.unpacked_paths import shown_file
from rameau.cache.digests import digest, of_core, of_extension, of_file, of_files, of_text
from rameau.cache.entries import Entries
from rameau.inputs.held import Held
from rameau.inputs.sheet_files import SheetFile
from rameau.plugin.extensions import Collection, Member, Reader
from rameau.plugin.registry import Installed

ScoreName = str | os.PathLike[str]

_READING_CODE = "base", "model", "formats", "cache", "inputs"


@dataclass(frozen=True, slots=True)
class Input:
    """One score file or one piece, with all that is needed to read it in another process."""

    name: str
    file: str
    """Its `path`, as text: a `Path` for each of very many files is slow to make."""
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
    real_file: str | None = None
    """Its file with every link followed, if that is another path."""

    @property
    def path(self) -> Path:
        return Path(self.file)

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
        """The name under which the cache stores this input."""
        if self.carried:
            return self.carried[0]
        if self.held:
            return f"slot {self.held.slot}"
        return repr((shown_file(self.file), self.name if self.member else None))

    def key(self) -> str:
        return input_keys([self])[0]

    @property
    def file_names(self) -> tuple[str, ...]:
        """Every file that its results depend on."""
        others = *self.includes, *(sheet.path for sheet in self.sheets), *self.trees, self.grouping
        return *(() if self.held else [self.file]), *map(str, filter(None, others))

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(map(Path, self.file_names))


def input_keys(inputs: Sequence[Input]) -> list[str]:
    """Return for each input a hash of its bytes, its includes and the code that reads them."""
    hashes, keys = of_files([item.file for item in inputs if not item.held]), []
    reader, collection, code = None, None, ""
    for item in inputs:
        if not code or item.reader is not reader or item.collection is not collection:
            reader, collection = item.reader, item.collection
            code = digest(
                of_core(*_READING_CODE), [of_extension(p) for p in (reader, collection) if p]
            )
        content = f"{item.held.content} {item.name!r}" if item.held else next(hashes)
        if item.includes and not item.held:
            content += " ".join(map(of_file, item.includes))
        keys.append(of_text(f"{code} {content} {item.identity}"))
    return keys


def files_of(inputs: Iterable[Input]) -> Iterator[Path]:
    return (file for item in inputs for file in item.files)

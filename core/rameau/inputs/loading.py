"""Reading one input and its sheets, or loading them from the cache."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from rameau.base.lazy import lazy
from rameau.base.memory import collector_paused
from rameau.base.problems import Place, Problem, RameauError, warn
from rameau.base.watermark import is_automatic, is_corrected
from rameau.cache.digests import digest
from rameau.cache.entries import ScoreCache
from rameau.inputs.held import Held, foreign_value
from rameau.inputs.input import Input
from rameau.inputs.naming import score_name
from rameau.inputs.sheet_files import SheetFile, automatic_sheet, sheet_key
from rameau.model.notation import Annotation, Notation
from rameau.model.piece import Piece
from rameau.model.sheet import Sheet
from rameau.plugin.registry import plugin_errors

T = TypeVar("T")

read_labels = lazy("rameau.formats.sheets.in_score:read")
with_text_sorted = lazy("rameau.formats.sheets.score_text:with_text_sorted")

_ORIGIN = "origin"


class Origin(NamedTuple):
    """Where a piece was read. It is in `Piece.memo`, and so a changed copy has none."""

    file: Input | None
    """`None` if it was read from a value."""
    cache: ScoreCache
    number: int
    """Its place in the file."""
    alone: bool
    """Whether the file has no other piece."""
    metadata: Mapping[str, str]
    """A copy of the piece's, which is the one part of it that can be changed in place."""


ANSWERS: WeakKeyDictionary[Piece, tuple[Input, list[Annotation]]] = WeakKeyDictionary()
"""Each piece's input and the labels that were taken out of it, kept where no analyzer sees them."""


def origin_of(piece: Piece) -> Origin | None:
    """Return where a piece was read, unless it has been changed since."""
    origin: Origin | None = piece.memo.get(_ORIGIN)
    return origin if origin and origin.metadata == piece.metadata else None


def cached(piece: Piece, kind: str, name: str, key: str, compute: Callable[[], T]) -> T:
    """Return a sheet or a layer from the cache. For a piece from no file, just compute it."""
    if not (origin := origin_of(piece)):
        return compute()
    return origin.cache.fetch(kind, f"{origin.number} {name}", key, compute, piece)


def read_sheet(file: SheetFile, piece: Piece, labels: Sequence[Annotation] = ()) -> Sheet:
    """Return a sheet aligned with its piece. One that Rameau wrote has the source `automatic`.

    A file with no reader is the score, and its sheet is made of the `labels`.
    """

    def read() -> Sheet:
        sheet: Sheet
        if not file.reader:
            sheet = read_labels(labels, piece, file.path)
        else:
            with plugin_errors(file.reader):
                sheet = file.reader.item.read(file.path, piece)
                if not isinstance(sheet, Sheet):
                    raise TypeError("it must return a Sheet")
        if sheet.analysis and is_automatic(file.path):
            return replace(sheet, analysis=replace(sheet.analysis, source="automatic"))
        return sheet

    return cached(piece, "sheet", file.path.name, digest(str(file.path), sheet_key(file)), read)


class LoadedScore:
    """The pieces of one input. Warnings are repeated at each request, so each result has them."""

    def __init__(self, item: Input) -> None:
        self.input = item
        self._sheets: dict[SheetFile, Sheet] = {}

    @cached_property
    def _entries(self) -> Sequence[Piece | RameauError]:
        item = self.input
        carried = item.carried[1] if item.carried else None
        cache = ScoreCache(item.identity, item.key, item.file_names, carried)
        with collector_paused():
            if item.held:
                entries = self._decoded(item.held)
            else:
                entries = list(cache.fetch("pieces", "", "", self._read_pieces, None))
        file = None if item.held else item
        for number, piece in enumerate(entries, 1):
            if isinstance(piece, Piece):
                notation, labels = _without_labels(piece.notation)
                piece = entries[number - 1] = self._named(replace(piece, notation=notation), number)
                ANSWERS[piece] = item, labels
                alone, metadata = len(entries) == 1, dict(piece.metadata)
                piece.memo[_ORIGIN] = Origin(file, cache, number, alone, metadata)
        return entries

    @cached_property
    def numbered(self) -> dict[int, Piece]:
        """The pieces that could be read, by their place in the file, from 1."""
        return {n: piece for n, piece in enumerate(self._entries, 1) if isinstance(piece, Piece)}

    @property
    def pieces(self) -> list[Piece]:
        return list(self.numbered.values())

    @property
    def refused(self) -> dict[int, Problem]:
        """Why each of the other pieces could not be read, by its place in the file."""
        return self._errors(self._entries)

    def written(self) -> dict[int, Notation]:
        """Return every score in the file by number, copies included, or what a collection keeps."""
        item = self.input
        read = item.reader.item.read_written if item.reader and not item.held else None
        if not read or (item.member and item.member.prepare):
            self.reported_pieces()
            return {number: piece.notation for number, piece in self.numbered.items()}
        entries = self._read(partial(read, item.path), Notation)
        for problem in self._errors(entries).values():
            warn(problem)
        return {n: entry for n, entry in enumerate(entries, 1) if isinstance(entry, Notation)}

    def reported_pieces(self) -> list[Piece]:
        """Return the pieces, after reporting their warnings and the pieces that were refused."""
        for problem in self.refused.values():
            warn(problem)
        for piece in self.pieces:
            report(piece, *piece.problems)
        return self.pieces

    def sheet_files(self, piece: Piece) -> list[SheetFile]:
        """Return a piece's sheets, the preferred first. With no file, its own labels are one."""
        item = self.input
        files = [file for file in item.sheets if self.numbered.get(file.score) is piece]
        if files or not (item.uses_own_labels and self.labels(piece, "numeral")):
            return files
        if is_automatic(item.path):
            if is_corrected(item.path):
                warn(automatic_sheet(piece.name))
            return []
        [number] = (n for n, other in self.numbered.items() if other is piece)
        return [SheetFile(item.path, None, number, bundled=bool(item.member))]

    def labels(self, piece: Piece, kind: str) -> list[Annotation]:
        """Return the `numeral` or `phrase` annotations that were taken out of a piece."""
        labels = ANSWERS[piece][1] if piece in ANSWERS else []
        return [label for label in labels if label.kind == kind]

    def sheet(self, file: SheetFile, piece: Piece) -> Sheet:
        """Return a sheet, after reporting its problems. One that cannot be read is a warning."""
        if file not in self._sheets:
            try:
                self._sheets[file] = read_sheet(file, piece, self.labels(piece, "numeral"))
            except RameauError as error:
                message = f"{error.problem.message}; the sheet is not used"
                problem = replace(error.problem, message=message, severity="warning")
                self._sheets[file] = Sheet(file.path, None, problems=(problem,))
        sheet = self._sheets[file]
        is_unused = file.bundled and not sheet.analysis
        for problem in sheet.problems[-1:] if is_unused else sheet.problems:
            if is_unused:
                problem = replace(problem, hint=None, severity="note", kind="unused sheet")
            elif file.bundled and problem.severity == "warning":
                problem = replace(problem, hint=None, severity="note", kind="sheet")
            report(piece, problem)
        return sheet

    def _errors(self, entries: Sequence[object]) -> dict[int, Problem]:
        return {
            number: replace(entry.problem, piece=score_name(self.input.name, number))
            for number, entry in enumerate(entries, 1)
            if isinstance(entry, RameauError)
        }

    def _read(
        self, read: Callable[[], Sequence[T | RameauError]], kind: type[T]
    ) -> Sequence[T | RameauError]:
        assert self.input.reader
        with plugin_errors(self.input.reader), collector_paused():
            found = read()
            is_list = isinstance(found, list | tuple)
            if not (is_list and all(isinstance(entry, (kind, RameauError)) for entry in found)):
                raise TypeError(f"it must return a list of {kind.__name__}")
        if len(found) == 1 and isinstance(found[0], RameauError):
            raise found[0]
        return found

    def _decoded(self, held: Held) -> list[Piece | RameauError]:
        from rameau.cache import codecs

        if not (found := codecs.decode("pieces", held.text, None)):  # type: ignore[arg-type]
            raise foreign_value(self.input.name)
        return list(found[1])

    def _read_pieces(self) -> list[Piece | RameauError]:
        item = self.input
        assert item.reader
        entries = enumerate(self._read(partial(item.reader.item.read, item.path), Piece), 1)
        pieces = [self._prepared(p, n) if isinstance(p, Piece) else p for n, p in entries]
        if not pieces:
            raise RameauError("the file has no notes", Place(item.path), "check that it is whole")
        return pieces

    def _named(self, piece: Piece, number: int) -> Piece:
        path = piece.path if self.input.held else self.input.path
        return replace(piece, name=score_name(self.input.name, number), path=path)

    def _prepared(self, piece: Piece, number: int) -> Piece:
        collection, member = self.input.collection, self.input.member
        piece = replace(piece, notation=with_text_sorted(piece.notation))
        if member and member.flaw:
            flaw = Problem(member.flaw, hint=f"leave out {self.input.name}, as `distinct` does")
            piece = replace(piece, problems=(*piece.problems, flaw))
        if collection and member and member.prepare:
            with plugin_errors(collection):
                return member.prepare(self._named(piece, number))
        return piece


def _without_labels(notation: Notation) -> tuple[Notation, list[Annotation]]:
    """Return the notation that analyzers may see, and the answers that they may not."""
    music = tuple(a for a in notation.annotations if a.kind in ("figure", "symbol"))
    labels = [a for a in notation.annotations if a.kind not in ("figure", "symbol")]
    return replace(notation, annotations=music), labels


def report(piece: Piece, *problems: Problem) -> None:
    """Report problems as those of a piece."""
    for problem in problems:
        warn(replace(problem, piece=piece.name))

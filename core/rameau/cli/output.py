"""Where results go, and in which format."""

import os
import re
import sys
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import typer

from rameau.cli.messages import say
from rameau.extensions import Reader, SheetReader, Writer
from rameau.files import write_bytes
from rameau.marks import is_automatic, is_corrected
from rameau.problems import NotAScoreError, Place, RameauError, UsageError
from rameau.registry import Installed, blaming, registry
from rameau.table import Table

_SCREEN_FORMAT = "table"


@dataclass(frozen=True)
class Destination:
    """Made before the work starts, so that a wrong format is refused at once."""

    writer: Installed[Writer]
    path: Path | None = None

    @staticmethod
    def of(format: str | None, path: Path | None, *also: str) -> "Destination":
        """From `--format` and `-o`. It must write rows, or `also` the kinds that `Writer` names."""
        kinds = "table", *also
        writers = [w for w in registry().all(Writer) if any(getattr(w.item, k) for k in kinds)]
        names = ", ".join(writer.item.name for writer in writers)
        if format is None and path and path.suffix:
            format = next(
                (w.item.name for w in writers if path.suffix.lower() in w.item.suffixes), None
            )
            if format is None:
                message = f'the suffix "{path.suffix}" names no format'
                raise UsageError(message, Place(path), f"add --format with one of {names}")
        writer = registry().get(Writer, (format or _SCREEN_FORMAT).lower())
        if writer not in writers:
            what, command = (
                ("analyses", "analyze")
                if writer.item.analysis or writer.item.scores
                else ("trees", "tree")
            )
            hint = f"use one of {names}, or `rameau {command}`"
            raise UsageError(f'"{format}" is a format for {what}, and cannot hold this', hint=hint)
        return Destination(writer, path)

    @property
    def folder(self) -> Path | None:
        """The path, unless it is named as a file of this format."""
        named = self.path and self.path.suffix.lower() in self.writer.item.suffixes
        return None if named else self.path

    @property
    def holds_several(self) -> bool:
        """Whether one file of this format can have more than one piece."""
        return not (self.writer.item.one_piece or self.writer.item.analysis)

    def show(self, table: Table, inputs: Iterable[Path] = ()) -> None:
        """Write the rows, and then say on standard error what they rest on."""
        write = self.writer.item.table
        if write is None:
            raise UsageError(f'"{self.writer.item.name}" is not a format for rows')
        with blaming(self.writer):
            text = write(replace(table, coloured=not self.path and _shows_colour()))
        emit(text, self.path, real_paths(inputs) if self.path else set())
        if table.basis:
            say(table.basis)


def _shows_colour() -> bool:
    wanted = sys.stdout.isatty() or os.environ.get("FORCE_COLOR")
    return bool(wanted) and not os.environ.get("NO_COLOR")


def real_paths(paths: Iterable[Path]) -> set[str]:
    return {os.path.realpath(path) for path in paths}


def emit(content: str | bytes, path: Path | None, inputs: Container[str] = ()) -> None:
    """Text to standard output, or anything to a file."""
    if path:
        check_replaceable(path, inputs)
        write_bytes(path, content.encode(errors="replace") if isinstance(content, str) else content)
    else:
        typer.echo(content, nl=False, color=True)


def check_replaceable(path: Path, inputs: Container[str] = ()) -> None:
    """Long work calls this first, so that its result is not lost for want of a place."""
    target = Path(os.path.realpath(path))
    if reason := _precious(target, inputs):
        raise RameauError(
            f"this is {reason}, so it is not replaced", Place(path), "choose another -o"
        )
    folder = (
        next(parent for parent in target.parents if os.path.exists(parent))
        if target.name
        else target
    )
    if not os.path.exists(path) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        message = f"the file cannot be written: {folder} is no folder that you may write in"
        raise RameauError(message, Place(path), "choose another -o")


def _precious(target: Path, inputs: Container[str]) -> str | None:
    """What an existing file is, if it is something that no output may replace."""
    if str(target) in inputs:
        return "an input"
    if not os.path.isfile(target):
        return "a folder" if os.path.isdir(target) else None
    if is_automatic(target):
        return "an analysis that somebody has corrected" if is_corrected(target) else None
    name = target.name.lower()
    # Markdown shares .md with MuseData, and tables share .txt with RomanText: look inside those.
    shared = name.endswith(
        tuple(s for w in registry().all(Writer) if w.item.table for s in w.item.suffixes)
    )
    if any(name.endswith(reader.item.suffixes) for reader in registry().all(SheetReader)):
        bars = not shared or re.search(rb"(?m)^\s*m\d+", target.read_bytes())
        return "a person's sheet" if bars else None
    for reader in (installed.item for installed in registry().all(Reader)):
        if name.endswith(reader.suffixes + reader.include_suffixes):
            return "a score" if not shared or _is_score(target, reader) else None
    return None


def _is_score(path: Path, reader: Reader) -> bool:
    try:
        reader.read(path)
    except RameauError as error:
        return not isinstance(error, NotAScoreError) and path.stat().st_size > 0
    return True

"""Where results go, and in which format."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rameau.cli.messages import say
from rameau.extensions import Reader, SheetReader, Writer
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
    def of(format: str | None, path: Path | None, analyses: bool = False) -> "Destination":
        """From `--format` and `-o`. Formats for analyses are allowed only if `analyses`."""
        writers = [w for w in registry().all(Writer) if w.item.table or analyses]
        names = ", ".join(writer.item.name for writer in writers)
        if format is None and path and path.suffix:
            format = next(
                (w.item.name for w in writers if path.suffix.lower() in w.item.suffixes), None
            )
            if format is None:
                message = f'the suffix "{path.suffix}" names no format'
                raise UsageError(message, Place(path), f"add --format with one of {names}")
        writer = registry().get(Writer, (format or _SCREEN_FORMAT).lower())
        if not (writer.item.table or analyses):
            hint = f"use one of {names}, or `rameau analyze`"
            raise UsageError(f'"{format}" is a format for analyses, not for rows', hint=hint)
        return Destination(writer, path)

    def show(self, table: Table, inputs: Iterable[Path] = ()) -> None:
        """Write the rows, and then say on standard error what they rest on."""
        write = self.writer.item.table
        if write is None:
            raise UsageError(f'"{self.writer.item.name}" is not a format for rows')
        with blaming(self.writer):
            text = write(table)
        emit(text, self.path, real_paths(inputs) if self.path else set())
        if table.basis:
            say(table.basis)


def real_paths(paths: Iterable[Path]) -> set[str]:
    return {os.path.realpath(path) for path in paths}


def emit(text: str, path: Path | None, inputs: set[str]) -> None:
    """To standard output, or to a file that is replaced only once the new one is whole."""
    if path is None:
        sys.stdout.write(text)
        sys.stdout.flush()
        return
    target = Path(os.path.realpath(path))
    if reason := _precious(target, inputs):
        raise RameauError(
            f"this is {reason}, so it is not replaced", Place(path), "choose another -o"
        )
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():
            path.write_text(text, encoding="utf-8", errors="replace")
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, encoding="utf-8", errors="replace")
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        message = f"the file cannot be written: {error.strerror}"
        raise RameauError(message, Place(path), "choose another -o") from None


def _precious(target: Path, inputs: set[str]) -> str | None:
    """What an existing file is, if it is something that no output may replace."""
    if str(target) in inputs:
        return "an input"
    if not os.path.isfile(target):
        return None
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

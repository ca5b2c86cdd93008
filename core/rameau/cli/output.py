"""Where results go, and in which format."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

import typer

from rameau.base.files import write_bytes
from rameau.base.problems import Place, RameauError, UsageError, warn
from rameau.cli.messages import printable, say
from rameau.cli.overwrite import check_replaceable, real_paths
from rameau.inputs.naming import unused_file_name
from rameau.model.report import Report
from rameau.model.table import Mark, Table
from rameau.plugin.extensions import Writer
from rameau.plugin.registry import Installed, plugin_errors, registry

T = TypeVar("T")

_SCREEN_FORMAT = "table"


@dataclass(frozen=True)
class Destination:
    """A format and a path for results. Make it before the work, to refuse a wrong one early."""

    writer: Installed[Writer]
    path: Path | None = None
    force: bool = False
    pictured: bool = False
    """Whether a table is written as its figure."""

    @staticmethod
    def of(format: str | None, path: Path | None, *also: str, force: bool = False) -> "Destination":
        """Return the destination for `--format` and `-o`.

        The format must be for rows, or for one of the fields of `Writer` that `also` names:
        `picture` lets a table be saved as its figure.
        """
        kinds = "table", "report", *also
        writers = [w for w in registry().all(Writer) if any(getattr(w.item, k) for k in kinds)]
        names = ", ".join(writer.item.name for writer in writers)
        if format is None and path and path.suffix:
            matching = (w.item.name for w in writers if path.suffix.lower() in w.item.suffixes)
            format = next(matching, None)
            if format is None:
                message = f'the suffix "{path.suffix}" names no format for this'
                raise UsageError(message, Place(path), f"add --format with one of {names}")
        writer = registry().get(Writer, (format or _SCREEN_FORMAT).lower())
        if writer not in writers:
            what, command = "trees", "tree"
            if writer.item.analysis or writer.item.scores:
                what, command = "analyses", "analyze"
            elif writer.item.picture:
                what, command = "figures", "query"
            hint = f"use one of {names}, or `rameau {command}`"
            raise UsageError(f'"{format}" is a format for {what}, and cannot hold this', hint=hint)
        pictured = "picture" in also and bool(writer.item.picture)
        if pictured and not path and sys.stdout.isatty():
            message = f"a terminal cannot show a figure in {writer.item.name}"
            raise UsageError(message, hint=f"add -o figure{writer.item.suffixes[0]}")
        destination = Destination(writer, path, force, pictured)
        if path and path.is_file():
            destination.check(path)
        return destination

    def check(self, path: Path, inputs: Container[str] = ()) -> None:
        """Raise if a result in this format must not be written there."""
        check_replaceable(path, self._is_result, self.force, inputs)

    def _is_result(self, path: Path) -> bool:
        writer = self.writer.item
        if self.pictured and writer.recognises_picture:
            with plugin_errors(self.writer):
                return writer.recognises_picture(path.read_bytes())
        if self.pictured or not writer.recognises:
            return path.name.lower().endswith(writer.suffixes)
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        with plugin_errors(self.writer):
            return "\0" not in text and writer.recognises(text)

    def write(
        self, text: str | Iterable[str], path: Path | None, inputs: Container[str] = ()
    ) -> None:
        """Write a text, or its parts, to a file or, with no path, to standard output."""
        parts = [text] if isinstance(text, str) else text
        if path:
            self.check(path, inputs)
            write_bytes(path, (part.encode(errors="replace") for part in parts))
            return
        # The screen's format has no control characters but its own colours.
        is_safe = not sys.stdout.isatty() or self.writer.item.name == _SCREEN_FORMAT
        for part in parts:
            typer.echo(part if is_safe else printable(part), nl=False, color=True)

    @property
    def folder(self) -> Path | None:
        """The path, unless it is named as a file of this format."""
        named = self.path and self.path.suffix.lower() in self.writer.item.suffixes
        return None if named else self.path

    @property
    def holds_several(self) -> bool:
        """Whether one file of this format can have more than one piece."""
        return not (self.writer.item.one_piece or self.writer.item.analysis)

    def text(self, write: Callable[[T], str], result: T) -> str:
        """Return the text that one of the writer's functions makes of a result."""
        with plugin_errors(self.writer):
            if not isinstance(text := write(result), str):
                raise TypeError("it must return text")
            return text

    def report_text(self, report: Report) -> str:
        """Return a report in this format, or just its table if the format shows no more."""
        writer = self.writer.item
        if writer.report:
            coloured = not self.path and _shows_colour()
            return self.text(writer.report, replace(report, coloured=coloured))
        if not writer.table:
            raise UsageError(f'"{writer.name}" is not a format for rows')
        return self.text(writer.table, report.table)

    def show(self, result: Report | Table, inputs: Iterable[Path] = ()) -> None:
        """Write a result, and print its basis on standard error."""
        report = result if isinstance(result, Report) else Report(result)
        self.save(
            replace(report, command=" ".join(["rameau", *map(_quoted, sys.argv[1:])])), inputs
        )
        if report.table.basis:
            say(report.table.basis)

    def show_parts(
        self, parts: Iterable[Table], basis: Callable[[], str | None], inputs: Iterable[Path] = ()
    ) -> None:
        """Write a table that comes in parts, each as it comes if the format allows.

        There must be a first part. `basis` is called after the last.
        """
        rest = iter(parts)
        first = next(rest)  # If nothing can be used, this raises before a file is touched.
        if not (stream := self.writer.item.stream):
            self.show(replace(_joined([first, *rest]), basis=basis()), inputs)
            return
        coloured = not self.path and _shows_colour()
        reports = (Report(table, coloured=coloured) for table in chain([first], rest))
        self.write(stream(reports), self.path, real_paths(inputs) if self.path else ())
        if text := basis():
            say(text)

    def save(self, report: Report, inputs: Iterable[Path] = ()) -> None:
        """Write a report, and print nothing else."""
        files = chain(inputs, report.files())
        if self.pictured:
            self._write_picture(report.table, real_paths(files) if self.path else ())
        else:
            self.save_text(self.report_text(report), files)

    def save_text(self, text: str, inputs: Iterable[Path] = ()) -> None:
        """Write a text, but never over one of the files that it was made from."""
        self.write(text, self.path, real_paths(inputs) if self.path else ())

    def _write_picture(self, table: Table, inputs: Container[str]) -> None:
        assert self.writer.item.picture
        with plugin_errors(self.writer):
            content = self.writer.item.picture(table)
        if self.path:
            self.check(self.path, inputs)
            write_bytes(self.path, content)
        else:
            typer.echo(content, nl=False)

    def write_each(
        self,
        texts: Iterable[tuple[str, str]],
        inputs: Iterable[Path] = (),
        reserved: Iterable[str] = (),
    ) -> dict[str, str]:
        """Write each piece's text to its own file in the folder, whose stem is not `reserved`.

        Return the names of the files that were written, by piece.
        """
        assert self.path
        protected, taken, written = real_paths(inputs), set(reserved), {}
        for piece, text in texts:
            name = unused_file_name(piece, taken) + self.writer.item.suffixes[0]
            try:
                self.write(text, self.path / name, protected)
                written[piece] = name
            except RameauError as error:
                warn(replace(error.problem, piece=piece))
        return written


def _joined(parts: list[Table]) -> Table:
    rows: list[tuple[object, ...]] = []
    marks: dict[tuple[int, str], Mark] = {}
    for part in parts:
        marks |= {(len(rows) + row, name): mark for (row, name), mark in part.marks.items()}
        rows += part.rows
    return replace(parts[0], rows=rows, marks=marks)


def _quoted(argument: str) -> str:
    """Return an argument for a shell: in double quotes if possible, since SQL has single ones."""
    if shlex.quote(argument) == argument or re.search(r'["$`\\]|!(?![= ])', argument):
        return shlex.quote(argument)
    return f'"{argument}"'


def _shows_colour() -> bool:
    wanted = sys.stdout.isatty() or os.environ.get("FORCE_COLOR")
    return bool(wanted) and not os.environ.get("NO_COLOR")

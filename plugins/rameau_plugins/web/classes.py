"""A class's exercises as an address names them, marked by `rameau check`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from rameau import Command, MarkedPiece, Report, Table, UsageError, Writer, progress
from rameau.commands import (
    CLASS,
    Input,
    Request,
    class_page,
    counted,
    for_excel,
    is_no_work,
    plugin_errors,
    registry,
)
from rameau_plugins.web.addresses import Arguments
from rameau_plugins.web.file_names import Names, safe_stem
from rameau_plugins.web.workspace import MINE, Workspace


@dataclass(frozen=True)
class Marking:
    workspace: Workspace
    arguments: Arguments

    @property
    def scores(self) -> list[str]:
        return [choice for choice in self.arguments.getlist("scores") if choice.strip()]

    def _checked(self, inputs: Sequence[Input], source: str | None = None) -> Report:
        space, given = self.workspace, self.arguments.get("given")
        check = registry().get(Command, "check").item.answer
        assert check
        report: Report = check(
            Request(inputs, source, sheets=space.sheets, jobs=space.jobs),
            summary=True,
            rubric=space.setting(self.arguments.get("rules")),
            given=space.locate(given).input.path if given else None,
        )
        return report

    def marked(self, name: str, source: str | None = None) -> MarkedPiece:
        """Return one piece with its faults. With a `source`, its own numerals are not marked."""
        item, number, *_ = self.workspace.locate(name)
        marked = self._checked([item], source).marked
        assert marked
        return marked(item.name + (f"#{number}" if number > 1 else ""))

    @cached_property
    def report(self) -> Report:
        """The class's table. Files of its folders that could not be added stand at the top."""
        report = self._checked(self.workspace.inputs(self.scores))
        table, refused = report.table, self._refused()
        columns = tuple(dict.fromkeys([*table.columns, *(["problem"] if refused else [])]))
        blank = [None] * (len(columns) - 2)
        rows = [(name, *blank, f"not marked: {reason}") for name, reason in refused.items()]
        rows += [(*row, None)[: len(columns)] for row in table.rows]
        table = replace(table, columns=columns, rows=rows)
        marked = len(self.names_in(table))
        unmarked = f", and {len(rows) - marked:,} not marked" if len(rows) > marked else ""
        return replace(report, table=replace(table, basis=counted(marked, "piece") + unmarked))

    @staticmethod
    def names_in(table: Table) -> list[str]:
        """Return the pieces of a class's table that were marked."""
        return [row["piece"] for row in table if row["findings"] is not None]

    def _refused(self) -> dict[str, str]:
        """Return why each file was refused, but for one that lies beside a score of its name."""
        library = self.workspace.library
        entries = library.entries().values()
        beside = {PurePosixPath(entry.path.casefold()).with_suffix("") for entry in entries}
        ticked = {choice.removeprefix(f"{MINE}:") for choice in self.scores}
        lacking = {e.folder.partition("/")[0] for e in entries if e.name not in ticked}
        folders = {e.folder.partition("/")[0] for e in entries if e.name in ticked} - lacking
        folders |= {name.rstrip("/") for name in ticked if name.endswith("/")}
        if MINE in self.scores:
            folders = {entry.folder.partition("/")[0] for entry in entries}
        return {
            str(path.relative_to(folder)): reason
            for folder in sorted(folders - {""})
            for path, reason in library.refused(folder)
            if PurePosixPath(str(path).casefold()).with_suffix("") not in beside
            and not is_no_work(path)
        }

    def spreadsheet(self) -> str:
        """Return the table as CSV."""
        write = registry().get(Writer, "csv").item.table
        assert write
        return for_excel(write(self.report.table))

    def archive(self) -> bytes:
        """Return a zip with each student's report, and the table as a spreadsheet and a page."""
        report, content = self.report, BytesIO()
        write = registry().get(Writer, "html").item.report
        assert report.marked and write
        names, links = Names((), [CLASS]), {}
        with ZipFile(content, "w", ZIP_DEFLATED) as archive:
            for piece in progress(self.names_in(report.table), "Writing reports"):
                suffix, text = student_file(report.marked(piece), "html")
                links[piece] = names.take(safe_stem(piece)) + suffix
                archive.writestr(links[piece], text.encode(errors="replace"))
            page = class_page(replace(report, asked={}), links)
            archive.writestr(f"{CLASS}.html", write(page).encode(errors="replace"))
            archive.writestr(f"{CLASS}.csv", self.spreadsheet().encode(errors="replace"))
        return content.getvalue()


def student_file(marked: MarkedPiece, format: str) -> tuple[str, str]:
    """Return the suffix and the text of what a student gets back."""
    installed = registry().get(Writer, format)
    if not (write := installed.item.marked):
        raise UsageError(f'feedback cannot be saved as "{format}"', hint="choose html or musicxml")
    with plugin_errors(installed):
        return installed.item.suffixes[0], write(marked)

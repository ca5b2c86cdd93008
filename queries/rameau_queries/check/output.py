"""What `rameau check` prints and writes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from rameau import Report, UsageError
from rameau.commands import CLASS, Destination, class_page, counted, for_excel, say, some_of
from rameau_queries.check.class_table import COMMONEST
from rameau_queries.check.marker import Write
from rameau_queries.check.marking import Marking
from rameau_queries.check.reports import Marked, mark_all, rule_table

_COMMONEST_NAMED = 3


def write(
    marking: Marking, rules: bool, summary: bool, format: str | None, path: Path | None, force: bool
) -> None:
    """Mark the scores, and write what the options of the command ask for."""
    is_folder = bool(path and (path.is_dir() if path.exists() else not path.suffix))
    if path and is_folder and not (rules or summary):
        destination = Destination.of(format or "html", path, "marked", force=force)
        marked = _write_folder(marking, destination, path)
    else:
        also = ["picture"] if rules or summary else ["picture", "marked"]
        destination = Destination.of(format, path, *also, force=force)
        if rules:
            return destination.show(rule_table(marking.marker.rubric))
        marked = _write_one(marking, destination, summary)
    if len(marked.results) == 1 and (mark := marked.results[0].mark) is not None:
        say(f"mark: {mark:g} out of {marking.marker.rubric.marks:g}")
    if clean := [result.piece for result in marked.results if not (result.rows or result.lack)]:
        say(f"nothing found in {counted(len(clean), 'piece')}: {some_of(clean)}")
    return None


def _writer(destination: Destination) -> Write | None:
    """Return the function that makes a student's copy in a destination's format, if it has one."""
    marked = destination.writer.item.marked
    return partial(destination.text, marked) if marked else None


def _write_one(marking: Marking, destination: Destination, summary: bool) -> Marked:
    """Write one table or report. For a lone piece, that is its student's copy."""
    writer = destination.writer.item
    is_alone = len(marking.inputs) == 1 and not summary
    marked = mark_all(marking, _writer(destination) if is_alone else None)
    texts = [result.text for result in marked.results]
    if len(texts) == 1 and texts[0]:
        destination.save_text(texts[0], marked.findings.files())
        say(str(marked.findings.table.basis))
    elif writer.report or writer.table or writer.picture:
        destination.show(marked.summary if summary else marked.findings)
    elif texts:
        raise UsageError("there are several pieces", hint="give -o FOLDER, for a file each")
    return marked


def _write_folder(marking: Marking, destination: Destination, folder: Path) -> Marked:
    """Write a file for each piece and, beside students' copies, the table of the class."""
    write = _writer(destination)
    marked = mark_all(marking, write)
    report, files = marked.findings, list(marked.findings.files())
    texts = (
        (each.piece, each.text or destination.report_text(_of_piece(report, each.piece)))
        for each in marked.results
    )
    names = destination.write_each(texts, files, reserved=[CLASS] if write else [])
    each = "each" if len(names) == len(marked.results) else f"{len(names):,} of them"
    where = f"a file for {each} is in {folder}"
    if write:
        _write_class(marked.summary, names, folder, destination.force)
        where += f", with {CLASS}.csv and {CLASS}.html"
    say(f"{report.table.basis}; {where}")
    if commonest := marked.summary.table.appendices.get(COMMONEST):
        faults = (f"{row['rule']} in {row['pieces']}" for row in commonest[:_COMMONEST_NAMED])
        say(f"commonest faults: {', '.join(faults)}")
    return marked


def _of_piece(report: Report, piece: str) -> Report:
    """Return the report with only one piece's rows and problems."""
    rows = [row for row in report.table.rows if row[0] == piece]
    problems = [problem for problem in report.table.problems if problem.piece == piece]
    return Report(replace(report.table, rows=rows, basis=None, problems=problems))


def _write_class(summary: Report, names: dict[str, str], folder: Path, force: bool) -> None:
    """Write the table as a spreadsheet, and as a page that leads to each student's copy."""
    sheet = Destination.of("csv", folder / f"{CLASS}.csv", force=force)
    sheet.save_text(for_excel(sheet.report_text(summary)), summary.files())
    Destination.of("html", folder / f"{CLASS}.html", force=force).save(class_page(summary, names))

"""The table of a class: a row for each piece or file, and the commonest faults."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from rameau import Chart, Problem, Table
from rameau.commands import other_files, shown_path, without_folders
from rameau_queries.check.marking import FINDINGS, Marking, Result
from rameau_queries.check.rules import RULES

COMMONEST = "commonest faults"
CLASS = "class"
"""The stem of the teacher's files in a folder of reports."""

_RULE = list(FINDINGS).index("rule")
_NOT_A_SCORE = "it is not a score that Rameau reads"
_NOT_WORK = "readme", "license", "licence"


def unmarked(
    marking: Marking, results: Sequence[Result], problems: Sequence[Problem]
) -> dict[str, str]:
    """Return why each piece or file that was handed in is not marked, by its name."""
    marked, inputs = {result.piece for result in results}, marking.inputs
    reasons: dict[str, str] = {}
    by_path: dict[Path, str] = {}
    for problem in problems:
        is_final = problem.severity == "error" or problem.kind == "left out"
        if problem.piece and problem.piece not in marked and is_final:
            reasons.setdefault(problem.piece, _text(problem))
        elif problem.place and not problem.piece:
            by_path.setdefault(Path(os.path.abspath(problem.place.path)), _text(problem))
    known = {name.rpartition("#")[0] for name in (*marked, *reasons)} | marked | reasons.keys()
    reasons |= {item.name: _NOT_A_SCORE for item in inputs if item.name not in known}
    refused = (p.place.path for p in problems if p.severity == "error" and p.place and not p.piece)
    others = other_files(marking.request.scores or (), marking.request.selection[0])
    for path in dict.fromkeys([*(Path(os.path.abspath(path)) for path in refused), *others]):
        if not (marking.is_teachers(path) or _is_no_work(path)):
            reasons[_file_name(path, marking, {*marked, *reasons})] = by_path.get(
                path, _NOT_A_SCORE
            )
    return reasons


def _is_no_work(path: Path) -> bool:
    is_table = path.stem == CLASS and path.suffix in (".csv", ".html")
    return is_table or path.stem.lower() in _NOT_WORK or path.suffix.lower() == ".toml"


def _file_name(path: Path, marking: Marking, taken: set[str]) -> str:
    """Return a file's path in the folder that was named, since its folder may be its student's."""
    named = (s for s in marking.request.scores or () if isinstance(s, str | os.PathLike))
    folders = (Path(os.path.abspath(os.path.expanduser(name))) for name in named)
    folder = next((each for each in folders if each in shown_path(path).parents), path.parent)
    name = path.relative_to(folder).as_posix()
    return name if name not in taken else path.relative_to(folder.parent).as_posix()


def _text(problem: Problem) -> str:
    text = problem.message.removeprefix("left out: ")
    hinted = problem.hint and problem.severity == "error"
    return str(without_folders(f"{text}; {problem.hint}" if hinted else text))


def class_table(
    marking: Marking,
    results: Sequence[Result],
    problems: Sequence[Problem],
    reasons: dict[str, str],
) -> Table:
    """Return a row for each of the `reasons` why something is not marked, then for each result."""
    rubric = marking.marker.rubric
    faults = [Counter(row[_RULE] for row in result.rows) for result in results]
    warnings = defaultdict(list)
    for problem in dict.fromkeys(problems):
        if problem.severity != "note":
            warnings[problem.piece].append(_text(problem))
    columns: dict[str, Sequence[object]] = {
        "findings": [counts.total() for counts in faults],
        "mark": [rubric.mark(result.cost) for result in results],
        "cost": [None if rubric.costs is None else result.cost for result in results],
        **{rule: [counts[rule] for counts in faults] for rule in RULES},
        "labels_read": [result.labels for result in results],
    }
    always = {"findings", *(name for name in ("mark", "cost") if None not in columns[name])}
    always -= set() if results else {"mark", "cost"}
    columns = {name: values for name, values in columns.items() if name in always or any(values)}
    rows = [(name, *[None] * len(columns), f"not marked: {why}") for name, why in reasons.items()]
    for result, *values in zip(results, *columns.values(), strict=True):
        rows.append((result.piece, *values, "; ".join(warnings[result.piece]) or None))
    names = "piece", *columns, "problem"
    if not any(row[-1] for row in rows):
        names, rows = names[:-1], [row[:-1] for row in rows]
    chart = Chart("findings", ("piece",), axis="Findings", amount="findings", title="Part-writing")
    appendices = {COMMONEST: _commonest(faults)} if len(faults) > 1 and any(faults) else {}
    return Table(names, rows, appendices=appendices, chart=chart)


def _commonest(faults: Sequence[Counter[str]]) -> Table:
    """Return how many pieces break each rule, the most first, and how often."""
    pieces = Counter(rule for counts in faults for rule in counts)
    totals = sum(faults, Counter[str]())
    order = sorted(
        (rule for rule in RULES if rule in pieces), key=lambda r: (-pieces[r], -totals[r])
    )
    rows = [(r, totals[r], pieces[r], round(100 * pieces[r] / len(faults), 1)) for r in order]
    return Table(("rule", "findings", "pieces", "percent"), rows)


def in_brief(table: Table) -> Table:
    """Return a class's table for a page: with one column of words for its rules and problems."""
    kept = [name for name in ("piece", "mark", "findings") if name in table.columns]
    rows = []
    for row in table:
        faults = ", ".join(f"{rule} ({row[rule]})" for rule in RULES if row.get(rule))
        remarks = "; ".join(filter(None, [faults, row.get("problem")]))
        rows.append((*(row[name] for name in kept), remarks))
    return Table((*kept, "remarks"), rows, table.basis, appendices=table.appendices)

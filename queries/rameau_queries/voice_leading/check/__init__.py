"""`rameau check`: feedback on part-writing, beside how often Bach does the same."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rameau import Chart, Report, Table, UsageError
from rameau.commands import (
    Destination,
    Request,
    comma_separated,
    counted,
    did_you_mean,
    help_of,
    options,
    say,
    some_of,
)
from rameau_queries.voice_leading.check.rules import RULES

BACH = Path(__file__).with_name("bach.csv")
"""Written by `rameau query part-writing chorales:distinct --count-by rule,kind`."""
_CHORALES = 349

_Names = str | Sequence[str] | None

_SHOWN_WHOLE = 40  # Pieces, in a report.
_TITLE = "Part-writing"
_ABOUT = (
    "Where the voices break the textbook's rules, and how often Bach's chorales do the very same."
)
_COLUMNS = "piece, measure, beat, onset, duration, voices, rule, kind, finding, notes"


def check(
    scores: Annotated[
        list[str] | None,
        Argument(metavar="SCORES...", help="Exercises: files, or folders of them."),
    ] = None,
    skip: Annotated[
        list[str] | None, Option(metavar="RULE", help="Switch a rule off. May be repeated.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="RULE", help="Apply only this rule. May be repeated.")
    ] = None,
    rules: Annotated[bool, Option("--rules", help="List the rules.")] = False,
    summary: Annotated[bool, Option("--summary", help="Give one row for each piece.")] = False,
    source: options.Source = None,
    model: options.Model = None,
    sheets: options.Sheets = None,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Check part-writing against the textbook's rules, and say how often Bach breaks each.

    With -o FOLDER, each piece gets a report of its own.
    """
    folder = output and (output.is_dir() if output.exists() else not output.suffix)
    file_each = bool(folder) and not (rules or summary)
    also = [] if file_each else ["picture"]
    destination = Destination.of(
        format or ("html" if file_each else None), output, *also, force=force
    )
    request = Request(scores, source, model, sheets=sheets, jobs=jobs, scheduler=scheduler)
    report, faults = _checked(request, skip, only, rules, summary)
    if file_each:
        texts = ((piece, destination.report_text(_of_piece(report, piece))) for piece in faults)
        destination.write_each(texts, report.files())
        say(f"{report.table.basis}; a file for each is in {output}")
    else:
        destination.show(report)
    if clean := [piece for piece, broken in faults.items() if not broken]:
        say(f"nothing found in {counted(len(clean), 'piece')}: {some_of(clean)}")


def answer(request: Request, **options: Any) -> Report:
    """Return the report of the command. `rameau.check` calls this."""
    return _checked(request, **options)[0]


def _checked(
    request: Request, skip: _Names, only: _Names, rules: bool, summary: bool
) -> tuple[Report, dict[str, Counter[str]]]:
    """Return the report, and how often each piece breaks each rule."""
    bach = _bach_counts()
    chosen = [rule for rule in _rule_names(only) or RULES if rule not in _rule_names(skip)]
    if rules:
        totals = {r: sum(n for (rule, _), n in bach.items() if rule == r) for r in chosen}
        rows = [(rule, help_of(RULES[rule]), _rate(totals[rule])) for rule in chosen]
        return Report(Table(("rule", "finds", "bach"), rows)), {}
    if not request.scores:
        raise UsageError("there is nothing to check", hint="name scores, such as examples:exercise")
    sql = (
        f"SELECT {_COLUMNS} FROM (SELECT piece, row_number() OVER () AS turn FROM pieces)"
        " LEFT JOIN (SELECT *, row_number() OVER () AS place FROM part_writing) USING (piece)"
        " ANTI JOIN (FROM problems WHERE kind = 'left out') USING (piece)"
        " ORDER BY turn, place"
    )
    # A student's own numerals may be wrong, and must not excuse the notes.
    report = replace(request, keep_duplicates=True, score_labels=False).report(sql)
    table = report.table
    faults: dict[str, Counter[str]] = {piece: Counter() for piece in table.column("piece")}
    findings = []
    for row in table:
        if row["rule"] in chosen:
            faults[row["piece"]][row["rule"]] += 1
            findings.append((*row.values(), _rate(bach[row["rule"], row["kind"]])))
    details = frozenset({"onset", "duration", "kind", "notes"})
    columns, types = (*table.columns, "bach"), {**table.types, "bach": "VARCHAR"}
    table = replace(table, columns=columns, rows=findings, details=details, types=types)
    table = replace(table, chart=Chart(None, ("rule",), axis="Findings", title=_TITLE))
    whole = list(faults) if len(faults) <= _SHOWN_WHOLE else []
    asked = {"Rules": "all" if len(chosen) == len(RULES) else ", ".join(chosen), **report.asked}
    report = replace(
        report, table=table, title=_TITLE, about=_ABOUT, whole=whole, sql="", asked=asked
    )
    if summary:
        counts = replace(_summary(faults), basis=table.basis, problems=table.problems)
        report = replace(report, table=counts, places=lambda: table)
    return report, faults


def _of_piece(report: Report, piece: str) -> Report:
    """Return the report with only one piece's rows and problems."""
    rows = [row for row in report.table.rows if row[0] == piece]
    problems = [problem for problem in report.table.problems if problem.piece == piece]
    table = replace(report.table, rows=rows, basis=None, problems=problems)
    return replace(report, table=table, whole=[piece], pieces=None)


def _rule_names(given: _Names) -> list[str]:
    names = [name.lower() for name in comma_separated(given)]
    for name in names:
        if name not in RULES:
            hint = did_you_mean(name, RULES, f"the rules are {', '.join(RULES)}")
            raise UsageError(f'there is no rule called "{name}"', hint=hint)
    return names


def _bach_counts() -> Counter[tuple[str, str]]:
    with BACH.open(encoding="utf-8", newline="") as file:
        return Counter({(r["rule"], r["kind"]): int(r["count"]) for r in csv.DictReader(file)})


def _rate(count: int) -> str:
    if not count:
        return "never"
    if count < _CHORALES / 1.5:
        return f"once in {_CHORALES / count:.0f} chorales"
    return f"{count / _CHORALES:.1f} times a chorale"


def _summary(faults: dict[str, Counter[str]]) -> Table:
    broken = [rule for rule in RULES if any(rule in counts for counts in faults.values())]
    rows = [(piece, n.total(), *(n[rule] for rule in broken)) for piece, n in faults.items()]
    chart = Chart("findings", ("piece",), axis="Findings", amount="findings", title=_TITLE)
    return Table(("piece", "findings", *broken), rows, chart=chart)

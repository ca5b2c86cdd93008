"""What the report of an evaluation says about its own making."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.analyzers.versions import plugin_row
from rameau.base.problems import Problem
from rameau.evaluation.reports import Tabulator
from rameau.evaluation.trials import Tallies
from rameau.model.report import VERSION_COLUMNS, Report, options_text
from rameau.model.table import Table


def described(
    report: Report,
    results: Tallies,
    analyzers: Sequence[ConfiguredAnalyzer],
    tabulator: Tabulator,
    problems: Sequence[Problem],
    trained_here: bool,
) -> Report:
    """Return an evaluation's report with its rules, its pieces, its versions and its problems."""
    rules = tabulator.rules
    options: dict[str, object] = {"task": rules.task, "measure": tabulator.measure}
    if rules.task in ("functional", "chords"):
        options |= {"metric": rules.metric, "accept": rules.accept, "tolerance": rules.tolerance}
    if rules.metric == "thesis":
        options["expert_error"] = tabulator.expert_error
    asked = {
        "Analyzers": ", ".join(results),
        "Options": options_text(options | {"seed": tabulator.seed}),
    }
    about = "How far each analyzer agrees with people's analyses, in percent."
    if trained_here:
        about += " The models were trained for this evaluation and not kept, so it has no excerpts."
    table, title = report.table, "Evaluation"
    chart = table.chart and table.chart._replace(title=title)
    return replace(
        report,
        table=replace(table, chart=chart, problems=problems),
        title=title,
        about=about,
        asked=asked,
        places_heading="Where they differ from the sheets",
        pieces=partial(_pieces, results),
        versions=partial(_versions, analyzers, trained_here),
    )


def _pieces(results: Tallies) -> Table:
    rows = []
    for tallies in zip(*results.values(), strict=True):
        trained = [name for name, tally in zip(results, tallies, strict=True) if tally.seen]
        rows.append((tallies[0].piece, ", ".join(trained)))
    return Table(("piece", "in_the_training_of"), rows)


def _versions(analyzers: Sequence[ConfiguredAnalyzer], trained_here: bool) -> Table:
    return Table(VERSION_COLUMNS, [plugin_row(a.analyzer, a, not trained_here) for a in analyzers])

"""What a report says about its own making: the question, the pieces and the versions."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rameau.analyzers.sources import Sources
from rameau.base.files import read_text
from rameau.base.problems import Problem, collecting
from rameau.engine.questions import Asked, Question
from rameau.engine.refinement import Refinement
from rameau.inputs.input import Input
from rameau.model.report import VERSION_COLUMNS, Report, options_text
from rameau.model.table import Table

_SETTINGS = (
    "source",
    "model",
    "task",
    "trees",
    "style",
    "sheets",
    "metadata",
    "db",
    "keep_duplicates",
)


@dataclass(frozen=True)
class Origin:
    asked: Asked
    ask: Callable[[str], Table]
    """Answers SQL about the same pieces."""
    sources: Sources
    inputs: Sequence[Input] | None
    """`None` stands for an export."""

    def described(
        self, report: Report, settings: Mapping[str, object], groups: Mapping[str, object]
    ) -> Report:
        """Return a report that states its question and the settings of its request."""
        asked, facts = self.asked, dict[str, str | None]()
        if isinstance(asked, Refinement):
            report, facts = replace(report, title="Places"), _facts(asked)
        elif isinstance(asked, Path):
            report = replace(report, title=asked.name, sql=read_text(asked).strip())
        else:
            report = replace(report, title="A question in SQL", sql=asked.strip())
        if isinstance(asked, Question):
            query = asked.query.item
            about = asked.about.removesuffix(query.accuracy).strip()
            report = replace(report, title=query.name, about=about)
            facts["Accuracy"] = query.accuracy.removeprefix("Accuracy: ")
        given = {name: _named(settings[name]) for name in _SETTINGS if settings[name]}
        facts["Settings"] = options_text(given)
        return replace(
            report,
            asked={name: text for name, text in facts.items() if text},
            pieces=partial(self._pieces, report.table.problems, groups),
            versions=self._versions,
        )

    def _pieces(self, problems: Sequence[Problem], groups: Mapping[str, object]) -> Table:
        """Return each piece with its title, its source, its group and why it is left out."""
        from rameau.engine.asking import plan_for

        source = ", source AS labels_from" if plan_for(self.asked, self.sources).labelled_by else ""
        with collecting():  # The question has reported the same problems.
            found = self.ask(f"SELECT piece, title, composer{source} FROM pieces")
        omitted = (problem for problem in problems if problem.kind == "left out")
        reasons = {each.piece: each.message.removeprefix("left out: ") for each in omitted}
        rows = [(*row, groups.get(row[0]), reasons.get(row[0])) for row in found.rows]
        return Table((*found.columns, "group", "left_out"), rows)

    def _versions(self) -> Table:
        """Return the analyzers, readers and queries that were used, as an export records them."""
        from rameau.engine.asking import plan_for
        from rameau.engine.exported import INFO, PLUGINS
        from rameau.engine.exporting import plugin_rows

        if self.inputs is not None:
            plan = plan_for(self.asked, self.sources)
            return Table(VERSION_COLUMNS, plugin_rows(self.inputs, plan))
        name = self.asked.query.item.name if isinstance(self.asked, Question) else None
        with collecting():
            info = dict(self.ask(f"SELECT name, value FROM {INFO}").rows)
            recorded = self.ask(f"SELECT {', '.join(VERSION_COLUMNS)} FROM {PLUGINS}").rows
        made = f"made on {info['created'][:10]}", None, info["format_version"]
        export = "export", *made, "Rameau", info["rameau_version"], None
        used = [row for row in recorded if row[0] != "query" or row[1] == name]
        return Table(VERSION_COLUMNS, [export, *used])


def _facts(asked: Refinement) -> dict[str, str | None]:
    facts = {"Filter": asked.where}
    if isinstance(asked, Question):
        facts["Options"] = options_text(asked.shown_options)
    if asked.counts and (counting := asked.categories):
        within = f", within {', '.join(counting.within)}" if counting.within else ""
        facts["Counted by"] = ", ".join(counting.by) + within
    return facts | {"Pieces grouped by": asked.by}


def _named(value: object) -> object:
    """Return a setting as the user gave it."""
    if isinstance(value, list | tuple):
        return list(map(_named, value))
    return value if isinstance(value, str | os.PathLike | bool) else "given in Python"

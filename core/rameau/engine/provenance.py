"""What a report says about its own making: the question, the pieces and the versions."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rameau.analyzers.sources import Sources
from rameau.base.files import read_text
from rameau.base.problems import Problem, collecting
from rameau.engine.questions import Asked, Question
from rameau.engine.refinement import Refinement
from rameau.inputs.selection import Input
from rameau.inputs.user_table import UserMetadata
from rameau.model.report import VERSION_COLUMNS, Report, options_text
from rameau.model.table import Table

Ask = Callable[[str], Table]

_SETTINGS = "source", "model", "task", "trees", "style", "sheets", "metadata", "db"


def described(report: Report, asked: Asked, settings: Mapping[str, object]) -> Report:
    """Return a report that states its question, and those of a request's settings that were given."""
    facts: dict[str, str | None] = {}
    if not isinstance(asked, Refinement):
        sql = read_text(asked) if isinstance(asked, Path) else asked
        title = asked.name if isinstance(asked, Path) else "A question in SQL"
        report = replace(report, title=title, sql=sql.strip())
    else:
        report = replace(report, title="Places")
        facts["Filter on the counts" if asked.filters_counts else "Filter"] = asked.where
        if isinstance(asked, Question):
            report = replace(report, title=asked.query.item.name, about=asked.about)
            facts["Options"] = options_text(asked.shown_options)
        if asked.counts and (counting := asked.categories):
            within = f", within {', '.join(counting.within)}" if counting.within else ""
            facts["Counted by"] = ", ".join(counting.by) + within
        facts["Pieces grouped by"] = asked.by
    given = {name: _named(settings[name]) for name in _SETTINGS if settings[name]}
    facts["Settings"] = options_text(given | {"keep_duplicates": settings["keep_duplicates"] or None})
    return replace(report, asked={name: text for name, text in facts.items() if text})


def _named(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_named, value))
    return os.fspath(value) if isinstance(value, str | os.PathLike) else "given in Python"


def pieces_used(
    ask: Ask, labelled: bool, problems: Sequence[Problem], groups: Mapping[str, object]
) -> Table:
    """Return each piece with its title, the source of its labels, its group, and any omission."""
    with collecting():  # The question has reported the same problems.
        found = ask(f"SELECT piece, title, composer{', source' if labelled else ''} FROM pieces")
    reasons = {p.piece: p.message.removeprefix("left out: ") for p in problems if p.kind == "left out"}
    rows = [(*row, groups.get(row[0]), reasons.get(row[0])) for row in found.rows]
    columns = (*found.columns, "group", "left_out")
    empty = (name for i, name in enumerate(columns) if all(row[i] is None for row in rows))
    return Table(columns, rows, details=frozenset(empty))


def is_labelled(asked: Asked, sources: Sources) -> bool:
    """Return whether an answer rests on keys or chords."""
    from rameau.engine.asking import plan_for

    return bool(plan_for(asked, sources).labelled_by)


def versions_used(
    asked: Asked, inputs: Sequence[Input], sources: Sources, metadata: UserMetadata | None
) -> Table:
    """Return the analyzers, readers and queries behind an answer, as an export records them."""
    from rameau.engine.asking import plan_for
    from rameau.engine.exporting import plugin_rows

    return Table(VERSION_COLUMNS, plugin_rows(inputs, plan_for(asked, sources, metadata)))


def versions_in_export(ask: Ask) -> Table:
    """Return when and by which Rameau an export was made, and with which analyzers and readers."""
    from rameau.engine.exported import INFO, PLUGINS

    with collecting():
        info = dict(ask(f"SELECT name, value FROM {INFO}").rows)
        rows = ask(f"SELECT {', '.join(VERSION_COLUMNS)} FROM {PLUGINS} WHERE kind != 'query'").rows
    made = f"made on {info['created'][:10]}", None, info["format_version"]
    return Table(VERSION_COLUMNS, [("export", *made, "Rameau", info["rameau_version"], None), *rows])

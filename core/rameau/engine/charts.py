"""The chart of an answer, from what its question declares and from how it was counted."""

from dataclasses import replace

from rameau.engine.counting import Counting
from rameau.engine.questions import Question
from rameau.engine.refinement import Refinement
from rameau.model.report import options_text
from rameau.model.table import Chart, Table


def with_chart(table: Table, asked: Refinement) -> Table:
    """Return an answer with its chart, if its question declares enough for one."""
    if not (chart := _chart(table, asked)):
        return table
    conditions = [f"where {asked.where}"] if asked.where else []
    if isinstance(asked, Question):
        chart = chart._replace(title=asked.query.item.name)
        conditions.append(options_text(asked.changed_options))
    if chart.group:
        conditions.append(f"pieces grouped by {asked.by}")
    return replace(table, chart=chart._replace(subtitle="; ".join(filter(None, conditions))))


def _chart(table: Table, asked: Refinement) -> Chart | None:
    if table.chart and table.chart.group:
        return _of_comparison(table.chart, asked.categories)
    declared = None
    if isinstance(asked, Question) and not asked.count_by:
        lists_what_it_counts = not asked.counts and (asked.counting or asked.is_summary)
        declared = None if lists_what_it_counts else asked.chart
    if asked.counts and (counting := asked.categories):
        counted = _of_counts(table, counting)
        return declared._replace(amount=counted.amount) if declared else counted
    if declared or asked.counts:
        return declared
    if counting := asked.comparing:
        return Chart(None, tuple(counting.by), tuple(counting.within))
    if "piece" in table.columns and "measure" in table.columns:
        return Chart(None, ("piece",), axis="Count, in the pieces that have any")
    return None


def _of_counts(table: Table, counting: Counting) -> Chart:
    """Return the chart of `Counting.sql`, whose columns start with the wholes and categories."""
    wholes, end = len(counting.within), len(counting.within) + len(counting.by)
    within, by, amount = table.columns[:wholes], table.columns[wholes:end], counting.unit or "count"
    if len(by) == 2 and not within:
        return Chart(
            amount, by, axis=f"the number of {_unit(counting)}", kind="heat map", amount=amount
        )
    return Chart("percent", by, within, axis=_axis(counting), unit="%", amount=amount)


def _of_comparison(chart: Chart, counting: Counting | None) -> Chart:
    return chart._replace(
        axis=chart.axis or (f"{_axis(counting)} in each group" if counting else ""),
        unit="%",
        amount=(counting and counting.unit) or "count",
        interval=("low", "high"),
        p="p",
        pieces="pieces",
    )


def _unit(counting: Counting) -> str:
    return counting.unit or "places"


def _axis(counting: Counting) -> str:
    wholes = " and ".join(name.replace("_", " ") for name in counting.within)
    return f"Percent of the {_unit(counting)}" + (f" of that {wholes}" if wholes else "")

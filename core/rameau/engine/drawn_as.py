"""The line of a query's help that says how its default output is drawn."""

import re

from rameau.base.problems import Place, UsageError
from rameau.model.table import Chart
from rameau.plugin.extensions import Query

DRAWN_AS = re.compile(r"(?m)^Drawn as (?:bars|a heat map|ranges)\b.*$")

_PARTS = re.compile(
    r"Drawn as (?:(?P<kind>bars|a heat map) of (?P<value>\w+)|ranges from (?P<low>\w+)"
    r" to (?P<high>\w+)), by (?P<by>[\w, ]+?)(?:, within (?P<within>[\w, ]+?))?"
    r"(?:, beside (?P<beside>\w+))?(?:: (?P<axis>.+?))?\.?"
)
_HINT = (
    'write "Drawn as bars of X, by A.", "Drawn as a heat map of X, by A, B." '
    'or "Drawn as ranges from X to Y, by A."'
)


def declared_chart(query: Query) -> Chart | None:
    """Return the chart that a query's help declares, if any."""
    if not (line := DRAWN_AS.search(query.help)):
        return None
    parts = _PARTS.fullmatch(line[0])
    by = tuple(re.findall(r"\w+", parts["by"])) if parts else ()
    if not parts or (parts["kind"] == "a heat map" and len(by) != 2):
        raise UsageError(f'the line "{line[0]}" cannot be read', Place(query.file), _HINT)
    within = tuple(re.findall(r"\w+", parts["within"] or ""))
    chart = Chart(parts["value"], by, within, axis=parts["axis"] or "")
    if parts["low"]:
        ends = parts["low"], parts["high"]
        return chart._replace(kind="ranges", interval=ends, beside=parts["beside"])
    unit = "%" if chart.value == "percent" else ""
    return chart._replace(kind="bars" if parts["kind"] == "bars" else "heat map", unit=unit)

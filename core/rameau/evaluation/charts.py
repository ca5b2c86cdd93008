"""What the figure of each kind of evaluation shows."""

from rameau.evaluation.metrics import Measure
from rameau.model.table import Chart, Table

_F_MEASURES = "cadences", "typed", "phrases"


def chart_of(table: Table, by: str, measure: Measure) -> Chart | None:
    """Return the chart of an evaluation whose rows are for `by`, or for `trained_on`."""
    if by == "confusion":
        return Chart(
            None,
            ("sheet",),
            ("analyzer",),
            axis="how much of the row's type of chord is read as the column's",
            kind="heat map",
            across=table.columns[2:],
            scale="analysis",
        )
    if by == "type":
        chart = Chart("f", ("type",), group="analyzer", axis="F (%)", amount="in_sheets")
        return chart._replace(unit="%") if "f" in table.columns else None
    if measure not in table.columns:
        return None
    axis = (
        f"F of {measure} (%)" if measure in _F_MEASURES else f"{measure.capitalize()} accuracy (%)"
    )
    interval = ("low", "high") if "low" in table.columns else None
    chart = Chart(measure, ("analyzer",), axis=axis, unit="%", interval=interval)
    if by == "confidence":
        return chart._replace(
            kind="curves", group=by, axis="Right (%)", scale="Mean confidence (%)"
        )
    if by == "trained_on":
        sizes = {size: float(size) for size in table.column(by)}
        return chart._replace(kind="curves", group=by, groups=sizes, scale="Pieces trained on")
    return chart if by == "analyzer" else chart._replace(by=(by,), group="analyzer")

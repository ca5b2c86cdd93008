"""A table's figure: as a matplotlib `Figure`, as a file, and inside a page."""

import re
from io import BytesIO

from markupsafe import Markup
from matplotlib.figure import Figure

from rameau import Problem, Table, warn
from rameau_plugins.engraving.charts.bars import draw_bars
from rameau_plugins.engraving.charts.choosing import charted
from rameau_plugins.engraving.charts.heat_maps import draw_heat_maps
from rameau_plugins.engraving.charts.points import points_of
from rameau_plugins.engraving.charts.ranges import draw_ranges
from rameau_plugins.engraving.charts.recognition import CREATOR
from rameau_plugins.engraving.charts.style import Caption, add_fonts, new_figure, styled
from rameau_plugins.engraving.charts.trends import draw_curves, draw_trends, is_trend

_METADATA: dict[str, dict[str, str | None]] = {
    "svg": {"Creator": CREATOR, "Date": None},
    "pdf": {"Creator": CREATOR, "CreationDate": None},
    "png": {"Software": CREATOR},
}
"""There is no date, so that the same table always gives the same file."""


def draw(table: Table) -> Figure:
    """Return a table's figure. Raise a `UsageError` if it has no unambiguous one."""
    with styled():
        figure = _figure(charted(table))
        add_fonts(figure)
        return figure


def _figure(table: Table) -> Figure:
    chart = table.chart
    assert chart
    caption = Caption(chart.title, chart.subtitle, table.basis or "")
    if table.rows and chart.kind == "ranges":
        return draw_ranges(chart, table, caption)
    points = points_of(table, chart) if table.rows else []
    if not points:
        figure = new_figure(caption, 0.8)
        figure.text(0.5, 0.45, "Nothing was found.", ha="center")
        return figure
    if chart.kind == "heat map":
        return draw_heat_maps(chart, points, caption)
    if chart.kind == "curves":
        return draw_curves(chart, points, caption)
    return (draw_trends if is_trend(chart, points) else draw_bars)(chart, points, caption)


def picture(format: str, table: Table) -> bytes:
    """Return a table's figure as a file of SVG, PDF or PNG."""
    file = BytesIO()
    with styled():
        figure = _figure(charted(table))
        lacking = add_fonts(figure)
        figure.savefig(file, format=format, metadata=_METADATA[format])
    if lacking and format != "svg":
        message = f"no installed font has {lacking[:20]}, so the figure shows boxes for them"
        warn(Problem(message, hint="save it as .svg, which keeps the text, or install Noto Sans"))
    return file.getvalue()


def inline(table: Table) -> Markup:
    """Return a table's figure as an element of HTML, without what would affect the whole page."""
    svg = picture("svg", table).decode()
    svg = svg[svg.index("<svg") :]
    for element in "metadata", "style":
        svg = re.sub(rf"(?s)<{element}\b.*?</{element}>", "", svg, count=1)
    svg = re.sub(r'<g id="row:(\d+)"', r'<g data-row="\1"', svg)
    return Markup(re.sub(r'<g id="[\w.]+"', "<g", svg))

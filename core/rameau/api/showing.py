"""Notation and figures for Python, from the plugins that draw them for the command line."""

from collections.abc import Iterable, Sequence
from functools import partial
from io import BytesIO
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rameau.analyzers.choosing import GivenModel
from rameau.api.answers import answer_of, as_list
from rameau.base.problems import RameauError, UsageError, check_choice, warn
from rameau.base.wording import in_python
from rameau.inputs.input import ScoreName
from rameau.inputs.values import Score, flattened, listed_scores
from rameau.model.analysis import Analysis
from rameau.model.display import Engraving
from rameau.model.table import Row, Table
from rameau.model.terms import Style
from rameau.model.tree import Tree
from rameau.plugin.extensions import Task, Writer
from rameau.plugin.registry import plugin_errors, registry
from rameau.workers.dispatch import Workers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Shown = Score | Analysis | Tree | Row | Table

_RESULTS = Analysis, Tree, dict, Table
_SCREEN_DPI = 110


@in_python
def show(
    *shown: Shown | Iterable[Shown],
    analyzers: str | Sequence[str] | None = None,
    bars: str | int | tuple[int, int] | None = None,
    open_score: bool = False,
    width: int = 1000,
    models: GivenModel | Sequence[GivenModel] = (),
    task: Task | None = None,
    style: Style | None = None,
    sheet_files: ScoreName | Sequence[ScoreName] = (),
    analysts: str | Sequence[str] = (),
    sheets: ScoreName | None = None,
    output: ScoreName | None = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Engraving:
    """Return scores, analyses, trees, rows or a table in notation: `show("chorales:1", bars=5)`.

    The result shows itself in a notebook. Its `save`, or `output`, writes `x.html` or `x.svg`.

    A score has a row of numerals for each of the `analyzers` and `models`: by default "sheet" and
    "default", and with `analyzers=[]` none. Analyses of one piece are drawn under each other.
    A row of a table is an excerpt with its notes in colour, and a table is its report.
    `bars` is a number, a pair or "5-8". `open_score` keeps a choir on its own staves. `width` is
    in pixels. `sheet_files` and `analysts` choose among sheets. The rest is as for `sql`.
    """
    check_choice(style, Style)
    check_choice(task, Task)
    items: list[Any] = []
    for is_result, group in groupby(flattened(shown, _RESULTS), lambda x: isinstance(x, _RESULTS)):
        alike: list[Any] = list(group)
        items += alike if is_result else [listed_scores(alike)]
    if not items:
        raise UsageError("there is nothing to show", hint='try rameau.show("chorales:1")')
    engraving: Engraving = answer_of("show")(
        items,
        analyzers=None if analyzers is None else as_list(analyzers),
        bars="-".join(map(str, as_list(bars))) if bars is not None else None,
        open_score=open_score,
        width=width,
        models=as_list(models),
        task=task,
        style=style,
        sheet_files=as_list(sheet_files),
        analysts=as_list(analysts),
        sheets=sheets,
        workers=Workers(jobs, scheduler),
    )
    if output:
        engraving.save(output, force)
    return engraving


@in_python
def preview(value: object) -> str | None:
    """Return the HTML with which a value shows itself, or `None` if it is to be shown as text."""
    try:
        html: str = answer_of("show")([value], preview=True)._repr_html_()
    except RameauError as error:
        warn(error.problem)
        return None
    return html or None


@in_python
def plot(table: Table) -> "Figure":
    """Return a table's figure, which can show itself even where pyplot has not been imported."""
    writer = registry().get(Writer, "png")
    assert writer.item.chart
    with plugin_errors(writer):
        figure: Figure = writer.item.chart(table)
    vars(figure)["_repr_png_"] = partial(_as_png, figure)
    return figure


def _as_png(figure: "Figure") -> bytes:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=_SCREEN_DPI, bbox_inches="tight")
    return image.getvalue()

"""What runs in the engraver's process. It imports little, so that the process starts quickly."""

from functools import cache
from typing import Any


@cache
def _toolkit() -> Any:
    import verovio

    return verovio.toolkit()


def start() -> None:
    _toolkit()


def render(mei: str, options: dict[str, object], shrink: bool) -> list[str]:
    """Return the pages of a score as SVG, or none if it cannot be engraved.

    With `shrink`, a score that fits on one line is no wider than it needs.
    """
    toolkit = _toolkit()
    toolkit.resetOptions()
    toolkit.setOptions(options | {"adjustPageWidth": shrink})
    count = toolkit.getPageCount() if toolkit.loadData(mei) else 0
    pages: list[str] = [toolkit.renderToSVG(number) for number in range(1, count + 1)]
    if shrink and pages and pages[0].count(' class="system"') > 1:
        return render(mei, options, shrink=False)
    return pages

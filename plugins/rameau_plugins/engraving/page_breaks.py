"""Which lines go on each page of a long score, so that the pages can be engraved side by side."""

from collections.abc import Iterable, Iterator

from rameau_plugins.engraving.layout import Layout

_PAGE, _STAFF, _ROW, _BETWEEN_LINES = 2970, 190, 52, 100  # Heights, in Verovio's units.


def page_breaks(layout: Layout, lines: Iterable[range], rows: int) -> Iterator[list[range]]:
    """Yield the lines of each page, given how many rows of labels and phrases each line has."""
    verses = {(e.staff, each.row) for e, sung in layout.syllables.items() for each in sung}
    height = _STAFF * len(layout.staves) + _ROW * (rows + len(verses)) + _BETWEEN_LINES
    most = max(1, _PAGE // height)
    page: list[range] = []
    for line in lines:
        if len(page) > most or (len(page) == most and not _is_announced(layout, line.start)):
            yield page
            page = []
        page.append(line)
    yield page


def _is_announced(layout: Layout, index: int) -> bool:
    """Return whether a bar's new key or metre, or its ending, also shows in the line before."""
    before, bar = layout.bars[index - 1 : index + 1]
    if bar.meter != before.meter or (bar.endings and bar.endings == before.endings):
        return True
    keys = ((stave.signature(before.start), stave.signature(bar.start)) for stave in layout.staves)
    return any(old.sharps != new.sharps for old, new in keys)

"""Self-contained HTML pages of scores and trees, and SVG files of the same figures."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from rameau import AnalysedPiece, Piece, Problem, Tree
from rameau.commands import DISTRIBUTION, without_folders
from rameau_plugins.engraving import engraver
from rameau_plugins.engraving.figures import LONG_SCORE, EngravedScore
from rameau_plugins.engraving.svg import WIDTH, as_text, stack_figures
from rameau_plugins.engraving.tree_figure import tree_pages

STATIC = Path(__file__).with_name("static")

_LONG_CELL, _WRAPPED = 30, 18
_PIECES_AHEAD = 2
_MIN_SCALE = 0.7  # On a narrow screen a figure shrinks to this, and then scrolls.


class Figure(NamedTuple):
    heading: str
    pages: list[Markup]

    @staticmethod
    def of(heading: str, pages: Iterable[Element]) -> "Figure":
        texts = []
        for svg in pages:
            svg.set("style", f"min-width:{_MIN_SCALE * int(svg.attrib['width']):.0f}px")
            texts.append(Markup(as_text(svg)))
        return Figure(heading, texts)


class View(NamedTuple):
    """How scores are shown."""

    bars: tuple[int, int] | None = None
    """The first and the last bar, by their printed numbers."""
    open_score: bool = False
    width: int = WIDTH

    def engraved(self, music: AnalysedPiece) -> tuple[str, Iterator[Element]]:
        """Begin to engrave a piece, and return its heading and its pages as they come."""
        if not self.bars and len(music.piece.notation.written) > LONG_SCORE:
            engraver.prepare(both=True)
        score = EngravedScore(music, self.open_score)
        pages = score.pages(score.numbered(*self.bars) if self.bars else None, width=self.width)
        return heading_of(music.piece), pages


def heading_of(piece: Piece) -> str:
    about = ", ".join(dict.fromkeys(filter(None, [piece.composer, piece.name])))
    return f"{piece.title} ({about})" if piece.title else about


def tree_heading(tree: Tree) -> str:
    return f"{heading_of(tree.melody.piece)}: time-span tree by {tree.source}"


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.globals["least_width"] = least_width
    return environment


def least_width(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    """Return how many letters wide a table is with its padding, once its cells are wrapped."""
    widths = (
        max(len(name), *map(_wrapped_width, cells))
        for name, *cells in zip(columns, *rows, strict=True)
    )
    return sum(width + 2 for width in widths)


def _wrapped_width(cell: str) -> int:
    """Return the letters that a cell needs. Only a long one may break inside a word."""
    if len(cell) > _LONG_CELL:
        return _WRAPPED
    return max([min(len(cell), _WRAPPED), *map(len, cell.split())])


def page(template: str, **values: object) -> str:
    """Render a template. The page's security policy allows its one script, and no requests."""
    style, script = ((STATIC / name).read_text("utf-8") for name in ("scores.css", "chords.js"))
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    compiled = _environment().get_template(template)
    return compiled.render(values, style=Markup(style), script=Markup(script), digest=digest)


def made_by() -> dict[str, str]:
    """Return Rameau's `version` and the `date`, for the foot of a page."""
    return {"version": _version(), "date": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}


@cache
def _version() -> str:
    return version(DISTRIBUTION)


def problem_text(problem: Problem) -> tuple[str, str]:
    """Return a problem's message and hint, without the folders of the user's machine."""
    where = problem.piece or (problem.place and problem.place.path.name)
    message = f"{where}: {problem.message}" if where else problem.message
    return without_folders(message), without_folders(problem.hint or "")


def scores_html(pieces: Sequence[AnalysedPiece], view: View | None = None) -> str:
    figures = [Figure.of(*each) for each in _engraved(pieces, view)]
    compared = any(len(music.analyses) > 1 for music in pieces)
    return figures_page(figures, trees=False, compared=compared)


def scores_svg(pieces: Sequence[AnalysedPiece], view: View | None = None) -> str:
    return stack_figures(_engraved(pieces, view))


def _engraved(
    pieces: Iterable[AnalysedPiece], view: View | None
) -> Iterator[tuple[str, Iterator[Element]]]:
    return engraver.ahead(map((view or View()).engraved, pieces), _PIECES_AHEAD)


def trees_html(trees: Sequence[Tree]) -> str:
    figures = [Figure.of(tree_heading(tree), tree_pages(tree)) for tree in trees]
    return figures_page(figures, trees=True, compared=False)


def trees_svg(trees: Sequence[Tree]) -> str:
    return stack_figures([(tree_heading(tree), tree_pages(tree)) for tree in trees])


def is_page(text: str) -> bool:
    """Return whether some HTML is a page of Rameau's, by the policy that each has."""
    return "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" in text[:500]


def is_figure(text: str) -> bool:
    """Return whether an SVG is Rameau's and has not been saved by another program since."""
    return '<rect width="100%" height="100%" fill="white" /><text ' in text[:500]


def figures_page(figures: Sequence[Figure], trees: bool, compared: bool) -> str:
    title = figures[0].heading if len(figures) == 1 else f"{len(figures)} pieces"
    return page("figures.html", figures=figures, title=title, trees=trees, compared=compared)

"""Results in notation: engraved scores, trees and reports, and annotated LilyPond and MusicXML."""

from rameau import Command, Writer, hookimpl, lazy
from rameau_plugins.engraving.show import show


@hookimpl
def rameau_commands() -> list[Command]:
    return [Command("show", show, answer=lazy(f"{__name__}.notebook:answer"))]


@hookimpl
def rameau_writers() -> list[Writer]:
    return [
        Writer(
            "html",
            (".html", ".htm"),
            report=lazy(f"{__name__}.reports:html_report"),
            trees=lazy(f"{__name__}.pages:trees_html"),
            scores=lazy(f"{__name__}.pages:scores_html"),
            description="One page that works offline: a report, a score or a tree, engraved.",
            recognises=lazy(f"{__name__}.pages:is_page"),
        ),
        Writer(
            "svg",
            (".svg",),
            trees=lazy(f"{__name__}.pages:trees_svg"),
            scores=lazy(f"{__name__}.pages:scores_svg"),
            description="An engraved score or tree.",
            recognises=lazy(f"{__name__}.pages:is_figure"),
        ),
        Writer(
            "ly",
            (".ly",),
            scores=lazy(f"{__name__}.lilypond:as_lilypond"),
            one_piece=True,
            description="The score in LilyPond, with its labels.",
        ),
        Writer(
            "musicxml",
            (".musicxml",),
            analysis=lazy(f"{__name__}.musicxml:as_musicxml"),
            description="MusicXML with one analysis. A score that came as MusicXML keeps all else.",
        ),
    ]

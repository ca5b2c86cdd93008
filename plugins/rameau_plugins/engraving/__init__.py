"""Results in notation: scores, trees, figures and reports, and annotated LilyPond and MusicXML."""

from dataclasses import replace
from functools import partial

from rameau import Command, Writer, hookimpl, lazy


@hookimpl
def rameau_commands() -> list[Command]:
    return [
        Command("show", lazy(f"{__name__}.show:show"), answer=lazy(f"{__name__}.notebook:answer"))
    ]


def _picture(format: str, description: str) -> Writer:
    return Writer(
        format,
        (f".{format}",),
        description=description,
        chart=lazy(f"{__name__}.charts.drawing:draw"),
        picture=partial(lazy(f"{__name__}.charts.drawing:picture"), format),
        recognises_picture=lazy(f"{__name__}.charts.recognition:is_picture"),
    )


@hookimpl
def rameau_writers() -> list[Writer]:
    return [
        Writer(
            "html",
            (".html", ".htm"),
            report=lazy(f"{__name__}.reports:html_report"),
            trees=lazy(f"{__name__}.pages:trees_html"),
            scores=lazy(f"{__name__}.pages:scores_html"),
            marked=lazy(f"{__name__}.feedback:feedback_html"),
            description="One page that works offline: a report, a score or a tree, engraved.",
            recognises=lazy(f"{__name__}.pages:is_page"),
        ),
        _picture("pdf", "A table's figure, with its fonts embedded."),
        _picture("png", "A table's figure, at 300 dots an inch."),
        replace(
            _picture("svg", "An engraved score or tree, or a table's figure."),
            trees=lazy(f"{__name__}.pages:trees_svg"),
            scores=lazy(f"{__name__}.pages:scores_svg"),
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
            marked=lazy(f"{__name__}.musicxml_feedback:marked_musicxml"),
            description="MusicXML with one analysis. A score that came as MusicXML keeps all else.",
        ),
    ]

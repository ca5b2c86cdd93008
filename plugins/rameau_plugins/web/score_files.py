"""The files that an open piece can be saved as. Each name says whose analysis is in it."""

from dataclasses import replace

from rameau import AnalysedPiece, UsageError, Writer
from rameau.commands import Draft, Layers, draft_text, file_name, plugin_errors, registry
from rameau.theory import SHEET
from rameau_plugins.dcml.writing import dcml_table
from rameau_plugins.engraving.musicxml import with_words
from rameau_plugins.engraving.musicxml_labels import labels_of
from rameau_plugins.web.open_piece import DEFAULT, YOURS, OpenPiece

FORMATS = {
    "rntxt": "RomanText",
    "dcml": "DCML table",
    "musicxml": "MusicXML",
    "ly": "LilyPond",
    "svg": "Picture (SVG)",
    "html": "Web page",
}
TREE_FORMATS = {"svg": "Picture (SVG)", "html": "Web page", "xml": "GTTM XML", "json": "JSON"}

_WHOSE = {DEFAULT: "automatic", SHEET: "analyst"}


def analysis_file(opened: OpenPiece, format: str, source: str) -> tuple[str, str]:
    """Return the name and the text of a file with the analysis of one source."""
    if format not in FORMATS:
        raise UsageError(f'a score cannot be saved as "{format[:20]}"', hint="choose from the list")
    is_shown = source == opened.source and source != DEFAULT
    analysis = opened.draft.analysis if is_shown else opened.other(source)
    if not analysis:
        raise UsageError("the piece has no such analysis", hint="choose another")
    draft = opened.draft if is_shown else Draft.of(analysis)
    analyzer = None if is_shown or source == SHEET else analysis.source
    is_typed = opened.location.entry and opened.location.entry.voices
    if format == "musicxml" and source == YOURS and is_typed:
        suffix, text = ".musicxml", exercise_file(opened)[1]
    elif format == "dcml":
        suffix, text = ".harmonies.tsv", dcml_table(draft, analyzer)
    elif format == "rntxt" and not analyzer:
        suffix, text = ".rntxt", draft_text(replace(draft, typed=""))
    else:
        phrases = {source: opened.phrases} if source == opened.source else {}
        suffix, text = _written(format, AnalysedPiece(opened.piece, {source: analysis}, phrases))
    whose = _WHOSE.get(source, source).replace(" ", "-")
    return f"{file_name(opened.name)}-{whose}{suffix}", text


def exercise_file(opened: OpenPiece) -> tuple[str, str]:
    """Return the name and the text of MusicXML with the user's numerals, and so no watermark."""
    labels = labels_of(opened.draft.analysis) if opened.source == YOURS else ()
    as_users = [words._replace(is_the_users=True) for words in labels]
    return f"{file_name(opened.name)}.musicxml", with_words(opened.piece, as_users, {})


def _written(format: str, music: AnalysedPiece) -> tuple[str, str]:
    installed = registry().get(Writer, format)
    writer, [analysis] = installed.item, music.analyses.values()
    with plugin_errors(installed):
        if writer.scores:
            return writer.suffixes[0], writer.scores([music])
        assert writer.analysis
        return writer.suffixes[0], writer.analysis(analysis)


def tree_file(opened: OpenPiece, format: str) -> tuple[str, str]:
    """Return the name and the text of a file with the piece's time-span tree."""
    installed = registry().get(Writer, format)
    if not (write := installed.item.trees):
        raise UsageError(f'a tree cannot be saved as "{format}"', hint="choose from the list")
    tree = Layers(opened.piece).tree()
    with plugin_errors(installed):
        return f"{file_name(opened.name)}-tree{installed.item.suffixes[0]}", write([tree])

"""The analyzer of cadences and phrases in modal polyphony."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rameau import Analyzer, hookimpl

if TYPE_CHECKING:
    from rameau import Lines, Phrases, Piece


def phrases(piece: Piece, lines: Lines, marked: Phrases) -> Phrases:
    """Contrapuntal cadences, with their final and the lines' roles. It uses no key or chord."""
    from rameau_plugins.modal.finding import find_phrases, installed_weights

    return find_phrases(lines.in_parts, marked, installed_weights())


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return [Analyzer("modal", phrases, layer="phrases")]

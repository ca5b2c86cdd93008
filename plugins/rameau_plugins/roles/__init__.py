"""The default analyzer of roles, which follows rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rameau import Analyzer, hookimpl

if TYPE_CHECKING:
    from rameau import Analysis, Lines, Piece, Roles


def roles(piece: Piece, lines: Lines, analysis: Analysis) -> Roles:
    """Each note's member of its chord, or its kind of non-chord tone, by how its line moves.

    `None` where the analysis names no chord. A suspension that is held over was struck as a chord
    tone, so only one that is struck again has the role `suspension`. A seventh that comes by step
    and rises by step, within its chord, is a passing or a neighbour note.
    """
    from rameau_plugins.roles.analyzer import find_roles

    return find_roles(lines, analysis)


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return [Analyzer("default", roles, layer="roles")]

"""The hooks that a plugin may implement. Each takes nothing and returns a list of descriptions."""

from collections.abc import Sequence
from typing import Protocol

import pluggy

from rameau.plugin.extensions import (
    Analyzer,
    Collection,
    Command,
    Converter,
    Query,
    Reader,
    SheetReader,
    Writer,
)

GROUP = "rameau"
"""The entry-point group, and pluggy's name for the project."""

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


class Hooks(Protocol):
    @hookspec
    def rameau_analyzers(self) -> Sequence[Analyzer]:
        """Ways of labelling a piece, for `--source` and `rameau analyze -a`."""

    @hookspec
    def rameau_queries(self) -> Sequence[Query]:
        """Questions for `rameau query`. Each is also a table in `rameau sql`."""

    @hookspec
    def rameau_commands(self) -> Sequence[Command]:
        """Subcommands of `rameau`."""

    @hookspec
    def rameau_readers(self) -> Sequence[Reader | SheetReader | Converter]:
        """Formats of scores and of answer sheets, and Python objects that are scores."""

    @hookspec
    def rameau_writers(self) -> Sequence[Writer]:
        """Output formats, for `--format` and `-o`."""

    @hookspec
    def rameau_collections(self) -> Sequence[Collection]:
        """Named sets of scores and sheets."""

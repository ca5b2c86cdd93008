"""Marking every piece of a request."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import rameau
from rameau import MarkedPiece, RameauError, UsageError, warn
from rameau.commands import CLASS, Input, LoadedScore, Request, collecting, comma_separated, select
from rameau_queries.check.marker import Marker, Result, Write, results_of
from rameau_queries.check.rubric import Rubric

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class Marking:
    """The scores of a request, and the teacher's choices."""

    request: Request
    marker: Marker
    teachers_files: tuple[Path, ...]
    """The rubric and the given line, which are no student's work."""

    @staticmethod
    def of(
        request: Request,
        rubric: str | os.PathLike[str] | None = None,
        given: Any = None,
        skip: Names = None,
        only: Names = None,
    ) -> "Marking":
        """Return the marking for the options of `rameau check`."""
        files = [Path(rubric).expanduser()] if rubric else []
        chosen = Rubric.read(files[0]) if files else Rubric()
        chosen = chosen.choosing(comma_separated(only), comma_separated(skip))
        piece = rameau.read(given) if given is not None else None
        if piece and not piece.notes:
            raise RameauError("the given score has no notes", hint="check the file of --given")
        if not piece and chosen.rules == ["given"]:
            raise UsageError("no bass or melody is given", hint="name its score with --given FILE")
        files += [piece.path] if piece and piece.path else []
        lines = replace(piece.in_parts, voiced=True) if piece else None
        marking = Marking(request, Marker(request.sources, chosen, lines), tuple(files))
        if any(path.suffix.lower() == ".toml" for path in marking.named_paths):
            raise UsageError("a rubric is no score", hint="name it with --rubric FILE")
        return marking

    @cached_property
    def named_paths(self) -> list[Path]:
        """The files and folders that were named as scores."""
        named = (s for s in self.request.scores or () if isinstance(s, str | os.PathLike))
        return [Path(os.path.abspath(os.path.expanduser(name))) for name in named]

    def is_teachers(self, path: Path) -> bool:
        """Return whether a file is the teacher's own, or lies in a folder of earlier results."""
        if os.path.realpath(path) in map(os.path.realpath, self.teachers_files):
            return True
        inside = path not in self.named_paths and path.parent not in self.named_paths
        return inside and all((path.parent / f"{CLASS}.{x}").is_file() for x in ("csv", "html"))

    @cached_property
    def inputs(self) -> list[Input]:
        """The scores to mark."""
        found = self.request.selection[0]
        kept = [item for item in found if len(found) == 1 or not self.is_teachers(item.path)]
        if len(kept) == len(found):
            return found
        with collecting():  # They are chosen again, to be named as if the others were not there.
            scores = [item if item.member or item.held else item.path for item in kept]
            return select(scores, self.request.sheets)

    def results(self, write: Write | None = None) -> list[Result]:
        """Mark every piece, and report the problems of all."""
        for problem in self.request.selection[1]:
            warn(problem)
        return self.request.workers.flattened(self.inputs, partial(results_of, self.marker, write))

    def marked(self, name: str) -> MarkedPiece:
        """Return one piece with its faults."""
        for item in self.inputs:
            if item.name in (name, name.rpartition("#")[0]):
                score = LoadedScore(item)
                for piece in score.pieces:
                    if piece.name == name:
                        return self.marker.marked(score, piece)
        raise RameauError(f'no piece of these scores is called "{name}"', hint="check the name")

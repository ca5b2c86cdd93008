"""What was handed in and could not be marked."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from rameau import Problem
from rameau.commands import is_no_work, other_files, without_folders
from rameau_queries.check.marking import Marking

_NOT_A_SCORE = "it is not a score that Rameau reads"


def unmarked(
    marking: Marking, marked: Collection[str], problems: Sequence[Problem]
) -> dict[str, str]:
    """Return why each piece or file is not marked, by its name."""
    reasons: dict[str, str] = {}
    by_path: dict[Path, Problem] = {}
    for problem in problems:
        is_final = problem.severity == "error" or problem.kind == "left out"
        if problem.piece and problem.piece not in marked and is_final:
            reasons.setdefault(problem.piece, problem_text(problem))
        elif problem.place and not problem.piece:
            by_path.setdefault(Path(os.path.abspath(problem.place.path)), problem)
    known = {*marked, *reasons, *(name.rpartition("#")[0] for name in (*marked, *reasons))}
    reasons |= {item.name: _NOT_A_SCORE for item in marking.inputs if item.name not in known}
    refused = [path for path, problem in by_path.items() if problem.severity == "error"]
    others = other_files(marking.named_paths, marking.request.selection[0])
    for path in dict.fromkeys([*refused, *others]):
        if not (marking.is_teachers(path) or is_no_work(path)):
            name = _file_name(path, marking.named_paths, {*marked, *reasons})
            reasons[name] = problem_text(by_path[path]) if path in by_path else _NOT_A_SCORE
    return reasons


def _file_name(path: Path, folders: Sequence[Path], taken: Collection[str]) -> str:
    """Return a file's path in the folder that was named, since its folder may be its student's."""
    folder = next((each for each in folders if each in path.parents), path.parent)
    name = path.relative_to(folder).as_posix()
    return name if name not in taken else path.relative_to(folder.parent).as_posix()


def problem_text(problem: Problem) -> str:
    """Return a problem for a cell of the class's table, with no path of the teacher's machine."""
    text = problem.message.removeprefix("left out: ")
    if problem.place and problem.place.line:
        text = f"line {problem.place.line}: {text}"
    if problem.hint and problem.severity == "error":
        text += f"; {problem.hint}"
    return str(without_folders(text))

"""Keeping the user's folders out of an export, which is made to be shared."""

from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from rameau.base.files import without_folders
from rameau.base.unpacked_paths import shown_path
from rameau.engine.views import GIVEN, PROBLEMS
from rameau.inputs.input import Input
from rameau.model.folders import folder_name
from rameau.store.temporary import temporary_table


def make_paths_relative(connection: Connection, inputs: Sequence[Input]) -> None:
    """Rewrite the paths in `pieces` and `problems`, and any that a message quotes."""
    files = ((shown_path(file), item) for item in inputs for file in (item.path, *item.files))
    shown = {str(file): _relative(file, item) for file, item in files}
    bases = sorted({shown_path(i.base) for i in inputs if i.base}, key=lambda base: len(base.parts))
    texts = connection.execute(f"SELECT path, message, hint FROM {PROBLEMS}").fetchall()
    for path, *sentences in texts:
        if path and path not in shown:
            inside = (Path(path).relative_to(b) for b in bases if Path(path).is_relative_to(b))
            shown[path] = next(inside, Path(Path(path).name)).as_posix()
        shown |= {text: without_folders(text) for text in sentences if text}
    temporary_table(connection, "_shown", {"old": "VARCHAR", "new": "VARCHAR"}, shown.items())
    columns = (GIVEN, "path"), (PROBLEMS, "path"), (PROBLEMS, "message"), (PROBLEMS, "hint")
    for table, column in columns:
        connection.execute(f"UPDATE {table} SET {column} = new FROM _shown WHERE {column} = old")
    _hide_common_folder(connection, inputs)


def _hide_common_folder(connection: Connection, inputs: Sequence[Input]) -> None:
    """Empty `folder` if all the files share one that their paths in the export do not show."""
    files = [(shown_path(item.path), item) for item in inputs if not item.member]
    folders = {folder_name(path) for path, _ in files}
    if len(folders) == 1 and not any(folder_name(Path(_relative(*file))) for file in files):
        connection.execute(f"UPDATE {GIVEN} SET folder = NULL WHERE collection IS NULL")


def _relative(file: Path, item: Input) -> str:
    """Return a path from what the user named, with at least the folders in the piece's name."""
    base = item.base and shown_path(item.base)
    if not (base and file.is_relative_to(base)):
        return file.name
    depth = max(len(file.relative_to(base).parts), item.name.count("/") + 1)
    return Path(*file.parts[-depth:]).as_posix()

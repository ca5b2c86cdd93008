"""A corpus's own `metadata.tsv`, beside its scores or in the folder above, as the DCML has it."""

import os
from dataclasses import replace
from pathlib import Path

from rameau.base.problems import RameauError, warn
from rameau.inputs.naming import folded, name_parts
from rameau.inputs.spreadsheets import column_name, read_spreadsheet
from rameau.model.folders import FOLDER_SCORE

Cells = dict[str, str]

_FILE_NAME = "metadata.tsv"
_NAMES = "piece", "fname", "fnames"
_PATH = "rel_path"
_ANSWERS = "annotated_key", "key"  # An analyst's, which no question may take for the file's.
_KNOWN = *_NAMES, _PATH, *_ANSWERS, "title", "composer", "genre", "region", "year", "date"


class CorpusMetadata:
    """Reads each folder's table once, however many scores ask for it."""

    def __init__(self) -> None:
        self._tables: dict[Path, dict[str, list[Cells]]] = {}

    def of(self, score: Path) -> Cells:
        """Return the cells of a score's row in the nearest table that has one."""
        levels = 3 if score.stem.lower() == FOLDER_SCORE else 2
        for folder in score.parents[:levels]:
            if row := self._row(folder, score):
                hidden = *_NAMES, *_ANSWERS
                return {name: cell for name, cell in row.items() if name not in hidden}
        return {}

    def _row(self, folder: Path, score: Path) -> Cells | None:
        if folder not in self._tables:
            self._tables[folder] = _read(folder / _FILE_NAME)
        if not (table := self._tables[folder]):
            return None
        relative = score.relative_to(folder)
        stem = _key(relative.with_suffix("").as_posix())
        for key in relative.as_posix(), stem, score.name, name_parts(score)[-1]:
            rows = table.get(_key(key), [])
            if len(rows) > 1:  # They may be for namesakes in other folders.
                rows = [row for row in rows if _path_stem(row) in ("", stem)]
            if rows:
                return rows[0]
        return None


def _key(name: str) -> str:
    return folded(name.replace("\\", "/"))


def _path_stem(row: Cells) -> str:
    return os.path.splitext(_key(row.get(_PATH, "")))[0]


def _read(path: Path) -> dict[str, list[Cells]]:
    """Return a table's rows by each name and path that they give. A faulty table is a warning."""
    if not os.path.isfile(path):
        return {}
    try:
        sheet = read_spreadsheet(path, [*_NAMES, _PATH], verbatim=True)
    except RameauError as error:
        message = f"{error.problem.message}; the table is not used"
        warn(replace(error.problem, message=message, severity="warning"))
        return {}
    names = {name: column_name(name) for name in sheet.columns if column_name(name) in _KNOWN}
    rows: dict[str, list[Cells]] = {}
    for record in sheet.records:
        row = {names.get(name, name): cell for name, cell in record.cells.items()}
        for key in {_key(row[name]) for name in (*_NAMES, _PATH) if name in row}:
            rows.setdefault(key, []).append(row)
    return rows

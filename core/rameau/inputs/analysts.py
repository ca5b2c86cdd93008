"""Sheets that are only used when asked for: further analysts', and files that are named."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from unicodedata import normalize

from rameau.base.files import names_in
from rameau.base.problems import Place, RameauError, UsageError, did_you_mean
from rameau.inputs.input import Input, ScoreName
from rameau.inputs.naming import folded
from rameau.inputs.score_files import score_suffixes
from rameau.inputs.sheet_files import FIRST_ANALYST, FOLDER_SHEET, SheetFile
from rameau.model.folders import FOLDER_SCORE
from rameau.plugin.extensions import SheetReader
from rameau.plugin.registry import registry

EVERY_ANALYST = "all"


def with_chosen_sheets(
    inputs: list[Input], analysts: Sequence[str] = (), files: Sequence[ScoreName] = ()
) -> list[Input]:
    """Return the inputs with the sheets of some analysts, or the one input with some files."""
    if files and analysts:
        raise UsageError("sheets are chosen twice", hint="name either files or analysts")
    if files and inputs:
        return [_with_files(inputs, [Path(file).expanduser() for file in files])]
    return _with_analysts(inputs, analysts) if analysts and inputs else inputs


def _with_files(inputs: list[Input], paths: Sequence[Path]) -> Input:
    if len(inputs) > 1:
        raise UsageError("named sheets go with one score", hint="for several, use --sheets FOLDER")
    for path in paths:
        if not path.is_file():
            raise RameauError("there is no such file", Place(path), "check the path of the sheet")
    distinct = {os.path.realpath(path): path for path in paths}.values()
    stems = Counter(path.stem for path in distinct)
    names = (path.stem if stems[path.stem] == 1 else str(path) for path in distinct)
    files = (SheetFile.at(path.absolute()) for path in distinct)
    sheets = (file._replace(analyst=name) for file, name in zip(files, names, strict=True))
    return replace(inputs[0], sheets=tuple(sheets), uses_own_labels=False)


def _with_analysts(inputs: list[Input], analysts: Sequence[str]) -> list[Input]:
    listing = cache(lambda folder: sorted(names_in(folder)))
    found = [[*item.sheets, *_other_analysts_sheets(item, listing)] for item in inputs]
    known = {FIRST_ANALYST, *(file.analyst for files in found for file in files)}
    wanted = {folded(name) for name in (known if EVERY_ANALYST in analysts else analysts)}
    if unknown := wanted - {folded(name) for name in known}:
        name = min(unknown)
        hint = did_you_mean(name, known, f"there are {', '.join(sorted(known))}, and all")
        raise UsageError(f'no sheet of these scores is by an analyst "{name}"', hint=hint)
    inputs = [replace(item, uses_own_labels=FIRST_ANALYST in wanted) for item in inputs]
    return [
        replace(item, sheets=tuple(file for file in files if folded(file.analyst) in wanted))
        for item, files in zip(inputs, found, strict=True)
    ]


def _other_analysts_sheets(
    item: Input, listing: Callable[[Path], list[str]]
) -> Iterator[SheetFile]:
    """Yield sheets like `x-smith.fun` or `analysis_B.txt`, beside the first sheet or the score."""
    if not item.starts_file:
        return
    first = next((file.path for file in item.sheets if file.score == 1), item.path)
    folder_score = first.stem.lower() in (FOLDER_SCORE, FOLDER_SHEET)
    start = f"{FOLDER_SHEET}_" if folder_score else normalize("NFC", f"{first.stem}-")
    readers = sorted(registry().all(SheetReader), key=lambda r: (r.item.rank is None, r.item.rank))
    scores, neighbours = score_suffixes(), listing(item.path.parent)
    taken = {folded(Path(name).stem) for name in neighbours if name.lower().endswith(scores)}
    names = [name for name in listing(first.parent) if folded(name).startswith(folded(start))]
    for reader in (r for r in readers if folder_score or r.item.rank is not None):
        pattern = rf"(?i)(.*\D.*)({'|'.join(map(re.escape, reader.item.suffixes))})"
        for name in names:
            match = re.fullmatch(pattern, normalize("NFC", name)[len(start) :])
            if match and folded(start + match[1]) not in taken:
                yield SheetFile(first.parent / name, reader, analyst=match[1])

"""The name and the metadata of a stream."""

import re
from pathlib import Path
from typing import Any

from rameau.reading import ScoreBuilder, clean_text, first_title

_COMMON_NAMES = {"dateCreated": "date", "countryOfComposition": "region"}
_LEFT_OUT = "composer", "filePath", "fileFormat", "fileNumber", "corpusFilePath", "software"
_AUTOMATIC_ID = re.compile(r"\d+(_flat)?|0x\w+|.*\.\w{2,8}(_flat)?")


def name_of(score: Any, given: Any, number: int) -> str:
    """Return the stem of the file that a score is from, or else its title or its id.

    It is the `number`th score of the stream that was `given`.
    """
    for about in filter(None, [score.metadata, given.metadata]):
        if path := about.filePath or about.corpusFilePath:
            return Path(path).stem + (f"#{number}" if number > 1 else "")
    return _title(score) or given_id(score) or "untitled"


def given_id(container: Any) -> str | None:
    """Return a stream's id, if a person gave it one."""
    chosen = isinstance(container.id, str) and not _AUTOMATIC_ID.fullmatch(container.id)
    return clean_text(container.id) if chosen else None


def describe(builder: ScoreBuilder, score: Any) -> None:
    """Give the builder the title, the composer and the metadata."""
    if about := score.metadata:
        builder.title, builder.composer = _title(score), about.composer
        for name, value in about.all():
            if name not in _LEFT_OUT:
                text = str(value).replace("/--", "")
                builder.describe(name, text)
                builder.describe(_COMMON_NAMES.get(name, name), text)


def _title(score: Any) -> str | None:
    about = score.metadata
    return first_title(Path(), about.title, about.movementName) if about else None

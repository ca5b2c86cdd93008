"""Reading and writing files, with errors that a musician can act on."""

import os
from pathlib import Path
from typing import Literal

from rameau.limits import MAX_BARS, MAX_FILE_BYTES, MAX_NOTES
from rameau.problems import Place, RameauError, UnreadableError


def read_bytes(
    path: Path,
    limit: int = MAX_FILE_BYTES,
    if_large: str = "save each movement as a file of its own",
) -> bytes:
    """The contents of a file that exists, is not empty and is within `limit` bytes."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise RameauError("this is not a file", Place(path), "name a file")
        if size > limit:
            message = f"the file has {size:,} bytes, and the limit is {limit:,}"
            raise RameauError(message, Place(path), if_large)
        data = path.read_bytes()
    except FileNotFoundError:
        raise UnreadableError("there is no such file", Place(path), "check the path") from None
    except OSError as error:
        message = f"the file cannot be read: {error.strerror}"
        raise UnreadableError(message, Place(path), "check its permissions") from None
    if not data.strip():
        raise RameauError("the file is empty", Place(path), "save or download it again")
    return data


def read_text(
    path: Path, errors: Literal["strict", "replace"] = "strict", limit: int = MAX_FILE_BYTES
) -> str:
    """The text of a UTF-8 file, with every line ending as a newline.

    `errors="replace"` suits formats whose music is all ASCII, where a stray byte can only spoil a
    title or a comment.
    """
    data = read_bytes(path, limit)
    hint = "save it as plain text in UTF-8"
    if b"\0" in data:
        raise RameauError("the file is not UTF-8 text", Place(path), hint)
    try:
        text = data.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        place = Place(path, data.count(b"\n", 0, error.start) + 1)
        raise RameauError("the file is not UTF-8 text", place, hint) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def names_in(folder: Path) -> list[str]:
    """There are none if it is missing or cannot be read."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def check_size(place: Place, notes: int = 0, bars: int = 0) -> None:
    """Refuse a score that is past the limits."""
    for count, limit, things in (notes, MAX_NOTES, "notes and rests"), (bars, MAX_BARS, "bars"):
        if count > limit:
            message = f"the score has more than {limit:,} {things}, which is the limit"
            raise RameauError(message, place, "save each movement as a file of its own")


def check_writable(path: Path) -> None:
    """Long work calls this first, so that its result is not lost for want of a place."""
    target = Path(os.path.realpath(path))
    folder = next((parent for parent in target.parents if os.path.exists(parent)), target)
    if not os.path.exists(path) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        message = f"the file cannot be written: {folder} is no folder that you may write in"
        raise RameauError(message, Place(path), "choose another place")


def write_bytes(path: Path, data: bytes) -> None:
    """An existing file is replaced only once the new one is whole."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        message = f"the file cannot be written: {error.strerror}"
        raise RameauError(message, Place(path), "choose another place") from None

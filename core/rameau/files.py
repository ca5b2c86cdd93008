"""Reading input files, with errors that a musician can act on."""

from pathlib import Path
from typing import Literal

from rameau.limits import MAX_FILE_BYTES
from rameau.problems import Place, RameauError


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The contents of a file that exists, is not empty and is within `limit` bytes."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise RameauError("this is not a file", Place(path), "name a file")
        if size > limit:
            message = f"the file has {size:,} bytes, and the limit is {limit:,}"
            raise RameauError(message, Place(path), "save each movement as a file of its own")
        data = path.read_bytes()
    except FileNotFoundError:
        raise RameauError("there is no such file", Place(path), "check the path") from None
    except OSError as error:
        message = f"the file cannot be read: {error.strerror}"
        raise RameauError(message, Place(path), "check its permissions") from None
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

"""Reading and writing files, with errors that a musician can act on."""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rameau.base.limits import MAX_BARS, MAX_FILE_BYTES, MAX_NOTES
from rameau.base.problems import Place, RameauError, UnreadableError


def read_bytes(
    path: Path,
    limit: int = MAX_FILE_BYTES,
    if_large: str = "save each movement as a file of its own",
) -> bytes:
    """Return the contents of a file. Raise if it is missing, empty or over `limit` bytes."""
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


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """Return the text of a file, as `decode` gives it. Binary data is refused."""
    text = decode(read_bytes(path, limit))
    if "\0" in text:
        raise RameauError("the file is not text", Place(path), "save it as plain text in UTF-8")
    return text


def decode(data: bytes) -> str:
    """Return the text of bytes in UTF-8, Windows-1252, Latin-1 or UTF-16 with a byte-order mark.

    Every line ends in a newline. Latin-1 fits any bytes, so the library never goes on to guess or
    to look for a declaration.
    """
    if data.isascii() and b"\0" not in data:
        text = data.decode("ascii")  # This spares most runs the slow import.
    else:
        from logging import ERROR, getLogger

        from bs4.dammit import UnicodeDammit

        getLogger("bs4.dammit").setLevel(ERROR)  # It warns of a byte-order mark with no text.
        encodings = ["utf-8", "windows-1252", "latin-1"]
        text = UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def names_in(folder: Path) -> list[str]:
    """Return the names in a folder, or an empty list if it is missing or cannot be read."""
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
    """Raise if a path cannot be written. Call this before long work, to fail early."""
    target = Path(os.path.realpath(path))
    folder = next((parent for parent in target.parents if os.path.exists(parent)), target)
    if not os.path.exists(path) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        message = f"the file cannot be written: {folder} is no folder that you may write in"
        raise RameauError(message, Place(path), "choose another place")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        message = "this is write-protected, so it is not replaced"
        raise RameauError(message, Place(path), "choose another place, or change its permissions")


def keep_permissions(old: Path, new: Path) -> None:
    """Copy the mode, and if possible the owner, from `old` to `new`, if `old` exists."""
    if old.exists():
        status = old.stat()
        if hasattr(os, "chown"):
            for owner in (-1, status.st_gid), (status.st_uid, -1):
                with suppress(OSError):
                    os.chown(new, *owner)
        new.chmod(stat.S_IMODE(status.st_mode))


def write_bytes(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Write a file atomically: an existing file is replaced only once the new one is whole."""

    def write(file: Path) -> None:
        with file.open("wb") as opened:
            opened.writelines([data] if isinstance(data, bytes) else data)

    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():
            write(path)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.touch()
            keep_permissions(target, partial)
            write(partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        message = f"the file cannot be written: {error.strerror}"
        raise RameauError(message, Place(path), "choose another place") from None


def without_folders(text: str) -> str:
    """Return a sentence with only the last part of each absolute path in it."""
    for start in reversed([m.start() for m in re.finditer(r"(?<![\w/.])(?:[A-Za-z]:\\|/)", text)]):
        ends = [start + m.end() for m in re.finditer(r"[/\\]", text[start:])][1:]
        folders = [end for end in ends if os.path.isdir(text[start:end])]
        if folders:
            text = text[:start] + text[folders[-1] :]
    return text

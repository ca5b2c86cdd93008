"""A zip of scores as a folder: checked against the limits, and unpacked once into the cache."""

import os
import re
import shutil
import stat
import struct
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from rameau.base.limits import MAX_FILE_BYTES, MAX_ZIP_BYTES, MAX_ZIP_DEPTH, MAX_ZIP_MEMBERS
from rameau.base.problems import Place, Problem, RameauError, Severity, warn
from rameau.base.unpacked_paths import path_under
from rameau.cache.digests import digest
from rameau.cache.location import unpacked_folder

_Members = dict[Path, ZipInfo]
"""The files to unpack, by their path in the zip."""

_DAMAGE = BadZipFile, zlib.error, struct.error, EOFError, OverflowError, RuntimeError, ValueError
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # Flags of a member.
_UNICODE_PATH = 0x7075  # Info-ZIP's extra field, with a name in UTF-8.
_TAIL_BYTES = 66_000  # The records that end a zip, and the longest comment.
_KEPT_SECONDS = 3600  # Another command may still be reading an earlier version.
_UNPACK_HINT = "unpack it yourself, and name the folder"


def unpack(archive: Path, suffixes: tuple[str, ...]) -> Path:
    """Return a folder with the files of a zip that have these suffixes. Report unusable ones.

    A zip inside it is left as an empty file, so that a search of the folder can mention it.
    """
    with _opened(archive, suffixes) as (opened, members):
        return _unpacked(archive, opened, members)


def extract_zip(archive: Path, suffixes: tuple[str, ...], folder: Path) -> list[Path]:
    """Write a zip's files that have these suffixes to a new folder. Return the others' paths."""
    with _opened(archive, suffixes) as (opened, members):
        _write(opened, members, folder)
        paths = (Path(member_name(info)) for info in opened.infolist() if not info.is_dir())
        return [path for path in paths if path not in members and not _is_hidden(path.parts)]


@contextmanager
def _opened(archive: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[ZipFile, _Members]]:
    """Yield a zip that is within the limits, and the members that are wanted of it."""
    try:
        with archive.open("rb") as file:
            _check_count(archive, _stated_count(file))
            with ZipFile(file) as opened:
                _check_count(archive, len(opened.infolist()))
                members = _members(archive, opened, suffixes)
                _check_members(archive, members)
                yield opened, members
    except PermissionError:
        message = "the zip cannot be read"
        raise RameauError(message, Place(archive), "check its permissions") from None
    except (OSError, *_DAMAGE):
        message = "this is no zip, or it is damaged or cut short"
        raise RameauError(message, Place(archive), "download or make it again") from None


def _stated_count(file: BinaryIO) -> int:
    """Return the number of members that a ZIP64 record states, without listing them; or 0."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    record = re.search(rb"PK\x06\x06.{28}(.{8}).{16}PK\x06\x07", file.read(), re.DOTALL)
    return int.from_bytes(record[1], "little") if record else 0


def _check_count(archive: Path, count: int) -> None:
    if count > MAX_ZIP_MEMBERS:
        message = f"the zip has {count:,} files and folders, and the limit is {MAX_ZIP_MEMBERS:,}"
        raise RameauError(message, Place(archive), _UNPACK_HINT)


def _members(archive: Path, opened: ZipFile, suffixes: tuple[str, ...]) -> _Members:
    def report(message: str, hint: str, severity: Severity = "error") -> None:
        warn(Problem(message, Place(archive), hint, severity=severity))

    members: _Members = {}
    for info in opened.infolist():
        name = member_name(info).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        path = Path(*parts)
        if not name.lower().endswith((*suffixes, ".zip")):
            continue
        if ".." in parts or path.anchor or re.match("/|[A-Za-z]:/", name):
            report(f'"{name}" lies outside the zip, and is not read', "make the zip from a folder")
        elif _is_hidden(parts):
            continue
        elif stat.S_ISLNK(info.external_attr >> 16):
            report(f'"{name}" is a link, and is not followed', "zip the file itself", "warning")
        elif _size(path, info) > MAX_FILE_BYTES:
            message = f'"{name}" has {info.file_size:,} bytes, and the limit is {MAX_FILE_BYTES:,}'
            report(message, "save each movement as a file of its own")
        else:
            if path in members:
                message = f'"{name}" is in the zip more than once, and the last is read'
                report(message, "make the zip again", "warning")
            members[path] = info
    return members


def _is_hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)


def member_name(info: ZipInfo) -> str:
    """Return a member's name. macOS and Linux write UTF-8 without saying so, and Windows cp437."""
    if info.flag_bits & _UTF8_NAME or info.filename.isascii():
        return info.filename
    raw, extra = info.filename.encode("cp437", errors="replace"), info.extra
    while len(extra) >= 4:
        kind, size = struct.unpack("<HH", extra[:4])
        if kind == _UNICODE_PATH and extra[5:9] == struct.pack("<L", zlib.crc32(raw)):
            raw = extra[9 : 4 + size]
            break
        extra = extra[4 + size :]
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return info.filename


def _size(path: Path, info: ZipInfo) -> int:
    """Return the size that a member has once unpacked."""
    return 0 if path.suffix.lower() == ".zip" else info.file_size


def _check_members(archive: Path, members: _Members) -> None:
    if any(info.header_offset < 0 for info in members.values()):
        raise BadZipFile
    size = sum(_size(path, info) for path, info in members.items())
    if size > MAX_ZIP_BYTES:
        message = f"the scores and sheets have {size:,} bytes, and the limit is {MAX_ZIP_BYTES:,}"
    elif any(len(path.parts) - 1 > MAX_ZIP_DEPTH for path in members):
        message = f"the zip has folders more than {MAX_ZIP_DEPTH} deep, which is the limit"
    elif any(info.flag_bits & _ENCRYPTED for info in members.values()):
        message = "the zip is encrypted"
    elif any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in members.values()):
        message = "the zip is compressed by another method than the usual deflate"
    else:
        return
    raise RameauError(message, Place(archive), _UNPACK_HINT)


def _unpacked(archive: Path, opened: ZipFile, members: _Members) -> Path:
    """Return the folder of this version of a zip. It appears whole, or not at all."""
    contents = [(str(path), info.CRC, info.file_size) for path, info in members.items()]
    prefix = digest(str(archive))[:8]
    version = unpacked_folder() / f"{prefix}-{digest(contents)[:12]}"
    folder = path_under(version, archive)
    if _is_whole(folder, members):
        with suppress(OSError):
            os.utime(version)
        return folder
    try:
        version.parent.mkdir(parents=True, exist_ok=True)
        _remove_unused(prefix)
        with TemporaryDirectory(".part", f"{prefix}-", version.parent) as scratch:
            _write(opened, members, path_under(Path(scratch, "new"), archive))
            if version.exists() and not _is_whole(folder, members):
                version.rename(Path(scratch, "old"))
            try:
                Path(scratch, "new").rename(version)
            except OSError:
                if not _is_whole(folder, members):  # Else another command was quicker.
                    raise
    except OSError as error:
        message = f"the zip cannot be unpacked into the cache: {error.strerror}"
        hint = f"{_UNPACK_HINT}; or set RAMEAU_CACHE to a folder with room"
        raise RameauError(message, Place(archive), hint) from None
    return folder


def _is_whole(folder: Path, members: _Members) -> bool:
    try:
        sizes = ((folder / path).stat().st_size == _size(path, i) for path, i in members.items())
        return folder.is_dir() and all(sizes)
    except OSError:
        return False


def _write(opened: ZipFile, members: _Members, folder: Path) -> None:
    """Write the members as plain files. `zipfile` stops at the stated size, and checks the CRC."""
    folder.mkdir(parents=True)
    for path, info in members.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("xb") as target:
            if _size(path, info):
                with opened.open(info) as source:
                    shutil.copyfileobj(source, target)


def _remove_unused(prefix: str) -> None:
    """Remove the earlier versions of a zip, and what an interrupted command left of it."""
    for version in unpacked_folder().glob(f"{prefix}-*"):
        with suppress(OSError):
            if time.time() - version.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(version)

"""Which files a score includes, found without parsing it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from rameau.base.files import decode, read_bytes, read_text
from rameau.base.problems import RameauError
from rameau.formats.lilypond.limits import MAX_INCLUDES, MAX_TEXT_BYTES, SUFFIXES
from rameau.formats.lilypond.source import unquoted

"""Only these are opened, so that a score cannot get a private file quoted in an error."""

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"%\{.*?(?:%\}|\Z)|%[^\n]*+"
_MUSIC = re.compile(
    rf"\\include(?:\s|(?>{_COMMENT}))*+#?(?P<name>{_STRING})|{_COMMENT}|{_STRING}|\x22.*"
    r'|\\"[^"\n]*+"|\\[^a-z]'
    r"|(?P<open>[#$]\s*+['`]?\()|(?P<close>#\})",
    re.DOTALL,
)
_SCHEME = re.compile(
    rf";[^\n]*+|#\|.*?(?:\|#|\Z)|#!.*?(?:!#|\Z)|#\\.|{_STRING}|\x22.*"
    r"|(?P<open>\(|#\{)|(?P<close>\))",
    re.DOTALL,
)


def source_text(path: Path) -> str:
    """Return the text of a score or an included file."""
    return read_text(path, MAX_TEXT_BYTES)


def included_names(text: str) -> Iterator[str]:
    """Yield the names after `\\include`, outside comments, strings and Scheme."""
    if "\\include" not in text:
        return
    patterns, position = [_MUSIC], 0
    while match := patterns[-1].search(text, position):
        position = match.end()
        if match.lastgroup == "name":
            yield unquoted(match["name"])
        elif match.lastgroup == "open":
            patterns.append(_MUSIC if match[0] == "#{" else _SCHEME)
        elif match.lastgroup == "close" and len(patterns) > 1:
            patterns.pop()


def real_path(path: Path) -> Path:
    """Resolve links. Unlike `Path.resolve`, this does not raise where they form a loop."""
    return Path(os.path.realpath(path))


def locate(name: str, includer: Path, main: Path) -> Path | None:
    """Return the regular file of that name beside the including file or the main file."""
    for folder in includer.parent, main.parent:
        try:
            if (folder / name).is_file():
                return real_path(folder / name)
        except (OSError, ValueError):
            continue
    return None


def includes(path: Path) -> list[Path]:
    """Return the real paths of the files that a score includes, even indirectly. Never raises."""
    files, seen, size = [path], {real_path(path)}, 0
    for file in files:
        try:
            data = read_bytes(file, MAX_TEXT_BYTES)
        except RameauError:
            continue
        size += len(data)
        text = decode(data) if b"include" in data.replace(b"\0", b"") else ""
        if size > MAX_TEXT_BYTES or len(files) > MAX_INCLUDES + 1:
            break
        for name in list(dict.fromkeys(included_names(text)))[:MAX_INCLUDES]:
            found = locate(name, file, path)
            if found and found not in seen and found.suffix.lower() in SUFFIXES:
                seen.add(found)
                files.append(found)
    return files[1:]

"""Files that define schemata. Each line has a name, `=` and a pattern of `rameau search`."""

import re
from functools import cache
from pathlib import Path

from rameau import Place, UsageError
from rameau.reading import excerpt, read_text
from rameau_queries.search.patterns import Pattern, parse_pattern

BUILT_IN = Path(__file__).with_name("schemata.txt")

_NAME = re.compile(r"\s*(\w[^=:;]*?)\s*=")
_HINT = "write a line such as: prinner = top: 6 5 4 3; bass: 4 3 2 1"


@cache
def parse_definitions(text: str, path: Path = BUILT_IN) -> dict[str, list[Pattern]]:
    """Return the patterns of each schema in a file's text. A line that starts with # is ignored."""
    definitions: dict[str, list[Pattern]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        place = Place(path, number, 1)
        if not (name := _NAME.match(line)):
            message = "the line does not start with a name and ="
            raise UsageError(message, place, _HINT, excerpt(text, place))
        definitions.setdefault(name[1].lower(), []).append(parse_pattern(line, name.end(), place))
    return definitions


def checked_text(path: Path) -> str:
    """Return the text of a user's file, if it defines schemata and has no mistake."""
    text = read_text(path)
    if not parse_definitions(text, path):
        raise UsageError("the file defines no schema", Place(path), _HINT)
    return text


@cache
def all_definitions(added: str) -> dict[str, list[Pattern]]:
    """Return Rameau's schemata and those of a user's text, which replace their namesakes."""
    return parse_definitions(read_text(BUILT_IN)) | parse_definitions(added)

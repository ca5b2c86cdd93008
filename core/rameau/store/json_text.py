"""Values as JSON, which is how they reach DuckDB in bulk."""

import json
from fractions import Fraction


def json_text(value: object) -> str:
    """Return JSON for DuckDB, replacing any part of a file name that is not Unicode."""
    from msgspec.json import encode

    try:
        return encode(value, enc_hook=_plain).decode()
    except UnicodeEncodeError:
        return exact_json_text(value)


def exact_json_text(value: object) -> str:
    """Return the same more slowly, but keep NaN and infinity, and spare msgspec's import."""
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _plain(value: object) -> object:
    return float(value) if isinstance(value, Fraction) else str(value)

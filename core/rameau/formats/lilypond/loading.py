"""The tokens of a score, with those of the files that it includes put in their places."""

from pathlib import Path

from rameau.base.limits import MAX_INCLUDE_DEPTH
from rameau.formats.lilypond import inclusion
from rameau.formats.lilypond.limits import MAX_INCLUDES, MAX_TEXT_BYTES, MAX_TOKENS, SUFFIXES
from rameau.formats.lilypond.source import SourceFile, Token, unquoted
from rameau.formats.lilypond.syntax import parse


def load(path: Path) -> list[Token]:
    """Return a score's tokens. An `\\include` not found stays: it may be one of LilyPond's own."""
    return _Loader(path).tokens(SourceFile(path, inclusion.source_text(path)))


def included_name(token: Token) -> str | None:
    """Return the file name that the token after `\\include` spells out."""
    if token.kind == "STRING":
        return unquoted(token.text)
    return token.value if token.kind == "SCHEME" and type(token.value) is str else None


def _without_version(tokens: list[Token]) -> list[Token]:
    """Remove `\\version`, since an included file may stand in place of an argument."""
    kept: list[Token] = []
    for token in tokens:
        if kept and kept[-1].text == "\\version" and token.kind == "STRING":
            kept.pop()
        else:
            kept.append(token)
    return kept


def _is_blank(path: Path) -> bool:
    """Return whether a file is empty, which an included file may be, unlike a score."""
    try:
        return path.stat().st_size < 100 and not path.read_bytes().strip()
    except OSError:
        return False


class _Loader:
    def __init__(self, main: Path) -> None:
        self.main = main
        self.chain = [inclusion.real_path(main)]
        self.tokens_left = MAX_TOKENS
        self.size = 0
        self.count = 0

    def tokens(self, source: SourceFile) -> list[Token]:
        self.size += len(source.text)
        tokens, self.tokens_left = parse(source, self.tokens_left)
        # Only what `includes` lists is opened, so that no cache misses a change.
        names = set(inclusion.included_names(source.text))
        tokens = _without_version(tokens)
        return self._splice(tokens, names) if names else tokens

    def _splice(self, tokens: list[Token], names: set[str]) -> list[Token]:
        spliced: list[Token] = []
        for token in tokens:
            if token.kind == "BLOCK":
                token.value = self._splice(token.value, names)
            elif spliced and spliced[-1].text == "\\include":
                name = included_name(token)
                if name in names and (path := inclusion.locate(name, token.source.path, self.main)):
                    spliced[-1:] = self._include(path, token)
                    continue
            spliced.append(token)
        return spliced

    def _include(self, path: Path, name: Token) -> list[Token]:
        self._check(path, name)
        if _is_blank(path):
            return []
        source = SourceFile(path, inclusion.source_text(path), name.source.version)
        if self.size + len(source.text) > MAX_TEXT_BYTES:
            message = f"with its includes the score passes the limit of {MAX_TEXT_BYTES:,} bytes"
            raise name.error(message, "save each movement as a score of its own")
        self.chain.append(path)
        tokens = self.tokens(source)
        self.chain.pop()
        return tokens[:-1]

    def _check(self, path: Path, name: Token) -> None:
        self.count += 1
        if path.suffix.lower() not in SUFFIXES:
            message = "only LilyPond files can be included"
            hint = f"give the file one of the endings {', '.join(SUFFIXES)}"
            raise name.error(message, hint)
        if path in self.chain:
            raise name.error(f"{path.name} includes itself", "remove this \\include")
        if len(self.chain) > MAX_INCLUDE_DEPTH:
            message = f"includes are nested more than {MAX_INCLUDE_DEPTH} deep, which is the limit"
            raise name.error(message, "include the files from the main one")
        if self.count > MAX_INCLUDES:
            message = f"the score has more than {MAX_INCLUDES:,} includes, which is the limit"
            raise name.error(message, "put music that is used again in a variable")

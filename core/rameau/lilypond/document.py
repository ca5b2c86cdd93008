"""The top level of a file: variables, headers, books and scores."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from rameau.lilypond import events, scheme
from rameau.lilypond.arguments import anything
from rameau.lilypond.bounds import MAX_SCORES, MAX_STEPS
from rameau.lilypond.commands import Call, Command
from rameau.lilypond.effects import forget_assigned, is_exported, may_change_music
from rameau.lilypond.interpreter import Interpreter, check_limits
from rameau.lilypond.loading import load
from rameau.lilypond.music import NOTES, NOTHING, VOID, Group, Music
from rameau.lilypond.source import Token
from rameau.lilypond.structure import UnfinishedError
from rameau.lilypond.transforms import with_echoes
from rameau.lilypond.values import Block, Opaque
from rameau.problems import RameauError

Header = dict[str, object]


@dataclass(frozen=True)
class Score:
    token: Token
    music: Music
    outputs: frozenset[str] = frozenset()
    """Which of `\\layout` and `\\midi` it asks for."""
    header: Header = field(default_factory=dict)
    outer_headers: tuple[Header, ...] = ()
    """Those of its file, book and book part, from the outside in."""
    failure: RameauError | None = None
    """Why a MIDI-only score could not be parsed. Its music is then the variables that it names."""

    @property
    def midi_only(self) -> bool:
        return self.outputs == {"midi"}


def read_scores(path: Path) -> list[Score]:
    """Every score in the order of the file. Scores inside markup are not among them."""
    document = _Document(load(path))
    document.read_book(({},))
    return document.scores


class _Document:
    def __init__(self, tokens: list[Token]) -> None:
        self.reader = Interpreter(tokens, self._score)
        self.scores: list[Score] = []
        self.size = 0

    def read_book(self, headers: tuple[Header, ...]) -> None:
        reader = self.reader
        while (token := reader.token).kind != "END":
            if token.text == "\\markup" and reader.ahead(2).text == "=":
                reader.take()  # A markup command is being defined.
            if reader.token.kind in ("WORD", "STRING") and self._assignment(headers):
                continue
            if token.text == "#" and not is_exported(reader, token.value, token):
                self._statement(reader.take())
                continue
            found = self._item(headers)
            if isinstance(found, Block) and found.kind == "header":
                headers[-1].update(found.fields)
            elif isinstance(found, Score):
                self._add(replace(found, outer_headers=headers))
            elif isinstance(found, Music | Opaque) and found is not VOID:
                self._add(Score(token, reader.as_music(found, token), outer_headers=headers))

    def _item(self, headers: tuple[Header, ...]) -> object:
        reader = self.reader
        if reader.accept("\\book") or reader.accept("\\bookpart"):
            with reader.inside(reader.take_block()):
                self.read_book((*headers, {}))
            return Block("book")
        return reader.expression()

    def _statement(self, token: Token) -> None:
        """The value of Scheme at the top level is dropped, so only its effects matter."""
        if not isinstance(self.reader.evaluate(token), Opaque):
            return
        if may_change_music(self.reader, token.value, token):
            raise token.error(
                "this Scheme could change the music or add scores, and Rameau does not run Scheme",
                "write the music out, or remove the expression",
            )
        forget_assigned(self.reader, token.value, token)

    def _assignment(self, headers: tuple[Header, ...]) -> bool:
        """Read `name = value` or `name.part = value`, if that comes next."""
        reader = self.reader
        token, length = reader.token, 1
        while reader.ahead(length).text == "." and length < 20:
            length += 2
        if reader.ahead(length).text != "=":
            return False
        name = "".join(reader.take().text.strip('"') for _ in range(length))
        reader.take()
        start = reader.index
        try:
            value = self._assigned(headers)
            self._use_before_assignment(name, value, reader.tokens[start], headers)
            scheme.assign(reader, name, value, token)
        except UnfinishedError:
            beginning = reader.tokens[start : reader.index - 1]
            if not beginning or reader.tokens[reader.index - 1].text != "\\etc":
                raise
            reader.variables[name] = _abbreviation(beginning)
            if beginning[0].text == "\\markup":
                reader.markup_commands[name.removesuffix("-markup")] = 1
        return True

    def _use_before_assignment(
        self, name: str, value: object, first: Token, headers: tuple[Header, ...]
    ) -> None:
        """In `m = { e } \\m`, LilyPond looks ahead for the value's end, and so has the old `m`."""
        reader = self.reader
        token, old = reader.token, reader.variables.get(name)
        used = token.text == f"\\{name}" or (token.text == "$" and token.value == name)
        looks_ahead = first.kind == "STRING" or (
            isinstance(value, Music) and first.kind != "SCHEME"
        )
        if used and looks_ahead and isinstance(old, Music):
            self._add(Score(token, reader.music(), outer_headers=headers))

    def _assigned(self, headers: tuple[Header, ...]) -> object:
        reader = self.reader
        token, following = reader.token, reader.ahead(1)
        if token.text in ("\\book", "\\bookpart"):
            return self._item(headers)
        if token.text in reader.names:
            after = reader.ahead(2) if following.kind == "OCTAVES" else following
            if after.kind in ("WORD", "BLOCK", "END", "SCHEME", "COMMAND"):
                return reader.pitch()
        if token.kind == "NUMBER" and following.text in (".", "*"):
            return _number_or_duration(reader)
        if token.kind == "COMMAND":
            return reader.expression()
        return anything(reader)

    def _score(self, token: Token) -> Score:
        reader = self.reader
        block = reader.take_block()
        mode, reader.mode = reader.mode, "notes"
        try:
            with reader.inside(block):
                return self._score_body(token)
        except RameauError as error:
            asked = {inner.text for inner in block.value} & {"\\midi", "\\layout"}
            if asked != {"\\midi"} or reader.steps > MAX_STEPS:
                raise
            reader.spend(MAX_STEPS // 100, token)
            named = Group("sequence", self._named_music(block))
            return Score(token, named, frozenset({"midi"}), failure=error)
        finally:
            reader.mode = mode

    def _named_music(self, block: Token) -> list[Music]:
        found: list[Music] = []
        for token in block.value:
            held = self.reader.variables.get(token.text[1:]) if token.kind == "COMMAND" else None
            if token.kind == "BLOCK":
                found += self._named_music(token)
            elif isinstance(held, Music) and held.flags & NOTES:
                found.append(held)
        return found

    def _score_body(self, start: Token) -> Score:
        reader = self.reader
        score = Score(start, VOID)
        while (token := reader.token).kind != "END":
            found = reader.expression()
            if isinstance(found, Score):
                score = found
            elif isinstance(found, Block) and found.kind == "header":
                score = replace(score, header=score.header | found.fields)
            elif isinstance(found, Block):
                score = replace(score, outputs=score.outputs | {found.kind})
            elif score.music is VOID:
                score = replace(score, music=reader.as_music(found, token))
            elif found is not VOID and found is not NOTHING and token.text != "#":
                raise token.error(
                    "a score holds one music expression, and this is a second",
                    "put { } or << >> around the two",
                )
        return score

    def _add(self, score: Score) -> None:
        check_limits(score.music, score.token)
        music = with_echoes(score.music, self.reader.spend)
        check_limits(music, score.token)
        self.size += music.size
        self.scores.append(replace(score, music=music))
        if self.size > MAX_STEPS or len(self.scores) > MAX_SCORES:
            raise score.token.error(
                f"the file passes the limit of {MAX_SCORES:,} scores or {MAX_STEPS:,} notes in all",
                "save each movement as a file of its own",
            )


def _abbreviation(beginning: list[Token]) -> Command:
    """A command that was defined as the beginning of an expression, closed by `\\etc`."""

    def finish(call: Call) -> object:
        call.reader.spend(len(beginning) + len(call.reader.tokens) // 100, call.token)
        call.reader.insert(beginning)
        return call.reader.expression()

    return Command("", finish)


def _number_or_duration(reader: Interpreter) -> object:
    """`4.` and `4*3` are durations; `4.5` is a number."""
    decimal = reader.ahead(1).text == "." and reader.ahead(2).kind == "NUMBER"
    return anything(reader) if decimal else events.duration(reader)

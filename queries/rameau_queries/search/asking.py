"""From a pattern to a report, for the command line, Python and the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rameau import Mode, Place, Problem, Report, UsageError, left_out, warn
from rameau.commands import Counting, FoundPlaces, Request, collecting, options_text
from rameau_queries.search.hits import Hit
from rameau_queries.search.matching import Matcher
from rameau_queries.search.moments import line_names
from rameau_queries.search.music import parse_key
from rameau_queries.search.patterns import Pattern, parse_pattern
from rameau_queries.search.tables import Row, Voiced, music_sql, read_music

_PLACE = "piece", "measure", "beat", "onset", "duration"
_TYPES = {
    **dict.fromkeys(("measure", "verse"), "BIGINT"),
    **dict.fromkeys(("beat", "onset", "duration", "score"), "DOUBLE"),
    "notes": "INTEGER[]",
}
_HARMONISATIONS = Counting(["harmonisation"], ["mode"], example=True, groups="by name")


@dataclass(frozen=True)
class Options:
    """The options of `rameau search` that are not those of a `Request`."""

    all_notes: bool = False
    """Whether to read every note, and not only the structural ones."""
    inversions: bool = True
    """If false, V stands for V6 and V7 too."""
    repeats: bool | None = None
    """Whether repeated notes count. With `None`, joined parts and figuration pass over them."""
    voice: str | None = None
    """The line to read in the place of the top line, or of a lone bass; or `all`."""
    mode: Mode | None = None
    where: str | None = None
    count_by: Sequence[str] = ()
    places: bool = False
    by: str | None = None


def answer(text: str, request: Request, **options: Any) -> Report:
    """Return `search` with the fields of `Options` as keywords. `rameau.search` calls this."""
    return search(text, Options(**options), request)


def search(text: str, options: Options, request: Request) -> Report:
    """Return the places of a pattern, or their frequencies."""
    pattern = parse_pattern(text)
    _check_options(pattern, options)
    if (options.voice or "").strip().lower() == "bass" and "bass" not in pattern.parts:
        parts = {"bass" if name == "top" else name: part for name, part in pattern.parts.items()}
        pattern = pattern._replace(parts=parts)
    finder = _Finder(pattern, options)
    singers = not request.db or _check_export(pattern, request)
    report = request.report(music_sql(pattern, options.voice, singers), finder.rows)
    basis = report.table.basis or ""
    basis += f"; {len(finder.lacking):,} left out" if finder.lacking else ""
    types = {name: _TYPES.get(name, "VARCHAR") for name in finder.columns}
    hits = replace(report.table, columns=finder.columns, basis=basis, types=types)
    by_default = finder.harmonised and pattern.is_bare_melody
    found = FoundPlaces(
        hits,
        types,
        _HARMONISATIONS if by_default else None,
        set(pattern.parts) != {"lyrics"},
        where=options.where,
        count_by=options.count_by,
        places=options.places,
        by=options.by,
    )
    refined = request.report(found)
    table = refined.table
    total = sum(table.column("count")) if found.counts else len(table)
    table = replace(table, basis=f"{total:,} found in {table.basis}")
    title, chosen = f"Search: {text}", _chosen(options)
    if table.chart:
        subtitle = "; ".join(filter(None, [chosen, table.chart.subtitle]))
        table = replace(table, chart=table.chart._replace(title=title, subtitle=subtitle))
    return replace(
        refined,
        table=table,
        title=title,
        asked={"Pattern": text, **({"Options": chosen} if chosen else {}), **refined.asked},
        music=report.music,
        pieces=refined.pieces if options.by else report.pieces,
        versions=report.versions,
    )


def _chosen(options: Options) -> str:
    """Return the options that change what matches, if they are not the defaults."""
    names = "mode", "voice", "all_notes", "inversions", "repeats"
    given = {name: getattr(options, name) for name in names}
    return options_text({n: value for n, value in given.items() if value != getattr(Options, n)})


def _check_options(pattern: Pattern, options: Options) -> None:
    lines, parts = line_names(pattern.parts), pattern.parts
    faults = {
        "--voice is for lines": options.voice and not lines,
        "--all-notes is for lines": options.all_notes and not lines,
        "--repeats and --no-repeats are for lines": options.repeats is not None and not lines,
        "--no-inversions is for chords": not options.inversions and "chords" not in parts,
        "--mode is for notes or chords": options.mode and set(parts) == {"lyrics"},
    }
    for fault in filter(faults.get, faults):
        message = f"{fault}, and the pattern has only {' and '.join(parts)}"
        raise UsageError(message, hint="leave the option out")


def _check_export(pattern: Pattern, request: Request) -> bool:
    """Raise if an export lacks a table that is needed. Return whether it names the singers."""
    with collecting():
        listed = request.table("SELECT table_name, column_name FROM information_schema.columns")
    tables, lines = set(listed.column("table_name")), line_names(pattern.parts)
    needed = ["lyrics"] if "lyrics" in pattern.parts else []
    if set(pattern.parts) != {"lyrics"}:
        needed += ["chords"] if pattern.is_progression else ["chords", "notes"]
    for name in (name for name in needed if name not in tables):
        hint = "export the scores again with that table, or name them in place of --db"
        message = f"the export has no table {name}, which this pattern needs"
        raise UsageError(message, Place(Path(str(request.db))), hint)
    if lines and ("notes", "in_top") not in listed.rows:
        message = "the export has no lines, so top and bass are the first and last written voices"
        warn(Problem(message, hint="for keyboard music, export the scores again"))
    return "voice_ranges" in tables


@dataclass
class _Finder:
    """Turns the rows of the music into those of the hits."""

    pattern: Pattern
    options: Options
    lacking: set[str] = field(default_factory=set)
    """The pieces that have nothing to compare with some part of the pattern."""
    harmonised: bool = False
    """Whether any hit has chords."""

    @property
    def columns(self) -> tuple[str, ...]:
        parts, lines = self.pattern.parts, line_names(self.pattern.parts)
        words = ("verse", "words") if "lyrics" in parts else ()
        if lines:
            pitches = ("pitches", "bass")[: len(lines)]
            found = "key", "mode", *pitches, "harmonisation", *words, "score"
        else:
            found = *(("key", "mode", "chords") if "chords" in parts else ()), *words
        return (*_PLACE, "voice", *found, "notes") if lines or words else (*_PLACE, *found)

    def rows(self, rows: Iterator[Row]) -> list[Row]:
        options, columns = self.options, self.columns
        found: list[Row] = []
        for voiced in read_music(rows, self.pattern):
            if self._is_left_out(voiced):
                continue
            matcher = Matcher(voiced.music, options.all_notes, options.repeats, options.inversions)
            for hit in matcher.hits(self.pattern):
                values = _values(hit, voiced)
                if options.mode in (None, values["mode"]):
                    found.append(tuple(values[name] for name in columns))
                    self.harmonised |= bool(voiced.music.chords)
        return found

    def _is_left_out(self, voiced: Voiced) -> bool:
        music, parts = voiced.music, self.pattern.parts
        if self.options.voice and not voiced.voice:
            why, hint = "it has no such voice", "to see their names, run rameau query voice-ranges"
        elif "lyrics" in parts and not music.words:
            why, hint = "it has no words", "rameau query lyrics lists those of the others"
        elif "chords" in parts and not music.chords:
            why, hint = "it has no numerals", "give it a sheet, or name an analyzer with --source"
        elif music.top and "bass" in parts and not self.options.voice and music.top == music.bass:
            why, hint = "it has only one line", "search it without a bass"
        else:
            return False
        if voiced.piece not in self.lacking:
            warn(left_out(why, hint, voiced.piece))
        self.lacking.add(voiced.piece)
        return True


def _values(hit: Hit, voiced: Voiced) -> dict[str, Any]:
    """Return a hit's value for every column."""
    place = voiced.piece, hit.measure, hit.beat, hit.onset, hit.release - hit.onset
    return dict(zip(_PLACE, place, strict=True)) | {
        "voice": voiced.voice or (hit.words[0].voice if hit.words else None),
        "key": hit.key,
        "mode": hit.key and parse_key(hit.key).mode,
        "pitches": " ".join(note.pitch for note in hit.top or hit.bass),
        "bass": " ".join(note.pitch for note in hit.bass),
        "harmonisation": hit.chords,
        "chords": hit.chords,
        "verse": hit.words[0].verse if hit.words else None,
        "words": " ".join(word.text for word in hit.words),
        "score": round(float(hit.score), 2),
        "notes": hit.notes,
    }

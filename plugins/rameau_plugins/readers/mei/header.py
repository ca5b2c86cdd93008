"""The title, the composer and the other metadata in `<meiHead>`."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from rameau.reading import ScoreBuilder, first_title
from rameau_plugins.readers.mei.copies import ID, targets
from rameau_plugins.readers.mei.markup import text_of
from rameau_plugins.readers.mei.signs import clef_names

_PEOPLE = ("composer", "arranger", "author", "editor", "librettist", "lyricist", "dedicatee")
_OF_FILE = {
    "publisher": "fileDesc/pubStmt/publisher",
    "availability": "fileDesc/pubStmt/availability",
    "series": "fileDesc/seriesStmt/title",
    "edition": "fileDesc/editionStmt/edition",
    "source": "fileDesc/sourceDesc/source/*/title",
}
_OF_WORK = {
    "identifier": "identifier",
    "key": "key",
    "meter": "meter",
    "tempo": "tempo",
    "language": "langUsage/language",
    "perfMedium": "perfMedium//perfRes",
    "classification": "classification//term",
    "annot": "notesStmt/annot",
    "region": ".//creation//geogName",
}


class Header:
    """What the header of one `<mei>` says about its movements."""

    def __init__(self, path: Path, document: Element) -> None:
        self._path = path
        head = document.find("meiHead")
        self._head = Element("meiHead") if head is None else head
        self._works = [*self._head.findall("workList/work"), *self._head.findall("workDesc/work")]
        self._facts = list(_file_facts(self._head))
        self._work_facts = {work: list(_work_facts(work)) for work in self._works}
        self._by_id = {work.get(ID): work for work in self._works}
        self._by_data = {name: work for work in self._works for name in targets(work, "data")}

    def builder(self, division: Element | None) -> ScoreBuilder:
        """Return a builder with the metadata of the movement in an `<mdiv>`."""
        work = self._work(division)
        facts = self._facts + ([] if work is None else self._work_facts[work])
        titles = [value for name, value in facts if name == "title"]
        composers = [value for name, value in facts if name in ("composer", "creator") and value]
        builder = ScoreBuilder(self._path, title=first_title(self._path, *titles))
        builder.composer = composers[0] if composers else self._source_composer()
        for name, value in facts:
            if name not in ("title", "composer") or value not in (builder.title, builder.composer):
                builder.describe(name, value)
        if division is not None:
            builder.describe("mdiv", division.get("label"))
        return builder

    def incipit_clefs(self, division: Element | None) -> list[str]:
        """Return the names of the clefs in the incipit of a movement's work, from the top down."""
        work = self._work(division)
        incipit = None if work is None else work.find("incip//scoreDef")
        return [] if incipit is None else clef_names(incipit)

    def _work(self, division: Element | None) -> Element | None:
        """Return the `<work>` that is linked to a movement, or else the only one."""
        if division is not None:
            linked = [self._by_id.get(name) for name in targets(division, "decls")]
            for work in (*linked, self._by_data.get(division.get(ID, ""))):
                if work is not None:
                    return work
        return self._works[0] if len(self._works) == 1 else None

    def _source_composer(self) -> str | None:
        paths = ".//composer", ".//persName[@role='composer']"
        return next(filter(None, (text_of(self._head.find(path)) for path in paths)), None)


def _file_facts(head: Element) -> Iterator[tuple[str, str]]:
    for statement in head.findall("fileDesc/titleStmt"):
        yield from _titles_and_people(statement)
    for name, path in _OF_FILE.items():
        for element in head.findall(path):
            yield name, " ".join(element.itertext())


def _work_facts(work: Element) -> Iterator[tuple[str, str]]:
    for statement in (work, *work.findall("titleStmt")):
        yield from _titles_and_people(statement)
    for name, path in _OF_WORK.items():
        for element in work.findall(path):
            yield name, text_of(element) or _from_attributes(element)
    for creation in (work.findall("creation") or work.findall("history/creation"))[:1]:
        date = creation.find(".//date")
        yield "date", text_of(creation) if date is None else _date(date)
    terms = work.findall("classification//term")
    marked = [term for term in terms if "genre" in (term.get("type"), term.get("label"))]
    for element in work.findall(".//genre") or marked or terms:
        yield "genre", text_of(element)


def _titles_and_people(statement: Element) -> Iterator[tuple[str, str]]:
    for title in statement.findall("title"):
        main = Element("title")
        main.text = title.text
        for child in title:
            if child.tag in ("titlePart", "title") and child.get("type", "main") != "main":
                yield f"{child.get('type', '')[:40]} title", text_of(child)
                SubElement(main, "lb").tail = child.tail
            else:
                main.extend([Element("lb"), child] if child.tag == "titlePart" else [child])
        yield "title", text_of(main)
    for element in statement:
        if element.tag in _PEOPLE:
            for name in element.findall("persName") or [element]:
                yield element.tag, text_of(name)
    for name in statement.findall("respStmt/*[@role]"):
        yield name.get("role", "")[:40], text_of(name)


def _from_attributes(element: Element) -> str:
    """Return a `<key>` or `<meter>` that has no words as `Eb major` or `3/4`."""
    if element.get("count") and element.get("unit"):
        return f"{element.get('count')}/{element.get('unit')}"
    sign = {"s": "#", "f": "b"}.get(element.get("accid", ""), "")
    return f"{element.get('pname', '').upper()}{sign} {element.get('mode', '')}"


def _date(date: Element) -> str:
    first = date.get("startdate") or date.get("notbefore")
    last = date.get("enddate") or date.get("notafter")
    span = "–".join(dict.fromkeys(filter(None, (first, last))))
    return date.get("isodate") or text_of(date) or span

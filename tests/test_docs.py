"""The manual's examples run, its reference is up to date, and its links lead somewhere."""

import csv
import re
import runpy
import shlex
from importlib import import_module

import pytest

from helpers import ROOT, rameau, rows

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    texts = (page.read_text(encoding="utf-8") for page in PAGES)
    return [code for text in texts for code in re.findall(rf"(?s)```{language}\n(.*?)```", text)]


STEP = re.compile(
    r"(?s)as\s`(?P<file>[^`]+)`:\n\n```\w+\n(?P<contents>.*?)```"
    r"|```sh\n(?P<commands>.*?)```(?:\n\n```text\n(?P<output>.*?)```)?"
)
"""A file that the reader is told to save, or commands with any output that is shown after them."""


def comparable(text):
    """The text without its alignment, and without confidences, whose last digit may vary."""
    return re.sub(r"\b0\.\d{3}\b", "0.###", " ".join(text.split()))


def run_example(command, folder):
    before = set(folder.iterdir())
    done = rameau(*shlex.split(command)[1:], cwd=folder)
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) > 2 or set(folder.iterdir()) > before, command
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_commands(page, tmp_path, tmp_path_factory, monkeypatch):
    """A page's commands run in turn in one folder. Each prints some rows or writes a file."""
    monkeypatch.setenv("RAMEAU_CACHE", str(tmp_path_factory.getbasetemp() / "manual"))
    for step in STEP.finditer(page.read_text(encoding="utf-8")):
        if step["file"]:
            (tmp_path / step["file"]).parent.mkdir(exist_ok=True)
            (tmp_path / step["file"]).write_text(step["contents"], encoding="utf-8")
            continue
        commands = [line for line in step["commands"].splitlines() if line.startswith("rameau")]
        printed = comparable("".join(run_example(command, tmp_path) for command in commands))
        for shown in (step["output"] or "").splitlines():
            assert comparable(shown.removesuffix("…")) in printed


def test_the_generated_pages_are_up_to_date():
    pages = runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]()
    for name, text in pages.items():
        committed = (ROOT / "docs" / name).read_text(encoding="utf-8")
        assert committed == text, f"docs/{name} is out of date: run `python docs/generate.py`"


def test_the_readme_lists_every_page():
    index = PAGES[0].read_text(encoding="utf-8").partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in index] == []


def test_python(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RAMEAU_CACHE", str(tmp_path_factory.getbasetemp() / "manual"))
    names = {}
    for code in blocks("python"):
        exec(code, names)
    piece = names["piece"].transposed(names["rameau"].Interval.parse("P8"))
    assert {hit.voice.name for hit in names["high_notes"](piece)} == {"Soprano", "Alto"}
    (tmp_path / "x.tune").write_text("C4 E4 G4 C5 G4")
    [tune] = names["read"](tmp_path / "x.tune")
    assert str(tune.position(tune.notes[-1])) == "bar 2, beat 1"
    assert names["tabbed"](names["lowest"]).startswith("voice\tmidi\n")


@pytest.mark.parametrize("module", ["theory", "commands"])
def test_every_name_for_plugins_is_documented(module):
    page = (ROOT / "docs" / "plugin-api.md").read_text(encoding="utf-8")
    names = [name for name in dir(import_module(f"rameau.{module}")) if name[0] != "_"]
    assert [name for name in names if not re.search(rf"`{name}\b", page)] == []


def test_the_examples_of_layers_and_commands_run(install):
    pages = (ROOT / "docs" / name for name in ("layers.md", "plugin-api.md"))
    code = [c for p in pages for c in re.findall(r"(?s)```python\n(.*?)```", p.read_text("utf-8"))]
    query = "@hookimpl\ndef rameau_queries(): return [Query('endings', phrase_endings)]"
    install("\n".join([*code, query]))
    endings = rows("query", "endings", "examples:hymn", "--source", "four-bars")
    assert [(row["measure"], row["degree"]) for row in endings] == [("4", "1")]
    assert rows("keys", "examples:hymn") == [{"piece": "examples:hymn", "key": "C"}]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", text):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings]
    for benchmark in re.findall(r"benchmarks/\w+\.py", text):
        assert (ROOT / benchmark).exists()


def test_the_manual_and_the_help_give_each_querys_measured_accuracy():
    page = (ROOT / "docs" / "query-reference.md").read_text(encoding="utf-8")
    table = (ROOT / "queries" / "rameau_queries" / "accuracy.csv").read_text(encoding="utf-8")
    measured = {query: row[-4:] for query, *row in list(csv.reader(table.splitlines()))[1:]}
    for query, figures in measured.items():
        assert f"| `{query}` | {' | '.join(figures)} |" in page
    names = set(re.findall(r"(?m)^\| \[`([\w-]+)`\].* \| yes \| \w+ \|$", page))
    assert names - {"disagreements"} == set(measured)
    shown = " ".join(rameau("query", "modulations", "--help").stdout.split())
    assert f"in chorales, and {measured['modulations'][1]}% in other music" in shown

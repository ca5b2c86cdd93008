"""What the server refuses, and what it outlives."""

import html
import mimetypes
import threading
from io import BytesIO
from time import sleep
from urllib.parse import urlsplit

import psutil
import pytest
from werkzeug.datastructures import FileStorage

from helpers import rameau, rows
from rameau import RameauError
from rameau.commands import Cancelled, Process, cancelled_when
from rameau_plugins.web.app import create_app
from rameau_plugins.web.library import Library
from rameau_plugins.web.workspace import Workspace

HYMN = "examples:hymn"


def ask(server, sql, **more):
    status, text = server.get("/ask/answer", scores=HYMN, sql=sql, **more)
    return status, html.unescape(text)


def test_it_listens_on_loopback_alone(server):
    family = server.process, *server.process.children(recursive=True)
    listening = [c for own in family for c in own.net_connections() if c.status == "LISTEN"]
    assert [c.laddr.ip for c in listening] == ["127.0.0.1"]


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_another_site_is_refused(server, header):
    assert server.get("/ask", header, sql="SELECT 1", format="csv")[0] in (400, 403)
    assert server.post("/library/clear", header)[0] in (400, 403)
    assert server.post("/library/clear", {"Origin": server.address})[0] == 200


def test_an_upload_has_limits(server):
    assert "20 MB" in server.add({"big.krn": b"!" * 20_000_001})
    many = [FileStorage(BytesIO(), f"{number}.pdf") for number in range(5_100)]
    status, said = server.post("/library/add", file=many)
    assert status == 413 and "5,000 files" in said and server.files() == []


def test_nothing_on_the_machine_can_be_named_or_included(server, tmp_path):
    secret = tmp_path / "secret.ly"
    secret.write_text('\\header { title = "Hidden" } { c d e }')
    includes = {"a.ly": secret.as_posix(), "b.LY": "../" * 9 + secret.as_posix(), "c.ly": "d.ly"}
    files = {name: f'\\include "{path}"'.encode() for name, path in includes.items()}
    said = server.add(files | {"d.ly": b"{ c }"})
    assert "cannot include" in said and not {"scores/a.ly", "scores/c.ly"} & set(server.files())
    answers = [
        server.get("/score", piece=secret),
        server.get("/score/line", piece=HYMN, first=0, stop=1, compare=secret),
        server.get("/score", piece=HYMN, format="rntxt", of=secret),
        server.get("/ask/answer", scores=secret, sql="FROM pieces"),
        server.get("/ask/answer", scores=f"mine:{secret}", sql="FROM pieces"),
        server.get("/ask/answer", scores=HYMN, query=secret),
        server.get("/ask/answer", scores=HYMN, query="disagreements", against=secret),
        ask(server, "FROM pieces", source=secret),
        ask(server, "FROM pieces", metadata=secret),
        server.get("/mark/table", scores=HYMN, rules=secret),
        server.get("/mark/table", scores=HYMN, given=secret),
    ]
    assert {(status, "Hidden" in text) for status, text in answers} == {(422, False)}
    server.post("/library/clear")
    server.add({"../../up.ly": b'\\include "english.ly" { cs d }'}, folder="../..")
    assert server.files() == ["scores/up.ly"]


def test_sql_only_reads_the_tables(server, tmp_path):
    secret, target = tmp_path / "secret.csv", tmp_path / "made"
    secret.write_text("word\nHidden\n")
    for sql in [
        f"FROM '{secret}'",
        f"FROM read_text('{secret}')",
        f"FROM glob('{tmp_path}/*')",
        f"COPY (SELECT 1) TO '{target}'",
        f"EXPLAIN ANALYZE COPY (SELECT 1) TO '{target}'",
        f"ATTACH '{target}'",
        "SET enable_external_access = true",
        "SELECT 1; SELECT 2",
        "DELETE FROM notes",
    ]:
        status, said = ask(server, sql)
        assert (status, "Hidden" in said, target.exists()) == (422, False, False), sql
    assert ">C5<" in ask(server, "SELECT pitch FROM notes LIMIT 1")[1]


def test_a_filter_is_confined_too(server, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("word\nHidden\n")
    condition = f"error((FROM '{secret}'))"
    for asked in {"search": "3 2 1"}, {"query": "leaps"}, {"query": "leaps", "by": "mode"}:
        for where in condition, f"p > 0 OR {condition}":
            status, said = server.get("/ask/answer", scores="examples:all", where=where, **asked)
            assert (status, "Hidden" in said) == (422, False)


def test_sql_cannot_read_the_other_scores_in_the_cache(server):
    found = "SELECT DISTINCT table_schema AS name FROM information_schema.tables"
    listed = rows("sql", f"{found} WHERE name LIKE 'stored%'", HYMN, env=server.env)
    [schema] = (row["name"] for row in listed)
    for sql in [
        f"FROM {schema.upper()}.all_pieces",
        f"FROM query_table('{schema[:3]}' || '{schema[3:]}.all_pieces')",
        f"SELECT 'é' FROM \"Query\" /* */ ('FROM {schema[:3]}' || '{schema[3:]}.all_pieces')",
    ]:
        status, said = ask(server, sql)
        assert status == 422 and "only the tables of the chosen scores" in said
    assert ask(server, "SELECT 'query' AS query, unnest([1]) FROM pieces")[0] == 200


def test_sql_that_swells_is_stopped(server):
    status, said = ask(server, "SELECT list(repeat('x', 1000000) || i) FROM range(4000) t(i)")
    assert status == 422 and "MB, which is the limit" in said
    assert ask(server, "SELECT 1 FROM pieces")[0] == 200


def test_a_child_that_hangs_is_stopped():
    with pytest.raises(RameauError, match=r"took more than 0\.5 seconds"):
        Process("the work", 0.5, 1000, "").call(sleep, 600)
    with pytest.raises(Cancelled), cancelled_when(lambda: True):
        Process("the work", 600, 1000, "").call(sleep, 600)


@pytest.mark.skipif(psutil.MACOS, reason="it cannot list the libraries of a process")
def test_it_outlives_a_crash_of_the_engraver(server):
    """The engraver is stopped, so that it is sure to die with a score in hand."""
    assert server.get("/score/lines", piece=HYMN)[0] == 200
    [engraver] = [
        child
        for child in server.process.children(recursive=True)
        if any("verovio" in mapped.path for mapped in child.memory_maps())
    ]
    engraver.suspend()
    threading.Timer(2, engraver.kill).start()
    status, said = server.get("/score/lines", piece=HYMN)
    assert status == 422 and "engraver crashed" in said
    assert server.get("/score/lines", piece=HYMN)[0] == 200


def test_scripts_have_their_type_whatever_the_system_says(tmp_path, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    client = create_app(Workspace(Library(tmp_path), [], None, 0)).test_client()
    for path in "/static/page.js", "/engraving/chords.js":
        with client.get(path) as response:
            assert response.mimetype == "text/javascript"
            assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_the_command_line_works_meanwhile(server):
    assert ask(server, "FROM chords")[0] == 200
    assert rows("query", "count-major-notes", HYMN, env=server.env)
    second = rameau("serve", "--port", urlsplit(server.address).port)
    assert second.returncode == 1 and "choose another --port" in second.stderr


def test_the_page_takes_no_option_that_names_a_file(server, tmp_path):
    file = tmp_path / "mine.txt"
    file.write_text("private = top: 2 1")
    assert 'name="definitions"' not in server.get("/ask/options", query="schemata")[1]
    status, text = server.get("/ask", scores=HYMN, query="schemata", definitions=file, format="csv")
    assert status == 200 and "private" not in text


def test_a_title_stays_text(server):
    server.add({"<b>.ly": b'\\header { title = "<script>x</script>" composer = "<img>" } { c d }'})
    pages = [server.get("/")[1], server.get("/score", piece="_b_")[1]]
    assert all("&lt;script&gt;x" in text and "<img>" not in text for text in pages)

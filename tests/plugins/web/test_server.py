"""What the server refuses, and what it outlives."""

import html
import re
import threading
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlsplit

import psutil
import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from helpers import EXAMPLES, rameau, rows
from rameau import RameauError
from rameau.child import Child

HYMN = {"score": "examples:hymn", "sources": "default"}


def post(server, path, fields, **headers):
    boundary, body = encode_multipart(fields)
    connection = HTTPConnection(urlsplit(server.address).netloc)
    headers["Content-Type"] = f"multipart/form-data; boundary={boundary}"
    connection.request("POST", path, body, headers)
    response = connection.getresponse()
    return response.status, html.unescape(response.read().decode())


def upload(server, name, content):
    file = FileStorage(BytesIO(content), name)
    return post(server, "/score", {"origin": "file", "file": file, "sources": "default"})


def ask(server, sql):
    return post(server, "/answer", {"scores": "examples:hymn", "sql": sql})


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
    assert post(server, "/score", HYMN, **header)[0] in (400, 403)
    assert post(server, "/score", HYMN, Origin=server.address.rstrip("/"))[0] == 200


def test_an_upload_has_a_limit(server):
    status, said = upload(server, "big.krn", b"!" * 20_000_001)
    assert status == 413 and "20 MB" in said


def test_nothing_on_the_machine_can_be_named_or_included(server, tmp_path):
    secret = tmp_path / "secret.ly"
    secret.write_text('\\header { title = "Hidden" } { c d e }')
    answers = [
        upload(server, "a.ly", f'\\include "{secret.as_posix()}"'.encode()),
        upload(server, "b.LY", f'\\include "{"../" * 9}{secret.as_posix()}"'.encode()),
        post(server, "/score", {"score": str(secret)}),
        post(server, "/score", HYMN | {"sources": str(secret)}),
        post(server, "/answer", {"scores": str(secret), "sql": "FROM pieces"}),
        post(server, "/answer", {"scores": "examples:hymn", "query": str(secret)}),
    ]
    assert [(status, "Hidden" in said) for status, said in answers] == [(422, False)] * 6
    assert upload(server, "../c.ly", b'\\include "english.ly" { cs d }')[0] == 200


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


def test_sql_that_swells_is_stopped(server):
    status, said = ask(server, "SELECT list(repeat('x', 1000000) || i) FROM range(4000) t(i)")
    assert status == 422 and "MB, which is the limit" in said
    assert ask(server, "SELECT 1 FROM pieces")[0] == 200


def test_a_child_that_hangs_is_stopped():
    from time import sleep

    with pytest.raises(RameauError, match=r"took more than 0\.5 seconds"):
        Child("the work", 0.5, 1000, "").call(sleep, 600)


@pytest.mark.skipif(psutil.MACOS, reason="it cannot list the libraries of a process")
def test_it_outlives_a_crash_of_the_engraver(server):
    """The engraver is stopped, so that it is sure to die with a score in hand."""
    assert post(server, "/score", HYMN)[0] == 200
    [engraver] = [
        child
        for child in server.process.children(recursive=True)
        if any("verovio" in mapped.path for mapped in child.memory_maps())
    ]
    engraver.suspend()
    threading.Timer(3, engraver.kill).start()
    status, said = post(server, "/score", HYMN)
    assert status == 422 and "engraver crashed" in said
    assert post(server, "/score", HYMN)[0] == 200


def test_mine_has_the_last_readable_upload_of_each_name(server):
    for content in b"{ c d }", b"{ c d e }", b"{ c":
        upload(server, "draft.ly", content)
    sql = "SELECT count(*) || ' notes' FROM notes WHERE piece LIKE '%draft'"
    assert ">3 notes<" in post(server, "/answer", {"scores": "mine", "sql": sql})[1]


def test_the_command_line_works_meanwhile(server):
    assert ask(server, "FROM chords")[0] == 200
    assert rows("query", "count-major-notes", "examples:hymn")
    second = rameau("serve", "--port", urlsplit(server.address).port)
    assert second.returncode == 1 and "choose another --port" in second.stderr


def test_several_files_keep_their_names_and_fail_alone(server):
    exercise = (EXAMPLES / "exercise.ly").read_bytes()
    sent = {"Søren.LY": exercise, "cut.ly": b"{ c", "Дмитрий.ly": exercise}
    sent["short.ly"] = rb"<< \new Staff { e'1 f' e' } \new Staff { c1 } >>"

    def fields():
        return {"origin": "file", "file": [FileStorage(BytesIO(sent[n]), n) for n in sent]}

    status, said = post(server, "/score", fields())
    assert status == 200 and all(name in said for name in ("Søren", "cut.ly", "Дмитрий"))
    assert re.search("short: the .* stops early", said)
    _, page = post(server, "/score/file", fields() | {"piece": "Дмитрий", "format": "feedback"})
    assert page.count("<article") == 3

"""What the server refuses, and what it outlives."""

import html
import mimetypes
import os
import re
import signal
import subprocess
import sys
import threading
from functools import partial
from http.client import HTTPConnection
from io import BytesIO
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

from helpers import EXAMPLES, rameau, rows
from rameau import RameauError
from rameau.workers.process import Process
from rameau_plugins.web.app import create_app
from rameau_plugins.web.workspace import Workspace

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


def test_a_score_of_a_collection_can_be_named(server):
    status, text = post(server, "/score", HYMN | {"named": " essen:erk5#27 "})
    assert status == 200 and "essen:erk5#27" in text and "<svg" in text
    assert "names no score" in post(server, "/score", HYMN | {"named": "given-0"})[1]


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
        Process("the work", 0.5, 1000, "").call(sleep, 600)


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


def test_mine_has_every_readable_upload_under_a_name_of_its_own(server):
    for content in b"{ c d }", b"{ c d e }", b"{ c":
        upload(server, "draft.ly", content)
    sql = "SELECT piece || ': ' || count(*) FROM notes WHERE piece LIKE 'draft%' GROUP BY piece"
    answer = post(server, "/answer", {"scores": "mine", "sql": sql})[1]
    assert sorted(re.findall(">(draft.*?)<", answer)) == ["draft (2): 3", "draft: 2"]


@pytest.mark.parametrize(
    "names", [("exercise3.ly", "exercise3.LY"), ("x" * 200 + "a.ly", "x" * 200 + "b.ly")]
)
def test_each_student_gets_their_own_feedback(server, names):
    music = b"<< { g'2 a' } \\\\ { c'2 d' } >>", b"<< { c''2 d'' } \\\\ { c'2 d' } >>"

    def form(**more):
        files = [FileStorage(BytesIO(m), name) for m, name in zip(music, names, strict=True)]
        return MultiDict({"origin": "file", "file": files, **more})

    shown = post(server, "/score", form())[1]
    pieces = re.findall(r'data-piece="([^"]*)" data-format="feedback"', shown)
    first, second = (post(server, "/score/file", form(piece=p, format="feedback")) for p in pieces)
    assert "Consecutive fifths" in first[1] and "Consecutive octaves" not in first[1]
    assert "Consecutive octaves" in second[1] and "Consecutive fifths" not in second[1]


def test_a_tune_gets_no_chords(server):
    shown = upload(server, "tune.ly", rb"\relative { \key e \minor e'4 fis g a b2 dis, e1 }")[1]
    assert "a lone melody gets a key and no chords" in shown


def test_scripts_have_their_type_whatever_the_system_says(tmp_path, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    client = create_app(Workspace(tmp_path, [], None)).test_client()
    for path in "/static/page.js", "/engraving/chords.js":
        with client.get(path) as response:
            assert response.mimetype == "text/javascript"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGHUP")
def test_closing_the_terminal_deletes_the_uploads(tmp_path):
    command = [sys.executable, "-m", "rameau", "serve", "--port", "0"]
    options = {
        "stdout": subprocess.PIPE,
        "text": True,
        "env": os.environ | {"TMPDIR": str(tmp_path)},
    }
    listen = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listen, **options) as process:
        upload(SimpleNamespace(address=process.stdout.readline().strip()), "x.ly", b"{ c d }")
        assert list(tmp_path.rglob("x.ly"))
        process.send_signal(signal.SIGHUP)
        process.send_signal(signal.SIGHUP)
    assert list(tmp_path.iterdir()) == []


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


def test_the_page_takes_no_option_that_names_a_file(server, tmp_path):
    file = tmp_path / "mine.txt"
    file.write_text("private = top: 2 1")
    assert "option-definitions" not in post(server, "/options", {"query": "schemata"})[1]
    fields = {"scores": "examples:hymn", "query": "schemata", "option-definitions": str(file)}
    status, text = post(server, "/answer", fields)
    assert status == 200 and "private" not in text


def test_groups_are_compared_and_drawn(server):
    fields = {"scores": "examples:all", "query": "leaps"}
    status, text = post(server, "/answer", fields | {"by": "mode"})
    assert status == 200 and "pieces grouped by mode</text>" in text and ">low</th>" in text
    status, text = post(server, "/answer", fields | {"by": "mode') FROM x --"})
    assert status == 422 and "has no column" in text


def test_the_figure_of_a_long_answer_counts_all_its_rows(server):
    fields = {"scores": "chorales:1-3", "query": "harmonic-intervals", "places": "on"}
    text = post(server, "/answer", fields)[1]
    total = re.search(r"The first 1,000 of ([\d,]+) rows", text)[1]
    drawn = re.findall(r"font-size: 7px[^>]*>([\d,]+)</text>", text)
    assert f"{sum(int(n.replace(',', '')) for n in drawn):,}" == total

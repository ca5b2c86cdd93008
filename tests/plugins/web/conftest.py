"""One server and one browser for all these tests, and a tab at each width for each."""

import csv
import os
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from io import BytesIO, StringIO
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

from rameau import cli

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
SIZES = {"desktop": {"width": 1200, "height": 800}, "phone": {"width": 390, "height": 760}}
expect.set_options(timeout=60_000)


class Server:
    """`rameau serve`, with a library and a cache in a folder."""

    def __init__(self, folder, cache, *arguments):
        self.library, self.arguments = folder / "library", arguments
        self.env = {"RAMEAU_CACHE": str(cache), "RAMEAU_LIBRARY": str(self.library)}
        self.start(0)

    def start(self, port):
        command = [sys.executable, "-m", "rameau", "serve", "--port", str(port), *self.arguments]
        options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | self.env}
        self.process = psutil.Popen([*map(str, command)], **options)
        self.address = self.process.stdout.readline().strip().rstrip("/")

    def stop(self):
        self.process.terminate()
        self.process.communicate()

    def restart(self):
        self.stop()
        self.start(urlsplit(self.address).port)

    def send(self, method, path, body=None, headers=None):
        """Return the status, the text and the headers of an answer."""
        connection = HTTPConnection(urlsplit(self.address).netloc)
        connection.request(method, path, body, {"Rameau-Fragment": "yes"} | (headers or {}))
        response = connection.getresponse()
        text = response.read().decode(errors="replace")
        connection.close()
        return response.status, text, response.headers

    def get(self, path, headers=None, **arguments):
        return self.send("GET", f"{path}?{urlencode(arguments, doseq=True)}", None, headers)[:2]

    def post(self, path, headers=None, **fields):
        boundary, body = encode_multipart(MultiDict(fields))
        kind = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return self.send("POST", path, body, kind | (headers or {}))[:2]

    def add(self, files, **fields):
        """Send files by name, as pairs or a dictionary, and return what the page says of them."""
        pairs = files.items() if isinstance(files, dict) else files
        sent = [FileStorage(BytesIO(content), name) for name, content in pairs]
        status, text = self.post("/library/add", file=sent, **fields)
        assert status == 200, text
        return text

    def files(self):
        """Return the paths of the user's work."""
        paths = (p.relative_to(self.library) for p in self.library.rglob("*") if p.is_file())
        return sorted(path.as_posix() for path in paths if path.parts[0] != ".page")


@pytest.fixture(scope="package")
def start_server(tmp_path_factory):
    started = []

    def start(*arguments, cache=None):
        shared = tmp_path_factory.getbasetemp() / "page-cache"
        started.append(Server(tmp_path_factory.mktemp("page"), cache or shared, *arguments))
        return started[-1]

    yield start
    for each in started:
        each.stop()


@pytest.fixture(scope="package")
def running(start_server):
    return start_server("--jobs", "0")


@pytest.fixture
def server(running):
    """The shared server, with an empty library."""
    assert running.post("/library/clear")[0] == 200
    return running


@pytest.fixture
def terminal(running, monkeypatch, capsys):
    """Run the command line in this process, on the server's cache, and return its CSV."""

    def printed(*arguments):
        monkeypatch.setenv("RAMEAU_CACHE", running.env["RAMEAU_CACHE"])
        monkeypatch.setattr(
            "sys.argv", ["rameau", *map(str, arguments), "-f", "csv", "--jobs", "0"]
        )
        assert cli.run() == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return printed


@pytest.fixture
def rows(terminal):
    """The same, as a dictionary for each row."""
    return lambda *arguments: list(csv.DictReader(StringIO(terminal(*arguments))))


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        context = launched.new_context(viewport=SIZES["desktop"])
        context.set_default_timeout(60_000)
        context.new_page()  # It keeps the window open, which is slow to make.
        yield context


@pytest.fixture
def tab(browser, running):
    """A tab that fails if a script does, or if anything is asked of another machine."""
    faults, page = [], browser.new_page()
    stored = {"origin": running.address, "storageTypes": "local_storage"}
    browser.new_cdp_session(page).send("Storage.clearDataForOrigin", stored)
    own = "http://127.0.0.1:", "data:", "blob:", "file:"
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    page.on("response", lambda answer: answer.status < 500 or faults.append(answer.url))
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    page.close()
    assert not faults


@pytest.fixture(params=SIZES)
def page(request, tab):
    """That tab at each width, at which the page must not be wider than the window."""
    tab.set_viewport_size(SIZES[request.param])
    yield tab
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def drop(tab):
    """Drop files and folders from the disk on the page, as a file manager does."""
    session = tab.context.new_cdp_session(tab)

    def dropped(*paths):
        tab.wait_for_load_state()
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for kind in "dragEnter", "dragOver", "drop":
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": data})

    return dropped


@pytest.fixture
def download(tab, tmp_path):
    """Follow a link to a download, and return the saved file."""

    def saved(link):
        with tab.expect_download() as started:
            link.click()
        started.value.save_as(path := tmp_path / "downloads" / started.value.suggested_filename)
        return path

    return saved


@pytest.fixture
def press(tab):
    """Reach a control with the Tab key alone, and press a key on it."""

    def pressed(control, key="Enter"):
        expect(control).to_be_visible()
        handle = control.element_handle()
        for _ in range(150):
            if handle.evaluate("(each) => each === document.activeElement"):
                return tab.keyboard.press(key) if key else None
            tab.keyboard.press("Tab")
        return pytest.fail(f"the Tab key does not reach {control}")

    return pressed

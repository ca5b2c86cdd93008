import subprocess
import sys

from helpers import ROOT, rameau, rows


def test_the_wheel_holds_everything_that_is_not_python(tmp_path):
    site = tmp_path / "site"
    options = ["-q", "--no-deps", "--no-build-isolation", "--no-index", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    there = {"env": {"PYTHONPATH": str(site)}, "cwd": tmp_path}
    [piece] = rows("sql", "SELECT path FROM pieces", "examples:hymn", **there)
    assert piece["path"].startswith(str(site))
    for command in ["analyze", "examples:all"], ["query", "count-minor-notes", "examples:all"]:
        assert rows(*command, **there) == rows(*command)
    assert rameau("--version", **there).stdout.startswith("rameau 0.")

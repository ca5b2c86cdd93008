import subprocess
import sys

import pytest

import rameau


def test_one_bad_input_is_a_warning_and_only_bad_input_is_an_error():
    with pytest.warns(rameau.RameauWarning, match="missing.ly"):
        assert len(rameau.read_all("examples:all", "missing.ly")) == 4
    with pytest.raises(rameau.RameauError, match=r"missing\.ly"):
        rameau.query("parallel-fifths", "missing.ly")
    with pytest.raises(rameau.RameauError, match="holds 4 pieces"):
        rameau.read("examples:all")


def test_a_table_in_a_notebook_is_escaped():
    table = rameau.sql("SELECT '<b>' AS \"<i>\"", "examples:hymn")
    assert list(table) == [{"<i>": "<b>"}]
    assert "<th>&lt;i&gt;</th>" in table._repr_html_()
    assert "<td>&lt;b&gt;</td>" in table._repr_html_()


def test_workers_start_by_spawn_and_need_no_main_guard(tmp_path):
    script = tmp_path / "study.py"
    script.write_text(
        "import multiprocessing, rameau\nmultiprocessing.set_start_method('spawn')\n"
        "print(len(rameau.sql('FROM pieces', 'chorales:21-70', jobs=2)))"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout == "50\n"


def test_a_warm_query_imports_nothing_heavy():
    code = (
        "import sys, rameau; rameau.query('count-minor-notes', 'examples:all'); print(*sys.modules)"
    )
    cold, warm = (subprocess.check_output([sys.executable, "-c", code], text=True) for _ in "12")
    assert "loky" in cold.split()
    assert not {"lark", "numpy", "music21", "rich", "loky"} & set(warm.split())


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: rameau.analyze("chorales:1"), "read it first"),
        (lambda: rameau.query("parallel-fifths", []), "no score to work on"),
        (lambda: rameau.query("parallel-fifths", 1), "is not a score"),
        (lambda: rameau.label("V7"), "G: V7/V"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, said):
    with pytest.raises(rameau.RameauError, match=said):
        call()

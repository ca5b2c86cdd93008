"""The example notebook runs in a real kernel, and its cells show what they should."""

import nbformat
from nbclient import NotebookClient

from helpers import ROOT


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    notebook = nbformat.read(ROOT / "examples" / "cadences.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    after_pyplot = "import matplotlib.pyplot as plt\nplt.close(plt.figure())\ncadences.plot()"
    cells.append(nbformat.v4.new_code_cell(after_pyplot))
    notebook.cells = cells
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    def shown(code, kind):
        """What the first cell with this code shows, of one kind."""
        outputs = next(cell for cell in cells if code in cell.source).outputs
        return [each.data[kind] for each in outputs if kind in each.get("data", {})]

    assert "<svg" in shown("rameau.read(", "text/html")[0]
    assert 'class="harm' in shown("rameau.analyze(", "text/html")[0]
    assert "#d1007a" in shown("hits[0]", "text/html")[0]
    assert "should fall by step" in shown("findings[0]", "text/html")[0]
    assert "key: D" in shown("in_d", "text/html")[0]
    assert [len(shown(code, "image/png")) for code in ("cadences.plot()", "plt")] == [1, 1]
    assert (tmp_path / "cadences-in-minor.html").exists() and (tmp_path / "cadences.pdf").exists()

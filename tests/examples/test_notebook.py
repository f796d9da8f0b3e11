"""The example notebook, run in a real kernel."""

import tempfile

import nbformat
import psutil
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

from support import ROOT, published


@pytest.fixture
def notebook():
    return nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)


def test_the_tour_is_saved_without_outputs(notebook):
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.slow
def test_the_tour_runs(notebook, tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):  # keeps the user's own settings out
        monkeypatch.setenv(name, str(tmp_path / name))
    hosts = set()

    def note_listening_hosts(**_):
        links = psutil.Process(client.km.provisioner.pid).net_connections()
        hosts.update(link.laddr.ip for link in links if link.status == psutil.CONN_LISTEN)

    with tempfile.TemporaryDirectory() as sockets:  # `tmp_path` can be too long for a Unix socket
        config = Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"})
        client = NotebookClient(notebook, config=config, timeout=600, on_cell_executed=note_listening_hosts)
        client.execute(cwd=tmp_path)

    assert hosts <= {"127.0.0.1"}  # ipykernel opens one such port for the output of child processes
    outputs = {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}
    text = {name: "".join(each.get("text", "") for each in found) for name, found in outputs.items()}
    assert f"{published('normalized', 7):,}" in text["count"]
    assert text["classes"] == f"{published('main_classes', 7)} classes hold {published('normalized', 7)} seeds\n"
    assert "<table" in outputs["classes"][-1].data["text/html"]
    assert any("image/png" in each.get("data", {}) for each in outputs["plot"])
    assert text["mates"].startswith(f"Mates: {published('most_mates', 7)}\n")
    assert text["check"] == f"{[175] * 7}\nMagic: True\n"
    assert text["half"] == "Complete: False\n"
    assert text["resume"] == f"Normalized seeds: {published('normalized', 7)}\nSound: True\n"

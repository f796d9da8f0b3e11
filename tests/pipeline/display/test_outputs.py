"""The files that the user names, with --plot and --graphml."""

import os
import resource
import stat
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from magicseeds.pipeline import InputError, RunError, count, graph, loubere, report
from magicseeds.pipeline.commands.graph import command as graph_command

from support import refusal, without_privileges
from support.squares import SEED


@cache
def small_graph():
    return graph(SEED)


def export(file):
    small_graph().write_graphml(file)


def write(file):
    return export(file) if file.suffix == ".graphml" else loubere(1, plot=file)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def read_pdf(file):
    """Checks the trailer, which gives the offset of the cross-reference table."""
    *_, keyword, offset, end = (content := file.read_bytes()).splitlines()
    assert (keyword, end, content[int(offset) :][:4]) == (b"startxref", b"%%EOF", b"xref")


def read_png(file):
    with Image.open(file, formats=["PNG"]) as image:
        image.verify()  # each chunk's CRC
    assert file.read_bytes()[-8:-4] == b"IEND"


def read_jpeg(file):
    with Image.open(file, formats=["JPEG"]) as image:
        image.load()
    assert file.read_bytes().endswith(b"\xff\xd9")


READERS = {
    "a.png": read_png,
    "a": read_png,
    "a.SVG": ElementTree.parse,
    "a.pdf": read_pdf,
    "a.jpg": read_jpeg,
    "a.eps": lambda file: Image.open(file, formats=["EPS"]).close(),
    "a.graphml": ElementTree.parse,
}


@pytest.mark.parametrize("name", READERS)
def test_only_an_unedited_file_of_ours_is_replaced(tmp_path, name):
    write(file := tmp_path / name)
    write(file)
    READERS[name](file)
    ours, middle = file.read_bytes(), file.stat().st_size // 2
    edited, poster = ours[:middle] + bytes([ours[middle] ^ 1]) + ours[middle + 1 :], b"<svg>" + ours + b"</svg>"
    for mine in (edited, poster, b"\n" + ours, ours + b"\n", ours + ours, ours[:-1], b"mine"):
        file.write_bytes(mine)
        with pytest.raises(InputError, match="no checksum of ours"):
            write(file)
        assert contents(tmp_path) == {name: mine}


def test_a_file_that_is_edited_during_the_work_is_kept(tmp_path, monkeypatch):
    file, run_rounds = tmp_path / "a.graphml", graph_command.run_rounds
    monkeypatch.setattr(graph_command, "run_rounds", lambda *given: file.write_text("mine") and run_rounds(*given))
    with pytest.raises(InputError, match="no checksum of ours"):
        graph(SEED, graphml=file)
    assert file.read_text() == "mine"


def test_a_released_report_is_replaced(tmp_path):
    page, words = b"<p>", b"\n<!-- Written by magicseeds, which replaces this page unless it is changed: %b -->\n"
    (tmp_path / "report.html").write_bytes(page + words % sha256(page).hexdigest().encode())
    assert report(count(4, out=tmp_path)).path == str(tmp_path / "report.html")


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("suffix", ["svg", "graphml"])
def test_a_full_disk_leaves_an_output_file_as_it_was(tmp_path, suffix):
    good, empty, new = (tmp_path / f"{name}.{suffix}" for name in ("good", "empty", "new"))
    write(good)
    empty.touch()
    before = contents(tmp_path)
    for file in (good, empty, new):
        with pytest.raises(RunError, match=f"cannot write {file}: File too large"), full_disk():
            write(file)
    assert contents(tmp_path) == before


def test_an_interrupt_leaves_no_temporary_file(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        export(tmp_path / "a.graphml")
    assert contents(tmp_path) == {}


def test_symlinks_and_permissions_are_preserved(tmp_path):
    link, file, plain = tmp_path / "link", tmp_path / "new" / ("x" * 255), tmp_path / "plain"
    link.symlink_to(file)
    plain.touch()
    export(link)
    assert file.stat().st_mode == plain.stat().st_mode
    file.chmod(0o640)
    export(link)
    assert (link.readlink(), stat.S_IMODE(file.stat().st_mode)) == (file, 0o640)


@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o444, 0o777), (0o666, 0o555)])
def test_a_read_only_file_or_folder_is_refused(file_mode, folder_mode):
    with tempfile.TemporaryDirectory() as folder:
        export(file := Path(folder, "a.graphml"))
        file.chmod(file_mode)
        os.chmod(folder, folder_mode)
        with without_privileges(), pytest.raises(InputError, match="is read-only"):
            export(file)


def test_streams_are_written_and_not_replaced(tmp_path, capfdbinary):
    export(tmp_path / "a.graphml")
    expected, pipe = (tmp_path / "a.graphml").read_bytes(), tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        export(pipe)
    assert (received.result(), pipe.is_fifo()) == (expected, True)
    with tempfile.NamedTemporaryFile() as held:
        export(held.name)
        assert held.read() == expected
    os.write(1, b"before")  # here standard output is a regular file, as after > in a shell
    export("/dev/stdout")
    os.write(1, b"after")
    assert capfdbinary.readouterr().out == b"before" + expected + b"after"


@pytest.mark.parametrize("command", ["magic --from absent", "inspect absent", "loubere 2001"])
@pytest.mark.parametrize("name", ["a.pgf", "a.svgz", "a.tif", "a.txt"])
def test_other_formats_are_refused_before_any_work(tmp_path, command, name):
    assert "must end in one of .png, .svg, .pdf" in refusal(*command.split(), "--plot", name, cwd=tmp_path)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("command", ["magic --from absent --plot", "inspect absent --plot", "graph absent --graphml"])
@pytest.mark.parametrize("name", ["mine", ".", "mine/below", "loop"])
def test_a_file_in_the_way_is_refused_before_any_work(tmp_path, command, name):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "loop").symlink_to("loop")
    assert refusal(*command.split(), name, cwd=tmp_path).startswith(f"cannot write {name}: ")

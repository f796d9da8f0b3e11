"""The kernel cache, as fresh processes meet it."""

import ast
import importlib.util
import os
import shutil
import subprocess
import sys
import time
from typing import NamedTuple

import pytest

from magicseeds.core.compiler.cache_folders import DAYS_KEPT, CacheFolders
from magicseeds.core.compiler.fingerprint import CORE, SourceSnapshot, fingerprint

CALL_A_TINY_KERNEL = """
import numpy as np
from magicseeds.core.stats import fill_with_fractions, new_stream
fill_with_fractions(new_stream(1), out := np.zeros(1))
assert out[0] == 0x910A2DEC89025CC1 % 2**53 / 2**53  # SplitMix64's first number from the state 1
print("loaded" if fill_with_fractions.stats.cache_hits else "compiled")
"""
KEY = "kernel-" + "0" * 16


class Ran(NamedTuple):
    how: str
    logged: list[str]


class Machine:
    """A user's cache and a folder for temporary files, both empty at first."""

    def __init__(self, root):
        self.root, self.cache, self.temporary = root, root / "cache" / "magicseeds", root / "tmp"
        self.temporary.mkdir()

    def start(self, code=CALL_A_TINY_KERNEL, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        environment |= {"XDG_CACHE_HOME": str(self.cache.parent), "TMPDIR": str(self.temporary), **variables}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", code], env=environment, text=True, **pipes)

    def run(self, before="", **variables):
        return ended(self.start(before + CALL_A_TINY_KERNEL, **variables))

    def files(self):
        return sorted(path for path in self.root.rglob("*") if path.is_file())


def ended(process):
    printed, logged = process.communicate(timeout=120)
    assert process.returncode == 0, logged
    return Ran(printed.strip(), logged.splitlines())


def age(folder, days):
    os.utime(folder, (time.time() - days * 24 * 3600,) * 2)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture(scope="module")
def first_machine(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("machine"))
    assert machine.run().how == "compiled"
    return machine


@pytest.fixture
def compiled_before(machine, first_machine):
    """Gives the machine the cache that its own first run would leave."""
    shutil.copytree(first_machine.cache, machine.cache)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(CORE, tmp_path / "core", ignore=shutil.ignore_patterns("__pycache__"))


def test_importing_makes_no_folder_and_changes_no_setting(machine):
    code = """
import importlib, pkgutil, numba, magicseeds.core as core
class Frozen(type(numba.config)):
    def __setattr__(self, name, value):
        raise AssertionError(name)
numba.config.__class__ = Frozen
for module in pkgutil.walk_packages(core.__path__, "magicseeds.core."):
    importlib.import_module(module.name)
print(type(importlib.import_module("magicseeds.core.backtrack.rows").search).__name__)
"""
    assert ended(machine.start(code)) == ("CPUDispatcher", [])
    assert list(machine.root.rglob("*")) == [machine.temporary]


def test_a_kernel_is_compiled_once_and_says_so(machine):
    verbose = "import logging; logging.basicConfig(level=logging.INFO, format='%(message)s')"
    assert machine.run(verbose) == ("compiled", ["Compiling the kernels; this happens on first use only."])
    assert machine.run(verbose) == ("loaded", [])
    assert [file.parents[1] for file in machine.files()] == [machine.cache]


def test_numbas_cache_folder_is_preferred(machine):
    machine.run(NUMBA_CACHE_DIR=str(machine.root / "chosen"))
    assert [file.parents[2].name for file in machine.files()] == ["chosen"]


@pytest.mark.parametrize(
    "other",
    [
        {"NUMBA_CPU_NAME": "generic"},
        {"NUMBA_CPU_FEATURES": ""},
        {"NUMBA_BOUNDSCHECK": "1"},
        {"before": "import numba; numba.__version__ += '.1'"},
    ],
    ids=["processor", "features", "bounds checks", "numba"],
)
def test_another_build_has_its_own_folder(machine, compiled_before, other):
    assert machine.run(**other).how == "compiled"
    assert len({file.parent for file in machine.files()}) == 2


def test_different_processors_can_compile_into_one_home_at_once(machine):
    processors = [{}, {"NUMBA_CPU_NAME": "generic"}]
    started = [machine.start(**processor) for processor in processors * 2]
    assert [ended(process).logged for process in started] == [[]] * 4
    assert [machine.run(**processor).how for processor in processors] == ["loaded"] * 2
    assert len({file.parent for file in machine.files()}) == len(machine.files()) == 2


def test_a_damaged_file_is_compiled_again(machine, compiled_before):
    [file] = machine.files()
    sound = file.read_bytes()
    code = sound.index(b"ELF") + 100 if b"ELF" in sound else len(sound) // 2
    for damaged in (b"", sound[: len(sound) // 2], sound[:code] + bytes([sound[code] ^ 1]) + sound[code + 1 :]):
        file.write_bytes(damaged)
        assert machine.run() == ("compiled", [])
    assert machine.run() == ("loaded", [])


def test_a_cache_that_cannot_be_written_falls_back_with_one_line(machine):
    machine.cache.parent.write_text("a file, so that not even root can make the folder")
    how, [line] = machine.run()
    assert how == "compiled"
    assert str(machine.cache) in line
    assert str(machine.temporary) in line
    assert machine.run() == ("loaded", [])


def test_a_full_quota_means_no_cache_and_one_line(machine):
    quota = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    how, [line] = machine.run(quota, PYTHONDONTWRITEBYTECODE="1")  # Python 3.11 would keep truncated bytecode
    assert how == "compiled"
    assert str(machine.cache) in line
    assert machine.files() == []


def test_another_users_cache_is_neither_loaded_nor_written(machine, compiled_before):
    [file] = machine.files()
    before = file.stat().st_ino
    how, [line] = machine.run("import os; other = os.getuid() + 1; os.getuid = lambda: other")
    assert how == "compiled"
    assert "another user" in line
    assert (machine.files(), file.stat().st_ino) == ([file], before)


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_another_users_file_in_our_folder_is_neither_loaded_nor_replaced(machine, compiled_before):
    [file] = machine.files()
    os.chown(file, 12345, -1)
    assert machine.run().how == "compiled"
    assert file.stat().st_uid == 12345


def test_only_our_own_unused_folders_are_pruned(machine, compiled_before):
    def folder_of_build(number):
        CacheFolders(f"{number:016x}", str(machine.cache.parent)).write("0" * 16, KEY, b"code")
        return machine.cache / f"kernels-{'0' * 16}-{number:016x}"

    [in_use] = machine.cache.iterdir()
    unused, recent, with_notes, with_a_namesake, renamed, linked = map(folder_of_build, range(6))
    (with_notes / "notes.txt").write_text("mine")
    (with_a_namesake / f"{KEY}.kernel").write_text("mine")
    renamed.rename(machine.cache / "backup")
    linked.symlink_to(linked.rename(machine.root / "elsewhere"))
    for folder in machine.cache.iterdir():
        age(folder, DAYS_KEPT - 1 if folder == recent else DAYS_KEPT + 1)
    os.utime(linked, (0, 0), follow_symlinks=False)
    kept = [file for file in machine.files() if file.parent != unused]
    assert machine.run() == ("loaded", [])
    assert machine.files() == kept
    assert not unused.exists()
    assert time.time() - in_use.stat().st_mtime < 3600


def test_the_fingerprint_covers_every_source_file_of_core(copy):
    assert (CORE / "__init__.pyi").exists()
    sources, afresh = [path for path in copy.rglob("*.*") if path.name != "py.typed"], fingerprint.__wrapped__
    seen = {afresh(copy)}
    assert seen == {fingerprint(CORE)}
    for source in sources:
        source.write_bytes(source.read_bytes() + b"\n")
        seen.add(afresh(copy))
    (copy / "steps.py").rename(copy / "steps2.py")
    assert len(seen | {afresh(copy)}) == len(sources) + 2


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_an_edit_recompiles_just_the_kernels_that_can_depend_on_it(machine, copy):
    """The kernel in `top` calls a helper in `middle`, which reads a constant that `bottom` loads from a data file."""
    files = {
        "bottom/__init__.py": "import pathlib\nN = int(pathlib.Path(__file__).with_name('n.txt').read_text())",
        "bottom/n.txt": "1",
        "middle.py": "from .bottom import N\nfrom .compiler.jit import helper\n@helper\ndef n(): return N",
        "top/run.py": "from ..compiler.jit import kernel\nfrom ..middle import n\n@kernel\ndef run(): return n()",
    }
    write(copy, files)

    def run(while_running=""):
        code = f"""
import pathlib, magicseeds.core
magicseeds.core.__path__[:] = [{str(copy)!r}]
import magicseeds.core.compiler.jit
{while_running}
from magicseeds.core.top.run import run
print(run(), "loaded" if run.stats.cache_hits else "compiled")
"""
        return ended(machine.start(code)).how

    assert run() == "1 compiled"
    write(copy, {"halves/join.py": "# a comment", "steps.py": "# a comment"})
    assert run() == "1 loaded"
    assert run(f"pathlib.Path({str(copy / 'bottom/n.txt')!r}).write_text('2')") == "2 compiled"
    assert run() == "2 compiled"
    write(copy, {"bottom/n.txt": "1"})
    assert run() == "1 loaded"


def test_each_key_follows_the_imports_that_pythons_parser_finds(copy):
    def package_of(path):
        return path.relative_to(copy).parts[0].removesuffix(".py")

    files = [path for path in copy.rglob("*.*") if path.suffix in (".py", ".json") and path != copy / "__init__.py"]
    needs = {package_of(path): {package_of(path)} for path in files}
    for path in (path for path in files if path.suffix == ".py"):
        parent = ".".join(["magicseeds", "core", *path.relative_to(copy).parts[:-1]])
        for node in ast.walk(ast.parse(path.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
            if isinstance(node, ast.ImportFrom):
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), parent)
                names = [f"{module}.{name}" for name in names]
            assert not any(name.startswith("importlib") for name in names), "a dynamic import would be missed"
            needs[package_of(path)] |= {name.split(".")[2] for name in names if name.startswith("magicseeds.")}
    for _ in needs:
        needs = {package: set().union(*(needs[other] for other in others)) for package, others in needs.items()}

    snapshot = SourceSnapshot(copy)
    assert {package: snapshot.dependencies(package) - {"__init__"} for package in needs} == needs
    before = {package: snapshot.key(package) for package in needs}
    for edited, path in {package_of(path): path for path in files}.items():
        path.write_bytes(path.read_bytes() + b"\n")
        snapshot = SourceSnapshot(copy)
        after = {package: snapshot.key(package) for package in needs}
        assert {package for package in needs if after[package] != before[package]} == {
            package for package in needs if edited in needs[package]
        }
        before = after


@pytest.mark.parametrize(
    ("statement", "imported"),
    [
        ("from . import x", ""),
        ("# where it comes from... or not", ""),
        ("from ..y import x", ""),
        ("from ...b.y import (\n    x,\n)", "b"),
        ("def f():\n    from ...c import x", "c"),
        ("import magicseeds.core.b.y as y", "b"),
        ("from magicseeds.core.c import x", "c"),
        ("from ... import b", "bc"),
        ("from magicseeds.core import x", "bc"),
        ("from ....core.b import x", "bc"),
        ("import magicseeds", "bc"),
    ],
)
def test_every_form_of_import_is_followed(tmp_path, statement, imported):
    write(tmp_path, {"a/inner/module.py": statement, "b/y.py": "", "c.py": ""})
    assert SourceSnapshot(tmp_path).dependencies("a") == {"__init__", "a", *imported}


def test_an_unwritable_cache_is_reported_once_for_all_packages(machine, caplog, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(machine.temporary))
    machine.cache.parent.write_text("a file")
    folders = CacheFolders("0" * 16, str(machine.cache.parent))
    for sources in ("1" * 16, "2" * 16):
        folders.write(sources, KEY, sources.encode())
        assert list(folders.read(sources, KEY)) == [sources.encode()]
    assert len(caplog.records) == 1

"""The project as a whole: its layers, its wheel and the examples in its docs."""

import re
import subprocess
import sys

import pytest

from magicseeds import core, pipeline
from magicseeds.pipeline.cli.program import magicseeds as group

from support import ROOT, cli
from support.docs import python_examples


def test_only_the_store_and_the_reader_of_users_files_know_parquet():
    sources = [source for source in (ROOT / "pipeline").rglob("*.py") if "pyarrow.parquet" in source.read_text()]
    assert {source.parent.name for source in sources} == {"store", "reading"}


HEAVY = {"bokeh", "dask", "distributed", "matplotlib", "numba", "numpy", "pandas", "pyarrow", "pydantic", "rich"}
LIST_KINDS, LIST_PROPERTIES = ["count", "estimate", "pairs"], ["analyse", "enumerate"]
SHOW_HELP = """
import contextlib, sys
from magicseeds.pipeline.cli import main
for command in sys.argv[1:]:
    sys.argv = ["magicseeds", *command.split(), "--help"]
    with contextlib.suppress(SystemExit):
        main()
print(*sys.modules, file=sys.stderr)
"""


@pytest.mark.parametrize(
    ("commands", "loaded"),
    [
        (["", *sorted(group.commands.keys() - LIST_KINDS - set(LIST_PROPERTIES))], set()),
        (LIST_KINDS, {"numpy"}),
        (LIST_PROPERTIES, {"numba", "numpy"}),
    ],
    ids=["the group and most commands", "those that list the kinds", "those that list the properties"],
)
def test_help_loads_nothing_heavy(commands, loaded):
    """Some commands list the kinds or the properties from their tables, so that those lists cannot drift."""
    done = subprocess.run([sys.executable, "-c", SHOW_HELP, *commands], capture_output=True, text=True, check=True)
    assert re.findall(r"^Usage: magicseeds ([a-z-]*)", done.stdout, re.MULTILINE) == commands
    assert HEAVY.intersection(done.stderr.split()) == loaded


@pytest.mark.parametrize("package", [core, pipeline])
def test_every_public_name_is_there(package):
    assert all(callable(getattr(package, name)) for name in package.__all__)
    assert set(package.__all__) <= set(dir(package))


def test_the_wheel_holds_every_file(installed):
    def files(top):
        paths = (path for name in ("core", "pipeline", "configs") for path in (top / name).rglob("*.*"))
        return {path.relative_to(top) for path in paths if path.suffix != ".pyc"}

    assert files(installed / "magicseeds") == files(ROOT)


@pytest.mark.slow
def test_the_examples_in_the_docs(tmp_path):
    assert "7,447,587,840" in cli("run", "quickstart", cwd=tmp_path).stdout
    for code in python_examples().values():
        printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
        assert printed.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_each_guarantee_names_a_test_that_exists():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / "guarantees.md").read_text()))
    written = {name for file in (ROOT / "tests").rglob("*.py") for name in re.findall(r"def (\w+)", file.read_text())}
    assert named
    assert named <= written

"""The project as a whole: its layers, its wheel and the examples in its docs."""

import re
import shutil
import subprocess
import sys

import pytest

from magicseeds import core, pipeline

from support import ROOT, cli


def test_only_the_store_reads_or_writes_parquet():
    sources = [source for source in (ROOT / "pipeline").rglob("*.py") if "pyarrow.parquet" in source.read_text()]
    assert {source.parent.name for source in sources} == {"store"}


def test_help_loads_nothing_heavy():
    code = "import sys, magicseeds.pipeline.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("package", [core, pipeline])
def test_every_public_name_is_there(package):
    assert all(callable(getattr(package, name)) for name in package.__all__)
    assert set(package.__all__) <= set(dir(package))


def test_the_wheel_holds_every_file(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "results", "*.egg-info")
    )
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site", source], check=True
    )

    def files(top):
        paths = (path for name in ("core", "pipeline", "configs") for path in (top / name).rglob("*.*"))
        return {path.relative_to(top) for path in paths if path.suffix != ".pyc"}

    assert files(tmp_path / "site" / "magicseeds") == files(ROOT)


def test_the_examples_in_the_docs(tmp_path):
    assert "7,447,587,840" in cli("run", "quickstart", cwd=tmp_path).stdout
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    examples = [code for page in pages for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)]
    assert examples
    for code in examples:
        printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
        assert printed.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_each_guarantee_names_a_test_that_exists():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / "guarantees.md").read_text()))
    written = {name for file in (ROOT / "tests").rglob("*.py") for name in re.findall(r"def (\w+)", file.read_text())}
    assert named
    assert named <= written

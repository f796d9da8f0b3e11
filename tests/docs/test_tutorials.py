"""Follows each tutorial as a reader would. Another test checks what its Python examples print."""

import os
import re
import subprocess
import sys

import pytest

from support import ROOT

FENCE = re.compile(r"(.*?)^```(\w+)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)


def follow(name, folder, environment):
    """Saves the page's files and runs its commands. A block of text is an excerpt of what the last commands printed."""
    environment = environment | {"PATH": f"{sys.prefix}/bin:{environment['PATH']}"}
    printed = None
    for prose, language, block in FENCE.findall((ROOT / "docs" / f"tutorial-{name}.md").read_text()):
        if saved := re.search(r"Save this as `(.+?)`", prose):
            (folder / saved[1]).write_text(block)
        elif language == "sh":
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 300}
            done = subprocess.run(["sh", "-ec", block], cwd=folder, env=environment, **options)
            assert done.returncode == 0, done.stdout
            printed = done.stdout
        elif language == "python":  # it must accept the run that the commands made
            subprocess.run([sys.executable, "-c", block], cwd=folder, check=True)
        elif language == "text":
            assert block in printed
    assert printed is not None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dataset", "sweep"])
def test_a_tutorial_on_one_machine(name, tmp_path):
    follow(name, tmp_path, dict(os.environ))


def test_the_tutorial_on_a_cluster(slurm, tmp_path):
    follow("cluster", tmp_path, slurm)

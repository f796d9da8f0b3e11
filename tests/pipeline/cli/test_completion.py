"""Shell completion: what each flag and argument offers, and that it works in a real bash."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete

from magicseeds.core.all_magic.properties import MAGIC_PROPERTIES
from magicseeds.core.all_magic.query import KINDS as MAGIC_KINDS
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.magic.labellings import Wanted
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.pipeline.cli.program import magicseeds
from magicseeds.pipeline.commands.count import methods
from magicseeds.pipeline.commands.magic import single
from magicseeds.pipeline.commands.oeis.table import TABLE
from magicseeds.pipeline.commands.sweep.command import NAMED_VALUES, PARAMETERS
from magicseeds.pipeline.formats.reading.reader import INPUT_FORMATS
from magicseeds.pipeline.formats.writing import OUTPUT_FORMATS
from magicseeds.pipeline.options import shipped_configs

from support import cli_json, program, refusal


def completions(line):
    *words, incomplete = line.split(" ")
    return ShellComplete(magicseeds, {}, "magicseeds", "").get_completions(words, incomplete)


def offered(line):
    return [item.value for item in completions(line)]


NAMES = {
    "count --kind": KINDS | MAGIC_KINDS,
    "pairs --kind": KINDS,
    "count --method": ["auto", *methods.METHODS, "series"],
    "count --pattern": "012",
    "estimate --method": ["auto", *methods.METHODS, "series"],
    "enumerate --with": PROPERTIES | MAGIC_PROPERTIES,
    "enumerate --normalize": ["diagonal", "row"],
    "enumerate --format": OUTPUT_FORMATS,
    "enumerate --base": "01",
    "inspect --input-base": "01",
    "inspect --input-format": INPUT_FORMATS,
    "magic --method": ["auto", *single.METHODS],
    "magic --where": [*Wanted._fields, "most_perfect"],
    "sweep --family": PARAMETERS,
    "sweep --start": NAMED_VALUES["start"],
    "sweep --jump": NAMED_VALUES["jump"],
    "loubere --start": NAMED_VALUES["start"],
    "loubere --jump": NAMED_VALUES["jump"],
    "run": shipped_configs(),
    "job-script": shipped_configs(),
    "count --config": shipped_configs(),
}


@pytest.mark.parametrize("line", NAMES)
def test_it_offers_the_names_that_are_accepted(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sorted(offered(f"{line} ")) == sorted(NAMES[line])


def test_it_offers_every_sequence_that_can_be_computed():
    assert set(offered("oeis ")) >= set(TABLE)
    assert offered("oeis a27417") == ["A274171"]


def test_a_list_completes_after_a_comma_without_repeats():
    assert offered("enumerate --with mates,tr") == ["mates,transversals"]
    assert offered("magic --where associative,") == ["associative,pandiagonal", "associative,most_perfect"]
    assert offered("count --kind pandiagonal,") == []


def test_a_config_completes_as_a_shipped_name_or_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ordinary.toml").touch()
    assert offered("run ord") == ["order10", "order9", "ordinary.toml"]
    assert [item.type for item in completions("run ordi")] == ["file"]


@pytest.mark.parametrize("command", magicseeds.commands.values(), ids=magicseeds.commands)
def test_every_path_completes(command):
    context, types = click.Context(command), {"FILE": "file", "FILE_OR_DIR": "file", "CONFIG": "file", "DIR": "dir"}
    for parameter in command.params:
        if wanted := types.get(parameter.make_metavar(context)):
            assert [item.type for item in parameter.shell_complete(context, "./")] == [wanted], parameter.name


def test_other_spellings_are_still_accepted_or_corrected():
    assert offered("count --kind Self-o") == ["self_orthogonal"]
    assert cli_json("count", 4, "--kind", "Self-Orthogonal")["normalized"] == "2"
    assert "did you mean 'self_orthogonal'" in refusal("count", 4, "--kind", "self_ortogonal")
    assert "did you mean 'halves'" in refusal("count", 4, "--method", "halfs")


def test_it_loads_nothing_heavy():
    code = """
import sys
from click.shell_completion import ShellComplete
from magicseeds.pipeline.cli.program import magicseeds
for line in sys.argv[1:]:
    assert ShellComplete(magicseeds, {}, "magicseeds", "").get_completions(line.split(), "")
assert not {"numpy", "pyarrow", "dask"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code, *NAMES, "oeis"], check=True)


@pytest.mark.slow
def test_in_bash(tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "rules.txt").touch()
    expected = {
        "count 8 --kind hor": "count 8 --kind horizontally_symmetric",
        "count 8 --method q": "count 8 --method quarters",
        "enumerate 7 --with mates,int": "enumerate 7 --with mates,intercalates",
        "inspect rul": "inspect rules.txt",
        "status ru": "status runs/",
        "run qu": "run quickstart",
        "run rul": "run rules.txt",
    }
    # After the tab, Ctrl-A moves to the start of the line, so that the line is echoed instead of run.
    keys = "".join(f"magicseeds {line}\t\x01echo >>lines \n" for line in expected)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as typed, open(terminal, "rb") as stdin:
        typed.write(f'eval "$(_MAGICSEEDS_COMPLETE=bash_source magicseeds)"\n{keys}exit\n'.encode())
        subprocess.run(
            [program("bash"), "--norc", "-i"],
            stdin=stdin,
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "HOME": str(tmp_path), "TERM": "xterm"},
            start_new_session=True,
            timeout=60,
        )
    assert (tmp_path / "lines").read_text().splitlines() == [f"magicseeds {line}" for line in expected.values()]

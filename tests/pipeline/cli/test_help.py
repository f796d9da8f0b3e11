"""The text of --help, and the two ways to start the program."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from magicseeds.core.all_magic.properties import MAGIC_PROPERTIES
from magicseeds.core.all_magic.query import KINDS as MAGIC_KINDS
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.pipeline.cli.program import magicseeds
from magicseeds.pipeline.commands.magic.single import METHODS

from support import cli, cli_here, refusal


@pytest.mark.parametrize(
    ("command", "flag", "names"),
    [
        *((command, "--kind", KINDS | MAGIC_KINDS) for command in ("count", "estimate", "enumerate")),
        ("pairs", "--kind", KINDS),
        *((command, "--with", PROPERTIES | MAGIC_PROPERTIES) for command in ("enumerate", "analyse")),
        ("magic", "--method", ["auto", *METHODS]),
        ("sweep", "--family", ["extension", "general"]),
    ],
)
def test_each_value_has_its_own_line(command, flag, names):
    section = cli_here(command, "--help").stdout.partition(f"Values of {flag}:\n")[2].partition("\n\n")[0]
    assert sorted(re.findall(r"^  (\w+)  +[A-Z]", section, re.MULTILINE)) == sorted(names)


@pytest.mark.parametrize("command", ["", *magicseeds.commands])
def test_it_fits_80_columns_without_cutting_a_summary_or_a_flag(command):
    lines = cli_here(*command.split(), "--help").stdout.splitlines()
    assert [line for line in lines if len(line) > 80 or re.search(r"[a-z]\.\.\.$|--[a-z-]*-$", line)] == []


@pytest.mark.parametrize("command", ["graph", "oeis"])
def test_a_command_that_needs_its_whole_run_has_no_part(command):
    assert "--part" not in cli_here(command, "--help").stdout
    assert "No such option" in refusal(command, "x", "--part", "0/2")


def test_the_module_and_the_script_are_the_same_program():
    script = Path(sys.executable).with_name("magicseeds")
    assert cli("--help").args[1:3] == ["-m", "magicseeds"]
    assert cli("--help").stdout == subprocess.check_output([script, "--help"], text=True)

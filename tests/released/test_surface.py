"""Every flag, public name, attribute and JSON key that the user docs of a released commit show is still there."""

import json
import re
from inspect import signature
from pkgutil import resolve_name

import pytest

from released.record import HERE, keys_of
from support import cli_here

SURFACES = [json.loads(file.read_text()) for file in sorted(HERE.glob("*surface.json"))]
WITHDRAWN = {"graph": {"--part"}}  # it was refused, since each round of a graph needs all of the one before


def pinned(section):
    return [pytest.param(key, value, id=key) for surface in SURFACES for key, value in surface[section].items()]


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    cli_here("count", 4, "--out", folder)
    return folder


@pytest.mark.parametrize(("command", "flags"), pinned("flags"))
def test_flags(command, flags):
    shown = set(re.findall(r"--[a-z-]+", cli_here(command, "--help").stdout))
    assert set(flags) - WITHDRAWN.get(command, set()) <= shown


@pytest.mark.parametrize(("command", "keys"), pinned("json_keys"))
def test_json_keys(tmp_path, answer, finished_run, command, keys):
    name, *words = ({"RUN": finished_run, "NEW": tmp_path}.get(word, word) for word in command.split())
    assert set(keys) <= keys_of(answer(name, *words))


@pytest.mark.parametrize(("name", "released"), pinned("names"))
def test_names_and_arguments(name, released):
    package, _, short_name = name.rpartition(".")
    assert short_name in resolve_name(package).__all__
    function = resolve_name(name)
    if released["positional"]:
        assert list(signature(function).parameters)[: len(released["positional"])] == released["positional"]
        assert set(released["keywords"]) <= set(signature(function).parameters)


@pytest.mark.parametrize(("call", "attributes"), pinned("attributes"))
def test_the_attributes_of_results(tmp_path, monkeypatch, finished_run, call, attributes):
    monkeypatch.chdir(HERE / "inputs")
    names = {name.rpartition(".")[2]: resolve_name(name) for surface in SURFACES for name in surface["names"]}
    result = eval(call, names | {"run": finished_run, "new": tmp_path})
    assert [name for name in attributes if not hasattr(result, name)] == []

"""Every flag, public name, attribute and JSON key that the user docs of commit b6eb55c show is still there."""

import json
import re
from inspect import signature
from pkgutil import resolve_name

import pytest

from released.record import HERE
from support import cli_here

SURFACE = json.loads((HERE / "surface.json").read_text())


def keys_of(value, prefix=""):
    """Returns the dotted path of every key in a JSON value."""
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, prefix)}
    if isinstance(value, dict):
        return {key for name, item in value.items() for key in {prefix + name, *keys_of(item, f"{prefix}{name}.")}}
    return set()


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    cli_here("count", 4, "--out", folder)
    return folder


@pytest.mark.parametrize("command", SURFACE["flags"])
def test_flags(command):
    assert set(SURFACE["flags"][command]) <= set(re.findall(r"--[a-z-]+", cli_here(command, "--help").stdout))


@pytest.mark.parametrize("command", SURFACE["json_keys"])
def test_json_keys(tmp_path, answer, finished_run, command):
    name, *words = ({"RUN": finished_run, "NEW": tmp_path}.get(word, word) for word in command.split())
    assert set(SURFACE["json_keys"][command]) <= keys_of(answer(name, *words))


@pytest.mark.parametrize("name", SURFACE["names"])
def test_names_and_arguments(name):
    package, _, short_name = name.rpartition(".")
    assert short_name in resolve_name(package).__all__
    function, released = resolve_name(name), SURFACE["names"][name]
    if released["positional"]:
        assert list(signature(function).parameters)[: len(released["positional"])] == released["positional"]
        assert set(released["keywords"]) <= set(signature(function).parameters)


@pytest.mark.parametrize("call", SURFACE["attributes"])
def test_the_attributes_of_results(tmp_path, monkeypatch, finished_run, call):
    monkeypatch.chdir(HERE / "inputs")
    names = {name.rpartition(".")[2]: resolve_name(name) for name in SURFACE["names"]}
    result = eval(call, names | {"run": finished_run, "new": tmp_path})
    assert [name for name in SURFACE["attributes"][call] if not hasattr(result, name)] == []

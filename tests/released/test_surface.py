"""The flags, JSON keys and public names of commit cf8cbc9 are all still there."""

import json
import re
from inspect import signature
from pkgutil import resolve_name

import pytest

from released.record import HERE, json_keys
from support import cli

SURFACE = json.loads((HERE / "surface.json").read_text())
JSON_KEYS = json.loads((HERE / "pins.json").read_text())["json_keys"]


@pytest.mark.parametrize("command", SURFACE["flags"])
def test_flags(command):
    assert set(SURFACE["flags"][command]) <= set(re.findall(r"--[a-z-]+", cli(command, "--help").stdout))


@pytest.mark.parametrize("command", JSON_KEYS)
def test_json_keys(tmp_path, command):
    assert set(JSON_KEYS[command]) <= set(json_keys(command, tmp_path))


@pytest.mark.parametrize("name", SURFACE["names"])
def test_names_and_arguments(name):
    package, _, short_name = name.rpartition(".")
    assert short_name in resolve_name(package).__all__
    function, released = resolve_name(name), SURFACE["names"][name]
    if released["positional"]:
        assert list(signature(function).parameters)[: len(released["positional"])] == released["positional"]
        assert set(released["keywords"]) <= set(signature(function).parameters)


@pytest.mark.parametrize("call", SURFACE["attributes"])
def test_the_attributes_of_results(tmp_path, monkeypatch, call):
    monkeypatch.chdir(HERE / "inputs")
    names = {name.rpartition(".")[2]: resolve_name(name) for name in SURFACE["names"]}
    names["count"](4, out=tmp_path)
    result = eval(call, names | {"run": tmp_path})
    assert [name for name in SURFACE["attributes"][call] if not hasattr(result, name)] == []

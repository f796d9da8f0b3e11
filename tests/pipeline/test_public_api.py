"""The public names of the package: their docstrings, keyword arguments and lazy imports."""

import doctest
import re
import subprocess
import sys
import tomllib
from dataclasses import fields, is_dataclass
from inspect import Parameter, getmembers, isfunction, signature

import numpy as np
import pytest

import magicseeds
from magicseeds import core, pipeline
from magicseeds.pipeline import InputError, analyse, count, enumerate_seeds, magic

from support import ROOT
from support.squares import PAIR

PUBLIC = {name: getattr(package, name) for package in (core, pipeline) for name in package.__all__}
FUNCTIONS = [name for name, value in PUBLIC.items() if isfunction(value)]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_docstring_covers_its_parameters_and_its_doctest_passes(name, tmp_path, monkeypatch):
    function = PUBLIC[name]
    arguments = function.__doc__.partition("Args:")[2].partition("Returns:")[0]
    for parameter in signature(function).parameters.values():
        assert parameter.kind is not Parameter.VAR_KEYWORD
        assert re.search(rf"\b{parameter.name}\b[\w, ]*:", arguments), parameter.name
    monkeypatch.chdir(tmp_path)
    [example] = doctest.DocTestFinder().find(function, globs=PUBLIC | {"np": np})
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried > failed == 0


@pytest.mark.parametrize("result", [value for value in PUBLIC.values() if is_dataclass(value)])
def test_each_field_of_a_result_is_explained(result):
    docs = "\n".join(base.__doc__ or "" for base in result.__mro__)
    names = [field.name for field in fields(result) if not field.name.startswith("_")]
    assert [name for name in names if not re.search(rf"(?m)^ +[\w, ]*\b{name}\b[\w, ]*:|`{name}`", docs)] == []


@pytest.mark.parametrize("result", [value for value in PUBLIC.values() if is_dataclass(value)])
def test_the_public_methods_of_a_result_only_convert_it(result):
    methods = [name for name, _ in getmembers(result, isfunction) if not name.startswith(("_", "to_"))]
    second_tables = {pipeline.GraphResult: ["edge_table", "write_graphml"], pipeline.SpectrumResult: ["pair_table"]}
    assert methods == second_tables.get(result, [])


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match=r"count.. got an unexpected keyword argument 'wrokers'"):
        count(5, wrokers=2)
    with pytest.raises(TypeError, match="'out'"):
        pipeline.verify("run", out="run")


@pytest.mark.parametrize(
    "call",
    [
        lambda: count(),
        lambda: count(7, method="halves", symmetry=False),
        lambda: enumerate_seeds(5, all=True, classes=True),
        lambda: enumerate_seeds(9),
        lambda: enumerate_seeds(5, seed=1),
        lambda: enumerate_seeds(5, scheduler="tcp://127.0.0.1:1"),
        lambda: analyse(PAIR),
        lambda: magic(),
    ],
)
def test_errors_name_the_keyword(call):
    with pytest.raises(InputError, match=r"`\w+") as refusal:
        call()
    assert "--" not in str(refusal.value)


def test_the_top_package_gives_every_public_name_lazily():
    assert {name: getattr(magicseeds, name) for name in magicseeds.__all__} == PUBLIC
    code = "import sys, magicseeds; print(magicseeds.__version__, 'numpy' in sys.modules)"
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [declared, "False"]

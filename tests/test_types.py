"""The API as a user's type checker sees it: `mypy --strict`, against the installed package and outside the checkout."""

import doctest
import os
import re
import subprocess
import sys
from inspect import signature
from typing import get_args, get_overloads

import pytest

import magicseeds

from support.docs import python_examples

PRELUDE = "from typing import assert_type\nimport numpy as np\nfrom magicseeds import *\n"
RESULT_TYPES = {
    "count(5)": "CountResult",
    "count(5, classes=True, method='halves')": "ClassesResult",
    "count(6, method='quarters')": "QuartersResult",
    "count(5, kind=count(5).kind, method=count(5).method)": "CountResult",
    "count(4, magic=True, kind='associative')": "MagicCountResult",
    "estimate(4, magic=True)": "MagicEstimate",
    "enumerate_seeds(4, magic=True, properties='bimagic')": "MagicSquaresInMemory",
    "enumerate_seeds(4, magic=True, out='magic')": "MagicSquaresResult",
    "estimate(5, samples=2)": "Estimate",
    "estimate(given='0231' + '.' * 12, input_base=0)": "CompletionsEstimate",
    "enumerate_seeds(5, properties=['mates', 'pandiagonal'], workers=1)": "SeedsInMemory",
    "enumerate_seeds(5, out='seeds')": "SeedsResult",
    "enumerate_seeds(5, on_rows=len)": "SeedsResult",
    "analyse(enumerate_seeds(5), properties='mates')": "SeedsInMemory",
    "analyse(magic(5), where='mates > 0', out='analysed')": "SeedsResult",
    "magic(5, method='siamese', seed=1)": "MagicSquare",
    "magic(4, all=True)": "MagicResult",
    "magic(4, sample=2)": "MagicResult",
    "magic(source=pairs(4), limit=2)": "MagicResult",
    "status(count(5, out='count'))": "CountResult",
    "report(sweep(3, out='sweep')).result": "SweepResult",
    "mates(np.array([[0, 1], [1, 0]]))[0]": "Mates",
    "oeis('A274171', to=4)": "OeisResult",
    "oeis()": "OeisSequences",
}
MISTAKES = [
    "count(8, kind='self_ortogonal')",
    "count(8, method='halfs')",
    "count(4, magic=True, kind='asociative')",
    "count(8).main_classes",
    "count(8, wrokers=2)",
    "estimate(8, kind='symmetric')",
    "estimate(given='file').normalized",
    "pairs(8, kind='symmetric')",
    "enumerate_seeds(5, properties=['mate'])",
    "enumerate_seeds(5, normalize='column')",
    "enumerate_seeds(5, out='seeds').columns",
    "iter_seeds(5, out='seeds')",
    "analyse('file', properties='transversal')",
    "inspect('file', input_format='xls')",
    "magic(5, method='siam')",
    "magic(5).to_arrow()",
    "magic(4, all=True).rows.trace()",
    "sweep(3, family='all')",
    "count(5).findings()",
]


@pytest.fixture
def type_errors(installed, tmp_path):
    """Returns a function that checks some modules, given by name, and returns mypy's errors."""

    def check(modules):
        for name, code in modules.items():
            (tmp_path / f"{name}.py").write_text(code)
        command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", installed.parent / "cache", "."]
        environment = os.environ | {"PYTHONPATH": str(installed)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert f"{len(modules)} source file" in done.stdout, done.stdout + done.stderr
        return "\n".join(line for line in done.stdout.splitlines() if ": error:" in line)

    return check


def test_every_example_in_the_docs_passes_with_no_cast_or_ignore(type_errors):
    modules = {re.sub(r"\W", "_", f"example_{name}"): code for name, code in python_examples().items()}
    assert len(modules) > 10
    assert [name for name, code in modules.items() if re.search(r"\bcast\(|type: *ignore|mypy:", code)] == []
    assert not (errors := type_errors(modules)), errors


def test_every_example_in_a_docstring_passes(type_errors):
    modules = {}
    for name in magicseeds.__all__:
        examples = doctest.DocTestParser().get_examples(getattr(magicseeds, name).__doc__ or "")
        modules[f"example_{name}"] = PRELUDE + "".join(example.source for example in examples)
    assert not (errors := type_errors(modules)), errors


def test_each_call_has_its_precise_type(type_errors):
    calls = "".join(f"assert_type({call}, {result})\n" for call, result in RESULT_TYPES.items())
    assert not (errors := type_errors({"calls": PRELUDE + calls})), errors


@pytest.mark.parametrize(("call", "result"), RESULT_TYPES.items())
def test_each_call_returns_that_type(call, result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(PRELUDE, names)
    assert type(eval(call, names)) is names[result]


def test_each_mistake_is_rejected(type_errors):
    errors = type_errors({f"mistake_{number}": PRELUDE + code for number, code in enumerate(MISTAKES)})
    rejected = {int(re.match(r"mistake_(\d+)\.py:4:", error)[1]) for error in errors.splitlines()}
    assert [code for number, code in enumerate(MISTAKES) if number not in rejected] == []


@pytest.mark.parametrize(
    "name", ["analyse", "count", "enumerate_seeds", "estimate", "magic", "oeis", "report", "status"]
)
def test_the_last_overload_takes_every_keyword(name):
    function, keywords = getattr(magicseeds, name), set()
    for each in signature(get_overloads(function)[-1]).parameters.values():
        is_unpacked = each.kind is each.VAR_KEYWORD
        keywords.update(get_args(each.annotation)[0].__annotations__ if is_unpacked else [each.name])
    assert keywords == signature(function).parameters.keys()

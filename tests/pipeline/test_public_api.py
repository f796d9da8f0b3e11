"""The Python API, as it is used in a notebook."""

import doctest
import pickle
import re
import subprocess
import sys
import tomllib
from inspect import Parameter, isfunction, signature

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import magicseeds
from magicseeds import core, pipeline
from magicseeds.pipeline import InputError, analyse, count, enumerate_seeds, inspect, loubere, magic, mates, sweep

from support import ROOT, cli_here

PUBLIC = {name: getattr(package, name) for package in (core, pipeline) for name in package.__all__}
FUNCTIONS = [name for name, value in PUBLIC.items() if isfunction(value)]
PAIR = ["0231310213202013", "0312213030211203"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_explains_its_keywords_and_has_an_example_that_runs(name, tmp_path, monkeypatch):
    function = PUBLIC[name]
    arguments = function.__doc__.partition("Args:")[2].partition("Returns:")[0]
    for parameter in signature(function).parameters.values():
        assert parameter.kind is not Parameter.VAR_KEYWORD
        assert re.search(rf"\b{parameter.name}\b[\w, ]*:", arguments), parameter.name
    monkeypatch.chdir(tmp_path)
    [example] = doctest.DocTestFinder().find(function, globs=PUBLIC | {"np": np})
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried > failed == 0


@pytest.mark.parametrize(
    ("make", "rows", "column"),
    [
        (lambda out: enumerate_seeds(6, properties="mates"), 128, "mates"),
        (lambda out: enumerate_seeds(6, out=out), 128, "square"),
        (lambda out: enumerate_seeds(3), 0, "square"),
        (lambda out: analyse(PAIR, properties="intercalates"), 2, "position"),
        (lambda out: count(5, out=out), 4, "weight"),
        (lambda out: count(5), 4, "weight"),
        (lambda out: count(6, method="quarters"), 8, "sums"),
        (lambda out: sweep(3), 36, "magic"),
        (lambda out: sweep(3, out=out), 36, "magic"),
        (lambda out: mates(PAIR * 3), 6, "mates"),
        (lambda out: inspect(PAIR * 3), 6, "seed"),
    ],
)
def test_a_result_with_rows_is_a_table(tmp_path, make, rows, column):
    result = make(tmp_path)
    assert result
    assert type(result).__name__ in pipeline.__all__
    assert len(result) == result.to_arrow().num_rows == len(result.to_pandas()[column]) == rows
    assert len(repr(result)) < 100
    assert (f"<th>{column}</th>" in result._repr_html_()) == (rows > 0)
    assert pickle.loads(pickle.dumps(result)).to_arrow() == result.to_arrow()


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match=r"count.. got an unexpected keyword argument 'wrokers'"):
        count(5, wrokers=2)
    with pytest.raises(TypeError, match="'out'"):
        pipeline.verify("run", out="run")


def test_rows_that_were_not_kept_say_how_to_keep_them():
    with pytest.raises(InputError, match="give a folder as `out`"):
        enumerate_seeds(5, on_rows=len).to_arrow()


def test_rows_can_be_streamed():
    pieces = []
    assert enumerate_seeds(7, on_rows=pieces.append).rows == 171200
    assert pa.concat_tables(pieces) == enumerate_seeds(7).to_arrow()


def test_a_users_text_stays_text_in_html(tmp_path):
    (tmp_path / "<b>.txt").write_text(PAIR[0])
    found = inspect(tmp_path / "<b>.txt")
    assert "<b>" not in found._repr_html_() + found[0]._repr_html_()


SOURCES = {
    "strings": lambda out: PAIR,
    "generator": lambda out: (text for text in PAIR),
    "series": lambda out: pd.Series(PAIR, index=[7, 3]),
    "numpy strings": lambda out: np.array(PAIR),
    "data frame": lambda out: enumerate_seeds(4).to_pandas(),
    "arrow table": lambda out: enumerate_seeds(4).to_arrow(),
    "arrow column": lambda out: pa.array(PAIR),
    "list of arrays": lambda out: [core.from_string(text) for text in PAIR],
    "mixed list": lambda out: [PAIR[0], core.from_string(PAIR[1]).tolist()],
    "floats": lambda out: enumerate_seeds(4).columns["square"].astype(float),
    "result": lambda out: enumerate_seeds(4),
    "stored result": lambda out: enumerate_seeds(4, out=out),
    "folder": lambda out: enumerate_seeds(4, out=out).table.folder,
    "mates": lambda out: mates(PAIR[::-1]),
    "inspections": lambda out: inspect(PAIR),
}


@pytest.mark.parametrize("form", SOURCES)
def test_whatever_takes_squares_takes_every_form(tmp_path, form):
    make = SOURCES[form]
    assert [core.to_string(found.rows) for found in inspect(make(tmp_path))] == PAIR
    assert [found.mates for found in mates(make(tmp_path))] == [1, 1]
    assert analyse(make(tmp_path), properties="mates").to_arrow()["square"].to_pylist() == PAIR
    assert list(map(core.to_string, magic(source=make(tmp_path)).seeds)) == PAIR


def test_a_run_that_is_a_source_is_opened_once(tmp_path):
    pipeline.pairs(4, limit=1, out=tmp_path)
    (tmp_path / "pairs" / "notes.txt").write_text("mine")
    for words in ("magic --from", "magic --sample 1 --from", "analyse --with mates"):
        assert cli_here(*words.split(), tmp_path).stderr.count("Ignoring") == 1


def test_answers_about_one_square_pass_on():
    assert inspect(magic(8))[0].magic
    assert inspect(loubere(5))[0].associative
    assert [found.mates for found in mates(magic(8))] == [824, 824]
    assert analyse(enumerate_seeds(7, classes=True), where="mates > 0").seeds == 256


def test_squares_of_several_orders():
    assert [found.order for found in inspect([np.eye(3, dtype=int), np.eye(2, dtype=int), PAIR[0]])] == [3, 2, 4]


@pytest.mark.parametrize("nothing", [[], np.empty((0, 4, 4), int), pd.Series([], dtype=str)])
def test_no_squares_give_no_answers(nothing):
    assert len(inspect(nothing)) == len(mates(nothing)) == len(analyse(nothing, properties="mates")) == 0
    with pytest.raises(InputError, match="none was given"):
        count(given=nothing)


@pytest.mark.parametrize("bad", [["012"], [PAIR[0], None], [[2.9]], [[1, 2], [3]], 7, None, {"a": 1}, b"0231"])
def test_what_is_no_square_is_refused(bad):
    with pytest.raises(InputError):
        inspect(bad)


def test_masked_cells_are_empty():
    seed = enumerate_seeds(5).columns["square"][0]
    only_the_diagonal = np.ma.masked_array(seed, ~np.eye(5, dtype=bool))
    assert count(given=only_the_diagonal).count == count(given=inspect(only_the_diagonal)).count == 8


def test_huge_entries_are_judged_exactly():
    big = 2**62
    assert not inspect([[big] * 4, [-big] * 4, [big] * 4, [-big] * 4])[0].semi_magic


@pytest.mark.parametrize(
    "call",
    [
        lambda: count(),
        lambda: count(7, method="halves", symmetry=False),
        lambda: enumerate_seeds(5, all=True, classes=True),
        lambda: enumerate_seeds(9),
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

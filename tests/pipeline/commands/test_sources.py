"""The Python objects that a command accepts as its source of squares."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from magicseeds import core, pipeline
from magicseeds.pipeline import InputError, analyse, count, enumerate_seeds, inspect, loubere, magic, mates

from support import cli_here
from support.squares import PAIR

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
    "folder": lambda out: enumerate_seeds(4, out=out)._table.folder,
    "mates": lambda out: mates(PAIR[::-1]),
    "inspections": lambda out: inspect(PAIR),
}


@pytest.mark.parametrize("form", SOURCES)
def test_every_command_accepts_every_source_type(tmp_path, form):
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


def test_a_result_is_a_source_for_another_command():
    assert inspect(magic(8))[0].magic
    assert inspect(loubere(5))[0].associative
    assert [found.mates for found in mates(magic(8))] == [824, 824]
    assert analyse(enumerate_seeds(7, classes=True), where="mates > 0").seeds == 256


def test_squares_of_several_orders():
    assert [found.order for found in inspect([np.eye(3, dtype=int), np.eye(2, dtype=int), PAIR[0]])] == [3, 2, 4]


@pytest.mark.parametrize("nothing", [[], np.empty((0, 4, 4), int), pd.Series([], dtype=str)])
def test_an_empty_source_gives_an_empty_result(nothing):
    assert len(inspect(nothing)) == len(mates(nothing)) == len(analyse(nothing, properties="mates")) == 0
    with pytest.raises(InputError, match="none was given"):
        count(given=nothing)


@pytest.mark.parametrize("bad", [["012"], [PAIR[0], None], [[2.9]], [[1, 2], [3]], 7, None, {"a": 1}, b"0231"])
def test_an_invalid_source_is_refused(bad):
    with pytest.raises(InputError):
        inspect(bad)


def test_masked_cells_are_empty():
    seed = enumerate_seeds(5).columns["square"][0]
    only_the_diagonal = np.ma.masked_array(seed, ~np.eye(5, dtype=bool))
    assert count(given=only_the_diagonal).count == count(given=inspect(only_the_diagonal)).count == 8

"""`analyse`."""

from random import Random

import numpy as np
import pyarrow as pa
import pytest

from magicseeds.core import InputError, to_string
from magicseeds.core.magic.pairs import built_pair
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.pipeline import analyse, enumerate_seeds, run, status, verify
from magicseeds.pipeline.commands.analyse import job as analysis
from magicseeds.pipeline.formats.columns import flaw_in_squares, square_column

import naive
from support import cli_here, cli_json, files_of, published, random_seeds, refusal, table_of
from support.files import query_seeds
from support.squares import moved


def test_an_analysis_names_its_file_but_the_file_may_move(tmp_path):
    (tmp_path / "my seeds.txt").write_text("0231310213202013\n")
    cli_here("analyse", "my seeds.txt", "--with", "mates", "--out", "run", cwd=tmp_path)
    assert "analyse 'my seeds.txt' --with mates" in refusal("count", 4, "--out", tmp_path / "run")
    moved = (tmp_path / "my seeds.txt").rename(tmp_path / "moved.txt")
    assert analyse(moved, properties="mates", out=tmp_path / "run").complete
    analyse(moved, properties="mates", out=tmp_path / "again")
    assert verify(tmp_path / "again").digest == verify(tmp_path / "run").digest


def test_the_canonical_form_identifies_a_main_class(tmp_path):
    (first, second), small = random_seeds(12, 2), random_seeds(5, 1)[0]
    (tmp_path / "mine.txt").write_text("\n".join(map(to_string, [first, small, second, 11 - first.T[::-1]])))
    found = cli_json("analyse", tmp_path / "mine.txt", "--with", "canonical")["columns"]
    assert found["position"] == [1, 2, 3, 4]
    assert [found["canonical"].index(name) for name in found["canonical"]] == [0, 1, 2, 0]


def test_analysing_a_file_in_parts_on_a_cluster(tmp_path, scheduler, monkeypatch):
    order7 = enumerate_seeds(7, properties="mates").columns
    monkeypatch.setattr(analysis, "MAX_ROWS", 700)
    file, out, seeds = tmp_path / "seeds.txt", tmp_path / "run", order7["square"][::50]
    file.write_text("\n".join(map(to_string, seeds)))
    assert not analyse(file, properties="mates", out=out, part="1/2", scheduler=scheduler).complete
    assert analyse(seeds + 1, properties=["mates"], out=out).complete  # the same squares, in another form
    assert len(files_of(out / "seeds")) > 4
    assert table_of(out / "seeds")["mates"].to_pylist() == order7["mates"][::50].tolist()
    assert verify(out, recompute=1).ok
    with pytest.raises(InputError, match="the input has changed"):
        analyse(seeds[::-1], properties="mates", out=out)


def test_analysing_a_run_from_a_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jobs.toml").write_text(
        '[[job]]\ncommand = "enumerate"\norder = 7\nclasses = true\nout = "classes"\n'
        '[[job]]\ncommand = "analyse"\nsource = "classes"\nwith = ["mates"]\nwhere = "mates>0"\nout = "mated"\n'
    )
    run("jobs.toml")
    assert status("mated").rows == published("main_classes_with_a_mate", 7)
    assert query_seeds("mated", {"seeds": "sum(class_size)"}) == {"seeds": published("with_a_mate", 7)}


def test_a_latin_square_that_is_no_seed_has_no_main_class():
    cyclic = np.add.outer(range(5), range(5)) % 5
    assert analyse(cyclic, properties="transversals").columns["transversals"] == [15]
    with pytest.raises(InputError, match="no seed"):
        analyse(cyclic, properties="canonical")


@pytest.mark.parametrize("order", [13, 16, 20, 36])
def test_a_run_of_a_high_order(tmp_path, monkeypatch, order):
    monkeypatch.setattr("magicseeds.core.squares.board._BATCH_CELLS", 3 * order**2)
    seed, rng = built_pair(order)[0], Random(order)
    seeds = np.array([moved(seed, rng) for _ in range(10)], np.int8)
    analyse(seeds, properties="intercalates", out=tmp_path)
    assert verify(tmp_path, recompute=1).ok
    found = analyse(tmp_path, where="position >= 0").columns
    assert np.array_equal(found["square"], seeds)
    assert set(found["intercalates"]) == {naive.intercalates(seed.tolist())}
    seeds[-1, -1, 1] = seeds[-1, -1, 2]
    assert "is not Latin" in flaw_in_squares(pa.chunked_array([square_column(seeds)]), are_seeds=False)
    with pytest.raises(InputError, match="square 10: the square is not Latin"):
        analyse(seeds, properties="intercalates")


@pytest.mark.parametrize(("order", "squares_in_a_block"), [(14, 60), (16, 30), (36, 5)])
def test_a_block_of_large_squares_has_fewer(tmp_path, monkeypatch, order, squares_in_a_block):
    monkeypatch.setattr(analysis, "MAX_ROWS", 60)
    analyse(np.array(60 * [built_pair(order)[0]]), properties="intercalates", out=tmp_path)
    assert len(files_of(tmp_path / "seeds")) == 60 // squares_in_a_block


@pytest.mark.parametrize("name", PROPERTIES)
def test_past_its_limit_a_property_is_refused_by_name(name):
    limit = PROPERTIES[name].highest_order
    cyclic = "\n".join(" ".join(map(str, np.roll(range(limit + 1), row))) for row in range(limit + 1))
    for flags in (("--with", name), ("--where", f"{name} == {name}")):
        assert refusal("analyse", "-", *flags, input=cyclic).endswith(f"past the limit for {name}, order {limit}")

"""`magic` for datasets of squares: `--all`, `--limit` and `--sample`."""

from itertools import permutations, product

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from magicseeds.core import check_sums, to_string
from magicseeds.core.magic.pairs import self_orthogonal_seed
from magicseeds.pipeline import InputError, inspect, magic, pairs, report, verify
from magicseeds.pipeline.commands.magic import job as magic_job
from magicseeds.pipeline.commands.pairs import PairListing

import naive
from support import cli_here, cli_json, refusal, table_of
from support.squares import as_set, is_magic


def test_every_magic_square_of_order_4_from_seeds():
    labellings = [np.array(names) for names in permutations(range(4))]
    expected = [
        4 * a[first] + b[second] + 1 for first, second in pairs(4).to_numpy() for a, b in product(labellings, repeat=2)
    ]
    made = magic(4, all=True)
    assert as_set(made.to_numpy()) == as_set(expected)
    assert len({naive.least_turn_or_mirror(square) for square in made.to_numpy().tolist()}) == 144
    for square, row in zip(made.to_numpy(), made.to_arrow().to_pylist(), strict=True):
        sums = check_sums(square)
        assert is_magic(square)
        assert (row["pandiagonal"], row["associative"]) == (sums.pandiagonal, sums.associative)


@pytest.mark.parametrize(("order", "count"), [(4, 1152), (5, 57_600)])
def test_pyarrow_pandas_and_duckdb_read_the_squares(tmp_path, order, count):
    answer = cli_json("magic", order, "--all", "--out", tmp_path)
    assert {"order": order, "rows": count, "complete": True}.items() <= answer.items()
    assert len(set(map(tuple, table_of(tmp_path / "magic")["square"].to_pylist()))) == count
    assert len(set(map(tuple, pd.read_parquet(tmp_path / "magic")["square"]))) == count
    query = f"select count(distinct square), min(list_sum(square[1:{order}])) from '{tmp_path}/magic/*.parquet'"
    assert duckdb.sql(query).fetchall() == [(count, order * (order**2 + 1) // 2)]
    assert verify(tmp_path, recompute=1).ok
    assert f"{count:,} magic squares" in (tmp_path / report(tmp_path).path).read_text()
    assert all(found.magic for found in inspect(magic(order, limit=50)))


@pytest.mark.parametrize(
    ("order", "where"), [*product([4, 5], ["pandiagonal", "associative"]), (5, "pandiagonal and associative")]
)
def test_where_matches_filtering_all_squares(order, where):
    every = magic(order, all=True)
    kept = np.all([every.to_arrow()[name].to_numpy() for name in where.split(" and ")], axis=0)
    assert as_set(magic(order, all=True, where=where).to_numpy()) == as_set(every.to_numpy()[kept])


@pytest.mark.parametrize("order", [7, 8, 9, 13, 25])
@pytest.mark.parametrize("where", ["pandiagonal", "associative"])
def test_special_squares_of_larger_orders(order, where):
    squares = magic(order, where=where, **({"limit": 20} if order == 8 else {"sample": 20})).to_numpy()
    assert len(as_set(squares)) == 20
    assert all(is_magic(square) and getattr(check_sums(square), where) for square in squares)


@pytest.mark.parametrize("order", [5, 8, 12, 14, 26, 100])
def test_a_sample_depends_only_on_its_random_seed(tmp_path, monkeypatch, order):
    monkeypatch.setattr(magic_job, "_CELLS_PER_BLOCK", 30 * order**2)
    stored = magic(order, sample=100, seed=1, out=tmp_path)
    squares = stored.to_numpy()
    assert len(as_set(squares)) == 100
    assert all(map(is_magic, squares))
    assert np.array_equal(squares, magic(order, sample=100, seed=1).to_numpy())
    assert not np.array_equal(squares, magic(order, sample=100, seed=2).to_numpy())
    assert ("the 4 pairs" if order == 5 else "the one pair") in stored.made_from
    assert verify(stored, recompute=0.5).ok


def test_a_sample_is_uniform():
    assert as_set(magic(4, sample=1152).to_numpy()) == as_set(magic(4, all=True).to_numpy())
    share = magic(5, sample=4000).pandiagonal / 4000
    assert share == pytest.approx(0.5, abs=0.03)


def test_a_check_of_stored_rows_finds_each_flaw():
    made = magic(5, limit=3)
    job, rows = made._table.job, made.to_arrow().to_pylist()

    def flaw(**changes):
        return job.find_flaw(pa.Table.from_pylist([*rows, rows[0] | changes], job.schema()))

    square = rows[0]["square"]
    assert flaw() is None
    assert "not a magic square" in flaw(square=[square[1], square[0], *square[2:]])
    assert "not a magic square" in flaw(square=[13] * 25)
    assert "not n²" in flaw(square=square[1:])
    assert "not of order 5" in flaw(square=square[:16])
    assert "associative" in flaw(associative=not rows[0]["associative"])
    seed = to_string(self_orthogonal_seed(5))
    assert "not orthogonal" in PairListing(5).find_flaw(pa.table({"first": [seed], "second": [seed]}))
    assert "not a seed" in PairListing(5).find_flaw(pa.table({"first": [seed], "second": ["01234" * 5]}))
    assert "not of order 4" in PairListing(4).find_flaw(pa.table({"first": [seed], "second": [seed]}))


@pytest.mark.parametrize("form", ["line", "grid", "letters", "braces", "commas", "csv", "latex", "markdown"])
def test_printed_squares_hold_their_numbers(form):
    printed = cli_here("magic", 5, "--sample", 4, "--format", form).stdout
    numbers = "".join(character if character.isdigit() else " " for character in printed).split()
    assert list(map(int, numbers)) == magic(5, sample=4).to_numpy().ravel().tolist()
    assert form != "line" or len(printed.splitlines()) == 4


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("magic 8 --all --out run", "2.15e15 magic squares"),
        ("magic 10 --all --out run", "has room for"),
        ("magic 6 --sample 5", "no orthogonal pair"),
        ("magic 4 --sample 2000", "only 1,152 magic squares"),
        ("magic 5 --all --where bimagic", "bimagic"),
        ("magic 5 --all --seed 1", "--seed"),
        ("magic 5 --out run", "--all"),
        ("magic 101 --sample 1", "past the limit"),
        ("pairs 9 --out run", "--kind"),
    ],
)
def test_bad_arguments_for_magic_and_pairs_are_refused(tmp_path, words, cause):
    assert cause in refusal(*words.split(), cwd=tmp_path)
    assert not (tmp_path / "run").exists()


def test_a_source_of_pairs_is_checked():
    seed = self_orthogonal_seed(5)
    assert len(magic(source=[seed, seed.T, 4 - seed, seed.T], all=True)) == 120**2
    assert len(magic(source=seed, all=True)) == 120**2
    with pytest.raises(InputError, match="square 4: the seeds are not orthogonal"):
        magic(source=[seed, seed.T, seed, seed], all=True)
    with pytest.raises(InputError, match="square 3: the last seed has no partner"):
        magic(source=[seed, seed.T, seed], all=True)

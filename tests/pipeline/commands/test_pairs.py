"""`pairs`."""

import numpy as np
import pytest

from magicseeds.core.kinds.table import KINDS
from magicseeds.pipeline import enumerate_seeds, magic, mates, pairs, report, verify
from magicseeds.pipeline.commands.pairs import PairListing

import naive
from support import cli_here, cli_json, slow_case, table_of
from support.squares import as_set


@pytest.mark.parametrize(("order", "count"), [(1, 1), (3, 0), (4, 2), (5, 4), (6, 0), (7, 320)])
def test_pairs_match_the_mates_of_every_seed(order, count):
    seeds = enumerate_seeds(order).columns["square"]
    answers = zip(seeds, mates(seeds, all=True), strict=True)
    expected = [np.array([seed, mate]) for seed, found in answers for mate in found.examples]
    assert len(expected) == count
    assert as_set(pairs(order).to_numpy()) == as_set(expected)
    assert pairs(order, classes=True).pairs == count


@pytest.mark.parametrize("kind", KINDS)
def test_the_pairs_of_a_kind(kind):
    every = pairs(7).to_numpy()
    expected = every[KINDS[kind].holds(every[:, 0])]
    assert as_set(pairs(7, kind=kind).to_numpy()) == as_set(expected)
    assert pairs(7, kind=kind, classes=True).pairs == len(expected)


@pytest.mark.parametrize(
    ("order", "limit"), [(8, 5000), slow_case(9, 100_000), slow_case(10, 20_000), slow_case(11, 5), slow_case(12, 5)]
)
def test_the_first_pairs_of_a_large_order(order, limit):
    found = pairs(order, limit=limit)
    assert len(as_set(found.to_numpy())) == limit
    assert PairListing(order).find_flaw(found.to_arrow()) is None
    first, second = found.to_numpy()[-1].tolist()
    assert naive.is_seed(first) and naive.is_seed(second) and naive.are_orthogonal(first, second)


def test_stored_pairs_and_their_text(tmp_path):
    stored = pairs(7, out=tmp_path)
    lines = cli_here("pairs", 7).stdout.splitlines()
    assert lines == [f"{row['first']}\t{row['second']}" for row in table_of(tmp_path / "pairs").to_pylist()]
    assert {"order": 7, "rows": 320, "complete": True}.items() <= cli_json("pairs", 7).items()
    assert cli_here("pairs", 5, "--classes").stdout.startswith("first\tsecond\tclass_size\n")
    assert verify(stored, recompute=1).ok
    assert "agrees" in (tmp_path / report(stored).path).read_text()
    for source in (tmp_path, stored):
        assert as_set(magic(source=source, sample=50).to_numpy()) == as_set(magic(7, sample=50).to_numpy())
    assert (
        cli_here("magic", "--from", "-", "--sample", 5, input="\n".join(lines)).stdout
        == cli_here("magic", 7, "--sample", 5).stdout
    )

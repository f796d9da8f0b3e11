"""Counting and listing the special kinds of seed."""

from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest

from magicseeds.core import to_string
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.published import CLASSES
from magicseeds.pipeline import analyse, count, enumerate_seeds, estimate, report, verify

import naive
from support import cli_json, published, refusal
from support.squares import sorted_strings


@cache
def every_seed(order):
    return enumerate_seeds(order, properties=list(KINDS)).columns


@pytest.mark.parametrize("kind", KINDS)
def test_the_property_against_the_oracle(kind):
    for order in (4, 5, 7, 8):
        own = enumerate_seeds(order, kind=kind, limit=5).columns["square"]
        squares = np.concatenate(
            [own, own.swapaxes(1, 2), own[:, :, ::-1], enumerate_seeds(order, sample=10).columns["square"]]
        )
        assert analyse(squares, properties=kind).columns[kind].tolist() == [
            naive.KINDS[kind](rows) for rows in squares.tolist()
        ]


@pytest.mark.parametrize("order", [1, 4, 5, 6, 7])
@pytest.mark.parametrize("kind", KINDS)
def test_a_search_for_a_kind_matches_filtering_all_seeds(kind, order):
    columns = every_seed(order)
    expected = columns["square"][columns[kind]]
    assert sorted_strings(enumerate_seeds(order, kind=kind).columns["square"]) == sorted_strings(expected)
    classes = enumerate_seeds(order, kind=kind, classes=True, properties="canonical")
    assert classes.seeds == len(expected)
    if 0 < len(expected) < 1000:
        canonical = analyse(expected, properties="canonical").columns["canonical"]
        assert sorted_strings(classes.columns["canonical"]) == sorted(set(sorted_strings(canonical)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_with_given_cells(kind):
    order, chance = 6 if kind == "horizontally_symmetric" else 4 if kind == "doubly_symmetric" else 7, Random(kind)
    for seed in chance.sample(list(enumerate_seeds(order, kind=kind).columns["square"]), 2):
        names = np.array(chance.sample(range(order), order))
        given = np.where([[chance.random() < 0.3 for _ in seed] for _ in seed], names[seed], -1)
        completions = enumerate_seeds(given=given, where=kind).columns["square"]
        assert to_string(names[seed]) in sorted_strings(completions)
        assert sorted_strings(enumerate_seeds(given=given, kind=kind).columns["square"]) == sorted_strings(completions)
        assert count(given=given, kind=kind).count == len(completions)


@pytest.mark.parametrize(
    ("kind", "orders"),
    [
        *((kind, [6, 7, 8]) for kind in KINDS),
        ("pandiagonal", [11]),
        pytest.param("pandiagonal", [13], marks=pytest.mark.long),
    ],
)
def test_the_published_counts(kind, orders):
    for order in orders:
        assert count(order, kind=kind).normalized == published(kind, order)
        if kind in CLASSES and order in CLASSES[kind].values:
            found = enumerate_seeds(order, kind=kind, classes=True)
            assert (len(found), found.seeds) == (CLASSES[kind].values[order], published(kind, order))


def test_a_stored_count_in_parts(tmp_path):
    for part in ("0/2", "1/2"):
        answer = cli_json("count", 8, "--kind", "centrally-symmetric", "--part", part, "--out", tmp_path)
    assert (answer["kind"], int(answer["normalized"])) == ("centrally_symmetric", published("centrally_symmetric", 8))
    assert verify(tmp_path, recompute=0.3).ok
    assert "centrally" in Path(report(tmp_path).path).read_text()


def test_a_stored_listing_with_a_limit(tmp_path):
    whole = enumerate_seeds(8, kind="self_orthogonal").to_arrow()
    stored = enumerate_seeds(8, kind="self_orthogonal", limit=700, out=tmp_path)
    assert stored.to_arrow()["square"].to_pylist() == whole["square"].to_pylist()[:700]
    assert verify(stored, recompute=1).ok


def test_an_estimate_of_a_kind():
    answer = estimate(9, kind="self_orthogonal", samples=40, seed=0)
    assert abs(answer.normalized - published("self_orthogonal", 9)) < 3 * answer.normalized_error < answer.normalized


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("count 8 --kind selforthogonal", "did you mean 'self_orthogonal'"),
        ("count 8 --kind pandiagonal --method halves", "halves"),
        ("enumerate 8 --kind pandiagonal --sample 5", "--sample cannot go with --kind"),
        ("count 13 --kind self_orthogonal", "12"),
    ],
)
def test_bad_arguments_with_a_kind_are_refused(words, cause):
    assert cause in refusal(*words.split())

"""`--where`: parsing a condition, and filtering seeds and main classes by it."""

from pathlib import Path

import numpy as np
import pytest

from magicseeds.core import InputError, to_string
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.pipeline import (
    analyse,
    enumerate_seeds,
    report,
)

import naive
from support import cli_here, cli_json, refusal, table_of
from support.squares import sorted_strings


@pytest.mark.parametrize(
    ("where", "is_advised"),
    [
        ("pandiagonal", True),
        ("intercalates < 9 and (pandiagonal and mates > 0)", True),
        ("pandiagonal = true", True),
        ("not pandiagonal", False),
        ("pandiagonal = false", False),
        ("pandiagonal or mates > 0", False),
    ],
)
def test_a_kind_is_advised_only_if_the_condition_needs_it(where, is_advised):
    assert ("--kind" in refusal("enumerate", 9, "--where", where)) == is_advised
    assert ("--kind" in cli_here("enumerate", 5, "--sample", 1, "--where", where).stderr) == is_advised


@pytest.fixture(scope="module")
def order7():
    return enumerate_seeds(7, properties=list(PROPERTIES)).columns


def test_misleading_class_weights_give_a_warning():
    assert "weighting by class_size" in cli_here("enumerate", 5, "--classes", "--where", "pandiagonal").stderr
    assert "class_size" not in cli_here("enumerate", 5, "--classes", "--with", "mates").stderr


@pytest.mark.parametrize(
    ("condition", "meaning"),
    [
        ("mates>0", lambda p: p["mates"] > 0),
        ("MATES = 3 OR pandiagonal", lambda p: (p["mates"] == 3) | p["pandiagonal"]),
        (
            "not centrally_symmetric && 2 < intercalates <= 4",
            lambda p: ~p["centrally_symmetric"] & np.isin(p["intercalates"], (3, 4)),
        ),
        ("pandiagonal < 99999999999999999999 and mates > 0", lambda p: p["mates"] > 0),
        (f"mates > 0 or pandiagonal < -{10**400}", lambda p: p["mates"] > 0),
        ("self_orthogonal == true and transversals <> -1", lambda p: p["self_orthogonal"]),
    ],
)
def test_a_condition_keeps_the_matching_rows(order7, condition, meaning):
    kept = enumerate_seeds(7, where=condition).columns["square"]
    assert len(kept)
    assert np.array_equal(kept, order7["square"][meaning(order7)])


@pytest.mark.parametrize(
    "condition", ["", "mates", "mates > '1'", "mates + 1 > 0", "exit()", "mates.real > 0", "(" * 400]
)
def test_a_malformed_condition_is_refused_and_not_evaluated(condition):
    with pytest.raises(InputError, match="cannot read the condition"):
        enumerate_seeds(5, where=condition)


def test_a_limit_counts_the_matching_rows(tmp_path, order7):
    assert enumerate_seeds(7, where="mates>0", limit=100, out=tmp_path).rows == 100
    expected = order7["square"][order7["mates"] > 0][:100]
    assert table_of(tmp_path / "seeds")["square"].to_pylist() == list(map(to_string, expected))


@pytest.mark.parametrize("kind", ["pandiagonal", "self_orthogonal"])
def test_a_condition_loses_no_class(kind):
    filtered = enumerate_seeds(7, classes=True, where=kind, properties="canonical").columns
    searched = enumerate_seeds(7, classes=True, kind=kind, properties="canonical").columns
    assert sorted_strings(filtered["canonical"]) == sorted_strings(searched["canonical"]) != []
    assert all(naive.KINDS[kind](rows) for rows in filtered["square"].tolist())


@pytest.mark.parametrize(
    ("order", "kind", "where"),
    [
        (7, None, "pandiagonal"),
        (7, None, "not self_orthogonal and mates > 0"),
        (7, "self_orthogonal", "pandiagonal"),
        (7, "pandiagonal", "self_orthogonal or intercalates > 0"),
        (6, None, "horizontally_symmetric"),
        (5, None, "pandiagonal or centrally_symmetric"),
    ],
)
def test_classes_stand_for_only_the_seeds_that_meet_the_condition(order, kind, where):
    meeting = len(enumerate_seeds(order, kind=kind, where=where))
    classes = enumerate_seeds(order, kind=kind, classes=True, where=where)
    assert classes.seeds == meeting > 0
    assert enumerate_seeds(order, kind=kind, classes=True, where=where, on_rows=len).seeds == meeting
    assert analyse(classes, properties="intercalates").seeds == meeting
    both = len(enumerate_seeds(order, kind=kind, where=f"({where}) and not pandiagonal"))
    assert analyse(classes, where="not pandiagonal").seeds == both


def test_a_stored_run_gives_the_seeds_that_meet_its_condition(tmp_path):
    enumerate_seeds(7, classes=True, where="pandiagonal", properties="mates", out=tmp_path)
    assert cli_json("status", tmp_path)["seeds"] == "4"
    page = Path(report(tmp_path).path).read_text()
    assert "<strong>4</strong> normalized seeds that meet" in page
    assert "<tr><td>3</td><td>1</td><td>4</td></tr>" in page  # mates, classes and seeds

"""`loubere`."""

import json

import pytest

from magicseeds.pipeline import loubere

import naive
from support import DATA, cli_here, cli_json


@pytest.mark.parametrize("start", ["above", "centred"])
def test_the_reference_walks(start):
    cases = json.loads((DATA / "loubere_cases.json").read_text())
    assert len(cases) == 21
    for case in cases:
        answer = loubere(case["order"], dx=case["dx"], dy=case["dy"], jump=case["jump"], start=start).to_json()
        assert case[f"start_{start}"].items() <= answer.items()


def test_a_failure_is_explained_and_drawn(tmp_path):
    text = cli_here("loubere", 9, "--dx", 2, "--jump", "x", "--start", "above", "--plot", tmp_path / "walk.png").stdout
    for words in (
        "row 3, column 4",
        "Step: 1 up and 2 right,",
        "Jump: 4 right,",
        "semi-magic",
        "only 3 add up to 369",
        "--start 4,6",
    ):
        assert words in " ".join(text.split())
    assert (tmp_path / "walk.png").read_bytes().startswith(b"\x89PNG")


def test_an_arbitrary_step_and_jump_match_the_oracle():
    answer = cli_json("loubere", 7, "--step", "-8,15", "--jump", "1,0", "--start", "0,3")
    assert (answer["rows"], answer["verdict"]) == (naive.walk(7, 0, 3, -1, 1, 1, 0), "magic")

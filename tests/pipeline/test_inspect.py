"""`inspect`."""

import json

import numpy as np

from magicseeds.pipeline import inspect, magic

from support import cli_json, shared


def test_inspect_names_the_first_failure():
    square = magic(5).rows
    [whole] = inspect(square)
    assert whole.magic
    assert whole.digit_kinds == ["a seed", "a seed"]
    assert np.array_equal(5 * whole.digits[0] + whole.digits[1] + 1, square)
    square[3, 2] = square[0, 0]
    [broken] = inspect(square)
    assert broken.failures["normal"].startswith("cells (0, 0) and (3, 2)")
    assert broken.failures["magic"].startswith("row 3")
    [cyclic] = inspect([[1, 2, 3], [2, 3, 1], [3, 1, 2]])
    assert (cyclic.latin, cyclic.seed, cyclic.rows[0].tolist()) == (True, False, [0, 1, 2])
    assert "anti-diagonal" in cyclic.failures["seed"]


def test_published_magic_squares():
    entries = json.loads(shared("magic_squares.json").read_text())
    answers = cli_json("inspect", "-", input="\n".join(str(entry["rows"]) for entry in entries))
    for entry, answer in zip(entries, answers, strict=True):
        assert all(answer[key] == entry[key] for key in entry.keys() - {"name", "source"}), entry["name"]

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from magicseeds.core import InputError
from magicseeds.pipeline import inspect
from magicseeds.pipeline.formats.writing import FORMS, spell

from support import cli, cli_json, shared

SAVINGS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "titled": lambda text: f"My squares\n\n# saved by hand\n{text}\n\n".encode(),
}
SHEETS = {
    "tsv": lambda rows: "".join("\t".join(map(str, row)) + "\t\t\n" for row in rows),
    "semicolons": lambda rows: "".join(";".join(f'"{cell}"' for cell in row) + "\n" for row in rows),
    "floats": lambda rows: "".join(",".join(f"{cell}.0" for cell in row) + "\n" for row in rows),
    "lists": lambda rows: json.dumps(rows) + "\n",
    "numpy": lambda rows: f"{np.array(rows)}\n",
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def rows_in(content):
        (file := tmp_path_factory.getbasetemp() / "squares.txt").write_bytes(content)
        return [found.rows.tolist() for found in inspect(file)]

    return rows_in


@given(st.integers(4, 14), st.integers(0, 1), st.sampled_from(list(SAVINGS)), st.integers(0, 10**6))
def test_every_form_reads_back(read, order, base, saving, seed):
    random = np.random.default_rng(seed)
    sums = [np.add.outer(random.permutation(order), random.permutation(order)) for _ in range(3)]
    squares = random.permutation(order)[np.array(sums) % order].astype(np.int8)
    texts = [spell(squares, form, base).tobytes().replace(b"\0", b"").decode() for form in FORMS.values()]
    texts += ["\n".join(map(write, (squares + base).tolist())) for write in SHEETS.values()]
    for text in texts:
        assert read(SAVINGS[saving](text)) == squares.tolist(), text


@pytest.mark.parametrize("form", ["line", "braces"])
def test_printed_properties_are_not_read_as_squares(read, form):
    printed = cli("enumerate", 5, "--with", "mates,canonical", "--format", form).stdout
    assert read(printed.encode()) == read(cli("enumerate", 5).stdout.encode())
    assert len(read(printed.encode())) == 8


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 1 2\n1 2\n2 0 1\n", "line 2: 2 cells in the row"),
        ("0 1 2\n1 2 0\n", "line 1: the square has 2 rows"),
        ("0 1 2\n1 2 0\n\n0 1 2\n1 2 0\n2 0 1\n", "line 3: the square before this empty line lacks a row"),
        ("0231310213202013\n023131021320201\n", "line 2"),
        ("0231310213202013\n02313102132020133\n", "line 2"),
        ("1,2,3\n4,5.5,6\n7,8,9\n", "line 2: '5.5'"),
        ("nothing here\n", "holds no square"),
        ("1 " * 3000, "past the limit of order"),
        ("1" * 1_000_001, "longer than the limit"),
    ],
    ids=range(9),
)
def test_what_is_no_square_is_named(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text.encode())


def test_the_communities_files():
    folder = shared("formats")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        assert [found["rows"] for found in cli_json("inspect", folder / name)] == expected["squares"]

"""A square that is Latin as typed is read as typed, and no symbol is blanked or merged."""

import gzip
import json
from random import Random

import numpy as np
import pandas as pd
import pytest

from magicseeds.core import to_string
from magicseeds.core.magic.pairs import built_pair
from magicseeds.pipeline import InputError, analyse, count, enumerate_seeds, inspect, magic

from support import cli_here, messages, random_seeds, refusal
from support.squares import SEED_ROWS
from support.writers import flat, joined

# Each lists its symbols in the order in which the reader numbers them.
ALPHABETS = ["a b c e", "P Q R S", "A B a b", "a b α β", "0 1 a b", "1 2 3 x", "♠ ♣ ♥ ♦", "* + - /", "# $ % &"]
ALPHABETS += ["a1 b2 c3 d4", "aa ab ba bb", "high low mid none", "Oat Rye oat rye", "0.5 1.5 2.5 3.5", "* - a b"]
WRITERS = {
    "plain": joined,
    "csv": lambda rows: joined(rows, ","),
    "under a title": lambda rows: f"The trial of 2026\n{joined(rows, chr(9))}",
    "lists": lambda rows: joined([[row] for row in rows]),
    "json": lambda rows: json.dumps({"rows": rows}),
    "frame": lambda rows: pd.DataFrame(rows).to_csv(),
    "page": lambda rows: pd.DataFrame(rows).to_html(),
    "table": lambda rows: f"id,square\n1,{' '.join(flat(rows))}\n",
}


@pytest.fixture
def save(tmp_path):
    def file_with(text):
        (tmp_path / "squares.txt").write_text(text)
        return tmp_path / "squares.txt"

    return file_with


def rows_in(source, **options):
    return [found.rows.tolist() for found in inspect(source, **options)]


def spelled(rows, alphabet):
    return [[alphabet.split()[cell] for cell in row] for row in rows]


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_any_symbols_are_read_as_typed(save, alphabet, form):
    for seed in random_seeds(4, 3).tolist():
        assert rows_in(save(WRITERS[form](spelled(seed, alphabet)))) == [seed]


@pytest.mark.parametrize("between", ["", "\n"])
@pytest.mark.parametrize("alphabet", ["a b c e", "P Q R S", "A B a b", "♠ ♣ ♥ ♦"])
def test_any_symbols_may_be_packed(save, alphabet, between):
    text = between.join(map("".join, spelled(SEED_ROWS, alphabet)))
    assert rows_in(save(f"{joined(SEED_ROWS)}\n{text}\n")) == [SEED_ROWS] * 2


@pytest.mark.parametrize("symbols", [(0, 1, 2, 4), (0, 2, 3, 4), (-1, 0, 1, 2), (1, 5, 7, 11), (2, 3, 4, 5)])
def test_any_numbers_are_read_as_typed(save, caplog, symbols):
    rows = np.array(symbols)[SEED_ROWS].tolist()
    for source in (rows, save(joined(rows))):
        assert rows_in(source) == [rows]
        assert analyse(source, properties="mates").to_numpy().tolist() == [SEED_ROWS]
    assert caplog.text.count(f"the symbols {', '.join(map(str, symbols))} are renamed 0 to 3") == 2


def test_a_magic_square_is_built_on_a_seed_of_any_numbers():
    assert magic(source=np.array([1, 5, 7, 11])[SEED_ROWS]).rows.tolist() == magic(source=SEED_ROWS).rows.tolist()


def test_a_given_square_may_still_lack_one_symbol(save):
    assert count(given=save(joined(np.array([0, 1, 2, -1])[SEED_ROWS]))).count == 1
    assert rows_in(save(joined(spelled(SEED_ROWS, "0 1 2 *"))))[0][0] == [0, 2, None, 1]


def test_the_renaming_of_letters_is_reported(save):
    assert (
        "numbered the symbols alphabetically"
        in messages(cli_here("inspect", save(joined(spelled(SEED_ROWS, "e a b c")))))[0]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b c\nb c a\nc a d\n", "'d' is not a symbol of order 3"),
        ("a b c\nb c A\nc a b\n", "'A' and 'a' may be one symbol or two"),
        ("a . .\n. α .\n. . b\n", "'a' and 'α' may be one symbol or two"),
        ("oat rye yam\nrye yam Oat\nyam oat rye\n", "holds no square|look like rows"),
        ("$14 9 8 3\n$7 4 13 10\n$1 6 11 16\n$12 15 2 5\n", "line 4"),
    ],
)
def test_symbols_that_would_be_lost_are_refused(save, text, cause):
    with pytest.raises(InputError, match=cause):
        inspect(save(text))


def test_a_letter_is_never_an_empty_cell_unless_the_user_says(save):
    file = save("b a a\na a a\na a c\n")
    assert rows_in(file) == [[[1, 0, 0], [0, 0, 0], [0, 0, 2]]]
    assert rows_in(file, empty="a") == [[[1, None, None], [None] * 3, [None, None, 2]]]


@pytest.mark.parametrize("corner", ["*", "+", "×", "x", ""])
@pytest.mark.parametrize("between", [" ", ",", " | "])
@pytest.mark.parametrize("modulus", [8, 12, 15, 11])
def test_the_labels_of_a_cayley_table_are_no_cells(save, corner, between, modulus):
    units = [k for k in range(modulus) if np.gcd(k, modulus) == 1]
    rows = [[a * b % modulus for b in units] for a in units]
    text = joined([[corner, *units], *([unit, *row] for unit, row in zip(units, rows, strict=True))], between)
    assert rows_in(save(text)) == rows_in(rows)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_array_of_a_file_is_read(tmp_path, pack):
    arrays = [random_seeds(5, 3), np.array(SEED_ROWS), random_seeds(7, 2)]
    with (tmp_path / "a.npy").open("wb") as file:
        for array in arrays:
            np.save(file, array)
    np.savez(tmp_path / "b.npz", *arrays)
    np.savez_compressed(tmp_path / "c.npz", *arrays)
    for file in list(tmp_path.iterdir()):
        file.write_bytes(pack(file.read_bytes()))
        assert rows_in(file) == [*arrays[0].tolist(), SEED_ROWS, *arrays[2].tolist()]
    np.savez(tmp_path / "pickled.npz", np.array([{"a": 1}]))
    with pytest.raises(InputError, match="cannot read"):
        inspect(tmp_path / "pickled.npz")


@pytest.mark.parametrize("form", ["packed", "rows", "csv"])
def test_the_fast_path_agrees_with_the_parser(save, monkeypatch, form):
    """The blocks are small, and a few have a title or a square that is not Latin."""
    monkeypatch.setattr("magicseeds.pipeline.formats.reading.text.HEAD_LENGTH", 500)
    monkeypatch.setattr("magicseeds.pipeline.formats.reading.text._BLOCK_LENGTH", 500)
    rng, squares = Random(form), enumerate_seeds(7, limit=300).to_numpy()
    squares[rng.sample(range(300), 3), 0, 0] = 1
    write = {"packed": to_string, "rows": joined, "csv": lambda rows: joined(rows, ",")}[form]
    file = save("".join(f"{'A title' * (rng.random() < 0.02)}\n".lstrip() + f"{write(rows)}\n" for rows in squares))
    assert "plain squares" in messages(cli_here("inspect", file))[0]
    fast, parsed = inspect(file), inspect(file, input_format="rows")
    assert fast.to_numpy().tolist() == squares.tolist()
    assert [found.where for found in fast] == [found.where for found in parsed]


@pytest.mark.parametrize("write", [to_string, joined])
@pytest.mark.parametrize("order", [16, 25, 36])
def test_the_fast_path_takes_high_orders(save, monkeypatch, order, write):
    monkeypatch.setattr("magicseeds.pipeline.formats.reading.text.HEAD_LENGTH", 500)
    monkeypatch.setattr("magicseeds.pipeline.formats.reading.text._BLOCK_LENGTH", 500)
    squares = 3 * built_pair(order).tolist()
    file = save("".join(f"{write(rows)}\n" for rows in squares))
    assert messages(cli_here("inspect", file))[0].endswith("as plain squares.")
    assert inspect(file).to_numpy().tolist() == squares


@pytest.mark.parametrize(
    ("row", "notice"),
    [("1 2 3 4 5", "1 to 5 are renamed 0 to 4"), ("a b c d e", "in alphabetical order"), ("0 1 2 3 4", None)],
)
def test_completions_say_if_their_symbols_were_renamed(row, notice):
    done = cli_here("enumerate", "--given", "-", input=row + "\n. . . . ." * 4)
    assert done.stdout.startswith("01234")
    assert notice in done.stderr if notice else "renamed" not in done.stderr


@pytest.mark.parametrize("command", ["enumerate", "count"])
@pytest.mark.parametrize("square", ["8 . 6\n. 5 .\n. . .", "16 0 0 13\n0 10 0 0\n0 0 0 0\n0 0 0 1"])
def test_a_partial_magic_square_points_to_the_flag_that_completes_it(command, square):
    assert "--magic completes it" in refusal(command, "--given", "-", input=square)
    assert cli_here(command, "--magic", "--given", "-", input=square).stdout

"""Reading squares from text in every supported format."""

import gzip
import json
import re
from contextlib import suppress
from operator import ne
from random import Random

import numpy as np
import pytest

from magicseeds.core import InputError, from_string, to_string
from magicseeds.pipeline import analyse, enumerate_seeds, inspect, magic
from magicseeds.pipeline.cli.tools import inspect as inspect_command
from magicseeds.pipeline.commands.sources import checked_reading, order_and_given
from magicseeds.pipeline.formats.reading.reader import INPUT_FORMATS
from magicseeds.pipeline.formats.writing import OUTPUT_FORMATS, render

from support import DATA, cli, cli_here, cli_json, messages, refusal, shared, writers
from support.squares import SEED, SEED_ROWS

GRID = writers.joined(SEED_ROWS)
ENCODERS = [
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: text.encode("utf-16-le"),
    lambda text: text.encode("utf-32-le"),
    lambda text: text.encode("utf-32-be"),
    lambda text: gzip.compress(text.encode()),
]
SEPARATORS = ["\n", "\n\n", "\nAnother square, of 3:\n", "\n# saved by hand\n", "\nКвадрат\n\n"]
SINGLE_WRITERS = writers.NUMBER_WRITERS | writers.SYMBOL_WRITERS


def latin_squares(order, count, rng):
    """Returns random Latin squares. Half are reduced, since a first row and column that count up look like labels."""

    def one():
        rows, columns, names = (rng.sample(range(order), order) for _ in range(3))
        square = np.array(names)[np.add.outer(rows, columns) % order]
        if rng.random() < 0.5:
            square = square[:, square[0].argsort()]
            square = square[square[:, 0].argsort()]
        return square.tolist()

    return [one() for _ in range(count)]


def random_squares(form, rng):
    if form in writers.NUMBER_WRITERS and rng.random() < 0.4:
        order = rng.choice([3, 4, 5, 8, 9, 10, 16, 17])
        return [magic(order, seed=rng.randrange(1000)).rows.tolist() for _ in range(3)]
    return latin_squares(rng.randint(4, 14), 3, rng)


def written(form, squares, between):
    return between.join(SINGLE_WRITERS[form](rows, number) for number, rows in enumerate(squares, 1))


@pytest.mark.parametrize("form", SINGLE_WRITERS)
def test_every_format_round_trips(read, form):
    rng = Random(form)
    for _ in range(25):
        squares = random_squares(form, rng)
        text = rng.choice(["", "My squares\n\n"]) + written(form, squares, rng.choice(SEPARATORS))
        assert read(rng.choice(ENCODERS)(text)) == squares, text


@pytest.mark.parametrize("form", writers.PAIR_WRITERS)
def test_every_format_of_two_squares_round_trips(read, form):
    rng = Random(form)
    for _ in range(25):
        squares = latin_squares(rng.randint(4, 14), 2, rng)
        text = writers.PAIR_WRITERS[form](squares)
        assert read(rng.choice(ENCODERS)(text)) == squares, text


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("form", OUTPUT_FORMATS)
def test_our_output_round_trips(read, form, base):
    for order in range(4, 15):
        squares = latin_squares(order, 3, Random(order))
        assert (
            read(render(np.array(squares, np.int8), OUTPUT_FORMATS[form], base).tobytes().replace(b"\0", b""))
            == squares
        )
    printed = cli_here("magic", 4, "--all", "--format", form).stdout
    assert read(printed) == magic(4, all=True).to_numpy().tolist()


def with_one_typo(text, rng):
    index = rng.choice([index for index, character in enumerate(text) if character != "\n"])
    new = rng.choice(["", text[index] * 2, rng.choice("0123456789"), rng.choice('ax #%.,;:-|"[](){}=/\t²é')])
    return text[:index] + new + text[index + 1 :]


def with_a_stray_space(text, rng):
    """Returns the text with a harmless typo: one more space, anywhere but inside a word or a number."""
    inside = {index for word in re.finditer(r"[-+\w.\\]+", text) for index in range(word.start() + 1, word.end())}
    index = rng.choice([index for index in range(len(text)) if index not in inside])
    return f"{text[:index]} {text[index:]}"


@pytest.mark.slow
@pytest.mark.parametrize("form", [*SINGLE_WRITERS, *writers.PAIR_WRITERS])
def test_a_typo_of_one_character_loses_no_square(read, form):
    """A typo may be refused, but every valid file and at least 80% of the harmless typos must be read correctly."""

    def read_or_none(text):
        with suppress(InputError):
            return read(text)

    rng, files, harmless_read = Random(form), 10, 0
    for _ in range(files):
        if form in SINGLE_WRITERS:
            squares = random_squares(form, rng)
            sound = written(form, squares, rng.choice(["", "\n"]))
        else:
            squares = latin_squares(rng.randint(4, 10), 2, rng)
            sound = writers.PAIR_WRITERS[form](squares)
        assert read_or_none(sound) == squares, sound
        for text in (with_one_typo(sound, rng) for _ in range(4)):
            found = read_or_none(text)
            assert found is None or list(map(len, found)) == list(map(len, squares)), text
            assert found is None or sum(map(ne, found, squares)) <= 1, text
        found = read_or_none(text := with_a_stray_space(sound, rng))
        assert found in (None, squares), text
        harmless_read += found == squares
    assert harmless_read >= 0.8 * files


def cases_of(folder):
    return json.loads((folder / "expected.json").read_text())


def check_through_three_commands(file, case):
    try:
        found = [each.rows.tolist() for each in inspect(file)]
    except InputError as error:
        assert case.get("may_refuse"), error
        assert "line" in str(error)
        with pytest.raises(InputError):
            analyse(file, properties="intercalates")
        return
    assert found == case["squares"]
    are_latin = all(each.latin for each in inspect(found))
    if are_latin:
        ranks = [np.unique(rows, return_inverse=True)[1].reshape(len(rows), -1) for rows in found]
        assert analyse(file, properties="intercalates").to_arrow()["square"].to_pylist() == list(map(to_string, ranks))
    else:
        with pytest.raises(InputError, match=r"cell|a magic square"):
            analyse(file, properties="intercalates")
    if len(found) == 1 and len(found[0]) <= 12 and (inspect(found)[0].seed or None in writers.flat(found[0])):
        assert order_and_given(None, file, checked_reading(None)) == (len(found[0]), to_string(found[0]))


@pytest.mark.parametrize(
    ("folder", "name"),
    [(folder, name) for folder in ("forms", "more_forms", "symbol_forms") for name in cases_of(DATA / folder)],
)
def test_the_sample_files(folder, name):
    check_through_three_commands(DATA / folder / name, cases_of(DATA / folder)[name])


def test_third_party_files():
    folder = shared("formats")
    for name, case in cases_of(folder).items():
        check_through_three_commands(folder / name, case)


@pytest.mark.parametrize(
    "options", [*(("--format", form) for form in ("line", "braces", "latex", "markdown")), ("--json",)]
)
def test_printed_properties_are_not_read_as_squares(read, options):
    printed = cli_here("enumerate", 5, "--with", "canonical,mates", *options).stdout
    assert read(printed) == enumerate_seeds(5).columns["square"].tolist()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 1 2\n1 2\n2 0 1\n", "line 2: 2 cells in the row"),
        ("0 1 2\n1 2 0\n", "line 1: the square has 2 rows"),
        ("0 1 2\n1 2 0\n\n0 1 2\n1 2 0\n2 0 1\n", "line 3: the square before this empty line lacks a row"),
        ("0231310213202013\n023131021320201\n", "line 2"),
        ("0231310213202013\n02313102132020133\n", "line 2"),
        ("1,2,3\n4,5.5,6\n7,8,9\n", "line 2: '5.5'"),
        ("x1,2,3\n4,5,6\n7,8,9\n", "line 1: 'x1' is not a symbol"),
        ("nothing here\n", "holds no square"),
        ("1 " * 3000, "exceed the limit of order"),
        ("1" * 1_000_001, "longer than the limit"),
        (f"1,2,{'x' * 200_000}\n", "line 1: a field exceeds the limit"),
        (writers.joined(latin_squares(9, 1, Random(0))[0][:-1]), "8 rows of 9 cells"),
        (writers.joined(latin_squares(9, 1, Random(0))[0][:3]), "3 rows of 9 cells"),
        (f"{GRID}\nred blue tan\nblue tam red\ntan red blue\n", "line 6: this line and the next ones look like rows"),
        (f"{GRID}\n".encode() + "０２３１３１０２１３２０２０１３".encode("gbk"), "line 6: its bytes are not UTF-8"),
        (
            f"{GRID}\n".encode() + "８ １ ６\n３ ５ ７\n４ ９ ２\n".encode("shift_jis"),
            "line 6: its bytes are not UTF-8",
        ),
        (gzip.compress(GRID.encode())[:-9], "cannot read"),
        (b"\xd0\xcf\x11\xe0\0\0\0\0\x03\x01\0", "not a text file"),
        ('{"a": [[0, 1, 2], [1, 2], [2, 0, 1]]}', "value 1.a: 3 rows of 2 or 3 cells"),
        ('{"a": ' + "[" * 100_000, "not valid JSON"),
        (f'square,note\n{SEED},"a\n{SEED},b\n', "line 2: a quote opens here"),
        (f'square,note\n{SEED},a\n{SEED},"b\n{SEED},"c\n', "line 3: a quote opens here"),
        (f'square,note\n{SEED},"a\nb"\n{SEED},5" wide\n[],\n', r"line 5: '\[]' is not a whole square"),
        (f"square,note\n{SEED},a\n,()\n", "line 3: its square is missing"),
        ("id,square\n1,\n2,\n3,\n", "line 2: its square is missing"),
        ("Square;id;note\n;1;lost\n;2;lost too\n", "line 2: its square is missing"),
        ("| id | square |\n", "holds no square"),
    ],
    ids=range(27),
)
def test_a_bad_square_is_refused_with_its_cause(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


def test_an_ambiguous_layout_is_refused_and_names_the_flag():
    rng = Random(0)
    text = writers.joined([rng.sample(range(100), 9) for _ in range(18)])
    line = refusal("inspect", "-", input=text)
    assert "order 9 with --input-format rows or order 3 with --input-format lines" in line
    assert [found["order"] for found in cli_json("inspect", "-", "--input-format", "rows", input=text)] == [9] * 2
    assert [found["order"] for found in cli_json("inspect", "-", "--input-format", "lines", input=text)] == [3] * 18


def test_the_help_names_every_form():
    [flag] = [each for each in inspect_command.params if each.name == "input_format"]
    assert all(name in flag.help for name in INPUT_FORMATS[1:])


def test_only_the_squares_columns_of_a_table_are_read(read):
    squares, header = magic(4, limit=3).to_numpy().tolist(), ["note", *(f"cell_{k}" for k in range(16, 0, -1)), "id"]
    rows = [["checked", *writers.flat(square)[::-1], 7] for square in squares]
    assert read(writers.joined([header, *rows, [""] * 18, ["Total", *range(17)]], ",")) == squares
    assert read(f"square,mates\n{SEED},1\n,\n,\n") == [SEED_ROWS]
    assert read(f"[],[]\n1,{SEED}\n") == [SEED_ROWS]


def test_one_line_says_what_was_read():
    done = cli("inspect", "-", input=f"Two squares\n{GRID}\n# the same\n{GRID}")
    assert messages(done) == ["Read 2 squares of order 4 from standard input, as rows; ignored text in lines 1, 7."]


def test_a_legacy_encoding_in_a_title_is_harmless(read):
    assert read(f"Квадрат 1\n{GRID}\nВторой диагональный латинский квадрат\n{GRID}".encode("cp1251")) == [SEED_ROWS] * 2
    assert read(GRID.replace(" ", "\xa0").encode("cp1252")) == [SEED_ROWS]


def test_numbers_that_may_be_pairs_are_numbers_unless_the_user_says(read):
    text = "00 11 22\n12 20 01\n21 02 10\n"
    assert read(text) == [[[0, 11, 22], [12, 20, 1], [21, 2, 10]]]
    assert read(text, input_format="pairs") == [[[0, 1, 2], [1, 2, 0], [2, 0, 1]], [[0, 1, 2], [2, 0, 1], [1, 2, 0]]]


@pytest.mark.parametrize(
    ("text", "options", "first_row"),
    [
        ("1 0 0\n0 0 0\n0 0 2\n", {}, [0, None, None]),
        ("1 2 3\n2 3 1\n3 1 0\n", {}, [0, 1, 2]),
        ("0 0 2\n1 2 0\n2 0 1\n", {}, [0, 0, 2]),
        ("1 0 0\n0 1 0\n0 0 1\n", {"empty": "."}, [1, 0, 0]),
        ("0 . .\n. 0 .\n. . 0\n", {}, [0, None, None]),
        ("0 x x\nx 1 x\nx x 2\n", {"empty": "x"}, [0, None, None]),
        ("0##\n#1#\n##2\n", {"empty": "#"}, [0, None, None]),
        ("1,9,9\n9,2,9\n9,9,3\n", {"empty": 9}, [0, None, None]),
        ("0 -1 -1\n-1 1 -1\n-1 -1 2\n", {}, [0, None, None]),
        ("1 1 -1\n1 -1 1\n-1 1 1\n", {}, [1, 1, -1]),
        ("0.000 1.000\n1.000 0.000\n", {}, [0, 1]),
        ('{"rows": [[0, NaN], [null, 0]]}', {}, [0, None]),
        ("7\n", {}, [7]),
    ],
)
def test_empty_cell_markers(read, text, options, first_row):
    assert read(text, **options)[0][0] == first_row


def test_minus_one_is_a_number_in_an_array_too():
    assert inspect([[6, -1, 4], [1, 3, 5], [2, 7, 0]])[0].magic


@pytest.mark.parametrize("between", ["", "\n"])
@pytest.mark.parametrize("form", ["plain", "packed", "flat", "csv"])
def test_skip_bad_reports_each_bad_square_and_continues(tmp_path, caplog, form, between):
    squares = latin_squares(5, 30, Random(0))
    texts = [SINGLE_WRITERS[form](rows, 0) for rows in squares]
    texts[3], texts[10], texts[20] = (
        texts[3].replace("2", "3", 1),
        texts[10].replace("2", "", 1),
        texts[20].replace("2", "2x", 1),
    )
    (file := tmp_path / "squares.txt").write_text(between.join(texts))
    with pytest.raises(InputError):
        analyse(file, properties="intercalates")
    rows = analyse(file, properties="intercalates", skip_bad=True).to_arrow().to_pylist()
    kept = [(index + 1, to_string(square)) for index, square in enumerate(squares) if index not in (3, 10, 20)]
    assert [(row["position"], row["square"]) for row in rows] == kept
    assert sum(f"Skipping {file}, line" in message for message in caplog.messages) == 3


def test_a_lost_bracket_never_interleaves_squares_that_are_side_by_side(tmp_path):
    rows = "[0 2 3 1]  [0 3 1 2]\n[3 1 0 2]  [2 1 3 0]\n[1 3 2 0]  [3 0 2 1]\n[2 0 1 3], [1 2 0 3]\n"
    file = tmp_path / "sage.txt"
    file.write_text(rows)
    sound = [found.rows.tolist() for found in inspect(file)]
    for index in (index for index, character in enumerate(rows) if character in "[]"):
        file.write_text(rows[:index] + rows[index + 1 :])
        with suppress(InputError):
            assert [found.rows.tolist() for found in inspect(file)] == sound, index
    assert sound == [from_string(text).tolist() for text in ("0231310213202013", "0312213030211203")]

"""Reading squares from Parquet, NumPy, workbooks, data frames, and whole columns of squares."""

import datetime
import decimal
import gzip

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from magicseeds.core import from_string, to_string
from magicseeds.pipeline import (
    InputError,
    analyse,
    enumerate_seeds,
    inspect,
    magic,
    pairs,
    report,
    verify,
)

from support import cli, cli_json, files_of, refusal
from support.squares import PAIR

DURER = [[16, 3, 2, 13], [5, 10, 11, 8], [9, 6, 7, 12], [4, 15, 14, 1]]
NOTES = {"id": ["007", "008"], "square": PAIR, "Note": ['Said "No", twice', None]}


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_our_own_blocks_and_folders(tmp_path):
    stored = enumerate_seeds(7, classes=True, out=tmp_path / "run")
    folder = tmp_path / "run" / "seeds"
    assert np.array_equal(analyse(folder, properties="mates").to_numpy(), stored.to_numpy())
    block = files_of(folder)[0]
    assert analyse(block, properties="mates").to_arrow()["class_size"].equals(pq.read_table(block)["class_size"])
    squares = magic(5, sample=25, out=tmp_path / "magic").to_numpy()
    assert np.array_equal(inspect(tmp_path / "magic" / "magic").to_numpy(), squares)


def test_a_folder_is_read_in_natural_order_with_its_partitions(tmp_path):
    for number, seed in zip((2, 10), PAIR, strict=True):
        pq.write_to_dataset(pa.table({"square": [seed], "batch": [number]}), tmp_path, ["batch"])
    (tmp_path / "_SUCCESS").touch()
    for hidden in ("_temporary/0", ".ipynb_checkpoints"):
        pq.write_to_dataset(pa.table({"square": PAIR, "batch": [2, 10]}), tmp_path / hidden, ["batch"])
    rows = analyse(tmp_path, properties="mates").to_arrow().to_pydict()
    assert (rows["square"], rows["batch"]) == (PAIR, ["2", "10"])


def test_json_stays_valid_with_a_users_nan_or_infinity(tmp_path):
    table = pa.table({"square": PAIR, "score": [np.nan, 0.5], "cost": [0.0, -np.inf]})
    pq.write_table(table, tmp_path / "scores.parquet")
    columns = cli_json("analyse", tmp_path / "scores.parquet", "--with", "mates")["columns"]
    assert (columns["score"], columns["cost"]) == ([None, 0.5], [0.0, None])


@pytest.mark.parametrize("form", ["parquet", "npy", "xlsx", "html"])
def test_one_square_in_each_container(tmp_path, form):
    frame, file = pd.DataFrame(DURER, columns=list("ABCD")), tmp_path / "no-suffix"
    with file.open("wb") as out:
        {
            "parquet": lambda: frame.to_parquet(out),
            "npy": lambda: np.save(out, np.array(DURER, float)),
            "xlsx": lambda: frame.to_excel(out, engine="openpyxl"),
            "html": lambda: out.write(frame.to_html().encode("utf-16")),
        }[form]()
    (zipped := tmp_path / "zipped").write_bytes(gzip.compress(file.read_bytes()))
    for found in (inspect(file), inspect(file, input_format=form), inspect(zipped)):
        assert found.to_numpy().tolist() == [DURER]
    if form != "html":
        file.write_bytes(file.read_bytes()[:-30])
        assert f"as {form}" in refusal("inspect", file)


@pytest.mark.slow
def test_a_container_on_standard_input(tmp_path):
    pq.write_table(pa.table(NOTES), tmp_path / "a.parquet")
    with (tmp_path / "a.parquet").open("rb") as file:
        assert len(cli_json("inspect", "-", through=cli, stdin=file)) == 2


@pytest.mark.parametrize("shape", [(8, 5, 5), (2, 4, 5, 5), (8, 25), "strings"])
def test_many_squares_in_an_array(tmp_path, shape):
    seeds = enumerate_seeds(5).to_numpy()
    np.save(tmp_path / "a.npy", np.array(to_string(seeds)) if shape == "strings" else seeds.reshape(shape))
    assert np.array_equal(inspect(tmp_path / "a.npy").to_numpy(), seeds)


def test_an_array_is_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"a": 1}]), allow_pickle=True)
    assert "cannot read" in refusal("inspect", tmp_path / "a.npy")


def test_every_sheet_of_a_workbook(tmp_path):
    margins = [[None, "Dürer's square"], [], *([None, *row, None, None] for row in DURER)]
    partial = [[0, None, 1], [None, 1], [2]]
    found = inspect(save_workbook(tmp_path / "a.xlsx", About=[["Some notes"]], First=margins, Second=partial))
    assert [each.rows.tolist() for each in found] == [DURER, [[0, None, 1], [None, 1, None], [2, None, None]]]
    assert found[0].where.endswith("sheet First, line 3")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[0, 1, 2], [1, "=A1+2", 0], [2, 0, 1]], "cell B2: its formula has no saved value"),
        ([["id", "square"], [1, 2313102132020130]], "cell B2: a sheet keeps 15 digits"),
        ([{"XFD": 1}, *[[1]] * 400], "exceeds the limit"),
    ],
)
def test_a_workbook_that_would_be_misread(tmp_path, rows, cause):
    assert cause in refusal("inspect", save_workbook(tmp_path / "a.xlsx", Only=rows))


@pytest.mark.parametrize("form", ["pandas", "polars", "arrow", "parquet", "csv", "xlsx", "html"])
def test_the_users_columns_are_kept(tmp_path, form):
    frame, file = pd.DataFrame(NOTES), tmp_path / f"a.{form}"
    source = {"pandas": frame, "polars": pl.DataFrame(NOTES), "arrow": pa.table(NOTES)}.get(form, file)
    if source is file:
        getattr(frame, "to_excel" if form == "xlsx" else f"to_{form}")(
            file, index=False, **{"na_rep": ""} if form == "html" else {}
        )
    for out in (None, tmp_path / "run"):
        rows = analyse(source, properties="mates", out=out).to_arrow().to_pydict()
        assert list(rows) == ["square", "position", "mates", "id", "Note"]
        assert (rows["id"], rows["Note"][0], rows["square"]) == (NOTES["id"], NOTES["Note"][0], PAIR)
    assert verify(tmp_path / "run", recompute=1).ok
    assert analyse(tmp_path / "run", where="intercalates > 0").to_arrow()["id"].to_pylist() == NOTES["id"]


def test_columns_of_any_type_and_name(tmp_path):
    columns = {
        "square": [np.array(from_string(seed)) for seed in PAIR],
        "mates": [99, 99],
        "intercalates": ["many", "few"],
        "position": [5.5, None],
        "day": [datetime.date(2026, 1, 2), None],
        "time": pd.to_datetime(["2026-01-02 03:04:05", None]).as_unit("s"),
        "zoned": pd.to_datetime(["2026-01-02", None], utc=True),
        "group": pd.Categorical(["a", "b"]),
        "price": [decimal.Decimal("1.50"), None],
        "tags": [["x"], []],
        "mixed": [1, "two"],
        7: [True, False],
    }
    frame = pd.DataFrame(columns).set_index(pd.Index(["p", "q"], name="key"))
    stored = analyse(frame, properties="mates", out=tmp_path)
    first = stored.to_arrow().to_pylist()[0]
    expected = {
        "key": "p",
        "mates": 1,
        "source_mates": 99,
        "intercalates": "many",
        "position": 1,
        "source_position": 5.5,
    }
    expected |= {"day": columns["day"][0], "time": columns["time"][0], "group": "a", "price": "1.50", "7": True}
    assert expected.items() <= first.items()
    assert verify(stored, recompute=1).ok
    assert "zoned" in (tmp_path / report(stored).path).read_text()
    assert analyse(frame, properties="mates").to_arrow().equals(stored.to_arrow())
    with pytest.raises(InputError, match="changed"):
        analyse(frame.assign(group="c"), properties="mates", out=tmp_path)


def test_skipped_rows_leave_the_others_their_columns(tmp_path):
    (file := tmp_path / "a.csv").write_text(f'name;seed\na;{PAIR[0]}\nb;023\nc;{"0" * 16}\n"d\ne";{PAIR[1]}\n')
    rows = analyse(file, properties="mates", skip_bad=True).to_arrow().to_pydict()
    assert (rows["name"], rows["position"]) == (["a", "d\ne"], [1, 4])
    assert "line 3: '023' is not a whole square" in refusal("analyse", file, "--with", "mates")


def test_a_table_without_the_column_names_those_that_it_has(tmp_path):
    stored = pairs(5, out=tmp_path)
    message = refusal("analyse", tmp_path / "pairs", "--with", "mates")
    assert "first, second" in message and "--column" in message
    with pytest.raises(InputError, match="first, second"):
        inspect(stored.to_pandas())
    for source in (tmp_path, tmp_path / "pairs", stored.to_pandas()):
        assert np.array_equal(inspect(source, column="second").to_numpy(), stored.to_numpy()[:, 1])
    assert len(magic(source=tmp_path / "pairs", column="first,second", all=True)) == len(magic(5, all=True))
    stored.to_pandas().to_csv(tmp_path / "a.csv", index=False)
    assert len(cli_json("inspect", tmp_path / "a.csv", "--column", "First")) == 4
    assert "no column third, but only first, second" in refusal("inspect", tmp_path / "a.csv", "--column", "third")


def test_a_data_frame_may_be_one_square():
    assert inspect(pd.DataFrame(DURER)).to_numpy().tolist() == [DURER]
    assert all(found.magic for found in inspect(magic(4, limit=16).to_pandas()))


@pytest.mark.parametrize("column", [list, tuple, iter, np.array, pd.Series, pl.Series, pa.array])
def test_whole_columns_of_strings(column):
    seeds = enumerate_seeds(12, sample=3).to_numpy()
    seeds[0, 0, 0] = -1
    strings = [to_string(seed) for seed in seeds]
    assert to_string(seeds) == to_string(seeds.tolist()) == to_string(pd.Series(list(seeds))) == strings
    assert np.array_equal(from_string(column(strings)), seeds)
    assert to_string(seeds[:1]) == strings[:1]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("011", "3 characters"),
        ("0", "order 1"),
        (None, "NoneType"),
        ("01é0", "'é'"),
        ("0120", "holds 2"),
        ("1231", "holds 3"),
    ],
)
def test_a_bad_string_in_a_column_is_named(bad, cause):
    assert from_string(["0110", "1221"]).tolist() == [[[0, 1], [1, 0]], [[1, 2], [2, 1]]]
    with pytest.raises(InputError, match=f"string 2: .*{cause}"):
        from_string(["0110", bad])

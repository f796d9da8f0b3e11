"""`sweep`."""

import csv
import json

import duckdb
import pytest

from magicseeds.pipeline import run, status, sweep

from support import DATA, cli_here, cli_json, slow_case, table_of


def expected(name):
    return [
        {key: int(value) for key, value in row.items()}
        for row in csv.DictReader((DATA / name).read_text().splitlines())
    ]


def test_the_extension_family(tmp_path):
    done = cli_here("sweep", "--orders", "3-15", "--out", tmp_path, "--json")
    assert "Skipping even orders" in done.stderr
    assert json.loads(done.stdout).items() < status(tmp_path).to_json().items()
    totals = """select "order", count(*) / 2, sum((magic and start = 'above')::int),
        sum((magic and start = 'centred')::int), sum((magic != predicted_magic)::int)"""
    found = duckdb.sql(f"{totals} from '{tmp_path}/walks/*.parquet' group by 1 order by 1").fetchall()
    assert found == [(*row.values(), 0) for row in expected("loubere_family.csv")]


@pytest.mark.parametrize("largest", [9, slow_case(11), pytest.param(15, marks=pytest.mark.long)])
def test_the_census_of_all_walks(tmp_path, largest):
    result = sweep(f"3-{largest}", family="general", out=tmp_path)
    census = [row for row in expected("loubere_census.csv") if row["order"] <= largest]
    for found, row in zip(result.orders, census, strict=True):
        row["associative"] = row.pop("associative_magic")
        assert row.pop("both_digits_seeds") == found["pandiagonal"]
        assert found == row | {"mispredicted": 0}
    query = f"""select count(distinct square_id) from '{tmp_path}/walks/*.parquet'
        where magic and "order" <= 9 group by "order" order by "order" """
    assert duckdb.sql(query).fetchall() == [(1,), (184,), (3159,), (441,)]


def test_ranges_in_flags_and_toml_are_one_job(tmp_path, scheduler):
    (tmp_path / "sweep.toml").write_text(
        f'[[job]]\ncommand = "sweep"\norders = [5, 7]\ndx = [-1, 0, 1]\ndy = 9\njump = "x"\nout = "{tmp_path}/run"\n'
    )
    [result] = run(tmp_path / "sweep.toml", scheduler=scheduler)
    flags = ("sweep", "--orders", "7,5", "--dx", "-1..1", "--dy", "9", "--jump", "x")
    assert cli_json(*flags, "--out", tmp_path / "run") == cli_json(*flags) == result.to_json()
    assert table_of(tmp_path / "run" / "walks")["dx"].to_pylist() == [-1, 0, 1] * 4

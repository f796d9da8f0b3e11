"""`count`, `enumerate`, `estimate` and `analyse` on magic squares, and what `magic` says of them."""

import json
import re
import shlex
from dataclasses import replace
from itertools import combinations

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from magicseeds import InputError, analyse, count, enumerate_seeds, estimate, iter_seeds, magic, report, run, verify
from magicseeds.core.all_magic.properties import MAGIC_PROPERTIES
from magicseeds.core.published import MAGIC
from magicseeds.pipeline.commands.count.magic import MagicCount
from magicseeds.pipeline.commands.enumerate import magic as jobs
from magicseeds.pipeline.commands.enumerate.magic import MagicSearchListing
from magicseeds.pipeline.formats.columns import numbers_column

import naive
from support import ON_DASK, cli, cli_here, cli_json, files_of, refusal, table_of

DURER = [[16, 3, 2, 13], [5, 10, 11, 8], [9, 6, 7, 12], [4, 15, 14, 1]]
PARTIAL = "16 . . 13\n. 10 11 .\n. . . .\n. . . .\n"
COMPLETIONS = naive.magic_completions([[16, 0, 0, 13], [0, 10, 11, 0], [0] * 4, [0] * 4])


def text_of(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def as_set(squares):
    return {tuple(map(tuple, square)) for square in np.asarray(squares).tolist()}


@pytest.mark.parametrize(
    ("words", "normalized", "total"),
    [
        ("1", "1", "1"),
        ("2", "0", "0"),
        ("3", "1", "8"),
        ("4", "880", "7040"),
        ("4 --method backtrack", "880", "7040"),
        ("4 --kind Pandiagonal", "48", "384"),
        ("5 --kind associative,pandiagonal", "16", "128"),
        ("10 --kind associative", "0", "0"),
    ],
)
def test_counts(words, normalized, total):
    found = cli_json("count", "--magic", *words.split())
    assert (found["normalized"], found["count"]) == (normalized, total)


@pytest.mark.parametrize(
    "words", ["count 4", "count 4 --kind associative", "enumerate 4 --all --with bimagic", "enumerate 12 --sample 33"]
)
def test_a_run_resumes_verifies_and_is_reported(tmp_path, words):
    command = (*words.split(), "--magic", "--out", tmp_path)
    whole, digest = cli_json(*command), verify(tmp_path).digest
    sorted(tmp_path.glob("*/*.parquet"))[-1].unlink()
    assert cli_json(*command) == whole
    checked = verify(tmp_path, recompute=0.5)
    assert (checked.problems, checked.digest) == ([], digest)
    report(tmp_path)
    assert ("agrees" in (tmp_path / "report.html").read_text()) == words.startswith("count")


@pytest.mark.slow
def test_a_cluster_and_parts_give_the_same_rows(tmp_path):
    words = ("enumerate", 6, "--magic", "--sample", 1200)
    for part in ("0/2", "1/2"):
        cli(*words, "--out", tmp_path / "parts", "--part", part, *ON_DASK)
    assert len(files_of(tmp_path / "parts" / "magic")) == 3
    assert table_of(tmp_path / "parts" / "magic")["square"].to_pylist() == cli_json(*words)["squares"]
    assert cli_json("count", 5, "--magic", *ON_DASK, through=cli)["normalized"] == "275305224"


def test_verify_recounts_a_shard_by_another_search(tmp_path, monkeypatch):
    def one_too_many(self, unit, count_unit=MagicCount.count_unit):
        return [(yield from count_unit(self, unit))[0] + (unit == 3)]

    with monkeypatch.context() as patch:
        patch.setattr(MagicCount, "count_unit", one_too_many)
        assert count(4, magic=True, out=tmp_path).normalized == 881
    [problem] = verify(tmp_path, recompute=1).problems
    assert "a symmetric image counts" in str(problem)


def test_verify_knows_each_way_that_a_row_can_be_wrong():
    def flaw(job, square, **flags):
        return job.find_flaw(pa.table({"square": numbers_column(np.array([square], np.int16)), **flags}))

    normalized, job = np.array(DURER)[::-1, ::-1].T, jobs.MagicSearchListing(4)
    assert flaw(job, normalized) is None
    assert flaw(job, DURER) == "a square is not normalized"
    assert flaw(job, normalized - 1) == "a square holds a 0"
    assert "is not a magic square" in flaw(job, normalized[[0, 2, 1, 3]][:, [1, 0, 2, 3]])
    assert flaw(replace(job, order=5), normalized) == "a square is not of order 5"
    assert flaw(replace(job, magic_kind="pandiagonal"), normalized) == "a square is not pandiagonal"
    assert "does not complete" in flaw(replace(job, given=(2,) + (0,) * 15), normalized)
    assert "does not agree" in flaw(replace(job, properties=("associative",)), normalized, associative=[False])


def test_seeds_make_144_of_the_880(tmp_path):
    found = enumerate_seeds(4, magic=True, properties="from_seeds", out=tmp_path)
    assert (found.rows, found.true_for, found.normalized) == (880, {"from_seeds": 144}, True)
    query = f"select count(*), max(len(square)) from '{tmp_path}/magic/*.parquet' where from_seeds"
    assert duckdb.sql(query).fetchall() == [(144, 16)]
    made = magic(4, all=True)
    assert as_set(enumerate_seeds(4, magic=True, all=True, where="from_seeds").to_numpy()) == as_set(made.to_numpy())
    assert made.share == 144 / 880
    assert "16.4% of the 7,040" in cli_here("magic", 4, "--all").stderr


def test_the_share_is_given_only_for_all_that_seeds_make_and_a_published_total():
    job = magic(7, limit=1)._table.job
    assert magic(5, all=True, where="pandiagonal").share == 1
    assert "1 in 38,237 of the 2,202,441,792" in str(magic(5, all=True))
    assert "1 in 3.74e25 of the estimated 3.04e35" in job.share_in_words(8_128_512_000 / job._all_squares())
    assert [magic(4, limit=9).share, magic(4, sample=9).share] == [None, None]
    assert magic(8, all=True, where="most_perfect").share is None


@pytest.mark.parametrize("order", [5, 6, 7])
def test_a_limit_gives_the_same_first_squares_everywhere(tmp_path, order):
    squares = enumerate_seeds(order, magic=True, limit=50).columns["square"]
    assert len(as_set(squares)) == 50
    assert all(naive.is_magic(square) and naive.is_in_standard_form(square) for square in squares.tolist())
    assert np.array_equal(enumerate_seeds(order, magic=True, limit=20, out=tmp_path).to_numpy(), squares[:20])
    assert np.array_equal(next(iter_seeds(order, magic=True))[0], squares[0])


def test_a_sample_depends_on_its_seed_and_not_on_its_size_or_workers():
    squares = enumerate_seeds(6, magic=True, sample=600, workers=2).to_numpy()
    assert np.array_equal(enumerate_seeds(6, magic=True, sample=510, workers=1).to_numpy(), squares[:510])
    assert len(as_set(squares) | as_set(enumerate_seeds(6, magic=True, sample=5, seed=1).to_numpy())) == 605


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (PARTIAL, ""),
        (PARTIAL.replace(".", "0"), ""),
        (PARTIAL.replace(".", "-1"), ""),
        (PARTIAL.replace(".", "x"), "--empty x"),
        (PARTIAL.replace(".", "").replace(" ", ","), ""),
        (PARTIAL.replace("\n", " "), ""),
        ("15 . . 12\n. 9 10 .\n. . . .\n. . . .\n", "--input-base 0"),
    ],
)
def test_a_partial_square_as_people_type_it(text, flags):
    words = ("--magic", "--given", "-", *flags.split())
    assert as_set(np.reshape(cli_json("enumerate", *words, input=text)["squares"], (-1, 4, 4))) == COMPLETIONS
    assert cli_json("count", *words, input=text)["count"] == str(len(COMPLETIONS))
    assert cli_json("estimate", *words, input=text)["count"] == len(COMPLETIONS)


def test_a_jobs_description_is_a_command_that_repeats_it():
    job = enumerate_seeds(magic=True, given=[[8, None, None], [None, 5, None], [None] * 3], limit=1)._table.job
    command, _, square = job.describe().partition(" <<< ")
    assert cli_here(*command.split(), input=shlex.split(square)[0]).stdout.startswith("8 ")


@pytest.mark.parametrize("text", ["1 . .\n. . .\n. . .", "1 2 3 4 5 6 7 8 . .\n" + ". . . . . . . . . .\n" * 9])
def test_no_completion_is_said_in_words(text):
    listing = cli_here("enumerate", "--magic", "--given", "-", input=text)
    assert (listing.stdout, "has no completion" in listing.stderr) == ("", True)
    assert "has no completion" in cli_here("count", "--magic", "--given", "-", input=text).stdout


@pytest.mark.parametrize(
    ("command", "text", "words"),
    [
        (
            "count 6 --magic",
            "",
            "17,753,889,197,660,635,632, up to rotation and reflection (OEIS A006052); estimate 6 --magic",
        ),
        ("count 7 --magic --kind associative", "", "1,125,154,039,419,854,784"),
        ("count 9 --magic", "", "the published estimate is 7.84e79"),
        ("count 13 --magic", "", "from 1 to 12"),
        ("count 4 --magic --classes", "", "are for seeds"),
        ("count 4 --magic --method halves", "", "method for magic squares"),
        ("count 4 --magic --method series --kind associative", "", "series takes orders 4 to 6"),
        ("count 4 --method series", "", "give --magic"),
        ("count 4 --kind associative", "", "count --magic takes it"),
        ("count 4 --magic --kind self_orthogonal", "", "choose from associative, pandiagonal"),
        ("count --magic --given -", "9 . .\n. . .\n. . 9", "cells (0, 0) and (2, 2) both hold 9"),
        ("count --magic --given -", "10 . .\n. . .\n. . .", "holds 10, which is outside 1 to 9"),
        ("count --magic --given -", "7 0 .\n. 4 .\n. . .", "--input-base 0"),
        ("count --magic --given -", "7 0 5\n2 4 6\n3 8 1", "--input-base 0"),
        ("count --magic --given -", "a b c\nb c a\nc a b", "letters"),
        ("count 5 --magic --given -", PARTIAL, "order 4, not 5"),
        ("estimate 7 --magic", "", "3.80e34"),
        ("enumerate 6 --magic", "", "--limit, draw some with --sample, or fill in some cells with --given"),
        ("enumerate 2 --magic --sample 1", "", "no magic squares"),
        ("enumerate 4 --magic --sample 1 --kind pandiagonal", "", "cannot go with --kind"),
        ("enumerate 4 --magic --normalize row", "", "are for seeds"),
        ("enumerate 4 --magic --where mates>0", "", "mates is a property of seeds"),
        ("enumerate 4 --with bimagic", "", "enumerate --magic lists those"),
        ("analyse - --with mates", text_of(DURER), "analyse has properties of magic squares"),
        ("analyse - --with bimagic", "0 1 2\n1 2 0\n2 0 1", "this is a Latin square"),
        ("analyse - --with bimagic", "8 1 6\n3 5 7\n4 2 9", "column 1 adds up to 8, not 15"),
        ("analyse - --with bimagic", "65544 1 6\n3 5 7\n4 9 2", "outside 1 to 9"),
        ("analyse - --with bimagic", "8 1 6\n3 . 7\n4 9 2", "is empty"),
        ("magic 6 --sample 5", "", "enumerate 6 --magic --sample 5"),
        ("magic 6 --where most_perfect", "", "a multiple of 4"),
        ("magic 8 --where most_perfect,associative", "", "no most-perfect square is associative"),
        ("magic 8 --where most_perfect --method seeds", "", "only the direct method"),
    ],
)
def test_refusals(tmp_path, command, text, words):
    out = () if command.startswith(("estimate", "magic")) else ("--out", "run")
    assert words in refusal(*command.split(), *out, input=text, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_count_of_magic_squares_is_no_source_for_classes_of_seeds():
    with pytest.raises(InputError, match="must be a count of all the normalized seeds"):
        count(classes=True, source=count(4, magic=True))


def test_too_many_completions_are_refused():
    given = np.diag([1, 2, 0, 0, 0, 0, 0, 0])
    with pytest.raises(InputError, match=r"`estimate.magic=True.` gives an estimate"):
        count(magic=True, given=given)
    with pytest.raises(InputError, match="stop early with `limit`"):
        enumerate_seeds(magic=True, given=given)


def test_too_many_for_memory_are_refused_at_once():
    with pytest.raises(InputError, match="too many to hold in memory"):
        enumerate_seeds(5, magic=True)


def test_estimates():
    found = estimate(6, magic=True, samples=1000)
    assert abs(found.normalized - MAGIC[None].values[6]) < 3 * found.normalized_error < found.normalized / 4
    assert (found.count, found.method, found.exact) == (8 * found.normalized, "series", False)
    assert found.core_seconds > 1e9
    small = estimate(4, magic=True, kind="associative")
    assert (small.normalized, small.exact) == (48, True)
    assert "48 normalized magic squares" in str(small)


@pytest.mark.parametrize("order", [4, 8, 12, 16, 20, 36, 100])
def test_a_most_perfect_square_at_every_multiple_of_4(order):
    for seed in (None, 1):
        built = magic(order, where="most-perfect", seed=seed)
        assert naive.is_most_perfect(built.rows.tolist())
        assert "It is most-perfect" in str(built)


def test_analyse_keeps_the_columns_of_our_runs(tmp_path):
    made = magic(5, sample=20, out=tmp_path / "made")
    found = analyse(tmp_path / "made", properties="from_seeds,pandiagonal", out=tmp_path / "analysed")
    assert found.to_arrow().drop_columns("from_seeds").to_pylist() == made.to_arrow().to_pylist()
    assert found.true_for == {"pandiagonal": made.pandiagonal, "associative": made.associative, "from_seeds": 20}
    assert verify(tmp_path / "analysed", recompute=1).problems == []
    assert analyse(enumerate_seeds(4, magic=True), where="most_perfect and not from_seeds").rows == 32


def test_analyse_takes_several_orders_a_users_columns_and_numbers_from_0(tmp_path):
    (file := tmp_path / "squares.csv").write_text(
        "square,bimagic\n16 3 2 13 5 10 11 8 9 6 7 12 4 15 14 1,Dürer\n"
        "1 2 3 4 5 6 7 8 9,wrong\n7 0 5 2 4 6 3 8 1,Lo Shu\n"
    )
    found = analyse(file, properties="associative,bimagic", skip_bad=True, out=tmp_path / "run")
    rows = found.to_arrow().select(["position", "associative", "source_bimagic"]).to_pylist()
    assert [list(row.values()) for row in rows] == [[1, True, "Dürer"], [3, True, "Lo Shu"]]
    assert verify(tmp_path / "run", recompute=1).problems == []
    report(tmp_path / "run")
    in_memory = analyse(file, where="associative", skip_bad=True)
    assert json.loads(json.dumps(in_memory.to_json()))["columns"]["square"][1] == [7, 0, 5, 2, 4, 6, 3, 8, 1]


def test_pandiagonal_is_of_sums_for_a_magic_square_and_of_symbols_for_a_seed():
    built = magic(4, where="pandiagonal")
    assert analyse(built.rows, properties="pandiagonal").columns["pandiagonal"].tolist() == [True]
    assert analyse(built, properties="pandiagonal").columns["pandiagonal"].tolist() == [False, False]
    assert analyse(built, properties="from_seeds").columns["from_seeds"].tolist() == [True]


@pytest.mark.parametrize("form", ["line", "grid", "csv", "line --with bimagic", "parquet"])
@pytest.mark.parametrize("order", [3, 4, 5, 12])
def test_many_squares_read_back_by_the_fast_path(tmp_path, monkeypatch, form, order):
    words = ("enumerate", order, "--magic", *(("--sample", 200) if order < 12 else ("--limit", 100, "--all")))
    squares, file = cli_json(*words)["squares"], tmp_path / f"squares.{form.split()[0]}"
    if form == "parquet":
        pq.write_table(pa.table({"square": squares}), file)
    else:
        file.write_text(cli_here(*words, "--format", *form.split()).stdout)
    monkeypatch.setattr("magicseeds.pipeline.formats.reading.values._batch", None)
    assert analyse(file, properties="associative").to_arrow()["square"].to_pylist() == squares


@pytest.mark.parametrize("wrong", [None, [1] * 15, [None] * 16, [65536 + 16, *np.ravel(DURER)[1:]]])
def test_one_bad_square_among_many_is_found(wrong):
    table = pa.table({"square": [np.ravel(DURER).tolist()] * 50 + [wrong]})
    with pytest.raises(InputError, match="square 51"):
        analyse(table, properties="bimagic")


def test_latin_squares_whose_rows_are_flat_magic_squares_are_ambiguous(tmp_path):
    rows = np.ravel(DURER)[np.arange(16)[:, None] ^ np.arange(16)]
    assert all(naive.is_magic(row.reshape(4, 4).tolist()) for row in rows)
    (tmp_path / "latin.txt").write_text(text_of(rows) * 3)
    assert "read in two ways" in refusal("inspect", tmp_path / "latin.txt")


def test_printed_squares_read_back_with_their_columns():
    printed = cli_here("enumerate", 4, "--magic", "--with", "from_seeds", "--base", 1).stdout
    found = cli_json("analyse", "-", "--where", "from_seeds", input=printed)
    assert (found["rows"], set(found["columns"]["source_from_seeds"])) == (144, {"true"})


@pytest.mark.slow
def test_the_shipped_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    four, five, from_seeds, sample = run("all-magic")
    assert (four.true_for["from_seeds"], five.normalized, from_seeds.rows) == (144, 275_305_224, 8 * 7200)
    assert (sample.rows, sample.true_for["from_seeds"]) == (1000, 0)


@pytest.mark.parametrize("order", [3, 4, 5, 6, 8, 10])
def test_the_advice_for_a_rare_property_names_only_a_command_that_builds_it(order):
    advised = 0
    for names in (names for size in (1, 2) for names in combinations(MAGIC_PROPERTIES, size)):
        if call := re.search("`(.*)`", MagicSearchListing(order).building_advice(names)):
            built = analyse(eval(call[1], {"magic": magic}).to_numpy(), properties=list(names))
            assert all(built.columns[name].all() for name in names)
            advised += 1
    assert (advised == 0) == (order == 6)

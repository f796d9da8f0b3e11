"""The command `hunt`."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from magicseeds.core import from_string
from magicseeds.pipeline import InputError, analyse, enumerate_seeds, graph, hunt, magic, mates, report, status, verify
from magicseeds.pipeline.commands.hunt import command, job

import naive
from support import cli_here, cli_json, files_of, refusal, table_of

CYCLIC_7 = np.add.outer(range(7), range(7)) % 7


def rows_of(result):
    return result.to_arrow().to_pylist()


@pytest.fixture(scope="module")
def classes7():
    return {
        row["square"]: row["mates"]
        for row in rows_of(enumerate_seeds(7, classes=True, properties="mates"))
        if row["mates"]
    }


def canonical(squares):
    return analyse(list(squares), properties="canonical").to_arrow()["canonical"].to_pylist()


def test_the_finds_are_canonical_and_have_their_mates(classes7):
    found = rows_of(hunt(7, squares=3000)) + rows_of(hunt(source=CYCLIC_7))
    known = dict(zip(canonical(classes7), classes7.values(), strict=True))
    assert {row["square"]: row["mates"] for row in found} == known
    assert all(naive.mates(from_string(square).tolist()) == number for square, number in known.items())


def test_a_run_in_parts_has_the_rows_and_sums_of_an_unstored_one(tmp_path, executor):
    unstored = hunt(7, squares=4400, seed=3)
    half = hunt(7, squares=4400, seed=3, out=tmp_path, part="1/2", **executor)
    assert (half.complete, half.squares) == (False, 2000)
    assert "unfinished" in Path(report(tmp_path).path).read_text()
    whole = hunt(7, squares=4400, seed=3, out=tmp_path, workers=1)
    assert whole == unstored == status(tmp_path)
    assert rows_of(whole) == rows_of(unstored) != rows_of(hunt(7, squares=4400, seed=4))
    assert (whole.squares, whole.classes) == (4400, len({row["square"] for row in rows_of(whole)}))
    assert 0 < half.seeds_tested < whole.seeds_tested
    assert verify(tmp_path, recompute=1).ok


def test_a_hunt_without_finds_reports_the_seeds_tested(tmp_path):
    answer = cli_json("hunt", 10, "--squares", 20, "--out", tmp_path)
    assert (answer["squares"], answer["rows"], answer["complete"]) == (20, 0, True)
    assert 200 * 20 < int(answer["seeds_tested"]) < 360 * 20
    assert table_of(tmp_path / "seeds").column_names == ["square", "mates"]
    assert f"{int(answer['seeds_tested']):,} relatives" in Path(report(tmp_path).path).read_text()
    assert verify(tmp_path, recompute=1).ok


def test_recomputing_checks_the_seeds_tested(tmp_path, monkeypatch):
    hunt(9, squares=5, out=tmp_path)
    right = job.UnitMetadata
    monkeypatch.setattr(job, "UnitMetadata", lambda sums, source: right(sums + Counter(seeds=1), source))
    assert not verify(tmp_path, recompute=1).ok


def test_excluded_classes_are_left_out_in_any_form(tmp_path):
    everything = rows_of(hunt(7, squares=4000))
    known = sorted({row["square"] for row in everything})[::2]
    disguised = [(6 - from_string(square)).T[::-1] for square in known]
    found = hunt(7, squares=4000, exclude=disguised, out=tmp_path)
    assert known
    assert rows_of(found) == [row for row in everything if row["square"] not in known] != []
    assert verify(tmp_path, recompute=1).ok
    assert hunt(7, squares=4000, exclude=known, out=tmp_path) == found
    assert len(hunt(7, squares=4000, exclude=hunt(7, squares=4000))) == 0
    with pytest.raises(InputError, match="input has changed"):
        hunt(7, squares=4000, exclude=known[1:], out=tmp_path)


def test_own_squares_of_several_orders_may_be_split_into_shares(tmp_path, monkeypatch):
    squares = [CYCLIC_7, np.add.outer(range(4), range(4)) % 4, np.add.outer(range(5), range(5)) % 5]
    whole = hunt(source=squares)
    monkeypatch.setitem(command.SHARES_AND_LOAD, 7, (3, 1000))
    split = hunt(source=squares, out=tmp_path)
    assert len(files_of(tmp_path / "seeds")) == 4
    assert (split.order, split.squares, split.seeds_tested, split.classes) == (
        None,
        3,
        whole.seeds_tested,
        whole.classes,
    )
    assert verify(tmp_path, recompute=1).ok


def test_a_run_is_a_source_for_other_commands(tmp_path):
    found = hunt(7, out=tmp_path)
    assert [each.mates for each in mates(tmp_path)] == found.to_arrow()["mates"].to_pylist()
    assert len(analyse(tmp_path, properties="intercalates")) == len(found) > 0
    assert all(naive.is_magic(square) for square in magic(source=tmp_path, sample=5).to_numpy().tolist())
    assert naive.is_magic(magic(source=tmp_path).rows.tolist())
    assert len(magic(source=graph(tmp_path), sample=5)) == 5
    with pytest.raises(InputError, match="found no seed"):
        magic(source=hunt(10, squares=1))


def test_finds_are_printed_without_a_folder():
    done = cli_here("hunt", "--from", "-", input="0231310213202013\n")
    assert done.stdout.splitlines() == ["square\tmates", "0231310213202013\t1"]
    assert "1 main class with a mate" in done.stderr


def test_progress_shows_finds_per_minute():
    assert job.Hunt(10, 1).progress_note(Counter(seeds=900, rows=3), 120) == "900 seeds tested, 3 finds, 1.5 a minute"


@pytest.mark.parametrize(
    ("words", "text", "cause"),
    [
        ("", "", "give an order"),
        ("6", "", "--from"),
        ("11", "", "up to 12"),
        ("9 --squares 0", "", "squares"),
        ("--from - --seed 1", "0", "cannot go with"),
        ("--from - --exclude -", "0", "only one of"),
        ("5 --from -", "0231310213202013", "has order 4, not 5"),
        ("--from -", "0 1 2\n0 2 1\n2 0 1", "column"),
        ("7 --exclude -", "0 1 2\n1 2 0\n2 0 1", "diagonal"),
        ("--from -", "\n".join(" ".join(str((r + c) % 13) for c in range(13)) for r in range(13)), "order 13"),
    ],
)
def test_bad_arguments_for_hunt_are_refused(words, text, cause):
    assert cause in refusal("hunt", *words.split(), input=text)

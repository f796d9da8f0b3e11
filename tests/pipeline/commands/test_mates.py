"""`mates`."""

import json
import signal
from random import Random

import duckdb
import numpy as np
import pytest

from magicseeds.core import from_string, to_string
from magicseeds.core.magic.pairs import self_orthogonal_seed
from magicseeds.pipeline import (
    InputError,
    enumerate_seeds,
    magic,
    mates,
    report,
    run,
    status,
    verify,
)
from magicseeds.pipeline.commands.mates import command

import naive
from support import ON_DASK, cli_here, cli_json, files_of, random_seeds, refusal, start, table_of, wait_until

CYCLIC_9 = np.add.outer(np.arange(9), np.arange(9)) % 9
LATIN_MATES_OF_CYCLIC_9 = 2_049_219
ENDLESS = to_string(
    np.bitwise_xor.outer([0, 1, 2, 3] * 3, [0, 1, 2, 3] * 3)
    + 4 * (np.add.outer(np.arange(12) // 4, np.arange(12) // 4) % 3)
)


def test_mates_of_several_squares():
    rich, plain = self_orthogonal_seed(8), random_seeds(6, 1)[0]
    text = f"{to_string(plain)}\n{to_string(rich)}\n{to_string(self_orthogonal_seed(13))}\n"
    none, many, too_large = cli_json("mates", "-", input=text)
    assert (none["mates"], none["examples"]) == (0, [])
    assert (many["mates"], len(many["examples"]), many["complete"]) == (824, 3, True)
    assert too_large["mates"] is None
    assert too_large["diagonal_transversals"] > 0
    assert len(mates(rich, all=True)[0].examples) == 824
    assert "at least 5 mates" in cli_here("mates", "-", "--limit", 5, input=to_string(rich)).stdout


@pytest.mark.slow
def test_a_long_search_shows_progress_and_stops_at_an_interrupt(tmp_path):
    (tmp_path / "rich.txt").write_text(ENDLESS)
    search = start("mates", tmp_path / "rich.txt")
    assert any("% done" in line for line in search.stderr)
    search.send_signal(signal.SIGINT)
    errors = search.communicate(timeout=30)[1]
    assert "mates so far" in errors
    assert errors.splitlines()[-1].startswith("magicseeds: interrupted")
    assert search.returncode == 130


@pytest.mark.slow
@pytest.mark.parametrize("stored", [False, True])
def test_analyse_shows_progress_inside_one_hard_square(tmp_path, stored):
    (tmp_path / "hard.txt").write_text(to_string(self_orthogonal_seed(11)))
    search = start("analyse", tmp_path / "hard.txt", "--with", "mates", *(["--out", tmp_path / "run"] * stored))
    assert any("% done" in line and "not yet known" not in line and "100.0%" not in line for line in search.stderr)
    search.send_signal(signal.SIGINT)
    search.communicate(timeout=30)


@pytest.mark.parametrize("order", range(1, 8))
def test_latin_mates_against_the_oracle(order):
    chance = Random(order)
    squares = [naive.random_latin_square(order, chance) for _ in range(12)]
    squares.append((np.add.outer(range(order), range(order)) % order).tolist())
    for rows, found in zip(squares, mates(squares, latin=True, all=True), strict=True):
        assert found.mates == len(np.unique(found.examples, axis=0)) == naive.mates(rows, diagonal=False)
        assert found.transversals == len(naive.transversals(rows, diagonal=False))
        assert found.diagonal_transversals == len(naive.transversals(rows, diagonal=True))
        for mate in found.examples.tolist():
            assert naive.are_orthogonal(rows, mate)
            assert mate[0] == list(range(order))
            assert all(len(set(line)) == order for line in naive.lines(mate)[:-2])


def test_the_answer_says_which_mates_it_counted():
    cyclic = "0 1 2\n1 2 0\n2 0 1\n"
    assert "0 mates among seeds; --latin tries" in cli_here("mates", "-", input=cyclic).stdout
    assert "3 transversals, 1 mate among all Latin squares" in cli_here("mates", "-", "--latin", input=cyclic).stdout
    [answer] = cli_json("mates", "-", "--latin", input=cyclic)
    assert (answer["transversals"], answer["mates"], answer["latin"]) == (3, 1, True)


@pytest.mark.slow
def test_the_answer_does_not_depend_on_the_workers():
    [one], [three] = (mates(CYCLIC_9, latin=True, workers=workers) for workers in (1, 3))
    assert one.mates == three.mates == LATIN_MATES_OF_CYCLIC_9
    assert one.complete
    assert np.array_equal(one.examples, three.examples)


@pytest.mark.slow
def test_a_killed_search_resumes_to_the_same_digest(tmp_path):
    (tmp_path / "cyclic.txt").write_text(to_string(CYCLIC_9))
    words = ("mates", tmp_path / "cyclic.txt", "--latin", "--out")
    killed = start(*words, tmp_path / "killed", "--workers", 1, *ON_DASK)
    wait_until(lambda: files_of(tmp_path / "killed" / "mates"))
    killed.kill()
    killed.communicate()
    assert not status(tmp_path / "killed").complete
    [resumed] = cli_json(*words, tmp_path / "killed")
    whole = mates(CYCLIC_9, latin=True, out=tmp_path / "whole")
    assert resumed | {"where": whole[0].where} == whole[0].to_json() == mates(CYCLIC_9, latin=True)[0].to_json()
    assert len(whole.run) == LATIN_MATES_OF_CYCLIC_9
    assert verify(tmp_path / "killed", recompute=0.1).digest == verify(whole.run).digest is not None


@pytest.mark.parametrize("options", [{}, {"limit": 2}, {"normalize": "row"}])
def test_a_run_as_the_source_and_as_the_result(tmp_path, scheduler, options):
    seeds = enumerate_seeds(7, classes=True, out=tmp_path / "seeds")
    stored = mates(tmp_path / "seeds", all=True, out=tmp_path / "mates", scheduler=scheduler, **options)
    here = mates(seeds, all=True, **options)
    assert [found.examples.tolist() for found in stored] == [found.examples.tolist() for found in here]
    assert [found.mates for found in stored] == [found.mates for found in here]
    firsts, rows = seeds.to_arrow()["square"].to_pylist(), table_of(tmp_path / "mates" / "mates").to_pylist()
    assert len(rows) == sum(found.mates for found in here) > 5
    for row in rows:
        assert naive.are_orthogonal(from_string(firsts[row["position"] - 1]), from_string(row["square"]))
        assert row["square"].startswith("0123456") or "normalize" not in options
    assert verify(stored.run, recompute=1).ok
    assert report(stored.run).result == stored.run


def test_a_format_prints_only_mates_and_all_of_them():
    done = cli_here("mates", "-", "--format", "line", "--normalize", "row", input=to_string(self_orthogonal_seed(8)))
    assert len(set(done.stdout.split())) == 824
    assert all(line.startswith("01234567") for line in done.stdout.splitlines())
    assert "824 mates" in done.stderr


@pytest.mark.slow
def test_order_13_with_a_limit():
    seed = self_orthogonal_seed(13)
    [found] = mates(seed, limit=2)
    assert (found.mates, found.complete) == (2, False)
    assert all(naive.is_seed(mate) and naive.are_orthogonal(seed, mate) for mate in found.examples.tolist())


def test_what_cannot_be_stored_is_refused(tmp_path):
    assert "years of CPU time: set a --limit" in refusal("mates", "-", "--out", tmp_path / "run", input=ENDLESS)
    with pytest.raises(InputError, match="needs `out`"):
        mates(ENDLESS, part="0/2")


def test_mates_in_a_config(tmp_path):
    (tmp_path / "seed.txt").write_text(to_string(self_orthogonal_seed(8)))
    (tmp_path / "jobs.toml").write_text(
        f"[[job]]\ncommand='mates'\nsource='seed.txt'\nout={json.dumps(str(tmp_path / 'run'))}"
    )
    assert [result.rows for result in run(tmp_path / "jobs.toml")] == [824]


def test_more_mates_than_can_be_shown_are_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "MAX_SHOWN", 100)
    (tmp_path / "cyclic.txt").write_text("".join(str((row + column) % 7) for row in range(7) for column in range(7)))
    words = ["mates", "cyclic.txt", "--latin", "--out", "run"]
    done = cli_here(*words, "--all", cwd=tmp_path)
    assert "635 mates" in done.stdout
    assert "All of them are stored" in done.stderr
    assert len(set(cli_here(*words, "--format", "line", cwd=tmp_path).stdout.split())) == 635


def test_stored_mates_come_with_their_squares(tmp_path):
    squares = to_string(enumerate_seeds(7, classes=True, where="mates > 0").to_numpy())
    found = mates(squares, out=tmp_path)
    query = f"select source_square, count(*) from '{tmp_path}/mates/*.parquet' group by all"
    assert dict(duckdb.sql(query).fetchall()) == {
        square: each.mates for square, each in zip(squares, found, strict=True)
    }
    assert magic(source=tmp_path, column="source_square,square", sample=1).complete

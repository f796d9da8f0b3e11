"""The command line rejects bad input with one line that names the cause."""

import os
import socket

import pytest

from support import cli, refusal

FILES = {
    "clash.txt": "0 . . .\n. . . .\n0 . . .\n. . . .\n",
    "ragged.txt": "0 . . .\n. . .\n",
    "two.txt": "0231310213202013\n0231310213202013\n",
    "full.txt": "0 1 2 3\n2 3 0 1\n3 2 1 0\n1 0 3 3\n",
    "magic.txt": "1 12 14 7\n15 6 4 9\n8 13 11 2\n10 3 5 16\n",
    "typo.toml": '[[job]]\ncommand = "count"\norder = 5\n[[job]]\ncommand = "count"\nordre = 5\n',
    "type.toml": '[[job]]\ncommand = "count"\norder = "five"\n',
    "lost.toml": '[[job]]\ncommand = "pairs"\norder = 5\n',
    "bare.toml": '[[job]]\ncommand = "mates"\nout = "run"\n',
    "broken.toml": "[[job]\n",
}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("count 0", "from 1 to 10"),
        ("count -3", "not -3"),
        ("count 11", "from 1 to 10"),
        ("count 13", "up to 12 with --given or --kind, 13 for pandiagonal, 16 for doubly_symmetric"),
        ("count 14 --kind doubly_symmetric --no-symmetry", "above order 12 only folding counts this --kind"),
        ("count 4 --method halves", "orders 5 to 10"),
        ("count 9 --method quarters", "orders 6, 8 and 10"),
        ("count 8 --pattern 0", "only --method quarters has patterns"),
        ("count 10 --pattern 3", "--pattern must be from 0 to 2"),
        ("count five", "not a valid integer"),
        ("count", "give an order"),
        ("count 5 --part 2/2", "0 <= I < M"),
        ("count 5 --input-base 7", "--input-base must be"),
        ("count 5 --workers 0", "workers must be"),
        ("count 5 --out two.txt", "is a file"),
        ("count --given clash.txt", "cells (0, 0) and (2, 0)"),
        ("count --given ragged.txt", "line 2"),
        ("count --given two.txt", "takes one"),
        ("count --given absent.txt", "cannot read absent.txt"),
        ("enumerate 13 --limit 1", "from 1 to 12"),
        ("enumerate 9 --out seeds", "PB"),
        ("enumerate 9 --classes --out seeds", "a small --limit"),
        ("pairs 9 --out pairs", "give a --kind or a --limit"),
        ("pairs 10 --kind horizontally_symmetric --out pairs", "too many horizontally_symmetric seeds"),
        ("pairs 12 --kind horizontally_symmetric --out pairs", "too many horizontally_symmetric seeds"),
        ("pairs 11 --kind self_orthogonal", "years of CPU time"),
        ("enumerate 12 --kind doubly_symmetric --classes --out seeds", "too many doubly_symmetric seeds"),
        ("enumerate 11 --kind self_orthogonal", "years of CPU time"),
        ("enumerate 9", "a small --limit, or take random seeds with --sample"),
        ("enumerate 9 --classes --where mates>0", "--sample in place of --classes"),
        ("count 7 --method halves --no-symmetry", "without --no-symmetry or --depth"),
        ("count 10 --method backtrack --depth 60", "--depth 60 makes over"),
        ("enumerate 7 --limit 5 --part 0/2", "--part cannot go with --limit"),
        ("enumerate 7 --classes --all", "only one of"),
        ("enumerate 3 --sample 5", "no seeds"),
        ("enumerate 5 --with mate", "did you mean 'mates'?"),
        ("enumerate 5 --where mate>0", "did you mean 'mates'?"),
        ("enumerate 9 --where mates>0 --out seeds", "--sample"),
        ("analyse two.txt --out seeds", "needs properties"),
        ("analyse full.txt --with mates --out seeds", "line 1: the square is not Latin"),
        ("mates full.txt", "cells (3, 2) and (3, 3)"),
        ("mates clash.txt", "is empty"),
        ("magic 2", "no magic square of order 2"),
        ("magic 6 --method seeds", "has no orthogonal pair"),
        ("magic 30 --method seeds", "lacks a construction"),
        ("magic 8 --method loubere", "is even"),
        ("magic 8 --method lux", "6, 10, 14"),
        ("magic 6 --method complement", "a multiple of 4"),
        ("magic --from magic.txt", "line 1: this is a magic square"),
        ("magic --from magic.txt --all", "line 1: this is a magic square"),
        ("mates magic.txt", "line 1: this is a magic square"),
        ("analyse magic.txt --with mates", "line 1: this is a magic square"),
        ("hunt --from magic.txt", "line 1: this is a magic square"),
        ("graph magic.txt", "line 1: this is a magic square"),
        ("magic 5 --where pandiagnal", "did you mean 'pandiagonal'?"),
        ("magic 5 --where pandiagonal=false", "takes only pandiagonal, associative, both, or"),
        ("verify . --keep 1", "needs --repair"),
        ("run typo.toml", "job 2: unknown key 'ordre': did you mean 'order'?"),
        ("run type.toml", "whole number"),
        ("run lost.toml", "pairs needs the key out"),
        ("run bare.toml", "mates needs the key source"),
        ("run broken.toml", "line 1"),
        ("run quikstart", "did you mean 'quickstart'?"),
        ("loubere 4", "is even"),
        ("loubere 2003", "from 1 to 2,001"),
        ("loubere 5 --step 1", "ROW,COL"),
        ("loubere 5 --plot absent/walk.png", "cannot write"),
        ("sweep --orders 9-3", "reversed"),
        ("sweep --orders ,", "empty"),
        ("sweep --orders 4,6", "odd order"),
        ("sweep --orders 3-99999999999", "from 1 to 501"),
        ("sweep --orders 5 --family genral", "did you mean 'general'?"),
        ("sweep --orders 5 --step-row 1", "has no step_row"),
        ("sweep --orders 401 --family general --out walks", "has room for"),
        ("sweep --orders 401 --family general", "too large"),
        ("status nowhere", "holds no run"),
    ],
)
def test_bad_input_gives_one_error_line_and_writes_nothing(tmp_path, command, words):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    assert words in refusal(*command.split(), cwd=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(FILES)


@pytest.mark.parametrize(
    "words",
    [
        ("magic", 5, "--all", "--where", "not pandiagonal"),
        ("magic", 5, "--where", "!associative"),
        ("magic", 5, "--where", "nonassociative"),
        ("magic", 5, "--where", "semi-pandiagonal"),
        ("enumerate", 5, "--where", "non_pandiagonal"),
        ("enumerate", 5, "--with", "no_mates"),
        ("count", 5, "--kind", "not-self-orthogonal"),
        ("sweep", "--orders", 3, "--start", "uncentred"),
    ],
)
def test_a_negated_name_gets_no_spelling_suggestion(words):
    assert "did you mean" not in refusal(*words)


def test_a_refusal_names_only_arguments_that_its_command_has():
    assert refusal("estimate", 11, "--method", "halves") == "halves counts orders 5 to 10, or with --given up to 9"


@pytest.mark.parametrize(("encoding", "command"), [("cp1251", "enumerate --help"), ("ascii", "inspect magic.txt")])
def test_unencodable_output_is_escaped(tmp_path, encoding, command):
    (tmp_path / "magic.txt").write_text("8 1 6\n3 5 7\n4 9 2\n")
    done = cli(*command.split(), cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert ("\\x" in done.stdout) == ("--help" not in command)  # help is plain ASCII, so it needs no escapes


@pytest.mark.slow
def test_an_unresponsive_scheduler_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "did not answer" in refusal("count", 5, "--scheduler", address, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()

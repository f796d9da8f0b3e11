"""`oeis`: every sequence against its published terms, and the command's input and output."""

import json

import numpy as np
import pytest

from magicseeds import InputError, from_string, oeis, run, status
from magicseeds.core import published
from magicseeds.pipeline.commands.oeis.table import DISPUTED, STORED, TABLE, UNSUPPORTED

import naive
from support import ROOT, cli_here, cli_json, docs, refusal

ENTRIES = json.loads((ROOT / "core" / "published" / "oeis.json").read_text())["sequences"]
OUR_DISPUTED_TERMS = {
    ("A296061", 4): 2 * 24,
    ("A340186", 6): 128 * 720,
    ("A381626", 6): 64 * 720,
    ("A372923", 13): ENTRIES["A372922"]["terms"][6] // 6227020800,
    ("A382957", 8): 6,
    ("A345760", 1): 1,
    ("A354050", 1): 1,
}
# Lower limits for the counts whose highest order takes minutes or more. They have their own tests or benchmarks.
LONG_ORDERS = {
    name: order
    for names, order in {
        "A274171 A274806 A287764": 8,
        "A287761 A287762 A329685": 9,
        "A333367 A333671 A333366": 10,
        "A293777 A293778 A340545": 11,
    }.items()
    for name in names.split()
}


def check_terms(name, to):
    result, entry = oeis(name, to=to, workers=1), ENTRIES[name]
    assert [term.n for term in result.terms] == list(range(entry["offset"], entry["offset"] + len(result.terms)))
    assert to - 4 < result.terms[-1].order <= to
    for term, expected in zip(result.terms, entry["terms"], strict=False):
        assert term.published == expected
        assert term.value == OUR_DISPUTED_TERMS.get((name, term.order), expected)
        assert term.agrees == ((name, term.order) not in DISPUTED) == (term.remark is None)


@pytest.mark.parametrize("name", TABLE)
def test_every_sequence_at_small_orders(name):
    has_odd_orders_only = ENTRIES[name]["order"] in ("2n+1", "2n-1")  # those families are small
    check_terms(name, min(TABLE[name].default_order, 11 if has_odd_orders_only else 8))


@pytest.mark.long
@pytest.mark.parametrize("name", TABLE)
def test_every_sequence_at_large_orders(name):
    check_terms(name, LONG_ORDERS.get(name, TABLE[name].highest_order))


def test_each_published_sequence_is_computed_or_has_a_reason():
    only_for_tests = "A007016"  # it counts permutations, and not squares
    assert sorted([*TABLE, *" ".join(UNSUPPORTED.values()).split(), only_for_tests]) == sorted(ENTRIES)


def test_the_docs_name_each_disagreement_and_each_sequence_that_is_left_out():
    page, rows = docs.plain_text("docs/oeis.md"), [row[:4] for row in docs.table_rows("docs/oeis.md")]
    assert DISPUTED.keys() == OUR_DISPUTED_TERMS.keys()
    for (name, order), ours in OUR_DISPUTED_TERMS.items():
        assert [name, str(order), f"{published.SEQUENCES[name].values[order]:,}", f"{ours:,}"] in rows
    assert [name for name in " ".join(UNSUPPORTED.values()).split() if name not in page] == []


def test_a_mismatch_with_a_published_term_is_flagged(monkeypatch):
    monkeypatch.setitem(published.SEQUENCES["A274171"].values, 5, 9)
    monkeypatch.delitem(published.SEQUENCES["A274171"].values, 6)
    lines = cli_here("oeis", "A274171", "--to", 6, status=1).stdout.splitlines()
    assert lines[6].split()[:4] == ["5", "5", "DIFFERS", "8,"]
    assert lines[7].split() == ["6", "6", "not", "published", "128"]
    assert "a(5) is 8 and not 9." in lines
    answer = cli_json("oeis", "A274171", "--to", 6, status=1)
    assert answer["agrees"] is False
    assert [(term["n"], term["value"], term["published"], term["agrees"]) for term in answer["terms"][3:]] == [
        (4, "2", "2", True),
        (5, "8", "9", False),
        (6, "128", None, None),
    ]
    done = cli_here("oeis", "A274171", "--to", 6, "--bfile", status=1)
    assert done.stdout == "1 1\n2 0\n3 0\n4 2\n5 8\n6 128\n"
    assert "a(5) is 8 and not 9." in done.stderr


def test_a_stored_term_is_never_shown_as_computed(monkeypatch):
    monkeypatch.setitem(TABLE, "A287649", TABLE["A287649"]._replace(default_order=6))
    monkeypatch.delitem(published.SEQUENCES["A287649"].values, 8)
    monkeypatch.setitem(STORED, "A287649", {8: 77, 12: 99})  # deliberately wrong values
    lines = cli_here("oeis", "A287649", "--to", 8).stdout.splitlines()
    assert " ".join(lines[5].split()) == "4 8 not published 77, stored by us and not computed now"
    assert "a(6) = 99 is stored by us and not published. It was not computed now." in lines
    answer = cli_json("oeis", "A287649", "--to", 8)
    terms = answer["terms"][2:] + answer["later_stored"]
    assert [[term[key] for key in ("n", "value", "stored", "computed", "agrees")] for term in terms] == [
        [3, "64", None, True, True],
        [4, "77", "77", False, None],
        [6, "99", "99", False, None],
    ]
    done = cli_here("oeis", "A287649", "--to", 8, "--bfile")
    assert done.stdout.endswith("\n4 77\n")
    assert "a(4) is stored by us, and was not computed now. With --out it is computed again." in done.stderr


@pytest.mark.parametrize(
    ("stored", "status", "ending"), [(64, 0, "64, as stored by us too"), (65, 1, "64, but the term stored by us is 65")]
)
@pytest.mark.parametrize("default_order", [4, 6])
def test_a_stored_term_that_is_computed_again_is_compared(tmp_path, monkeypatch, default_order, stored, status, ending):
    monkeypatch.setitem(TABLE, "A287649", TABLE["A287649"]._replace(default_order=default_order))
    monkeypatch.delitem(published.SEQUENCES["A287649"].values, 6)
    monkeypatch.setitem(STORED, "A287649", {6: stored})
    out = ("--out", tmp_path) if default_order < 6 else ()
    assert cli_here("oeis", "A287649", "--to", 6, *out, status=status).stdout.splitlines()[4].endswith(ending)


def test_the_list_of_sequences():
    listed = cli_json("oeis")
    assert [each["id"] for each in listed] == sorted(TABLE) == oeis().to_arrow()["id"].to_pylist()
    assert all(each["name"] and each["default_order"] <= each["highest_order"] for each in listed)
    text = cli_here("oeis").stdout
    assert text == f"{oeis()}\n"
    assert "A287650 4n" in " ".join(text.split())


def test_the_command_prints_what_python_does():
    result = oeis("A287644", squares=True)
    assert result.terms[-1].order == TABLE["A287644"].default_order
    assert cli_here("oeis", "A287644", "--squares").stdout == f"{result}\n".replace("`to`", "--to")
    assert cli_json("oeis", "A287644") == result.to_json()


@pytest.mark.parametrize(
    ("name", "to", "text"),
    [
        ("A287649", 7, "1 0\n2 2\n3 64\n"),  # 2n
        ("A287650", 8, "1 2\n2 12288\n"),  # 4n
        ("A338620", 7, "0 1\n1 0\n2 2\n3 4\n"),  # 2n + 1
        ("A348212", 7, "1 1\n2 0\n3 15\n4 133\n"),  # 2n − 1
        ("A309283", 4, "0 1\n1 1\n2 0\n3 0\n4 2\n"),  # from order 0
    ],
)
def test_a_bfile_has_the_sequences_own_index(name, to, text):
    assert cli_here("oeis", name, "--to", to, "--bfile").stdout == text
    assert oeis(name, to=to).to_bfile() == cli_json("oeis", name, "--to", to, "--bfile")["bfile"] == text


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("A287644", lambda rows: len(naive.transversals(rows, False))),
        ("A354068", lambda rows: len(naive.transversals(rows, True))),
        ("A307164", naive.intercalates),
        ("A287695", naive.mates),
        ("A299783", lambda rows: len(naive.main_class(rows))),
    ],
)
def test_the_square_of_an_extreme_attains_it(name, measure):
    terms = cli_json("oeis", name, "--to", 7)["terms"]
    assert terms[1]["square"] is terms[2]["square"] is None
    for term in (terms[3], terms[4], terms[6]):
        rows = from_string(term["square"]).tolist()
        assert naive.is_seed(rows)
        assert rows[0] == sorted(rows[0])
        assert measure(rows) == int(term["value"])


def test_a_spectrum_has_a_seed_for_each_value():
    result = oeis("A345760", to=7, squares=True)
    spectrum = result.terms[-1].spectrum
    assert [naive.intercalates(seed.tolist()) for seed in spectrum.values()] == sorted(spectrum)
    assert len(spectrum) == result.values[-1]
    shown = result.to_json()["terms"][-1]["spectrum"]
    assert len(shown) == len(spectrum)
    assert all(f"{each['value']}  {each['square']}" in str(result) for each in shown)


@pytest.mark.parametrize(
    "typed",
    [
        "a071607",
        "71607",
        71607,
        np.int64(71607),
        " A71607\n",
        "A 071607",
        "OEIS:A071607.",
        "\u0410071607",
        "Ａ０７１６０７",
        "b071607.txt",
        "oeis.org/A071607/list",
        "https://oeis.org/A071607/b071607.txt",
        "https://oeis.org/search?q=id%3AA071607&start=10",
    ],
)
def test_variant_spellings_of_an_a_number(typed):
    assert oeis(typed, to=1).id == "A071607"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("A000045", "cannot compute A000045"),
        ("A357473", "is about autotopisms"),
        ("latin", "must be one A-number"),
        ("A2741711", "must be one A-number"),
        ("A274171,A274806", "must be one A-number"),
        ("A274171 --to 11", "--to must be an order from 1 to 10 for A274171, not 11"),
        (f"A274171 --to {10**30}", "from 1 to 10"),
        ("A274171 --to -1", "--to must be at least 0"),
        ("A287650 --to 3", "--to must be an order from 4 to"),
        ("A274171 --squares", "A274171 is a count"),
        ("A287644 --squares --bfile", "either --bfile or --squares"),
        ("A274171 --workers 0", "--workers must be"),
        ("--bfile", "--bfile needs a sequence"),
        ("--to 5", "--to needs a sequence"),
    ],
)
def test_bad_input_gets_one_line(command, words):
    assert words in refusal("oeis", *command.split())


@pytest.mark.parametrize("arguments", [{"sequence": True}, {"sequence": 274171.0}, {"to": "7"}, {"part": "0/2"}])
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        oeis(**{"sequence": "A274171"} | arguments)


@pytest.mark.parametrize(
    ("name", "folders"),
    [
        ("A305568", ["count-7", "enumerate-7-classes-with_a_mate"]),
        ("A345370", ["enumerate-7-classes-diagonal_transversals"]),
        ("A287764", ["count-7-classes"]),
        ("A287651", ["pairs-7-classes"]),
    ],
)
def test_out_stores_the_runs_past_the_default_order(tmp_path, monkeypatch, name, folders):
    unstored = oeis(name, to=7)
    monkeypatch.setitem(TABLE, name, TABLE[name]._replace(default_order=6))
    assert oeis(name, to=7, out=tmp_path, workers=1).values == unstored.values
    assert sorted(folder.name for folder in tmp_path.iterdir()) == folders
    assert all(status(folder).complete for folder in tmp_path.iterdir())


def test_oeis_in_a_config(tmp_path):
    def config(*jobs):
        (tmp_path / "jobs.toml").write_text("".join(f'[[job]]\ncommand = "oeis"\n{job}\n' for job in jobs))
        return tmp_path / "jobs.toml"

    first = "sequence = 274171\nto = 5\nbfile = true"
    assert run(config(first))[0].values == [1, 0, 0, 2, 8]
    assert cli_here("run", config(first)).stdout.startswith("1 1\n2 0\n")
    disputed = config('sequence = "A296061"\nto = 4', first)
    assert "a(2) is 48 and not 96." in cli_here("run", disputed, status=1).stdout
    assert [answer["agrees"] for answer in cli_json("run", disputed, status=1)] == [False, True]
    for second, words in {
        "": "oeis needs the key sequence",
        "sequence = 274171\nto = 11": "job 2: to must be an order",
        "sequence = 274171\nreport = true": "oeis has no report",
    }.items():
        assert words in refusal("run", config(first, second))

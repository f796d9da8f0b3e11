"""Every magic square that exists, by each method and under each condition."""

import numpy as np
import pytest

from magicseeds.core.magic.classical import CLASSICAL
from magicseeds.pipeline import InputError, loubere, magic, verify

import naive
from support import cli_here, cli_json, refusal, slow_case

BOTH = "pandiagonal and associative"
CONDITIONS = ["associative", "pandiagonal", BOTH]
ORDERS_OF = {
    **dict.fromkeys(["loubere", "siamese", "knight"], range(1, 61, 2)),
    **dict.fromkeys(["lux", "strachey"], range(6, 61, 4)),
    "complement": range(4, 61, 4),
}


def exists(order, where):
    return order % 4 != 2 and not (order == 3 and "pandiagonal" in where) and (order, where) != (4, BOTH)


def meets(square, where=""):
    rows, tests = square.tolist(), {"pandiagonal": naive.is_pandiagonal, "associative": naive.is_associative}
    return naive.is_magic(rows) and all(test(rows) for name, test in tests.items() if name in where)


@pytest.mark.parametrize("method", CLASSICAL)
def test_each_classical_method_at_every_order_to_60(method):
    for order in range(1, 61):
        if order in ORDERS_OF[method]:
            assert meets(magic(order, method=method).rows)
            assert meets(magic(order, method=method, seed=order).rows)
        else:
            with pytest.raises(InputError, match="order 2" if order == 2 else "needs"):
                magic(order, method=method)


@pytest.mark.parametrize("method", ["auto", "direct"])
@pytest.mark.parametrize("where", CONDITIONS)
def test_each_condition_at_every_order_to_60(where, method):
    for order in range(1, 61):
        if not exists(order, where):
            with pytest.raises(InputError, match=f"no magic square of order {order}.*: "):
                magic(order, where=where, method=method)
            continue
        built = [
            magic(order, where=where, method=method, seed=seed) for seed in ([None] if order == 1 else [None, 1, 2])
        ]
        assert all(meets(each.rows, where) for each in built)
        assert len({each.rows.tobytes() for each in built}) == len(built)
        assert built[0].seeds is None or all(naive.is_seed(seed) for seed in built[0].seeds.tolist())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("order", "method", "where"),
    [
        *((2001, method, "associative") for method in ("loubere", "siamese", "knight")),
        *((1998, method, None) for method in ("lux", "strachey")),
        (2000, "complement", "associative"),
        *((order, "auto", BOTH) for order in (1995, 1996, 2001)),
        (1999, "auto", "pandiagonal"),
        (2000, "auto", "pandiagonal"),
        (2000, "auto", "associative"),
    ],
)
def test_orders_near_the_limit(order, method, where):
    """Adds up the lines with NumPy, since plain Python takes seconds for each of these squares."""
    square = magic(order, method=method, where=where).rows.astype(np.int64)
    lines = [*square, *square.T]
    for board in (square, square[:, ::-1]):
        diagonals = np.array([np.roll(row, -number) for number, row in enumerate(board)]).T
        lines += list(diagonals if "pandiagonal" in (where or "") else diagonals[:1])
    assert np.array_equal(np.sort(square, axis=None), np.arange(1, order**2 + 1))
    assert {line.sum() for line in lines} == {order * (order**2 + 1) // 2}
    assert "associative" not in (where or "") or (square + square[::-1, ::-1] == order**2 + 1).all()


def test_the_named_methods_give_the_textbook_squares():
    assert magic(5, method="siamese").rows[0].tolist() == [17, 24, 1, 8, 15]
    assert magic(6, method="strachey").rows[:2].tolist() == [[35, 1, 6, 26, 19, 24], [3, 32, 7, 21, 23, 25]]
    assert np.array_equal(magic(7, method="siamese").rows, loubere(7, jump=(1, 0)).rows)
    assert np.array_equal(magic(7, method="loubere").rows, loubere(7).rows)
    knight = magic(7, method="knight", where=BOTH).rows
    assert ((np.argwhere(knight == 2) - np.argwhere(knight == 1)) % 7).tolist() == [[5, 1]]


def test_all_eight_squares_of_order_3():
    by_seed = {str(magic(3, where="associative", seed=seed).rows.tolist()) for seed in range(8)}
    assert len(by_seed) == 8
    assert set(map(str, magic(3, all=True).to_numpy().tolist())) == by_seed


@pytest.mark.parametrize("where", CONDITIONS)
@pytest.mark.parametrize("order", [2, 3, 4, 6, slow_case(8), 9, 10, 12, 16, 21, 33, 45, 100])
def test_sample_limit_and_all_agree_on_what_is_possible(order, where):
    if not exists(order, where):
        ways = [[], ["--all"], ["--sample", 3], ["--limit", 3]]
        [message] = {refusal("magic", order, "--where", where, *flags) for flags in ways}
        assert f"no magic square of order {order}" in message
        return
    size = 8 if order == 3 else 60
    for way in ({"sample": size}, {"limit": size}, {"all": True, "limit": size}):
        squares = magic(order, where=where, **way).to_numpy()
        assert len({square.tobytes() for square in squares}) == size
        assert all(meets(square, where) for square in squares[:: 1 + order // 10])


def test_a_direct_construction_gives_distinct_squares(tmp_path):
    stored = magic(8, where=BOTH, method="direct", all=True, out=tmp_path)
    squares = stored.to_numpy()
    assert len({square.tobytes() for square in squares}) == len(squares) == 2 * 24**2
    assert all(meets(square, BOTH) for square in squares)
    assert "direct construction" in stored.made_from
    assert verify(stored, recompute=1).ok


@pytest.mark.parametrize(
    ("words", "advice", "instead"),
    [
        ("9 --method knight --where pandiagonal", "leave out --method", "9 --where pandiagonal"),
        ("12 --method seeds --where pandiagonal", "leave out --method", "12 --where pandiagonal"),
        ("33 --method seeds --sample 2", "leave out --method", "33 --sample 2"),
        ("5 --method siamese --limit 2", "leave out --method", "5 --limit 2"),
        ("8 --method siamese", "--method complement", "8 --method complement"),
        ("10 --method direct", "--method lux", "10 --method lux"),
        ("30 --sample 5", "each --seed gives one", "30 --seed 5"),
        ("3 --sample 9", "only 8 magic squares", "3 --sample 8"),
        ("8 --all --where pandiagonal", "--limit", "8 --all --where pandiagonal --limit 2"),
        ("--from 12.txt --where pandiagonal", "the order 12 in place of --from", "12 --where pandiagonal"),
        (
            "--from 12.txt --where pandiagonal,associative --all",
            "the order 12",
            "12 --where pandiagonal,associative --limit 2",
        ),
    ],
)
def test_the_command_that_an_error_suggests_works(tmp_path, words, advice, instead):
    np.savetxt(tmp_path / "12.txt", magic(12, method="seeds").seeds.reshape(24, 12), "%d")
    assert advice in cli_here("magic", *words.split(), cwd=tmp_path, status=2).stderr.splitlines()[-1]
    assert cli_here("magic", *instead.split()).stdout


def test_a_condition_does_not_change_the_json_keys():
    assert cli_json("magic", 12, "--where", "pandiagonal").keys() == cli_json("magic", 12).keys()

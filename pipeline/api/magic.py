"""`magic`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from magicseeds.core.errors import InputError
from magicseeds.core.magic.classical import classical_square
from magicseeds.core.magic.pairs import are_orthogonal, magic_from, self_orthogonal_seed, why_no_pair
from magicseeds.core.properties.cover import MAX_ORDER
from magicseeds.core.squares.board import check_latin
from magicseeds.core.squares.sums import check_sums

from ..arguments import checks
from ..errors import RunError
from .loubere import MAX_WALKED_ORDER
from .mates import mates
from .sources import Source, few_squares, naming


@dataclass(frozen=True)
class MagicSquare:
    rows: np.ndarray
    method: str  # seeds, or one of the classical loubere, lux and complement
    seeds: np.ndarray | None = None  # A and B, from 0, in n·A + B + 1
    note: str | None = None  # why seeds were not used

    def to_json(self) -> dict[str, Any]:
        return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in vars(self).items()}


def _from_pair(first: np.ndarray, second: np.ndarray) -> MagicSquare:
    return MagicSquare(magic_from(first, second), "seeds", np.array([first, second], np.int64))


def _a_mate(seed: np.ndarray, progress: bool) -> np.ndarray:
    if are_orthogonal(seed, seed.T):
        return seed.T
    if len(seed) > MAX_ORDER:
        raise InputError(f"order {len(seed)} is past the limit for finding a mate, order {MAX_ORDER}: give a pair")
    [found] = mates(seed, limit=1, input_base=0, progress=progress)
    if not found.mates:
        raise InputError("the seed has no orthogonal mate, so it makes no magic square")
    return np.asarray(found.examples[0])


def _from_source(source: Source, order: int | None, input_base: int | None, progress: bool) -> MagicSquare:
    squares = few_squares(source, input_base, 2, "a third square starts here, but --from takes one seed or a pair")
    order = order or len(squares[0][1])
    for where, square in squares:
        with naming(where):
            if len(square) != order:
                raise InputError(f"the square has order {len(square)}, not {order}")
            check_latin(square, diagonals=True)
    (_, first), (where, last) = squares[0], squares[-1]
    with naming(where):
        return _from_pair(first, last if len(squares) == 2 else _a_mate(first, progress))


def _from_order(order: int, method: str) -> MagicSquare:
    if order == 2:
        raise InputError("there is no magic square of order 2: two of its numbers would have to be equal")
    if method == "loubere" and order % 2 == 0:
        raise InputError(f"order {order} is even, and the Loubère method needs an odd order")
    if method == "loubere":
        return MagicSquare(*classical_square(order))
    if method == "auto" and (note := why_no_pair(order)):
        return MagicSquare(*classical_square(order), note=note)
    seed = self_orthogonal_seed(order)
    return _from_pair(seed, seed.T)


def magic(
    order: int | None = None,
    *,
    method: str = "auto",
    source: Source | None = None,
    input_base: int | None = None,
    progress: bool = False,
) -> MagicSquare:
    """Builds a magic square of an order, or from the seed or the pair of seeds in `source`, and checks it."""
    method = checks.choice("method", method, ("auto", "seeds", "loubere"))
    order = None if order is None else checks.whole("order", order, 1, MAX_WALKED_ORDER)
    if source is not None and method == "loubere":
        raise InputError("the Loubère method takes no seeds: leave out --from or --method")
    if source is not None:
        built = _from_source(source, order, input_base, progress)
    elif order is not None:
        built = _from_order(order, method)
    else:
        raise InputError("give an order, or a seed with --from")
    if not ((sums := check_sums(built.rows)).normal and sums.magic):
        raise RunError(f"the square that the method {built.method} built is not magic")
    return built

"""The command `magic`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from magicseeds.core.magic.classical import classical_square
from magicseeds.core.magic.pairs import are_orthogonal, magic_from, self_orthogonal_seed, why_no_pair
from magicseeds.core.properties.cover import MAX_ORDER
from magicseeds.core.squares.board import check_latin
from magicseeds.core.squares.sums import check_sums

from ..arguments import checks
from ..display.answers import Answer
from ..display.tables import square_in_text
from ..errors import InputError, RunError
from .common.sources import Source, few_squares, naming
from .loubere import MAX_WALKED_ORDER
from .mates import mates

METHODS = {
    "seeds": "two orthogonal seeds, as {order}·A + B + 1",
    "loubere": "the Loubère walk",
    "lux": "Conway's LUX method",
    "complement": "complementing the diagonals of each 4×4 block",
}
_CLASSICAL_ORDERS = {"loubere": "an odd order", "lux": "an order of 6, 10, 14, …", "complement": "a multiple of 4"}


@dataclass(frozen=True, repr=False)
class MagicSquare(Answer):
    """The answer of `magic`.

    Attributes:
        rows: The square, which holds 1 to n².
        method: "seeds", or one of the classical "loubere", "lux" and "complement".
        seeds: If it is made of seeds, A and B in n·A + B + 1, with symbols from 0.
        note: Why seeds were not used, if "auto" could not use them.
    """

    rows: np.ndarray
    method: str
    seeds: np.ndarray | None = None
    note: str | None = None

    _in_repr = ("order", "method")

    @property
    def order(self) -> int:
        return len(self.rows)

    def held_squares(self, as_seeds: bool) -> np.ndarray:
        if as_seeds and self.seeds is None:
            raise InputError(f"that magic square is not made of seeds: its method is {self.method}")
        return self.seeds if as_seeds and self.seeds is not None else self.rows

    def lines(self, base: int = 0) -> Iterator[str]:
        symbols = ", with symbols from 0" if base and self.seeds is not None else ""
        yield f"Method: {METHODS[self.method].format(order=self.order)}{symbols}."
        if self.note:
            yield f"It uses no seeds: {self.note}."
        if self.seeds is not None:
            for name, seed in zip("AB", self.seeds, strict=True):
                yield f"\nSeed {name}:\n{square_in_text(seed + base)}"
        yield f"\nMagic square, checked to have the sum {self.rows.trace()} in every line:"
        yield square_in_text(self.rows)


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
    squares = few_squares(source, input_base, 2, "a third square starts here, but `source` takes one seed or a pair")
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
    if method in _CLASSICAL_ORDERS:
        built = MagicSquare(*classical_square(order))
        if built.method != method:
            parity = "odd" if order % 2 else "even"
            raise InputError(f"order {order} is {parity}, and the method {method} needs {_CLASSICAL_ORDERS[method]}")
        return built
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
    """Builds a magic square of the numbers 1 to n², and checks it.

    Args:
        order: From 1 to 2001, but not 2. With `source` it may be left out.
        method: "seeds", "loubere", "lux" or "complement". "auto" takes the first of them that serves the order.
        source: A pair of orthogonal seeds to build on, or one seed to find a mate for.
        input_base: The lowest symbol of those seeds, 0 or 1, where their symbols leave that open.
        progress: Whether to show the search for a mate on standard error.

    Returns:
        The square in `rows`, and the two `seeds` that make it, if any do.

    Example:
        >>> square = magic(5)
        >>> square.method, square.rows.sum(axis=0).tolist()
        ('seeds', [65, 65, 65, 65, 65])
    """
    method = checks.choice("method", method, ("auto", *METHODS))
    order = None if order is None else checks.whole("order", order, 1, MAX_WALKED_ORDER)
    if source is not None and method in _CLASSICAL_ORDERS:
        raise InputError(f"the method {method} takes no seeds: leave out `source` or `method`")
    if source is not None:
        built = _from_source(source, order, input_base, progress)
    elif order is not None:
        built = _from_order(order, method)
    else:
        raise InputError("give an order, or a seed with `source`")
    if not ((sums := check_sums(built.rows)).normal and sums.magic):
        raise RunError(f"the square that the method {built.method} built is not magic")
    return built

"""Builds one magic square."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import gcd
from typing import NoReturn

import numpy as np

from magicseeds.core.magic.classical import CLASSICAL, methods_for, rearranged
from magicseeds.core.magic.direct import digit_squares, direct_choices
from magicseeds.core.magic.labellings import EveryChoice, Labellings, Wanted, relabelled
from magicseeds.core.magic.many import constructed_seeds
from magicseeds.core.magic.pairs import built_pair, magic_from, why_no_linear_pair, why_no_pair
from magicseeds.core.properties.mates import MAX_ORDER
from magicseeds.core.squares.board import are_orthogonal, check_latin
from magicseeds.core.squares.sums import block_sums, check_sums, halfway_sums

from ...display.answers import Answer
from ...display.tables import format_square
from ...errors import InputError
from ...formats.columns import split_by_order
from ...formats.reading.reader import ReadSettings
from ..mates.command import mates
from ..sources import Source, full_symbols, opened, prefix_errors, read_few_squares, table_of_run

METHODS = {
    "seeds": "two orthogonal seeds, as {order}·A + B + 1",
    "direct": "the direct construction of pandiagonal and associative squares",
    **{name: method.in_words for name, method in CLASSICAL.items()},
}


@dataclass(frozen=True, repr=False)
class MagicSquare(Answer):
    """The result of `magic`.

    Attributes:
        rows: The square, which holds 1 to n².
        method: "seeds", "direct", or the name of a classical method.
        seeds: If it is made of seeds, A and B in n·A + B + 1, with symbols from 0.
        note: Why seeds were not used, if "auto" did not use them.
    """

    rows: np.ndarray
    method: str
    seeds: np.ndarray | None = None
    note: str | None = None

    _in_repr = ("order", "method")

    @property
    def order(self) -> int:
        """The number of rows."""
        return len(self.rows)

    def _kind_in_words(self) -> str:
        """Returns a phrase such as "associative magic square"."""
        sums = check_sums(self.rows)
        return f"{Wanted(sums.pandiagonal, sums.associative).in_words()} magic square".strip()

    def _is_most_perfect(self) -> bool:
        squares, pair = self.rows[None].astype(np.int64), self.order**2 + 1
        return self.order % 4 == 0 and bool(((block_sums(squares) == 2 * pair) & (halfway_sums(squares) == pair)).all())

    def to_numpy(self) -> np.ndarray:
        """Returns the square, as `rows` has it."""
        return self.rows

    def _held_squares(self, as_seeds: bool) -> np.ndarray:
        if as_seeds and self.seeds is None:
            raise InputError(f"that magic square is not made of seeds: its method is {self.method}")
        return self.seeds if as_seeds and self.seeds is not None else self.rows

    def _lines(self, base: int = 0) -> Iterator[str]:
        symbols = ", with symbols from 0" if base and self.seeds is not None else ""
        is_moved = self.method in CLASSICAL and not np.array_equal(self.rows, CLASSICAL[self.method].build(self.order))
        moved = ", with its rows and columns rearranged" if is_moved else ""
        yield f"Method: {METHODS[self.method].format(order=self.order)}{symbols}{moved}."
        if self.note:
            yield f"It uses no seeds: {self.note}."
        if self._is_most_perfect():
            yield "It is most-perfect: all its 2×2 blocks add up alike, as do any two cells n/2 apart on a diagonal."
        if self.seeds is not None:
            for name, seed in zip("AB", self.seeds, strict=True):
                yield f"\nSeed {name}:\n{format_square(seed + base)}"
        yield f"\n{self._kind_in_words().capitalize()}, checked to have the sum {self.rows.trace()} in every line:"
        yield format_square(self.rows)


def from_pair(first: np.ndarray, second: np.ndarray) -> MagicSquare:
    return MagicSquare(magic_from(first, second), "seeds", np.array([first, second], np.int64))


def find_a_mate(seed: np.ndarray, progress: bool) -> np.ndarray:
    if are_orthogonal(seed[None], seed.T)[0]:
        return seed.T
    if len(seed) > MAX_ORDER:
        raise InputError(f"order {len(seed)} is past the limit for finding a mate, order {MAX_ORDER}: give a pair")
    [found] = mates(seed, limit=1, input_base=0, progress=progress)
    if not found.mates:
        raise InputError("the seed has no orthogonal mate, so it makes no magic square")
    return np.asarray(found.examples[0])


def found_seeds(source: Source) -> Iterator[np.ndarray] | None:
    """Returns the seeds of a run of `hunt`, `graph` or `spectrum`, which are not in pairs, and None for any other."""
    table = table_of_run(source)
    if table is None or table.job.tag not in ("hunt", "graph", "spectrum"):
        return None
    if not getattr(table.job, "with_mate", True):
        raise InputError(f"the seeds of {table.folder or 'that result'} need not have a mate: search with `with_mate`")
    if table.size == 0:
        raise InputError(f"{table.folder or 'that result'} has found no seed with a mate")
    return (seed for piece in table.pieces() for _, seeds in split_by_order(piece) for seed in seeds)


def from_source(source: Source, order: int | None, reading: ReadSettings, progress: bool) -> MagicSquare:
    source = opened(source)
    if seeds := found_seeds(source):
        source, reading = next(seeds), ReadSettings(0)
    too_many = "a third square starts here, but `source` takes one seed or a pair, unless with `all` or `sample`"
    with read_few_squares(source, reading, 2, too_many) as batches:
        squares = [(batch.locations[0], full_symbols(batch, reading.base)[0]) for batch in batches]
        order = order or len(squares[0][1])
        for location, square in squares:
            with prefix_errors(location):
                if len(square) != order:
                    raise InputError(f"the square has order {len(square)}, not {order}")
                check_latin(square, diagonals=True)
        (_, first), (location, last) = squares[0], squares[-1]
        with prefix_errors(location):
            return from_pair(first, last if len(squares) == 2 else find_a_mate(first, progress))


def check_method(order: int, method: str) -> None:
    """Raises InputError if a classical method or the direct one cannot build an order."""
    others = methods_for(order)
    if method not in ("auto", "seeds", *others) and (method != "direct" or order % 4 == 2):
        remainders = CLASSICAL[method].remainders if method in CLASSICAL else (0, 1, 3)
        needed = {(0,): "a multiple of 4", (2,): "an order of 6, 10, 14, …", (1, 3): "an odd order"}
        raise InputError(
            f"order {order} is {'odd' if order % 2 else 'even'}, and the method {method} needs "
            f"{needed.get(remainders, 'an odd order or a multiple of 4')}: `method='{others[0]}'` builds it"
        )


def refuse_seeds(order: int, wanted: Wanted) -> NoReturn:
    """Says that the method "seeds" cannot do what was asked."""
    lacking = f"magicseeds cannot make a square of order {order} that is {wanted.in_words()} from seeds"
    raise InputError(f"{why_no_pair(order) or lacking}: leave out `method`")


def _special(order: int, method: str, wanted: Wanted, random_seed: int) -> MagicSquare:
    if method != "direct" and (seeds := constructed_seeds(order, wanted)):
        return from_pair(*relabelled(*seeds, random_seed))
    are_seeds = gcd(order, 6) == 1  # then the direct construction's digit squares are Latin
    if method == "seeds" and not are_seeds:
        refuse_seeds(order, wanted)
    choice, is_exchanged = divmod(random_seed, 2)
    digits = relabelled(digit_squares(order, wanted), direct_choices(order, wanted), choice)
    built = from_pair(*(digits[::-1] if is_exchanged else digits))
    return built if are_seeds else MagicSquare(built.rows, "direct")


def randomized(built: MagicSquare, random_seed: int | None) -> MagicSquare:
    """Returns a random variant: it relabels the two seeds or, if there are none, permutes rows and columns."""
    if random_seed is None:
        return built
    if built.seeds is None:
        return replace(built, rows=rearranged(built.rows, random_seed))
    return from_pair(*relabelled(built.seeds, EveryChoice(Labellings(built.order)), random_seed))


def from_order(order: int, method: str, wanted: Wanted, random_seed: int | None) -> MagicSquare:
    """Builds a square that exists, by a method that can build its order. A classical one ignores `wanted`."""
    if method == "direct" or (any(wanted) and method not in CLASSICAL):
        return _special(order, method, wanted, random_seed or 0)
    if method in CLASSICAL:
        built = MagicSquare(CLASSICAL[method].build(order), method)
    elif method == "auto" and why_no_linear_pair(order):
        method, note = methods_for(order)[0], why_no_pair(order) or "at this order, seeds need `method='seeds'`"
        built = MagicSquare(CLASSICAL[method].build(order), method, note=note)
    elif why_no_pair(order):
        refuse_seeds(order, wanted)
    else:
        built = from_pair(*built_pair(order))
    return randomized(built, random_seed)

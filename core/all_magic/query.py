"""Says which magic squares are wanted, and what a count or a listing needs of a search for them."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..magic.labellings import Wanted
from ..squares.board import lines_of
from ..squares.sums import magic_constant

MAX_ORDER = 12
MAX_LISTED_SECONDS = 1e6  # of CPU time, for a listing without a limit; it defines stored blocks, so never retune it
KINDS = {
    "associative": Wanted(associative=True),
    "pandiagonal": Wanted(pandiagonal=True),
    "ultramagic": Wanted(pandiagonal=True, associative=True),
}


def orientations(squares: np.ndarray) -> np.ndarray:
    """Returns the different rotations and reflections of each magic square in turn: 8 of them, or 1 at order 1."""
    turned = [np.rot90(side, turns, (1, 2)) for side in (squares, squares.transpose(0, 2, 1)) for turns in range(4)]
    return np.stack(turned, axis=1).reshape(-1, *squares.shape[1:]) if squares.shape[1] > 1 else squares


def orientation_count(order: int) -> int:
    return 8 if order > 1 else 1


def standard_form(order: int) -> np.ndarray:
    """Returns Frénicle's standard form, as pairs of flat cells whose numbers ascend.

    The top left corner is the least of the four, and the cell to its right is less than the one below it.
    """
    last = order * order - 1
    pairs = [(0, order - 1), (0, last + 1 - order), (0, last), (1, order)] if order > 1 else []
    return np.array(pairs, np.int64).reshape(-1, 2)


def are_normalized(squares: np.ndarray) -> np.ndarray:
    """Returns a mask of the squares that are in standard form."""
    pairs = squares.reshape(len(squares), squares.shape[1] ** 2)[:, standard_form(squares.shape[1])]
    return np.asarray((pairs[:, :, 0] < pairs[:, :, 1]).all(axis=1))


@dataclass(frozen=True)
class Query:
    """The normalized magic squares of an order and a kind or, with `given`, all that complete a partial square."""

    order: int
    kind: str | None = None
    given: tuple[int, ...] | None = None  # the numbers by rows, with 0 in an empty cell

    def wanted(self) -> Wanted:
        return KINDS[self.kind] if self.kind else Wanted()

    def start(self) -> np.ndarray:
        """Returns the flat partial square."""
        return np.array(self.given or [0] * self.order**2, np.int16)

    def ascending(self) -> np.ndarray:
        """Returns the pairs of flat cells whose numbers must ascend."""
        return standard_form(self.order)[: 0 if self.given else None]

    def lines(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns a matrix of 0 and 1 that has the flat cells of each line, and the sums that those must have.

        A broken diagonal counts as a line if the kind needs that, and so does a pair of opposite cells.
        """
        order, size = self.order, self.order**2
        lines = [cells for _, cells in lines_of(order)]
        if self.wanted().pandiagonal:
            rows = np.arange(order)
            lines += [rows * order + (shift + way * rows) % order for way in (1, -1) for shift in rows]
        if self.wanted().associative:
            lines += [np.array([cell, size - 1 - cell]) for cell in range(size // 2)]
        matrix = np.unique([np.bincount(cells, minlength=size) for cells in lines], axis=0)
        return matrix, matrix.sum(axis=1) * magic_constant(order) // order


class Size(NamedTuple):
    """The CPU time of a search, and the number of squares that it finds."""

    seconds: float
    squares: float


class Search(Protocol):
    """A search for the squares of a query. It splits into **pieces**, whose form only it knows."""

    @property
    def plan_name(self) -> str:
        """Identifies how `shards` and `blocks` split the search."""

    def shards(self) -> list[Any]:
        """Returns the pieces of a count."""

    def count(self, piece: Any, rng: Random | None = None) -> Generator[None, None, int]:
        """Counts a piece. With `rng` it counts a symmetric image, which must give the same number by another search."""

    def blocks(self, max_squares: int) -> Iterator[list[Any]]:
        """Yields the pieces of each block of a listing. A block is estimated to have at most `max_squares`."""

    def squares_in(self, piece: Any) -> Iterator[np.ndarray]:
        """Yields a piece's squares in batches, as int16 of shape (k, n, n). An empty batch is a heartbeat."""

    def rough_size(self) -> Size:
        """Estimates the whole search, quickly and alike on every machine."""

    def sample(self, random_seed: int) -> Size:
        """Estimates the whole search without bias, by timing a random part of it."""

    def warm_up(self) -> None:
        """Compiles the kernels."""

"""The moves that turn a seed into another of its main class, and the classes of diagonal fillings."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from random import Random

import numpy as np

from .board import EMPTY, branch, normalized_start, open_cells


def line_permutations(order: int) -> Iterator[list[int]]:
    """The permutations that commute with reversal. Applied to rows and columns alike, they keep both diagonals."""
    half = order // 2
    for pairs, flips in product(permutations(range(half)), product((False, True), repeat=half)):
        top = [order - 1 - i if flip else i for i, flip in zip(pairs, flips, strict=True)]
        yield top + [half] * (order % 2) + [order - 1 - i for i in reversed(top)]


@cache
def moves(order: int) -> np.ndarray:
    """A row for each move: the flat cell that each cell of the image comes from. The first is the identity."""
    lines = np.array(list(line_permutations(order)), np.uint8)
    plain = lines[:, :, None] * np.uint8(order) + lines[:, None, :]
    mirrored = np.concatenate([plain, plain[:, :, ::-1]])
    return np.concatenate([mirrored, mirrored.transpose(0, 2, 1)]).reshape(-1, order * order)


def normalize(squares: np.ndarray) -> np.ndarray:
    """Renames the symbols of each square so that its main diagonal ascends. Empty cells stay empty."""
    count, order, _ = squares.shape
    names = np.full((count, order + 1), EMPTY, np.int8)
    names[np.arange(count)[:, None], squares.diagonal(axis1=1, axis2=2)] = np.arange(order)
    return names[np.arange(count)[:, None, None], squares]


def images(square: np.ndarray) -> np.ndarray:
    """The normalized image of a square, whose diagonals are full, under each move."""
    return normalize(square.ravel()[moves(len(square))].reshape(-1, *square.shape))


def fillings(order: int) -> np.ndarray:
    """Every normalized way to fill the two diagonals, in the search order."""
    squares = normalized_start(order)[None]
    for cell in open_cells(squares[0])[: order - order % 2]:
        squares, _ = branch(squares, cell)
    return squares


def filling_keys(squares: np.ndarray) -> np.ndarray:
    """The anti-diagonal of each square as one number. The numbers ascend in the search order."""
    order = squares.shape[1]
    return squares[:, :, ::-1].diagonal(axis1=1, axis2=2) @ order ** np.arange(order)[::-1]


@cache
def filling_classes(order: int) -> tuple[np.ndarray, np.ndarray]:
    """The least filling of each class under the moves, and the size of that class."""
    squares = fillings(order)
    keys = filling_keys(squares)
    unseen = np.ones(len(squares), bool)
    least, sizes = [], []
    while unseen.any():
        least.append(int(unseen.argmax()))
        members = np.unique(filling_keys(images(squares[least[-1]])))
        unseen[np.searchsorted(keys, members)] = False
        sizes.append(len(members))
    return squares[least], np.array(sizes, np.int64)


def random_image(square: np.ndarray, chance: Random) -> np.ndarray:
    """A partial square after a random move and renaming, which keep the number of its completions."""
    order = len(square)
    names = np.array([*chance.sample(range(order), order), EMPTY], np.int8)
    return names[square.ravel()[moves(order)[chance.randrange(len(moves(order)))]]].reshape(order, order)

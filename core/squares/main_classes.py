"""Main classes: the least image of a seed under some moves, and how many of those moves give it."""

from collections.abc import Generator
from functools import cache, lru_cache
from math import factorial
from typing import NamedTuple

import numpy as np

from ..compiler.bits import at
from ..compiler.jit import helper, inline, kernel
from .board import EMPTY
from .notation import from_string, to_string
from .symmetry import images, line_permutations

_MOVES_AT_ONCE = 40_000_000


class Moves(NamedTuple):
    """In the order of `symmetry.moves`. Each takes one of four views of a seed, and permutes its lines."""

    views: np.ndarray  # bit 0 mirrors, and bit 1 transposes
    lines: np.ndarray  # [move, line of the image]: where it comes from
    names: np.ndarray  # the inverse of that, which renames a normalized view's symbols


@cache
def _all_moves(order: int) -> Moves:
    plain = np.array(list(line_permutations(order)), np.uint8)
    lines = np.tile(plain, (4, 1))
    return Moves(np.arange(4, dtype=np.uint8).repeat(len(plain)), lines, lines.argsort(axis=1).astype(np.int8))


@lru_cache(maxsize=64)
def _moves_that_fix(filling: str) -> Moves:
    square = from_string(filling)
    fixing = (images(square) == square).all(axis=(1, 2))
    return Moves(*(column[fixing] for column in _all_moves(len(square))))


@helper
def _take_views(seed: np.ndarray, views: np.ndarray, names: np.ndarray) -> None:
    n = len(seed)
    for mirrored in range(2):
        for i in range(n):
            names[seed[i, n - 1 - i if mirrored else i]] = i
        for r in range(n):
            for c in range(n):
                views[mirrored, r, c] = views[2 + mirrored, c, r] = names[at(seed[r, n - 1 - c if mirrored else c])]


@inline
def _compare(view: np.ndarray, lines: np.ndarray, names: np.ndarray, least: np.ndarray) -> int:
    for r in range(len(least)):
        for c in range(0 if r else 1, len(least)):
            symbol = names[view[lines[r], lines[c]]]
            if symbol != least[r, c]:
                return symbol - least[r, c]
    return 0


@kernel
def _find_least(
    moves: Moves, seeds: np.ndarray, only_own: bool, views: np.ndarray, least: np.ndarray, ties: np.ndarray
) -> None:
    """With `only_own`, it leaves a seed with no ties as soon as an image is less than it."""
    n = seeds.shape[1]
    for i in range(len(seeds)):
        _take_views(seeds[i], views, views[4, 0])
        best = least[i]
        for move in range(len(moves.views)):
            view, lines, names = views[moves.views[move]], moves.lines[move], moves.names[move]
            difference = _compare(view, lines, names, best) if move else -1
            ties[i] = 0 if difference < 0 else ties[i] + (difference == 0)
            if difference < 0:
                if only_own and move:
                    break
                ties[i] = 1
                for r in range(n):
                    for c in range(n):
                        best[r, c] = names[view[lines[r], lines[c]]]


def _least_images(
    seeds: np.ndarray, moves: Moves, only_own: bool
) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    seeds = np.ascontiguousarray(seeds)
    least, ties, views = np.empty_like(seeds), np.empty(len(seeds), np.int64), np.empty((5, *seeds.shape[1:]), np.uint8)
    size = _MOVES_AT_ONCE // len(moves.views)
    for batch in (slice(first, first + size) for first in range(0, len(seeds), size)):
        _find_least(moves, seeds[batch], only_own, views, least[batch], ties[batch])
        yield
    return least, ties


def move_count(order: int) -> int:
    return 4 * 2 ** (order // 2) * factorial(order // 2)


def main_classes(seeds: np.ndarray) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns the least normalized seed of each one's main class, and the normalized seeds in that class."""
    least, ties = yield from _least_images(seeds, _all_moves(seeds.shape[1]), only_own=False)
    return least, move_count(seeds.shape[1]) // ties


def representatives(seeds: np.ndarray) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Of seeds with one filling, returns those that are the least of their class with it, and their classes' sizes."""
    order = seeds.shape[1]
    on_diagonals = np.eye(order, dtype=bool) | np.eye(order, dtype=bool)[::-1]
    moves = _moves_that_fix(to_string(np.where(on_diagonals, seeds[0], EMPTY)))
    _, ties = yield from _least_images(seeds, moves, only_own=True)
    return seeds[ties > 0], move_count(order) // ties[ties > 0]

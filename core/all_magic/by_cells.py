"""The search by cells, as a `Search`. Its pieces are prefixes.

Their sizes are estimated by stochastic enumeration: a breadth-first search that keeps only a random few of each level.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from random import Random
from time import thread_time
from typing import NamedTuple

import numpy as np

from ..magic.direct import why_none_exists
from ..space import group_by_capacity
from ..stats import fill_with_fractions, new_stream
from ..steps import finish
from .cells import extensions
from .equations import Levels, levels_of
from .guide import guide_for
from .query import MAX_LISTED_SECONDS, Query, Size, orientations

# These constants define stored units, so never retune them.
_NODE_SECONDS = 1e-7
_PIECE_SECONDS = 1.0
_MAX_SHARDS, _MAX_BLOCKS, _MAX_PIECES_PER_BLOCK = 8192, 4096, 1000
_ROOT_WIDTH, _VARIANT_WIDTH, _PIECE_WIDTH = 1024, 512, 32  # the prefixes that an estimate keeps
_VARIANTS, _MIN_TUNED_SECONDS, _MAX_TUNED_SECONDS = 24, 0.5, 1e9

_TIMED_SECONDS = 0.02


class Piece(NamedTuple):
    """Some prefixes with the same number of levels."""

    level: int
    prefixes: np.ndarray


class _Tree(NamedTuple):
    """A search tree. Its nodes are the prefixes."""

    levels: Levels
    guide: np.ndarray

    def root(self) -> Piece:
        return Piece(0, self.levels.square[None])

    def children(self, piece: Piece) -> Piece:
        return Piece(piece.level + 1, np.vstack([*extensions(*self, piece.prefixes, piece.level, piece.level + 1)]))

    def leaves(self, piece: Piece) -> Iterator[np.ndarray]:
        return extensions(*self, piece.prefixes, piece.level, self.levels.depth)

    def count_leaves(self, piece: Piece) -> Generator[None, None, int]:
        total = 0
        for squares in self.leaves(piece):
            total += len(squares)
            yield None
        return total

    def sampled_levels(self, piece: Piece, width: int, random_seed: int) -> Iterator[tuple[float, Piece]]:
        """Yields an unbiased estimate of the nodes at each level from the piece's own, and a random few of them."""
        stream, weight, offset = new_stream(random_seed), 1.0, np.empty(1)
        while True:
            if (size := len(piece.prefixes)) > width:
                fill_with_fractions(stream, offset)
                kept = (np.arange(width) * size + int(offset[0] * size)) // width
                weight, piece = weight * size / width, Piece(piece.level, piece.prefixes[kept])
            yield weight * len(piece.prefixes), piece
            if piece.level == self.levels.depth or size == 0:
                return
            piece = self.children(piece)

    def rough_size(self, piece: Piece, width: int, max_seconds: float = inf) -> Size:
        """Estimates a piece. It stops once the time is past `max_seconds`, and the number of squares is then wrong."""
        seconds = nodes = 0.0
        for nodes, _ in self.sampled_levels(piece, width, random_seed=0):
            if (seconds := seconds + nodes * _NODE_SECONDS) > max_seconds:
                break
        return Size(seconds, nodes)

    def rough_seconds(self) -> float:
        return self.rough_size(self.root(), _VARIANT_WIDTH, _MAX_TUNED_SECONDS).seconds

    def small_pieces(self, piece: Piece, capacity: Size) -> Iterator[tuple[Piece, float]]:
        """Splits a piece into those that fit a capacity, and yields each with the fraction of it that it takes."""
        size = self.rough_size(piece, _PIECE_WIDTH, capacity.seconds)
        load = max(size.seconds / capacity.seconds, size.squares / capacity.squares, 1 / _MAX_PIECES_PER_BLOCK)
        if load <= 1:
            yield piece, load
            return
        level, prefixes = self.children(piece)
        for prefix in prefixes:
            yield from self.small_pieces(Piece(level, prefix[None]), capacity)


@lru_cache(maxsize=8)
def _tree_of(query: Query) -> _Tree | None:
    """Returns the tree to search, or None if it needs no search to see that there is no such square.

    The sequence of the cells changes a tree's size severalfold, so a long search takes the smallest of several.
    """
    if why_none_exists(query.order, query.wanted()):
        return None
    problem = (query.start(), *query.lines(), query.ascending())
    if not (levels := levels_of(*problem)):
        return None
    tree = _Tree(levels, guide_for(query, levels.depth))
    if not _MIN_TUNED_SECONDS < tree.rough_seconds() < _MAX_TUNED_SECONDS:
        return tree
    variants = filter(None, (levels_of(*problem, variant) for variant in range(_VARIANTS)))
    return min((_Tree(each, tree.guide) for each in variants), key=_Tree.rough_seconds)


@dataclass(frozen=True)
class CellSearch:
    """It takes any query."""

    query: Query

    plan_name = "guided-cells-1"

    def _tree(self) -> _Tree:
        tree = _tree_of(self.query)
        assert tree, "without a tree there are no pieces"
        return tree

    def shards(self) -> list[Piece]:
        if not (tree := _tree_of(self.query)):
            return []
        piece, wanted = tree.root(), min(1 + int(self.rough_size().seconds / _PIECE_SECONDS), _MAX_SHARDS)
        while 0 < len(piece.prefixes) < wanted and piece.level < tree.levels.depth:
            piece = tree.children(piece)
        return [Piece(piece.level, piece.prefixes[shard::wanted]) for shard in range(min(wanted, len(piece.prefixes)))]

    def count(self, piece: Piece, rng: Random | None = None) -> Generator[None, None, int]:
        tree, order = self._tree(), self.query.order
        if rng is None:
            return (yield from tree.count_leaves(piece))
        squares, total = piece.prefixes.copy(), 0
        squares[:, tree.levels.cells[tree.levels.starts[piece.level] :]] = 0
        for square in squares:
            sources = rng.choice(list(orientations(np.arange(order * order).reshape(1, order, order)))).ravel()
            if levels := levels_of(square[sources], *self.query.lines(), sources.argsort()[self.query.ascending()]):
                image = _Tree(levels, tree.guide[sources])
                total += yield from image.count_leaves(image.root())
        return total

    def blocks(self, max_squares: int) -> Iterator[list[Piece]]:
        tree, seconds = _tree_of(self.query), self.rough_size().seconds
        capacity = Size(max(_PIECE_SECONDS, seconds / _MAX_BLOCKS if seconds <= MAX_LISTED_SECONDS else 0), max_squares)
        return group_by_capacity(tree.small_pieces(tree.root(), capacity) if tree else [], 1)

    def squares_in(self, piece: Piece) -> Iterator[np.ndarray]:
        return (squares.reshape(-1, self.query.order, self.query.order) for squares in self._tree().leaves(piece))

    @lru_cache(maxsize=8)  # noqa: B019  # a search is a small value
    def rough_size(self) -> Size:
        tree = _tree_of(self.query)
        return tree.rough_size(tree.root(), _ROOT_WIDTH) if tree else Size(0, 0)

    def sample(self, random_seed: int) -> Size:
        """The time is that of the subtrees of one level: the highest at which a sample of them is quick to search."""
        if not (tree := _tree_of(self.query)):
            return Size(0, 0)
        sampled, below = [*tree.sampled_levels(tree.root(), _ROOT_WIDTH, random_seed)], 0.0
        timed = len(sampled) - 1
        for level, (nodes, piece) in reversed([*enumerate(sampled)]):
            below += nodes * _NODE_SECONDS
            timed = level if below * len(piece.prefixes) <= nodes * _TIMED_SECONDS else timed
        (nodes, piece), began = sampled[timed], thread_time()
        finish(tree.count_leaves(piece))
        seconds = (thread_time() - began) * nodes / max(len(piece.prefixes), 1)
        return Size(seconds + _NODE_SECONDS * sum(above for above, _ in sampled[:timed]), sampled[-1][0])

    def warm_up(self) -> None:
        finish((small := CellSearch(Query(3))).count(small.shards()[0]))
        fill_with_fractions(new_stream(0), np.empty(1))

"""The search space of one kind of seed, and the main classes of such seeds.

The search runs from each of a few **starts**, which are partial squares. It splits a start's search into pieces as
`partitions.sizes` describes.

A main class counts if any of its seeds is of the kind, since not every move preserves every kind.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, permutations
from math import ceil, factorial, gcd, inf
from random import Random
from typing import NamedTuple

import numpy as np

from ..partitions.options import Lists, Rule, as_seeds, columns_of, least_of_orbits, moved_options
from ..partitions.search import all_partitions
from ..partitions.sizes import SharePath, Size, lists_of_piece, pieces, rough_size
from ..space import BlockLimits, group_by_capacity
from ..squares.board import EMPTY, empty_square, may_be_renamings, normalized_start
from ..squares.fillings import (
    anti_diagonal_images,
    anti_diagonals,
    each_filling_class,
    filling_keys,
    fillings,
    stabilizer_mask,
)
from ..squares.main_classes import main_classes, move_count, representatives
from ..squares.notation import parse_unchecked
from ..squares.symmetry import EVERY_VIEW, moves, normalize, renamed, sorted_squares
from ..stats import shuffled
from ..steps import finish
from .lists import kind_rule, option_lists
from .table import KINDS, Kind, mirror, transpose

# These define the blocks of stored runs, so never retune them.
CHOICES_PER_SHARD = 100_000_000  # about a second
_CHOICES_WITH_ROW_LIMIT = 10_000_000  # in a piece of a listing with a row limit, so that the first rows come soon
_MAX_SORTED = 200_000  # seeds in a piece, roughly
_SAMPLED_STARTS = 6

MAX_CHOICES = 10**15  # in a search: some years of CPU time
_SEED_SECONDS = 1e-6  # to build and sort a seed that the search finds
_BATCH_IMAGES = 100_000
_BATCH_SEEDS = 50_000


SearchPiece = tuple[int, SharePath]  # the index of a start, and the path to the piece


class Start(NamedTuple):
    """A partial square from which a search starts."""

    square: np.ndarray  # a filling, or only the main diagonal
    fillings: int  # the size of its class of fillings


def _symbol_of(option: np.ndarray, order: int) -> int:
    """An option's symbol is the row of its cell in the main diagonal."""
    return int((columns_of(option, order) == np.arange(order)).argmax())


@dataclass(frozen=True)
class KindSpace:
    """The seeds of one kind. The search finds normalized seeds, and a listing adds their images and labellings.

    `name` is the kind's key in KINDS, and the other fields are those of `SearchSpace`.
    """

    order: int
    name: str
    given: str | None = None
    all_labellings: bool = False
    use_symmetry: bool = True

    plan_name = "pieces-of-options-1"

    @property
    def kind(self) -> Kind:
        return KINDS[self.name]

    @lru_cache(maxsize=8)  # noqa: B019  # a space is a small value
    def rule(self) -> Rule:
        return kind_rule(self.kind, self.order)

    def _given(self) -> np.ndarray:
        return parse_unchecked(self.given) if self.given else empty_square(self.order)

    def _free_symbols(self) -> np.ndarray:
        return np.setdiff1d(np.arange(self.order), self._given())

    def labellings(self) -> int:
        """Returns the number of labellings that each normalized seed represents."""
        return factorial(len(self._free_symbols())) if self.given or self.all_labellings else 1

    def _has_classes_of_fillings(self) -> bool:
        return self.use_symmetry and self.given is None and not self.kind.toroidal

    def _each_start(self) -> Iterator[Start]:
        kind, given = self.kind, self._given()
        if self._has_classes_of_fillings():
            return (Start(*found) for found in each_filling_class(self.order, kind.may_hold, views=kind.views))
        if kind.renamings:  # the filling says which symbols a reflection exchanges
            found = fillings(self.order, kind.may_hold, lambda squares: may_be_renamings(squares, given))
            return (Start(square, 1) for square in found)
        return iter([Start(normalized_start(self.order), 1)])

    @lru_cache(maxsize=8)  # noqa: B019
    def starts(self) -> list[Start]:
        return list(self._each_start())

    def weight(self, start: int) -> int:
        """Returns the number of seeds that each seed found from this start represents."""
        return self.starts()[start].fillings * self.labellings()

    @lru_cache(maxsize=4)  # noqa: B019
    def lists(self, start: int) -> Lists:
        return option_lists(self.kind, self.starts()[start].square, self._given())

    @lru_cache(maxsize=8)  # noqa: B019
    def rough_size(self) -> Size:
        """Estimates the whole search from a few of its starts. Stored runs depend on this."""
        count = len(self.starts())
        chosen = sorted({count * k // _SAMPLED_STARTS for k in range(_SAMPLED_STARTS)}) if count else []
        sizes = [rough_size(self.rule(), self.lists(start)) for start in chosen]
        return Size(*(count * sum(size[field] for size in sizes) / max(len(chosen), 1) for field in range(2)))

    @lru_cache(maxsize=20)  # noqa: B019  # enough for the starts of order 9
    def searches(self, start: int) -> list[tuple[int, Lists]]:
        """Returns (weight, lists) pairs, whose weighted counts add up to the count of a start.

        The moves that fix a filling and one of its symbols divide that symbol's options into orbits, and one option of
        each orbit is enough. There is one search for each size of orbit. Stored runs depend on this.
        """
        square, lists = self.starts()[start].square, self.lists(start)
        if not self._has_classes_of_fillings() or min(map(len, lists)) == 0:
            return [(1, lists)]
        stabilizer = moves(self.order, self.kind.views)[stabilizer_mask(anti_diagonals(square), self.kind.views)]
        cells = [square.ravel() == _symbol_of(options[0], self.order) for options in lists]
        groups = [stabilizer[(own[stabilizer] == own).all(axis=1)] for own in cells]
        index = int(np.argmax([len(group) for group in groups]))
        least, sizes = least_of_orbits(lists[index], groups[index].reshape(-1, self.order, self.order))
        return [
            (size, [*lists[:index], least[sizes == size], *lists[index + 1 :]]) for size in np.unique(sizes).tolist()
        ]

    def random_image(self, lists: Lists, rng: Random) -> Lists:
        """Applies a random move that preserves the kind, and so preserves the count of the search."""
        order = self.order
        if self.kind.toroidal:
            lines = np.roll(range(order), rng.randrange(order))[:: rng.choice((1, -1))]
            cells = lines[:, None] * order + lines
            move = rng.choice((cells, cells.T))
        else:
            every = moves(order, self.kind.views)
            move = every[rng.randrange(len(every))].reshape(order, order)
        return [np.sort(moved_options(options, move)) for options in lists]

    def blocks(self, limits: BlockLimits, classes: bool) -> Iterator[list[SearchPiece]]:
        """The starts are shuffled, since the first ones are the most symmetric, and often have no seeds."""
        sized = (
            ((start, path), load)
            for start in shuffled(np.arange(len(self.starts())), len(self.starts())).tolist()
            for path, load in pieces(self.rule(), self.lists(start), self._max_piece(start, limits, classes))
        )
        return group_by_capacity(sized, capacity=1)

    def _max_piece(self, start: int, limits: BlockLimits, classes: bool) -> Size:
        """Returns the largest size that a piece of one start's search may have. Stored runs depend on this."""
        if classes and self.kind.toroidal:  # those classes are found among all the seeds at once
            return Size(inf, inf)
        total = Size(0, 0) if limits.row_limit else self.rough_size()
        rows = min(limits.max_rows, max(limits.affordable_rows, limits.min_rows))
        seeds = max(rows / (1 if classes else self.weight(start)), total.partitions / limits.max_blocks, 1)
        choices = (
            _CHOICES_WITH_ROW_LIMIT if limits.row_limit else max(CHOICES_PER_SHARD, total.choices / limits.max_blocks)
        )
        return Size(choices, min(seeds, _MAX_SORTED))

    def seeds_in(self, block: list[SearchPiece]) -> Iterator[np.ndarray | None]:
        for start, path in block:
            seeds = yield from self.seeds_of(lists_of_piece(self.rule(), self.lists(start), path))
            yield from self._expanded(start, seeds)

    def classes_in(self, block: list[SearchPiece]) -> Iterator[tuple[np.ndarray, np.ndarray] | None]:
        for start, path in block:
            if len(seeds := (yield from self.seeds_of(lists_of_piece(self.rule(), self.lists(start), path)))):
                yield (yield from kind_representatives(self.kind, seeds))

    def rough_rows(self, classes: bool) -> int:
        weights = [self.weight(start) for start in range(len(self.starts()))]
        seeds = self.rough_size().partitions * sum(weights) / max(len(weights), 1)
        return ceil(seeds / (move_count(self.order) if classes else 1))

    def rough_seconds(self, classes: bool) -> float:
        choices, partitions = self.rough_size()
        return choices / CHOICES_PER_SHARD + (partitions if classes else self.rough_rows(classes)) * _SEED_SECONDS

    def _lower_bounds(self) -> Iterator[Size]:
        """Yields the size of the first start's search, which is quick to find, and then the whole size."""
        for start in islice(self._each_start(), 1):
            yield rough_size(self.rule(), option_lists(self.kind, start.square, self._given()))
        yield self.rough_size()

    def why_infeasible(self, max_blocks: int) -> str | None:
        for size in self._lower_bounds():
            if size.partitions > max_blocks * _MAX_SORTED:
                return f"order {self.order} has too many {self.name} seeds to list"
            if size.choices > MAX_CHOICES:
                return f"the search for the {self.name} seeds of order {self.order} would take years of CPU time"
        return None

    def warm_up(self, classes: bool) -> None:
        small = KindSpace(4, "self_orthogonal")
        small.rough_size()
        finish(kind_representatives(small.kind, finish(small.seeds_of(small.lists(0)))))

    def seeds_of(self, lists: Lists) -> Generator[None, None, np.ndarray]:
        """Returns the normalized seeds that a small search finds, sorted."""
        return sorted_squares(as_seeds(self.rule(), (yield from all_partitions(self.rule(), lists))))

    def _expanded(self, start: int, seeds: np.ndarray) -> Iterator[np.ndarray]:
        """Yields, in batches, all the seeds that these seeds of one start represent."""
        for images in self._images(self.starts()[start], seeds):
            yield from self._labelled(images) if self.given or self.all_labellings else [images]

    def _images(self, start: Start, seeds: np.ndarray) -> Iterator[np.ndarray]:
        """Yields the seeds' images under one move to each filling of the start's class."""
        chosen = np.arange(self.order**2)[None]
        if start.fillings > 1 and len(seeds):
            keys = filling_keys(anti_diagonal_images(anti_diagonals(start.square), self.kind.views))
            chosen = moves(self.order, self.kind.views)[np.unique(keys, return_index=True)[1]]
        size = max(_BATCH_SEEDS // len(chosen), 1)
        for first in range(0, len(seeds), size):
            flat = seeds[first : first + size].reshape(-1, self.order**2)
            yield normalize(flat[:, chosen].reshape(-1, self.order, self.order))

    def _labelled(self, seeds: np.ndarray) -> Iterator[np.ndarray]:
        """Renames each seed's symbols to match the given square, and the remaining symbols in every way."""
        given, free, order = self._given(), self._free_symbols(), self.order
        names = np.full((len(seeds), order), EMPTY, np.int8)
        names[np.arange(len(seeds))[:, None], seeds[:, given != EMPTY]] = given[given != EMPTY]
        names[names == EMPTY] = np.tile(free, len(seeds))
        named = renamed(seeds, names)
        size = max(_BATCH_SEEDS // self.labellings(), 1)
        for first in range(0, len(seeds), size):
            labellings = permutations(free.tolist())
            while chosen := list(islice(labellings, _BATCH_SEEDS)):
                renamings = np.tile(np.arange(order, dtype=np.int8), (len(chosen), 1))
                renamings[:, free] = chosen
                yield renamings[:, named[first : first + size]].swapaxes(0, 1).reshape(-1, order, order)


def kind_representatives(kind: Kind, seeds: np.ndarray) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns the seeds that represent their main classes, and how many seeds of the kind each class has.

    For a kind on a torus, `seeds` must be all the seeds of the kind, sorted. Otherwise they must share one filling, the
    smallest of its class under the moves that preserve the kind.
    """
    if kind.toroidal:
        canonical, _ = yield from main_classes(seeds)
        _, firsts, sizes = np.unique(canonical, axis=0, return_index=True, return_counts=True)
        return seeds[np.sort(firsts)], sizes[firsts.argsort()]
    if kind.is_class_invariant:
        return (yield from representatives(seeds))
    in_every_view = kind.holds(mirror(seeds)) & kind.holds(transpose(seeds))
    keys = filling_keys(anti_diagonal_images(anti_diagonals(seeds[0])))
    found = [(yield from representatives(seeds[~in_every_view], kind.views))]
    if keys[0] == keys.min():  # otherwise a smaller filling has these classes
        found.append((yield from representatives(seeds[in_every_view])))
    kept, sizes = zip(*found, strict=True)
    return np.concatenate(kept), np.concatenate(sizes)


def views_of_class(seeds: np.ndarray, names: list[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yields a subset of each seed's main class that has the same proportion of each named kind as the whole class.

    Each batch is the indices of k seeds, and their normalized images, of shape (k, images, n, n). A seed's first image
    is the seed itself.
    """
    count, order, _ = seeds.shape
    chosen = moves(order)
    if not (any(KINDS[name].toroidal for name in names) and gcd(order, 6) == 1):  # no other order has such seeds
        chosen = chosen[:: len(chosen) // len(EVERY_VIEW)]
    size = max(_BATCH_IMAGES // len(chosen), 1)
    for indices in np.split(np.arange(count), range(size, count, size)):
        images = seeds[indices].reshape(len(indices), -1)[:, chosen].reshape(-1, order, order)
        yield indices, normalize(images).reshape(len(indices), -1, order, order)

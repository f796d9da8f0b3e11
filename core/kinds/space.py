"""The seeds of one kind that a count or a listing is about, and how to search for them."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, permutations
from math import factorial
from random import Random
from typing import NamedTuple

import numpy as np

from ..partitions.options import Lists, Rule, as_seeds, columns_of, list_to_deal, moved_options
from ..partitions.search import all_partitions
from ..partitions.sizes import Size, rough_size
from ..squares.board import EMPTY, empty_square, normalized_start
from ..squares.fillings import anti_diagonal_images, anti_diagonals, each_filling_class, filling_keys, fillings
from ..squares.notation import search_square
from ..squares.overlays import may_be_renamings
from ..squares.symmetry import MIRRORED, in_sequence, moves, normalize
from .lists import option_lists
from .table import KINDS, Kind

_STARTS_SIZED = 6
_ROWS_AT_ONCE = 50_000


class Start(NamedTuple):
    square: np.ndarray  # a filling, or only the main diagonal
    fillings: int  # that it stands for, by symmetry


@dataclass(frozen=True)
class KindSpace:
    """The search finds normalized seeds. Each stands for its images and its labellings, which a listing spells out."""

    order: int
    name: str
    given: str | None = None
    all_labellings: bool = False
    use_symmetry: bool = True

    @property
    def kind(self) -> Kind:
        return KINDS[self.name]

    def rule(self) -> Rule:
        return self.kind.rule(self.order)

    def _given(self) -> np.ndarray:
        return search_square(self.given) if self.given else empty_square(self.order)

    def _free_symbols(self) -> np.ndarray:
        return np.setdiff1d(np.arange(self.order), self._given())

    def labellings(self) -> int:
        return factorial(len(self._free_symbols())) if self.given or self.all_labellings else 1

    @lru_cache(maxsize=8)  # noqa: B019  # a space is a small value
    def starts(self) -> list[Start]:
        kind, given = self.kind, self._given()
        if self.use_symmetry and self.given is None and not kind.on_a_torus:
            return [Start(*found) for found in each_filling_class(self.order, kind.may_hold, views=kind.views)]
        if kind.renamings:  # the filling says which symbols a reflection exchanges
            found = fillings(self.order, kind.may_hold, lambda squares: may_be_renamings(squares, given))
            return [Start(square, 1) for square in found]
        return [Start(normalized_start(self.order), 1)]

    def weight(self, start: int) -> int:
        return self.starts()[start].fillings * self.labellings()

    @lru_cache(maxsize=4)  # noqa: B019
    def lists(self, start: int) -> Lists:
        return option_lists(self.kind, self.starts()[start].square, self._given())

    @lru_cache(maxsize=8)  # noqa: B019
    def rough_size(self) -> Size:
        """Judges the whole search by a few of its starts. Stored runs rest on this."""
        count = len(self.starts())
        some = sorted({count * k // _STARTS_SIZED for k in range(_STARTS_SIZED)}) if count else []
        sizes = [rough_size(self.rule(), self.lists(start)) for start in some]
        return Size(*(count * sum(size[field] for size in sizes) / max(len(some), 1) for field in range(2)))

    def _random_move(self, square: np.ndarray, rng: Random) -> np.ndarray:
        """Picks a move that keeps the kind, as a square of the flat cells that its cells come from."""
        order = self.order
        if self.kind.on_a_torus:
            lines = np.roll(range(order), rng.randrange(order))[:: rng.choice((1, -1))]
            cells = lines[:, None] * order + lines
            return rng.choice((cells, cells.T))
        is_filling = EMPTY not in anti_diagonals(square)
        usable = moves(order, tuple(view for view in self.kind.views if is_filling or not view & MIRRORED))
        return usable[rng.randrange(len(usable))].astype(np.int64).reshape(order, order)

    def image_of_share(self, start: int, share: int, shares: int, rng: Random) -> Lists:
        """Lists anew the options of a random image of one share of a start. They have as many partitions."""
        square, lists, order = self.starts()[start].square, self.lists(start), self.order
        hand = lists[list_to_deal(lists, shares)][share::shares]
        if len(hand) == 0:
            return [hand]
        move = self._random_move(square, rng)
        hand = moved_options(hand, move.argsort(axis=None).reshape(order, order))
        symbol = int((columns_of(hand[0], order) == np.arange(order)).argmax())
        image = normalize(square.ravel()[move][None])[0]
        first, *others = option_lists(self.kind, image, self._given().ravel()[move], symbol)
        return [first[np.isin(first, hand)], *others]

    def seeds_of(self, lists: Lists) -> Generator[None, None, np.ndarray]:
        """Returns the normalized seeds that a small search finds, sorted."""
        return in_sequence(as_seeds(self.rule(), (yield from all_partitions(self.rule(), lists))))

    def spelled_out(self, start: int, seeds: np.ndarray) -> Iterator[np.ndarray]:
        """Yields, in batches, all that some seeds of one start stand for."""
        for images in self._images(self.starts()[start], seeds):
            yield from self._labelled(images) if self.given or self.all_labellings else [images]

    def _images(self, start: Start, seeds: np.ndarray) -> Iterator[np.ndarray]:
        """Takes one move to each filling of the start's class."""
        chosen = np.arange(self.order**2)[None]
        if start.fillings > 1 and len(seeds):
            keys = filling_keys(anti_diagonal_images(anti_diagonals(start.square), self.kind.views))
            chosen = moves(self.order, self.kind.views)[np.unique(keys, return_index=True)[1]]
        size = max(_ROWS_AT_ONCE // len(chosen), 1)
        for first in range(0, len(seeds), size):
            flat = seeds[first : first + size].reshape(-1, self.order**2)
            yield normalize(flat[:, chosen].reshape(-1, self.order, self.order))

    def _labelled(self, seeds: np.ndarray) -> Iterator[np.ndarray]:
        """Names each seed's symbols as the given square does, and the others in every way."""
        given, free, order = self._given(), self._free_symbols(), self.order
        names = np.full((len(seeds), order), EMPTY, np.int8)
        names[np.arange(len(seeds))[:, None], seeds[:, given != EMPTY]] = given[given != EMPTY]
        names[names == EMPTY] = np.tile(free, len(seeds))
        named = names[np.arange(len(seeds))[:, None, None], seeds]
        size = max(_ROWS_AT_ONCE // self.labellings(), 1)
        for first in range(0, len(seeds), size):
            ways = permutations(free.tolist())
            while some := list(islice(ways, _ROWS_AT_ONCE)):
                renamings = np.tile(np.arange(order, dtype=np.int8), (len(some), 1))
                renamings[:, free] = some
                yield renamings[:, named[first : first + size]].swapaxes(0, 1).reshape(-1, order, order)

"""Counts shards within a budget of memory, with buffers of its own. How it cuts a shard up never changes the result."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from ..steps import Steps, as_part
from .board import Board
from .buffers import Buffer
from .cuts import BandIndex, band_index
from .dense import PANEL, Dense, TooNarrow
from .links import Linker, middles_of
from .products import Half, NarrowProducts, WideProducts
from .terms import TermLister, Terms

MIB = 2**20
SECOND_TABLE_BYTES, FIRST_TABLE_BYTES, COMPLETION_BYTES = 768 * MIB, 384 * MIB, 1024 * MIB
# Splits that go together share their links. But in a large shard fewer at once stay in the caches better.
MIN_SPLITS, MAX_SPLITS = 6, 20

Products = NarrowProducts | WideProducts


class Side(NamedTuple):
    """Some or all of the lower bands that have one set of sums."""

    sums: int
    bands: np.ndarray


class Shard(NamedTuple):
    """A shard's first side and splits. A part of a shard has only some of their bands or splits."""

    first: Side
    splits: np.ndarray

    def size(self) -> int:
        """Tells roughly how much work it is for each band of the second side."""
        return len(self.first.bands) * len(self.splits)


def whole_shard(board: Board, second_sums: int, middle: int) -> Shard:
    sums = board.first_sums(second_sums, middle)
    return Shard(Side(sums, board.bands(sums)), board.splits(middle))


def _even_cuts(size: int, most: int) -> Iterator[slice]:
    """Cuts a range into as few pieces of at most `most` as will do, of about equal sizes, between panels."""
    panels = -(-size // PANEL)
    pieces = -(-panels // max(most // PANEL, 1))
    for piece in range(pieces):
        yield slice(panels * piece // pieces * PANEL, min(panels * (piece + 1) // pieces * PANEL, size))


def turns_of(splits: np.ndarray, most: int) -> list[np.ndarray]:
    """Parts the splits by the row that has one column, again and again. That parts the fewest that share a link."""
    if len(splits) <= most:
        return [splits]
    differing = int(np.bitwise_or.reduce(splits[:, 0] ^ splits[0, 0]))
    has_column = (splits[:, 0] & differing & -differing) != 0
    return turns_of(splits[has_column], most) + turns_of(splits[~has_column], most)


class _Tables(NamedTuple):
    bands: np.ndarray
    dense: Dense


class ShardCounter:
    """Each thread needs its own."""

    def __init__(self, order: int) -> None:
        self.order = order
        self._narrow = NarrowProducts(order)
        self._first_home, self._second_home = Buffer(), Buffer()
        self._first_lister, self._second_lister = TermLister(), TermLister()
        self._first_linker, self._second_linker = Linker(), Linker()
        self._tabulated: tuple[tuple[Products, Board, bytes], _Tables] | None = None
        self._listed: tuple[tuple[Board, bytes], Terms] | None = None

    def count(self, board: Board, second: Side, shards: list[Shard]) -> Steps[list[np.ndarray]]:
        """Returns the matrix of each of some shards that share their second side, and so its tables."""
        matrices = yield from self._count(self._narrow, board, second, shards)
        failed = [place for place, matrix in enumerate(matrices) if matrix is None]
        if failed:
            again = yield from self._count(WideProducts(self.order), board, second, [shards[place] for place in failed])
            for place, matrix in zip(failed, again, strict=True):
                matrices[place] = matrix
        return [np.asarray(matrix) for matrix in matrices]

    def _count(
        self, products: Products, board: Board, second: Side, shards: list[Shard]
    ) -> Steps[list[np.ndarray | None]]:
        """A shard whose numbers do not fit gets None."""
        zero = np.zeros((len(board.derangements),) * 2, object)
        matrices: list[np.ndarray | None] = [zero] * len(shards)
        done, size = 0.0, len(second.bands) * sum(shard.size() for shard in shards)
        for bands, index in self._strips(products, board, second, SECOND_TABLE_BYTES):
            try:
                tables = yield from self._second_tables(products, board, bands, index)
            except TooNarrow:
                return [None] * len(shards)
            for place, shard in enumerate(shards):
                share = len(bands) * shard.size() / size
                try:
                    if matrices[place] is not None:
                        matrix = yield from as_part(self._with_strip(products, board, tables, shard), done, share)
                        matrices[place] = matrices[place] + matrix
                except TooNarrow:
                    matrices[place] = None
                done += share
        return matrices

    def _strips(self, products: Products, board: Board, side: Side, room: int) -> list[tuple[np.ndarray, BandIndex]]:
        """Cuts a side into strips of bands whose dense tables fit the room."""
        index = band_index(board.digits(side.sums), is_marked=board.pattern > 1)
        most = 8 * room // (index.shared.slots * products.entry_bits)
        return [(side.bands[strip], index) for strip in _even_cuts(len(side.bands), most)]

    def _second_tables(
        self, products: Products, board: Board, bands: np.ndarray, index: BandIndex
    ) -> Generator[None, None, _Tables]:
        key = (products, board, bands.tobytes())
        if self._tabulated is None or self._tabulated[0] != key:
            self._tabulated = None
            self._tabulated = (
                key,
                _Tables(bands, (yield from products.tabulate(board, bands, index, self._second_home))),
            )
        return self._tabulated[1]

    def _second_terms(self, board: Board, bands: np.ndarray) -> Terms:
        """Most shards of a side take its bands whole, and so can share their terms."""
        key = (board, bands.tobytes())
        if self._listed is None or self._listed[0] != key:
            self._listed = None
            self._listed = (key, self._second_lister.list_terms(board, bands))
        return self._listed[1]

    def _with_strip(self, products: Products, board: Board, second: _Tables, shard: Shard) -> Steps[np.ndarray]:
        total, done = np.zeros((len(board.derangements),) * 2, object), 0
        for bands, index in self._strips(products, board, shard.first, FIRST_TABLE_BYTES):
            first = _Tables(bands, (yield from products.tabulate(board, bands, index, self._first_home)))
            terms = self._first_lister.list_terms(board, bands)
            split_bytes = len(bands) * len(second.bands) * len(board.derangements) * products.completion_bytes
            most = min(max(COMPLETION_BYTES // (2 * split_bytes), MIN_SPLITS), MAX_SPLITS)
            for splits in turns_of(shard.splits, most):
                total += yield from self._with_splits(products, board, second, first, terms, splits)
                done += len(bands) * len(splits)
                yield done / shard.size()
        return total

    def _with_splits(
        self, products: Products, board: Board, second: _Tables, first: _Tables, terms: Terms, splits: np.ndarray
    ) -> Generator[None, None, np.ndarray]:
        """The second half's completions are held, for as large a slice of the second side as there is room for."""
        middles, turned_middles = middles_of(board, splits), middles_of(board, board.opposite(splits[:, ::-1]))
        links = self._first_linker.link(board, terms, turned_middles, second.dense.top, second.dense.carries)
        yield
        band_bytes = (len(first.bands) + PANEL) * len(splits) * len(board.derangements) * products.completion_bytes
        total = np.zeros((len(board.derangements),) * 2, object)
        for part in _even_cuts(len(second.bands), COMPLETION_BYTES // band_bytes):
            uppers = self._second_terms(board, second.bands[part])
            yield
            own_links = self._second_linker.link(board, uppers, middles, first.dense.top, first.dense.carries)
            first_half = Half(uppers, own_links, first.dense, 0, len(first.bands))
            second_half = Half(terms, links, second.dense, part.start, uppers.bands)
            total += (yield from products.matrix(second_half, first_half)).T.astype(object)
        return total

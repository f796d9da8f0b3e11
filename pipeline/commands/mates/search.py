"""Drives the search for one square's mates, for `mates` with or without a folder, and for `pairs`."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from magicseeds.core.partitions.sizes import SharePath
from magicseeds.core.properties.mates import MateSearch, fraction_of

from ...engine.executors import Call, serial


class Found(NamedTuple):
    """The mates in one piece of a search."""

    number: int
    mates: np.ndarray | None  # None if they were only counted
    fraction: float  # of the search
    is_last: bool  # whether the search is now complete

    @property
    def nbytes(self) -> int:
        return 0 if self.mates is None else self.mates.nbytes


Stream = Callable[[Iterable[Call[Found | None]]], Generator[Found | None, None, None]]


def _search_piece(search: MateSearch, within: SharePath, path: SharePath, listing: bool) -> Iterator[Found | None]:
    mates = (yield from search.mates(path)) if listing else None
    number = (yield from search.count(path)) if mates is None else len(mates)
    own = path[len(within) :]
    yield Found(number, mates, fraction_of(own), all(share == shares - 1 for share, shares in own))


def find_mates(
    search: MateSearch, within: SharePath = (), limit: int | None = None, listed: float = inf, stream: Stream = serial
) -> Generator[Found | None, None, None]:
    """Yields the mates of each piece of a search, in an order that does not depend on threads. None is a heartbeat.

    Args:
        search: The square's search.
        within: The part of the search to make. The default is all of it.
        limit: Stop at this many mates.
        listed: Once this many mates are found, the rest are only counted, which is faster.
        stream: An executor's `stream`, to search several pieces at once.
    """
    total = 0
    calls = (partial(_search_piece, search, within, path, total < listed) for path in search.pieces(within))
    with closing(stream(calls)) as pieces:
        for found in pieces:
            if found and limit and found.number > (remaining := limit - total):
                kept = None if found.mates is None else found.mates[:remaining]
                found = Found(remaining, kept, found.fraction, is_last=False)
            total += found.number if found else 0
            yield found
            if total == limit:
                return

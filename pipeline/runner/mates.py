"""Searches one square for mates on this machine's threads. Nothing is stored, so it needs no cluster."""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from threading import Event
from typing import NamedTuple

import numpy as np

from magicseeds.core.partitions.sizes import Deals
from magicseeds.core.properties.mate_search import MateSearch, share_of
from magicseeds.core.steps import finish

from .cores import local_threads


class Found(NamedTuple):
    """What one piece of a search holds."""

    number: int
    mates: np.ndarray | None  # if they were wanted
    share: float
    is_last: bool


def found_in_pieces(
    search: MateSearch, wants_mates: Callable[[], bool], workers: int | None
) -> Generator[Found, None, None]:
    """Yields the pieces in their own sequence, so that the answer does not depend on the number of threads."""
    stopping = Event()

    def work(deals: Deals, listing: bool) -> Found:
        is_last = all(share == shares - 1 for share, shares in deals)
        if not listing:
            return Found(finish(search.count(deals), stopping), None, share_of(deals), is_last)
        mates = finish(search.mates(deals), stopping)
        return Found(len(mates), mates, share_of(deals), is_last)

    pieces = search.pieces()
    if (first := next(pieces)) == ():
        yield work(first, wants_mates())
        return
    threads = local_threads(workers)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Found]] = deque([pool.submit(work, first, wants_mates())])
        try:
            while running:
                for deals in islice(pieces, 2 * threads - len(running)):
                    running.append(pool.submit(work, deals, wants_mates()))
                yield running.popleft().result()
        finally:
            stopping.set()

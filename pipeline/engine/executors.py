"""How many threads work on this machine, where no cluster is needed.

Searches one square for mates on this machine's threads. Nothing is stored, so it needs no cluster.
"""

import os
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from threading import Event
from typing import NamedTuple

import numpy as np

from magicseeds.core.partitions.sizes import Deals
from magicseeds.core.properties.mates import MateSearch, share_of
from magicseeds.core.steps import finish

# The cores of a batch job, in the words of SLURM (twice), SGE, LSF and Torque. The first that is set holds.
_JOB_CORES = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "LSB_DJOB_NUMPROC", "PBS_NUM_PPN")


def _job_cores() -> int | None:
    """Many sites do not bind a job to its cores, so its affinity shows the whole node."""
    names = (*_JOB_CORES, "NCPUS") if "PBS_JOBID" in os.environ else _JOB_CORES  # PBS Pro's name has other uses too
    values = (os.environ.get(name, "") for name in names)
    return next((int(value) for value in values if value.isdecimal() and int(value)), None)


def local_threads(workers: int | None) -> int:
    """The default is one for each core that this process may use, by its affinity, container and batch job."""
    if workers:
        return workers
    from dask.system import CPU_COUNT  # Dask is slow to import

    return int(min(CPU_COUNT, _job_cores() or CPU_COUNT))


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

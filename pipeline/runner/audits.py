"""Runs the checks of `verify` on a run's blocks, with the share of the work that is to be computed again."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from random import Random
from threading import Event

from magicseeds.core.steps import finish

from ..arguments.options import Settings
from ..errors import InputError
from ..store.audit import Audit, audit_block
from ..store.store import Store


def _deal_out(sizes: dict[int, int], share: float, rng: Random) -> dict[int, int]:
    """Says how many things to compute again in each block. The share is rounded up once, and dealt out evenly."""
    wanted, total, before, start = {}, sum(sizes.values()), 0, rng.random()
    rate = ceil(share * total) / max(total, 1)
    for block, size in sizes.items():
        wanted[block] = min(size, int((before + size) * rate + start) - int(before * rate + start))
        before += size
    return wanted


def run_audits(store: Store, sizes: dict[int, int], share: float, rng: Random, settings: Settings) -> Iterator[Audit]:
    """Yields each block's audit. `sizes` says how many things each block has that could be computed again."""
    plan_is_ours, stopping = store.job.plan() == store.plan, Event()
    if share and not plan_is_ours:
        raise InputError(f"the plan {store.plan.name} is retired, so this version cannot compute it again")
    if share:
        store.job.warm_up()

    def audit(block: int, wanted: int, random_seed: float) -> Audit:
        own = Random(random_seed)
        steps = audit_block(store, block, plan_is_ours, set(own.sample(range(sizes[block]), wanted)), own)
        return finish(steps, stopping)

    wanted = _deal_out(sizes, share, rng)
    from .cluster import default_workers

    with ThreadPoolExecutor(settings.workers or default_workers(store.job.worker_bytes() if share else 0)) as pool:
        try:
            yield from pool.map(audit, sizes, wanted.values(), [rng.random() for _ in sizes])
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)

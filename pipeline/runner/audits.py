"""Checks a run's files for `verify`, on threads of this process. That needs no cluster."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from magicseeds.core.steps import finish

from ..arguments.options import Settings
from ..display.progress import show_progress
from ..store.audit import Audit, audit_block
from ..store.store import Store
from .cores import local_threads


def run_audits(store: Store, blocks: Iterable[int], settings: Settings) -> list[Audit]:
    blocks, audits, stopping = list(blocks), list[Audit](), Event()
    with show_progress("Planning", shown=settings.progress):
        if plan_is_ours := store.job.plan() == store.plan:
            store.job.prepare_blocks(blocks)
    with (
        show_progress("verify", "files", shown=settings.progress) as progress,
        ThreadPoolExecutor(local_threads(settings.workers)) as pool,
    ):
        try:
            for audit in pool.map(lambda block: finish(audit_block(store, block, plan_is_ours), stopping), blocks):
                audits.append(audit)
                progress.update(len(audits) / len(blocks), len(audits))
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
    return audits

"""`verify`."""

import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from math import ceil
from random import Random
from threading import Event
from typing import Any

from magicseeds.core.errors import InputError
from magicseeds.core.steps import finish

from ..arguments import checks
from ..arguments.options import Location, Settings, settings_from
from ..display.progress import show_progress
from ..store.audit import Audit, audit_block
from ..store.opening import open_for_repair
from ..store.store import Store
from ..store.survey import Survey


@dataclass(frozen=True)
class Verification:
    ok: bool  # no problem was found
    complete: bool
    problems: list[str]
    digest: str | None  # of the results that are stored; None if there are problems, or if only a part was checked
    recomputed: int  # shards of a count, or blocks of a dataset
    repaired: bool

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def _audits(store: Store, sizes: dict[int, int], share: float, chance: Random, settings: Settings) -> Iterator[Audit]:
    """`sizes` says how many things each block has that could be computed again."""
    plan_is_ours, stopping = store.job.plan() == store.plan, Event()
    if share and not plan_is_ours:
        raise InputError(f"the plan {store.plan.name} is retired, so this version cannot compute it again")
    if share:
        store.job.warm_up()

    def audit(block: int, wanted: int, seed: float) -> Audit:
        own = Random(seed)
        steps = audit_block(store, block, plan_is_ours, set(own.sample(range(sizes[block]), wanted)), own)
        return finish(steps, stopping)

    # The share is rounded up once, and dealt out from a random point of the blocks.
    wanted, total, before, point = {}, sum(sizes.values()), 0, chance.random()
    rate = ceil(share * total) / max(total, 1)
    for block, size in sizes.items():
        wanted[block] = min(size, int((before + size) * rate + point) - int(before * rate + point))
        before += size
    with ThreadPoolExecutor(settings.workers or os.cpu_count()) as pool:
        try:
            yield from pool.map(audit, sizes, wanted.values(), [chance.random() for _ in sizes])
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)


def verify(
    folder: Location,
    *,
    recompute: float = 0.0,
    repair: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    part: str | tuple[int, int] | None = None,
    progress: bool = False,
) -> Verification:
    """Checks what a run has stored, and computes a share of it again. `repair` sets aside whatever is bad."""
    settings = settings_from({"workers": workers, "part": part, "progress": progress})
    share = checks.number("recompute", recompute, 0, 1)
    store, problems = open_for_repair(checks.text("folder", folder), repair)
    if store is None:
        return Verification(False, False, list(map(str, problems)), None, 0, repair)
    first_look = store.survey()
    sizes = {block: 1 if store.job.is_dataset else rows for block, rows in first_look.rows.items()}
    sizes = {block: size for block, size in sizes.items() if block % settings.parts == settings.part}
    for stray in first_look.strays:
        problems.append(stray)
        if repair:
            store.set_aside(stray.file)
    sound, digest, recomputed = Survey(store.manifest), hashlib.sha256(store.job.describe().encode()), 0
    with show_progress("verify", "files", shown=progress) as show:
        for done, audit in enumerate(_audits(store, sizes, share, Random(seed), settings), 1):
            problems += audit.problems
            recomputed += audit.recomputed
            if audit.record and not audit.problems:
                sound.add(audit.record)
                digest.update(b"%d:%b" % (audit.block, audit.digest))
            elif repair:
                store.drop(audit.block, audit.bad_units if audit.record else None)
            show(done / len(sizes), done)
    whole = not problems and settings.parts == 1
    complete = sound.totals().complete if settings.parts == 1 else not problems and first_look.totals().complete
    return Verification(
        not problems,
        complete,
        list(map(str, problems)),
        digest.hexdigest() if whole else None,
        recomputed,
        repair and bool(problems),
    )

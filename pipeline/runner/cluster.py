"""Starts a Dask cluster, or connects to one."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster, Scheduler, Security, SpecCluster, rpc
from distributed.system import memory_limit
from distributed.utils import silence_logging_cmgr

from ..arguments import checks
from ..arguments.options import MOST_WORKERS, Settings
from ..display.amounts import counted, size_in_words
from ..errors import InputError, cause_of
from .batch.fleet import Fleet
from .batch.script import LOOPBACK, JobMaker
from .batch.systems import SYSTEMS
from .workers import Workers

log = logging.getLogger("magicseeds")
CONNECT_SECONDS = 5
_TLS_FILES = (
    "tls_ca_file",
    *(f"tls_{role}_{part}" for role in ("client", "scheduler", "worker") for part in ("cert", "key")),
)

# A local scheduler shares its cores with the kernels, so it should not spend them watching itself.
_UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.worker-ttl": None,  # after Ctrl-Z or a laptop's sleep, it would drop its workers as dead
}


def _security(table: object) -> Security | None:
    """Reads the [cluster.security] table, or else Dask's own settings if they ask for TLS."""
    if table is None:
        return Security() if Security().require_encryption else None
    if not isinstance(table, dict):
        raise InputError("security in [cluster] must be a table of TLS files")
    settings = dict(table)
    for key, value in table.items():
        if checks.choice("key of [cluster.security]", key, (*_TLS_FILES, "tls_ciphers")) in _TLS_FILES:
            settings[key] = path = str(Path(checks.text(key, value)).expanduser().absolute())
            if not Path(path).is_file() or "\n" in path:
                raise InputError(f"{key} must name a file: {path!r}")
    return Security(require_encryption=True, **settings)


def _read(table: dict[str, Any] | None) -> tuple[str, dict[str, Any], Security | None]:
    rest = dict(table or {})
    kind = checks.choice("kind of cluster", rest.pop("kind", "local"), ("local", *SYSTEMS))
    return kind, rest, _security(rest.pop("security", None))


def job_script(table: dict[str, Any]) -> str:
    kind, rest, security = _read(table)
    if kind == "local":
        raise InputError("a local cluster has no job script: set kind in [cluster]")
    return JobMaker(kind, rest, security).script()


def default_workers(worker_bytes: int) -> int:
    """Gives one for each core that this process may use, or as many as its memory has room for."""
    if worker_bytes == 0:
        return CPU_COUNT
    memory = memory_limit()
    workers = max(min(CPU_COUNT, memory // worker_bytes), 1)
    log.info(
        "Using %s on %s: each may need %s, and this process may use %s.",
        counted(workers, "worker"),
        counted(CPU_COUNT, "core"),
        size_in_words(worker_bytes),
        size_in_words(memory),
    )
    return workers


def _local_cluster(
    table: dict[str, Any], workers: int | None, worker_bytes: int, security: Security | None
) -> LocalCluster:
    for key, value in table.items():
        checks.whole(checks.choice("key of a local [cluster]", key, ("processes", "threads")), value, 1, MOST_WORKERS)
    processes = table.get("processes", 1)
    return LocalCluster(
        n_workers=processes,
        threads_per_worker=workers or table.get("threads") or max(default_workers(worker_bytes) // processes, 1),
        processes="processes" in table,
        protocol="tls://" if security else "tcp://",
        security=security,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        memory_limit=0,
        silence_logs=logging.CRITICAL if "processes" in table else False,
    )


async def _greet(address: str, security: Security) -> None:
    async with rpc(address, connection_args=security.get_connection_args("client")) as scheduler:
        await asyncio.wait_for(scheduler.ncores(), CONNECT_SECONDS)


def _client_of(address: str, security: Security | None) -> Client:
    try:
        # A client's own timeout misses a port that accepts and then says nothing. The caller may have a loop running.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _greet(address, security or Security())).result()
        return Client(address, timeout=CONNECT_SECONDS, security=security, set_as_default=False)
    except OSError:
        raise InputError(f"the scheduler at {address} did not answer within {CONNECT_SECONDS} s") from None
    except Exception as error:  # Dask raises many types for a malformed address or a stranger on the port
        raise InputError(f"cannot use the scheduler at {address}: {cause_of(error)}") from None


def _lone_scheduler(maker: JobMaker) -> SpecCluster:
    scheduler = {"cls": Scheduler, "options": maker.scheduler_options | {"security": maker.security}}
    try:
        return SpecCluster(scheduler=scheduler, security=maker.security, silence_logs=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"cannot start the cluster: {cause_of(error)}") from None


def _batch_workers(stack: ExitStack, maker: JobMaker, worker_bytes: int) -> Workers:
    maker.script()
    maker.check_memory(worker_bytes)
    cluster = _lone_scheduler(maker)
    stack.callback(cluster.close)
    client = Client(cluster, set_as_default=False)
    stack.callback(client.close)
    fleet = Fleet(maker, maker.scheduler_options.get("contact_address") or cluster.scheduler_address)
    stack.callback(fleet.close)
    fleet.start()
    if maker.is_on_loopback:
        log.info("Only workers on this machine can join: for others, set interface or host in [cluster].")
    return Workers(client, fleet)


@contextmanager
def connect(settings: Settings, worker_bytes: int = 0) -> Iterator[Workers]:
    """Gives the workers that the settings ask for. `worker_bytes` is the most memory that one thread needs."""
    kind, table, security = _read(settings.cluster)
    with ExitStack() as stack:
        # Dask logs tracebacks for what the runner handles, or reports in a line.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL + 1))
        event_loop_log = logging.getLogger("tornado.application")
        stack.callback(event_loop_log.setLevel, event_loop_log.level)
        event_loop_log.setLevel(logging.CRITICAL + 1)
        if settings.scheduler:
            workers = Workers(_client_of(settings.scheduler, security))
            stack.callback(workers.client.close)
        elif kind == "local":
            stack.enter_context(dask.config.set(_UNWATCHED))
            cluster = _local_cluster(table, settings.workers, worker_bytes, security)
            stack.callback(cluster.close)
            workers = Workers(Client(cluster, set_as_default=False))
            stack.callback(workers.client.close)
        elif settings.workers:
            raise InputError(f"give either `workers` or a {kind} cluster, which has its own")
        else:
            workers = _batch_workers(stack, JobMaker(kind, table, security), worker_bytes)
        log.info("Dashboard: %s", workers.client.dashboard_link)
        yield workers

"""Starts a Dask cluster, or connects to one."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from tempfile import gettempdir
from typing import Any

import dask.config
from distributed import Client, Nanny, Scheduler, Security, SpecCluster, rpc
from distributed.comm import get_address_host
from distributed.system import memory_limit
from distributed.utils import format_dashboard_link, silence_logging_cmgr

from .. import checks
from ..display.amounts import counted, size_in_words
from ..errors import InputError, cause_of
from ..options import MAX_WORKERS, Settings
from .batch.fleet import Fleet
from .batch.script import JobMaker
from .batch.systems import SYSTEMS
from .dask_executor import DaskExecutor
from .executors import local_threads
from .security import LOOPBACK, Credentials, SchedulerWithoutHttp, WorkerWithoutHttp, read_security

log = logging.getLogger("magicseeds")
CONNECT_SECONDS = 5

# A local scheduler shares its cores with the kernels, so it should not spend them watching itself.
_UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.worker-ttl": None,  # after Ctrl-Z or a laptop's sleep, it would drop its workers as dead
}


def _read(table: dict[str, Any] | None) -> tuple[str, dict[str, Any], Security | None]:
    rest = dict(table or {})
    kind = checks.choice("kind of cluster", rest.pop("kind", "local"), ("local", *SYSTEMS))
    return kind, rest, read_security(rest.pop("security", None))


def job_script(table: dict[str, Any]) -> str:
    kind, rest, security = _read(table)
    if kind == "local":
        raise InputError("a local cluster has no job script: set kind in [cluster]")
    return JobMaker(kind, rest, security).script()


def default_workers(worker_bytes: int) -> int:
    """Gives one for each core that this process may use, or as many as its memory has room for."""
    cores = local_threads(None)
    if worker_bytes == 0:
        return cores
    memory = memory_limit()
    workers = max(min(cores, memory // worker_bytes), 1)
    log.info(
        "Using %s on %s: each may need %s, and this process may use %s.",
        counted(workers, "worker"),
        counted(cores, "core"),
        size_in_words(worker_bytes),
        size_in_words(memory),
    )
    return workers


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """Keeps a library's records from its own handlers, and from those that our caller has set up."""
    logger, sink = logging.getLogger(name), logging.NullHandler()
    propagated, logger.propagate = logger.propagate, False
    logger.addHandler(sink)  # with no handler at all, Python would print the warnings
    try:
        with silence_logging_cmgr(logging.CRITICAL + 1, name):
            yield
    finally:
        logger.removeHandler(sink)
        logger.propagate = propagated


@contextmanager
def _without_rerunning_main() -> Iterator[None]:
    """Keeps new processes from running the caller's script again, so that it needs no `__main__` guard.

    Our workers need nothing from that script, and multiprocessing skips a main module whose own name is "__main__".
    """
    main = sys.modules["__main__"]
    spec, main.__spec__ = getattr(main, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec


def _start_cluster(
    stack: ExitStack, options: dict[str, Any], security: Security, dashboard: bool, workers: dict[int, Any]
) -> Client:
    """Starts a scheduler with these options, and any workers that run on this machine."""
    port = str(options.get("dashboard_address") or "").rpartition(":")[2]
    options = options | {
        "protocol": "tls://",
        "security": security,
        "dashboard": dashboard,
        "dashboard_address": f"{LOOPBACK}:{port if port.isdigit() else 0}",
    }
    scheduler = {"cls": Scheduler if dashboard else SchedulerWithoutHttp, "options": options}
    try:
        cluster = SpecCluster(workers, scheduler, security=security, silence_logs=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"cannot start the cluster: {cause_of(error)}") from None
    stack.callback(cluster.close)
    client = Client(cluster, set_as_default=False)
    stack.callback(client.close)
    if dashboard:
        _show_dashboard(client, LOOPBACK)
    return client


def _show_dashboard(client: Client, host: str) -> None:
    port = client.scheduler_info()["services"].get("dashboard")
    # A warning, since Python hides lesser records by default, and the caller has asked for this one.
    log.warning("Dashboard: %s", format_dashboard_link(host, port) if port else "this scheduler serves none")


def _local_workers(
    stack: ExitStack, table: dict[str, Any], security: Security | None, settings: Settings, worker_bytes: int
) -> DaskExecutor:
    for key, value in table.items():
        checks.whole(checks.choice("key of a local [cluster]", key, ("processes", "threads")), value, 1, MAX_WORKERS)
    processes = table.get("processes", 1)
    each = settings.workers or table.get("threads")
    threads = each * processes if each else max(default_workers(worker_bytes), processes)
    stack.enter_context(dask.config.set(_UNWATCHED))
    security = stack.enter_context(Credentials(security, gettempdir()).on_disk())
    options = {"host": LOOPBACK, "protocol": "tls://", "security": security, "memory_limit": 0}
    if "processes" in table:
        stack.enter_context(_without_rerunning_main())
        options |= {"worker_class": WorkerWithoutHttp, "silence_logs": logging.CRITICAL}
    workers = {
        number: {
            "cls": Nanny if "processes" in table else WorkerWithoutHttp,
            "options": options | {"nthreads": len(range(number, threads, processes))},
        }
        for number in range(processes)
    }
    return DaskExecutor(_start_cluster(stack, {"host": LOOPBACK}, security, settings.dashboard, workers))


async def _greet(address: str, security: Security) -> None:
    async with rpc(address, connection_args=security.get_connection_args("client")) as scheduler:
        await asyncio.wait_for(scheduler.ncores(), CONNECT_SECONDS)


def _client_of(address: str, security: Security | None) -> Client:
    """Without a table, the address says whether Dask's TLS files are used: a tcp:// scheduler needs none."""
    is_tls, files = address.startswith("tls://"), security or Security()
    if is_tls and not all(files.get_tls_config_for_role("client")[name] for name in ("ca_file", "cert")):
        raise InputError(f"the scheduler at {address} needs tls_ca_file and tls_client_cert in [cluster.security]")
    try:
        # A client's own timeout misses a port that accepts and then says nothing. The caller may have a loop running.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _greet(address, files)).result()
        return Client(address, timeout=CONNECT_SECONDS, security=security, set_as_default=False)
    except OSError:
        other_cause = ", or the TLS files do not match its own" if is_tls else ""
        raise InputError(f"the scheduler at {address} did not answer within {CONNECT_SECONDS} s{other_cause}") from None
    except Exception as error:  # Dask raises many types for a malformed address or a stranger on the port
        raise InputError(f"cannot use the scheduler at {address}: {cause_of(error)}") from None


def _batch_workers(stack: ExitStack, maker: JobMaker, dashboard: bool, worker_bytes: int) -> DaskExecutor:
    maker.script()
    maker.check_memory(worker_bytes)
    maker.make_log_directory()
    security = stack.enter_context(maker.credentials.on_disk())
    client = _start_cluster(stack, maker.scheduler_options, security, dashboard, workers={})
    fleet = Fleet(maker, maker.scheduler_options.get("contact_address") or client.cluster.scheduler_address)
    stack.callback(fleet.close)
    fleet.start()
    if maker.is_on_loopback:
        log.info("Only workers on this machine can join: for others, set interface or host in [cluster].")
    return DaskExecutor(client, fleet)


@contextmanager
def connect(settings: Settings, worker_bytes: int = 0) -> Iterator[DaskExecutor]:
    """Gives the workers that the settings ask for. `worker_bytes` is the most memory that one thread needs."""
    kind, table, security = _read(settings.cluster)
    with ExitStack() as stack:
        # Dask logs tracebacks for what the runner handles, or reports in a line.
        for library in ("distributed", "tornado", "tornado.application"):
            stack.enter_context(_silenced(library))
        if settings.scheduler:
            workers = DaskExecutor(_client_of(settings.scheduler, security))
            stack.callback(workers.client.close)
            if settings.dashboard:
                _show_dashboard(workers.client, get_address_host(settings.scheduler))
        elif kind == "local":
            workers = _local_workers(stack, table, security, settings, worker_bytes)
        elif settings.workers:
            raise InputError(f"give either `workers` or a {kind} cluster, which has its own")
        else:
            workers = _batch_workers(stack, JobMaker(kind, table, security), settings.dashboard, worker_bytes)
        yield workers

"""Starts a Dask cluster, or connects to one."""

import asyncio
import logging
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker
from tempfile import gettempdir
from typing import Any, TypeVar

import dask.config
from distributed import Client, Nanny, Scheduler, Security, SpecCluster, rpc
from distributed.comm import get_address_host
from distributed.system import memory_limit
from distributed.utils import format_dashboard_link, silence_logging_cmgr

from .. import checks
from ..display.amounts import format_size, pluralize
from ..errors import InputError, cause_of
from ..options import MAX_WORKERS, Settings
from .batch.autoscaler import Autoscaler
from .batch.script import JobFactory
from .batch.systems import SYSTEMS
from .dask_executor import DaskExecutor
from .executors import local_threads
from .security import LOOPBACK, Credentials, SchedulerWithoutHttp, WorkerWithoutHttp, read_security

log = logging.getLogger("magicseeds")
CONNECT_SECONDS = 5
Closable = TypeVar("Closable", SpecCluster, Client)

# A local scheduler shares its cores with the kernels, so turn down its self-monitoring.
_LOW_OVERHEAD_CONFIG = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.worker-ttl": None,  # after Ctrl-Z or a laptop's sleep, it would drop its workers as dead
}


def _parse_table(table: dict[str, Any] | None) -> tuple[str, dict[str, Any], Security | None]:
    """Returns a [cluster] table's batch system (or "local"), its other keys, and its TLS settings."""
    rest = dict(table or {})
    system = checks.choice("kind of cluster", rest.pop("kind", "local"), ("local", *SYSTEMS))
    return system, rest, read_security(rest.pop("security", None))


def job_script(table: dict[str, Any]) -> str:
    system, rest, security = _parse_table(table)
    if system == "local":
        raise InputError("a local cluster has no job script: set kind in [cluster]")
    return JobFactory(system, rest, security).script()


def default_workers(worker_bytes: int) -> int:
    """Returns one worker for each usable core, or fewer if they would not fit in memory."""
    cores = local_threads(None)
    if worker_bytes == 0:
        return cores
    memory = memory_limit()
    workers = max(min(cores, memory // worker_bytes), 1)
    using = f"{pluralize(workers, 'worker')} on {pluralize(cores, 'core')}"
    needed, available = format_size(worker_bytes), format_size(memory)
    log.info("Using %s: each may need %s, and this process may use %s.", using, needed, available)
    return workers


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """Suppresses a library's log records, both in its own handlers and in the caller's."""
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


def _block_sigint() -> None:
    """Blocks SIGINT in this thread and in what it starts, since a terminal sends Ctrl-C to worker processes too."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _open(stack: ExitStack, constructor: Callable[[], Closable]) -> Closable:
    """Makes a cluster or a client, which `stack` will close.

    Dask leaves its sockets open if a constructor is interrupted. So that runs on another thread, and Ctrl-C waits.
    """
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_block_sigint).result()  # a call of its own, as the pool does not join a half-started thread
        return thread.submit(lambda: stack.enter_context(closing(constructor()))).result()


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
        cluster = _open(stack, lambda: SpecCluster(workers, scheduler, security=security, silence_logs=False))
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"cannot start the cluster: {cause_of(error)}") from None
    client = _open(stack, lambda: Client(cluster, set_as_default=False))
    if dashboard:
        _show_dashboard(client, LOOPBACK)
    return client


def _show_dashboard(client: Client, host: str) -> None:
    port = client.scheduler_info()["services"].get("dashboard")
    # Logged as a warning, since Python hides lower levels by default and the caller asked for the dashboard.
    log.warning("Dashboard: %s", format_dashboard_link(host, port) if port else "this scheduler serves none")


def _local_executor(
    stack: ExitStack, table: dict[str, Any], security: Security | None, settings: Settings, worker_bytes: int
) -> DaskExecutor:
    for key, value in table.items():
        checks.integer(checks.choice("key of a local [cluster]", key, ("processes", "threads")), value, 1, MAX_WORKERS)
    processes = table.get("processes", 1)
    threads_per_process = settings.workers or table.get("threads")
    threads = threads_per_process * processes if threads_per_process else max(default_workers(worker_bytes), processes)
    stack.enter_context(dask.config.set(_LOW_OVERHEAD_CONFIG))
    security = stack.enter_context(Credentials(security, gettempdir()).on_disk())
    options = {"host": LOOPBACK, "protocol": "tls://", "security": security, "memory_limit": 0}
    if "processes" in table:
        stack.enter_context(_without_rerunning_main())
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # started later, it would undo `_block_sigint`
        options |= {"worker_class": WorkerWithoutHttp, "silence_logs": logging.CRITICAL}
    workers = {
        number: {
            "cls": Nanny if "processes" in table else WorkerWithoutHttp,
            "options": options | {"nthreads": len(range(number, threads, processes))},
        }
        for number in range(processes)
    }
    return DaskExecutor(_start_cluster(stack, {"host": LOOPBACK}, security, settings.dashboard, workers))


async def _ping(address: str, security: Security) -> None:
    async with rpc(address, connection_args=security.get_connection_args("client")) as scheduler:
        await asyncio.wait_for(scheduler.ncores(), CONNECT_SECONDS)


def _connect_client(stack: ExitStack, address: str, security: Security | None) -> Client:
    """Connects to a running scheduler. Without `security`, a tls:// address uses the files in Dask's config."""
    is_tls, files = address.startswith("tls://"), security or Security()
    if is_tls and not all(files.get_tls_config_for_role("client")[name] for name in ("ca_file", "cert")):
        raise InputError(f"the scheduler at {address} needs tls_ca_file and tls_client_cert in [cluster.security]")
    try:
        # Client's timeout misses a port that accepts but never replies. Use a thread, as an event loop may be running.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _ping(address, files)).result()
        return _open(stack, lambda: Client(address, timeout=CONNECT_SECONDS, security=security, set_as_default=False))
    except OSError:
        other_cause = ", or the TLS files do not match its own" if is_tls else ""
        raise InputError(f"the scheduler at {address} did not answer within {CONNECT_SECONDS} s{other_cause}") from None
    except Exception as error:  # Dask raises many types for a malformed address or another service on the port
        raise InputError(f"cannot use the scheduler at {address}: {cause_of(error)}") from None


def _batch_executor(stack: ExitStack, factory: JobFactory, dashboard: bool, worker_bytes: int) -> DaskExecutor:
    factory.script()  # refuses a bad table before anything is created
    factory.check_memory(worker_bytes)
    factory.make_log_directory()
    security = stack.enter_context(factory.credentials.on_disk())
    client = _start_cluster(stack, factory.scheduler_options, security, dashboard, workers={})
    address = factory.scheduler_options.get("contact_address") or client.cluster.scheduler_address
    autoscaler = Autoscaler(factory, address)
    stack.callback(autoscaler.close)
    autoscaler.start()
    if factory.is_on_loopback:
        log.info("Only workers on this machine can join: for others, set interface or host in [cluster].")
    return DaskExecutor(client, autoscaler)


@contextmanager
def connect(settings: Settings, worker_bytes: int = 0) -> Iterator[DaskExecutor]:
    """Yields an executor on the cluster that the settings ask for. `worker_bytes` is one thread's peak memory."""
    system, table, security = _parse_table(settings.cluster)
    with ExitStack() as stack:
        # Dask logs tracebacks for errors that we handle, or report in one line.
        for library in ("distributed", "tornado", "tornado.application"):
            stack.enter_context(_silenced(library))
        if settings.scheduler:
            executor = DaskExecutor(_connect_client(stack, settings.scheduler, security))
            if settings.dashboard:
                _show_dashboard(executor.client, get_address_host(settings.scheduler))
        elif system == "local":
            executor = _local_executor(stack, table, security, settings, worker_bytes)
        elif settings.workers:
            raise InputError(f"give either `workers` or a {system} cluster, which has its own")
        else:
            executor = _batch_executor(stack, JobFactory(system, table, security), settings.dashboard, worker_bytes)
        yield executor

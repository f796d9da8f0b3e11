"""Starts a Dask cluster, or connects to one."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster, Security, rpc
from distributed.utils import silence_logging_cmgr

from magicseeds.core.errors import InputError

from ..errors import cause_of
from ..options import Settings

CONNECT_SECONDS = 5
LOOPBACK = "127.0.0.1"

# A local scheduler shares its cores with the kernels, so it should not spend them watching itself.
_UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.system-monitor.gil.enabled": False,
}


def _local_cluster(threads: int) -> LocalCluster:
    return LocalCluster(
        n_workers=1,
        threads_per_worker=threads,
        processes=False,
        protocol="tcp://",
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        memory_limit=0,
        silence_logs=False,
    )


async def _greet(address: str) -> None:
    async with rpc(address, connection_args=Security().get_connection_args("client")) as scheduler:
        await asyncio.wait_for(scheduler.ncores(), CONNECT_SECONDS)


def _client_of(address: str) -> Client:
    try:
        # A client's own timeout misses a port that accepts and then says nothing. The caller may have a loop running.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _greet(address)).result()
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise InputError(f"the scheduler at {address} did not answer within {CONNECT_SECONDS} s") from None
    except Exception as error:  # Dask raises many types for a malformed address or a stranger on the port
        raise InputError(f"cannot use the scheduler at {address}: {cause_of(error)}") from None


@contextmanager
def connect(settings: Settings) -> Iterator[Client]:
    with ExitStack() as stack:
        # Dask logs tracebacks for what the runner handles, or reports in a line.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL + 1))
        if settings.scheduler:
            client = _client_of(settings.scheduler)
        else:
            stack.enter_context(dask.config.set(_UNWATCHED))
            cluster = stack.enter_context(_local_cluster(settings.workers or CPU_COUNT))
            client = Client(cluster, set_as_default=False)
        stack.callback(client.close)
        logging.getLogger("magicseeds").info("Dashboard: %s", client.dashboard_link)
        yield client

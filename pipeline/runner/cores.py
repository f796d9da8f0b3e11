"""How many threads work on this machine, where no cluster is needed."""


def local_threads(workers: int | None) -> int:
    """The default is one for each core that this process may use, by its affinity and its container's quota."""
    if workers:
        return workers
    from dask.system import CPU_COUNT  # Dask is slow to import

    return int(CPU_COUNT)

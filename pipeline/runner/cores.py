"""How many threads work on this machine, where no cluster is needed."""

import os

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

"""The command `job-script`."""

from ..arguments.config import cluster_table
from ..arguments.options import Config


def job_script(config: Config) -> str:
    """Shows the script that a batch system would get for each job of a cluster. It submits nothing.

    Args:
        config: A TOML file with a [cluster] table, the name of a shipped config, or such a table.

    Returns:
        The text of the script.

    Example:
        >>> "#SBATCH --cpus-per-task=8" in job_script({"kind": "slurm", "cores": 8, "memory": "32GB"})
        True
    """
    from ..runner import cluster  # Dask is slow to import

    return cluster.job_script(cluster_table(config))

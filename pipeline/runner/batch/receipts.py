"""Reads which job a submission made, and where. An id is unique only on one cluster, and a site may have several."""

import re
import shlex
from itertools import pairwise
from typing import Any, NamedTuple

_SBATCH = re.compile(
    r"(?:Submitted batch job |^(?=\d+(?:;\S+)?$))(?P<id>\d+)(?:(?: on cluster |;)(?P<cluster>\S+))?", re.MULTILINE
)
_CONDOR_FLAGS = {"-name": "-name", "-n": "-name", "-remote": "-name", "-r": "-name", "-pool": "-pool", "-addr": "-addr"}


class Receipt(NamedTuple):
    """All that it takes to find a submitted job again."""

    job_id: str  # as listings and the names of logs have it
    full_id: str  # as the cancel command takes it
    cancel_command: tuple[str, ...]
    listing_args: tuple[str, ...] = ()  # these point the listing command at the job's cluster
    cluster: str | None = None

    def __str__(self) -> str:
        return f"job {self.job_id} on cluster {self.cluster}" if self.cluster else f"job {self.job_id}"


def plain_receipt(job: Any, printed: str) -> Receipt:
    """Takes dask-jobqueue's job and the output of its submission. Raises ValueError if that names no job."""
    job_id = job._job_id_from_submit_output(printed)
    return Receipt(job_id, job_id, tuple(shlex.split(job.cancel_command)))


def slurm_receipt(job: Any, printed: str) -> Receipt:
    """Only sbatch knows which cluster it chose. A site's wrapper may print other numbers before the id."""
    found = _SBATCH.search(printed)
    if found is None:
        raise ValueError(printed)
    flags = (f"--clusters={found['cluster']}",) if found["cluster"] else ()
    return Receipt(found["id"], found["id"], (job.cancel_command, *flags), flags, found["cluster"])


def pbs_receipt(job: Any, printed: str) -> Receipt:
    """A queue such as `long@other` is on another server."""
    servers = re.findall(r"^#PBS .*-q\s*\S*@([\w.:-]+)", job.job_header, re.MULTILINE)
    found = re.search(r"^(\d+)(\.\S+)?$", printed, re.MULTILINE)
    receipt = plain_receipt(job, found[0] if found else printed)
    if found is None or not servers:
        return receipt
    return receipt._replace(full_id=f"{found[0]}@{servers[-1]}", listing_args=(f"@{servers[-1]}",), cluster=servers[-1])


def htcondor_receipt(job: Any, printed: str) -> Receipt:
    """The user's submit_command_extra may name another scheduler daemon."""
    receipt, words = plain_receipt(job, printed), shlex.split(job.submit_command)
    chosen = {_CONDOR_FLAGS[flag]: value for flag, value in pairwise(words) if flag in _CONDOR_FLAGS}
    flags = tuple(word for pair in chosen.items() for word in pair)
    lacking = tuple(word for pair in chosen.items() if pair[0] not in receipt.cancel_command for word in pair)
    return receipt._replace(
        cancel_command=(*receipt.cancel_command, *lacking), listing_args=flags, cluster=chosen.get("-name")
    )

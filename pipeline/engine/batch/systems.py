"""What differs between batch systems: how a job asks for its resources, and how to find out about it.

Wall times, which each batch system writes in its own way.

Reads which job a submission made, and where. An id is unique only on one cluster, and a site may have several.
"""

import re
import shlex
from collections.abc import Callable
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

from dask.utils import parse_bytes

from ...errors import InputError
from .table import CondorTable, Table


def wall_seconds(kind: str, walltime: str | None) -> int | None:
    """Reads a time as this system would. Hours, minutes and seconds suit them all. No limit gives None."""
    if walltime is None or walltime.lower() in ("unlimited", "infinite"):
        return None
    written = re.fullmatch(r"(?:([0-9]{1,4})-)?([0-9]{1,9}(?::[0-9]{1,2}){0,2})", walltime)
    if not written:
        raise InputError(f'walltime must be a time such as "04:00:00", not {walltime!r}')
    days, fields = written[1], [int(field) for field in written[2].split(":")]
    if days or len(fields) == 3 or kind == "oar" or (kind == "lsf" and len(fields) == 2):
        first_unit = 3600
    elif len(fields) == 2 or kind in ("slurm", "lsf"):
        first_unit = 60
    else:
        first_unit = 1
    seconds = sum(field * first_unit // 60**place for place, field in enumerate(fields))
    return (int(days or 0) * 86400 + seconds) or None


def to_the_second(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def to_the_minute(seconds: int) -> str:
    minutes = -(-seconds // 60)
    return f"{minutes // 60:02}:{minutes % 60:02}"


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


Options = dict[str, Any]  # for one of dask-jobqueue's classes of job
_NOTHING = "(?!)"  # a pattern that never matches


def _mebibytes(table: Table) -> int:
    return ceil(parse_bytes(table.memory) / 2**20)


def _with_defaults(table: Table, defaults: dict[str, str]) -> list[str]:
    """Adds each default directive, unless one of the user's own has the words that it is listed under."""
    given = [*table.job_extra_directives, *table.job_directives_skip]
    lacking = [directive for words, directive in defaults.items() if not any(words in line for line in given)]
    return [*lacking, *table.job_extra_directives]


def _limit(table: Table, seconds: int | None, write: Callable[[int], str] = to_the_second) -> str | None:
    """Writes the wall time for a system that has no word for "no limit". A job that names none gets its queue's."""
    if seconds is None and table.walltime is not None:
        raise InputError(
            f"this batch system cannot be asked for no time limit, so walltime cannot be {table.walltime!r}: "
            'give the longest time that the queue allows, such as "48:00:00"'
        )
    return write(seconds) if seconds else None


def _slurm(table: Table, seconds: int | None) -> Options:
    return {}


def _pbs(table: Table, seconds: int | None) -> Options:
    return {"walltime": _limit(table, seconds)}


def _moab(table: Table, seconds: int | None) -> Options:
    resources = table.resource_spec or f"nodes=1:ppn={table.cores},mem={_mebibytes(table)}mb"
    return _pbs(table, seconds) | {"resource_spec": resources}


def _sge(table: Table, seconds: int | None) -> Options:
    """SGE counts memory by the slot. Its h_vmem would limit addresses, and a worker takes far more than it uses."""
    defaults = {"-S ": "-S /bin/bash"}
    if table.cores > 1:
        defaults["-pe "] = f"-pe {table.parallel_environment} {table.cores}"
    resources = table.resource_spec or f"mem_free={ceil(_mebibytes(table) / table.cores)}M"
    walltime = to_the_second(seconds) if seconds else table.walltime and "INFINITY"
    return {"walltime": walltime, "resource_spec": resources, "job_extra_directives": _with_defaults(table, defaults)}


def _lsf(table: Table, seconds: int | None) -> Options:
    """The option -M only limits memory, so rusage must reserve it. dask-jobqueue quotes the project by itself."""
    directives = _with_defaults(table, {"rusage": f'-R "rusage[mem={_mebibytes(table)}MB]"'})
    project = table.project and table.project.replace('"', r"\"")
    return {"walltime": _limit(table, seconds, to_the_minute), "job_extra_directives": directives, "project": project}


def _oar(table: Table, seconds: int | None) -> Options:
    property_name = table.memory_per_core_property_name or "not_applicable"
    return _pbs(table, seconds) | {"memory_per_core_property_name": property_name}


def _htcondor(table: Table, seconds: int | None) -> Options:
    """HTCondor has no wall time, but it removes a job for which an expression comes true. The status 2 is running."""
    assert isinstance(table, CondorTable)
    limit = {"periodic_remove": f"JobStatus == 2 && time() - EnteredCurrentStatus > {seconds}"} if seconds else {}
    return {"job_extra_directives": limit | table.job_extra_directives}


class System(NamedTuple):
    job_class: str  # in dask-jobqueue
    options: Callable[[Table, int | None], Options]  # takes the wall time in seconds
    listing: str  # the command that lists jobs; {user}, {ids} and {cluster} are filled in
    line: str  # matches a job's id, state and perhaps reason in that list
    running: str  # these two match a state; a job in any other is waiting
    ended: str
    stuck: str  # these two are sought in "STATE, reason"; a stuck job waits for something that only a person can change
    failed: str = _NOTHING  # the job could not be launched and stays in the queue, but a new one may do better
    dependency: str = _NOTHING  # a directive with which a job looks held while it only waits for another
    receipt: Callable[[Any, str], Receipt] = plain_receipt
    model: type[Table] = Table
    own_keys: tuple[str, ...] = ()  # that dask-jobqueue lacks


class Listed(NamedTuple):
    """What a batch system says of a job that has not ended."""

    is_running: bool
    is_stuck: bool
    has_failed: bool
    words: str


SYSTEMS = {
    "slurm": System(
        "slurm.SLURMJob",
        _slurm,
        listing="squeue {cluster} --noheader --all --user={user} '--format=%i %T %r'",
        line=r"(?P<id>\d+) (?P<state>\w+) ?(?P<reason>.*)",
        running="RUNNING",
        ended="COMPLET.*|CANCELLED|FAILED|TIMEOUT|OUT_OF_MEMORY|.*_FAIL|DEADLINE",
        stuck="PerJob|PerNode|QOSMin|MaxMemPerLimit|Partition(TimeLimit|NodeLimit|Config|M..Nodes)|NotAllowed|Invalid"
        "|BadConstraints|NeverSatisfied|ReservationDeleted|JobHeld|_HOLD|SPECIAL_EXIT",
        failed="(?i)requeued.(in.)?held|JobHoldMaxRequeue",
        receipt=slurm_receipt,
    ),
    "pbs": System(
        "pbs.PBSJob",
        _pbs,
        listing="qstat -u {user} {cluster}",
        line=r"(?P<id>\d+)\S*\s.*\s(?P<state>[A-Z])\s+\S+",
        running="R",
        ended="[CEFX]",
        stuck="^H",
        dependency="depend=",
        receipt=pbs_receipt,
    ),
    "sge": System(
        "sge.SGEJob",
        _sge,
        listing="qstat -u {user}",
        line=r"(?P<id>\d+)(?:\s+\S+){3}\s+(?P<state>\w+).*",
        running="R?[rt]",
        ended="d.*",
        stuck="^h",
        failed="^E",
        dependency="-hold_jid",
        own_keys=("parallel_environment",),
    ),
    "lsf": System(
        "lsf.LSFJob",
        _lsf,
        listing="bjobs -a -w -u {user}",
        line=r"(?P<id>\d+)\s+\S+\s+(?P<state>\w+).*",
        running="RUN",
        ended="DONE|EXIT|ZOMBI",
        stuck="PSUSP",
    ),
    "oar": System(
        "oar.OARJob",
        _oar,
        listing="oarstat --state {ids}",
        line=r"(?P<id>\d+): (?P<state>\w+)",
        running="Running",
        ended="Terminated|Error|Finishing",
        stuck="Hold",
    ),
    "moab": System(
        "moab.MoabJob",
        _moab,
        listing="showq -u {user}",
        line=r"(?:\w+\.)?(?P<id>\d+)\S*\s+\S+\s+(?P<state>[A-Z]\w+)\s+\d.*",
        running="Running",
        ended="Completed|Removed|Canceling",
        stuck="Hold",
        dependency="depend=",
    ),
    "htcondor": System(
        "htcondor.HTCondorJob",
        _htcondor,
        listing="condor_q {cluster} {user} -af:j JobStatus HoldReason",
        line=r"(?P<id>\d+\.\d+) (?P<state>\d) (?:undefined|(?P<reason>.*))",
        running="[26]",
        ended="[34]",
        stuck="^5.*(condor_hold|submitted on hold)",
        failed="^5(?!.*(condor_hold|submitted on hold|Spooling))",
        receipt=htcondor_receipt,
        model=CondorTable,
        own_keys=("walltime",),
    ),
}


def read_listing(system: System, printed: str, directives: str = "") -> dict[str, Listed]:
    """Gives the jobs that have not ended, by their ids."""
    jobs, may_look_held = {}, re.search(system.dependency, directives) is not None
    for line in printed.splitlines():
        found = re.fullmatch(system.line, line.strip())
        if found and not re.fullmatch(system.ended, found["state"]):
            reason = found.groupdict().get("reason")
            words = f"{found['state']}, {reason}" if reason and reason != "None" else found["state"]
            is_running = re.fullmatch(system.running, found["state"]) is not None
            has_failed = not is_running and re.search(system.failed, words) is not None
            is_stuck = not (is_running or has_failed or may_look_held) and re.search(system.stuck, words) is not None
            jobs[found["id"]] = Listed(is_running, is_stuck, has_failed, words)
    return jobs

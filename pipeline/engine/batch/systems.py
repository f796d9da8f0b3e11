"""What differs between batch systems, with one row of SYSTEMS for each.

A system has its own syntax for wall times, its own directives for resources, its own way to identify a submitted job,
and its own listing: the output of the command that shows the queue.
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

_SBATCH = re.compile(
    r"(?:Submitted batch job |^(?=\d+(?:;\S+)?$))(?P<id>\d+)(?:(?: on cluster |;)(?P<cluster>\S+))?", re.MULTILINE
)
_CONDOR_FLAGS = {"-name": "-name", "-n": "-name", "-remote": "-name", "-r": "-name", "-pool": "-pool", "-addr": "-addr"}
_NEVER_MATCHES = "(?!)"

# SLURM's reason is a code of one word, or a sentence that takes its place and may hold a site's names for things.
_SLURM_PARTITION_REFUSES = (
    r"^\S+, (Partition(TimeLimit|NodeLimit|Config|M..Nodes)|MaxMemPerLimit|\w+NotAllowed)$"
    r"|(permitted to|can't) use this partition"
)
_SLURM_STUCK = (
    r"^(\w+_HOLD|SPECIAL_EXIT)\b"
    r"|^\S+, \w*(PerJob|PerNode|QOSMin|Invalid(?!Reason)|BadConstraints|NeverSatisfied|ReservationDeleted|JobHeld)\w*$"
    r"|^\S+, (Reservation \S+ (was deleted|is invalid)|job requeued in special exit state)"
    r"|^PENDING, (BurstBufferOperation|burst_buffer/|Burst buffer .*error)"
)

Options = dict[str, Any]  # keyword arguments for a dask-jobqueue job class


class JobHandle(NamedTuple):
    """Identifies a submitted job. Its id alone is unique only within one of a site's clusters."""

    job_id: str  # as it appears in listings and in the names of logs
    full_id: str  # as the cancel command takes it
    cancel_command: tuple[str, ...]
    listing_args: tuple[str, ...] = ()  # these point the listing command at the job's cluster
    cluster: str | None = None

    def __str__(self) -> str:
        return f"job {self.job_id} on cluster {self.cluster}" if self.cluster else f"job {self.job_id}"


class JobStatus(NamedTuple):
    """The status of a job that has not ended."""

    is_running: bool
    is_stuck: bool  # it is pending for a reason that normally needs a person, such as a hold or an invalid account
    has_failed: bool  # it could not be launched and stays in the queue, but a new job may succeed
    description: str  # "STATE, reason", as the system reports them


def wall_seconds(system_name: str, walltime: str | None) -> int | None:
    """Parses a wall time as this system would, and returns None for no limit. HH:MM:SS works on every system."""
    if walltime is None or walltime.lower() in ("unlimited", "infinite"):
        return None
    match = re.fullmatch(r"(?:([0-9]{1,4})-)?([0-9]{1,9}(?::[0-9]{1,2}){0,2})", walltime)
    if not match:
        raise InputError(f'walltime must be a time such as "04:00:00", not {walltime!r}')
    days, fields = match[1], [int(field) for field in match[2].split(":")]
    if days or len(fields) == 3 or system_name == "oar" or (system_name == "lsf" and len(fields) == 2):
        first_unit = 3600
    elif len(fields) == 2 or system_name in ("slurm", "lsf"):
        first_unit = 60
    else:
        first_unit = 1
    seconds = sum(field * first_unit // 60**index for index, field in enumerate(fields))
    return (int(days or 0) * 86400 + seconds) or None


def _hh_mm_ss(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _hh_mm(seconds: int) -> str:
    return _hh_mm_ss(60 * ceil(seconds / 60)).removesuffix(":00")


def default_handle(job: Any, output: str) -> JobHandle:
    """Returns the handle of a dask-jobqueue job from its submission's output. Raises ValueError if that has no id."""
    job_id = job._job_id_from_submit_output(output)
    return JobHandle(job_id, job_id, tuple(shlex.split(job.cancel_command)))


def slurm_handle(job: Any, output: str) -> JobHandle:
    """Parses sbatch's output, which alone names the chosen cluster. A site's wrapper may print other numbers first."""
    found = _SBATCH.search(output)
    if found is None:
        raise ValueError(output)
    flags = (f"--clusters={found['cluster']}",) if found["cluster"] else ()
    return JobHandle(found["id"], found["id"], (job.cancel_command, *flags), flags, found["cluster"])


def pbs_handle(job: Any, output: str) -> JobHandle:
    """Adds the server to the handle if the queue names one, as `long@other` does."""
    servers = re.findall(r"^#PBS .*-q\s*\S*@([\w.:-]+)", job.job_header, re.MULTILINE)
    found = re.search(r"^(\d+)(\.\S+)?$", output, re.MULTILINE)
    handle = default_handle(job, found[0] if found else output)
    if found is None or not servers:
        return handle
    return handle._replace(full_id=f"{found[0]}@{servers[-1]}", listing_args=(f"@{servers[-1]}",), cluster=servers[-1])


def htcondor_handle(job: Any, output: str) -> JobHandle:
    """Adds the flags with which submit_command_extra selects another scheduler daemon, if any."""
    handle, arguments = default_handle(job, output), shlex.split(job.submit_command)
    chosen = {_CONDOR_FLAGS[flag]: value for flag, value in pairwise(arguments) if flag in _CONDOR_FLAGS}
    flags = tuple(word for pair in chosen.items() for word in pair)
    missing = tuple(word for pair in chosen.items() if pair[0] not in handle.cancel_command for word in pair)
    cancel_command = handle.cancel_command + missing
    return handle._replace(cancel_command=cancel_command, listing_args=flags, cluster=chosen.get("-name"))


def _mebibytes(table: Table) -> int:
    return ceil(parse_bytes(table.memory) / 2**20)


def _with_defaults(table: Table, defaults: dict[str, str]) -> list[str]:
    """Returns the user's directives, plus each default whose key appears in none of them and is not skipped."""
    given = [*table.job_extra_directives, *table.job_directives_skip]
    missing = [directive for key, directive in defaults.items() if not any(key in line for line in given)]
    return [*missing, *table.job_extra_directives]


def _finite_walltime(table: Table, seconds: int | None, write: Callable[[int], str] = _hh_mm_ss) -> str | None:
    """Formats the wall time for a system that cannot request "no limit". Without one, the queue's default applies."""
    if seconds is None and table.walltime is not None:
        raise InputError(
            f"this batch system cannot be asked for no time limit, so walltime cannot be {table.walltime!r}: "
            'give the longest time that the queue allows, such as "48:00:00"'
        )
    return write(seconds) if seconds else None


def _pbs(table: Table, seconds: int | None) -> Options:
    return {"walltime": _finite_walltime(table, seconds)}


def _moab(table: Table, seconds: int | None) -> Options:
    resources = table.resource_spec or f"nodes=1:ppn={table.cores},mem={_mebibytes(table)}mb"
    return _pbs(table, seconds) | {"resource_spec": resources}


def _sge(table: Table, seconds: int | None) -> Options:
    """SGE counts memory per slot. We use mem_free, since h_vmem limits virtual memory, which far exceeds real use."""
    defaults = {"-S ": "-S /bin/bash"}
    if table.cores > 1:
        defaults["-pe "] = f"-pe {table.parallel_environment} {table.cores}"
    resources = table.resource_spec or f"mem_free={ceil(_mebibytes(table) / table.cores)}M"
    walltime = _hh_mm_ss(seconds) if seconds else table.walltime and "INFINITY"
    return {"walltime": walltime, "resource_spec": resources, "job_extra_directives": _with_defaults(table, defaults)}


def _lsf(table: Table, seconds: int | None) -> Options:
    """LSF's -M only limits memory, so rusage must reserve it. dask-jobqueue adds the quotes around the project."""
    directives = _with_defaults(table, {"rusage": f'-R "rusage[mem={_mebibytes(table)}MB]"'})
    project = table.project and table.project.replace('"', r"\"")
    walltime = _finite_walltime(table, seconds, _hh_mm)
    return {"walltime": walltime, "job_extra_directives": directives, "project": project}


def _oar(table: Table, seconds: int | None) -> Options:
    property_name = table.memory_per_core_property_name or "not_applicable"
    return _pbs(table, seconds) | {"memory_per_core_property_name": property_name}


def _htcondor(table: Table, seconds: int | None) -> Options:
    """HTCondor has no wall time, so periodic_remove enforces one. The status 2 means running."""
    assert isinstance(table, CondorTable)
    limit = {"periodic_remove": f"JobStatus == 2 && time() - EnteredCurrentStatus > {seconds}"} if seconds else {}
    return {"job_extra_directives": limit | table.job_extra_directives}


class System(NamedTuple):
    """How to use one batch system. The fields from `line` to `dependency` are regular expressions."""

    job_class: str  # in dask-jobqueue
    options: Callable[[Table, int | None], Options]  # takes the wall time in seconds
    listing: str  # the command that lists jobs; {user}, {ids} and {cluster} are filled in
    line: str  # matches a job's id, state and perhaps queues and reason in that list
    running: str  # matches the states of a running job
    ended: str  # matches the states of an ended job; in any other state a job is pending
    stuck: str  # searched for in JobStatus.description, to set is_stuck
    failed: str = _NEVER_MATCHES  # likewise, to set has_failed
    queue_refuses: str = _NEVER_MATCHES  # like `stuck`, but about one queue, so a job that has others may yet start
    dependency: str = _NEVER_MATCHES  # a directive that makes a job appear held while it waits for another job
    handle: Callable[[Any, str], JobHandle] = default_handle
    model: type[Table] = Table
    extra_keys: tuple[str, ...] = ()  # keys of [cluster] that dask-jobqueue lacks


SYSTEMS = {
    "slurm": System(
        "slurm.SLURMJob",
        lambda table, seconds: {},
        listing="squeue {cluster} --noheader --all --user={user} '--format=%i %P %T %r'",
        line=r"(?P<id>\d+) (?P<queues>\S+) (?P<state>\S+) ?(?P<reason>.*)",
        running="RUNNING",
        ended="COMPLET.*|CANCELLED|FAILED|TIMEOUT|OUT_OF_MEMORY|.*_FAIL|DEADLINE",
        stuck=_SLURM_STUCK,
        failed="(?i)requeued.(in.)?held|JobHoldMaxRequeue",
        queue_refuses=_SLURM_PARTITION_REFUSES,
        handle=slurm_handle,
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
        handle=pbs_handle,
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
        extra_keys=("parallel_environment",),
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
        handle=htcondor_handle,
        model=CondorTable,
        extra_keys=("walltime",),
    ),
}


def parse_listing(system: System, output: str, directives: str = "") -> dict[str, JobStatus]:
    """Returns the status of each job that has not ended, by id. `directives` are the user's extra directives."""
    jobs, has_dependency = {}, re.search(system.dependency, directives) is not None
    for line in output.splitlines():
        found = re.fullmatch(system.line, line.strip())
        if found and not re.fullmatch(system.ended, found["state"]):
            reason = found.groupdict().get("reason")
            description = f"{found['state']}, {reason}" if reason and reason != "None" else found["state"]
            is_running = re.fullmatch(system.running, found["state"]) is not None
            has_failed = not is_running and re.search(system.failed, description) is not None
            has_other_queues = "," in found.groupdict().get("queues", "")
            stuck = system.stuck if has_other_queues else f"{system.stuck}|{system.queue_refuses}"
            is_stuck = not (is_running or has_failed or has_dependency) and re.search(stuck, description) is not None
            jobs[found["id"]] = JobStatus(is_running, is_stuck, has_failed, description)
    return jobs

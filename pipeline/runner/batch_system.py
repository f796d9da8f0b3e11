"""Workers that run as jobs of SLURM or another batch system, through dask-jobqueue."""

import re
import shlex
import shutil
import sys
from inspect import signature
from typing import Any

from distributed import Security, Status

from ..arguments import checks
from ..errors import InputError, cause_of

LOOPBACK = "127.0.0.1"
SYSTEMS = {
    "slurm": "SLURM",
    "pbs": "PBS",
    "sge": "SGE",
    "lsf": "LSF",
    "oar": "OAR",
    "moab": "Moab",
    "htcondor": "HTCondor",
}
LIFETIME, STAGGER = 0.9, 0.04  # of the wall time: workers retire between 86% and 94% of it, and not all at once
_OUR_KEYS = ("min_jobs", "max_jobs", "host", "scheduler_options")
_NOT_KEYS = {"self", "scheduler", "name", "base_class_kwargs"}


def _wall_seconds(kind: str, walltime: object) -> int:
    written = re.fullmatch(r"(?:([0-9]+)-)?([0-9]+(?::[0-9]+){0,2})", str(walltime))
    if not written:
        raise InputError(f'walltime must be a time such as "04:00:00", not {walltime!r}')
    fields = [int(field) for field in written[2].split(":")]
    from_hours = written[1] or len(fields) == 3 or kind == "oar" or (kind, len(fields)) == ("lsf", 2)
    first = 3600 if from_hours else 60 if len(fields) == 2 or kind in ("slurm", "lsf") else 1
    return int(written[1] or 0) * 86400 + sum(field * first // 60**place for place, field in enumerate(fields))


def _shell_word(text: str) -> str:
    """Quoted, unless it is plain but for variables such as $TMPDIR, which a job needs to expand."""
    return text if re.fullmatch(r"([\w/.:-]|\$\w|\$\{\w+\})+", text) else shlex.quote(text)


class BatchSystem:
    def __init__(self, kind: str, table: dict[str, Any], security: Security | None) -> None:
        try:
            import dask_jobqueue
        except ImportError:
            raise InputError(
                f"a {kind} cluster needs dask-jobqueue: install magicseeds with the extra [cluster]"
            ) from None
        self._kind, self._cluster_class = kind, getattr(dask_jobqueue, f"{SYSTEMS[kind]}Cluster")
        self._job_class, self._security = self._cluster_class.job_cls, security
        known = {
            key for base in self._job_class.__mro__[:-2] for key in signature(base.__init__).parameters
        } - _NOT_KEYS
        for key, value in table.items():
            checks.choice("key of [cluster]", key, [*_OUR_KEYS, *sorted(known)])
            if key != "job_script_prologue" and "\\n" in repr(value):
                raise InputError(f"{key} in [cluster] must be one line")
        if not {"cores", "memory"} <= table.keys():
            raise InputError('[cluster] needs the cores and memory of one job, such as cores = 8 and memory = "16GB"')
        self._most_jobs = checks.whole("max_jobs", table.get("max_jobs", max(table.get("min_jobs", 1), 1)), 1)
        self._fewest_jobs = checks.whole("min_jobs", table.get("min_jobs", 0), 0, self._most_jobs)
        self.most_cores = self._most_jobs * checks.whole("cores", table["cores"], 1)
        self._scheduler = {"dashboard_address": f"{LOOPBACK}:0", **table.get("scheduler_options", {})}
        if "host" in table:
            self._scheduler["host"] = table["host"]
        if "interface" not in table | self._scheduler:
            self._scheduler.setdefault("host", LOOPBACK)
        self.is_on_loopback = self._scheduler.get("host") == LOOPBACK
        self._job = self._job_options({key: value for key, value in table.items() if key not in _OUR_KEYS})

    def _job_options(self, given: dict[str, Any]) -> dict[str, Any]:
        arguments = [*map(str, given.get("worker_extra_args", [])), "--no-dashboard"]
        if self.is_on_loopback and "--host" not in arguments:
            arguments += ["--host", LOOPBACK]
        if "walltime" in given and "--lifetime" not in arguments:
            seconds = _wall_seconds(self._kind, given["walltime"])
            arguments += ["--lifetime", f"{LIFETIME * seconds:.0f}s", "--lifetime-stagger", f"{STAGGER * seconds:.0f}s"]
        options = {"processes": 1, "job_name": "magicseeds", "python": sys.executable} | given
        options |= {key: _shell_word(str(options[key])) for key in ("python", "local_directory") if key in options}
        return options | {"worker_extra_args": arguments}

    def job_script(self) -> str:
        protocol = "tls://" if self._security else "tcp://"
        options = self._job | ({"security": self._security, "protocol": protocol} if self._security else {})
        try:
            return self._job_class(
                f"{protocol}SCHEDULER:PORT", name="NAME", **options | {"log_directory": None}
            ).job_script()
        except (TypeError, ValueError) as error:
            raise InputError(f"[cluster] makes no job: {cause_of(error)}") from None

    def start(self) -> Any:
        self.job_script()
        if not shutil.which(submit := self._job_class.submit_command.split()[0]):
            raise InputError(f"{submit} is not installed here, so no {self._kind} job can be submitted")
        try:
            cluster = self._cluster_class(scheduler_options=self._scheduler, security=self._security, **self._job)
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"cannot start the cluster: {cause_of(error)}") from None

        async def submit_one() -> None:  # adaptive scaling would only log a refusal, and try again for ever
            cluster.scale(jobs=1)
            await cluster

        try:
            cluster.sync(submit_one)
        except BaseException as error:
            for job in cluster.workers.values():  # Dask cannot close a cluster with a job that never started
                job.status = Status.failed
            cluster.close()
            if isinstance(error, RuntimeError):
                raise InputError(f"{submit} refused the job: {cause_of(error).rpartition('stderr: ')[2]}") from None
            raise
        # A short target makes every waiting task ask for a core.
        cluster.adapt(
            minimum_jobs=self._fewest_jobs, maximum_jobs=self._most_jobs, target_duration="10ms", wait_count=30
        )
        return cluster

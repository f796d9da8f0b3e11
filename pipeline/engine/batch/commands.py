"""Submits, lists and cancels jobs with the batch system's own commands, and reads their logs."""

import asyncio
import getpass
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import InputError, cause_of
from .script import JobFactory
from .systems import JobHandle, JobStatus, parse_listing

TIMEOUT_SECONDS = 30  # if the controller is busy, sbatch retries silently for minutes
_LOG_LINES, _LOG_CHARACTERS = 3, 400
# Environment variables that are unset for SLURM's commands, since they could hide our jobs or select the wrong cluster.
_QUERY_VARIABLES = re.compile("SQUEUE_.*|SCANCEL_.*|SLURM_CLUSTERS")
_SUBMIT_VARIABLES = re.compile("SBATCH_WAIT|SBATCH_ARRAY_INX")  # these make sbatch block, or submit an array


class CommandFailed(Exception):
    """A batch system's command failed. The message includes its output."""


def _run(command: Sequence[str], unset: re.Pattern[str], shell: bool = False) -> str:
    """Runs a command without the environment variables that match `unset`, and returns its output.

    The command gets its own session, so that signals from the terminal do not interrupt it.
    """
    try:
        process = subprocess.Popen(
            command,
            shell=shell,
            env={name: value for name, value in os.environ.items() if not unset.fullmatch(name)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise CommandFailed(cause_of(error)) from None
    with process:
        try:
            output, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # the command may be a site's wrapper around the real one
            raise CommandFailed(f"it did not answer within {TIMEOUT_SECONDS} s") from None
    if process.returncode and "No job found" not in errors:  # LSF reports an empty list as a failure
        raise CommandFailed(" ".join((errors.strip() or output).split()) or "it gave no reason")
    return output


async def _run_submitter(command: Sequence[str], shell: bool = False) -> str:
    return _run(command, _SUBMIT_VARIABLES, shell)


class Commands:
    """Runs one batch system's commands, for jobs whose workers connect to the address `scheduler`."""

    def __init__(self, factory: JobFactory, scheduler: str) -> None:
        self._factory, self._scheduler = factory, scheduler
        self.submitter = factory.job_class.submit_command
        if not shutil.which(self.submitter):
            raise InputError(
                f"{self.submitter} is not installed here, so no {factory.system_name} job can be submitted"
            )

    def submit(self, name: str) -> JobHandle:
        """Submits a job. Its worker is called `name`, with a numeric suffix if there are several.

        dask-jobqueue only builds the script and the command. It is never told the job's id, since it would cancel the
        job by id alone, perhaps on the wrong cluster.
        """
        job = self._factory.new_job(self._scheduler, name)
        job._call = _run_submitter
        if getattr(job, "use_stdin", False):  # LSF: dask-jobqueue would discard bsub's error message
            job.submit_command, job.job_id_regexp = "sh -c 'exec bsub 2>&1'", r"Job <(?P<job_id>\d+)>"
        try:
            with job.job_file() as script:
                output = asyncio.run(job._submit_job(script))
        except (CommandFailed, OSError, ValueError) as error:
            cause = error if isinstance(error, CommandFailed) else cause_of(error)
            raise CommandFailed(f"{self.submitter} refused the job: {cause}") from None
        try:
            return self._factory.system.handle(job, output)
        except ValueError:
            raise CommandFailed(f"{self.submitter} printed no job id: {output.strip()!r}") from None

    def cancel(self, jobs: Sequence[JobHandle]) -> list[str]:
        """Cancels jobs, with one command per cluster. Returns a warning for each command that may have left some."""
        warnings = []
        for prefix in dict.fromkeys(job.cancel_command for job in jobs):
            group = [job for job in jobs if job.cancel_command == prefix]
            command = [*prefix, *(job.full_id for job in group)]
            try:
                _run(command, _QUERY_VARIABLES)
            except CommandFailed as failure:
                listing, failures = self.listing(group)
                if failures or any(listing.values()):  # most systems refuse to cancel a job that has ended
                    warnings.append(f"Jobs may be left in the queue, since `{shlex.join(command)}` failed: {failure}")
        return warnings

    def listing(self, jobs: Sequence[JobHandle]) -> tuple[dict[JobHandle, JobStatus | None], list[str]]:
        """Returns the status of each job (None if it has ended), and the errors of any clusters that did not answer.

        The jobs of such a cluster are left out of the result.
        """
        system, directives = self._factory.system, " ".join(self._factory.table.job_extra_directives)
        found: dict[JobHandle, JobStatus | None] = {}
        failures = []
        for arguments in dict.fromkeys(job.listing_args for job in jobs):
            group = [job for job in jobs if job.listing_args == arguments]
            ids = " ".join(f"--job {job.job_id}" for job in group)
            user = shlex.quote(getpass.getuser())
            command = shlex.split(system.listing.format(user=user, ids=ids, cluster=shlex.join(arguments)))
            try:
                status = parse_listing(system, _run(command, _QUERY_VARIABLES), directives)
            except CommandFailed as failure:
                failures.append(f"{command[0]}: {failure}")
            else:
                found |= {job: status.get(job.job_id) for job in group}
        return found, failures

    def find_log(self, job_id: str, submitted: float) -> tuple[Path, str] | None:
        """Returns the path and text of a job's log, preferring standard error, or None if there is none.

        Every system puts the job's id in the file name. OAR ignores log_directory and uses the working directory.
        """
        has_id = re.compile(rf"(?<![0-9]){re.escape(job_id)}(?![0-9])")
        with suppress(OSError):  # the log only helps to explain another failure
            files = [*Path(self._factory.table.log_directory).iterdir(), *Path().glob("OAR.*"), *Path().glob("slurm-*")]
            logs = [file for file in files if has_id.search(file.name) and file.stat().st_mtime > submitted - 60]
            for file in sorted(logs, key=lambda file: not re.search(r"err$|\.e\d+$|\.ER$", file.name)):
                if text := file.read_text(errors="replace").strip():
                    return file, text
        return None


def log_tail(log: str) -> str:
    """Returns the last few lines of a log, joined into one."""
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    return " | ".join(lines[-_LOG_LINES:])[-_LOG_CHARACTERS:]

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
from .script import JobMaker
from .systems import Listed, Receipt, read_listing

COMMAND_SECONDS = 30  # a busy sbatch would try again for minutes, without a word
_LOG_LINES, _LOG_LETTERS = 3, 400
# The user's defaults for SLURM's commands. These would hide our jobs, or point at another cluster than theirs.
_QUERY_DEFAULTS = re.compile("SQUEUE_.*|SCANCEL_.*|SLURM_CLUSTERS")
_SUBMIT_DEFAULTS = re.compile("SBATCH_WAIT|SBATCH_ARRAY_INX")  # with these, sbatch would block, or make many jobs


class CommandFailed(Exception):
    """Its message has the command's own words."""


def _run(command: Sequence[str], unset: re.Pattern[str], shell: bool = False) -> str:
    """Returns a command's output. It has its own session, so that the terminal's signals cannot cut it short."""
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
            printed, errors = process.communicate(timeout=COMMAND_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # the command may be a site's wrapper around the real one
            raise CommandFailed(f"it did not answer within {COMMAND_SECONDS} s") from None
    if process.returncode and "No job found" not in errors:  # LSF takes an empty list for a failure
        raise CommandFailed(" ".join((errors.strip() or printed).split()) or "it gave no reason")
    return printed


async def _run_submitter(command: Sequence[str], shell: bool = False) -> str:
    return _run(command, _SUBMIT_DEFAULTS, shell)


class Commands:
    def __init__(self, maker: JobMaker, scheduler: str) -> None:
        self._maker, self._scheduler = maker, scheduler
        self.submitter = maker.job_class.submit_command
        if not shutil.which(self.submitter):
            raise InputError(f"{self.submitter} is not installed here, so no {maker.kind} job can be submitted")

    def submit(self, name: str) -> Receipt:
        """Submits a job whose workers have this name, or this name and a number.

        dask-jobqueue only builds the script and the command. It never holds the id, so it cannot cancel by id alone.
        """
        job = self._maker.new_job(self._scheduler, name)
        job._call = _run_submitter
        if getattr(job, "use_stdin", False):  # there dask-jobqueue throws away the reason for a refusal
            job.submit_command, job.job_id_regexp = "sh -c 'exec bsub 2>&1'", r"Job <(?P<job_id>\d+)>"
        try:
            with job.job_file() as script:
                printed = asyncio.run(job._submit_job(script))
        except (CommandFailed, OSError, ValueError) as error:
            words = error if isinstance(error, CommandFailed) else cause_of(error)
            raise CommandFailed(f"{self.submitter} refused the job: {words}") from None
        try:
            return self._maker.system.receipt(job, printed)
        except ValueError:
            raise CommandFailed(f"{self.submitter} printed no job id: {printed.strip()!r}") from None

    def cancel(self, jobs: Sequence[Receipt]) -> list[str]:
        """Runs one command for each cluster. Returns a warning for each whose jobs may still be there."""
        warnings = []
        for start in dict.fromkeys(job.cancel_command for job in jobs):
            group = [job for job in jobs if job.cancel_command == start]
            command = [*start, *(job.full_id for job in group)]
            try:
                _run(command, _QUERY_DEFAULTS)
            except CommandFailed as failure:
                if not self._have_ended(group):  # most systems refuse to cancel a job that has ended
                    warnings.append(f"Jobs may be left in the queue, since `{shlex.join(command)}` failed: {failure}")
        return warnings

    def _have_ended(self, jobs: Sequence[Receipt]) -> bool:
        listing, failures = self.listing(jobs)
        return not failures and not any(listing.values())

    def listing(self, jobs: Sequence[Receipt]) -> tuple[dict[Receipt, Listed | None], list[str]]:
        """Asks each job's cluster. An ended job gives None. A cluster that fails gives its cause, and no jobs."""
        system, directives = self._maker.system, " ".join(self._maker.table.job_extra_directives)
        found: dict[Receipt, Listed | None] = {}
        failures = []
        for arguments in dict.fromkeys(job.listing_args for job in jobs):
            group = [job for job in jobs if job.listing_args == arguments]
            ids = " ".join(f"--job {job.job_id}" for job in group)
            user = shlex.quote(getpass.getuser())
            command = shlex.split(system.listing.format(user=user, ids=ids, cluster=shlex.join(arguments)))
            try:
                listed = read_listing(system, _run(command, _QUERY_DEFAULTS), directives)
            except CommandFailed as failure:
                failures.append(f"{command[0]}: {failure}")
            else:
                found |= {job: listed.get(job.job_id) for job in group}
        return found, failures

    def log_of(self, job_id: str, submitted: float) -> tuple[Path, str] | None:
        """Finds a job's log and its text. Every system puts the job's id in the name, and OAR ignores the folder."""
        has_id = re.compile(rf"(?<![0-9]){re.escape(job_id)}(?![0-9])")
        with suppress(OSError):  # the log only helps to explain another failure
            files = [*Path(self._maker.table.log_directory).iterdir(), *Path().glob("OAR.*"), *Path().glob("slurm-*")]
            own = [file for file in files if has_id.search(file.name) and file.stat().st_mtime > submitted - 60]
            for file in sorted(own, key=lambda file: not re.search(r"err$|\.e\d+$|\.ER$", file.name)):
                if text := file.read_text(errors="replace").strip():
                    return file, text
        return None


def end_of(log: str) -> str:
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    return " | ".join(lines[-_LOG_LINES:])[-_LOG_LETTERS:]

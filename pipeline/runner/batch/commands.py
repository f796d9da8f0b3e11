"""Submits, lists and cancels jobs with the batch system's own commands, and reads their logs."""

import asyncio
import getpass
import re
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...errors import InputError, cause_of
from .script import JobMaker
from .systems import Listed, read_listing

COMMAND_SECONDS = 30  # a busy sbatch would try again for minutes, without a word
_LOG_LINES, _LOG_LETTERS = 3, 400


class CommandFailed(Exception):
    """Its message has the command's own words."""


def _own_words(error: Exception) -> str:
    """Takes what the command printed out of dask-jobqueue's report of it."""
    printed = re.search(r"stdout:(.*)stderr:(.*)", str(error), re.DOTALL)
    if printed is None:
        return cause_of(error)
    return " ".join((printed[2].strip() or printed[1]).split()) or "it gave no reason"


class Commands:
    def __init__(self, maker: JobMaker, scheduler: str) -> None:
        self._maker, self._scheduler = maker, scheduler
        self.submitter = maker.job_class.submit_command
        if not shutil.which(self.submitter):
            raise InputError(f"{self.submitter} is not installed here, so no {maker.kind} job can be submitted")

    def submit(self, name: str) -> Any:
        """Returns dask-jobqueue's job, whose workers have this name, or this name and a number."""
        job = self._maker.new_job(self._scheduler, name)
        if getattr(job, "use_stdin", False):  # there dask-jobqueue throws away the reason for a refusal
            job.submit_command, job.job_id_regexp = "sh -c 'exec bsub 2>&1'", r"Job <(?P<job_id>\d+)>"
        if shutil.which("timeout"):
            job.submit_command = f"timeout --foreground --verbose {COMMAND_SECONDS} {job.submit_command}"
        try:
            asyncio.run(job.start())
        except (OSError, RuntimeError, ValueError) as error:
            raise CommandFailed(f"{self.submitter} refused the job: {_own_words(error)}") from None
        return job

    def cancel(self, jobs: list[Any]) -> None:
        async def cancel_all() -> None:
            closing = asyncio.gather(*(job.close() for job in jobs), return_exceptions=True)
            with suppress(TimeoutError):
                await asyncio.wait_for(closing, COMMAND_SECONDS)

        asyncio.run(cancel_all())

    def listing(self, ids: list[str]) -> dict[str, Listed]:
        system, flags = self._maker.system, " ".join(f"--job {job_id}" for job_id in ids)
        command = shlex.split(system.listing.format(user=shlex.quote(getpass.getuser()), ids=flags))
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=COMMAND_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise CommandFailed(f"{command[0]}: {cause_of(error)}") from None
        if done.returncode and "No job found" not in done.stderr:  # LSF takes an empty list for a failure
            raise CommandFailed(f"{command[0]}: {' '.join(done.stderr.split())}")
        return read_listing(system, done.stdout)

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

"""Runs commands on the tests' SLURM cluster, and injects faults into their batch jobs."""

import json
import subprocess
import sys

import pytest

from support import start, wait_until

# A prologue that makes only the first job fail.
DIES_ONCE = "mkdir died-once 2>/dev/null && exit 1"


def shell_script(path, *lines):
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)
    return str(path)


def retiring_once(folder, first_arguments=()):
    """Returns cluster settings under which only the first job retires at its wall time.

    If every job were that short, on a busy machine each would expire during start-up.
    """
    python = shell_script(
        folder / "python",
        f'mkdir retired-once 2>/dev/null && exec {sys.executable} "$@" {" ".join(first_arguments)}',
        f'exec {sys.executable} "$@" --lifetime 1h',
    )
    return {"cores": 2, "processes": 2, "walltime": "0:10", "python": python}


def write_config(folder, **keys):
    table = {"kind": "slurm", "cores": 1, "memory": "1GB", "walltime": "00:10:00"} | keys
    lines = [f"{key} = {json.dumps(value)}" for key, value in table.items()]
    (folder / "slurm.toml").write_text("\n".join(["[cluster]", *lines, ""]))


class BatchRun:
    def __init__(self, slurm, folder, command, launch=start, **keys):
        self.slurm, self.folder, self.name = slurm, folder, keys.setdefault("job_name", folder.name)
        write_config(folder, **keys)
        self.process = launch(*command, "--config", "slurm.toml", "--json", env=slurm, cwd=folder)

    def jobs(self):
        command = ["squeue", "--noheader", "--format=%i", f"--name={self.name}"]
        return subprocess.check_output(command, env=self.slurm, text=True).split()

    def cancel_a_job(self):
        subprocess.run(["scancel", wait_until(self.jobs)[0]], env=self.slurm, check=True)

    def end(self, status=0):
        """Waits for the command to exit and its jobs to leave the queue, and returns stdout and stderr."""
        try:
            answer, errors = self.process.communicate(timeout=200)
        except subprocess.TimeoutExpired as timeout:
            self.process.terminate()
            pytest.fail(f"The command has not ended. So far it has said:\n{(timeout.stderr or b'').decode()}")
        assert self.process.returncode == status, errors
        assert "Traceback" not in errors
        wait_until(lambda: not self.jobs(), 60)
        return answer, errors

"""Turns a [cluster] table into dask-jobqueue's jobs, and into the options of the scheduler that they join."""

import re
import shlex
import sys
from importlib import import_module
from inspect import signature
from tempfile import TemporaryDirectory
from typing import Any

from dask.utils import parse_bytes, parse_timedelta
from distributed import Security

from ...display.amounts import counted, size_in_words
from ...errors import InputError, cause_of
from .systems import SYSTEMS, Options
from .table import read_table
from .walltime import wall_seconds

LOOPBACK = "127.0.0.1"
LIFETIME, STAGGER = 0.9, 0.04  # of the wall time: workers retire between 86% and 94% of it, and not all at once
PROCESS_BYTES, LEAST_THREAD_BYTES = 350 * 10**6, 100 * 10**6
_LOOPBACK_SECONDS = 30  # a worker that has not reached a scheduler on loopback by then is on another machine
_OUR_KEYS = ("min_jobs", "max_jobs", "host", "scheduler_options")
_NOT_KEYS = {"self", "scheduler", "name", "security", "base_class_kwargs"}
_IN_DIRECTIVES = ("job_name", "queue", "account", "project")


def _shell_word(text: str) -> str:
    """Quotes a path, unless it is plain but for variables such as $TMPDIR, which a job needs to expand."""
    return text if re.fullmatch(r"([\w/.:-]|\$\w|\$\{\w+\})+", text) else shlex.quote(text)


def _job_class(kind: str) -> Any:
    module, name = SYSTEMS[kind].job_class.split(".")
    try:
        return getattr(import_module(f"dask_jobqueue.{module}"), name)
    except ImportError:
        raise InputError(f"a {kind} cluster needs dask-jobqueue: install magicseeds with the extra [cluster]") from None


class JobMaker:
    def __init__(self, kind: str, given: dict[str, Any], security: Security | None) -> None:
        self.kind, self.system, self.security = kind, SYSTEMS[kind], security
        self.job_class = _job_class(kind)
        bases = [base for base in self.job_class.__mro__ if base.__module__.startswith("dask_jobqueue")]
        self._job_keys = {key for base in bases for key in signature(base.__init__).parameters} - _NOT_KEYS
        known = [*_OUR_KEYS, *self.system.own_keys, *sorted(self._job_keys)]
        self.table = read_table(self.system.model, kind, given, known)
        self.wall_seconds = wall_seconds(kind, self.table.walltime)
        self.scheduler_options = self._scheduler_options()
        self.is_on_loopback = self.scheduler_options.get("host") in (LOOPBACK, "localhost")

    def _scheduler_options(self) -> Options:
        table = self.table
        options = {"dashboard_address": f"{LOOPBACK}:0", "protocol": self._protocol(), **table.scheduler_options}
        if table.host:
            return {key: value for key, value in options.items() if key != "interface"} | {"host": table.host}
        if "host" in options or "interface" in options:
            return options
        return options | ({"interface": table.interface} if table.interface else {"host": LOOPBACK})

    def _protocol(self) -> str:
        return self.table.protocol or ("tls://" if self.security else "tcp://")

    def _worker_arguments(self) -> list[str]:
        given = self.table.worker_extra_args
        flags = {word.partition("=")[0] for words in given for word in words.split()}
        # With a limit of its own, Dask would pause a worker for good. The batch system still limits the job's memory.
        arguments = ["--memory-limit", "0", *given, "--no-dashboard"]
        if self.is_on_loopback and not self.table.interface and not flags & {"--host", "--interface"}:
            arguments += ["--host", LOOPBACK]
        if self.wall_seconds and "--lifetime" not in flags:
            lifetime, stagger = LIFETIME * self.wall_seconds, STAGGER * self.wall_seconds
            arguments += ["--lifetime", f"{lifetime:.0f}s", "--lifetime-stagger", f"{stagger:.0f}s"]
        if self.security:  # dask-jobqueue would not quote the paths
            files = self.security.get_tls_config_for_role("worker")
            for name in ("ca_file", "cert", "key"):
                arguments += [f"--tls-{name.replace('_', '-')}", shlex.quote(files[name] or "")]
        return arguments

    def _options(self) -> Options:
        table = self.table
        options = table.model_dump(include=self._job_keys, exclude_none=True)
        options |= {key: shlex.quote(options[key]) for key in _IN_DIRECTIVES if key in options}
        if "project" in options and "account" in self._job_keys:  # it is dask-jobqueue's old name for the account
            options.setdefault("account", options.pop("project"))
        options["python"] = _shell_word(table.python or sys.executable)
        if table.local_directory:
            options["local_directory"] = _shell_word(table.local_directory)
        if self.is_on_loopback:
            options["death_timeout"] = min(parse_timedelta(table.death_timeout or "1h"), _LOOPBACK_SECONDS)
        options["interface"] = table.interface or ""  # None would bring back the site's
        options |= {"protocol": self._protocol(), "worker_extra_args": self._worker_arguments()}
        return options | self.system.options(table, self.wall_seconds)

    def new_job(self, scheduler: str, name: str, log_directory: str | None = None) -> Any:
        """Makes a job that is not yet submitted, and the folder for its log."""
        options = self._options() | {"log_directory": log_directory or self.table.log_directory}
        try:
            return self.job_class(scheduler, name=name, **options)
        except OSError as error:
            raise InputError(f"cannot make the log_directory {options['log_directory']}: {cause_of(error)}") from None
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"[cluster] makes no job: {cause_of(error)}") from None

    def script(self) -> str:
        with TemporaryDirectory() as logs:  # a look at the script must not make the real folder
            job = self.new_job(f"{self._protocol()}SCHEDULER:PORT", "NAME", logs)
            return job.job_script().replace(logs, self.table.log_directory)

    def check_memory(self, thread_bytes: int) -> None:
        """Refuses a job that has too little memory for its threads, where each needs so much."""
        table = self.table
        needed = table.processes * PROCESS_BYTES + table.cores * max(thread_bytes, LEAST_THREAD_BYTES)
        if parse_bytes(table.memory) < needed:
            raise InputError(
                f"memory in [cluster] is {size_in_words(parse_bytes(table.memory))}, but this work needs "
                f"{size_in_words(needed)} for {counted(table.cores, 'core')}: ask for more memory or fewer cores"
            )

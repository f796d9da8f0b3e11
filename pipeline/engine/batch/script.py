"""Builds dask-jobqueue's jobs, and the options of their scheduler, from a [cluster] table."""

import os
import re
import shlex
import sys
from importlib import import_module
from inspect import signature
from tempfile import TemporaryDirectory
from typing import Any

from dask.utils import parse_bytes, parse_timedelta
from distributed import Security

from ...display.amounts import format_size, pluralize
from ...errors import InputError, cause_of
from ..security import LOOPBACK, Credentials, WorkerWithoutHttp
from .systems import SYSTEMS, Options, wall_seconds
from .table import read_table

LIFETIME, STAGGER = 0.9, 0.04  # fractions of the wall time: each worker retires between 86% and 94% of it
PROCESS_BYTES, MIN_THREAD_BYTES = 350 * 10**6, 100 * 10**6
_LOOPBACK_SECONDS = 30  # a worker that has not reached a scheduler on loopback by then is on another machine
_OUR_KEYS = ("min_jobs", "max_jobs", "host", "scheduler_options")
_INTERNAL_ARGUMENTS = {"self", "scheduler", "name", "security", "base_class_kwargs"}  # not keys of [cluster]
_QUOTED_KEYS = ("job_name", "queue", "account", "project")  # dask-jobqueue puts these in directives unquoted
_UNSAFE_SCHEDULER_OPTIONS = ("jupyter", "services")  # they open ports that require no certificate


def _quote_path(text: str) -> str:
    """Quotes a path for the shell, unless its only special parts are variables such as $TMPDIR, which must expand."""
    return text if re.fullmatch(r"([\w/.:-]|\$\w|\$\{\w+\})+", text) else shlex.quote(text)


def _job_class(system: str) -> Any:
    module, name = SYSTEMS[system].job_class.split(".")
    try:
        return getattr(import_module(f"dask_jobqueue.{module}"), name)
    except ImportError:
        advice = "install magicseeds with the extra [cluster]"
        raise InputError(f"a {system} cluster needs dask-jobqueue: {advice}") from None


class JobFactory:
    """Builds the jobs of one run. `given` is the [cluster] table, without `kind` and `security`."""

    def __init__(self, system_name: str, given: dict[str, Any], security: Security | None) -> None:
        self.system_name, self.system = system_name, SYSTEMS[system_name]
        self.job_class = _job_class(system_name)
        bases = [base for base in self.job_class.__mro__ if base.__module__.startswith("dask_jobqueue")]
        self._job_keys = {key for base in bases for key in signature(base.__init__).parameters} - _INTERNAL_ARGUMENTS
        known = [*_OUR_KEYS, *self.system.extra_keys, *sorted(self._job_keys)]
        self.table = read_table(self.system.model, system_name, given, known)
        self.wall_seconds = wall_seconds(system_name, self.table.walltime)
        self.scheduler_options = self._scheduler_options()
        self.is_on_loopback = self.scheduler_options.get("host") in (LOOPBACK, "localhost")
        self.credentials = Credentials(security, self.table.log_directory)  # the one folder that every job must see

    def _scheduler_options(self) -> Options:
        table = self.table
        options = {key: value for key, value in table.scheduler_options.items() if value not in (None, "")}
        for protocol in (table.protocol, options.get("protocol")):
            if protocol and str(protocol).removesuffix("://") not in ("tcp", "tls"):  # both mean TLS over TCP
                raise InputError(f"protocol in [cluster] must be tls, which keeps other users out, not {protocol!r}")
        for key in _UNSAFE_SCHEDULER_OPTIONS:
            if options.get(key):
                raise InputError(f"{key} in scheduler_options would let other users into the run: remove it")
        if "contact_address" in options:
            options["contact_address"] = f"tls://{str(options['contact_address']).rpartition('://')[2]}"
        if table.host:
            return {key: value for key, value in options.items() if key != "interface"} | {"host": table.host}
        if "host" in options or "interface" in options:
            return options
        return options | ({"interface": table.interface} if table.interface else {"host": LOOPBACK})

    def _worker_arguments(self) -> list[str]:
        given = self.table.worker_extra_args
        flags = {word.partition("=")[0] for argument in given for word in argument.split()}
        if "--worker-class" in flags:
            raise InputError("--worker-class in worker_extra_args would open an HTTP port on each node: remove it")
        # Dask's own memory limit could pause a worker for ever. The batch system still limits the job's memory.
        arguments = ["--memory-limit", "0", *given, "--no-dashboard"]
        arguments += ["--worker-class", f"{WorkerWithoutHttp.__module__}.{WorkerWithoutHttp.__name__}"]
        if self.is_on_loopback and not self.table.interface and not flags & {"--host", "--interface"}:
            arguments += ["--host", LOOPBACK]
        if self.wall_seconds and "--lifetime" not in flags:
            lifetime, stagger = LIFETIME * self.wall_seconds, STAGGER * self.wall_seconds
            arguments += ["--lifetime", f"{lifetime:.0f}s", "--lifetime-stagger", f"{stagger:.0f}s"]
        files = self.credentials.security.get_tls_config_for_role("worker")
        for name in ("ca_file", "cert", "key"):
            if files[name]:  # dask-jobqueue would not quote the path
                arguments += [f"--tls-{name.replace('_', '-')}", shlex.quote(files[name])]
        return arguments

    def _options(self) -> Options:
        table = self.table
        options = table.model_dump(include=self._job_keys, exclude_none=True)
        options |= {key: shlex.quote(options[key]) for key in _QUOTED_KEYS if key in options}
        if "project" in options and "account" in self._job_keys:  # it is dask-jobqueue's old name for the account
            options.setdefault("account", options.pop("project"))
        options["python"] = _quote_path(table.python or sys.executable)
        if table.local_directory:
            options["local_directory"] = _quote_path(table.local_directory)
        if self.is_on_loopback:
            options["death_timeout"] = min(parse_timedelta(table.death_timeout or "1h"), _LOOPBACK_SECONDS)
        options["interface"] = table.interface or ""  # None would select the site's default
        options |= {"protocol": "tls", "worker_extra_args": self._worker_arguments()}
        return options | self.system.options(table, self.wall_seconds)

    def make_log_directory(self) -> None:
        try:
            os.makedirs(self.table.log_directory, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the log_directory {self.table.log_directory}: {cause_of(error)}") from None

    def new_job(self, scheduler: str, name: str, log_directory: str | None = None) -> Any:
        """Returns a job that is not yet submitted. dask-jobqueue creates its log directory."""
        options = self._options() | {"log_directory": log_directory or self.table.log_directory}
        try:
            return self.job_class(scheduler, name=name, **options)
        except (KeyError, OSError, TypeError, ValueError) as error:
            raise InputError(f"cannot build a job from [cluster]: {cause_of(error)}") from None

    def script(self) -> str:
        """Returns a job's script, with upper-case placeholders for what differs between runs."""
        with TemporaryDirectory() as logs:  # a preview must not create the real log directory
            script = self.new_job("tls://SCHEDULER:PORT", "NAME", logs).job_script()
        return script.replace(logs, self.table.log_directory).replace(self.credentials.run_id, "RUN")

    def check_memory(self, thread_bytes: int) -> None:
        """Raises InputError if a job has too little memory for threads that each need `thread_bytes`."""
        table = self.table
        needed = table.processes * PROCESS_BYTES + table.cores * max(thread_bytes, MIN_THREAD_BYTES)
        if parse_bytes(table.memory) < needed:
            raise InputError(
                f"memory in [cluster] is {format_size(parse_bytes(table.memory))}, but this work needs "
                f"{format_size(needed)} for {pluralize(table.cores, 'core')}: ask for more memory or fewer cores"
            )

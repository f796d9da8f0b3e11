"""Validates the [cluster] table of a batch system. The site's jobqueue.yaml supplies the keys that it omits."""

from collections.abc import Collection
from datetime import time
from typing import Annotated, Any

import dask.config
from dask.utils import parse_bytes, parse_timedelta
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ... import checks
from ...errors import InputError
from ...options import MAX_WORKERS

# dask-jobqueue still accepts these names and lists them in its jobqueue.yaml, so sites still have them.
_DEPRECATED_KEYS = {
    "extra": "worker_extra_args",
    "job_extra": "job_extra_directives",
    "env_extra": "job_script_prologue",
    "header_skip": "job_directives_skip",
}
_IGNORED_SITE_KEYS = {"python", "job_name"}  # workers must run the same installation as the client
# What a value must be, for each type of pydantic error.
_EXPECTED = {
    "int_type": "a whole number",
    "bool_type": "true or false",
    "string_type": "text",
    "list_type": "a list of strings",
    "dict_type": "a table",
    "greater_than_equal": "at least {ge}",
    "value_error": "{error}",
}


def _as_text(value: object) -> object:
    """Converts numbers and times back to text, since TOML parses an unquoted 12345 or 01:00:00."""
    return str(value) if isinstance(value, int | float | time) and not isinstance(value, bool) else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else list(value) if isinstance(value, tuple | set) else value


def _one_line(text: str) -> str:
    if "\n" in text or "\r" in text:
        raise ValueError("one line")
    return text


def _shell_safe(text: str) -> str:
    if not all(character.isalnum() or character in "_.,:/@+-" for character in text):
        raise ValueError("free of spaces, quotes and other characters that a job's script would misread")
    return text


def _size(text: str) -> str:
    try:
        parse_bytes(text)
    except ValueError:
        raise ValueError('a size such as "16GB"') from None
    return text


def _duration(text: str) -> str:
    try:
        parse_timedelta(text)
    except (ValueError, KeyError, IndexError):
        raise ValueError('a number of seconds, or a time such as "2m"') from None
    return text.replace(" ", "")


Count = Annotated[int, Field(ge=1)]
Line = Annotated[str, BeforeValidator(_as_text), AfterValidator(_one_line)]
Lines = Annotated[list[Line], BeforeValidator(_as_list)]
Word = Annotated[Line, AfterValidator(_shell_safe)]
Size = Annotated[Line, AfterValidator(_size)]


class Table(BaseModel):
    """The keys of [cluster] for all systems; each accepts a subset. Those after the first group are dask-jobqueue's."""

    model_config = ConfigDict(strict=True, frozen=True)

    min_jobs: Annotated[int, Field(ge=0)] = 0
    max_jobs: Count | None = None
    host: Line | None = None  # where the scheduler listens
    parallel_environment: Word = "smp"  # SGE's name for slots on one node, which each site chooses

    cores: Count
    memory: Size
    processes: Count = 1
    walltime: Line | None = None
    interface: Word | None = None
    protocol: Word | None = None
    scheduler_options: dict[str, Any] = {}
    job_name: Line = "magicseeds"
    queue: Line | None = None
    account: Line | None = None
    project: Line | None = None
    log_directory: Word = "magicseeds-logs"
    local_directory: Line | None = None
    python: Line | None = None
    shebang: Line | None = None
    nanny: bool = True
    death_timeout: Annotated[Line, AfterValidator(_duration)] | None = None
    worker_command: Line | None = None
    worker_extra_args: Lines = []
    job_script_prologue: Annotated[list[str], BeforeValidator(_as_list)] = []
    job_extra_directives: Lines = []
    job_directives_skip: Lines = []
    config_name: Word | None = None

    job_cpu: Count | None = None
    job_mem: Line | None = None
    resource_spec: Line | None = None
    ncpus: Count | None = None
    mem: Count | None = None
    lsf_units: Word | None = None
    use_stdin: bool | None = None
    memory_per_core_property_name: Word | None = None

    @property
    def job_limit(self) -> int:
        """The largest number of jobs at once: max_jobs, or its default."""
        return self.max_jobs or max(self.min_jobs, 1)


class CondorTable(Table):
    job_extra_directives: dict[Word, Line | bool] = {}  # type: ignore[assignment]
    disk: Size = "1GB"
    submit_command_extra: Lines = []
    cancel_command_extra: Lines = []


def _normalize_keys(given: dict[str, Any]) -> dict[str, Any]:
    """Drops unset keys, and replaces hyphens with underscores and deprecated names with current ones."""
    values = {key.replace("-", "_"): value for key, value in given.items() if value is not None}
    renamed = {new: values[old] for old, new in _DEPRECATED_KEYS.items() if old in values and not values.get(new)}
    return {key: value for key, value in values.items() if key not in _DEPRECATED_KEYS} | renamed


def _check_processes(table: Table) -> None:
    """Requires `processes` to divide `cores`. Dask gives every process equal threads, so a remainder would be idle."""
    cores, processes = table.cores, table.processes
    if processes > cores:
        raise InputError(f"processes in [cluster] must be at most cores, which is {cores}")
    if idle := cores % processes:
        *smaller, largest = [str(number) for number in range(1, min(cores, MAX_WORKERS) + 1) if cores % number == 0]
        divisors = f"{', '.join(smaller)} or {largest}" if smaller else largest
        raise InputError(
            f"processes in [cluster] must divide cores, or {idle} of the {cores} would be idle: "
            f"set processes to {divisors}, or cores to {cores - idle} or {cores - idle + processes}"
        )


def read_table(model: type[Table], system_name: str, given: dict[str, Any], known: Collection[str]) -> Table:
    """Merges the user's table with the site's settings, and validates it. The system accepts the keys in `known`."""
    for key in given:
        checks.choice("key of [cluster]", key, known)
    user = _normalize_keys(given)
    section = dask.config.get("jobqueue").get(str(user.get("config_name", system_name)))
    if section is None:
        raise InputError(f"config_name in [cluster] names no section of Dask's jobqueue.yaml: {user['config_name']!r}")
    site = {key: value for key, value in _normalize_keys(section).items() if key in set(known) - _IGNORED_SITE_KEYS}
    if "host" in user and "interface" not in user:
        site.pop("interface", None)
    try:
        table = model.model_validate(site | user)
    except ValidationError as errors:
        error = errors.errors()[0]
        if error["type"] == "missing":
            example = 'cores = 8 and memory = "16GB"'
            raise InputError(f"[cluster] needs the cores and memory of one job, such as {example}") from None
        key, expected = str(error["loc"][0]), _EXPECTED.get(error["type"], "of another type")
        origin = "[cluster]" if key in user else "Dask's jobqueue.yaml"
        expected = expected.format(**error.get("ctx", {}))
        raise InputError(f"{key} in {origin} must be {expected}, not {error['input']!r}") from None
    if table.min_jobs > table.job_limit:
        raise InputError(f"min_jobs in [cluster] must be at most max_jobs, which is {table.job_limit}")
    _check_processes(table)
    return table

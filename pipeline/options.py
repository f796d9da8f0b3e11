"""The options that all jobs share, and TOML configs. They say where and how a job runs, and never identify it."""

import os
import re
import sys
import tomllib
from collections.abc import Callable, Mapping
from functools import wraps
from importlib.resources import files
from inspect import Parameter, cleandoc, signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict, TypeVar, Unpack, cast, get_args

from . import checks
from .errors import InputError, cause_of

MAX_BYTES = 10_000_000
TABLES = ("job", "cluster")


def shipped_configs() -> dict[str, str]:
    paths = sorted(map(str, files("magicseeds.configs").iterdir()))
    return {Path(path).stem: path for path in paths if path.endswith(".toml")}


def find_config(name: str) -> str:
    if name == "-" or Path(name).expanduser().is_file() or "/" in name:
        return name
    shipped = shipped_configs()
    return shipped[checks.choice("config file or shipped config", name.removesuffix(".toml"), shipped)]


def _bytes_of(path: str) -> bytes:
    try:
        with open(sys.stdin.fileno() if path == "-" else Path(path).expanduser(), "rb", closefd=path != "-") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {cause_of(error)}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES:,} bytes")
    return content


def read_config(path: str) -> dict[str, Any]:
    content = _bytes_of(path)
    try:
        config = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise InputError(f"{path}, line {line}: it is not UTF-8, as TOML must be: save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    for key in config:
        checks.choice(f"table in {path}", key, TABLES)
    return config


def cluster_table(config: object) -> dict[str, Any]:
    """Gives the [cluster] table of a config file. A table that is passed in place of a file is taken as it is."""
    table = (
        config
        if isinstance(config, Mapping)
        else read_config(find_config(checks.text("config", config))).get("cluster")
    )
    if not isinstance(table, Mapping):
        raise InputError(f"{config} has no [cluster] table")
    return {key.replace("-", "_"): value for key, value in table.items()}


MAX_WORKERS = 4096

Location = str | os.PathLike[str]
Config = Location | Mapping[str, Any]  # a TOML file with a [cluster] table, or such a table
Part = str | tuple[int, int]
Function = TypeVar("Function", bound=Callable[..., Any])


class ClusterOptions(TypedDict, total=False):
    """Each option's type and help text. None stands for its default."""

    workers: Annotated[int | None, "Threads on this machine. The default is one for each core."]
    scheduler: Annotated[str | None, "The address of a running Dask scheduler to use instead."]
    config: Annotated[Config | None, "A TOML file with a [cluster] table, or such a table, to start a cluster from."]
    part: Annotated[Part | None, '"I/M" or (I, M), to do only every M-th block, from block I.']
    dashboard: Annotated[bool | None, "Serve Dask's dashboard on loopback, and log its address."]
    progress: Annotated[bool | None, "Show the progress on standard error."]


class RunOptions(ClusterOptions, total=False):
    out: Annotated[Location | None, "A folder or an s3:// URL that keeps the run. The same call resumes it."]


def with_options(function: Function) -> Function:
    """Spells out a function's `**options` in its signature and docstring, so that `help` shows every keyword."""
    own = signature(function)
    *parameters, options = own.parameters.values()
    [declared] = get_args(options.annotation)
    lines = ""
    for name, annotated in declared.__annotations__.items():
        annotation, text = get_args(annotated)
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
        lines += f"\n    {name}: {text}"
    whole = own.replace(parameters=parameters)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - whole.parameters.keys():
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        return function(*arguments, **keywords)

    call.__signature__ = whole  # type: ignore[attr-defined]
    call.__doc__ = cleandoc(function.__doc__ or "").replace("\n\nReturns:", f"{lines}\n\nReturns:")
    return cast(Function, call)


class Selection(NamedTuple):
    """Some blocks of a job, under a name such as "pattern 0"."""

    name: str
    blocks: tuple[int, ...]


class Settings:
    """The options of one call, checked."""

    selection: Selection | None = None  # `part` then takes every M-th of its blocks

    def __init__(self, **options: Unpack[RunOptions]) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        if "workers" in given and "scheduler" in given:
            raise InputError("give either `workers` or `scheduler`: a running cluster has its own workers")
        self.out = checks.text("out", given["out"]) if "out" in given else None
        self.workers = checks.whole("workers", given["workers"], 1, MAX_WORKERS) if "workers" in given else None
        self.scheduler = checks.text("scheduler", given["scheduler"]) if "scheduler" in given else None
        self.cluster = cluster_table(given["config"]) if "config" in given else None
        self.part, self.parts = _part(given.get("part", (0, 1)))
        self.dashboard = checks.switch("dashboard", given.get("dashboard", False))
        self.progress = checks.switch("progress", given.get("progress", False))

    @property
    def is_whole(self) -> bool:
        """Whether this command does all of the job that is left."""
        return self.parts == 1 and self.selection is None

    @property
    def is_remote(self) -> bool:
        """Whether the workers may be in other processes."""
        return self.scheduler is not None or self.cluster is not None

    @property
    def needs_dask(self) -> bool:
        return self.is_remote or self.dashboard

    def title_for(self, job: str) -> str:
        """Names what this command does of a job, which is what its progress is about."""
        names = [f"part {self.part}/{self.parts}"] if self.parts > 1 else []
        if self.selection:
            names.append(self.selection.name)
        return f"{' of '.join(names).capitalize()} of {job}" if names else job


def _part(value: object) -> tuple[int, int]:
    written = "/".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", written)
    if not numbers or int(numbers[1]) >= int(numbers[2]):
        raise InputError(f"`part` must be I/M with 0 <= I < M, such as 0/4, not {written}")
    return int(numbers[1]), int(numbers[2])

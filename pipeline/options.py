"""The options that all jobs share, and the reading of TOML configs.

Options say where a job runs, and how to read its squares. They are never part of its identity, so a run may resume
with other options.
"""

import os
import re
import sys
import tomllib
from collections.abc import Callable, Mapping
from functools import wraps
from importlib.resources import files
from importlib.util import find_spec
from inspect import Parameter, cleandoc, signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict, TypeVar, Unpack, cast, get_args

from . import checks
from .choices import InputFormat
from .errors import InputError, cause_of

MAX_CONFIG_BYTES = 10_000_000
TABLES = ("job", "cluster")
MAX_WORKERS = 4096

Location = str | os.PathLike[str]
Config = Location | Mapping[str, Any]  # a TOML file with a [cluster] table, or such a table
Part = str | tuple[int, int]
Function = TypeVar("Function", bound=Callable[..., Any])


def shipped_configs() -> dict[str, str]:
    """Returns the paths of the configs that come with the package, by name."""
    paths = sorted(map(str, files("magicseeds.configs").iterdir()))
    return {Path(path).stem: path for path in paths if path.endswith(".toml")}


def find_config(name: str) -> str:
    """Returns the path of a config, given a path, "-" for standard input, or the name of a shipped one."""
    if name == "-" or Path(name).expanduser().is_file() or "/" in name:
        return name
    shipped = shipped_configs()
    return shipped[checks.choice("config file or shipped config", name.removesuffix(".toml"), shipped)]


def _read_bytes(path: str) -> bytes:
    try:
        with open(sys.stdin.fileno() if path == "-" else Path(path).expanduser(), "rb", closefd=path != "-") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {cause_of(error)}") from None
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_CONFIG_BYTES:,} bytes")
    return content


def read_config(path: str) -> dict[str, Any]:
    content = _read_bytes(path)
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
    """Returns the [cluster] table of a config file. `config` may also be that table itself."""
    table = (
        config
        if isinstance(config, Mapping)
        else read_config(find_config(checks.path_or_name("config", config))).get("cluster")
    )
    if not isinstance(table, Mapping):
        raise InputError(f"{config} has no [cluster] table")
    return {key.replace("-", "_"): value for key, value in table.items()}


class ClusterOptions(TypedDict, total=False):
    """The options for where a job runs, each with its type and help text. None selects the default."""

    workers: Annotated[int | None, "Threads on this machine. The default is one for each core."]
    scheduler: Annotated[str | None, "The address of a running Dask scheduler to use instead."]
    config: Annotated[Config | None, "A TOML file with a [cluster] table, or such a table, to start a cluster from."]
    part: Annotated[Part | None, '"I/M" or (I, M), to do only part I of M: every M-th block, from block I.']
    dashboard: Annotated[bool | None, "Serve Dask's dashboard on localhost. It needs the extra [dashboard]."]
    progress: Annotated[bool | None, "Show the progress on standard error."]


class RunOptions(ClusterOptions, total=False):
    out: Annotated[Location | None, "A folder or an s3:// URL to store the run in. Repeat the call to resume it."]


class ReadingOptions(TypedDict, total=False):
    """The options for reading the user's squares."""

    input_base: Annotated[int | None, "The lowest symbol of your Latin squares, 0 or 1, if that is ambiguous."]
    input_format: Annotated[InputFormat, "The file's format, if it cannot be detected.", "auto"]
    empty: Annotated[str | None, "The file's symbol for an empty cell, if it cannot be detected."]
    column: Annotated[str | None, 'The column of a table that holds the squares, if it is not "square".']
    encoding: Annotated[str | None, 'The encoding of a text file, such as "cp1251", in place of the one that is found.']


class InMemoryOptions(ReadingOptions, ClusterOptions):
    """`SourceOptions` without `out`, for the overloads that return a result in memory."""


class SourceOptions(ReadingOptions, RunOptions):
    """The options of a job that may read the user's squares."""


def with_options(function: Function) -> Function:
    """Expands a function's `**options` in its signature and docstring, so that `help` shows every keyword.

    Each option is annotated with its type, its help text and, unless that is None, the default to show.
    """
    original = signature(function)
    *parameters, options = original.parameters.values()
    [declared] = get_args(options.annotation)
    lines = ""
    for name, annotated in declared.__annotations__.items():
        annotation, text, default, *_ = *get_args(annotated), None
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
        lines += f"\n    {name}: {text}"
    expanded = original.replace(parameters=parameters)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - expanded.parameters.keys():
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        return function(*arguments, **keywords)

    call.__signature__ = expanded  # type: ignore[attr-defined]
    call.__doc__ = cleandoc(function.__doc__ or "").replace("\n\nReturns:", f"{lines}\n\nReturns:")
    return cast(Function, call)


class Selection(NamedTuple):
    """A subset of a job's blocks, with a name such as "pattern 0"."""

    name: str
    blocks: tuple[int, ...]


class Settings:
    """The validated options of one call."""

    selection: Selection | None = None  # `part` then takes every M-th of its blocks

    def __init__(self, **options: Unpack[RunOptions]) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        if "workers" in given and "scheduler" in given:
            raise InputError("give either `workers` or `scheduler`: a running cluster has its own workers")
        self.out = checks.path_or_name("out", given["out"]) if "out" in given else None
        self.workers = checks.integer("workers", given["workers"], 1, MAX_WORKERS) if "workers" in given else None
        self.scheduler = checks.path_or_name("scheduler", given["scheduler"]) if "scheduler" in given else None
        self.cluster = cluster_table(given["config"]) if "config" in given else None
        self.part, self.parts = _parse_part(given.get("part", (0, 1)))
        self.dashboard = checks.boolean("dashboard", given.get("dashboard", False))
        self.progress = checks.boolean("progress", given.get("progress", False))
        if self.dashboard and not self.scheduler and not find_spec("bokeh"):  # a running scheduler serves its own
            raise InputError("`dashboard` needs Bokeh: install magicseeds with the extra [dashboard]")

    @property
    def runs_whole_job(self) -> bool:
        """Whether this call does all the remaining work, and not only a part or a selection."""
        return self.parts == 1 and self.selection is None

    @property
    def is_remote(self) -> bool:
        """Whether the workers may be in other processes."""
        return self.scheduler is not None or self.cluster is not None

    @property
    def needs_dask(self) -> bool:
        return self.is_remote or self.dashboard

    def title_for(self, job: str) -> str:
        """Returns the title of the progress display, as in "Part 0/4 of count 10"."""
        names = [f"part {self.part}/{self.parts}"] if self.parts > 1 else []
        if self.selection:
            names.append(self.selection.name)
        return f"{' of '.join(names).capitalize()} of {job}" if names else job


def _parse_part(value: object) -> tuple[int, int]:
    spelled = "/".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", spelled)
    if not numbers or int(numbers[1]) >= int(numbers[2]):
        raise InputError(f"`part` must be I/M with 0 <= I < M, such as 0/4, not {spelled}")
    return int(numbers[1]), int(numbers[2])

"""The commands that take a TOML config: `run` and `job-script`.

The keys of a [[job]] table are the arguments of that command's Python function.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from magicseeds import pipeline

from .. import checks
from ..errors import InputError
from ..job.result import Result
from ..options import Config, Location, RunOptions, cluster_table, find_config, read_config, with_options
from ..registry import JOBS, load
from .mates.command import MatesList
from .oeis.command import check_arguments
from .oeis.results import OeisResult
from .runs import report

_JOBS = {tag.partition("-")[0]: entry for tag, entry in JOBS.items()}
COMMANDS = [*_JOBS, "oeis"]
_FUNCTIONS = {"enumerate": "enumerate_seeds"}  # the others have their command's name
_KEYWORDS = {"with": "properties", "from": "source"}  # these keys are reserved words in Python
_INPUT_FILES = ("given", "source", "exclude")


class FinishedJob(NamedTuple):
    result: Result | OeisResult
    report: str | None  # its path


def _keys_of(command: Callable[..., Any]) -> list[str]:
    return [name for name in signature(command).parameters if name != "on_rows"]


def _check_oeis(arguments: Mapping[str, Any]) -> None:
    if "sequence" not in arguments:
        raise InputError("oeis needs the key sequence")
    if arguments.get("report"):
        raise InputError("oeis has no report")
    bfile, squares = arguments.get("bfile", False), arguments.get("squares", False)
    check_arguments(arguments["sequence"], arguments.get("to"), bfile, squares)


def _checked_job(table: dict[str, Any], folder: Path) -> tuple[Callable[..., Any], dict[str, Any]]:
    """Returns a [[job]] table's function and its arguments. Input files are looked for in `folder` first."""
    arguments = {_KEYWORDS.get(key, key.replace("-", "_")): value for key, value in table.items()}
    if "command" not in arguments:
        raise InputError(f"it needs a command: {', '.join(COMMANDS)}")
    name = checks.choice("command", arguments.pop("command"), COMMANDS)
    command = getattr(pipeline, _FUNCTIONS.get(name, name))
    for key, value in arguments.items():
        checks.choice("key", key, [*_keys_of(command), "report"])
        if key in _INPUT_FILES and isinstance(value, str) and (folder / value).exists():
            arguments[key] = str(folder / value)
    if name == "oeis":
        _check_oeis(arguments)
    if checks.boolean("report", arguments.get("report", False)) and "out" not in arguments:
        raise InputError("a report needs a folder as `out`")
    required = [key for key, parameter in signature(command).parameters.items() if parameter.default is parameter.empty]
    if name in _JOBS and load(_JOBS[name].job_class).returns_rows:  # without a folder, its rows would be lost
        required.append("out")
    for key in required:
        if key not in arguments:
            raise InputError(f"{name} needs the key {key}")
    return command, arguments


@contextmanager
def _prefix_job_errors(path: str, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        keys = str(error).replace("`", "")  # they are the file's keys, and must not be turned into flags
        raise InputError(f"{path}, job {number}: {keys}") from None


def run_each(file: Location, options: Mapping[str, Any]) -> Iterator[FinishedJob]:
    """Yields each job as it finishes. Every job's keys are checked before the first one starts."""
    path = find_config(checks.path_or_name("file", file))
    contents = read_config(path)
    tables = contents.get("job")
    tables = [tables] if isinstance(tables, dict) else tables
    if not tables or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{path} has no [[job]] table")
    overrides = {key: value for key, value in options.items() if value is not None}
    jobs = []
    for number, table in enumerate(tables, 1):
        with _prefix_job_errors(path, number):
            jobs.append(_checked_job(table, Path(path).parent))
    for number, (command, arguments) in enumerate(jobs, 1):
        if overrides.keys() & {"workers", "scheduler"}:
            arguments |= {"workers": None, "scheduler": None}
        if "workers" not in overrides:
            arguments.setdefault("config", contents.get("cluster"))
        arguments |= overrides
        wants_report = arguments.pop("report", False)
        with _prefix_job_errors(path, number):
            answer = command(**arguments)
            result: Any = answer.run if isinstance(answer, MatesList) else answer
            page = report(arguments["out"], progress=arguments.get("progress", False)).path if wants_report else None
        yield FinishedJob(result, page)


@with_options
def run(file: Location, **options: Unpack[RunOptions]) -> list[Result | OeisResult]:
    """Runs the jobs of a config, one after another. Each option overrides that key of every job.

    Args:
        file: A TOML file with a [[job]] table for each job, or the name of a shipped config, such as "quickstart".

    Returns:
        The result of each job.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("jobs.toml").write_text("[[job]] \\n command = 'count' \\n order = 5")
        >>> [result.to_json()["normalized"] for result in run("jobs.toml")]
        ['8']
    """
    return [job.result for job in run_each(file, options)]


def job_script(config: Config) -> str:
    """Returns the script that would be submitted for each batch job of a cluster. It submits nothing.

    Args:
        config: A TOML file with a [cluster] table, the name of a shipped config, or such a table.

    Returns:
        The text of the script.

    Example:
        >>> "#SBATCH --cpus-per-task=8" in job_script({"kind": "slurm", "cores": 8, "memory": "32GB"})
        True
    """
    from ..engine import cluster  # Dask is slow to import

    return cluster.job_script(cluster_table(config))

"""`run`: the jobs of a TOML file. A job's keys are the arguments of its Python function."""

from collections.abc import Callable, Iterator
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, Unpack, get_args

from magicseeds.core.errors import InputError

from ..arguments import checks
from ..arguments.config import cluster_table, find_config, read_config
from ..arguments.options import Location, RunOptions
from ..jobs.base import Result
from .analyse import analyse
from .count import count
from .enumerate import enumerate_seeds
from .status import report
from .sweep import sweep

COMMANDS: dict[str, Callable[..., Result]] = {
    "count": count,
    "enumerate": enumerate_seeds,
    "sweep": sweep,
    "analyse": analyse,
}
_INPUT_FILES = ("given", "source")


def _keys_of(command: Callable[..., Result]) -> list[str]:
    keys: list[str] = []
    for name, parameter in signature(command).parameters.items():
        keys += get_args(parameter.annotation)[0].__annotations__ if parameter.kind is Parameter.VAR_KEYWORD else [name]
    return keys


def _checked(table: dict[str, Any], folder: Path) -> tuple[Callable[..., Result], dict[str, Any]]:
    arguments = {"properties" if key == "with" else key.replace("-", "_"): value for key, value in table.items()}
    if "command" not in arguments:
        raise InputError(f"it needs a command: {', '.join(COMMANDS)}")
    command = COMMANDS[checks.choice("command", arguments.pop("command"), COMMANDS)]
    for key, value in arguments.items():
        checks.choice("key", key, [*_keys_of(command), "report"])
        if key in _INPUT_FILES and isinstance(value, str) and (folder / value).exists():
            arguments[key] = str(folder / value)
    if checks.switch("report", arguments.get("report", False)) and "out" not in arguments:
        raise InputError("a report needs a folder as out")
    for key in {enumerate_seeds: ["out"], analyse: ["source", "out"]}.get(command, []):
        if key not in arguments:
            raise InputError(f"{table['command']} needs the key {key}")
    return command, arguments


def run_each(file: Location, **options: Unpack[RunOptions]) -> Iterator[tuple[Result, str | None, str | None]]:
    """Each job's result, folder and report, as it finishes. Every job's keys are checked before the first starts."""
    path = find_config(checks.text("config", file))
    contents = read_config(path)
    tables = contents.get("job")
    tables = [tables] if isinstance(tables, dict) else tables
    if not tables or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{path} has no [[job]] table")
    overrides = {key: value for key, value in options.items() if value is not None}
    number = 0
    try:
        jobs = []
        for number, table in enumerate(tables, 1):  # noqa: B007
            jobs.append(_checked(table, Path(path).parent))
        for number, (command, arguments) in enumerate(jobs, 1):  # noqa: B007
            if overrides.keys() & {"workers", "scheduler"}:
                arguments |= {"workers": None, "scheduler": None}
            if "workers" not in overrides:
                arguments.setdefault("config", contents.get("cluster"))
            arguments |= overrides
            wants_report = arguments.pop("report", False)
            result = command(**arguments)
            yield result, arguments.get("out"), report(arguments["out"]).path if wants_report else None
    except InputError as error:
        raise InputError(f"{path}, job {number}: {error}") from None


def run(file: Location, **options: Unpack[RunOptions]) -> list[Result]:
    """Runs the jobs of a TOML file, or of a shipped config by its name. Options override the file's."""
    return [result for result, _, _ in run_each(file, **options)]


def job_script(config: Location) -> str:
    """The script that a config's [cluster] table would submit for each job. It submits nothing."""
    from ..runner import cluster

    return cluster.job_script(cluster_table(config))

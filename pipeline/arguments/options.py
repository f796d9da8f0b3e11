"""Where and how a job runs. None of this is part of a run's identity."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict, cast

from magicseeds.core.errors import InputError

from . import checks
from .config import cluster_table

MOST_WORKERS = 4096
Location = str | os.PathLike[str]


class RunOptions(TypedDict, total=False):
    """The keyword arguments that every job takes."""

    out: Location | None  # the run's folder
    workers: int | None  # threads on this machine
    scheduler: str | None  # the address of a running Dask scheduler
    config: Location | Mapping[str, Any] | None  # a TOML file with a [cluster] table, or such a table
    part: str | tuple[int, int] | None  # "I/M": only every M-th block, from block I
    progress: bool  # whether to show it on standard error


@dataclass(frozen=True)
class Settings:
    out: str | None = None
    workers: int | None = None
    scheduler: str | None = None
    part: int = 0
    parts: int = 1
    progress: bool = False
    cluster: dict[str, Any] | None = None


def _part(value: object) -> tuple[int, int]:
    written = "/".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", written)
    if not numbers or int(numbers[1]) >= int(numbers[2]):
        raise InputError(f"part must be I/M with 0 <= I < M, such as 0/4, not {written}")
    return int(numbers[1]), int(numbers[2])


def settings_from(options: RunOptions, limited: bool = False) -> Settings:
    for key in options:
        checks.choice("option", key, RunOptions.__annotations__)
    out, workers, scheduler, part = (options.get(key) for key in ("out", "workers", "scheduler", "part"))
    if workers is not None and scheduler is not None:
        raise InputError("give either workers or a scheduler: a running cluster has its own workers")
    if limited and part is not None:
        raise InputError("part cannot go with limit: only a run from the start knows where the limit falls")
    return Settings(
        None if out is None else checks.text("out", out),
        None if workers is None else checks.whole("workers", workers, 1, MOST_WORKERS),
        None if scheduler is None else checks.text("scheduler", scheduler),
        *((0, 1) if part is None else _part(part)),
        checks.switch("progress", options.get("progress", False)),
        None if (config := options.get("config")) is None else cluster_table(config),
    )


def split_options(options: Mapping[str, Any], own: type) -> tuple[dict[str, Any], RunOptions]:
    """Parts a function's keyword arguments into those of a TypedDict, and the options of the run."""
    for key in options:
        checks.choice("option", key, [*own.__annotations__, *RunOptions.__annotations__])
    running = {key: value for key, value in options.items() if key not in own.__annotations__}
    return {key: options[key] for key in options.keys() - running.keys()}, cast(RunOptions, running)

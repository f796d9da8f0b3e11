"""Where and how a job runs. None of this is part of a run's identity."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..errors import InputError
from . import checks
from .config import cluster_table

MOST_WORKERS = 4096

Location = str | os.PathLike[str]
Config = Location | Mapping[str, Any]  # a TOML file with a [cluster] table, or such a table
Part = str | tuple[int, int]  # "I/M" or (I, M): only every M-th block, from block I


class Selection(NamedTuple):
    """Some blocks of a job, under a name such as "pattern 0"."""

    name: str
    blocks: tuple[int, ...]


@dataclass(frozen=True)
class Settings:
    out: str | None = None
    workers: int | None = None
    scheduler: str | None = None
    part: int = 0
    parts: int = 1
    progress: bool = False
    cluster: dict[str, Any] | None = None
    dashboard: bool = False
    selection: Selection | None = None  # `part` then takes every M-th of its blocks

    @property
    def is_whole(self) -> bool:
        """Whether this command does all of the job that is left."""
        return self.parts == 1 and self.selection is None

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


def checked_settings(
    out: Location | None,
    workers: int | None,
    scheduler: str | None,
    config: Config | None,
    part: Part | None,
    progress: bool,
) -> Settings:
    if workers is not None and scheduler is not None:
        raise InputError("give either `workers` or `scheduler`: a running cluster has its own workers")
    return Settings(
        None if out is None else checks.text("out", out),
        None if workers is None else checks.whole("workers", workers, 1, MOST_WORKERS),
        None if scheduler is None else checks.text("scheduler", scheduler),
        *((0, 1) if part is None else _part(part)),
        checks.switch("progress", progress),
        None if config is None else cluster_table(config),
    )

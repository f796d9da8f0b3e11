"""What a block's footer says of it."""

import platform
import socket
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import pyarrow as pa


class Maker(NamedTuple):
    """Who computed a unit."""

    host: str
    versions: str
    started: float  # when the command began, in seconds since the epoch
    cores: int  # how many the command had at the time


@cache
def this_machine() -> tuple[str, str]:
    versions = [f"{name} {version(name)}" for name in ("magicseeds", "numba", "pyarrow")]
    return socket.gethostname(), ", ".join([*versions, f"Python {platform.python_version()}"])


@dataclass
class Record:
    manifest: dict[str, Any]  # a copy, which ties the file to its run and can replace a lost manifest
    block: int
    units: list[int]  # those done, ascending; the rows follow in this order
    unit_rows: list[int]
    unit_makers: list[int]  # places in `makers`
    makers: list[Maker]
    tally: dict[str, int]
    written: float
    front: dict[str, int] | None = None  # of a block with a gap: the tally and number of "units" before it
    last: bool = False  # the job has no later block


class UnitRows(NamedTuple):
    """A unit that a worker has sent back."""

    rows: pa.Table
    maker: Maker


class Staged(NamedTuple):
    """A dataset's block that a worker has written aside."""

    block: int
    name: str
    tally: Counter[str]

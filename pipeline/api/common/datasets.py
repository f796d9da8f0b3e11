"""What `enumerate` and `analyse` share: the columns that they add, and rows that are kept in memory."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa

from magicseeds.core.errors import InputError
from magicseeds.core.properties.registry import PROPERTIES

from ..arguments import checks
from ..arguments.options import Settings
from ..formats.columns import squares_of
from ..jobs.seeds.base import KINDS, SeedsJob, SeedsResult
from ..jobs.seeds.conditions import checked_condition, columns_in
from ..jobs.spool import Spool
from ..jobs.stream import stream

MOST_IN_MEMORY = 10_000_000


class Columns(TypedDict, total=False):
    properties: str | Sequence[str] | None  # the flag --with: names, or one text with commas between them
    where: str | None


@dataclass(frozen=True)
class SeedsInMemory(SeedsResult):
    columns: dict[str, np.ndarray]  # squares have the shape (k, n, n), but are strings if the orders differ

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"columns": {name: values.tolist() for name, values in self.columns.items()}}


def checked_columns(asked: Columns, own: Sequence[str]) -> tuple[tuple[str, ...], str | None]:
    """The properties and the condition, for rows that have these columns of their own."""
    written, where = asked.get("properties") or [], asked.get("where")
    items = written if isinstance(written, list | tuple) else [written]
    words = [word.replace("-", "_") for item in items for word in re.findall(r"[^\s,]+", str(item))]
    names = tuple(dict.fromkeys(checks.choice("property", word, PROPERTIES) for word in words))
    if where is not None:
        where = checked_condition(where, {name: KINDS[name] for name in (*own, *PROPERTIES)})
    columns = [*own, *names, *columns_in(where)]
    varying = [name for name in PROPERTIES if name in columns and not PROPERTIES[name].constant_on_a_class]
    if varying and "class_size" in columns:
        logging.getLogger("magicseeds").warning(
            "Warning: %s can differ within a main class, so weighting by class_size gives wrong totals. "
            "Count such seeds without --classes.",
            " and ".join(varying),
        )
    return names, where


def check_local(settings: Settings) -> None:
    if settings.scheduler or settings.cluster is not None:
        raise InputError("a cluster needs --out: without it, the rows are made on this machine")


def in_memory(job: SeedsJob, settings: Settings, spool: Spool | None = None) -> SeedsInMemory:
    held, rows, complete = [job.schema().empty_table()], 0, settings.parts == 1
    for piece in stream(job, settings.part, settings.parts, spool):
        held.append(piece)
        if (rows := rows + piece.num_rows) > MOST_IN_MEMORY:
            raise InputError(f"over {MOST_IN_MEMORY:,} rows are too many to hold in memory: give a folder as out")
    table = pa.concat_tables(held)
    columns = {
        name: squares_of(table[name], job.order) if KINDS[name] is str and job.order else table[name].to_numpy()
        for name in table.column_names
    }
    return SeedsInMemory(complete, float(complete), job.order, rows, columns)

"""Reads and writes one block as a Parquet file.

The file's footer holds the block's **record** (its metadata), and a checksum of every other byte of the file.
"""

import base64
import hashlib
import io
import json
import platform
import socket
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from .folder import Folder
from .manifest import Damaged, checksum_of

ROW_GROUP = 100_000  # the minimum rows in each group but the last; larger groups only cost memory
PAGE_BYTES = 2**18  # a page and its compressor stay in the L2 cache
_BATCH_VALUES = 4096  # what the writer encodes at once
_TRAILER = 8  # Parquet ends with the footer's length and four magic bytes
_CHECKSUM_PREFIX = b"sha256-of-this-file:"
_PLACEHOLDER = b"0" * 64


class Provenance(NamedTuple):
    """Where and when a unit was computed. Records store these under the key `makers`."""

    host: str
    versions: str
    started: float  # when the command began, in seconds since the epoch
    cores: int  # how many the command had at the time


@cache
def this_machine() -> tuple[str, str]:
    """Returns the host name, and the versions of the software."""
    versions = [f"{name} {version(name)}" for name in ("magicseeds", "numba", "pyarrow")]
    return socket.gethostname(), ", ".join([*versions, f"Python {platform.python_version()}"])


@dataclass
class Record:
    """The metadata in a block's Parquet footer. Its field names are part of the format."""

    manifest: dict[str, Any]  # a copy, which ties the file to its run and can replace a lost manifest
    block: int
    units: list[int]  # the finished units, ascending; the rows follow in this order
    unit_rows: list[int]
    unit_makers: list[int]  # for each unit, an index into `makers`
    makers: list[Provenance]
    tally: dict[str, int]
    written: float  # in seconds since the epoch
    front: dict[str, int] | None = None  # if a unit is missing: the tally and number of "units" before that gap
    last: bool = False  # the job has no later block


class UnitRows(NamedTuple):
    """The rows of one unit of a summed job."""

    rows: pa.Table
    provenance: Provenance


class Staged(NamedTuple):
    """A dataset's block that a worker has written under a temporary name."""

    block: int
    name: str
    tally: Counter[str]


@dataclass
class BlockMetadata:
    """What a dataset's unit adds to its block's footer. The unit may update it until its last row."""

    source: bytes | None = None
    sums: Counter[str] = field(default_factory=Counter)  # sums that the rows do not show


def encode(
    schema: pa.Schema, pieces: Iterable[pa.Table], record: Callable[[], Record], metadata: BlockMetadata | None = None
) -> bytes:
    """Returns the bytes of a block's file. It reads `record` and `metadata` only after the last piece."""
    sink = io.BytesIO()
    repetitive = [column.name for column in schema if not column.metadata]  # see UNIQUE
    items = [f"{name}.list.element" for name in repetitive]
    options = {"compression": "zstd", "use_dictionary": repetitive + items, "write_statistics": repetitive}
    with pq.ParquetWriter(sink, schema, data_page_size=PAGE_BYTES, write_batch_size=_BATCH_VALUES, **options) as writer:
        group, rows = [], 0
        for piece in pieces:
            group.append(piece)
            if (rows := rows + piece.num_rows) >= ROW_GROUP:
                writer.write_table(pa.concat_tables(group))
                group, rows = [], 0
        if rows:
            writer.write_table(pa.concat_tables(group))
        if metadata and metadata.source:
            writer.add_key_value_metadata({"magicseeds.source": base64.b64encode(metadata.source)})
        fields = vars(record())
        writer.add_key_value_metadata(
            {
                "magicseeds.record": json.dumps(fields, separators=(",", ":")),
                "magicseeds.record_checksum": checksum_of(fields),
                "magicseeds.checksum": _CHECKSUM_PREFIX + _PLACEHOLDER,
            }
        )
    start, checksum = _checksum(sink.getvalue())
    sink.seek(start)
    sink.write(checksum)
    return sink.getvalue()


def _checksum(content: bytes) -> tuple[int, bytes]:
    """Returns the offset of a file's checksum, and the value that it should have."""
    start = content.rfind(_CHECKSUM_PREFIX) + len(_CHECKSUM_PREFIX)
    digest = hashlib.sha256(memoryview(content)[:start])
    digest.update(content[start + len(_PLACEHOLDER) :])
    return start, digest.hexdigest().encode()


def _is_intact(content: bytes) -> bool:
    start, checksum = _checksum(content)
    return content[start : start + len(_PLACEHOLDER)] == checksum


def check(content: bytes) -> None:
    """Raises Damaged unless the file's checksum matches."""
    if not _is_intact(content):
        raise Damaged(
            "its checksum does not match"
            if _CHECKSUM_PREFIX in content
            else "it is truncated, or was not written by magicseeds"
        )


def _footer(folder: Folder, name: str) -> bytes:
    """Returns the end of a file, with its whole footer. It loops since a writer may replace the file meanwhile."""
    size = _TRAILER
    while (tail := folder.read(name, last=size) or b"").endswith(b"PAR1"):
        needed = int.from_bytes(tail[-_TRAILER:-4], "little") + _TRAILER
        if needed <= size:
            return tail
        size = needed
    return b""


def read_footer(folder: Folder, name: str) -> Record:
    """Reads a block's record without its rows."""
    return read_record(_footer(folder, name))


def read_source(content: bytes) -> bytes:
    return base64.b64decode(pq.read_metadata(pa.BufferReader(content)).metadata[b"magicseeds.source"])


def is_ours(folder: Folder, name: str) -> bool:
    """Returns whether a file is an unchanged block that magicseeds wrote."""
    return folder.is_file(name) and _CHECKSUM_PREFIX in _footer(folder, name) and _is_intact(folder.read(name) or b"")


def read_record(tail: bytes) -> Record:
    """Reads the record from a whole file or from its footer alone."""
    try:
        footer = pq.read_metadata(pa.BufferReader(tail)).metadata
        fields = json.loads(footer[b"magicseeds.record"])
        intact = footer[b"magicseeds.record_checksum"] == checksum_of(fields).encode()
    except (OSError, KeyError, TypeError, ValueError, RecursionError, MemoryError, pa.ArrowException):
        intact = False
    if not intact:
        raise Damaged("its footer cannot be read")
    return Record(**fields | {"makers": [Provenance(*provenance) for provenance in fields["makers"]]})


def read_pieces(content: bytes, columns: list[str] | None = None) -> Iterator[pa.Table]:
    file = pq.ParquetFile(pa.BufferReader(content))
    return (file.read_row_group(group, columns, use_threads=False) for group in range(file.num_row_groups))


def read_rows(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False).replace_schema_metadata()

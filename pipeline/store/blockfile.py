"""One block as a Parquet file, whose footer holds its record and a checksum of every other byte.

What a block's footer says of it.
"""

import base64
import hashlib
import io
import json
import platform
import socket
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from .folder import Folder
from .manifest import Damaged, checksum_of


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


ROW_GROUP = 100_000  # at least, but for the last; larger groups only cost memory
PAGE_BYTES = 2**18  # a page and its compressor stay in the second-level cache
_TRAILER = 8  # Parquet ends with the footer's length and four magic bytes
_MARK = b"sha256-of-this-file:"
_BLANK = b"0" * 64


def encode(
    schema: pa.Schema, pieces: Iterable[pa.Table], record: Callable[[], Record], source: bytes | None = None
) -> bytes:
    """Builds the file in memory. It asks for the record after the last piece."""
    sink = io.BytesIO()
    repetitive = [column.name for column in schema if not column.metadata]  # see UNIQUE
    items = [f"{name}.list.element" for name in repetitive]
    options = {"compression": "zstd", "use_dictionary": repetitive + items, "write_statistics": repetitive}
    with pq.ParquetWriter(sink, schema, data_page_size=PAGE_BYTES, **options) as writer:
        group, rows = [], 0
        for piece in pieces:
            group.append(piece)
            if (rows := rows + piece.num_rows) >= ROW_GROUP:
                writer.write_table(pa.concat_tables(group))
                group, rows = [], 0
        if rows:
            writer.write_table(pa.concat_tables(group))
        if source:
            writer.add_key_value_metadata({"magicseeds.source": base64.b64encode(source)})
        fields = vars(record())
        writer.add_key_value_metadata(
            {
                "magicseeds.record": json.dumps(fields, separators=(",", ":")),
                "magicseeds.record_checksum": checksum_of(fields),
                "magicseeds.checksum": _MARK + _BLANK,
            }
        )
    start, checksum = _checksum(sink.getvalue())
    sink.seek(start)
    sink.write(checksum)
    return sink.getvalue()


def _checksum(content: bytes) -> tuple[int, bytes]:
    """Finds where a file's checksum stands, and computes what it should be."""
    start = content.rfind(_MARK) + len(_MARK)
    digest = hashlib.sha256(memoryview(content)[:start])
    digest.update(content[start + len(_BLANK) :])
    return start, digest.hexdigest().encode()


def _is_intact(content: bytes) -> bool:
    start, checksum = _checksum(content)
    return content[start : start + len(_BLANK)] == checksum


def check(content: bytes) -> None:
    if not _is_intact(content):
        raise Damaged("its checksum does not match" if _MARK in content else "it is cut short, or is not ours")


def _footer(folder: Folder, name: str) -> bytes:
    """Reads a file's tail until it holds the footer. Between two reads, a writer may replace it with a longer one."""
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


def read_source(folder: Folder, name: str) -> bytes:
    return base64.b64decode(pq.read_metadata(pa.BufferReader(_footer(folder, name))).metadata[b"magicseeds.source"])


def is_ours(folder: Folder, name: str) -> bool:
    """Whether a file is, to the byte, a block as we wrote it."""
    return folder.is_file(name) and _MARK in _footer(folder, name) and _is_intact(folder.read(name) or b"")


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
    return Record(**fields | {"makers": [Maker(*maker) for maker in fields["makers"]]})


def read_pieces(content: bytes, columns: list[str] | None = None) -> Iterator[pa.Table]:
    file = pq.ParquetFile(pa.BufferReader(content))
    return (file.read_row_group(group, columns, use_threads=False) for group in range(file.num_row_groups))


def read_rows(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False).replace_schema_metadata()

"""The input of a job, cut into units and set aside in a temporary file. Each task takes its own unit along."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import Protocol

import pyarrow as pa

MOST_ROWS = 100_000  # in a unit: a few megabytes to send


class Inputs(Protocol):
    def packed(self, unit: int) -> bytes:
        """Gives a unit's input, as `pack` makes it."""


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  # it has no name, so even a kill leaves nothing
        self._ends = [0]

    def close(self) -> None:
        self._file.close()

    def __len__(self) -> int:
        return len(self._ends) - 1

    def add_unit(self, pieces: Iterable[pa.Table]) -> None:
        self._ends.append(self._ends[-1] + self._file.write(pack(pa.concat_tables(pieces))))

    def packed(self, unit: int) -> bytes:
        self._file.seek(self._ends[unit])
        return self._file.read(self._ends[unit + 1] - self._ends[unit])


def pack(rows: pa.Table) -> bytes:
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, rows.schema, options=options) as writer:
        writer.write_table(rows.combine_chunks())
    return bytes(sink.getvalue())


def unpack(packed: bytes | None) -> Iterator[pa.Table]:
    if packed:
        yield pa.ipc.open_stream(packed).read_all()

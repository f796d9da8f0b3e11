"""The input of a job that works on the user's squares. It is split into units, and each task carries its own."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

import pyarrow as pa

from ..errors import RunError, cause_of

MAX_ROWS = 100_000  # in a unit: a few megabytes to send


class Inputs(Protocol):
    def packed(self, unit: int) -> bytes:
        """Returns a unit's input, as `pack` serialises it."""


@contextmanager
def _temp_folder_errors() -> Iterator[None]:
    """Names the temporary folder in errors, or the user would think that the run's folder is full."""
    try:
        yield
    except OSError as error:
        folder = f"the temporary folder {tempfile.tempdir}" if tempfile.tempdir else "a temporary folder"
        raise RunError(f"cannot write to {folder}: {cause_of(error)}; set TMPDIR to another folder") from error


class Spool:
    """A temporary file that buffers the input of every unit, so that it need not fit in memory."""

    def __init__(self) -> None:
        with _temp_folder_errors():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115  # unnamed, so even a kill leaves no file behind
        self._offsets = [0]

    def close(self) -> None:
        with suppress(OSError):  # closing retries the flush that failed on a full disk
            self._file.close()

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def add_unit(self, pieces: Iterable[pa.Table]) -> None:
        packed = pack(pa.concat_tables(pieces))
        with _temp_folder_errors():
            self._file.write(packed)
            self._file.flush()
        self._offsets.append(self._offsets[-1] + len(packed))

    def packed(self, unit: int) -> bytes:
        self._file.seek(self._offsets[unit])
        return self._file.read(self._offsets[unit + 1] - self._offsets[unit])


def pack(rows: pa.Table) -> bytes:
    """Serialises rows as a compressed Arrow IPC stream."""
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, rows.schema, options=options) as writer:
        writer.write_table(rows.combine_chunks())
    return bytes(sink.getvalue())


def unpack(packed: bytes | None) -> Iterator[pa.Table]:
    if packed:
        yield pa.ipc.open_stream(packed).read_all()

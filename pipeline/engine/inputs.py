"""The input of a job, cut into units and set aside in a temporary file. Each task takes its own unit along."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

import pyarrow as pa

from ..errors import RunError, cause_of

MAX_ROWS = 100_000  # in a unit: a few megabytes to send


class Inputs(Protocol):
    def packed(self, unit: int) -> bytes:
        """Gives a unit's input, as `pack` makes it."""


@contextmanager
def _naming_the_folder() -> Iterator[None]:
    """A file without a name gives errors without one, and the user would look for room in the run's folder."""
    try:
        yield
    except OSError as error:
        folder = f"the temporary folder {tempfile.tempdir}" if tempfile.tempdir else "a temporary folder"
        raise RunError(f"cannot write to {folder}: {cause_of(error)}; set TMPDIR to another folder") from error


class Spool:
    def __init__(self) -> None:
        with _naming_the_folder():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115  # it has no name, so even a kill leaves nothing
        self._ends = [0]

    def close(self) -> None:
        with suppress(OSError):  # it flushes again what a full disk refused
            self._file.close()

    def __len__(self) -> int:
        return len(self._ends) - 1

    def add_unit(self, pieces: Iterable[pa.Table]) -> None:
        packed = pack(pa.concat_tables(pieces))
        with _naming_the_folder():
            self._file.write(packed)
            self._file.flush()
        self._ends.append(self._ends[-1] + len(packed))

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

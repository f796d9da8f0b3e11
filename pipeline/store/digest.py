"""Hashes rows by their values alone, so that timings, batch sizes, files and library versions do not matter."""

import hashlib
import json

import numpy as np
import pyarrow as pa

# Column metadata, which stored schemas hold.
UNIQUE = {b"values": b"unique"}  # marks a column that dictionary encoding would only slow down
MEASURED = {b"values": b"measured"}  # marks one that differs from run to run, and so stays out of digests
GIVEN = {b"values": b"given"}  # marks a user's own column, which may have nulls, and text of any length


def _as_bytes(values: pa.Array) -> bytes | memoryview:
    if pa.types.is_decimal(values.type):
        return "".join(f"{int(value)}," for value in values.to_pylist()).encode()
    if pa.types.is_list(values.type) and pa.types.is_int16(values.type.value_type):  # squares of one order
        return _as_bytes(values.flatten())
    if pa.types.is_list(values.type) and pa.types.is_string(values.type.value_type):
        return "".join(f"{','.join(items)};" for items in values.to_pylist()).encode()
    if pa.types.is_list(values.type):
        return "".join(f"{[int(item) for item in items]}" for items in values.to_pylist()).encode()
    if pa.types.is_string(values.type):
        _, offsets, characters = values.buffers()
        ends = np.frombuffer(offsets, np.int32, len(values) + 1, 4 * values.offset)
        return memoryview(characters[ends[0] : ends[-1]])
    return np.ascontiguousarray(values.to_numpy(zero_copy_only=False)).data


def _as_json(values: pa.Array) -> bytes:
    """Returns each value as JSON text, with a comma after it."""
    text = json.dumps(values.cast(pa.string()).to_pylist(), separators=(",", ":"))
    return f"{text[1:-1]},".encode() if len(values) else b""


class Digest:
    """An incremental hash of a table's rows."""

    def __init__(self, schema: pa.Schema) -> None:
        self._columns = {column.name: hashlib.sha256() for column in schema if column.metadata != MEASURED}
        self._given = {column.name for column in schema if column.metadata == GIVEN}

    def add(self, rows: pa.Table) -> None:
        for name, digest in self._columns.items():
            for chunk in rows[name].chunks:
                digest.update(_as_json(chunk) if name in self._given else _as_bytes(chunk))

    def value(self) -> bytes:
        return hashlib.sha256(b"".join(digest.digest() for digest in self._columns.values())).digest()

"""Opens the formats that need a library. A file has one or more **members**, such as its sheets or its arrays."""

import io
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count, takewhile
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from ...errors import InputError, cause_of
from ..columns import PARQUET_SUFFIXES
from .grids import grid_text, open_zip, page_tables, sheets
from .symbols import natural_order
from .tables import CHUNK_ROWS, Chunk, is_a_grid, texts_of
from .text import HEAD_LENGTH, File, Text

_PARTITION_KEY, _PANDAS_INDEX = re.compile("/([^/=]+)=[^/]*(?=/)"), re.compile("^__index_level_[0-9]+__$")


class Binary(NamedTuple):
    name: str
    content: Iterator[Chunk] | np.ndarray  # a table, or an array of shape (k, n, n)


Member = Text | Binary


@contextmanager
def _reading_as(container: str, name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # on a damaged file, these libraries raise almost anything
        raise InputError(f"cannot read {name} as {container}: {cause_of(error)}") from None


def _chunks(name: str, schema: pa.Schema, batches: Callable[[], Iterable[pa.RecordBatch]]) -> Iterator[Chunk]:
    """Yields a file's rows. pandas stores a named RangeIndex only in the metadata, so that is rebuilt here."""
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    ranges, end = [index for index in indexes if isinstance(index, dict) and index["name"]], 0
    with _reading_as("parquet", name):
        for batch in batches():
            table, numbers = pa.table(batch), np.arange(end, end := end + len(batch))
            for index in ranges:
                table = table.append_column(str(index["name"]), [index["start"] + index["step"] * numbers])
            names = [_PANDAS_INDEX.sub("index", column) for column in table.column_names]
            yield Chunk([f"{name}, row {number + 1}" for number in numbers.tolist()], table.rename_columns(names))


def _parquet(file: File) -> Iterator[Member]:
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(file.seekable())
    schema = parquet.schema_arrow
    chunks = partial(_chunks, file.name, schema, partial(parquet.iter_batches, CHUNK_ROWS))
    cells = [k for k, name in enumerate(schema.names) if not _PANDAS_INDEX.fullmatch(name)]
    if (first := next(chunks(), None)) and is_a_grid(first.table.select(cells)):
        rows = (row for _, table in chunks() for row in zip(*map(texts_of, table.select(cells).columns), strict=True))
        yield grid_text(file.name, rows)
    else:
        yield Binary(file.name, chunks())


def folder_chunks(name: str) -> Iterator[Chunk]:
    """Reads the Parquet files in and below a folder, in natural order. A subfolder such as order=5 adds a column."""
    import pyarrow.dataset as ds

    folder = os.path.abspath(os.path.expanduser(name))
    with _reading_as("parquet", name):
        found = ds.dataset(folder, exclude_invalid_files=True)
        others = sorted(path[len(folder) + 1 :] for path in {*ds.dataset(folder, pa.schema([])).files} - {*found.files})
        if damaged := [path for path in others if path.lower().endswith(PARQUET_SUFFIXES)]:
            raise InputError(f"{name}/{damaged[0]} is damaged, or is not a Parquet file")
        if len(set(map(os.path.realpath, found.files))) < len(found.files):
            raise InputError(f"links in {name} lead to one file twice, which would repeat its rows: remove one")
        if others:
            logging.getLogger("magicseeds").warning("Skipping what is not Parquet in %s: %s.", name, ", ".join(others))
        # Left to itself, a dataset casts each file to the types of the first, and the key 007 to a number.
        schemas = [file.physical_schema for file in found.get_fragments()]
        stored = pa.unify_schemas(schemas, promote_options="permissive")
        named = (unquote(key) for path in found.files for key in _PARTITION_KEY.findall(path, len(folder)))
        keys = pa.schema({key: pa.string() for key in named if key not in stored.names})
        schema, hive = pa.schema([*stored, *keys]), ds.partitioning(keys, flavor="hive")
        files = ds.dataset(found.files, schema, partitioning=hive, partition_base_dir=folder).get_fragments()
    for file in sorted(files, key=lambda file: natural_order(file.path)):
        batches = partial(file.to_batches, schema, batch_size=CHUNK_ROWS)
        yield from _chunks(f"{name}/{file.path[len(folder) + 1 :]}", file.physical_schema, batches)


def _array(name: str, array: np.ndarray) -> Member:
    if array.ndim > 2:
        return Binary(name, array.reshape(-1, *array.shape[-2:]))
    if array.dtype.kind in "SU":  # a string is a line, and so is a list of numbers
        array = np.atleast_2d(array.astype(str).T).T
    return grid_text(name, (row.tolist() for row in np.atleast_2d(array)))


def _npy(file: File) -> Iterator[Member]:
    """Yields each array, since `np.save` can append several to one file. The first is not loaded whole."""
    if file.path:
        yield _array(file.name, first := np.load(file.path, mmap_mode="r"))
        file.stream.seek(first.offset + first.nbytes)
    stream = io.BytesIO(content := file.content())
    for number in takewhile(lambda _: stream.tell() < len(content), count(2 if file.path else 1)):
        yield _array(f"{file.name}, array {number}", np.load(stream))


def _npz(file: File) -> Iterator[Member]:
    with open_zip(file) as archive:
        yield from (_array(f"{file.name}, {member}", np.load(archive.open(member))) for member in archive.namelist())


_PAGE = rb"(?is)\A[\s\xbb\xbf\xef\xfe\xff]*<(!doctype html|html|head|body|meta|style|img|table|[a-z?].*<table)[\s>]"
# For each: the pattern that detects it in the first bytes of a file, and the function that yields its members.
CONTAINERS: dict[str, tuple[bytes, Callable[[File], Iterator[Member]]]] = {
    "parquet": (rb"\APAR1[^ -~\s]", _parquet),
    "npy": (rb"\A\x93NUMPY", _npy),
    "npz": (rb"(?s)\APK\x03\x04.{,300}?\.npy", _npz),
    "xlsx": (rb"\APK\x03\x04", sheets),
    "html": (_PAGE + rb"|\n[ \t]*<(html|table)[\s>]", page_tables),
}


def container_of(file: File) -> str | None:
    head = file.stream.peek().replace(b"\0", b"")  # so that a page in UTF-16 is found too
    head = head if b"<" in head else head[:HEAD_LENGTH]  # only HTML is detected beyond the head
    return next((container for container, (pattern, _) in CONTAINERS.items() if re.search(pattern, head)), None)


def members_of(file: File, container: str) -> Iterator[Member]:
    """Yields the members of a file in one of CONTAINERS."""
    with _reading_as(container, file.name):
        yield from CONTAINERS[container][1](file)

"""Opens Parquet, NumPy, Excel and HTML files, each through its library.

A file has one or more **parts**, such as its sheets. A grid of cells becomes text, so that it is read as a CSV is.
"""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import InputError, cause_of
from .cells import MAX_NUMBER, natural_order
from .tables import CHUNK_ROWS, Chunk, is_a_grid
from .text import HEAD_LENGTH, Text, decoded

MAX_GRID_CELLS = 5_000_000  # a little more than the largest square has
MAX_BYTES = 100_000_000  # of a web page, an unzipped workbook, or a binary file that is piped or gzipped


class Part(NamedTuple):
    name: str
    content: Text | Iterator[Chunk] | np.ndarray  # the array has the shape (k, n, n)


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} exceeds the limit of {MAX_BYTES:,} bytes for such input")


def _is_on_disk(file: Any) -> bool:
    return isinstance(file.name, str) and isinstance(file, io.BufferedReader) and file.seekable()


def _seekable(name: str, file: Any) -> Any:
    if _is_on_disk(file):
        return file
    _check_size(name, len(content := file.read(MAX_BYTES + 1)))
    return io.BytesIO(content)


def _grid(name: str, rows: Iterable[Sequence[Any]], is_padded: bool = False) -> Part:
    """Writes rows of cells as text with tabs. A sheet needs padding, since it leaves out a row's last blank cells."""
    texts, width = [], 1
    for row in rows:
        texts.append(["" if cell is None else " ".join(str(cell).split()) for cell in row])
        if len(texts) * (width := max(width, len(row))) > MAX_GRID_CELLS:
            raise InputError(f"{name} exceeds the limit of {MAX_GRID_CELLS:,} cells: save it as CSV")
    text, width = io.StringIO(), width if is_padded else 0
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in texts)
    text.seek(0)
    return Part(name, Text.of(name, text))


def _parquet_chunks(name: str, file: Any, partition: dict[str, str]) -> Iterator[Chunk]:
    import pyarrow.parquet as pq

    first = 1
    try:
        for rows in pq.ParquetFile(file).iter_batches(CHUNK_ROWS):
            columns = dict(zip(rows.column_names, rows.columns, strict=True))
            columns.pop("__index_level_0__", None)  # the row numbers of pandas
            columns |= {key: pa.repeat(value, len(rows)) for key, value in partition.items()}
            yield Chunk([f"{name}, row {first + index}" for index in range(len(rows))], pa.table(columns))
            first += len(rows)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"cannot read {name} as parquet: {cause_of(error)}") from None


def _parquet(name: str, file: Any) -> Iterator[Part]:
    chunks = partial(_parquet_chunks, name, _seekable(name, file), {})
    if (first := next(chunks(), None)) and is_a_grid(first.rows):
        yield _grid(name, (list(row.values()) for chunk in chunks() for row in chunk.rows.to_pylist()))
    else:
        yield Part(name, chunks())


def parquet_folder(name: str) -> Iterator[Part]:
    """Reads the files in and below a folder, in natural order. A subfolder such as order=5 adds that column.

    As in PyArrow and Spark, a name that starts with . or _ is skipped: `_temporary/` holds copies of unfinished work.
    """
    folder = Path(name).expanduser()
    files = (file.relative_to(folder) for file in folder.rglob("*.parquet") if file.is_file())
    visible = (file.as_posix() for file in files if not any(part.startswith((".", "_")) for part in file.parts))
    paths = sorted(visible, key=natural_order)
    sources = ((f"{name}/{path}", folder / path, dict(re.findall(r"([^/=]+)=([^/]*)/", path))) for path in paths)
    yield Part(name, chain.from_iterable(starmap(_parquet_chunks, sources)))


def _npy(name: str, file: Any) -> Iterator[Part]:
    array = np.load(file.name, mmap_mode="r") if _is_on_disk(file) else np.load(_seekable(name, file))
    if array.ndim > 2:
        yield Part(name, array.reshape(-1, *array.shape[-2:]))
    else:
        is_text = array.dtype.kind in "SU"
        rows = np.atleast_2d(array.T).T if is_text else np.atleast_2d(array)  # a string is a line, and so is a list
        yield _grid(name, ((row.astype(str) if is_text else row).tolist() for row in rows))


def _scientific_if_rounded(value: Any) -> Any:
    """A sheet keeps 15 digits of a number. In scientific notation, a longer one cannot pass for a packed square."""
    return f"{value:e}" if isinstance(value, int | float) and abs(value) >= MAX_NUMBER else value


def _sheet_rows(name: str, values: Any, formulas: Any) -> Iterator[list[Any]]:
    """Yields a sheet's values. openpyxl loads a formula with no cached value as a blank, which `formulas` reveals."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # the stated ones may be wrong
    for row, cells in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        for saved, cell in zip(row, cells, strict=True):
            if saved.value is None and saved.data_type != "str" and cell.data_type == "f":
                cause = "its formula has no saved value: open the file in a spreadsheet, and save it"
                raise InputError(f"{name}, cell {cell.coordinate}: {cause}")
        yield [_scientific_if_rounded(saved.value) for saved in row]


def _xlsx(name: str, file: Any) -> Iterator[Part]:
    from openpyxl import load_workbook

    file = _seekable(name, file)
    _check_size(name, sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
    with warnings.catch_warnings(action="ignore"):  # about styles and other features that it does not read
        books = [load_workbook(file, read_only=True, data_only=is_saved).worksheets for is_saved in (True, False)]
    for values, formulas in zip(*books, strict=True):
        with warnings.catch_warnings(action="ignore"):
            sheet = f"{name}, sheet {values.title}"
            part = _grid(sheet, _sheet_rows(sheet, values, formulas), is_padded=True)
        yield part


def _html(name: str, file: Any) -> Iterator[Part]:
    from lxml import html

    _check_size(name, len(page := decoded(file).read(MAX_BYTES + 1)))
    root = html.document_fromstring(page.encode(), html.HTMLParser(encoding="utf-8"))
    tables = groupby(root.xpath("//tr[not(.//table)]"), lambda row: next(row.iterancestors("table"), None))
    for number, (_, rows) in enumerate(tables, 1):
        cells = ([" ".join(cell.itertext()) for cell in row.iter("td", "th")] for row in rows)
        yield _grid(f"{name}, table {number}", cells)


class Container(NamedTuple):
    signature: bytes  # a regular expression that detects it in the head of a file
    open: Callable[[str, Any], Iterator[Part]]


CONTAINERS = {
    "parquet": Container(rb"\APAR1[^ -~\s]", _parquet),
    "npy": Container(rb"\A\x93NUMPY", _npy),
    "xlsx": Container(rb"\APK\x03\x04", _xlsx),
    "html": Container(rb"(?is)<(html|!doctype html|table\b.*<t[dh])[\s>]", _html),
}


def container_of(file: Any) -> str | None:
    head = file.peek(HEAD_LENGTH).replace(b"\0", b"")  # so that a page in UTF-16 is found too
    return next((form for form, container in CONTAINERS.items() if re.search(container.signature, head)), None)


def parts_of(name: str, file: Any, form: str) -> Iterator[Part]:
    """Yields the parts of a file in one of CONTAINERS."""
    try:
        yield from CONTAINERS[form].open(name, file)
    except InputError:
        raise
    except Exception as error:  # on a damaged file, these libraries raise almost anything
        raise InputError(f"cannot read {name} as {form}: {cause_of(error)}") from None

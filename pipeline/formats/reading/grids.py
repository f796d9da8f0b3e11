"""Opens workbooks and web pages. Each sheet or table is a grid of values, which is read as if it were saved as CSV."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, takewhile
from operator import attrgetter
from typing import Any

from ...errors import InputError
from .cells import MAX_NUMBER, is_packed_square
from .text import LEGACY_ENCODING, File, Text, check_size, detect_encoding

MAX_GRID_CELLS = 5_000_000  # a little more than the largest square has
_MAX_COLSPAN = 1000  # as in the HTML standard
_BREAKS = "br, hr, p, div, li, dt, dd, h1, h2, h3, h4, h5, h6"  # the tags that end a word


def _check_cells(name: str, cells: int) -> None:
    if cells > MAX_GRID_CELLS:
        raise InputError(f"{name} exceeds the limit of {MAX_GRID_CELLS:,} cells: save it as CSV")


def grid_text(name: str, rows: Iterable[Sequence[Any]]) -> Text:
    found, width, text = [], 0, io.StringIO()
    for row in rows:
        found.append(row)
        _check_cells(name, len(found) * (width := max(width, len(row))))
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows([*row, *[""] * (width - len(row))] for row in found)
    return Text.of(name, io.StringIO(text.getvalue(), newline=None))


def open_zip(file: File) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file.seekable())
    check_size(file.name, sum(member.file_size for member in archive.infolist()))
    return archive


def _in_use(items: Sequence[Any], has_value: Iterable[bool], exists: Iterable[bool]) -> Sequence[Any]:
    """Returns the cells or rows up to the last value, and the formatted ones next to it, which may be holes."""
    end = max((number for number, value in enumerate(has_value, 1) if value), default=0)
    return items[: end + sum(takewhile(bool, islice(exists, end, None)))]


def _value(name: str, cell: Any, formula: Any, is_uncalculated: bool) -> Any:
    """Returns a cell's value. A formula that was never calculated is saved as a blank, or by XlsxWriter as 0."""
    value, cause = cell.value, None
    is_placeholder = (value is None and cell.data_type != "str") or (is_uncalculated and value == 0)
    if formula.data_type == "f" and is_placeholder:
        cause = "its formula has no saved value: recalculate the file in a spreadsheet, and save it"
    elif isinstance(value, int | float) and MAX_NUMBER <= value < 10 * MAX_NUMBER:
        digits = str(value := int(value))
        if digits.endswith("0") and len(set(digits[:8])) == 4 and is_packed_square(digits):
            cause = "a sheet keeps 15 digits of a number, so this square may have undecoded one: store it as text"
    if cause:
        raise InputError(f"{name}, cell {cell.coordinate}: {cause}")
    return value


def _sheet_rows(name: str, values: Any, formulas: Any, is_uncalculated: bool) -> Sequence[Sequence[Any]]:
    rows, cells_read = [], 0
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # the stated ones may be wrong
    for row, cells in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        _check_cells(name, cells_read := cells_read + max(len(row), 1))
        parsed = [_value(name, *both, is_uncalculated) for both in zip(row, cells, strict=True)]
        rows.append(_in_use(parsed, (value is not None for value in parsed), (hasattr(saved, "row") for saved in row)))
    return _in_use(rows, (row.count(None) < len(row) for row in rows), map(bool, rows))


def sheets(file: File) -> Iterator[Text]:
    from openpyxl import load_workbook

    archive = open_zip(file)
    is_uncalculated = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")  # openpyxl's default hides it
    with warnings.catch_warnings(action="ignore"):  # about styles and other features that it does not read
        books = [load_workbook(archive.fp, read_only=True, data_only=saved).worksheets for saved in (True, False)]
    for values, formulas in zip(*books, strict=True):
        with warnings.catch_warnings(action="ignore"):
            rows = _sheet_rows(name := f"{file.name}, sheet {values.title}", values, formulas, is_uncalculated)
        yield grid_text(name, rows)


def _span(cell: Any, name: str) -> int:
    digits = re.match(r"\s*\+?([0-9]{1,9})", cell.attributes.get(name) or "")
    return int(digits[1]) if digits else 1


def _section_rows(name: str, rows: Iterable[Any]) -> Iterator[list[str]]:
    """Yields the rows of a table's head, body or foot. A cell with colspan or rowspan is repeated."""
    spanning: dict[int, tuple[str, int]] = {}  # by column: a text, and how many more rows it spans
    for row in rows:
        cells, column = [cell for cell in row.iter() if cell.tag in ("td", "th")], 0
        is_title = len(cells) == 1 and not spanning
        for cell in cells:
            while column in spanning:
                column += 1
            width = 1 if is_title else min(_span(cell, "colspan") or 1, _MAX_COLSPAN)
            content = re.sub(r"[ \t\n\f\r]+", " ", cell.text()).strip(), _span(cell, "rowspan")
            spanning |= dict.fromkeys(range(column, column + width), content)
            _check_cells(name, column := column + width)
        yield [spanning.get(column, ("", 0))[0] for column in range(max(spanning, default=-1) + 1)]
        spanning = {column: (text, left - 1) for column, (text, left) in spanning.items() if left != 1}


def page_tables(file: File) -> Iterator[Text]:
    from selectolax.lexbor import LexborHTMLParser

    content = file.content()
    encoding = file.encoding or detect_encoding(content)
    is_legacy = not file.encoding and encoding == LEGACY_ENCODING  # the parser reads what the page declares
    page = LexborHTMLParser(content if is_legacy else content.decode(encoding, "replace"), encoding=True)
    page.strip_tags(["style", "script"])
    for node in page.css(f"{_BREAKS}, sup"):
        node.insert_before("^" if node.tag == "sup" else " ")
        node.insert_after("" if node.tag == "sup" else " ")
    texts, undecoded = [], {} if file.encoding else {0xFFFD: 0xDCFF}  # marks an undecodable byte as in other text
    for number, table in reversed(list(enumerate(page.css("table"), 1))):  # inner tables first, to remove their text
        name, sections = f"{file.name}, table {number}", groupby(table.css("tr"), attrgetter("parent.mem_id"))
        rows = (row for _, section in sections for row in _section_rows(name, section))
        texts.append(grid_text(name, ([text.translate(undecoded) for text in row] for row in rows)))
        table.decompose()
    yield from reversed(texts)

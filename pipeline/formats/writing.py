"""Streams a dataset of squares as text or JSON.

A writer takes the table in pieces. The first piece has no rows, and only gives the column names.
"""

import json
import re
import string
from collections.abc import Callable, Sequence
from math import isfinite
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core.squares.notation import to_characters

from ..display.answers import printable
from ..display.tables import format_square
from .columns import one_square_per_row, split_by_order


class Style(NamedTuple):
    """The separators and symbols of one text format."""

    between_cells: str
    between_rows: str = "\n"
    opening: str = ""
    closing: str = "\n\n"
    digits: str = ""  # one character for each symbol; if empty, symbols are written as numbers
    heading: Callable[[int], str] = lambda order: ""  # it comes before the opening
    comment: str = "# {}\n"
    special: str = ""  # the characters that are escaped in a user's text


_PLAIN_TEXT = re.compile(r"(\w[\w .:/()+-]*)?")
# A spreadsheet may split a line at a comma or a semicolon, and an editor at any of these line separators.
_UNSAFE = re.compile(r"[,;](?=\s*[=+@-])|[\x7f-\x9f\u2028\u2029]")
_DIGITS = string.digits + string.ascii_lowercase
OUTPUT_FORMATS = {
    "line": Style("", "", closing="\n", digits=_DIGITS),
    "grid": Style(" "),
    "letters": Style(" ", digits=_DIGITS.upper()),
    "braces": Style(" ", opening="{\n", closing="\n}\n"),
    "commas": Style(", ", "},\n {", opening="{{", closing="}}\n\n"),
    "csv": Style(",", special=",;"),
    "latex": Style(
        " & ",
        " \\\\ \\hline\n",
        closing=" \\\\ \\hline\n\\end{tabular}\n\n",
        heading=lambda order: f"\\begin{{tabular}}{{|{'c|' * order}}} \\hline\n",
        comment="% {}\n",
    ),
    "markdown": Style(
        " | ",
        " |\n| ",
        opening="| ",
        closing=" |\n\n",
        heading=lambda order: f"|{'   |' * order}\n|{'---|' * order}\n",  # a table must have a header
        comment="<!-- {} -->\n\n",
        special="<>",
    ),
}
_NUMBERS_IN_A_LINE = Style(" ", " ", closing="\n")


def _with_numbers(style: Style) -> Style:
    """Returns the most similar style that writes each symbol as a number."""
    return style._replace(digits="") if style.between_cells else _NUMBERS_IN_A_LINE


def _render_names(squares: np.ndarray, style: Style, names: Sequence[str]) -> np.ndarray:
    """Like `render`, but for squares that hold indices into `names`."""
    count, order, _ = squares.shape
    if " " in style.between_cells and "\n" in style.between_rows:
        width = max(map(len, names))
        names = [name.rjust(width) for name in names]
    endings = (style.between_cells, style.between_rows, style.closing)
    texts = np.array([[name + ending for name in names] for ending in endings], "S")
    text = np.empty((count, order, order), texts.dtype)
    np.take(texts[0], squares, out=text, mode="wrap")  # the default mode would copy through a buffer
    text[:, :, -1], text[:, -1, -1] = texts[1].take(squares[:, :, -1]), texts[2].take(squares[:, -1, -1])
    opening = np.tile(np.frombuffer((style.heading(order) + style.opening).encode(), np.uint8), (count, 1))
    return np.hstack([opening, text.view(np.uint8).reshape(count, -1)])


def render(squares: np.ndarray, style: Style, base: int) -> np.ndarray:
    """Returns the text of each square as one row of bytes, padded with zero bytes. `base` is the lowest symbol."""
    symbols = max(squares.shape[1], int(squares.max()) + 1)
    if base + symbols > len(style.digits):  # order 36 has no digit for its last symbol if they start at 1
        style = _with_numbers(style)
    if not style.between_cells:
        cells = to_characters(squares.reshape(len(squares), -1).astype(np.int8) + np.int8(base), base + symbols - 1)
        return np.hstack([cells, np.full((len(squares), 1), ord("\n"), np.uint8)])
    names = style.digits[base : base + symbols] or [str(symbol + base) for symbol in range(symbols)]
    return _render_names(squares, style, names)


def _unpadded(rendered: np.ndarray) -> bytes:
    return rendered.tobytes().translate(None, b"\0")


def _strings(rendered: np.ndarray) -> pa.Array:
    offsets = np.append(0, np.count_nonzero(rendered, axis=1).cumsum())
    return pa.LargeStringArray.from_buffers(len(rendered), pa.py_buffer(offsets), pa.py_buffer(_unpadded(rendered)))


def format_squares(squares: np.ndarray) -> list[str]:
    """Returns `format_square` of each square of a stack, which may be masked."""
    if len(squares) > 1 and squares.dtype != object and not np.ma.is_masked(squares):
        lows, highs = np.asarray(squares).min(axis=(1, 2)), np.asarray(squares).max(axis=(1, 2))
        names = range(int(lows[0]), int(highs[0]) + 1)
        if (lows == lows[0]).all() and (highs == highs[0]).all() and names.stop - names.start <= squares[0].size:
            rendered = _render_names(np.asarray(squares) - lows[0], Style(" ", closing=""), [*map(str, names)])
            return list(_strings(rendered).to_pylist())
    return [*map(format_square, squares)]


def _escaped(character: str) -> str:
    return f"\\u{ord(character):04x}"


def _field(style: Style, value: object) -> str:
    """Returns a value as text. A user's text is quoted and escaped if it could end its field or start a formula."""
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    if _PLAIN_TEXT.fullmatch(value):
        return value
    text = _UNSAFE.sub(lambda found: _escaped(found[0]), json.dumps(value, ensure_ascii=False)[1:-1])
    return f"'{text.translate({ord(character): _escaped(character) for character in style.special})}'"


def _fields(style: Style, column: pa.ChunkedArray) -> pa.Array:
    """Returns `_field` of each value."""
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):  # fast path
        return column.combine_chunks().cast(pa.large_string()).fill_null("")
    return pa.array([_field(style, value) for value in column.to_pylist()], pa.large_string())


def _text(table: pa.Table, squares: np.ndarray, style: Style, base: int, names: list[str]) -> bytes | memoryview:
    """Returns the squares as text, with the columns in `names` as tab-separated fields or as comments."""
    rendered = render(squares, style, base)
    if not names:
        return _unpadded(rendered)
    table = printable(table)
    columns = {name: _fields(style, table[name]) for name in names}
    if style in (OUTPUT_FORMATS["line"], _NUMBERS_IN_A_LINE):
        rendered[rendered == ord("\n")] = 0
        parts = [_strings(rendered), *(part for column in columns.values() for part in ("\t", column)), "\n"]
    else:
        opening, closing = style.comment.split("{}")
        pairs = [part for name, column in columns.items() for part in (" ", f"{_field(style, name)}=", column)]
        parts = [opening, *pairs[1:], closing, _strings(rendered)]
    arguments = (pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in [*parts, ""])
    lines = pc.binary_join_element_wise(*arguments)
    return memoryview(lines.buffers()[2])[: pc.sum(pc.binary_length(lines)).as_py()]


class TextWriter:
    """Writes squares in one of OUTPUT_FORMATS. With `with_columns`, it also writes the table's other columns.

    Magic squares have numbers past 9, so those are always separated, never written as letters, and take no `base`.
    """

    def __init__(self, out: BinaryIO, output_format: str, base: int, with_columns: bool = False) -> None:
        self._out, self._style, self._base, self._with_columns = out, OUTPUT_FORMATS[output_format], base, with_columns

    def write(self, piece: pa.Table) -> None:
        names = piece.column_names[1:] if self._with_columns else []
        if piece.num_rows == 0 and names and self._style is OUTPUT_FORMATS["line"]:
            self._out.write("\t".join(_field(self._style, name) for name in piece.column_names).encode() + b"\n")
        are_magic = pa.types.is_list(piece["square"].type)
        style, base = (_with_numbers(self._style), 0) if are_magic else (self._style, self._base)
        for table, squares in split_by_order(piece):
            self._out.write(_text(table, squares, style, base, names))
        self._out.flush()

    def write_squares(self, squares: np.ndarray) -> None:
        if len(squares):
            self._out.write(_unpadded(render(squares, self._style, self._base)))
            self._out.flush()


class MagicWriter(TextWriter):
    """Writes magic squares that are given as arrays too."""

    def __init__(self, out: BinaryIO, output_format: str) -> None:
        super().__init__(out, output_format, base=0)
        self._style = _with_numbers(self._style)

    def write_integers(self, square: np.ndarray) -> None:
        """Writes one square of any whole numbers, with a dot for each masked cell."""
        names = ["." if value is None else str(value) for value in square.ravel().tolist()]
        indices = np.arange(square.size).reshape(1, *square.shape)
        self._out.write(_unpadded(_render_names(indices, self._style, names)))


class PairWriter(TextWriter):
    """Writes pairs of seeds: both on one line in the format `line`, and otherwise one after the other."""

    def write(self, piece: pa.Table) -> None:
        if self._style is not OUTPUT_FORMATS["line"]:
            super().write(one_square_per_row(piece))
            return
        if piece.num_rows == 0 and "class_size" in piece.column_names:
            self._out.write("\t".join(piece.column_names).encode() + b"\n")
        for _, seeds in split_by_order(one_square_per_row(piece)):
            lines = render(seeds, self._style, self._base)
            lines[::2, -1] = ord("\t")
            text = lines.tobytes()
            if "class_size" in piece.column_names:
                sized = zip(text.splitlines(), piece["class_size"].to_pylist(), strict=True)
                text = b"".join(b"%b\t%d\n" % row for row in sized)
            self._out.write(text)
        self._out.flush()


class JsonWriter:
    """Writes one JSON object. It streams the squares, and buffers the other columns until `finish`."""

    def __init__(self, out: BinaryIO) -> None:
        self._out, self._has_squares = out, False
        self._columns: dict[str, list[object]] = {}

    def write(self, piece: pa.Table) -> None:
        square_columns = ("square",) if "square" in piece.column_names else ("first", "second")
        if piece.num_rows == 0:
            self._columns = {name: [] for name in piece.column_names if name not in square_columns}
            self._out.write(b'{"squares": [')
            return
        columns = [piece[name].to_pylist() for name in square_columns]
        squares = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
        self._out.write(((", " if self._has_squares else "") + json.dumps(squares)[1:-1]).encode())
        self._has_squares = True
        piece = printable(piece)
        for name, values in self._columns.items():
            found = piece[name].to_pylist()
            if pa.types.is_floating(piece[name].type):  # JSON has no NaN or infinity
                found = [value if isfinite(value or 0) else None for value in found]
            values += found

    def finish(self, summary: dict[str, Any]) -> None:
        self._out.write(f"], {json.dumps({'columns': self._columns, **summary}, default=str)[1:]}\n".encode())

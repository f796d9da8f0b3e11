"""Dialects: the file formats of particular programs. Each is read by rewriting its lines as plain rows."""

import csv
import re
from collections.abc import Callable
from math import isqrt
from typing import NamedTuple

from .cells import HOLE
from .text import Lines

_COMMENTS = r"(?:[ \t]*(?:#.*)?\n)*+"
_SIZES = r"[ \t]*([0-9]+)[ \t]+[0-9]+[ \t]+[0-9]+[ \t]*(?:#.*)?"
_SQUARE_COLUMN = r'(?:"?\w+"?[\t,;])*"?square"?(?:[\t,;]"?\w+"?)*'
_CELL_COLUMNS = r'(?:\b[A-Za-z_]{1,20}[0-9]{1,4}"?[\t,;]"?){8}'


class Dialect(NamedTuple):
    signature: str  # a regular expression that detects the dialect in the head of a file
    rewrite: Callable[[Lines], Lines]

    def matches(self, head: str) -> bool:
        return re.search(self.signature, head) is not None


def _work_unit(lines: Lines) -> Lines:
    """Keeps the squares in braces of a RakeSearch work unit. The rest is search state, and becomes comments."""
    is_inside = False
    for lineno, line in lines:
        is_inside = is_inside or "{" in line
        yield lineno, line if is_inside or not line.strip() else "# state"
        is_inside = is_inside and "}" not in line


def _wanless(lines: Lines) -> Lines:
    """Rewrites Ian Wanless's format: a header `n k m`, then rows of packed letters with a backtick for a hole."""
    order = 0
    for lineno, line in lines:
        if header := re.fullmatch(_SIZES, line):
            order, line = int(header[1]), "header"
        elif re.fullmatch("[a-z`]+", line.strip()) and len(line.strip()) == order:
            line = " ".join(line.strip())
        yield lineno, line.replace("`", HOLE)


def _latex(lines: Lines) -> Lines:
    """Rewrites LaTeX matrices and tables as tab-separated rows."""
    for lineno, line in lines:
        text = re.sub(r"(?<!\\)%.*", "", line)
        text = re.sub(r"\\(begin\{(array|tabular)\}(\[\w\])?\{(\{[^{}]*\}|[^{}])*\}|cline\{.*?\})", r"\\\\", text)
        text = re.sub(r"\\(begin|end)\{\w+\*?\}|\\cr\b|\\\\\[\w+\]", r"\\\\", text)
        rows = [_without_markup(row) for row in text.split("\\\\")]
        yield from ((lineno, row.replace("&", "\t")) for row in rows if row or not line.strip())


def _without_markup(row: str) -> str:
    row = re.sub(r"\\(cdot|bullet|ast)\b", HOLE, row.replace("\\,", ""))
    row = re.sub(r"\\(left|right)\b.|\\(?!x[0-9a-f]{2})[a-zA-Z]+|\\[\[\]() ;]|[${}~]", "", row)
    return " ".join(row.split())


def _square_columns(names: list[str]) -> list[int]:
    """Returns the indices of the columns that hold the square, or an empty list.

    That is the column `square`, or else n² numbered columns such as cell_1 to cell_16, if the table has others too.
    """
    if "square" in names:
        return [names.index("square")]
    numbered = {index: found for index, name in enumerate(names) if (found := re.fullmatch(r"(\D+)([0-9]+)", name))}
    is_one_series = len({found[1] for found in numbered.values()}) == 1 and len(numbered) < sum(map(bool, names))
    is_a_square = len(numbered) >= 9 and isqrt(len(numbered)) ** 2 == len(numbered)
    return sorted(numbered, key=lambda index: int(numbered[index][2])) if is_one_series and is_a_square else []


def _table(lines: Lines) -> Lines:
    """Keeps only the square's columns of a table with a header, so that others such as `canonical` are not read."""
    columns, delimiter = list[int](), ","
    for lineno, line in lines:
        if not columns:
            delimiter = next((each for each in "\t;" if each in line), ",")
            names = [name.strip('\ufeff" ').lower() for name in line.split(delimiter)]
            columns = _square_columns(names) if len(names) > 1 else []
            line = delimiter.join(names[column] for column in columns) if columns else line
        elif len(line) < csv.field_size_limit():
            line = _select_columns(line, next(csv.reader([line], delimiter=delimiter)), columns, delimiter)
        yield lineno, line


def _select_columns(line: str, fields: list[str], columns: list[int], delimiter: str) -> str:
    """Returns a line of a table with only these columns. A row of totals becomes a title."""
    if not "".join(fields).strip():
        return ""
    if fields[0].strip().lower() in ("total", "sum"):
        return fields[0]
    if len(fields) <= max(columns) or (len(columns) == 1 and len(fields[columns[0]]) < 9):
        return line
    return fields[columns[0]] if len(columns) == 1 else delimiter.join(f'"{fields[column]}"' for column in columns)


WORK_UNIT = Dialect(rf"\A{_COMMENTS}[0-9]+\s*\{{[-0-9\s]+\}}\s*[0-9]+\s+[0-9]+ [0-9]+ *\n", _work_unit)
WANLESS = Dialect(rf"\A{_COMMENTS}{_SIZES}\n{_COMMENTS}[a-z`]{{2,}}\s", _wanless)
LATEX = Dialect(r"\\begin\{|&.*\\\\|(?m:^[^&\n]*[0-9] *&[ 0-9-]+& *-?[0-9])", _latex)
TABLE = Dialect(rf"(?m)^(?=.*[\t,;]){_SQUARE_COLUMN}$|{_CELL_COLUMNS}", _table)

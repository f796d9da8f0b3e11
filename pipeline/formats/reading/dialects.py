"""What is particular to one program's files. Each dialect rewrites their lines as plain rows."""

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
    sign: str  # a regular expression that is found in the head of such a file
    rewrite: Callable[[Lines], Lines]

    def is_spoken_in(self, head: str) -> bool:
        return re.search(self.sign, head) is not None


def _work_unit(lines: Lines) -> Lines:
    """Only the braces hold a square. The rest is the state of RakeSearch's own search."""
    is_inside = False
    for number, line in lines:
        is_inside = is_inside or "{" in line
        yield number, line if is_inside or not line.strip() else "# state"
        is_inside = is_inside and "}" not in line


def _wanless(lines: Lines) -> Lines:
    """After a header `n k m` come rows of packed letters, with a backtick for an empty cell."""
    order = 0
    for number, line in lines:
        if header := re.fullmatch(_SIZES, line):
            order, line = int(header[1]), "header"
        elif re.fullmatch("[a-z`]+", line.strip()) and len(line.strip()) == order:
            line = " ".join(line.strip())
        yield number, line.replace("`", HOLE)


def _latex(lines: Lines) -> Lines:
    for number, line in lines:
        text = re.sub(r"(?<!\\)%.*", "", line)
        text = re.sub(r"\\(begin\{(array|tabular)\}(\[\w\])?\{(\{[^{}]*\}|[^{}])*\}|cline\{.*?\})", r"\\\\", text)
        text = re.sub(r"\\(begin|end)\{\w+\*?\}|\\cr\b|\\\\\[\w+\]", r"\\\\", text)
        rows = [_without_markup(row) for row in text.split("\\\\")]
        yield from ((number, row.replace("&", "\t")) for row in rows if row or not line.strip())


def _without_markup(row: str) -> str:
    row = re.sub(r"\\(cdot|bullet|ast)\b", HOLE, row.replace("\\,", ""))
    row = re.sub(r"\\(left|right)\b.|\\(?!x[0-9a-f]{2})[a-zA-Z]+|\\[\[\]() ;]|[${}~]", "", row)
    return " ".join(row.split())


def _columns_of_a_square(names: list[str]) -> list[int]:
    """Finds our column `square`, or else n² columns such as cell_1 to cell_16 among others that have names."""
    if "square" in names:
        return [names.index("square")]
    numbered = {place: found for place, name in enumerate(names) if (found := re.fullmatch(r"(\D+)([0-9]+)", name))}
    is_one_series = len({found[1] for found in numbered.values()}) == 1 and len(numbered) < sum(map(bool, names))
    is_a_square = len(numbered) >= 9 and isqrt(len(numbered)) ** 2 == len(numbered)
    return sorted(numbered, key=lambda place: int(numbered[place][2])) if is_one_series and is_a_square else []


def _table(lines: Lines) -> Lines:
    """Of a table with a header, it keeps the columns of the square. The others, such as `canonical`, are no squares."""
    columns, delimiter = list[int](), ","
    for number, line in lines:
        if not columns:
            delimiter = next((each for each in "\t;" if each in line), ",")
            names = [name.strip('\ufeff" ').lower() for name in line.split(delimiter)]
            columns = _columns_of_a_square(names) if len(names) > 1 else []
            line = delimiter.join(names[column] for column in columns) if columns else line
        elif len(line) < csv.field_size_limit():
            line = _kept_of(line, next(csv.reader([line], delimiter=delimiter)), columns, delimiter)
        yield number, line


def _kept_of(line: str, fields: list[str], columns: list[int], delimiter: str) -> str:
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

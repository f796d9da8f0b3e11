"""What is particular to one program's files. Each dialect rewrites their lines as plain rows."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

from .cells import HOLE
from .text import Lines

_COMMENTS = r"(?:[ \t]*(?:#.*)?\n)*+"
_SIZES = r"[ \t]*([0-9]+)[ \t]+[0-9]+[ \t]+[0-9]+[ \t]*(?:#.*)?"
_SQUARE_COLUMN = r'(?:"?\w+"?[\t,;])*"?square"?(?:[\t,;]"?\w+"?)*'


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


def _table(lines: Lines) -> Lines:
    """Of a table with our column `square`, it keeps that column. The others, such as `canonical`, are no squares."""
    column, delimiter = None, ","
    for number, line in lines:
        if column is None and re.fullmatch(_SQUARE_COLUMN, line.lstrip("\ufeff")):
            delimiter = next((each for each in "\t;" if each in line), ",")
            column = line.lstrip("\ufeff").replace('"', "").split(delimiter).index("square")
        elif column is not None and len(line) < csv.field_size_limit():
            fields = next(csv.reader([line], delimiter=delimiter))
            line = fields[column] if len(fields) > column and len(fields[column]) >= 9 else line
        yield number, line


WORK_UNIT = Dialect(rf"\A{_COMMENTS}[0-9]+\s*\{{[-0-9\s]+\}}\s*[0-9]+\s+[0-9]+ [0-9]+ *\n", _work_unit)
WANLESS = Dialect(rf"\A{_COMMENTS}{_SIZES}\n{_COMMENTS}[a-z`]{{2,}}\s", _wanless)
LATEX = Dialect(r"\\begin\{|&.*\\\\|(?m:^[^&\n]*[0-9] *&[ 0-9-]+& *-?[0-9])", _latex)
TABLE = Dialect(rf"(?m)^(?=.*[\t,;]){_SQUARE_COLUMN}$", _table)

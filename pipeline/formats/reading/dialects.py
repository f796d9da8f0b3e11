"""Dialects: the file formats of particular programs. Each is read by rewriting its lines as plain rows."""

import re
from collections.abc import Callable
from itertools import islice, tee
from typing import NamedTuple

from .cells import HOLE, PAIR_SEPARATOR, WORD, is_packed_row, natural_order, parse_cell
from .lines import with_pairs_joined
from .text import Lines

_COMMENTS = r"(?:[ \t]*(?:#.*)?\n)*+"
_SIZES = r"[ \t]*([0-9]+)[ \t]+[0-9]+[ \t]+[0-9]+[ \t]*(?:#.*)?"
_MAX_LINES_AHEAD = 10  # in which a row of words finds the next two
_TEXT = re.compile(r"[^-\s=:|+,;]")  # an empty line or a rule has none
_PHRASE = re.compile(rf"{WORD.pattern}(?: {WORD.pattern})*")


class Dialect(NamedTuple):
    matches: Callable[[str], object]  # detects the dialect in the head of a file
    rewrite: Callable[[Lines], Lines]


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
        rows = [row.replace("&", "\t") for part in text.split("\\\\") if (row := _without_markup(part))]
        yield from ((lineno, row) for row in rows or ["--" if line.strip() else ""])  # mere markup counts as a rule


def _without_markup(row: str) -> str:
    row = re.sub(r"\\(cdot|bullet|ast)\b", HOLE, row.replace("\\,", ""))
    row = re.sub(r"\\(left|right)\b.|\\(?!x[0-9a-f]{2})[a-zA-Z]+|\\[\[\]() ;]|[${}~]", "", row)
    return " ".join(row.split())


def _fields(line: str) -> re.Pattern[str]:
    """Returns the pattern of a line's fields. They may hold spaces if something else separates them."""
    return _PHRASE if re.search(r"[\t,;|]", line.strip(" \t,;|")) else WORD


def _vocabulary(lines: list[str]) -> list[str]:
    """Returns the sorted symbols of three lines, if those are rows of a Latin square that is written in words."""
    rows = [_fields(line).findall(line.lower()) for line in lines if "\\x" not in line]
    if len(rows) < 3 or PAIR_SEPARATOR in with_pairs_joined(lines[0]):
        return []
    labels = {one for one, other in zip(*rows[:2], strict=False) if one == other}
    words = set(rows[0]).intersection(*rows) - labels
    are_rows = len(words) >= max(3, *(len(row) - 2 for row in rows))
    are_words = any(parse_cell(word) is None and not is_packed_row(word) for word in words)
    return sorted(words, key=natural_order) if are_rows and are_words else []


def _has_rows_of_words(head: str) -> bool:
    lines = list(filter(_TEXT.search, head.split("\n")))
    return any(_vocabulary(lines[first : first + 3]) for first in range(len(lines)))


def _numbered(line: str, words: list[str]) -> str:
    return _fields(line).sub(lambda found: str(words.index(found[0])) if found[0] in words else found[0], line)


def _words(lines: Lines) -> Lines:
    """Replaces the n words of each square with the numbers from 0, in its n lines."""
    [lines] = tee(lines, 1)  # a further tee of it looks ahead without consuming
    words, left = list[str](), 0
    for lineno, line in lines:
        if _TEXT.search(line):
            if left <= 0:
                ahead = (text for _, text in islice(tee(lines)[1], _MAX_LINES_AHEAD))
                left = len(words := _vocabulary([line, *islice(filter(_TEXT.search, ahead), 2)]))
            line, left = _numbered(line.lower(), words) if words else line, left - 1
        yield lineno, line


WORK_UNIT = Dialect(re.compile(rf"{_COMMENTS}[0-9]+\s*\{{[-0-9\s]+\}}\s*[0-9]+\s+[0-9]+ [0-9]+ *\n").match, _work_unit)
WANLESS = Dialect(re.compile(rf"{_COMMENTS}{_SIZES}\n{_COMMENTS}[a-z`]{{2,}}\s").match, _wanless)
LATEX = Dialect(re.compile(r"\\begin\{|(?m:^[^&\n]*&.*\\\\|^[^&\n]*[0-9] *&[ 0-9-]+& *-?[0-9])").search, _latex)
WORDS = Dialect(_has_rows_of_words, _words)

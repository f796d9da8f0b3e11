"""Dialects: the file formats of particular programs. Each is read by rewriting its lines as plain rows."""

import re

from .cells import HOLE
from .text import Lines

_COMMENTS = r"(?:[ \t]*(?:#.*)?\n)*+"
_SIZES = r"[ \t]*([0-9]+)[ \t]+[0-9]+[ \t]+[0-9]+[ \t]*(?:#.*)?"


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
        yield from ((lineno, row) for row in rows or ["--" if line.strip() else ""])  # markup alone is a table rule


def _without_markup(row: str) -> str:
    row = re.sub(r"\\(cdot|bullet|ast)\b", HOLE, row.replace("\\,", ""))
    row = re.sub(r"\\(left|right)\b.|\\[a-zA-Z]+|\\[\[\]() ;]|[${}~]", "", row)
    return " ".join(row.split())


# For each: the pattern that detects it in the head of a file, and the function that rewrites its lines.
DIALECTS = {
    "workunit": (re.compile(rf"\A{_COMMENTS}[0-9]+\s*\{{[-0-9\s]+\}}\s*[0-9]+\s+[0-9]+ [0-9]+ *\n"), _work_unit),
    "wanless": (re.compile(rf"\A{_COMMENTS}{_SIZES}\n{_COMMENTS}[a-z`]{{2,}}\s"), _wanless),
    "latex": (re.compile(r"\\begin\{|(?m:^[^&\n]*&.*\\\\|^[^&\n]*[0-9] *&[ 0-9-]+& *-?[0-9])"), _latex),
}

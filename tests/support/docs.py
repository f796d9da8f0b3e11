"""Finds the examples in the Markdown pages, and their figures, whatever the wording and emphasis around those."""

import re
from itertools import groupby

from support import ROOT


def plain_text(page):
    """Returns a page without emphasis, code marks and link targets."""
    return re.sub(r"[*`]|\[|\]\([^)]*\)", "", (ROOT / page).read_text())


def tables(page):
    """Returns each table of a page as its rows of cells, without the header."""
    groups = groupby(plain_text(page).splitlines(), lambda line: line.startswith("|"))
    return [
        [[cell.strip() for cell in line.strip("| ").split("|")] for line in lines][2:]
        for is_table, lines in groups
        if is_table
    ]


def table_rows(page):
    return [row for table in tables(page) for row in table]


def figures(page, near=""):
    """Returns the numbers, as written, in those paragraphs and table rows of a page that contain the text `near`."""
    passages = [passage for passage in re.split(r"\n\n|\n(?=\|)", plain_text(page)) if near in passage]
    return set(re.findall(r"\b\d+(?:[,.]\d+)*\b", "\n".join(passages)))


def python_examples():
    """Returns the code of each Python example in the README and the docs, by its page and its number there."""
    return {
        f"{page.relative_to(ROOT)} {number}": code
        for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
        for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL), 1)
    }

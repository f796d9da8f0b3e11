"""The lines of a text file, however it was saved."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import InputError, cause_of

LONGEST_LINE = 1_000_000


def _encoding(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) > 1 and head[:2].count(0) == 1:
        return "utf-16-le" if head[0] else "utf-16-be"
    return "utf-8-sig"


@contextmanager
def _opened(source: str) -> Iterator[TextIO]:
    try:
        with open(
            sys.stdin.fileno() if source == "-" else Path(source).expanduser(), "rb", closefd=source != "-"
        ) as file:
            yield io.TextIOWrapper(file, _encoding(file.peek(2)), errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {source}: {cause_of(error)}") from None


def numbered_lines(source: str) -> Iterator[tuple[int, str]]:
    """Streams a file, or standard input for "-". Lines count from 1, and lose their endings."""
    with _opened(source) as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
            if "\0" in line:
                raise InputError(f"{source} is not a text file: save it as plain text or CSV")
            if len(line.rstrip("\n")) > LONGEST_LINE:
                raise InputError(f"{source}, line {number}: longer than the limit of {LONGEST_LINE:,} characters")
            yield number, line.rstrip("\n\x1a").replace("\ufeff", "")

"""The text of a file, however it was saved."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ...errors import InputError, cause_of

MAX_LINE = 1_000_000
HEAD = 16_384  # the characters that decide a file's dialect
_GZIP = b"\x1f\x8b"
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")

Lines = Iterator[tuple[int, str]]  # each with its number, from 1, and without its ending


class Text(NamedTuple):
    name: str
    head: str
    rest: TextIO

    def lines(self) -> Lines:
        return enumerate(chain.from_iterable(self._batches_of_lines()), 1)

    def _batches_of_lines(self) -> Iterator[list[str]]:
        before, text = 0, self.head
        while text:
            text += self.rest.readline(MAX_LINE + 1)
            if "\0" in text:
                raise InputError(f"{self.name} is not a text file: save it as plain text or CSV")
            lines = text.replace("\x1a", "").removesuffix("\n").split("\n")
            before += len(lines)
            if len(lines[-1]) > MAX_LINE:
                raise InputError(f"{self.name}, line {before}: longer than the limit of {MAX_LINE:,} characters")
            yield lines
            text = self.rest.read(HEAD)


def _decoded(file: Any) -> TextIO:
    """Older encodings are not tried, since a wrong guess could hide a row. Their bytes stand out as escapes instead."""
    import chardet

    found = chardet.detect(file.peek(HEAD), include_encodings=_UNICODE, no_match_encoding="utf-8")
    return io.TextIOWrapper(file, found["encoding"] or "utf-8", errors="backslashreplace")


@contextmanager
def opened(source: str) -> Iterator[Text]:
    """Streams a file, or standard input for "-"."""
    is_piped = source == "-"
    name = "standard input" if is_piped else source
    try:
        with open(sys.stdin.fileno() if is_piped else Path(source).expanduser(), "rb", closefd=not is_piped) as file:
            text = _decoded(gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file)
            yield Text(name, text.read(HEAD), text)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {cause_of(error)}") from None

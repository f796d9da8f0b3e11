"""Opens a file as a stream of text, whatever its compression, Unicode encoding and line endings."""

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

MAX_LINE_LENGTH = 1_000_000
HEAD_LENGTH = 16_384  # the number of leading characters from which the format is detected
_GZIP_MAGIC = b"\x1f\x8b"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")

Lines = Iterator[tuple[int, str]]  # (line number from 1, text without the line ending)


class Text(NamedTuple):
    """An open file. `head` is its first HEAD_LENGTH characters, which are already read, and `rest` follows them."""

    name: str
    head: str
    rest: TextIO

    @classmethod
    def of(cls, name: str, stream: TextIO) -> "Text":
        return cls(name, stream.read(HEAD_LENGTH), stream)

    def lines(self) -> Lines:
        return enumerate(chain.from_iterable(self._chunks_of_lines()), 1)

    def _chunks_of_lines(self) -> Iterator[list[str]]:
        before, text = 0, self.head
        while text:
            text += self.rest.readline(MAX_LINE_LENGTH + 1)
            if "\0" in text:
                raise InputError(f"{self.name} is not a text file: save it as plain text, CSV or .xlsx")
            lines = text.replace("\x1a", "").removesuffix("\n").split("\n")
            before += len(lines)
            if len(lines[-1]) > MAX_LINE_LENGTH:
                raise InputError(f"{self.name}, line {before}: longer than the limit of {MAX_LINE_LENGTH:,} characters")
            yield lines
            text = self.rest.read(HEAD_LENGTH)


def decoded(file: Any) -> TextIO:
    """Wraps a binary file in a decoder for the Unicode encoding that it has.

    Legacy encodings are not tried, since a wrong guess could hide a row. Undecodable bytes become backslash escapes.
    """
    import chardet

    found = chardet.detect(file.peek(HEAD_LENGTH), include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return io.TextIOWrapper(file, found["encoding"] or "utf-8", errors="backslashreplace")


@contextmanager
def open_file(source: str) -> Iterator[tuple[str, Any]]:
    """Yields the name and the unzipped bytes of a file, or of standard input for "-"."""
    is_piped = source == "-"
    name = "standard input" if is_piped else source
    try:
        with open(sys.stdin.fileno() if is_piped else Path(source).expanduser(), "rb", closefd=not is_piped) as file:
            yield name, gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {cause_of(error)}") from None

"""Prints the rows of a dataset of squares as they are found."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..arguments.options import Settings
from ..jobs.seeds.base import SeedsJob
from ..jobs.spool import Spool
from ..jobs.stream import stream
from .columns import runs_of_one_order


class Form(NamedTuple):
    between_cells: str
    between_rows: str = "\n"
    opening: str = ""
    closing: str = "\n\n"
    digits: str = ""  # one character for each symbol; without these, symbols are numbers


_DIGITS = "0123456789abcdefg"
FORMS = {
    "line": Form("", "", closing="\n", digits=_DIGITS),
    "grid": Form(" "),
    "letters": Form(" ", digits=_DIGITS.upper()),
    "braces": Form(" ", opening="{\n", closing="\n}\n"),
    "commas": Form(", ", "},\n {", opening="{{", closing="}}\n\n"),
    "csv": Form(","),
}


def spell(squares: np.ndarray, form: Form, base: int) -> np.ndarray:
    """Each square's text, as a row of bytes with zeros for padding."""
    count, order, _ = squares.shape
    width = len(str(order - 1 + base)) if " " in form.between_cells else 1
    names = form.digits[base : base + order] or [str(symbol + base).rjust(width) for symbol in range(order)]
    if not form.between_cells:
        cells = np.frombuffer(f"{names}".encode(), np.uint8)[squares.reshape(count, -1)]
        return np.hstack([cells, np.full((count, 1), ord("\n"), np.uint8)])
    endings = (form.between_cells, form.between_rows, form.closing)
    texts = np.array([[name + ending for name in names] for ending in endings], "S")
    ending_of = np.zeros((order, order), int)
    ending_of[:, -1], ending_of[-1, -1] = 1, 2
    opening = np.tile(np.frombuffer(form.opening.encode(), np.uint8), (count, 1))
    return np.hstack([opening, np.ascontiguousarray(texts[ending_of, squares]).view(np.uint8).reshape(count, -1)])


def _text(rows: pa.Table, squares: np.ndarray, form: Form, base: int, names: list[str]) -> bytes:
    spelled = spell(squares, form, base)
    if not names:
        return spelled.tobytes().replace(b"\0", b"")
    texts = [square.tobytes().replace(b"\0", b"").decode() for square in spelled]
    values = zip(*([str(value).lower() for value in rows[name].to_pylist()] for name in names), strict=True)
    if form is FORMS["line"]:
        lines = ("\t".join([text[:-1], *row]) + "\n" for text, row in zip(texts, values, strict=True))
    else:
        comments = (" ".join(map("{}={}".format, names, row)) for row in values)
        lines = (f"# {comment}\n{text}" for text, comment in zip(texts, comments, strict=True))
    return "".join(lines).encode()


def _as_text(job: SeedsJob, pieces: Iterable[pa.Table], form: Form, base: int) -> Iterator[bytes]:
    names = job.schema().names[1:] if job.properties else []
    if names and form is FORMS["line"]:
        yield "\t".join(job.schema().names).encode() + b"\n"
    for rows, squares in (run for piece in pieces for run in runs_of_one_order(piece)):
        yield _text(rows, squares, form, base, names)


def _as_json(job: SeedsJob, pieces: Iterable[pa.Table], complete: bool) -> Iterator[bytes]:
    rows, columns = 0, {name: list[object]() for name in job.schema().names[1:]}
    yield f'{{"order": {json.dumps(job.order)}, "squares": ['.encode()
    for piece in pieces:
        yield (", " * bool(rows) + json.dumps(piece["square"].to_pylist())[1:-1]).encode()
        rows += piece.num_rows
        for name, values in columns.items():
            values += piece[name].to_pylist()
    yield f"], {json.dumps({'columns': columns, 'rows': rows, 'complete': complete})[1:]}\n".encode()


def print_seeds(job: SeedsJob, settings: Settings, form: str, base: int, spool: Spool | None = None) -> None:
    pieces, complete = stream(job, settings.part, settings.parts, spool), settings.parts == 1
    for text in _as_json(job, pieces, complete) if form == "json" else _as_text(job, pieces, FORMS[form], base):
        sys.stdout.buffer.write(text)
        sys.stdout.flush()

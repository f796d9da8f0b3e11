"""The entry point of the reader, and the tables of the input formats."""

import io
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...display.amounts import pluralize
from ...errors import InputError
from . import dialects, json_form, layouts
from .assembly import Assembler
from .containers import CONTAINERS, Part, container_of, parquet_folder, parts_of
from .doubts import IgnoredLines
from .headers import find_header, text_chunks
from .items import RawSquare, RawSquares
from .layouts import resolve_blank_fields
from .lines import parse_lines
from .tables import Chunk, table_batches
from .text import Text, decoded, open_file
from .values import Batch, OnBad, batches_of_array, in_batches

LAYOUTS: dict[str, layouts.Layout] = {
    "rows": layouts.one_below_another,
    "lines": layouts.one_on_each_line,
    "side-by-side": layouts.side_by_side,
    "labelled": layouts.labelled,
    "sums": layouts.with_sums,
    "triples": layouts.triples,
    "pairs": layouts.two_digits_a_cell,
}
DIALECTS = {
    "workunit": dialects.WORK_UNIT,
    "wanless": dialects.WANLESS,
    "latex": dialects.LATEX,
    "words": dialects.WORDS,
}
FORMS = ("auto", *LAYOUTS, *DIALECTS, "table", "json", *CONTAINERS)


class Reading(NamedTuple):
    """The options for reading a source of squares."""

    base: int | None = None  # the lowest symbol, or None to detect it
    form: str = "auto"  # one of FORMS
    empty: str | None = None  # the user's symbol for an empty cell
    column: str | None = None  # the name of a table's column of squares
    on_bad: OnBad | None = None  # if given, each bad square is passed to it and skipped, instead of raising
    on_summary: Callable[[str], object] = logging.getLogger("magicseeds").info  # receives each file's summary


class _PartReader:
    """Reads one part of a file, and records the formats that it used."""

    def __init__(self, name: str, reading: Reading, container: str | None) -> None:
        self._name, self._reading, self._forms = name, reading, [container]
        self._ignored = IgnoredLines(name)
        self._assembler: Assembler | None = None

    def _from_lines(self, text: Text) -> Iterator[RawSquare | RawSquares]:
        form, lines = self._reading.form, text.lines()
        matching = (name for name, dialect in DIALECTS.items() if dialect.matches(text.head))
        if dialect := form if form in DIALECTS else next(matching, None):
            lines = DIALECTS[dialect].rewrite(lines)
        self._forms.append(dialect)
        items = resolve_blank_fields(parse_lines(lines, self._reading.empty, form not in LAYOUTS))
        chosen = {form: LAYOUTS[form]} if form in LAYOUTS else LAYOUTS
        self._assembler = Assembler(self._name, items, chosen, self._ignored)
        return self._assembler.squares()

    def _from_json(self, text: Text) -> Iterator[RawSquare | RawSquares]:
        if self._reading.column:
            raise InputError(f"{text.name} is JSON, which has no columns: leave out `column`")
        whole = json_form.read_whole(text)
        try:
            for number, value in enumerate(json_form.parse_values(whole), 1):
                yield from json_form.find_squares(value, f"{text.name}, value {number}", self._reading.empty)
            self._forms.append("json")
        except (ValueError, RecursionError) as error:
            if self._reading.form == "json" or isinstance(error, RecursionError):
                raise InputError(f"{text.name} is not valid JSON: {error}") from None
            yield from self._from_lines(text._replace(rest=io.StringIO(whole[len(text.head) :])))  # as Python's dicts

    def _from_table(self, chunks: Iterable[Chunk], column: str | None) -> Iterator[Batch]:
        return table_batches(self._name, chunks, column, self._reading.empty, self._reading.on_bad)

    def batches(self, content: Text | Iterator[Chunk] | np.ndarray) -> Iterator[Batch]:
        form, column = self._reading.form, self._reading.column
        if isinstance(content, np.ndarray):
            return batches_of_array(content, f"{self._name}, ")
        if not isinstance(content, Text):
            return self._from_table(content, column)
        if form == "json" or (form == "auto" and json_form.looks_like_json(content.head)):
            return in_batches(self._from_json(content), self._reading.on_bad)
        if form != "rows" and (header := find_header(content, column, is_needed=form == "table" or bool(column))):
            self._forms.append("table")
            return self._from_table(text_chunks(content, header, self._ignored), header.column)
        batches = in_batches(self._from_lines(content), self._reading.on_bad)
        return (replace(batch, is_renamed=True) for batch in batches) if "words" in self._forms else batches

    def why_no_square(self) -> str:
        return self._assembler.why_no_square() if self._assembler else ""

    def summary(self, orders: Counter[int]) -> str:
        """Returns a line that says what was read, given the squares of each order."""
        forms = " and ".join(filter(None, [*self._forms, *(self._assembler.forms if self._assembler else [])]))
        sizes = f"order {min(orders)}" if len(orders) == 1 else f"orders {min(orders)} to {max(orders)}"
        ignored = f"; ignored {self._ignored.describe()}" if self._ignored.count else ""
        return f"Read {pluralize(orders.total(), 'square')} of {sizes} from {self._name}, as {forms}{ignored}."


def _read_parts(name: str, parts: Iterable[Part], reading: Reading, container: str | None) -> Iterator[Batch]:
    has_squares, hint = False, ""
    for part in parts:
        orders, reader = Counter[int](), _PartReader(part.name, reading, container)
        for batch in reader.batches(part.content):
            orders[batch.values.shape[1]] += len(batch.values)
            yield batch.with_zeros_as_gaps() if reading.empty is None and reading.base != 0 else batch
        if orders:
            reading.on_summary(reader.summary(orders))
        has_squares, hint = has_squares or bool(orders), hint or reader.why_no_square()
    if not has_squares:
        raise InputError(f"{name} holds no square{hint}")


def read_batches(source: str, reading: Reading) -> Iterator[Batch]:
    """Yields the squares of a file, or of a folder of Parquet files, in batches. The source "-" is standard input."""
    if os.path.isdir(os.path.expanduser(source)):
        yield from _read_parts(source, parquet_folder(source), reading, "parquet")
        return
    with open_file(source) as (name, file):
        if container := reading.form if reading.form in CONTAINERS else container_of(file):
            yield from _read_parts(name, parts_of(name, file, container), reading, container)
        else:
            yield from _read_parts(name, [Part(name, Text.of(name, decoded(file)))], reading, None)

"""The entry point of the reader, and the tables of the input formats."""

import io
import json
import logging
import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from typing import Any, NamedTuple

from ...display.amounts import pluralize
from ...errors import InputError
from . import json_form, layouts
from .assembly import Assembler
from .containers import CONTAINERS, Binary, Part, container_of, folder_chunks, parts_of
from .dialects import DIALECTS
from .doubts import Notes
from .fast_path import plain_squares
from .headers import find_header, table_chunks
from .lines import parse_line
from .symbols import number_words
from .tables import no_column, table_batches
from .text import LEGACY_ENCODING, Lines, Text, open_file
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
INPUT_FORMATS = ("auto", *LAYOUTS, *DIALECTS, "words", "table", "json", *CONTAINERS)
log = logging.getLogger("magicseeds")


class ReadSettings(NamedTuple):
    """The options for reading a source of squares."""

    base: int | None = None  # the lowest symbol, or None to detect it
    form: str = "auto"  # one of INPUT_FORMATS
    empty: str | None = None  # the user's symbol for an empty cell
    column: str | None = None  # the name of a table's column of squares
    encoding: str | None = None  # of a text file, or None to detect it
    on_bad: OnBad | None = None  # if given, each bad square is passed to it and skipped, instead of raising
    on_summary: Callable[[str], object] = log.info  # receives each file's summary


def _from_lines(name: str, lines: Lines, reading: ReadSettings, notes: Notes) -> Iterator[Batch]:
    lines = number_words(lines, reading.empty, on_found=lambda: notes.forms.setdefault("words"))
    items = (item for lineno, line in lines for item in parse_line(lineno, line, reading.empty))
    chosen = {reading.form: LAYOUTS[reading.form]} if reading.form in LAYOUTS else LAYOUTS
    return in_batches(Assembler(name, layouts.resolve_blank_fields(items), chosen, notes).squares(), reading.on_bad)


def _from_plain_text(text: Text, reading: ReadSettings, notes: Notes) -> Iterator[Batch]:
    matching = (name for name, (pattern, _) in DIALECTS.items() if pattern.search(text.head))
    if dialect := reading.form if reading.form in DIALECTS else next(matching, None):
        notes.forms[dialect] = None
        yield from _from_lines(text.name, DIALECTS[dialect][1](text.lines()), reading, notes)
        return
    is_free = reading.form not in LAYOUTS and reading.empty is None
    blocks = ((is_free and plain_squares(text.name, *block, notes)) or block for block in text.blocks())
    for block_type, group in groupby(blocks, type):
        same: Any = group
        if block_type is Batch:
            notes.forms["plain squares"] = None
            yield from same
            notes.found_a_square()
        else:
            numbered = (enumerate(lines, lineno) for lineno, lines in same)
            yield from _from_lines(text.name, chain.from_iterable(numbered), reading, notes)


def _from_json(text: Text, reading: ReadSettings, notes: Notes) -> Iterator[Batch]:
    if reading.column:
        raise InputError(f"{text.name} is JSON, which has no columns: leave out `column`")
    whole = json_form.read_whole(text)
    try:
        values = enumerate(json_form.parse_values(whole), 1)
        found = (json_form.find_squares(value, f"{text.name}, value {k}", reading.empty) for k, value in values)
        notes.forms["json"] = None
        yield from in_batches(chain.from_iterable(found), reading.on_bad)
    except (json.JSONDecodeError, RecursionError) as error:
        if reading.form == "json" or isinstance(error, RecursionError):
            raise InputError(f"{text.name} is not valid JSON: {error}") from None
        yield from _from_plain_text(Text.of(text.name, io.StringIO(whole)), reading, notes)  # as Python's dicts


def _from_part(part: Part, reading: ReadSettings, notes: Notes) -> Iterable[Batch]:
    form, empty, column, on_bad = reading.form, reading.empty, reading.column, reading.on_bad
    if isinstance(part, Binary):
        if isinstance(part.content, Iterator):
            return table_batches(part.name, part.content, column, empty, on_bad)
        return batches_of_array(part.content, f"{part.name}, ")
    if form == "json" or (form == "auto" and json_form.SIGNATURE.match(part.head)):
        return _from_json(part, reading, notes)
    header, is_table = find_header(part, column), form == "table" or bool(column)
    if not is_table and (form == "rows" or not header.has_squares):
        return _from_plain_text(part, reading, notes)
    if not header.lineno:
        notes.error = no_column(part.name, header.names, column)
        return []
    notes.forms["table"] = None
    return table_batches(part.name, table_chunks(part, header, notes), header.column, empty, on_bad)


def _read_part(part: Part, reading: ReadSettings, notes: Notes) -> Iterator[Batch]:
    orders, is_renamed = Counter[int](), False
    for batch in _from_part(part, reading, notes):
        batch = batch.with_zeros_as_gaps() if reading.empty is None and reading.base != 0 else batch
        orders[batch.values.shape[1]] += len(batch.values)
        yield (batch := replace(batch, is_renamed=True) if "words" in notes.forms else batch)
        is_renamed |= batch.is_renamed
    if orders:
        sizes = f"order {min(orders)}" if len(orders) == 1 else f"orders {min(orders)} to {max(orders)}"
        what = f"{pluralize(orders.total(), 'square')} of {sizes} from {part.name}, as {' and '.join(notes.forms)}"
        reading.on_summary(f"Read {what}{'; numbered the symbols alphabetically' * is_renamed}{notes.ignored()}.")
    if notes.is_legacy and "table" in notes.forms:
        log.warning("%s is read as %s: if its text is wrong, give `encoding`.", part.name, LEGACY_ENCODING)


def _read_parts(name: str, parts: Iterable[Part], reading: ReadSettings, container: str | None) -> Iterator[Batch]:
    has_squares, skipped, error = False, list[str](), None
    for part in (part for part in parts if isinstance(part, Binary) or part.head):
        notes, batch = Notes(part.name, container, isinstance(part, Text) and part.is_legacy), None
        for batch in _read_part(part, reading, notes):
            has_squares = True
            yield batch
        if batch is None:
            skipped.append(part.name.removeprefix(f"{name}, "))
            error = error or notes.error or InputError(f"{name} holds no square{notes.hint}")
    if not has_squares:
        raise error or InputError(f"{name} holds no square")
    if skipped:
        reading.on_summary(f"Found no square in {name}, {textwrap.shorten(', '.join(skipped), 200)}.")


def read_batches(source: str, reading: ReadSettings) -> Iterator[Batch]:
    """Yields the squares of a file, or of a folder of Parquet files, in batches. The source "-" is standard input."""
    if os.path.isdir(os.path.expanduser(source)):
        yield from _read_parts(source, [Binary(source, folder_chunks(source))], reading, "parquet")
        return
    with open_file(source, reading.encoding) as file:
        container = reading.form if reading.form in CONTAINERS else container_of(file)
        yield from _read_parts(file.name, parts_of(file, container) if container else [file.text()], reading, container)

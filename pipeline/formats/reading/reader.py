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
from . import json_format, layouts
from .assembly import Assembler
from .containers import CONTAINERS, Binary, Member, container_of, folder_chunks, members_of
from .diagnostics import ReadLog
from .dialects import DIALECTS
from .fast_path import plain_squares
from .headers import find_header, table_chunks
from .lines import parse_line
from .symbols import number_words
from .tables import no_column, table_batches
from .text import LEGACY_ENCODING, Lines, Text, open_file
from .values import Batch, OnBad, batches_of_array, in_batches

LAYOUTS: dict[str, layouts.Layout] = {
    "rows": layouts.stacked_rows,
    "lines": layouts.one_per_line,
    "side-by-side": layouts.side_by_side,
    "labelled": layouts.labelled,
    "sums": layouts.with_sums,
    "triples": layouts.triples,
    "pairs": layouts.digit_pairs,
}
INPUT_FORMATS = ("auto", *LAYOUTS, *DIALECTS, "words", "table", "json", *CONTAINERS)
logger = logging.getLogger("magicseeds")


class ReadSettings(NamedTuple):
    """The options for reading a source of squares."""

    base: int | None = None  # the lowest symbol, or None to detect it
    input_format: str = "auto"  # one of INPUT_FORMATS
    empty: str | None = None  # the user's symbol for an empty cell
    column: str | None = None  # the name of a table's column of squares
    encoding: str | None = None  # of a text file, or None to detect it
    on_bad: OnBad | None = None  # if given, each bad square is passed to it and skipped, instead of raising
    on_summary: Callable[[str], object] = logger.info  # receives each file's summary


def _from_lines(name: str, lines: Lines, reading: ReadSettings, log: ReadLog) -> Iterator[Batch]:
    lines = number_words(lines, reading.empty, on_found=lambda: log.formats.setdefault("words"))
    items = (item for lineno, line in lines for item in parse_line(lineno, line, reading.empty))
    chosen = {reading.input_format: LAYOUTS[reading.input_format]} if reading.input_format in LAYOUTS else LAYOUTS
    return in_batches(Assembler(name, layouts.resolve_blank_fields(items), chosen, log).squares(), reading.on_bad)


def _from_plain_text(text: Text, reading: ReadSettings, log: ReadLog) -> Iterator[Batch]:
    matching = (name for name, (pattern, _) in DIALECTS.items() if pattern.search(text.head))
    if dialect := reading.input_format if reading.input_format in DIALECTS else next(matching, None):
        log.formats[dialect] = None
        yield from _from_lines(text.name, DIALECTS[dialect][1](text.lines()), reading, log)
        return
    may_be_plain = reading.input_format not in LAYOUTS and reading.empty is None
    blocks = ((may_be_plain and plain_squares(text.name, *block, log)) or block for block in text.blocks())
    for block_type, group in groupby(blocks, type):
        same: Any = group
        if block_type is Batch:
            log.formats["plain squares"] = None
            yield from same
            log.found_a_square()
        else:
            numbered = (enumerate(lines, lineno) for lineno, lines in same)
            yield from _from_lines(text.name, chain.from_iterable(numbered), reading, log)


def _from_json(text: Text, reading: ReadSettings, log: ReadLog) -> Iterator[Batch]:
    if reading.column:
        raise InputError(f"{text.name} is JSON, which has no columns: leave out `column`")
    whole = json_format.read_whole(text)
    try:
        values = enumerate(json_format.parse_values(whole), 1)
        found = (json_format.find_squares(value, f"{text.name}, value {k}", reading.empty) for k, value in values)
        log.formats["json"] = None
        yield from in_batches(chain.from_iterable(found), reading.on_bad)
    except (json.JSONDecodeError, RecursionError) as error:
        if reading.input_format == "json" or isinstance(error, RecursionError):
            raise InputError(f"{text.name} is not valid JSON: {error}") from None
        yield from _from_plain_text(Text.of(text.name, io.StringIO(whole)), reading, log)  # such as a dict's repr


def _from_member(member: Member, reading: ReadSettings, log: ReadLog) -> Iterable[Batch]:
    input_format, empty, column, on_bad = reading.input_format, reading.empty, reading.column, reading.on_bad
    if isinstance(member, Binary):
        if isinstance(member.content, Iterator):
            return table_batches(member.name, member.content, column, empty, on_bad)
        return batches_of_array(member.content, f"{member.name}, ")
    if input_format == "json" or (input_format == "auto" and json_format.SIGNATURE.match(member.head)):
        return _from_json(member, reading, log)
    header, is_table = find_header(member, column), input_format == "table" or bool(column)
    if not is_table and (input_format == "rows" or not header.is_table):
        return _from_plain_text(member, reading, log)
    if not header.lineno:
        log.error = no_column(member.name, header.names, column)
        return []
    log.formats["table"] = None
    return table_batches(member.name, table_chunks(member, header, log), header.column, empty, on_bad)


def _read_member(member: Member, reading: ReadSettings, log: ReadLog) -> Iterator[Batch]:
    orders, is_renamed = Counter[int](), False
    for batch in _from_member(member, reading, log):
        batch = batch.with_zeros_as_holes() if reading.empty is None and reading.base != 0 else batch
        orders[batch.values.shape[1]] += len(batch.values)
        yield (batch := replace(batch, is_renamed=True) if "words" in log.formats else batch)
        is_renamed |= batch.is_renamed
    if orders:
        sizes = f"order {min(orders)}" if len(orders) == 1 else f"orders {min(orders)} to {max(orders)}"
        what = f"{pluralize(orders.total(), 'square')} of {sizes} from {member.name}, as {' and '.join(log.formats)}"
        reading.on_summary(f"Read {what}{'; numbered the symbols alphabetically' * is_renamed}{log.summary()}.")
    if log.is_legacy and "table" in log.formats:
        logger.warning("%s is read as %s: if its text is wrong, give `encoding`.", member.name, LEGACY_ENCODING)


def _read_all(name: str, members: Iterable[Member], reading: ReadSettings, container: str | None) -> Iterator[Batch]:
    has_squares, skipped, error = False, list[str](), None
    for member in (member for member in members if isinstance(member, Binary) or member.head):
        log, batch = ReadLog(member.name, container, isinstance(member, Text) and member.is_legacy), None
        for batch in _read_member(member, reading, log):
            has_squares = True
            yield batch
        if batch is None:
            skipped.append(member.name.removeprefix(f"{name}, "))
            error = error or log.error or InputError(f"{name} holds no square{log.hint}")
    if not has_squares:
        raise error or InputError(f"{name} holds no square")
    if skipped:
        reading.on_summary(f"Found no square in {name}, {textwrap.shorten(', '.join(skipped), 200)}.")


def read_batches(source: str, reading: ReadSettings) -> Iterator[Batch]:
    """Yields the squares of a file, or of a folder of Parquet files, in batches. The source "-" is standard input."""
    if os.path.isdir(os.path.expanduser(source)):
        yield from _read_all(source, [Binary(source, folder_chunks(source))], reading, "parquet")
        return
    with open_file(source, reading.encoding) as file:
        container = reading.input_format if reading.input_format in CONTAINERS else container_of(file)
        members = members_of(file, container) if container else [file.text()]
        yield from _read_all(file.name, members, reading, container)

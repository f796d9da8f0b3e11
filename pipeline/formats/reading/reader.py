"""The entry point of the reader, and the tables of the input formats."""

import io
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...display.amounts import pluralize
from ...errors import InputError
from . import dialects, json_form, layouts
from .assembly import Assembler
from .items import RawSquare, RawSquares
from .layouts import resolve_blank_fields
from .lines import parse_lines
from .text import Text, open_text
from .values import Batch, OnBad, in_batches

LAYOUTS: dict[str, layouts.Layout] = {
    "rows": layouts.one_below_another,
    "lines": layouts.one_on_each_line,
    "side-by-side": layouts.side_by_side,
    "labelled": layouts.labelled,
    "triples": layouts.triples,
    "pairs": layouts.two_digits_a_cell,
}
DIALECTS = {
    "workunit": dialects.WORK_UNIT,
    "wanless": dialects.WANLESS,
    "latex": dialects.LATEX,
    "table": dialects.TABLE,
}
FORMS = ("auto", *LAYOUTS, *DIALECTS, "json")


class Reading(NamedTuple):
    """The options for reading a source of squares."""

    base: int | None = None  # the lowest symbol, or None to detect it
    form: str = "auto"  # one of FORMS
    empty: str | None = None  # the user's symbol for an empty cell
    on_bad: OnBad | None = None  # if given, each bad square is passed to it and skipped, instead of raising
    say: Callable[[str], object] = logging.getLogger("magicseeds").info  # receives each file's summary


class _File:
    """Parses one file, and records which formats it used."""

    def __init__(self, text: Text, reading: Reading) -> None:
        self._text, self._reading = text, reading
        self._dialect: str | None = None
        self._assembler: Assembler | None = None

    def _from_lines(self, text: Text) -> Iterator[RawSquare | RawSquares]:
        form, lines = self._reading.form, text.lines()
        matching = (name for name, dialect in DIALECTS.items() if dialect.matches(text.head))
        self._dialect = form if form in DIALECTS else next(matching, None)
        if self._dialect:
            lines = DIALECTS[self._dialect].rewrite(lines)
        items = resolve_blank_fields(parse_lines(lines, self._reading.empty, form not in LAYOUTS))
        self._assembler = Assembler(
            text.name, items, {form: LAYOUTS[form]} if form in LAYOUTS else LAYOUTS, form in LAYOUTS
        )
        return self._assembler.squares()

    def _from_json(self) -> Iterator[RawSquare | RawSquares]:
        name, head, rest = self._text
        if len(whole := head + rest.read(json_form.MAX_CHARACTERS)) > json_form.MAX_CHARACTERS:
            raise InputError(f"{name} exceeds the limit for JSON of {json_form.MAX_CHARACTERS:,} characters")
        try:
            values = json_form.parse_values(whole)
            for number, value in enumerate(values, 1):
                yield from json_form.find_squares(value, f"{name}, value {number}", self._reading.empty)
            self._dialect = "json"
        except (ValueError, RecursionError) as error:
            if self._reading.form == "json" or isinstance(error, RecursionError):
                raise InputError(f"{name} is not valid JSON: {error}") from None
            yield from self._from_lines(Text(name, head, io.StringIO(whole[len(head) :])))  # such as Python's dicts

    def squares(self) -> Iterator[RawSquare | RawSquares]:
        form = self._reading.form
        is_json = form == "json" or (form == "auto" and json_form.looks_like_json(self._text.head))
        return self._from_json() if is_json else self._from_lines(self._text)

    def summary(self, orders: Counter[int]) -> str:
        """Returns a line that says what was read, given the squares of each order. Raises InputError if none was."""
        assembler, name = self._assembler, self._text.name
        if not orders:
            raise InputError(f"{name} holds no square{assembler.why_no_square() if assembler else ''}")
        forms = " and ".join(filter(None, [self._dialect, *(assembler.forms if assembler else [])]))
        sizes = f"order {min(orders)}" if len(orders) == 1 else f"orders {min(orders)} to {max(orders)}"
        ignored = f"; ignored {assembler.ignored.describe()}" if assembler and assembler.ignored.count else ""
        return f"Read {pluralize(orders.total(), 'square')} of {sizes} from {name}, as {forms}{ignored}."


def read_batches(source: str, reading: Reading) -> Iterator[Batch]:
    """Yields the squares of a file in batches. The source "-" is standard input."""
    orders = Counter[int]()
    with open_text(source) as text:
        file = _File(text, reading)
        for batch in in_batches(file.squares(), reading.on_bad):
            orders[batch.values.shape[1]] += len(batch.values)
            yield batch.with_zeros_as_gaps() if reading.empty is None and reading.base != 0 else batch
    reading.say(file.summary(orders))

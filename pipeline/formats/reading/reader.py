"""The table of the forms that a file can have, and the reading of one file."""

import io
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...display.amounts import counted
from ...errors import InputError
from . import dialects, json_form, layouts
from .assembly import Assembly
from .items import ManyWritten, Written
from .layouts import without_margins
from .lines import items_of
from .text import Text, opened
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
    """What the user has said of a source."""

    base: int | None = None
    form: str = "auto"
    empty: str | None = None
    on_bad: OnBad | None = None  # it hears of each bad square, which is then skipped and not refused
    say: Callable[[str], object] = logging.getLogger("magicseeds").info  # it hears what a file held


class _File:
    def __init__(self, text: Text, reading: Reading) -> None:
        self._text, self._reading = text, reading
        self._dialect: str | None = None
        self._assembly: Assembly | None = None

    def _from_lines(self, text: Text) -> Iterator[Written | ManyWritten]:
        form, lines = self._reading.form, text.lines()
        spoken = (name for name, dialect in DIALECTS.items() if dialect.is_spoken_in(text.head))
        self._dialect = form if form in DIALECTS else next(spoken, None)
        if self._dialect:
            lines = DIALECTS[self._dialect].rewrite(lines)
        items = without_margins(items_of(lines, self._reading.empty, form not in LAYOUTS))
        self._assembly = Assembly(
            text.name, items, {form: LAYOUTS[form]} if form in LAYOUTS else LAYOUTS, form in LAYOUTS
        )
        return self._assembly.squares()

    def _from_json(self) -> Iterator[Written | ManyWritten]:
        name, head, rest = self._text
        if len(whole := head + rest.read(json_form.MAX_CHARACTERS)) > json_form.MAX_CHARACTERS:
            raise InputError(f"{name} is past the limit for JSON, {json_form.MAX_CHARACTERS:,} characters")
        try:
            values = json_form.values_in(whole)
            for number, value in enumerate(values, 1):
                yield from json_form.squares_in(value, f"{name}, value {number}", self._reading.empty)
            self._dialect = "json"
        except (ValueError, RecursionError) as error:
            if self._reading.form == "json" or isinstance(error, RecursionError):
                raise InputError(f"{name} is not valid JSON: {error}") from None
            yield from self._from_lines(Text(name, head, io.StringIO(whole[len(head) :])))  # such as Python's dicts

    def squares(self) -> Iterator[Written | ManyWritten]:
        form = self._reading.form
        is_json = form == "json" or (form == "auto" and json_form.looks_like_json(self._text.head))
        return self._from_json() if is_json else self._from_lines(self._text)

    def account(self, orders: Counter[int]) -> str:
        """Says what was read, or raises InputError if nothing was."""
        assembly, name = self._assembly, self._text.name
        if not orders:
            raise InputError(f"{name} holds no square{assembly.why_no_square() if assembly else ''}")
        forms = " and ".join(filter(None, [self._dialect, *(assembly.forms if assembly else [])]))
        sizes = f"order {min(orders)}" if len(orders) == 1 else f"orders {min(orders)} to {max(orders)}"
        passed = f"; passed over {assembly.passed_over.in_words()}" if assembly and assembly.passed_over.count else ""
        return f"Read {counted(orders.total(), 'square')} of {sizes} from {name}, as {forms}{passed}."


def read_batches(source: str, reading: Reading) -> Iterator[Batch]:
    """Streams the squares of a file, or of standard input for "-"."""
    orders = Counter[int]()
    with opened(source) as text:
        file = _File(text, reading)
        for batch in in_batches(file.squares(), reading.on_bad):
            orders[batch.values.shape[1]] += len(batch.values)
            yield batch.with_zeros_as_gaps() if reading.empty is None and reading.base != 0 else batch
    reading.say(file.account(orders))

"""Renders a report as one self-contained HTML page."""

import operator
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from magicseeds.core.published import SOURCE, Sequence

from .amounts import format_duration, format_percent, format_size, format_with_error

_TEMPLATE_FOLDERS = (Path(__file__).parent / "templates", Path(__file__).parents[1] / "commands")

Relation = Literal["equal", "at most", "at least"]  # how a run's value must relate to the published one
# For each relation: its test, and the verdicts if that passes and if it fails.
_RELATIONS = {
    "equal": (operator.eq, "agrees", "differs"),
    "at most": (operator.le, "a lower bound", "contradicts it"),
    "at least": (operator.ge, "an upper bound", "contradicts it"),
}


class Comparison(NamedTuple):
    """A value from a run, with the published value and its OEIS number if there is one."""

    title: str
    value: int
    published: int | None = None
    oeis: str = ""
    relation: Relation = "equal"

    @property
    def holds(self) -> bool:
        test, _, _ = _RELATIONS[self.relation]
        return self.published is not None and bool(test(self.value, self.published))

    @property
    def verdict(self) -> str:
        _, if_true, if_false = _RELATIONS[self.relation]
        return if_true if self.holds else if_false


def compared(
    title: str, value: float, sequence: Sequence | None, order: int | None, relation: Relation = "equal"
) -> Comparison:
    """Looks up the published value for an order. Use "equal" only if `value` covers all that the sequence does."""
    if sequence is None or order not in sequence.values:
        return Comparison(title, round(value))
    return Comparison(title, round(value), sequence.values[order], sequence.oeis, relation)


def _columns(rows: Iterable[Any], *names: str) -> list[list[Any]]:
    return [[getattr(row, name) for name in names] for row in rows]


def render(template: str, **values: Any) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from .charts import symbol_style  # matplotlib is slow to import

    templates = Environment(loader=FileSystemLoader(_TEMPLATE_FOLDERS), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"grouped": "{:,}".format, "columns": _columns, "size": format_size, "time": format_duration}
    templates.filters |= {"share": format_percent, "with_error": format_with_error, "symbol_style": symbol_style}
    return templates.get_template(template).render(source=SOURCE, **values)

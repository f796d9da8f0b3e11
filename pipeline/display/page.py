"""The page that all reports share: one self-contained HTML file."""

from pathlib import Path
from typing import Any, NamedTuple

from magicseeds.core.published import SOURCE, Sequence

from .amounts import share_in_words, size_in_words, time_in_words, with_error

_TEMPLATE_FOLDERS = (Path(__file__).parent / "templates", Path(__file__).parents[1] / "commands")


class Compared(NamedTuple):
    """A figure of a run, beside the published one if there is one."""

    title: str
    value: int
    published: int | None = None
    oeis: str = ""


def compared(title: str, value: float, sequence: Sequence | None, order: int | None) -> Compared:
    """Pass no sequence unless it is about exactly what the figure is about."""
    if sequence is None or order not in sequence.values:
        return Compared(title, round(value))
    return Compared(title, round(value), sequence.values[order], sequence.oeis)


def render(template: str, **values: Any) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from .charts import symbol_style  # matplotlib is slow to import

    templates = Environment(loader=FileSystemLoader(_TEMPLATE_FOLDERS), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"grouped": "{:,}".format, "size": size_in_words, "time": time_in_words}
    templates.filters |= {"share": share_in_words, "with_error": with_error, "symbol_style": symbol_style}
    return templates.get_template(template).render(source=SOURCE, **values)

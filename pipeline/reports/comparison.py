"""A figure of a run, beside the published one."""

from typing import NamedTuple

from magicseeds.core.published import Sequence


class Compared(NamedTuple):
    title: str
    value: int
    published: int | None = None
    oeis: str = ""


def compared(title: str, value: float, sequence: Sequence | None, order: int | None) -> Compared:
    """Pass no sequence unless it is about exactly what the figure is about."""
    if sequence is None or order not in sequence.values:
        return Compared(title, round(value))
    return Compared(title, round(value), sequence.values[order], sequence.oeis)

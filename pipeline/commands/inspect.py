"""The command `inspect`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from magicseeds.core.properties import inspection

from .. import checks
from ..display.answers import Answer, AnswerList
from ..display.tables import format_square
from ..errors import InputError
from ..formats.columns import stacked_arrays
from ..formats.reading.reader import ReadSettings
from ..options import Location, ReadingOptions, with_options
from .sources import Source, batches_of, checked_reading

_LABELS = [(key, f"  {name:<15}") for key, name in inspection.CHECKS.items()]
_TITLES = {"seed": "Seed", "latin": "Latin square", "magic": "Magic square", "semi_magic": "Semi-magic square"}


@dataclass(frozen=True, repr=False)
class Inspection(Answer, inspection.Inspection):
    """What `inspect` found for one square.

    Attributes:
        where, order: The square's file and line, and its order.
        rows: The square, masked where a cell is empty. A Latin square has its symbols from 0.
        latin, seed, normal, semi_magic, magic, pandiagonal, associative: Whether it is each of these.
        failures: For each of those that it is not, the first place where it fails.
        most_perfect, bimagic, from_seeds: Whether it is a magic square of different numbers with each property.
            `failures` explains these only for such a square.
        digits: Of a semi-magic square of consecutive numbers: the two squares of its digits in base n.
        kinds: Of a seed: its special kinds. There "pandiagonal" is about symbols, while the attribute is about sums.
        orthogonal_to_previous: Whether it is orthogonal to the square before it. It is None if that has another order.
    """

    where: str = ""

    _in_repr = ("order", "latin", "seed", "magic")

    def to_numpy(self) -> np.ndarray:
        """Returns the square, which is masked only if it has an empty cell."""
        return self._printable_rows

    def _held_squares(self, as_seeds: bool) -> np.ndarray:
        return self.digits if as_seeds and self.digits is not None and not self.latin else self.rows

    def to_json(self) -> dict[str, Any]:
        return inspection.Inspection.to_json(self)

    def _printed_rows(self, base: int) -> np.ndarray:
        """Returns the square as it is printed: a Latin one has `base` as its lowest symbol."""
        rows = self._printable_rows
        return rows + base if base and self.latin and rows.min() == 0 else rows

    def _lines(self, base: int = 0) -> Iterator[str]:
        yield f"\n{self.where}, order {self.order}:"
        yield format_square(rows := self._printed_rows(base))
        failures = self.failures
        yield "\n".join([f"{label}no: {failures[key]}" if key in failures else f"{label}yes" for key, label in _LABELS])
        for key, name in inspection.MAGIC_CHECKS.items():
            if key in failures or getattr(self, key):
                yield f"  {name:<15}{f'no: {failures[key]}' if key in failures else 'yes'}"
        if self.seed:
            yield f"  {'kinds of seed':<15}{', '.join(self.kinds) or 'none'}"
        if self.latin and self.orthogonal_to_previous is not None:
            yield f"  {'orthogonal':<15}{'yes' if self.orthogonal_to_previous else 'no'}, to the square before it"
        if self.digits is not None:
            formula = f"{self.order}·A + B + {rows.min()}"
            for name, digits, verdict in zip("AB", self.digits, self.digit_verdicts, strict=True):
                yield f"\nDigit square {name} of {formula}, which is {verdict}:\n{format_square(digits)}"


class Inspections(AnswerList[Inspection]):
    """The result of `inspect`: a list with one `Inspection` for each square."""

    def to_numpy(self) -> np.ndarray:
        """Returns the squares in the shape (k, n, n)."""
        return stacked_arrays([item.to_numpy()[None] for item in self])

    def _row(self, item: Inspection) -> dict[str, Any]:
        return {
            name: getattr(item, name)
            for name in (
                "where",
                "order",
                *inspection.CHECKS,
                "kinds",
                "orthogonal_to_previous",
                *inspection.MAGIC_CHECKS,
            )
        }


def each_inspection(source: Source, plot: Location | None, **options: Unpack[ReadingOptions]) -> Iterator[Inspection]:
    """Yields the results of `inspect` one at a time, so that a large file need not fit in memory."""
    found = _inspections(source, checked_reading(**options))
    return found if plot is None else iter([_drawn(found, checks.path_or_name("plot", plot))])


def _drawn(found: Iterator[Inspection], path: str) -> Inspection:
    """Draws the only square of a source, and returns its result."""
    from ..display.pictures import check_picture, save_picture, square_figure  # matplotlib is slow to import

    check_picture(path)
    only, second = next(found, None), next(found, None)
    if only is None or second is not None:
        raise InputError(f"`plot` draws one square, but {f'{second.where} is a second' if second else 'there is none'}")
    kind = next((words for name, words in _TITLES.items() if getattr(only, name)), "Square")
    seeds = only.digits if set(only.digit_verdicts) == {"a seed"} else None
    save_picture(square_figure(only.rows, f"{kind} of order {only.order}", seeds), path)
    return only


def _inspections(source: Source, reading: ReadSettings) -> Iterator[Inspection]:
    previous = None
    for batch in batches_of(source, reading, as_seeds=False):
        found = inspection.inspect_squares(batch.values, batch.empty, batch.bases(reading.base), previous)
        for location, fields in zip(batch.locations, found, strict=True):
            yield Inspection(**fields, where=location)
        previous = np.ma.masked_array(batch.values[-1], batch.empty[-1])


@with_options
def inspect(source: Source, *, plot: Location | None = None, **options: Unpack[ReadingOptions]) -> Inspections:
    """Says whether each square is Latin, a seed, magic and so on, and where it fails if it is not.

    Args:
        source: A file, a run's folder, an earlier result, strings or arrays. The squares may hold any whole numbers.
        plot: A PNG, SVG or PDF file to draw the square in, if the source has only one.

    Returns:
        A list with a result for each square. It has `to_arrow()` and `to_pandas()` too.

    Example:
        >>> [found] = inspect([[8, 1, 6], [3, 5, 7], [4, 9, 2]])
        >>> found.magic, found.associative, found.latin
        (True, True, False)
    """
    return Inspections(each_inspection(source, plot, **options))

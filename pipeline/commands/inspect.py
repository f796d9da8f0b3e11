"""The command `inspect`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from magicseeds.core.properties import inspection

from .. import checks
from ..display.answers import Answer, AnswerList
from ..errors import InputError
from ..formats.columns import stacked_arrays
from ..formats.reading.reader import ReadSettings
from ..formats.writing import format_squares
from ..options import Location, ReadingOptions, with_options
from .sources import Source, batches_of, checked_reading

_TITLES = {"seed": "Seed", "latin": "Latin square", "magic": "Magic square", "semi_magic": "Semi-magic square"}


def _printed_rows(found: inspection.Findings, base: int) -> np.ndarray:
    """Returns the squares as they are printed: a Latin one has `base` as its lowest symbol."""
    squares = found.entries
    if base:
        squares = squares + base * (found.holds("latin") & (squares.min(axis=(1, 2)) == 0))[:, None, None]
    return np.ma.masked_array(squares, found.empty) if found.empty.any() else squares


def _lines_for(name: str, values: list[Any], words: Callable[[Any], str], shown: np.ndarray) -> list[str]:
    """Returns a labelled line with the words for each value, or nothing where it is not `shown`."""
    if not shown.any():
        return [""] * len(values)
    lines = {value: f"\n  {name:<15}{words(value)}" for value in set(values)}
    return list(np.where(shown, np.array([*map(lines.get, values)], object), ""))


def _digit_texts(found: inspection.Findings, squares: np.ndarray) -> list[str]:
    texts, order = [""] * len(squares), squares.shape[1]
    if found.digits:
        both, lowest = np.array([*found.digits.values()]), squares[[*found.digits]].min(axis=(1, 2)).tolist()
        for name, digits in zip("AB", both.swapaxes(0, 1), strict=True):
            columns = found.digits, lowest, inspection.digit_verdicts(digits), format_squares(digits)
            for index, least, verdict, rows in zip(*columns, strict=True):
                texts[index] += f"\n\nDigit square {name} of {order}·A + B + {least}, which is {verdict}:\n{rows}"
    return texts


def _texts(found: inspection.Findings, locations: list[str], base: int) -> Iterator[str]:
    """Yields the text for each square. It is built by columns, which is several times as fast for a large file."""
    squares, always = _printed_rows(found, base), np.ones(len(locations), bool)
    columns = [[f"\n{where}, order {squares.shape[1]}:\n" for where in locations], format_squares(squares)]
    for check, name in (inspection.CHECKS | inspection.MAGIC_CHECKS).items():
        shown = always if check in inspection.CHECKS else found.are_checked
        columns.append(
            _lines_for(name, found.reasons[check].tolist(), lambda why: f"no: {why}" if why else "yes", shown)
        )
    previous = found.orthogonal_to_previous
    follows = found.holds("latin") & [each is not None for each in previous]
    columns += [
        _lines_for("kinds of seed", [*map(", ".join, found.kinds)], lambda kinds: kinds or "none", found.holds("seed")),
        _lines_for("orthogonal", previous, lambda yes: f"{'yes' if yes else 'no'}, to the square before it", follows),
        _digit_texts(found, squares),
    ]
    return map("".join, zip(*columns, strict=True))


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

    def _lines(self) -> Iterator[str]:
        return _texts(inspection.Findings.of(self), [self.where], base=0)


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


def _findings(
    source: Source, plot: Location | None, **options: Unpack[ReadingOptions]
) -> Iterator[tuple[inspection.Findings, list[str]]]:
    """Yields the findings and the locations of a batch at a time, so that a large file need not fit in memory."""
    batches = _inspect_batches(source, checked_reading(**options))
    if plot is None:
        return batches
    only = _drawn(_inspections(batches), checks.path_or_name("plot", plot))
    return iter([(inspection.Findings.of(only), [only.where])])


def _inspections(batches: Iterator[tuple[inspection.Findings, list[str]]]) -> Iterator[Inspection]:
    for found, locations in batches:
        for fields, location in zip(found.fields(), locations, strict=True):
            yield Inspection(*fields, where=location)  # type: ignore[misc]


def each_inspection(source: Source, plot: Location | None, **options: Unpack[ReadingOptions]) -> Iterator[Inspection]:
    return _inspections(_findings(source, plot, **options))


def each_text(base: int, **arguments: Any) -> Iterator[str]:
    """Yields the text that the command line prints, for a batch of squares at a time."""
    return ("\n".join(_texts(found, locations, base)) for found, locations in _findings(**arguments))


def each_printed_square(base: int, **arguments: Any) -> Iterator[np.ndarray]:
    return (square for found, _ in _findings(**arguments) for square in _printed_rows(found, base))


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


def _inspect_batches(source: Source, reading: ReadSettings) -> Iterator[tuple[inspection.Findings, list[str]]]:
    previous = None
    for batch in batches_of(source, reading, as_seeds=False):
        yield (
            inspection.inspect_squares(batch.values, batch.empty, batch.bases(reading.base), previous),
            batch.locations,
        )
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

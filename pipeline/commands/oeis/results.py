"""What `oeis` returns: the terms of a sequence, or the list of sequences."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from magicseeds.core.published import SOURCE
from magicseeds.core.squares.notation import to_string

from ...display.amounts import pluralize
from ...display.answers import Answer, AnswerList
from ...display.tables import format_square
from .bounds import OeisBound, lines_of_bounds


@dataclass(frozen=True, repr=False, eq=False)
class OeisTerm(Answer):
    """One term of a sequence. Its squares have their first rows ascending, as in the OEIS.

    Attributes:
        n: Its index in the sequence.
        order: The order that the index stands for.
        value: The term as it was computed now or, if `computed` is false, as we stored it.
        published: The term in our copy of the OEIS, or None if that has none.
        square: Of an extreme value: a seed that attains it, or None if there is no such seed.
        spectrum: Of a number of distinct values: those values, ascending, each with a seed that has it.
        remark: If we have looked into a disagreement: why we believe that the published term is wrong.
        stored: Of an unpublished term: its value by one of our stored runs, or None if we have no such run.
        computed: Whether this call computed the term.
    """

    n: int
    order: int
    value: int
    published: int | None
    square: np.ndarray | None = None
    spectrum: dict[int, np.ndarray] | None = None
    remark: str | None = None
    stored: int | None = None
    computed: bool = True

    _in_repr = ("n", "value", "published", "computed")

    @property
    def agrees(self) -> bool | None:
        """Whether the value is the published one. It is None if none is published."""
        return None if self.published is None else self.value == self.published

    @property
    def _contradicts_stored(self) -> bool:
        return self.stored not in (None, self.value)

    def to_json(self) -> dict[str, Any]:
        values = [{"value": value, "square": to_string(seed)} for value, seed in (self.spectrum or {}).items()]
        return super().to_json() | {
            "value": str(self.value),
            "published": None if self.published is None else str(self.published),
            "stored": None if self.stored is None else str(self.stored),
            "agrees": self.agrees,
            "square": None if self.square is None else to_string(self.square),
            "spectrum": None if self.spectrum is None else values,
        }

    def _bfile_line(self) -> str:
        return f"{self.n} {self.value}"

    def _comment(self) -> str:
        if self.agrees is False:
            return f", but the published term is {self.published:,}"
        if self._contradicts_stored:
            return f", but the term stored by us is {self.stored:,}"
        if self.stored is None:
            return ""
        return ", as stored by us too" if self.computed else ", stored by us and not computed now"

    def _lines(self, squares: bool = False) -> Iterator[str]:
        verdict = {True: "agrees", None: "not published", False: "DIFFERS"}[self.agrees]
        yield f"{self.n:>2}  {self.order:>5}  {verdict:<13}  {self.value:,}{self._comment()}"
        if squares and self.square is not None:
            yield f"\n{format_square(self.square)}\n"
        if squares and self.spectrum:
            yield from (f"{value:>30}  {to_string(seed)}" for value, seed in self.spectrum.items())


@dataclass(frozen=True, repr=False, eq=False)
class OeisResult(Answer):
    """The result of `oeis` for one sequence.

    Attributes:
        id: Its A-number.
        name: What its terms are, in our words.
        order: The order that the index n stands for, such as "2n+1".
        offset: Its first index.
        highest_order: The last order that `oeis` can compute.
        terms: An `OeisTerm` for each index, from the offset on.
        later_stored: An `OeisTerm` for each later term that is stored by us and not published. None was computed.
        bounds: Of an extreme value or the size of a spectrum: an `OeisBound` for each later term that has one.
        bfile, squares: The arguments of those names. They change only the text.
    """

    id: str
    name: str
    order: str
    offset: int
    highest_order: int
    terms: list[OeisTerm]
    later_stored: list[OeisTerm]
    bfile: bool
    squares: bool
    bounds: list[OeisBound]

    _in_repr = ("id", "values", "agrees")

    @property
    def values(self) -> list[int]:
        """The values of `terms`."""
        return [term.value for term in self.terms]

    @property
    def agrees(self) -> bool:
        """Whether no term differs from a published one, or from one stored by us."""
        return not any(term.agrees is False or term._contradicts_stored for term in self.terms)

    def to_bfile(self) -> str:
        """Returns the text of an OEIS b-file: a line with each index and its term."""
        return "".join(f"{term._bfile_line()}\n" for term in self.terms)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("id", "name", "order", "offset", "highest_order", "agrees")} | {
            "terms": [term.to_json() for term in self.terms],
            "later_stored": [term.to_json() for term in self.later_stored],
            "bounds": [bound.to_json() for bound in self.bounds],
            "bfile": self.to_bfile() if self.bfile else None,
            "source": SOURCE,
        }

    def _heading(self) -> Iterator[str]:
        if not self.bfile:
            yield f"{self.id}: {self.name}, at order {self.order}"
            yield f" n  order  {'OEIS':<13}  a(n)"

    def _lines_of(self, term: OeisTerm) -> Iterator[str]:
        return iter([term._bfile_line()]) if self.bfile else term._lines(self.squares)

    def _verdict(self) -> Iterator[str]:
        """Yields the lines that sum up the comparison, and name each disagreement."""
        compared = [term for term in self.terms if term.published is not None]
        differing = [term for term in compared if not term.agrees]
        if differing:
            yield f"{self.id} DIFFERS in {len(differing)} of {pluralize(len(compared), 'term')} from {SOURCE}."
        else:
            yield f"{self.id} agrees in {pluralize(len(compared), 'term')} with {SOURCE}."
        for term in differing:
            yield f"a({term.n}) is {term.value:,} and not {term.published:,}. {term.remark or ''}".rstrip()
        if unpublished := [f"a({term.n})" for term in self.terms if term.published is None]:
            yield f"Our copy of the OEIS does not have {', '.join(unpublished)}."
        for term in self.terms:
            if term._contradicts_stored:
                yield f"a({term.n}) DIFFERS from the term stored by us: it is {term.value:,} and not {term.stored:,}."
            elif not term.computed:
                yield f"a({term.n}) is stored by us, and was not computed now. With `out` it is computed again."
        for term in self.later_stored:
            yield f"a({term.n}) = {term.value:,} is stored by us and not published. It was not computed now."
        if self.terms[-1].order < self.highest_order:
            yield f"With `to` it goes on, up to order {self.highest_order}."
        yield from lines_of_bounds(self.bounds, self.squares)

    def _lines(self) -> Iterator[str]:
        yield from self._heading()
        for term in self.terms:
            yield from self._lines_of(term)
        if not self.bfile:
            yield from self._verdict()


@dataclass(frozen=True)
class OeisSequence:
    """A sequence that `oeis` can compute.

    Attributes:
        id, name, order, offset, highest_order: As in `OeisResult`.
        default_order: The last order that it computes without `to`.
        published_order: The last order in our copy of the OEIS.
    """

    id: str
    name: str
    order: str
    offset: int
    default_order: int
    highest_order: int
    published_order: int


class OeisSequences(AnswerList[OeisSequence]):
    """The result of `oeis` without a sequence: a list of those that it can compute."""

    def _row(self, item: OeisSequence) -> dict[str, Any]:
        return asdict(item)

    def to_json(self) -> list[dict[str, Any]]:
        """Returns the value that `--json` prints."""
        return [asdict(item) for item in self]

    def __str__(self) -> str:
        line = "{:<8}  {:<5}  {:>7}  {:>7}  {:>9}  {}".format
        rows = (line(s.id, s.order, s.default_order, s.highest_order, s.published_order, s.name) for s in self)
        return "\n".join(
            [
                line("sequence", "order", "default", "highest", "published", "terms"),
                *rows,
                f"{pluralize(len(self), 'sequence')}, each with the last order that is computed by default, "
                "that can be computed, and that our copy of the OEIS has.",
            ]
        )

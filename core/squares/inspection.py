"""Finds what each of many squares is, and for whatever it is not, the first place where it fails."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..kinds import table
from .board import find_clash
from .failures import empty_cell_failures, sum_failures, symbol_failures
from .gaps import ranks_of
from .overlays import are_orthogonal

KINDS = {
    "latin": "Latin",
    "seed": "a seed",
    "normal": "holds 1 to n²",
    "semi_magic": "semi-magic",
    "magic": "magic",
    "pandiagonal": "pandiagonal",
    "associative": "associative",
}


@dataclass(frozen=True)
class Inspection:
    """What one square is. `failures` gives the reason for each flag that is false."""

    order: int
    rows: np.ndarray  # masked where a cell is empty; a Latin square, whole or partial, has symbols from 0
    latin: bool
    seed: bool
    normal: bool  # it holds 1 to n²
    semi_magic: bool  # this and the rest are judged by sums, so entries may repeat
    magic: bool
    pandiagonal: bool
    associative: bool
    failures: dict[str, str]  # the reason, for each of KINDS that it is not
    digits: np.ndarray | None  # A and B in n·A + B + its least entry, if it is semi-magic with consecutive numbers
    kinds: list[str] = field(default_factory=list, kw_only=True)  # those of a seed
    orthogonal_to_previous: bool | None = field(default=None, kw_only=True)  # None after no square of its order

    @property
    def digit_kinds(self) -> list[str]:
        """For each of the two digit squares, "a seed", "Latin" or "not Latin". It is empty if there are no digits."""
        return [
            "not Latin" if find_clash(digits, diagonals=False) else "Latin" if find_clash(digits) else "a seed"
            for digits in ([] if self.digits is None else self.digits)
        ]

    def to_json(self) -> dict[str, Any]:
        """Returns the fields as plain lists and values, with None for an empty cell."""
        rows = self.rows if np.ma.is_masked(self.rows) else np.asarray(self.rows)
        answer = vars(self) | {"rows": rows.tolist(), "digits": None if self.digits is None else self.digits.tolist()}
        if self.orthogonal_to_previous is None:
            del answer["orthogonal_to_previous"]
        return answer


def _kinds_of(ranks: np.ndarray, are_seeds: np.ndarray) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in ranks]
    seeds, places = ranks[are_seeds], np.flatnonzero(are_seeds)
    for name, kind in table.KINDS.items():
        for place in places[kind.holds(seeds)].tolist():
            found[place].append(name)
    return found


def _orthogonal_to_previous(ranks: np.ndarray, previous: np.ndarray | None) -> list[bool | None]:
    """Only full squares of n symbols can be orthogonal."""
    order = ranks.shape[1]
    follows = previous is not None and len(previous) == order
    if previous is not None and follows:
        ranks = np.concatenate([ranks_of(np.ma.getdata(previous)[None], np.ma.getmaskarray(previous)[None]), ranks])
    ranks = np.where(ranks < order, ranks, -1)
    return ([] if follows else [None]) + list(are_orthogonal(ranks[1:], ranks[:-1]).tolist())


def inspect_squares(
    values: np.ndarray,
    empty: np.ndarray,
    bases: np.ndarray,
    previous: np.ndarray | None = None,
    always_masked: bool = True,
) -> Iterator[dict[str, Any]]:
    """Yields the fields of an `Inspection` for each square. `previous` is the square before the first of them.

    A square that is Latin with symbols from its base on is shown from 0. Masked arrays are slow to make,
    so without `always_masked` they serve only where some cell is empty.
    """
    order, ranks, is_partial = values.shape[1], ranks_of(values, empty), empty.any(axis=(1, 2))
    reasons = symbol_failures(ranks)
    is_latin, is_seed = (np.equal(reasons[kind], None) for kind in ("latin", "seed"))  # type: ignore[call-overload]
    reasons |= sum_failures(values, ranks)
    for place, reason in empty_cell_failures(empty).items():
        for kind, own in reasons.items():
            own[place] = (own[place] if kind in ("latin", "seed") else None) or reason
    lowest = bases[:, None, None]
    has_symbols = is_latin & (empty | ((values >= lowest) & (values < lowest + order))).all(axis=(1, 2)) & (order > 1)
    shown = np.where(has_symbols[:, None, None], values - lowest.astype(values.dtype), values)
    span = values.max(axis=(1, 2)).astype(object) - values.min(axis=(1, 2)).astype(object)
    are_consecutive = ((ranks.max(axis=(1, 2)) == order * order - 1) & (span == order * order - 1)).tolist()
    kinds, orthogonal = _kinds_of(ranks, is_seed & ~is_partial), _orthogonal_to_previous(ranks, previous)
    rows = np.ma.masked_array(shown, empty) if always_masked or is_partial.any() else shown
    for place, its_reasons in enumerate(zip(*(reasons[kind] for kind in KINDS), strict=True)):
        failures = {kind: reason for kind, reason in zip(KINDS, its_reasons, strict=True) if reason}
        has_digits = are_consecutive[place] and "semi_magic" not in failures
        yield {
            "order": order,
            "rows": rows[place],
            **{kind: kind not in failures for kind in KINDS},
            "failures": failures,
            "digits": np.array(np.divmod(ranks[place], order)) if has_digits else None,
            "kinds": kinds[place],
            "orthogonal_to_previous": orthogonal[place],
        }

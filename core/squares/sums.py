"""What the sums of a square say of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LINE_KINDS = ("rows", "columns", "main_diagonal", "anti_diagonal")


class Line(NamedTuple):
    kind: str  # one of LINE_KINDS
    number: int
    total: int

    def name(self) -> str:
        names = (f"row {self.number}", f"column {self.number}", "the main diagonal", "the anti-diagonal")
        return names[LINE_KINDS.index(self.kind)]


@dataclass(frozen=True)
class Sums:
    target: int  # what every line should add up to
    failing: list[Line]
    normal: bool  # it holds 1 to n²
    semi_magic: bool
    magic: bool
    pandiagonal: bool  # this and `associative` imply `magic`
    associative: bool


def magic_constant(order: int) -> int:
    return order * (order * order + 1) // 2


def line_sums(square: np.ndarray) -> list[Line]:
    totals = (square.sum(axis=1), square.sum(axis=0), [square.trace()], [square[:, ::-1].trace()])
    return [
        Line(kind, number, int(total))
        for kind, sums in zip(LINE_KINDS, totals, strict=True)
        for number, total in enumerate(sums)
    ]


def first_odd_diagonal(square: np.ndarray, target: int) -> str | None:
    """Names the first broken diagonal that misses the target."""
    order = len(square)
    for side, way in ((square, "right"), (square[:, ::-1], "left")):
        for k in range(order):
            if (total := side.trace(k) + side.trace(k - order)) != target:
                column = k if side is square else order - 1 - k
                return f"the broken diagonal down and {way} from cell (0, {column}) adds up to {total}, not {target}"
    return None


def first_odd_pair(square: np.ndarray) -> str | None:
    """Names the first cell that does not add up with its opposite as the corners do."""
    opposite = square + square[::-1, ::-1]
    for r, c in np.argwhere(opposite != opposite[0, 0])[:1]:
        return f"cell ({r}, {c}) and its opposite add up to {opposite[r, c]}, but the corners to {opposite[0, 0]}"
    return None


def check_sums(square: np.ndarray, target: int | None = None) -> Sums:
    """Without a target, a square of 1 to n² aims at the magic constant, and any other at its commonest sum."""
    square = np.asarray(square, np.int64)
    lines = line_sums(square)
    normal = np.array_equal(np.sort(square, axis=None), np.arange(1, square.size + 1))
    if target is None:
        sums, times = np.unique([line.total for line in lines[:-2]], return_counts=True)
        target = magic_constant(len(square)) if normal else int(sums[times.argmax()])
    failing = [line for line in lines if line.total != target]
    return Sums(
        target,
        failing,
        normal,
        semi_magic=not any(line.kind in ("rows", "columns") for line in failing),
        magic=not failing,
        pandiagonal=not failing and not first_odd_diagonal(square, target),
        associative=not failing and not first_odd_pair(square),
    )

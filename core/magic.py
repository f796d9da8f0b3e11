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


def _broken_diagonals_add_up(square: np.ndarray, target: int) -> bool:
    return all(square.trace(k) + square.trace(k - len(square)) == target for k in range(len(square)))


def check_sums(square: np.ndarray, target: int | None = None) -> Sums:
    """Without a target, a square of 1 to n² aims at the magic constant, and any other at its commonest sum."""
    square = np.asarray(square, np.int64)
    lines = line_sums(square)
    normal = np.array_equal(np.sort(square, axis=None), np.arange(1, square.size + 1))
    if target is None:
        sums, times = np.unique([line.total for line in lines[:-2]], return_counts=True)
        target = magic_constant(len(square)) if normal else int(sums[times.argmax()])
    failing = [line for line in lines if line.total != target]
    opposite = square + square[::-1, ::-1]
    return Sums(
        target,
        failing,
        normal,
        semi_magic=not any(line.kind in ("rows", "columns") for line in failing),
        magic=not failing,
        pandiagonal=not failing and all(_broken_diagonals_add_up(side, target) for side in (square, square[::-1])),
        associative=not failing and bool((opposite == opposite[0, 0]).all()),
    )

"""One walk, judged by its own sums and explained by its parameters."""

from dataclasses import dataclass
from math import gcd
from typing import Any

import numpy as np

from ..squares.sums import Line, check_sums, magic_constant
from .rules import predict
from .walk import Walk, centred_start, start_above, walk_square


@dataclass(frozen=True)
class ExplainedWalk:
    """One walk with its square, its verdict, which is one of VERDICTS, and the reason for that in words."""

    walk: Walk
    rows: np.ndarray  # 0 where the walk never came
    verdict: str
    failing_lines: list[Line]
    pandiagonal: bool
    associative: bool
    reason: str
    magic_start: tuple[int, int] | None  # a start that would make it magic, if it is not

    @property
    def failing(self) -> list[str]:
        """The kinds of line that miss the magic constant, each named once."""
        return list(dict.fromkeys(line.kind for line in self.failing_lines))

    def to_json(self) -> dict[str, Any]:
        """Returns the walk's parameters and these findings as plain lists and values."""
        return {
            **self.walk._asdict(),
            "rows": self.rows.tolist(),
            "verdict": self.verdict,
            "failing": self.failing,
            "failing_lines": [line._asdict() for line in self.failing_lines],
            "pandiagonal": self.pandiagonal,
            "associative": self.associative,
            "reason": self.reason,
            "magic_start": self.magic_start,
        }


def _sharing(n: int, values: dict[str, int]) -> list[str]:
    """Returns a phrase for each of the named values that has a factor in common with n."""
    return [
        f"{name} = {value} shares the factor {gcd(value, n)} with {n}"
        for name, value in values.items()
        if gcd(value, n) > 1
    ]


def _reason(walk: Walk, is_extension: bool) -> str:
    """Returns a sentence that explains a walk's verdict by its parameters."""
    n, rules = walk.order, predict(walk)
    dx, dy = walk.step_col, -walk.step_row
    if not rules.complete:
        determinant = walk.step_row * walk.jump_col - walk.step_col * walk.jump_row
        causes = _sharing(
            n, {"dx": dx, "dy": dy} if is_extension else {"the determinant of step and jump": determinant}
        )
        return f"The walk stops after {rules.filled} of {n * n} cells from any start, since {' and '.join(causes)}."
    if not rules.semi_magic:
        parts = {
            "step_row": walk.step_row,
            "step_col": walk.step_col,
            "jump_row - step_row": walk.jump_row - walk.step_row,
            "jump_col - step_col": walk.jump_col - walk.step_col,
        }
        return f"No start evens out the rows and columns, since {' and '.join(_sharing(n, parts))}."
    if rules.associative:
        return (
            f"The step and the jump less the step are coprime to {n}, and the start is the centre plus half the jump."
        )
    if rules.pandiagonal:
        return f"The step and jump are coprime to {n} along both diagonals too, so every start is magic."
    if rules.magic:
        periods = f"{rules.main_diagonal.period} and {rules.anti_diagonal.period}"
        return f"The start is off the centred one only by multiples of {periods}, the periods of the two diagonals."
    if is_extension and (walk.start_row, walk.start_col) == start_above(n):
        needed = f"to divide dy - 1 = {dy - 1}" if walk.jump_col == 0 else "to be 1"
        return (
            f"The start did not move with the jump. From above the centre, this jump needs "
            f"gcd(dx^2 - dy^2, {n}) = {gcd(dx * dx - dy * dy, n)} {needed}."
        )
    misses = [
        f"the {name} needs {diagonal.period} to divide its offset from the centred start, {diagonal.offset}"
        for name, diagonal in (("main diagonal", rules.main_diagonal), ("anti-diagonal", rules.anti_diagonal))
        if diagonal.offset % diagonal.period
    ]
    return f"The start does not suit the jump: {'; '.join(misses)}."


def explain(walk: Walk, is_extension: bool = False) -> ExplainedWalk:
    """Walks a square, judges it and explains the verdict. With `is_extension`, the reason speaks of dx and dy."""
    square = walk_square(walk)
    sums, complete = check_sums(square, magic_constant(walk.order)), bool(square.all())
    verdict = "magic" if sums.magic else "semi_magic" if sums.semi_magic else "not_magic" if complete else "incomplete"
    return ExplainedWalk(
        walk,
        square,
        verdict,
        sums.failing,
        sums.pandiagonal,
        sums.associative,
        _reason(walk, is_extension),
        centred_start(walk.order, walk.jump_row, walk.jump_col) if verdict == "semi_magic" else None,
    )

"""Walks one square, classifies it by its sums, and explains the verdict to a reader who knows no algebra.

The explanation is derived from the walk's parameters. It speaks of **loops**: repeating the step returns to the
first cell, and then the walk jumps and starts the next loop.
"""

from dataclasses import dataclass
from math import gcd
from typing import Any

import numpy as np

from ..squares.sums import Line, check_sums, magic_constant
from .rules import Prediction, predict
from .walk import Walk, centred_start, start_above, walk_square


@dataclass(frozen=True)
class ExplainedWalk:
    """One walk with its square, its verdict, which is one of VERDICTS, and the reason for that in words."""

    walk: Walk
    rows: np.ndarray  # 0 in the cells that the walk never reached
    verdict: str
    failing_lines: list[Line]
    pandiagonal: bool
    associative: bool
    reason: str
    magic_start: tuple[int, int] | None  # a start that would make it magic, if it is not

    @property
    def failing(self) -> list[str]:
        """The directions in which some line misses the magic constant, each named once."""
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


def _axes(walk: Walk) -> list[tuple[str, int, int]]:
    """Returns the word "row" with the rows that the step and the jump move, and then the same for columns."""
    return [("row", walk.step_row, walk.jump_row), ("column", walk.step_col, walk.jump_col)]


def _why_incomplete(walk: Walk, filled: int) -> list[str]:
    """Returns the sentences that say why a walk stops early. The simplest cause that applies is the one given."""
    n = walk.order
    if filled == 1:
        return ["The step and the jump both lead back to the cell that they leave."]
    causes = []
    for line, step, jump in _axes(walk):
        if (factor := gcd(step, jump, n)) == n:
            causes.append(f"The step and the jump both stay in the same {line}, so the walk never leaves that {line}.")
        elif factor > 1:
            causes.append(
                f"The step and the jump both move a multiple of {factor} {line}s, and {factor} divides {n}, "
                f"so the walk reaches only {n // factor} of the {n} {line}s."
            )
    if causes:
        return causes
    length = n // gcd(walk.step_row, walk.step_col, n)
    if length == 1:
        return [f"The step leads back to the cell that it leaves, and {filled} jumps lead back to the start."]
    loop = f"Repeating the step goes round a loop of {length} cells"
    if filled == length:
        return [f"{loop}, and the jump lands on that same loop, where every cell is taken."]
    return [
        f"{loop}, and each jump starts a new loop until {filled // length} are full.",
        "The next jump lands on the first loop again, where every cell is taken.",
    ]


def _why_not_semi_magic(walk: Walk) -> list[str]:
    """Returns the sentences that say why the rows or the columns of a full square have different sums."""
    n, sentences = walk.order, []
    for line, step, jump in _axes(walk):
        if (factor := gcd(step, n)) == n:
            cause = f"The step stays in the same {line}, so each loop lies in one {line}."
        elif factor > 1:
            cause = (
                f"The step moves a multiple of {factor} {line}s, and {factor} divides {n}, "
                f"so each loop visits only {n // factor} of the {n} {line}s."
            )
        elif (factor := gcd(jump - step, n)) == n:
            cause = f"The jump leads to the same {line} as the step would, so every loop begins in the same {line}."
        elif factor > 1:
            cause = (
                f"The jump and the step differ by a multiple of {factor} {line}s, and {factor} divides {n}, "
                f"so the loops begin in only {n // factor} of the {n} {line}s."
            )
        else:
            continue
        share = "their numbers from earlier loops" if gcd(step, n) > 1 else "earlier numbers of each loop"
        sentences += [cause, f"Some {line}s therefore get {share} than others, and their sums differ."]
    return [*sentences, "No other start helps, since it would only shift the whole square."]


def _about_diagonals(walk: Walk, prediction: Prediction) -> list[str]:
    """Returns the sentences that say why the diagonals of a semi-magic square do or do not add up."""
    n, total, sentences = walk.order, magic_constant(walk.order), []
    if prediction.pandiagonal:
        sentences.append(
            "So does every diagonal, even those that wrap round the edges (it is pandiagonal), "
            "so any start gives a magic square."
        )
    if prediction.associative:
        sentences.append(
            f"This start puts the middle number, {(n * n + 1) // 2}, in the centre, "
            f"so any two cells opposite each other through the centre add up to {n * n + 1} (it is associative)."
        )
        if not prediction.pandiagonal:
            sentences.append(f"That makes both diagonals add up to {total} too.")
    if sentences:
        return sentences
    for name, side, (period, offset) in (
        ("main diagonal", "right", prediction.main_diagonal),
        ("anti-diagonal", "left", prediction.anti_diagonal),
    ):
        diagonals = f"{n} diagonals that run down to the {side}, wrapping round the edges"
        if period > 1:
            few, which = ("only one adds", "that one") if period == n else (f"only {n // period} add", "one of them")
            outcome = "is not" if offset % period else "is"
            sentences.append(f"Of the {diagonals}, {few} up to {total}. From this start, the {name} {outcome} {which}.")
        elif prediction.magic:
            sentences.append(f"All {diagonals}, add up to {total}.")
    if not prediction.magic and (walk.start_row % n, walk.start_col % n) == start_above(n):
        sentences.append("Starting above the centre suits the classic jump of 2 up, but this walk has another jump.")
    return sentences


def _reason(walk: Walk) -> str:
    """Returns a paragraph that explains a walk's verdict."""
    n, prediction = walk.order, predict(walk)
    if n == 1:
        return "A square of one cell is magic, whatever the walk."
    if not prediction.complete:
        filled = int(prediction.filled)
        stop = f"The walk stops after {filled} of the {n * n} cells, wherever it starts."
        return " ".join([stop, *_why_incomplete(walk, filled)])
    loops = (
        f"The walk fills the square in {n} loops of {n} numbers, with a jump between loops: "
        f"first 1 to {n}, then {n + 1} to {2 * n}{', and so on' if n > 2 else ''}."
    )
    if not prediction.semi_magic:
        return " ".join([loops, *_why_not_semi_magic(walk)])
    lines = (
        "Every row and column gets one number from each loop, and one from each position in a loop, "
        f"so it adds up to {magic_constant(n)}."
    )
    return " ".join([loops, lines, *_about_diagonals(walk, prediction)])


def explain(walk: Walk) -> ExplainedWalk:
    """Walks a square, classifies it by its sums, and explains the verdict."""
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
        _reason(walk),
        centred_start(walk.order, walk.jump_row, walk.jump_col) if verdict == "semi_magic" else None,
    )

"""The command `loubere`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from magicseeds.core.loubere.explain import ExplainedWalk, explain
from magicseeds.core.loubere.walk import AXES, STARTS, Walk, centred_start, extension_jump, start_above
from magicseeds.core.squares.sums import magic_constant

from ... import checks
from ...display.answers import Answer
from ...display.tables import square_in_text
from ...errors import InputError
from ...options import Location

MAX_WALKED_ORDER = 2001
MAX_STEP = 10**18
MAX_LINES_NAMED = 12
Vector = str | tuple[int, int]


@dataclass(frozen=True, repr=False)
class LoubereResult(Answer, ExplainedWalk):
    """The answer of `loubere`.

    Attributes:
        walk: Its order, start, step and jump.
        rows: The square, with 0 where the walk never came.
        verdict: "magic", "semi_magic", "not_magic" or "incomplete". `reason` says why.
        magic_start: A start that would make the square magic, if it is only semi-magic.
    """

    _in_repr = ("walk", "verdict")

    def to_json(self) -> dict[str, Any]:
        return ExplainedWalk.to_json(self)

    def held_squares(self, as_seeds: bool) -> np.ndarray:
        return np.ma.masked_equal(self.rows, 0)

    def lines(self) -> Iterator[str]:
        order, *vectors = self.walk
        yield square_in_text(np.ma.masked_equal(self.rows, 0))
        yield "\nStart ({}, {}), step ({}, {}), jump ({}, {}), as (row, column) from 0.".format(*vectors)
        extras = [name for name in ("pandiagonal", "associative") if getattr(self, name)]
        yield "Verdict: " + ", ".join([self.verdict.replace("semi_", "semi-").replace("_", " "), *extras])
        if self.failing_lines:
            named = [f"{line.name()} has {line.total}" for line in self.failing_lines[:MAX_LINES_NAMED]]
            if len(self.failing_lines) > len(named):
                named.append(f"and {len(self.failing_lines) - len(named)} more fail")
            yield f"Each line should add up to {magic_constant(order)}, but {', '.join(named)}."
        yield self.reason
        if self.magic_start:
            yield "It is magic from `start={},{}` (centred).".format(*self.magic_start)


def _vector(name: str, value: object, names: tuple[str, ...] = ()) -> tuple[int, int]:
    written = ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if pair := re.fullmatch(r"[(\[\s]*([-+]?[0-9]{1,18})[\s,]+([-+]?[0-9]{1,18})[\s)\]]*", written):
        return int(pair[1]), int(pair[2])
    raise InputError(f"`{name}` must be {' or '.join([*names, 'ROW,COL'])}, not {written!r}")


def loubere(
    order: int,
    *,
    dx: int | None = None,
    dy: int | None = None,
    step: Vector | None = None,
    jump: Vector = "y",
    start: Vector = "centred",
    plot: Location | None = None,
) -> LoubereResult:
    """Walks one square, and explains why it is magic or not. The defaults give the classic Loubère square.

    Args:
        order: An odd number, up to 2001.
        dx, dy: The step's columns to the right, and its rows up. Each is 1 by default.
        step: Any step as (row, column), in place of `dx` and `dy`.
        jump: "y" or "x" for twice the step along that axis, or any (row, column).
        start: "centred" for the centre plus half the jump, "above" for above the centre, or any (row, column).
        plot: A PNG, SVG or PDF file to draw the square and the path in.

    Returns:
        The square, its verdict, and the reason for that.

    Example:
        >>> loubere(3).rows.tolist()
        [[8, 1, 6], [3, 5, 7], [4, 9, 2]]
        >>> loubere(9, dx=2, jump="x", start="above").verdict
        'semi_magic'
    """
    order = checks.whole("order", order, 1, MAX_WALKED_ORDER)
    if order % 2 == 0:
        raise InputError(
            f"order {order} is even, and no walk of an even order is magic: equal rows and columns need an odd "
            "step and an even jump in both directions, and such a walk misses cells"
        )
    if step is not None and (dx, dy) != (None, None):
        raise InputError("give either `step`, or `dx` and `dy`")
    dx, dy = (checks.whole(name, 1 if d is None else d, -MAX_STEP, MAX_STEP) for name, d in (("dx", dx), ("dy", dy)))
    stride = (-dy, dx) if step is None else _vector("step", step)
    leap = extension_jump(*stride, jump == "x") if jump in AXES else _vector("jump", jump, AXES)
    if start in ("centred", "centered"):
        row, col = centred_start(order, *leap)
    else:
        row, col = start_above(order) if start == "above" else _vector("start", start, STARTS)
    explained = explain(Walk(order, row % order, col % order, *stride, *leap), step is None and jump in AXES)
    if plot is not None:
        from .plot import save_walk

        save_walk(explained, checks.text("plot", plot))
    return LoubereResult(**vars(explained))

"""The command `loubere`."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from magicseeds.core.loubere.explain import ExplainedWalk, explain
from magicseeds.core.loubere.walk import AXES, STARTS, Walk, centred_start, extension_jump, start_above
from magicseeds.core.squares.sums import magic_constant

from ... import checks
from ...display.answers import Answer
from ...display.tables import format_square
from ...errors import InputError
from ...options import Location

MAX_WALKED_ORDER = 2001
MAX_STEP = 10**18
MAX_LINES_NAMED = 12
TEXT_WIDTH = 100
Vector = str | tuple[int, int]


@dataclass(frozen=True, repr=False)
class LoubereResult(Answer, ExplainedWalk):
    """The result of `loubere`.

    Attributes:
        walk: Its order, start, step and jump.
        rows: The square, with 0 in the cells that the walk never reached.
        verdict: "magic", "semi_magic", "not_magic" or "incomplete". `reason` says why.
        failing_lines: The lines that miss the magic constant, each with its `kind`, `number` and `total`.
        pandiagonal, associative: Whether the square is each of these.
        magic_start: A start that would make the square magic, if it is only semi-magic.
    """

    _in_repr = ("walk", "verdict")

    def to_json(self) -> dict[str, Any]:
        return ExplainedWalk.to_json(self)

    def to_numpy(self) -> np.ndarray:
        """Returns the square, as `rows` has it."""
        return self.rows

    def _held_squares(self, as_seeds: bool) -> np.ndarray:
        return np.ma.masked_equal(self.rows, 0)

    def _lines(self) -> Iterator[str]:
        walk = self.walk
        yield format_square(np.ma.masked_equal(self.rows, 0))
        yield f"\nStart: row {walk.start_row}, column {walk.start_col}, counting from 0 at the top left."
        yield f"Step: {_move_in_words(walk.step_row, walk.step_col)}, wrapping round the edges."
        yield f"Jump: {_move_in_words(walk.jump_row, walk.jump_col)}, instead of a step onto a taken cell."
        extras = [name for name in ("pandiagonal", "associative") if getattr(self, name)]
        yield "\nVerdict: " + ", ".join([self.verdict.replace("semi_", "semi-").replace("_", " "), *extras])
        if self.failing_lines and self.verdict != "incomplete":
            named = [f"{line.name()} has {line.total}" for line in self.failing_lines[:MAX_LINES_NAMED]]
            if len(self.failing_lines) > len(named):
                named.append(f"and {len(self.failing_lines) - len(named)} more fail")
            sums = f"Each line should add up to {magic_constant(walk.order)}, but {', '.join(named)}."
            yield textwrap.fill(sums, TEXT_WIDTH, break_on_hyphens=False)
        yield "\n" + textwrap.fill(self.reason, TEXT_WIDTH, break_on_hyphens=False)
        if self.magic_start:
            yield "\nWith `start={},{}` the middle number lands in the centre, and the square is magic.".format(
                *self.magic_start
            )


def _move_in_words(down: int, right: int) -> str:
    """Returns a step or a jump in words, such as "1 up and 2 right"."""
    parts = [(down, "down" if down > 0 else "up"), (right, "right" if right > 0 else "left")]
    return " and ".join(f"{abs(cells)} {direction}" for cells, direction in parts if cells) or "no move"


def _parse_vector(name: str, value: object, names: tuple[str, ...] = ()) -> tuple[int, int]:
    written = ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if pair := re.fullmatch(r"[(\[\s]*([-+]?[0-9]{1,18})[\s,]+([-+]?[0-9]{1,18})[\s)\]]*", written):
        return int(pair[1]), int(pair[2])
    raise InputError(f"`{name}` must be {' or '.join([*names, 'ROW,COL'])}, not {written!r}")


def checked_plot(plot: Location | None, stages: bool) -> str | None:
    """Returns the file to draw in, after checking that it may be written."""
    if checks.boolean("stages", stages) and plot is None:
        raise InputError("`stages` is a way to draw the walk: give a file as `plot`")
    if plot is None:
        return None
    from ...display.pictures import check_picture  # matplotlib is slow to import

    check_picture(file := checks.path_or_name("plot", plot))
    return file


def loubere(
    order: int,
    *,
    dx: int | None = None,
    dy: int | None = None,
    step: Vector | None = None,
    jump: Vector = "y",
    start: Vector = "centred",
    plot: Location | None = None,
    stages: bool = False,
) -> LoubereResult:
    """Walks one square, and explains why it is magic or not.

    The default walk starts just above the centre, and jumps 2 up. The one that most books name after de la Loubère
    starts in the middle of the top row, and jumps 1 down: that is `jump=(1, 0)`, or `magic(order, method="siamese")`.

    Args:
        order: An odd number, up to 2001.
        dx, dy: The step's columns to the right, and its rows up. Each is 1 by default.
        step: Any step as (row, column), in place of `dx` and `dy`.
        jump: "y" or "x" for twice the step along that axis, or any (row, column).
        start: "centred" for the centre plus half the jump, "above" for above the centre, or any (row, column).
        plot: A PNG, SVG or PDF file to draw the square and the path in.
        stages: Draw them in one panel for each jump, up to order 21.

    Returns:
        The square, its verdict, and the reason for that.

    Example:
        >>> loubere(3).rows.tolist()
        [[8, 1, 6], [3, 5, 7], [4, 9, 2]]
        >>> loubere(9, dx=2, jump="x", start="above").verdict
        'semi_magic'
    """
    order = checks.integer("order", order, 1, MAX_WALKED_ORDER)
    if order % 2 == 0:
        raise InputError(
            f"order {order} is even, and no walk of an even order is magic: equal rows and columns need an odd "
            "step and an even jump in both directions, and such a walk misses cells"
        )
    if step is not None and (dx, dy) != (None, None):
        raise InputError("give either `step`, or `dx` and `dy`")
    dx, dy = (checks.integer(name, 1 if d is None else d, -MAX_STEP, MAX_STEP) for name, d in (("dx", dx), ("dy", dy)))
    step_vector = (-dy, dx) if step is None else _parse_vector("step", step)
    jump_vector = extension_jump(*step_vector, jump == "x") if jump in AXES else _parse_vector("jump", jump, AXES)
    if start in ("centred", "centered"):
        row, col = centred_start(order, *jump_vector)
    else:
        row, col = start_above(order) if start == "above" else _parse_vector("start", start, STARTS)
    path = checked_plot(plot, stages)
    explained = explain(Walk(order, row % order, col % order, *step_vector, *jump_vector))
    if path is not None:
        from ...display.pictures import save_picture  # matplotlib is slow to import
        from .plot import stages_figure, walk_figure

        save_picture(stages_figure(explained) if stages else walk_figure(explained), path)
    return LoubereResult(**vars(explained))

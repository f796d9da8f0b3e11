"""`loubere`."""

import re

from magicseeds.core.errors import InputError
from magicseeds.core.loubere.explain import ExplainedWalk, explain
from magicseeds.core.loubere.walk import AXES, STARTS, Walk, centred_start, extension_jump, start_above

from ..arguments import checks
from ..arguments.options import Location

MAX_WALKED_ORDER = 2001
LONGEST_STEP = 10**18
Vector = str | tuple[int, int]


def _vector(name: str, value: object, names: tuple[str, ...] = ()) -> tuple[int, int]:
    written = ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if pair := re.fullmatch(r"[(\[\s]*([-+]?[0-9]{1,18})[\s,]+([-+]?[0-9]{1,18})[\s)\]]*", written):
        return int(pair[1]), int(pair[2])
    raise InputError(f"{name} must be {' or '.join([*names, 'ROW,COL'])}, not {written!r}")


def loubere(
    order: int,
    *,
    dx: int | None = None,
    dy: int | None = None,
    step: Vector | None = None,
    jump: Vector = "y",
    start: Vector = "centred",
    plot: Location | None = None,
) -> ExplainedWalk:
    """Walks one square and explains its verdict. The step is (-dy, dx) unless it is given; the defaults are classic."""
    order = checks.whole("order", order, 1, MAX_WALKED_ORDER)
    if order % 2 == 0:
        raise InputError(
            f"order {order} is even, and no walk of an even order is magic: equal rows and columns need an odd "
            "step and an even jump in both directions, and such a walk misses cells"
        )
    if step is not None and (dx, dy) != (None, None):
        raise InputError("give either a step, or dx and dy")
    dx, dy = (
        checks.whole(name, 1 if d is None else d, -LONGEST_STEP, LONGEST_STEP) for name, d in (("dx", dx), ("dy", dy))
    )
    stride = (-dy, dx) if step is None else _vector("step", step)
    leap = extension_jump(*stride, jump == "x") if jump in AXES else _vector("jump", jump, AXES)
    if start in ("centred", "centered"):
        row, col = centred_start(order, *leap)
    else:
        row, col = start_above(order) if start == "above" else _vector("start", start, STARTS)
    explained = explain(Walk(order, row % order, col % order, *stride, *leap), step is None and jump in AXES)
    if plot is not None:
        from ..reports.walk_figure import save_walk

        save_walk(explained, checks.text("plot", plot))
    return explained

"""Splits a search into rounds and units. It defines stored blocks, so a change needs a new plan name.

Values come quickly at first, so the first rounds are short: each unit should know what the others found. Later a round
is a fixed fraction of all the work before it. Its units grow to half a minute, and from then on there are more of them.
"""

from functools import lru_cache

from magicseeds.core.spectra.goal import Goal

_DEFAULT_SECONDS = 60
_MIN_UNIT_SECONDS, _MAX_UNIT_SECONDS, _MIN_UNIT_SQUARES = 0.25, 30, 1000
_MIN_ROUND_UNITS, _TARGET_UNITS = 4, 2000
_START_UNIT_SECONDS = 3


def _squares_in(goal: Goal, seconds: float) -> int:
    return int(seconds * 1e6 / goal.square_cost())


def default_squares(goal: Goal) -> int:
    return int(float(f"{_squares_in(goal, _DEFAULT_SECONDS):.1e}"))


def starts_per_unit(goal: Goal) -> int:
    return int(_START_UNIT_SECONDS * 1e6 / goal.start_cost())


@lru_cache(maxsize=16)
def rounds_of(goal: Goal, squares: int) -> list[list[int]]:
    """Returns the number of squares of each unit of each round."""
    least = max(_squares_in(goal, _MIN_UNIT_SECONDS), _MIN_UNIT_SQUARES)
    most = max(_squares_in(goal, _MAX_UNIT_SECONDS), squares // _TARGET_UNITS)
    rounds, done = [], 0
    while left := squares - done:
        size = min(max(done // (4 * _MIN_ROUND_UNITS), least), most)
        units = max(_MIN_ROUND_UNITS, done // (8 * size))
        total = left if left < 1.5 * units * size else units * size  # no short round at the end
        units = min(units, -(-total // least))
        rounds.append([(total + unit) // units for unit in range(units)])
        done += total
    return rounds

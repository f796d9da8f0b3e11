"""Sizes, times and large numbers in words."""

from math import log10

Units = list[tuple[str, float]]  # each name with its size, ascending

BYTES: Units = [(name, 1e3**power) for power, name in enumerate(["bytes", "kB", "MB", "GB", "TB", "PB"])]
SECONDS: Units = [("ms", 1e-3), ("s", 1), ("min", 60), ("hours", 3600), ("days", 86400), ("years", 31557600)]


def _digits(number: float) -> str:
    return f"{number:,.0f}" if 100 <= number < 1e6 else f"{number:.3g}"


def amount_in_words(value: float, units: Units, error: float = 0) -> str:
    """Writes an amount in the largest unit that fits. An error too small to touch its three digits is left out."""
    name, size = next((unit for unit in reversed(units) if value >= unit[1]), units[0])
    if error <= value / 2000:
        return f"{_digits(value / size)} {name}"
    two_digits = float(f"{error / size:.2g}")
    return f"{_digits(value / size)} ± {_digits(two_digits)} {name}"


def size_in_words(size: float, error: float = 0) -> str:
    return amount_in_words(size, BYTES, error)


def time_in_words(seconds: float, error: float = 0) -> str:
    return amount_in_words(seconds, SECONDS, error)


def roughly(number: float) -> str:
    return f"{number:,.0f}" if number < 1e6 else f"{number:.2e}".replace("e+0", "e").replace("e+", "e")


def with_error(value: float, error: float) -> str:
    if value < 1e6:
        return f"{value:,.0f} ± {error:,.0f}" if error >= 10 else f"{value:.1f} ± {error:.1f}"
    power = int(log10(value))
    return f"({value / 10**power:.3f} ± {error / 10**power:.3f})e{power}"


def share_in_words(share: float) -> str:
    """Writes a percentage, with enough digits that it reads as 0% or 100% only if it is."""
    return f"{share:.4%}" if 0 < min(share, 1 - share) < 0.001 else f"{share:.1%}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Writes a number with its noun, as in "1 square" or "2,048 squares"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"

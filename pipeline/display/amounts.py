"""Sizes, times and large numbers in words."""

from math import log10


def _scaled(value: float, units: list[tuple[str, float]]) -> str:
    unit, size = next((pair for pair in reversed(units) if value >= pair[1]), units[0])
    scaled = value / size
    return f"{scaled:,.0f} {unit}" if 100 <= scaled < 1e6 else f"{scaled:.3g} {unit}"


def size_in_words(size: float) -> str:
    return _scaled(size, [(unit, 1e3**k) for k, unit in enumerate(["bytes", "kB", "MB", "GB", "TB", "PB"])])


def time_in_words(seconds: float) -> str:
    return _scaled(
        seconds, [("ms", 1e-3), ("s", 1), ("min", 60), ("hours", 3600), ("days", 86400), ("years", 31557600)]
    )


def roughly(number: float) -> str:
    return f"{number:,.0f}" if number < 1e6 else f"{number:.2e}".replace("e+0", "e").replace("e+", "e")


def with_error(value: float, error: float) -> str:
    if value < 1e6:
        return f"{value:,.0f} ± {error:,.0f}" if error >= 10 else f"{value:.1f} ± {error:.1f}"
    power = int(log10(value))
    return f"({value / 10**power:.3f} ± {error / 10**power:.3f})e{power}"


def share_in_words(share: float) -> str:
    """Neither 0% nor 100%, unless it is."""
    return f"{share:.4%}" if 0 < min(share, 1 - share) < 0.001 else f"{share:.1%}"

"""Sizes, times and large numbers in words."""


def _scaled(value: float, units: list[tuple[str, float]]) -> str:
    unit, size = next((pair for pair in reversed(units) if value >= pair[1]), units[0])
    scaled = value / size
    return f"{scaled:,.0f} {unit}" if 100 <= scaled < 1e6 else f"{scaled:.3g} {unit}"


def size_in_words(size: float) -> str:
    return _scaled(size, [(unit, 1e3**k) for k, unit in enumerate(["bytes", "kB", "MB", "GB", "TB", "PB"])])


def time_in_words(seconds: float) -> str:
    return _scaled(seconds, [("s", 1), ("min", 60), ("hours", 3600), ("days", 86400), ("years", 31557600)])


def roughly(number: float) -> str:
    return f"{number:,.0f}" if number < 1e6 else f"{number:.2e}".replace("e+0", "e").replace("e+", "e")

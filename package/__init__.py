"""Count, list and study diagonal Latin squares (seeds) and the magic squares that they make.

>>> import magicseeds
>>> magicseeds.count(5).normalized
8

Every public name of `magicseeds.pipeline` and `magicseeds.core` is here too. Each loads on first use.
"""

from typing import Any

from . import core, pipeline

__all__ = sorted({*core.__all__, *pipeline.__all__})


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name in __all__:
        return getattr(pipeline if name in pipeline.__all__ else core, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__", "core", "pipeline"]

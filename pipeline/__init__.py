"""Jobs, the runner, the store and the command line. Every command has a function here."""

from magicseeds.core.errors import InputError
from magicseeds.core.lazy import lazy_exports

from .errors import RunError

__all__ = [
    "InputError",
    "RunError",
    "count",
    "enumerate_seeds",
    "iter_seeds",
    "job_script",
    "loubere",
    "report",
    "run",
    "status",
    "sweep",
    "verify",
]

__getattr__ = lazy_exports(
    __name__,
    {
        ".api.batch": ["job_script", "run"],
        ".api.verifying": ["verify"],
        ".api.counting": ["count"],
        ".api.listing": ["enumerate_seeds", "iter_seeds"],
        ".api.stored": ["report", "status"],
        ".api.sweeping": ["sweep"],
        ".api.walking": ["loubere"],
    },
)

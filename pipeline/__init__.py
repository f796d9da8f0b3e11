"""Jobs, the runner, the store and the command line. Every command has a function here."""

from magicseeds.core.errors import InputError
from magicseeds.core.lazy import lazy_exports

from .errors import RunError

__all__ = [
    "InputError",
    "RunError",
    "analyse",
    "count",
    "enumerate_seeds",
    "estimate",
    "inspect",
    "iter_seeds",
    "job_script",
    "loubere",
    "magic",
    "mates",
    "report",
    "run",
    "status",
    "sweep",
    "verify",
]

__getattr__ = lazy_exports(
    __name__,
    {
        ".api.analysing": ["analyse"],
        ".api.batch": ["job_script", "run"],
        ".api.building": ["magic"],
        ".api.counting": ["count"],
        ".api.estimating": ["estimate"],
        ".api.inspecting": ["inspect"],
        ".api.listing": ["enumerate_seeds", "iter_seeds"],
        ".api.mating": ["mates"],
        ".api.stored": ["report", "status"],
        ".api.sweeping": ["sweep"],
        ".api.verifying": ["verify"],
        ".api.walking": ["loubere"],
    },
)

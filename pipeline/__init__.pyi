from .api.analyse import analyse
from .api.count import count
from .api.enumerate import enumerate_seeds, iter_seeds
from .api.estimate import Estimate, estimate
from .api.inspect import Inspection, Inspections, inspect
from .api.job_script import job_script
from .api.loubere import LoubereResult, loubere
from .api.magic.command import magic
from .api.magic.single import MagicSquare
from .api.mates.answers import Mates, MatesList
from .api.mates.command import mates
from .api.pairs import pairs
from .api.report import Report, report
from .api.run import run
from .api.status import status
from .api.sweep import sweep
from .api.verify import Verification, verify
from .errors import InputError, RunError
from .jobs.count.quarters_result import QuartersResult
from .jobs.count.result import CountResult
from .jobs.magic.mates import MatesResult
from .jobs.magic.pairs import PairsResult
from .jobs.magic.squares import MagicResult
from .jobs.result import Result
from .jobs.seeds.result import SeedsInMemory, SeedsResult
from .jobs.sweep import SweepResult

__all__ = [
    "CountResult",
    "Estimate",
    "InputError",
    "Inspection",
    "Inspections",
    "LoubereResult",
    "MagicResult",
    "MagicSquare",
    "Mates",
    "MatesList",
    "MatesResult",
    "PairsResult",
    "QuartersResult",
    "Report",
    "Result",
    "RunError",
    "SeedsInMemory",
    "SeedsResult",
    "SweepResult",
    "Verification",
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
    "pairs",
    "report",
    "run",
    "status",
    "sweep",
    "verify",
]

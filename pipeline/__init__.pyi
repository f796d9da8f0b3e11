from .choices import CountMethod, InputFormat, Kind, MagicMethod, Property
from .commands.analyse import analyse
from .commands.config import job_script, run
from .commands.count.command import count
from .commands.count.quarters import QuartersResult
from .commands.count.results import ClassesResult, CountResult
from .commands.enumerate.base import SeedsInMemory, SeedsResult
from .commands.enumerate.command import enumerate_seeds, iter_seeds
from .commands.estimate import Estimate, estimate
from .commands.graph.command import graph
from .commands.graph.result import GraphResult
from .commands.hunt.command import hunt
from .commands.hunt.job import HuntResult
from .commands.inspect import Inspection, Inspections, inspect
from .commands.loubere.command import LoubereResult, loubere
from .commands.magic.command import magic
from .commands.magic.job import MagicResult
from .commands.magic.single import MagicSquare
from .commands.mates.command import Mates, MatesList, mates
from .commands.mates.job import MatesResult
from .commands.oeis.command import oeis
from .commands.oeis.results import OeisResult, OeisSequence, OeisSequences, OeisTerm
from .commands.pairs import PairsResult, pairs
from .commands.runs import Report, Verification, report, status, verify
from .commands.sweep.command import SweepResult, sweep
from .errors import InputError, RunError
from .job.result import Result

__all__ = [
    "ClassesResult",
    "CountMethod",
    "CountResult",
    "Estimate",
    "GraphResult",
    "HuntResult",
    "InputError",
    "InputFormat",
    "Inspection",
    "Inspections",
    "Kind",
    "LoubereResult",
    "MagicMethod",
    "MagicResult",
    "MagicSquare",
    "Mates",
    "MatesList",
    "MatesResult",
    "OeisResult",
    "OeisSequence",
    "OeisSequences",
    "OeisTerm",
    "PairsResult",
    "Property",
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
    "graph",
    "hunt",
    "inspect",
    "iter_seeds",
    "job_script",
    "loubere",
    "magic",
    "mates",
    "oeis",
    "pairs",
    "report",
    "run",
    "status",
    "sweep",
    "verify",
]

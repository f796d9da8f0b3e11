from .choices import (
    CountMethod as CountMethod,
    InputFormat as InputFormat,
    Kind as Kind,
    MagicKind as MagicKind,
    MagicMethod as MagicMethod,
    MagicProperty as MagicProperty,
    Property as Property,
    SpectrumProperty as SpectrumProperty,
)
from .commands.analyse.command import analyse as analyse
from .commands.config import job_script as job_script, run as run
from .commands.count.command import count as count
from .commands.count.quarters import QuartersResult as QuartersResult
from .commands.count.results import (
    ClassesResult as ClassesResult,
    CountResult as CountResult,
    MagicCountResult as MagicCountResult,
)
from .commands.enumerate.command import enumerate_seeds as enumerate_seeds, iter_seeds as iter_seeds
from .commands.enumerate.results import (
    MagicSquaresInMemory as MagicSquaresInMemory,
    MagicSquaresResult as MagicSquaresResult,
    SeedsInMemory as SeedsInMemory,
    SeedsResult as SeedsResult,
)
from .commands.estimate.command import estimate as estimate
from .commands.estimate.results import (
    CompletionsEstimate as CompletionsEstimate,
    Estimate as Estimate,
    MagicEstimate as MagicEstimate,
)
from .commands.graph.command import graph as graph
from .commands.graph.result import GraphResult as GraphResult
from .commands.hunt.command import hunt as hunt
from .commands.hunt.job import HuntResult as HuntResult
from .commands.inspect import Inspection as Inspection, Inspections as Inspections, inspect as inspect
from .commands.loubere.command import LoubereResult as LoubereResult, loubere as loubere
from .commands.magic.command import magic as magic
from .commands.magic.job import MagicResult as MagicResult
from .commands.magic.single import MagicSquare as MagicSquare
from .commands.mates.command import Mates as Mates, MatesList as MatesList, mates as mates
from .commands.mates.job import MatesResult as MatesResult
from .commands.oeis.bounds import OeisBound as OeisBound
from .commands.oeis.command import oeis as oeis
from .commands.oeis.results import (
    OeisResult as OeisResult,
    OeisSequence as OeisSequence,
    OeisSequences as OeisSequences,
    OeisTerm as OeisTerm,
)
from .commands.pairs import PairsResult as PairsResult, pairs as pairs
from .commands.runs import (
    Report as Report,
    Verification as Verification,
    report as report,
    status as status,
    verify as verify,
)
from .commands.spectrum.command import spectrum as spectrum
from .commands.spectrum.result import PublishedSpectrum as PublishedSpectrum, SpectrumResult as SpectrumResult
from .commands.sweep.command import SweepResult as SweepResult, sweep as sweep
from .errors import InputError as InputError, RunError as RunError
from .job.result import Result as Result

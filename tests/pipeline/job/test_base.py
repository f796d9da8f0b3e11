"""The interface of a job: how little a new one needs, and its optional mixins."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pytest

from magicseeds import Result, report, status, verify
from magicseeds.pipeline.engine.run import run_job
from magicseeds.pipeline.job.base import Job, Plan
from magicseeds.pipeline.job.mixins import CostModel, Validator
from magicseeds.pipeline.options import Settings
from magicseeds.pipeline.registry import JOBS, Entry, load


@dataclass(frozen=True, repr=False)
class CubesResult(Result):
    cubes: int

    _in_repr = ("cubes",)

    def _findings(self):
        yield f"There are {self.cubes} cubes."


@dataclass(frozen=True)
class Cubes(Job[CubesResult]):
    blocks: int

    tag = "cubes"

    def describe(self):
        return f"cubes {self.blocks}"

    def schema(self):
        return pa.schema({"cube": pa.int64()})

    def plan(self):
        return Plan("cubes-1", self.blocks, self.blocks)

    def compute(self, unit, source=()):
        yield pa.table({"cube": [unit**3]})

    def summarise(self, totals):
        return CubesResult(totals.complete, totals.fraction_done, totals.tally["rows"])


def test_a_job_with_only_the_abstract_methods_runs_resumes_verifies_and_reports(tmp_path, monkeypatch):
    monkeypatch.setitem(JOBS, "cubes", Entry(f"{__name__}:Cubes", "cubes"))
    assert run_job(Cubes(4), Settings()).to_arrow()["cube"].to_pylist() == [0, 1, 8, 27]
    assert run_job(Cubes(4), Settings(out=tmp_path, part="0/2")).fraction_done == 0.5
    assert run_job(Cubes(4), Settings(out=tmp_path)) == status(tmp_path) == CubesResult(True, 1.0, 4)
    verified = verify(tmp_path, recompute=1)
    assert (verified.ok, verified.recomputed) == (True, 4)
    assert "There are 4 cubes." in Path(report(tmp_path).path).read_text()


@pytest.mark.parametrize("tag", JOBS)
@pytest.mark.parametrize("mixin", [CostModel, Validator])
def test_a_job_with_a_method_of_a_mixin_inherits_it(tag, mixin):
    """Otherwise the engine would never call that method."""
    job_class, methods = load(JOBS[tag].job_class), [name for name in vars(mixin) if not name.startswith("_")]
    assert issubclass(job_class, mixin) == any(hasattr(job_class, name) for name in methods)

"""The archived runs cover every job, plan and field. If a test here fails, store a run with `record_later.py`."""

import ast
import json
import re
from dataclasses import MISSING, fields
from zipfile import ZipFile

import pytest

from magicseeds.core.all_magic.properties import MAGIC_PROPERTIES
from magicseeds.core.kinds.table import KINDS
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.pipeline.commands.count.methods import METHODS
from magicseeds.pipeline.registry import JOBS, load

from released.record import HERE
from support import ROOT


@pytest.fixture(scope="module", params=["finished", "unfinished"])
def manifests(request):
    def manifest_in(file):
        with ZipFile(file) as archive:
            return json.loads(archive.read("manifest.json"))

    return [manifest_in(file) for file in HERE.glob(f"runs/*-{request.param}.zip")]


def values_of(field, manifests, *tags):
    jobs = (manifest["job"] for manifest in manifests)
    return [job[field] for job in jobs if field in job and (job["kind"] in tags or not tags)]


def test_every_job(manifests):
    assert JOBS.keys() - set(values_of("kind", manifests)) == set()


def test_every_plan(manifests):
    """Plans have no table, so this finds their names in the source, by their form."""
    sources = [*(ROOT / "core").rglob("*.py"), *(ROOT / "pipeline" / "commands").rglob("*.py")]
    nodes = (node for file in sources for node in ast.walk(ast.parse(file.read_bytes())))
    texts = (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    named = {text for text in texts if re.fullmatch(r"(?!utf|latin)[a-z][a-z-]+-\d+", text)}
    assert named == {name for manifest in manifests for name in manifest["plan"]["name"].split("+")}


def test_every_method_that_a_count_of_classes_builds_on(manifests):
    assert set(values_of("count_method", manifests, "count-classes")) == METHODS.keys()


def test_every_field_away_from_its_default(manifests):
    lacking = set()
    for job_class in {load(entry.job_class) for entry in JOBS.values()}:
        tags = [tag for tag, entry in JOBS.items() if load(entry.job_class) is job_class]
        for field in fields(job_class):
            default = None if field.default is MISSING else json.loads(json.dumps(field.default))
            is_implied = any(field.name in JOBS[tag].implied for tag in tags)
            if not is_implied and all(value == default for value in values_of(field.name, manifests, *tags)):
                lacking.add(f"{job_class.__name__}.{field.name}")
    # They inherit these fields, and no command sets them.
    unused = ("all_labellings", "any_seed", "seed_kind", "source_where")
    assert lacking == {
        "Listing.source_where",
        "MagicAnalysis.blocks",  # it takes a large source, and `Analysis` shares the code
        *(f"{job}.named" for job in ("BurnsideCount", "ListedClassCount", "CompletionsCount", "MagicCount")),
        *(f"WeightedSample.{name}" for name in unused),
        *(f"UniformSample.{name}" for name in (*unused, "given")),
    }


def test_every_kind(manifests):
    folded = {name for name, kind in KINDS.items() if kind.highest_folded}
    assert set(values_of("seed_kind", manifests, "count-folding")) == folded
    assert set(values_of("seed_kind", manifests, "count-classes", "count-listed-classes")) == {None, *KINDS}


def test_every_property(manifests):
    assert {name for names in values_of("properties", manifests) for name in names} == {*PROPERTIES, *MAGIC_PROPERTIES}

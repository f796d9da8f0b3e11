"""The jobs, and their names in a manifest."""

from dataclasses import asdict
from importlib import import_module
from typing import Any

from .base import Job

TABLES = ("shards", "seeds", "walks")
HOMES = {
    "count-backtrack": (".count.backtrack", "BacktrackCount"),
    "count-halves": (".count.halves", "HalvesCount"),
    "enumerate": (".seeds.listing", "Listing"),
    "enumerate-classes": (".seeds.listing", "ClassListing"),
    "enumerate-sample": (".seeds.sample", "Sample"),
    "analyse": (".seeds.analysis", "Analysis"),
    "sweep": (".sweep", "Sweep"),
}


def job_to_json(job: Job) -> dict[str, Any]:
    return {"kind": job.kind, **asdict(job)}


def job_from_json(fields: dict[str, Any]) -> Job:
    module, name = HOMES[fields["kind"]]
    job_class: type[Job] = getattr(import_module(module, __name__), name)
    return job_class(**{key: _frozen(value) for key, value in fields.items() if key != "kind"})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value

"""Every kind of job, by the name that it has in a manifest."""

from dataclasses import Field, fields
from importlib import import_module
from typing import Any, NamedTuple

from .base import Job


class Entry(NamedTuple):
    job_class: str  # as module:class in this package; it is imported only when a run needs it
    table: str  # the folder of its Parquet files
    report: str  # its module in reports/, and its template


JOBS = {
    "count-backtrack": Entry(".count.backtrack:BacktrackCount", "shards", "count"),
    "count-halves": Entry(".count.halves:HalvesCount", "shards", "count"),
    "count-quarters": Entry(".count.quarters:QuartersCount", "shards", "count"),
    "count-kind": Entry(".count.kinds:KindCount", "shards", "count"),
    "enumerate": Entry(".seeds.listing:Listing", "seeds", "seeds"),
    "enumerate-classes": Entry(".seeds.listing:ClassListing", "seeds", "seeds"),
    "enumerate-sample": Entry(".seeds.sample:Sample", "seeds", "seeds"),
    "enumerate-kind": Entry(".seeds.kinds:KindListing", "seeds", "seeds"),
    "enumerate-kind-classes": Entry(".seeds.kinds:KindClassListing", "seeds", "seeds"),
    "analyse": Entry(".seeds.analysis:Analysis", "seeds", "seeds"),
    "pairs": Entry(".magic.pairs:PairListing", "pairs", "pairs"),
    "magic": Entry(".magic.squares:MagicListing", "magic", "magic"),
    "mates": Entry(".magic.mates:MateListing", "mates", "mates"),
    "sweep": Entry(".sweep:Sweep", "walks", "sweep"),
}
TABLES = tuple(dict.fromkeys(entry.table for entry in JOBS.values()))


def is_left_out(job: Job, field: Field[Any]) -> bool:
    """A field that came after format 1 is left out at its default, so that earlier runs keep their manifests."""
    return bool(field.metadata.get("added")) and getattr(job, field.name) == field.default


def job_to_json(job: Job) -> dict[str, Any]:
    values = {field.name: getattr(job, field.name) for field in fields(job) if not is_left_out(job, field)}
    return {"kind": job.kind, **values}


def job_from_json(values: dict[str, Any]) -> Job:
    module, _, name = JOBS[values["kind"]].job_class.partition(":")
    job_class: type[Job] = getattr(import_module(module, __package__), name)
    return job_class(**{key: _frozen(value) for key, value in values.items() if key != "kind"})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value

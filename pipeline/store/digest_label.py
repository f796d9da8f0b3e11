"""The text that stands for a job in its run's digest.

People cite digests, so nothing here may ever change. The jobs of the first release are labelled by the command that
described them then. Every later job, and every later field, is labelled by its JSON.
"""

import json
import shlex
from dataclasses import fields
from itertools import groupby
from typing import Any

from ..jobs.base import Job
from ..jobs.registry import is_left_out


def _flag(name: str, value: object) -> str:
    return f" --{name} {value}" if value else ""


def _columns(job: Any) -> str:
    return _flag("with", ",".join(job.properties)) + _flag("where", job.where and shlex.quote(job.where))


def _backtrack(job: Any) -> str:
    start = _flag("given - <<<", job.given) if job.given or job.symmetry else " --no-symmetry"
    depth = "" if job.depth is None else f" --depth {job.depth}"
    return f"count {job.order} --method backtrack{start}{depth}"


def _enumeration(job: Any, selection: str) -> str:
    flags = _flag("limit", job.limit) + _flag("normalize", job.by_first_row and "row") + _columns(job)
    return f"enumerate {job.order}{selection}{flags}{_flag('given - <<<', job.given)}"


def _spans(values: Any) -> str:
    if isinstance(values[0], str):
        return ",".join(values)
    runs = [[value for _, value in run] for _, run in groupby(enumerate(values), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{run[0]}..{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs)


def _sweep(job: Any) -> str:
    ranges = "".join(f" --{name.replace('_', '-')}={_spans(values)}" for name, values in job.ranges)
    return f"sweep --orders {_spans(job.orders)} --family {job.family}{ranges}"


_FIRST_RELEASE = {
    "count-backtrack": _backtrack,
    "count-halves": lambda job: f"count {job.order} --method halves",
    "enumerate": lambda job: _enumeration(job, " --all" if job.all_labellings else ""),
    "enumerate-classes": lambda job: _enumeration(job, " --classes"),
    "enumerate-sample": lambda job: _enumeration(job, f" --sample {job.size} --seed {job.seed}"),
    "analyse": lambda job: f"analyse SOURCE{_columns(job)}  # {job.source_rows:,} squares, digest {job.digest[:12]}",
    "sweep": _sweep,
}


def digest_label(job: Job) -> bytes:
    identifying = [field for field in fields(job) if field.compare and not is_left_out(job, field)]
    label = job.kind
    if job.kind in _FIRST_RELEASE:
        label = _FIRST_RELEASE[job.kind](job)
        identifying = [field for field in identifying if field.metadata.get("added")]
    if identifying:
        label += json.dumps({field.name: getattr(job, field.name) for field in identifying}, sort_keys=True)
    return label.encode()

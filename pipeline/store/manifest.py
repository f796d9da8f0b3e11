"""The manifest, which identifies a run by its format version, job and plan, and the claiming of a folder for it."""

import hashlib
import json
import logging
import random
import time
from dataclasses import dataclass, replace
from typing import Any

from ..errors import InputError
from ..job.base import Job, Plan
from ..registry import JOBS, load
from . import layout
from .compatibility import stored_fields
from .folder import Folder, exists, move_into_place

FORMAT = 1
MAX_MANIFEST_BYTES = 2**24  # ten times the manifest of the largest sweep
ABANDONED_SECONDS = 5  # a staged manifest this old belongs to a process that has died
_PREFIX_DIGITS = 16


class Damaged(Exception):
    """A stored file has changed since it was written. The message says how."""


def checksum_of(value: Any) -> str:
    """Returns the checksum of a JSON value. It must never change: it tells a newer format from a corrupt one."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def job_to_json(job: Job) -> dict[str, Any]:
    return {"kind": job.tag, **{field.name: getattr(job, field.name) for field in stored_fields(job)}}


def job_from_json(values: dict[str, Any]) -> Job:
    entry = JOBS[values["kind"]]
    job_class: type[Job] = load(entry.job_class)
    return job_class(**entry.implied, **{key: _frozen(value) for key, value in values.items() if key != "kind"})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@dataclass(frozen=True)
class Manifest:
    job: Job
    plan: Plan

    @property
    def table(self) -> str:
        return JOBS[self.job.tag].table

    @property
    def derived_tables(self) -> tuple[str, ...]:
        return JOBS[self.job.tag].derived

    def to_json(self) -> dict[str, Any]:
        fields = {"format": FORMAT, "job": job_to_json(self.job), "plan": self.plan.to_json()}
        return fields | {"checksum": checksum_of(fields)}

    def checksum(self) -> str:
        return str(self.to_json()["checksum"])

    def to_bytes(self) -> bytes:
        return json.dumps(self.to_json(), indent=2).encode() + b"\n"

    @classmethod
    def from_json(cls, fields: Any) -> "Manifest":
        if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
            raise Damaged("it names no format")
        if fields.get("checksum") != checksum_of({key: fields[key] for key in fields if key != "checksum"}):
            raise Damaged(f"its checksum does not match its job, its plan and its format {fields['format']}")
        if fields["format"] > FORMAT:
            raise InputError(
                f"the run has format {fields['format']}, but this magicseeds reads up to format {FORMAT}: upgrade it"
            )
        try:
            job, plan = job_from_json(fields["job"]), fields["plan"]  # the plan may be a retired one
            return cls(job, Plan(plan["name"], limit=job.row_limit()) if plan["units"] is None else Plan(**plan))
        except (KeyError, TypeError):
            raise InputError(f"the run's job {fields.get('job')} is from a newer magicseeds: upgrade it") from None


def read_manifest(folder: Folder) -> Manifest | None:
    """Returns the folder's manifest, or None if it has none. Raises Damaged if the file is not a valid one."""
    content = folder.read(layout.MANIFEST, last=MAX_MANIFEST_BYTES)
    if content is None:
        return None
    try:
        return Manifest.from_json(json.loads(content))
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise Damaged("it is not JSON") from None


def looks_like_manifest(content: bytes) -> bool:
    """Returns whether a damaged manifest is recognisably ours: it starts as ours do, or has most of our keys."""
    opening = b'{\n  "format": 1,\n  "job": {\n    "kind": "'
    keys = (b'"format"', b'"job"', b'"kind"', b'"plan"', b'"units"', b'"blocks"', b'"checksum"')
    is_truncated = opening.startswith(content) or content.startswith(opening)
    return is_truncated or sum(key in content for key in keys) >= len(keys) - 1


def claim(folder: Folder, manifest: Manifest) -> None:
    """Writes the manifest unless it exists. Raises InputError if the folder belongs to another job.

    Several jobs may start on a new folder at once, and S3 has no locks. So each process stages its manifest, lists the
    staged manifests of other jobs, and moves its own into place only if there are none. Two processes cannot both miss
    each other, since each writes before it lists. If they see each other, both withdraw and retry after a random delay.
    """
    prefix, first_seen = manifest.checksum()[:_PREFIX_DIGITS], dict[str, float]()
    while (stored := read_manifest(folder)) is None:
        staged = layout.staged_file(layout.MANIFEST, prefix)
        folder.write(staged, manifest.to_bytes())
        competitors = _competing_claims(folder, prefix)
        if competitors and not first_seen:
            logging.getLogger("magicseeds").info("Another job is starting in %s; waiting.", folder.location)
        ages = [time.monotonic() - first_seen.setdefault(name, time.monotonic()) for name in competitors]
        if all(age > ABANDONED_SECONDS for age in ages) and not exists(folder, layout.MANIFEST):
            move_into_place(folder, staged, layout.MANIFEST)
        else:
            folder.remove(staged)
            time.sleep(random.uniform(0.02, 0.3))
    if stored != manifest:
        raise conflict_error(stored, manifest.job, folder)


def _competing_claims(folder: Folder, own_prefix: str) -> list[str]:
    manifests = (name for name in folder.sizes(layout.STAGING) if layout.staged_target(name) == layout.MANIFEST)
    return [name for name in manifests if not name.startswith(f"{layout.MANIFEST}.{own_prefix}")]


def conflict_error(stored: Manifest, job: Job, folder: Folder) -> InputError:
    """Returns the error for a folder that holds a different job."""
    own_input = {name: getattr(job, name) for name in job.input_fields}
    if own_input and job.tag == stored.job.tag and job == replace(stored.job, **own_input):
        return InputError(
            f"the input has changed since {folder.location} was started from it: "
            "give the squares that it had then, or choose another folder"
        )
    return InputError(f"{folder.location} holds another job ({stored.job.describe()}): choose another folder")

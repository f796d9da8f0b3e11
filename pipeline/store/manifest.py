"""A run's identity: the format's version, the job and its plan.

Decides which job gets a new folder, when several start on it at once.

A bucket has no locks, so each starter stages its manifest and then looks for the staged manifests of other jobs. It
moves its own into place only if it sees none. Two starters cannot both miss each other, since each writes before it
looks. If they see each other, both withdraw, and try again after a random pause.
"""

import hashlib
import json
import logging
import random
import time
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..registry import JOBS
from . import layout
from .compatibility import stored_fields
from .folder import Folder, exists, move_into_place

if TYPE_CHECKING:
    from ..engine.job import Job, Plan

FORMAT = 1
MAX_MANIFEST_BYTES = 2**24  # bytes; the manifest of the widest sweep has a tenth of this


class Damaged(Exception):
    """A stored file is not as it was written. The message says how."""


def checksum_of(value: Any) -> str:
    """Every format must keep this checksum, since it is what tells a newer format from a damaged number."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def job_to_json(job: "Job") -> dict[str, Any]:
    return {"kind": job.tag, **{field.name: getattr(job, field.name) for field in stored_fields(job)}}


def job_from_json(values: dict[str, Any]) -> "Job":
    entry = JOBS[values["kind"]]
    module, _, name = entry.job_class.partition(":")
    job_class: type[Job] = getattr(import_module(module, "magicseeds.pipeline.commands"), name)
    return job_class(**entry.implied, **{key: _frozen(value) for key, value in values.items() if key != "kind"})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@dataclass(frozen=True)
class Manifest:
    job: "Job"
    plan: "Plan"

    @property
    def table(self) -> str:
        return JOBS[self.job.tag].table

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
            job = job_from_json(fields["job"])
            return cls(job, job.plan_from_json(fields["plan"]))
        except (KeyError, TypeError):
            raise InputError(f"the run's job {fields.get('job')} is from a newer magicseeds: upgrade it") from None


def read_manifest(folder: Folder) -> Manifest | None:
    """Reads the folder's manifest, if it has one. It raises Damaged for a file that is no sound manifest."""
    content = folder.read(layout.MANIFEST, last=MAX_MANIFEST_BYTES)
    if content is None:
        return None
    try:
        return Manifest.from_json(json.loads(content))
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise Damaged("it is not JSON") from None


def looks_like_ours(content: bytes) -> bool:
    """Whether a damaged manifest shows by itself that we wrote it: it is cut short, or has most of our keys."""
    opening = b'{\n  "format": 1,\n  "job": {\n    "kind": "'
    keys = (b'"format"', b'"job"', b'"kind"', b'"plan"', b'"units"', b'"blocks"', b'"checksum"')
    is_cut_short = opening.startswith(content) or content.startswith(opening)
    return is_cut_short or sum(key in content for key in keys) >= len(keys) - 1


ABANDONED_SECONDS = 5  # a starter that lives moves or withdraws its staged manifest long before this
_TAG_DIGITS = 16


def claim(folder: Folder, manifest: Manifest) -> None:
    """Writes the manifest unless it is there, and refuses if the folder has gone to another job."""
    tag, first_seen = manifest.checksum()[:_TAG_DIGITS], dict[str, float]()
    while (stored := read_manifest(folder)) is None:
        staged = layout.staged_file(layout.MANIFEST, tag)
        folder.write(staged, manifest.to_bytes())
        rivals = _rivals(folder, tag)
        if rivals and not first_seen:
            logging.getLogger("magicseeds").info("Another job has begun to start in %s; waiting.", folder.location)
        ages = [time.monotonic() - first_seen.setdefault(rival, time.monotonic()) for rival in rivals]
        if all(age > ABANDONED_SECONDS for age in ages) and not exists(folder, layout.MANIFEST):
            move_into_place(folder, staged, layout.MANIFEST)
        else:
            folder.remove(staged)
            time.sleep(random.uniform(0.02, 0.3))
    if stored != manifest:
        raise held_by(stored, manifest.job, folder)


def _rivals(folder: Folder, own_tag: str) -> list[str]:
    manifests = (name for name in folder.sizes(layout.STAGING) if layout.staged_target(name) == layout.MANIFEST)
    return [name for name in manifests if not name.startswith(f"{layout.MANIFEST}.{own_tag}")]


def held_by(stored: Manifest, job: "Job", folder: Folder) -> InputError:
    if job.differs_only_in_input(stored.job):
        return InputError(
            f"the input has changed since {folder.location} was begun from it: "
            "give the squares that it had then, or choose another folder"
        )
    return InputError(f"{folder.location} holds another job ({stored.job.describe()}): choose another folder")

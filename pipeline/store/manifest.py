"""A run's identity: the format's version, the job and its plan."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import InputError
from ..jobs.base import Job
from ..jobs.plan import FixedPlan, OpenPlan, Plan
from ..jobs.registry import JOBS, job_from_json, job_to_json
from . import layout
from .folder import Folder

FORMAT = 1
LARGEST = 2**24  # bytes; the manifest of the widest sweep has a tenth of this


class Damaged(Exception):
    """A stored file is not as it was written. The message says how."""


def checksum_of(value: Any) -> str:
    """Every format must keep this checksum, since it is what tells a newer format from a damaged number."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Manifest:
    job: Job
    plan: Plan

    @property
    def table(self) -> str:
        return JOBS[self.job.kind].table

    def to_json(self) -> dict[str, Any]:
        plan = {"name": self.plan.name, "units": None, "blocks": None}
        if isinstance(self.plan, FixedPlan):
            plan = asdict(self.plan)
        fields = {"format": FORMAT, "job": job_to_json(self.job), "plan": plan}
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
            job, plan = fields["job"], fields["plan"]
            is_open = plan["units"] is None
            return cls(job_from_json(job), OpenPlan(plan["name"], job["limit"]) if is_open else FixedPlan(**plan))
        except (KeyError, TypeError):
            raise InputError(f"the run's job {fields.get('job')} is from a newer magicseeds: upgrade it") from None


def read_manifest(folder: Folder) -> Manifest | None:
    """Reads the folder's manifest, if it has one. It raises Damaged for a file that is no sound manifest."""
    content = folder.read(layout.MANIFEST, last=LARGEST)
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

"""A run's identity: the format's version, the job and its plan. Racing writers write the same bytes."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from magicseeds.core.errors import InputError

from ..jobs import job_from_json, job_to_json
from ..jobs.base import Job, Plan

FORMAT = 1


class Damaged(Exception):
    """A stored file is not as it was written. The message says how."""


def checksum_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Manifest:
    job: Job
    plan: Plan

    def to_json(self) -> dict[str, Any]:
        fields = {"format": FORMAT, "job": job_to_json(self.job), "plan": asdict(self.plan)}
        return fields | {"checksum": checksum_of(fields)}

    def to_bytes(self) -> bytes:
        return json.dumps(self.to_json(), indent=2).encode() + b"\n"

    @classmethod
    def from_json(cls, fields: Any) -> "Manifest":
        if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
            raise Damaged("it names no format")
        if fields["format"] > FORMAT:
            raise InputError(
                f"the run has format {fields['format']}, but this magicseeds reads up to format {FORMAT}: upgrade it"
            )
        if fields.get("checksum") != checksum_of({k: v for k, v in fields.items() if k != "checksum"}):
            raise Damaged(f"its checksum does not match its job and its plan {fields.get('plan')}")
        try:
            return cls(job_from_json(fields["job"]), Plan(**fields["plan"]))
        except (KeyError, TypeError):
            raise InputError(f"the run's job {fields['job']} is from a newer magicseeds: upgrade it") from None

    @classmethod
    def from_bytes(cls, content: bytes) -> "Manifest":
        try:
            fields = json.loads(content)
        except ValueError:
            raise Damaged("it is not JSON") from None
        return cls.from_json(fields)

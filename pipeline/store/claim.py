"""Decides which job gets a new folder, when several start on it at once.

A bucket has no locks, so each starter stages its manifest and then looks for the staged manifests of other jobs. It
moves its own into place only if it sees none. Two starters cannot both miss each other, since each writes before it
looks. If they see each other, both withdraw, and try again after a random pause.
"""

import logging
import random
import time

from ..errors import InputError
from ..jobs.base import Job
from . import layout, writing
from .folder import Folder
from .manifest import Manifest, read_manifest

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
        if all(age > ABANDONED_SECONDS for age in ages) and not writing.exists(folder, layout.MANIFEST):
            writing.move_into_place(folder, staged, layout.MANIFEST)
        else:
            folder.remove(staged)
            time.sleep(random.uniform(0.02, 0.3))
    if stored != manifest:
        raise held_by(stored, manifest.job, folder)


def _rivals(folder: Folder, own_tag: str) -> list[str]:
    manifests = (name for name in folder.sizes(layout.STAGING) if layout.staged_target(name) == layout.MANIFEST)
    return [name for name in manifests if not name.startswith(f"{layout.MANIFEST}.{own_tag}")]


def held_by(stored: Manifest, job: Job, folder: Folder) -> InputError:
    if job.differs_only_in_input(stored.job):
        return InputError(
            f"the input has changed since {folder.location} was begun from it: "
            "give the squares that it had then, or choose another folder"
        )
    return InputError(f"{folder.location} holds another job ({stored.job.describe()}): choose another folder")

"""Finds the run in a folder, or makes ready to start one."""

from magicseeds.core.errors import InputError

from ..display.amounts import size_in_words
from ..errors import RunError
from ..jobs import TABLES
from ..jobs.base import Job
from . import blockfile, layout
from .folder import Folder, folder_at
from .manifest import Damaged, Manifest
from .store import Store
from .survey import Problem


def manifest_in_blocks(folder: Folder) -> Manifest | None:
    """The copy of the manifest in the first block that is intact."""
    foreign = None
    for table in TABLES:
        for name in sorted(folder.sizes(table)):
            foreign = table if layout.block_number(name) is None else foreign
            try:
                content = folder.read(f"{table}/{name}") if layout.block_number(name) is not None else None
                return Manifest.from_json(blockfile.read_record(content or b"").manifest)
            except Damaged:
                continue
    if foreign and folder.read(layout.MANIFEST) is None:
        raise InputError(f"{folder.location} holds no run, yet its {foreign}/ has files: choose another folder")
    return None


def _stored_manifest(folder: Folder) -> Manifest | None:
    content = folder.read(layout.MANIFEST)
    try:
        return manifest_in_blocks(folder) if content is None else Manifest.from_bytes(content)
    except Damaged as damage:
        if manifest_in_blocks(folder) is None:
            raise InputError(f"{folder.location} holds no run, yet has a {layout.MANIFEST}: {damage}") from None
        raise RunError(
            f"{layout.MANIFEST} in {folder.location} is damaged: {damage}; verify --repair restores it"
        ) from None


def stored_job(location: str) -> Job | None:
    manifest = _stored_manifest(folder_at(location))
    return manifest.job if manifest else None


def open_run(location: str) -> Store:
    """Opens a stored run to read it, whatever its plan."""
    folder = folder_at(location)
    if manifest := _stored_manifest(folder):
        return Store(folder, manifest)
    raise InputError(f"{folder.location} holds no run")


def open_for_repair(location: str, repair: bool) -> tuple[Store | None, list[Problem]]:
    """Opens a run whose manifest may be lost or damaged, and restores that if asked to."""
    folder = folder_at(location)
    content = folder.read(layout.MANIFEST)
    try:
        if content is not None:
            return Store(folder, Manifest.from_bytes(content)), []
        problem = Problem(layout.MANIFEST, "it is missing")
    except Damaged as damage:
        problem = Problem(layout.MANIFEST, str(damage))
    manifest = manifest_in_blocks(folder)
    if manifest is None and (content is None or layout.STAGING not in folder.sizes("")):
        raise InputError(f"{folder.location} holds no run")
    if repair and content is not None:
        folder.move(layout.MANIFEST, layout.set_aside_file(layout.MANIFEST))
    store = Store(folder, manifest) if manifest else None
    if repair and store:
        store.begin()
    return store, [problem]


def prepare_run(location: str, job: Job, parts: int = 1) -> Store:
    """The store to start or resume a job in. It writes nothing yet."""
    folder = folder_at(location)
    stored = _stored_manifest(folder)
    if stored and stored.job != job:
        raise InputError(f"{folder.location} holds another job ({stored.job.describe()}): choose another folder")
    if stored is None and (needed := job.estimated_bytes() // parts) > (free := folder.free_bytes()):
        raise InputError(
            f"{job.describe()} would write about {size_in_words(needed)}, "
            f"but {folder.location} has room for {size_in_words(free)}"
        )
    manifest = Manifest(job, job.plan())
    if stored and stored.plan != manifest.plan:
        raise InputError(
            f"{folder.location} follows the retired plan {stored.plan.name}, and this version follows "
            f"{manifest.plan.name}: finish it with the version that began it, or choose another folder"
        )
    return Store(folder, manifest)

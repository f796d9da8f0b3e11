"""Opens the run in a folder, or prepares to start one there."""

import os
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from ..display.amounts import format_size
from ..errors import InputError, RunError
from ..formats.columns import PARQUET_SUFFIXES
from ..job.base import Job
from ..job.mixins import costs_of
from ..registry import JOBS
from . import blockfile, layout
from .compatibility import earlier_forms
from .folder import Folder, folder_at, quarantine
from .manifest import MAX_MANIFEST_BYTES, Damaged, Manifest, conflict_error, looks_like_manifest, read_manifest
from .mixture import check_single_run, keep_only, manifests_in_blocks
from .store import Store
from .survey import Problem, damage_error


def _manifest_in_blocks(folder: Folder) -> Manifest | None:
    return next((manifest for _, manifest in manifests_in_blocks(folder)), None)


def _refuse_foreign_manifest(folder: Folder, damage: Damaged) -> None:
    content = folder.read(layout.MANIFEST, MAX_MANIFEST_BYTES) or b""
    if _manifest_in_blocks(folder) is None and not looks_like_manifest(content):
        raise InputError(f"{folder.location} holds no run, yet has a {layout.MANIFEST}: {damage}") from None


def _stored_manifest(folder: Folder) -> Manifest | None:
    """Returns the folder's manifest or, if that is missing, the copy in one of its blocks."""
    try:
        return read_manifest(folder) or _manifest_in_blocks(folder)
    except Damaged as damage:
        _refuse_foreign_manifest(folder, damage)
        raise RunError(
            f"{layout.MANIFEST} in {folder.location} is damaged: {damage}; `verify(repair=True)` repairs it"
        ) from None


def stored_job(location: str) -> Job | None:
    manifest = _stored_manifest(folder_at(location))
    return manifest.job if manifest else None


def is_plain_parquet(location: str) -> bool:
    """Returns whether a local folder is not a run, but has Parquet files, directly or in partitions such as order=5."""
    path = Path(location).expanduser()
    files = (file for file in path.glob("*") if file.suffix.lower() in PARQUET_SUFFIXES)
    return not (path / layout.MANIFEST).exists() and any(chain(files, path.glob("*=*/*")))


def check_blocks_at(location: str) -> None:
    """Checks a run's table folder, or a block in it, that is to be read as plain Parquet. It ignores any other path."""
    path = Path(os.path.realpath(os.path.expanduser(location)))
    table, names = (path, sorted(os.listdir(path))) if path.is_dir() else (path.parent, [path.name])
    is_table = any(table.name in (entry.table, *entry.derived) for entry in JOBS.values())
    if not is_table or not (table.parent / layout.MANIFEST).exists():
        return
    folder = folder_at(str(table.parent))
    for file in (f"{table.name}/{name}" for name in names if layout.block_number(name) is not None):
        try:
            if (content := folder.read(file)) is not None:
                blockfile.check(content)
        except Damaged as damage:
            raise damage_error(folder.location, [Problem(file, str(damage))]) from None


def open_run(location: str) -> Store:
    """Opens a stored run for reading, even if its plan is retired."""
    folder = folder_at(location)
    if manifest := _stored_manifest(folder):
        return Store(folder, manifest)
    raise InputError(f"{folder.location} holds no run")


def open_to_verify(location: str, repair: bool, keep: str | None) -> tuple[Store | None, list[Problem]]:
    """Opens a run whose manifest may be missing or damaged, and restores the manifest with `repair`.

    Returns the store and the problems found. The store is None if the manifest is damaged and no block has a copy.
    """
    folder = folder_at(location)
    problems = [Problem(name, "it belongs to another run") for name in keep_only(folder, keep)] if keep else []
    check_single_run(folder)
    try:
        if manifest := read_manifest(folder):
            return Store(folder, manifest), problems
        store = open_run(location)
        problems = problems or [Problem(layout.MANIFEST, "it is missing")]
    except Damaged as damage:
        _refuse_foreign_manifest(folder, damage)
        problems.append(Problem(layout.MANIFEST, str(damage)))
        if repair:
            quarantine(folder, layout.MANIFEST)
        if (manifest := _manifest_in_blocks(folder)) is None:
            return None, problems
        store = Store(folder, manifest)
    if repair:
        store.begin()
    return store, problems


def prepare_run(location: str, job: Job, parts: int = 1, before_planning: Callable[[], object] = lambda: None) -> Store:
    """Returns the store in which to start or resume a job. It writes nothing.

    For a new run it checks that the job is feasible and fits on the disk, and then calls `before_planning`.
    """
    folder = folder_at(location)
    stored = _stored_manifest(folder)
    if stored is None:
        _check_can_start(folder, job, parts)
        before_planning()
        return Store(folder, Manifest(job, job.plan()))
    if stored.job not in earlier_forms(job):
        check_single_run(folder)
        raise conflict_error(stored, job, folder)
    if stored.plan != (plan := stored.job.plan()):
        raise InputError(
            f"{folder.location} follows the retired plan {stored.plan.name}, and this version follows "
            f"{plan.name}: finish it with the version that began it, or choose another folder"
        )
    return Store(folder, stored)


def _check_can_start(folder: Folder, job: Job, parts: int) -> None:
    for table in (JOBS[job.tag].table, *JOBS[job.tag].derived):
        if folder.sizes(table) and _stored_manifest(folder) is None:  # another part may have begun just now
            raise InputError(f"{folder.location} holds no run, yet its {table}/ has files: choose another folder")
    costs_of(job).check_feasible()
    needed, free = costs_of(job).estimated_bytes() // parts, folder.free_bytes()
    if needed > free:
        raise InputError(
            f"this would write about {format_size(needed)}, but {folder.location} has room for {format_size(free)}"
        )

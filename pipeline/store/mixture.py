"""Detects a folder that mixes the files of several runs, as after copying one run over another.

Only the user can choose which run to keep.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ..display.amounts import pluralize
from ..errors import InputError, RunError
from ..registry import TABLES
from . import blockfile, layout
from .folder import Folder, quarantine
from .manifest import Damaged, Manifest, read_manifest


class MixedRuns(RunError):
    """The folder holds valid files of several runs."""


def manifests_in_blocks(folder: Folder) -> Iterator[tuple[str, Manifest]]:
    """Yields each block whose footer is intact, with the copy of the manifest that it holds."""
    for table in TABLES:
        for name in sorted(folder.sizes(table)):
            if layout.block_number(name) is not None:
                with suppress(Damaged):
                    record = blockfile.read_footer(folder, f"{table}/{name}")
                    yield f"{table}/{name}", Manifest.from_json(record.manifest)


def _files_by_run(folder: Folder) -> dict[Manifest, list[str]]:
    runs = defaultdict(list)
    with suppress(Damaged):
        if manifest := read_manifest(folder):
            runs[manifest].append(layout.MANIFEST)
    for name, manifest in manifests_in_blocks(folder):
        runs[manifest].append(name)
    return runs


def _short_id(manifest: Manifest) -> str:
    """Returns the short checksum by which the user picks a run."""
    return manifest.checksum()[:6]


def _describe_runs(runs: dict[Manifest, list[str]]) -> str:
    return " and ".join(
        f"{_short_id(run)} ({run.job.describe()}; plan {run.plan.name}; "
        f"{pluralize(sum(name != layout.MANIFEST for name in files), 'block')})"
        for run, files in runs.items()
    )


def check_single_run(folder: Folder) -> None:
    runs = _files_by_run(folder)
    if len(runs) > 1:
        largest = max(runs, key=lambda run: len(runs[run]))
        raise MixedRuns(
            f"{folder.location} mixes the files of {len(runs)} runs: {_describe_runs(runs)}. Nothing was moved. "
            f"To keep one run, give its id, as in `verify(repair=True, keep='{_short_id(largest)}')`"
        )


def keep_only(folder: Folder, run_id: str) -> list[str]:
    """Quarantines the files of every run but the one with this id, and returns their names."""
    runs = _files_by_run(folder)
    if run_id not in map(_short_id, runs):
        raise InputError(
            f"`keep` must be the id of a run in {folder.location}, which holds {_describe_runs(runs) or 'none'}"
        )
    others = [name for run, files in runs.items() if _short_id(run) != run_id for name in files]
    for name in others:
        quarantine(folder, name)
    return others

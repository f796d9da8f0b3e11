"""Which runs a folder's blocks belong to. Copying one run over another mixes them, and only the user can choose."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ..display.amounts import counted
from ..errors import InputError, RunError
from ..registry import TABLES
from . import blockfile, layout
from .folder import Folder, set_aside
from .manifest import Damaged, Manifest, read_manifest


class MixedRuns(RunError):
    """The folder holds sound files of several runs."""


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


def _tag(manifest: Manifest) -> str:
    return manifest.checksum()[:6]


def _listed(runs: dict[Manifest, list[str]]) -> str:
    return " and ".join(
        f"{_tag(run)} ({run.job.describe()}; plan {run.plan.name}; "
        f"{counted(sum(name != layout.MANIFEST for name in files), 'block')})"
        for run, files in runs.items()
    )


def refuse_mixture(folder: Folder) -> None:
    runs = _files_by_run(folder)
    if len(runs) > 1:
        fullest = max(runs, key=lambda run: len(runs[run]))
        raise MixedRuns(
            f"{folder.location} mixes the files of {len(runs)} runs: {_listed(runs)}. Nothing was moved. To choose "
            f"one and set the others aside, give its tag, as in `verify(repair=True, keep='{_tag(fullest)}')`"
        )


def keep_only(folder: Folder, tag: str) -> list[str]:
    """Sets aside the files of every run but the one with this tag, and returns their names."""
    runs = _files_by_run(folder)
    if tag not in map(_tag, runs):
        raise InputError(f"`keep` must be the tag of a run in {folder.location}, which holds {_listed(runs) or 'none'}")
    others = [name for run, files in runs.items() if _tag(run) != tag for name in files]
    for name in others:
        set_aside(folder, name)
    return others

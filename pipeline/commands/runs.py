"""The commands on a stored run: `status`, `report` and `verify`."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any, Generic, NamedTuple, Unpack, overload

from .. import checks
from ..display.amounts import pluralize
from ..display.answers import Answer
from ..display.page import render
from ..display.progress import show_progress
from ..engine.sink import result_of
from ..engine.verification import audit_derived, recompute_fraction, run_audits
from ..errors import InputError
from ..job.result import AnyResult, Result
from ..options import ClusterOptions, Location, Settings, with_options
from ..registry import JOBS, load
from ..store.compatibility import digest_label
from ..store.mixture import MixedRuns
from ..store.opening import open_run, open_to_verify
from ..store.store import Store, put_report
from ..store.survey import Survey, damage_error

Run = Location | Result  # a run's folder, or the result of a job that was given one


def _folder_of(run: Run) -> str:
    return checks.path_or_name("folder", run._table.folder if isinstance(run, Result) else run)


def _undamaged_survey(store: Store) -> Survey:
    survey = store.survey()
    for unexpected_file in survey.unexpected:
        logging.getLogger("magicseeds").warning("Ignoring %s.", unexpected_file)
    if survey.damaged:
        raise damage_error(store.location, survey.damaged)
    return survey


@overload
def status(folder: Location) -> Result: ...
@overload
def status(folder: AnyResult) -> AnyResult: ...
def status(folder: Run) -> Result:
    """Returns a stored run's progress and its results so far. The run may still be in progress.

    Of a dataset over 256 MiB it checks only the files' footers, unless its totals need the rows. Any row is checked
    when it is read.

    Args:
        folder: The run's folder or s3:// URL, or the result of the job that wrote it.

    Returns:
        A result of the same class as the job's own, with the rows that are stored so far. Its `checked` has
        `every_byte`, and the numbers `files` and `footers_only`.

    Example:
        >>> _ = count(7, out="half-of-7", part="0/2")
        >>> status("half-of-7").complete
        False
    """
    store = open_run(_folder_of(folder))
    survey = _undamaged_survey(store)
    return result_of(store, survey)._with_checked(store.checked_so_far(survey))


class Report(NamedTuple, Generic[AnyResult]):
    """The result of `report`: the page's `path`, and the run's `result`."""

    path: str
    result: AnyResult


def _provenance_summary(store: Store, survey: Survey) -> dict[str, Any]:
    """Summarises the commands that worked on the run. Each is timed from its start to its last file."""
    ends: dict[float, float] = defaultdict(float)
    makers = set()
    for block in survey.blocks():
        record = store.read_record(block, check_every_byte=False)
        makers.update(record.makers)
        latest = max(provenance.started for provenance in record.makers)
        ends[latest] = max(ends[latest], record.written)
    return {
        "commands": len(ends),
        "seconds": sum(max(end - start, 0) for start, end in ends.items()),
        "cores": max((provenance.cores for provenance in makers), default=0),
        "hosts": len({provenance.host for provenance in makers}),
        "versions": sorted({provenance.versions for provenance in makers}),
    }


@overload
def report(folder: Location, *, progress: bool = False) -> Report[Result]: ...
@overload
def report(folder: AnyResult, *, progress: bool = False) -> Report[AnyResult]: ...
def report(folder: Run, *, progress: bool = False) -> Report[Any]:
    """Checks every byte of a run, and writes its report into its folder, as one HTML page that opens offline.

    Args:
        folder: The run's folder or s3:// URL, or the result of the job that wrote it.
        progress: Show the progress on standard error.

    Returns:
        The page's path, and the run's result. The page is report.html, unless a file of yours has that name.

    Example:
        >>> report(count(5, out="count-5")).path
        'count-5/report.html'
    """
    store = open_run(_folder_of(folder))
    with store.checked.show_progress("Reading the run", checks.boolean("progress", progress)):
        survey = _undamaged_survey(store)
        result = result_of(store, survey)
        values = load(JOBS[store.job.tag].report)(store.job, store, survey, result)
        if damaged := store.check_rest(survey.blocks()):  # last, since many reports have read every block by now
            raise damage_error(store.location, damaged)
    with show_progress("Writing the report", shown=progress):
        page = render(
            name=store.folder.location.rstrip("/").rpartition("://")[2],
            job=store.job,
            manifest=store.manifest.to_json(),
            result=result,
            survey=survey,
            provenance=_provenance_summary(store, survey),
            **values,
        )
        return Report(put_report(store.folder, page), result._with_checked(store.checked_so_far(survey)))


@dataclass(frozen=True, repr=False)
class Verification(Answer):
    """The result of `verify`.

    Attributes:
        ok: Whether no problem was found.
        complete: Whether the run is finished. Bad results count as not done.
        problems: One line for each problem.
        digest: A hash of the stored results. It is None if there are problems, or if only a part was checked.
        recomputed: How many rows of a count, or blocks of a dataset, were recomputed.
        repaired: Whether anything was moved to damaged/, or restored.
        checks: The lines that describe the run's built-in cross-check, if it has one.
        files: How many block files were checked.
    """

    ok: bool
    complete: bool
    problems: list[str]
    digest: str | None
    recomputed: int
    repaired: bool
    checks: list[str] = field(default_factory=list)
    files: int = 0

    _in_repr = ("ok", "complete", "digest")

    def _lines(self) -> Iterator[str]:
        yield from self.problems
        if self.ok:
            state = "complete" if self.complete else "unfinished"
            recomputed = f", or in {pluralize(self.recomputed, 'recomputed result')}" if self.recomputed else ""
            yield f"No problems found in {pluralize(self.files, 'file')}{recomputed}. The run is {state}."
            yield f"Digest: {self.digest or 'none for a part'}"
        elif self.repaired:
            yield "The run's bad files were moved to damaged/. Repeat the run's command to recompute them."
        else:
            yield "Nothing was changed. `verify(repair=True)` moves the run's bad files to damaged/."
        yield from self.checks


@with_options
def verify(
    folder: Run,
    *,
    recompute: float = 0.0,
    repair: bool = False,
    keep: str | None = None,
    seed: int | None = None,
    **options: Unpack[ClusterOptions],
) -> Verification:
    """Checks every byte that a run has stored, and computes a digest of its results.

    Args:
        folder: The run's folder or s3:// URL, or the result of the job that wrote it.
        recompute: The fraction of the work to recompute, from 0 to 1.
        repair: Move bad files to damaged/, so that repeating the run's command recomputes only those results.
        keep: With `repair`, in a folder that mixes several runs: the id of the one to keep.
        seed: The random seed, to make the choice of what to recompute repeatable.

    Returns:
        The problems, or the digest. Two runs of one job have the same digest, wherever they ran.

    Example:
        >>> verify(count(6, out="count-6"), recompute=0.5).ok
        True
    """
    settings = Settings(**options)
    fraction, repair = checks.number("recompute", recompute, 0, 1), checks.boolean("repair", repair)
    if fraction == 0 and settings.needs_dask:
        raise InputError("a cluster is used only for recomputing: give a fraction as `recompute`")
    if keep is not None and not repair:
        raise InputError("`keep` moves files, so it needs `repair=True`")
    try:
        store, problems = open_to_verify(_folder_of(folder), repair, keep)
    except MixedRuns as mixture:
        return Verification(False, False, [str(mixture)], None, 0, False)
    lines = list(map(str, problems))
    if store is None:
        return Verification(False, False, lines, None, 0, repair)
    return _verified(store, lines, fraction, repair, Random(seed), settings)


def _verified(
    store: Store, problems: list[str], fraction: float, repair: bool, rng: Random, settings: Settings
) -> Verification:
    if fraction and store.job.plan() != store.plan:
        raise InputError(f"the plan {store.plan.name} is retired, so this version cannot recompute it")
    with show_progress("Listing the files", shown=settings.progress):
        survey = store.survey(footers_only=settings.runs_whole_job)  # the audits read every byte
    repaired = repair and bool(problems)
    for unexpected_file in survey.unexpected:
        if repair and store.quarantine_if_block(unexpected_file.file):
            problems.append(str(unexpected_file))
            repaired = True
        else:
            problems.append(f"{unexpected_file}; move it away, since Parquet readers load every file there")
    blocks = [block for block in survey.row_counts if block % settings.parts == settings.part]
    audits = run_audits(store, blocks, settings)
    if fraction:
        recompute_fraction(store, audits, fraction, rng, settings)
    valid, digest = Survey(store.manifest), hashlib.sha256(digest_label(store.job))
    with show_progress("Checking the derived tables", shown=settings.progress):
        bad_tables = audit_derived(store, survey, audits)
    for table, problem in bad_tables.items():
        problems.append(str(problem))
        if repair:
            store.drop_derived(table)
            repaired = True
    if survey.derived and not bad_tables:
        valid.last_block = survey.last_block
    for audit in audits:
        problems += map(str, audit.problems)
        if audit.record and not audit.problems:
            valid.add(audit.record)
            digest.update(b"%d:%b" % (audit.block, audit.digest))
        elif repair and audit.record:
            store.drop_units(audit.block, audit.bad_units)
        elif repair:
            store.drop_block(audit.block)
        repaired |= repair and bool(audit.problems)
    checked: list[str] = []
    if store.job.is_summed and settings.runs_whole_job and not problems:
        result = result_of(store, valid)
        checked = list(result._checks())
        problems += (f"{flaw}; `recompute` finds the bad units" for flaw in result._flaws())
    ok = not problems
    complete = valid.is_complete() if settings.runs_whole_job else ok and survey.is_complete()
    run_digest = digest.hexdigest() if ok and settings.runs_whole_job else None
    recomputed = sum(audit.recomputed for audit in audits)
    files = len(audits) + len(survey.derived)
    return Verification(ok, complete, problems, run_digest, recomputed, repaired, checked, files)

"""Reads and writes a run's blocks, and writes its report."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, count, takewhile
from typing import Any

import pyarrow as pa

from ..display.answers import printable
from ..display.checksums import HTML
from ..errors import RunError
from ..job.result import Checked
from . import blockfile, layout
from .blockfile import BlockMetadata, Provenance, Record, Staged, UnitRows, this_machine
from .checked import CheckedBlocks
from .folder import Folder, exists, move_into_place, put, quarantine
from .manifest import Damaged, Manifest, claim, conflict_error
from .mixture import check_single_run
from .survey import Problem, Survey, damage_error

MAX_FULL_CHECK_BYTES = 256 * 2**20  # a survey of a larger dataset reads only the footers
_SAMPLES = 6  # the rows that a report shows
_NOT_A_BLOCK = "it is not a block of this run"
log = logging.getLogger("magicseeds")


class Store:
    """A run in a folder. It implements `engine.sink.ResultSink`, which documents the methods for writing."""

    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.job, self.plan, self.table = manifest.job, manifest.plan, manifest.table
        self._manifest_json = manifest.to_json()
        self.location = folder.location
        self.checked = CheckedBlocks()

    def file_of(self, block: int) -> str:
        return layout.block_file(self.table, block)

    def begin(self) -> None:
        claim(self.folder, self.manifest)

    def handle_problems(self, survey: Survey) -> None:
        """Warns of unexpected files, and quarantines damaged ones, so that they are computed again."""
        for problem in survey.unexpected:
            log.warning("Ignoring %s.", problem)
        while survey.damaged:
            self.quarantine_problem(survey.damaged.pop())

    def quarantine_problem(self, problem: Problem) -> None:
        log.warning("%s; moving it to %s/.", problem, layout.QUARANTINE)
        quarantine(self.folder, problem.file)

    def quarantine_if_block(self, name: str) -> bool:
        """Quarantines an unexpected file only if it is a copy of a block. Returns whether it was."""
        is_block = blockfile.is_ours(self.folder, name)
        if is_block:
            quarantine(self.folder, name)
        return is_block

    def clean_staging(self, survey: Survey) -> None:
        """Removes leftover staged files, except those of unfinished blocks, which another part may still need."""
        for name in self.folder.sizes(layout.STAGING):
            target = layout.staged_target(name)
            if target and (survey.is_complete() or layout.block_number(target) in survey.finished):
                self.folder.remove(f"{layout.STAGING}/{name}")

    def reader(self, survey: Survey) -> Callable[[], Iterator[pa.Table]]:
        return partial(self.read_rows, survey.blocks())

    def check_shared_storage(self, file: str = layout.MANIFEST) -> None:
        """Checks, on a worker, that it can see a file that the client sees."""
        if not exists(self.folder, file):
            raise RunError(
                f"the worker on {this_machine()[0]} cannot see {self.folder.location}: "
                "this job needs storage that the client and the workers share"
            )

    def stage(self, block: int, pieces: Iterable[pa.Table], provenance: Provenance, metadata: BlockMetadata) -> Staged:
        self.check_shared_storage()
        tally: Counter[str] = Counter()

        def tallied() -> Iterator[pa.Table]:
            for piece in pieces:
                tally.update(self.job.tally(piece))
                yield piece
            tally.update(metadata.sums)

        def record() -> Record:
            last = not self.job.has_unit(block + 1)
            manifest, rows = self._manifest_json, [tally["rows"]]
            return Record(manifest, block, [block], rows, [0], [provenance], tally, time.time(), last=last)

        name = layout.staged_file(self.file_of(block))
        self.folder.write(
            name, blockfile.encode(self.job.schema(), tallied(), record, metadata if self.job.keeps_source else None)
        )
        return Staged(block, name, tally)

    def publish(self, staged: Staged) -> None:
        self.checked.discard(staged.block)
        move_into_place(self.folder, staged.name, self.file_of(staged.block))

    def extend(self, block: int, new_units: dict[int, UnitRows]) -> None:
        try:
            done = new_units | self.read_units(block)
        except Damaged:
            quarantine(self.folder, self.file_of(block))
            done = new_units
        self._write_units(block, done)

    def drop_block(self, block: int) -> None:
        quarantine(self.folder, self.file_of(block))

    def drop_units(self, block: int, bad_units: set[int]) -> None:
        """Quarantines a block's file, and rewrites it without the bad units."""
        good = {unit: rows for unit, rows in self.read_units(block).items() if unit not in bad_units}
        self.drop_block(block)
        if good:
            self._write_units(block, good)

    def _write_units(self, block: int, done: dict[int, UnitRows]) -> None:
        units = sorted(done)
        rows = pa.concat_tables([done[unit].rows for unit in units]).combine_chunks()
        makers = sorted({provenance for _, provenance in done.values()})
        record = Record(
            manifest=self._manifest_json,
            block=block,
            units=units,
            unit_rows=[done[unit].rows.num_rows for unit in units],
            unit_makers=[makers.index(done[unit].provenance) for unit in units],
            makers=makers,
            tally=self.job.tally(rows),
            written=time.time(),
        )
        front = list(takewhile(done.__contains__, self.plan.units_of(block)))
        if len(front) < len(units):
            record.front = {**self.job.tally(rows.slice(0, sum(record.unit_rows[: len(front)]))), "units": len(front)}
        put(self.folder, self.file_of(block), blockfile.encode(self.job.schema(), [rows], lambda: record))

    def read_units(self, block: int) -> dict[int, UnitRows]:
        content = self.folder.read(self.file_of(block))
        if content is None:
            return {}
        record, rows = self.checked_record(block, content), blockfile.read_rows(content)
        starts = accumulate(record.unit_rows, initial=0)
        return {
            unit: UnitRows(rows.slice(start, size), record.makers[maker])
            for unit, start, size, maker in zip(
                record.units, starts, record.unit_rows, record.unit_makers, strict=False
            )
        }

    def read_block(self, block: int) -> bytes:
        """Returns a block's whole file. Raises Damaged unless it passes its checks."""
        content = self.folder.read(self.file_of(block)) or b""
        self.checked_record(block, content)
        return content

    @contextmanager
    def _naming_damage(self, file: str) -> Iterator[None]:
        try:
            yield
        except Damaged as damage:
            raise damage_error(self.location, [Problem(file, str(damage))]) from None

    def read_rows(self, blocks: Iterable[int], columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Yields the blocks' rows, in pieces of bounded size. Each file is checked before its first row."""
        for block in blocks:
            with self._naming_damage(self.file_of(block)):
                content = self.read_block(block)
            yield from blockfile.read_pieces(content, columns)

    def sample_rows(self, survey: Survey) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yields evenly spaced rows of the dataset, each with its number from 1."""
        total, first = survey.tally["rows"], 0
        wanted = sorted({(total - 1) * k // (_SAMPLES - 1) for k in range(_SAMPLES)})
        for block, size in survey.row_counts.items():
            if here := [number for number in wanted if first <= number < first + size]:
                seen = first
                for rows in self.read_rows([block]):
                    for number in (number for number in here if seen <= number < seen + rows.num_rows):
                        yield number + 1, printable(rows.slice(number - seen, 1)).to_pylist()[0]
                    seen += rows.num_rows
            first += size

    def read_source(self, block: int) -> bytes:
        """Returns the packed input that a block was computed from, for a job that keeps its source."""
        with self._naming_damage(self.file_of(block)):  # only the whole file's checksum covers the source
            return blockfile.read_source(self.read_block(block))

    def read_record(self, block: int, check_every_byte: bool) -> Record:
        name = self.file_of(block)
        if check_every_byte:
            return self.checked_record(block, self.folder.read(name) or b"")
        return self._check_identity(block, blockfile.read_footer(self.folder, name))

    def checked_record(self, block: int, content: bytes) -> Record:
        """Checks a file's checksum and that it is this block of this run, and returns its record."""
        blockfile.check(content)
        record = self._check_identity(block, blockfile.read_record(content))
        self.checked.add(block, len(content))
        return record

    def _check_identity(self, block: int, record: Record) -> Record:
        has_our_checksum = record.manifest["checksum"] == self._manifest_json["checksum"]
        if not has_our_checksum and (other := Manifest.from_json(record.manifest)) != self.manifest:
            check_single_run(self.folder)
            raise conflict_error(other, self.job, self.folder)  # it claimed the folder while we were planning
        if record.block != block:
            raise Damaged(f"it is a copy of block {record.block}")
        return record

    def _records(self, blocks: list[int], check_every_byte: bool) -> Iterator[tuple[int, Record | Problem]]:
        def read(block: int) -> Record | Problem:
            # A block of a summed job is mostly footer, and it may have been extended since its check.
            is_whole = self.job.is_summed or (check_every_byte and block not in self.checked)
            try:
                return self.read_record(block, is_whole)
            except Damaged as damage:
                self.checked.discard(block)
                return Problem(self.file_of(block), str(damage))

        with ThreadPoolExecutor(self.folder.readers) as pool:
            yield from zip(blocks, pool.map(read, blocks), strict=True)

    def survey(self, footers_only: bool = False) -> Survey:
        """Scans the folder. Of a large dataset, or with `footers_only`, it leaves the rows to `check_rest`."""
        survey, sizes = Survey(self.manifest), self.folder.sizes(self.table)
        survey.size = sum(sizes.values())
        blocks = {name: layout.block_number(name) for name in sorted(sizes)}
        unexpected = (name for name, block in blocks.items() if block is None)
        survey.unexpected = [Problem(f"{self.table}/{name}", _NOT_A_BLOCK) for name in unexpected]
        numbers = [block for block in blocks.values() if block is not None]
        self.checked.expected = len(numbers)
        for block, record in self._records(numbers, survey.size <= MAX_FULL_CHECK_BYTES and not footers_only):
            if isinstance(record, Problem):
                survey.damaged.append(record)
                survey.row_counts[block] = 0
            else:
                survey.add(record)
        self._survey_derived(survey)
        return survey

    def check_rest(self, blocks: Iterable[int]) -> list[Problem]:
        """Checks every byte of those blocks that are not yet fully checked, and returns the damaged ones."""
        rest = [block for block in blocks if block not in self.checked]
        self.checked.expected = len(self.checked) + len(rest)
        return [found for _, found in self._records(rest, check_every_byte=True) if isinstance(found, Problem)]

    def checked_so_far(self, survey: Survey) -> Checked:
        blocks = survey.blocks()
        return Checked(len(blocks) + len(survey.derived), sum(block not in self.checked for block in blocks))

    # A derived table is one file, which is written once the run's blocks are all there. Its record names the last one.

    def derived_file(self, table: str) -> str:
        return layout.block_file(table, 0)

    def put_derived(self, table: str, rows: pa.Table, last_block: int) -> None:
        record = Record(self._manifest_json, last_block, [], [], [], [], {"rows": len(rows)}, time.time(), last=True)
        put(self.folder, self.derived_file(table), blockfile.encode(rows.schema, [rows], lambda: record))

    def read_derived(self, table: str) -> pa.Table:
        with self._naming_damage(file := self.derived_file(table)):
            blockfile.check(content := self.folder.read(file) or b"")
        return blockfile.read_rows(content)

    def drop_derived(self, table: str) -> None:
        quarantine(self.folder, self.derived_file(table))

    def _survey_derived(self, survey: Survey) -> None:
        ends = set()
        for table in self.manifest.derived_tables:
            for name, size in sorted(self.folder.sizes(table).items()):
                survey.size += size
                if (file := f"{table}/{name}") != self.derived_file(table):
                    survey.unexpected.append(Problem(file, _NOT_A_BLOCK))
                    continue
                try:
                    blockfile.check(content := self.folder.read(file) or b"")
                    if Manifest.from_json((record := blockfile.read_record(content)).manifest) != self.manifest:
                        raise Damaged("it belongs to another run")
                except Damaged as damage:
                    survey.damaged.append(Problem(file, str(damage)))
                else:
                    survey.derived.append(table)
                    ends.add(record.block)
        if len(ends) == 1 and len(survey.derived) == len(self.manifest.derived_tables):
            survey.last_block = ends.pop()


def put_report(folder: Folder, page: str) -> str:
    """Writes a report into the folder, and returns its path.

    It replaces an earlier report only if the checksum at its end shows that we wrote it and nobody has edited it.
    """
    for attempt in count(1):
        name = layout.report_file(attempt)
        present = folder.read(name)
        if present is None or HTML.matches(present):
            break
        log.warning("Keeping %s, since it was edited or was not written by magicseeds.", name)
    put(folder, name, HTML.embed(page.encode(errors="replace")))
    return f"{folder.location.rstrip('/')}/{name}"
